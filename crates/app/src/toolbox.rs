//! A turn's tools: those of the servers, and Hermes' own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use hermes_agent::{Clearance, Judged, Toolbox};
use hermes_mcp::TurnTools;
use hermes_policy::Refusal;
use hermes_protocol::{
    BuiltIn, CallContext, CallWords, ChatContext, Invocation, Permission, Place, Problem,
    SessionId, ToolCall, ToolOutput, ToolPolicy, ToolRef, ToolSpec,
};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use crate::App;
use crate::tool_search::{self, Room, Shelf};

struct Own {
    toolset: &'static str,
    spec: ToolSpec,
    tool: Arc<dyn BuiltIn>,
}

pub struct ChatTools {
    app: App,
    folder: PathBuf,
    built_in: Vec<Own>,
    /// With none, the model gets every tool of every server.
    chat: Option<Chat>,
    servers: Mutex<Arc<Servers>>,
}

struct Chat {
    session: SessionId,
    /// As it was when the turn began. The gate goes by what is saved.
    servers_off: Vec<String>,
    room: Room,
}

/// The servers' tools, and the form in which the model gets them.
struct Servers {
    tools: TurnTools,
    offer: OnceLock<Offer>,
}

struct Offer {
    specs: Arc<[ToolSpec]>,
    /// Set when the model has to search.
    shelf: Option<Shelf>,
}

impl Servers {
    async fn of(app: &App, folder: &Path) -> Arc<Self> {
        Arc::new(Self {
            tools: app.0.supervisor.tools_for_turn(folder).await,
            offer: OnceLock::new(),
        })
    }
}

impl App {
    pub(crate) async fn tools_for_turn(&self, folder: &Path) -> ChatTools {
        let servers = ChatTools::of_servers(self, folder).await;
        let built_in = self.built_in_tools().await.into_iter();
        let built_in =
            built_in.map(|(toolset, tool)| Own { toolset, spec: tool.spec(), tool }).collect();
        ChatTools { built_in, ..servers }
    }
}

impl ChatTools {
    /// For calls by hand, which reach no built-in tool.
    pub async fn of_servers(app: &App, folder: &Path) -> Self {
        let servers = Mutex::new(Servers::of(app, folder).await);
        Self {
            app: app.clone(),
            folder: folder.to_owned(),
            built_in: Vec::new(),
            chat: None,
            servers,
        }
    }

    pub fn input_schema(&self, tool: &ToolRef) -> Result<Value, Problem> {
        self.servers().tools.input_schema(tool).cloned()
    }

    /// Fits the tools to a chat and its model, before anything is asked of them.
    pub fn in_chat(mut self, session: &SessionId, servers_off: Vec<String>, room: Room) -> Self {
        self.built_in.retain(|own| self.app.keeps_toolset(session, own.toolset));
        Self { chat: Some(Chat { session: session.clone(), servers_off, room }), ..self }
    }

    /// The servers that this turn goes without because they are not up yet.
    pub fn starting(&self) -> Vec<String> {
        self.servers().tools.starting().iter().filter(|it| self.offers(it)).cloned().collect()
    }

    fn servers(&self) -> Arc<Servers> {
        self.servers.lock().clone()
    }

    /// Before anything is offered.
    pub fn withhold(&mut self, toolsets: &[&str]) {
        self.built_in.retain(|own| !toolsets.contains(&own.toolset));
    }

    async fn take_up_servers(&self) {
        let fresh = Servers::of(&self.app, &self.folder).await;
        *self.servers.lock() = fresh;
    }

    fn offers(&self, server: &str) -> bool {
        self.chat.iter().flat_map(|chat| &chat.servers_off).all(|off| off != server)
    }

    /// A sub-agent goes by its parent's switches too. A chat that cannot be read may have switched
    /// anything off.
    fn is_off_now(&self, server: &str) -> bool {
        let Some(Chat { session, .. }) = &self.chat else { return false };
        let is_off_in = |session: &SessionId| match self.app.session(session) {
            Ok(saved) => saved.options.servers_off.iter().any(|off| off == server),
            Err(_) => true,
        };
        let parent = self.app.answering_for(session);
        is_off_in(session) || (parent != *session && is_off_in(&parent))
    }

    /// Our own come first, so that a change of servers leaves the start of a request alone.
    fn offer<'s>(&self, servers: &'s Servers) -> &'s Offer {
        servers.offer.get_or_init(|| {
            let (all, own) =
                (servers.tools.specs(), self.built_in.iter().map(|own| own.spec.clone()));
            let real =
                all.iter().filter_map(|it| Some((it.clone(), servers.tools.find(&it.name)?)));
            let shelf = Shelf::new(real.filter(|(_, tool)| self.offers(&tool.server)).collect());
            match self
                .chat
                .as_ref()
                .and_then(|chat| chat.room.stand_ins(&shelf, self.built_in.len()))
            {
                Some(stand_ins) => {
                    Offer { specs: own.chain(stand_ins).collect(), shelf: Some(shelf) }
                }
                None => Offer { specs: own.chain(shelf.specs().cloned()).collect(), shelf: None },
            }
        })
    }

    fn is_stand_in(&self, name: &str) -> bool {
        tool_search::NAMES.contains(&name) && self.offer(&self.servers()).shelf.is_some()
    }

    /// What the gate would refuse is not shown either.
    fn look_up(&self, name: &str, arguments: &Map<String, Value>) -> ToolOutput {
        let servers = self.servers();
        let is_on = |tool: &ToolRef| self.policy(tool).permission != Permission::Off;
        match &self.offer(&servers).shelf {
            Some(shelf) => shelf.answer(name, arguments, &is_on),
            None => ToolOutput::failed("Not run: every tool is now offered under its own name."),
        }
    }

    fn own(&self, name: &str) -> Option<&Own> {
        self.built_in.iter().find(|own| own.spec.name == name)
    }

    fn behind(&self, tool: &ToolRef) -> Option<&Own> {
        self.own(&tool.name).filter(|_| tool.is_built_in())
    }
}

#[async_trait]
impl Toolbox for ChatTools {
    fn specs(&self) -> Arc<[ToolSpec]> {
        self.offer(&self.servers()).specs.clone()
    }

    /// Also a tool that is behind the search or off for this chat, for the gate to judge.
    fn find(&self, name: &str) -> Option<ToolRef> {
        let is_ours = self.own(name).is_some() || self.is_stand_in(name);
        is_ours.then(|| ToolRef::built_in(name)).or_else(|| self.servers().tools.find(name))
    }

    fn spec(&self, name: &str) -> Option<ToolSpec> {
        let offered = self.specs().iter().find(|spec| spec.name == name).cloned();
        offered.or_else(|| self.servers().tools.spec(name))
    }

    /// With no search on offer too, since a model goes on as its history shows it.
    fn call_within(&self, call: &ToolCall) -> Option<CallWords> {
        tool_search::call_within(call).filter(|real| self.find(&real.name).is_some())
    }

    async fn renew(&self) {
        if self.servers().tools.is_outdated() {
            self.take_up_servers().await;
        }
    }

    fn policy(&self, tool: &ToolRef) -> ToolPolicy {
        match self.behind(tool) {
            Some(own) => {
                let is_on = self.app.is_toolset_on(own.toolset);
                let permission = if is_on { Permission::Allow } else { Permission::Off };
                ToolPolicy { read_only: own.tool.is_read_only(), ..ToolPolicy::of(permission) }
            }
            None if tool.is_built_in() && tool_search::NAMES.contains(&tool.name.as_str()) => {
                ToolPolicy { read_only: true, ..ToolPolicy::of(Permission::Allow) }
            }
            None if self.is_off_now(&tool.server) => ToolPolicy::of(Permission::Off),
            None => self.servers().tools.policy(tool),
        }
    }

    async fn judge(&self, call: &Invocation, chat: &ChatContext) -> Result<Judged, Refusal> {
        let effects = match self.behind(&call.tool) {
            Some(own) => {
                let secrets = &self.app.secrets_of(chat, &[]).await;
                let place = Place { session: &chat.session, folder: &chat.folder, secrets };
                own.tool.effects(&call.arguments, place).await
            }
            // A search of the tools shows only their descriptions.
            None if call.tool.is_built_in() => Vec::new(),
            None => vec![self.servers().tools.effect(&call.tool, &call.arguments, &chat.folder)],
        };
        Ok(Judged { assessment: self.app.assess(&effects, chat).await?, effects })
    }

    fn hold(&self, call: Invocation, chat: &ChatContext, judged: Judged) -> String {
        self.app.hold_call(call, chat, judged)
    }

    async fn call(&self, call: Invocation, clearance: Clearance<'_>) -> ToolOutput {
        let Invocation { id, tool, arguments } = call;
        let follows_processes = tool == ToolRef::built_in(hermes_terminal::Terminal::TOOLS[1]);
        let send = async |context: &CallContext| self.send(&tool, arguments, context).await;
        self.app.run_cleared(id, clearance, follows_processes, send).await
    }
}

impl ChatTools {
    async fn send(
        &self,
        tool: &ToolRef,
        arguments: Map<String, Value>,
        context: &CallContext,
    ) -> ToolOutput {
        let Some(own) = self.behind(tool) else {
            return match tool.is_built_in() {
                true => self.look_up(&tool.name, &arguments),
                false => self.servers().tools.call(tool, arguments, context).await,
            };
        };
        let changes_servers = own.tool.changes_servers(&arguments);
        let output = own.tool.call(arguments, context).await;
        if changes_servers && !context.cancel.is_cancelled() {
            self.take_up_servers().await;
        }
        output
    }
}
