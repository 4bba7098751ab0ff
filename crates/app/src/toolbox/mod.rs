//! A turn's tools: those of the servers, and Hermes' own.

mod cost;
mod remembered;
mod result_shape;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use derive_new::new;
use hermes_agent::{ClearedCall, Judged, Toolbox};
use hermes_config::PAID_BUILT_IN_TOOLS;
use hermes_mcp::{Supervisor, TurnTools};
use hermes_policy::Refusal;
use hermes_protocol::{
    Amount, ApiMode, BuiltIn, CallContext, CallLabel, CallText, ChatContext, Effect, Invocation,
    Permission, Problem, RunRules, SessionId, ToolCall, ToolOutcome, ToolOutput, ToolPolicy,
    ToolRef, ToolScope, ToolSpec,
};
use hermes_tool_search::{ToolBudget, ToolIndex};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use crate::gate::recording::named_paths;
use crate::projects::subfolders_to;
use crate::{
    ChatApps, ChatContexts, ChatSecrets, Database, Gatekeeper, HeldChanges, LiveConfig, Models,
    Projects, SkillLibrary, Toolsets, skills,
};

struct BuiltInTool {
    toolset: &'static str,
    spec: ToolSpec,
    tool: Arc<dyn BuiltIn>,
}

pub struct ChatTools {
    toolboxes: Arc<Toolboxes>,
    folder: PathBuf,
    built_in: Vec<BuiltInTool>,
    /// The servers that no chat in this folder may have.
    barred: Vec<String>,
    /// The subfolders in which calls have worked, until their instructions are read.
    entered: Mutex<BTreeSet<PathBuf>>,
    /// With none, the model gets every tool of every server.
    chat: Option<ChatScope>,
    servers: Mutex<Arc<ServerTools>>,
    /// See [`Self::take_corrections`].
    corrections: Mutex<Option<Vec<Problem>>>,
    /// The calls of the last reply were written for, and may have been judged by, their old form.
    changed_since_request: Mutex<Vec<ToolRef>>,
}

struct ChatScope {
    session: SessionId,
    /// As it was when the turn began. The gate goes by what is saved.
    servers_off: Vec<String>,
    run_rules: RunRules,
    budget: ToolBudget,
}

/// The servers' tools, and the form in which the model gets them.
struct ServerTools {
    tools: TurnTools,
    offer: OnceLock<Offer>,
}

struct Offer {
    specs: Arc<[ToolSpec]>,
    /// Set when the model has to search.
    index: Option<ToolIndex>,
}

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Toolboxes {
    chat_apps: Arc<ChatApps>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    gate: Arc<Gatekeeper>,
    held: Arc<HeldChanges>,
    models: Arc<Models>,
    projects: Arc<Projects>,
    secrets: Arc<ChatSecrets>,
    skills: Arc<SkillLibrary>,
    supervisor: Supervisor,
    toolsets: Arc<Toolsets>,
}

impl Toolboxes {
    pub(crate) async fn for_turn(self: &Arc<Self>, folder: &Path, is_subagent: bool) -> ChatTools {
        let servers = self.of_servers(folder).await;
        let built_in = self.toolsets.built_in_tools(is_subagent).await.into_iter();
        // The probe has found a skill for some chat, which may be another project's.
        let has_skills = LazyCell::new(|| !self.skills.offered_in(folder).found.is_empty());
        let built_in = built_in
            .filter(|it| it.0 != skills::TOOLSET || *has_skills)
            .map(|(toolset, tool)| BuiltInTool { toolset, spec: tool.spec(), tool })
            .collect();
        ChatTools { built_in, ..servers }
    }

    /// For calls from the inspector, which reach no built-in tool.
    pub(crate) async fn of_servers(self: &Arc<Self>, folder: &Path) -> ChatTools {
        ChatTools {
            toolboxes: self.clone(),
            folder: folder.to_owned(),
            built_in: Vec::new(),
            barred: self.projects.barred_servers(folder),
            entered: Mutex::default(),
            chat: None,
            servers: Mutex::new(self.server_tools(folder).await),
            corrections: Mutex::default(),
            changed_since_request: Mutex::default(),
        }
    }

    async fn server_tools(&self, folder: &Path) -> Arc<ServerTools> {
        self.config.follow_project_files();
        let tools = self.supervisor.tools_for_turn(folder).await;
        Arc::new(ServerTools { tools, offer: OnceLock::new() })
    }

    /// Tells whether the chat may have a toolset that is switched on.
    pub(crate) fn toolset_filter(&self, session: &SessionId) -> impl Fn(&str) -> bool + use<> {
        let chat_app = || Some(self.chat_apps.address_of(session)?.platform.key());
        let platform = self.contexts.platform_of_run(session).or_else(chat_app);
        let config = self.config.current();
        move |toolset| platform.is_none_or(|it| config.keeps_toolset(it, toolset))
    }

    pub(crate) fn budget(&self, api: Option<ApiMode>, window: Option<u64>) -> ToolBudget {
        ToolBudget::new(self.config.current().settings.tool_search, api, window)
    }
}

impl ChatTools {
    pub fn input_schema(&self, tool: &ToolRef) -> Result<Value, Problem> {
        self.servers().tools.input_schema(tool)
    }

    /// Fits the tools to a chat and its model, before anything is asked of them.
    pub fn in_chat(
        mut self,
        session: &SessionId,
        servers_off: Vec<String>,
        budget: ToolBudget,
    ) -> Self {
        let keeps = self.toolboxes.toolset_filter(session);
        self.built_in.retain(|own| keeps(own.toolset));
        let run_rules = self.toolboxes.contexts.rules_of_run(session);
        let chat = ChatScope { session: session.clone(), servers_off, run_rules, budget };
        Self { chat: Some(chat), ..self }
    }

    /// The servers that this turn goes without because they are not up yet.
    pub fn starting(&self) -> Vec<String> {
        self.servers().tools.starting().iter().filter(|it| self.offers(it)).cloned().collect()
    }

    /// The servers that this turn would have if they worked, each with a few words on why not.
    /// The words are ours, since a server's own could instruct the model.
    pub(crate) fn unavailable(&self) -> Vec<(String, String)> {
        let failed = self.toolboxes.supervisor.failed().into_iter();
        let failed = failed.filter(|it| self.offers(&it.name)).map(|it| {
            let code =
                serde_json::json!(it.problem)["code"].as_str().map(|it| it.replace('_', " "));
            (it.name, code.unwrap_or_default())
        });
        let starting = self.starting().into_iter().map(|name| (name, "still starting".to_owned()));
        failed.chain(starting).collect()
    }

    pub(crate) fn instructions(&self) -> Vec<(String, String)> {
        let all = self.servers().tools.instructions().into_iter();
        all.filter(|(server, _)| self.offers(server)).collect()
    }

    /// Makes these the tools of an app, and refuses `tool` unless an app may call it.
    pub(crate) fn serve_app(&self, tool: &ToolRef) -> Result<(), Problem> {
        let ServerTools { tools, .. } = &*self.servers();
        tools.input_schema(tool)?;
        tools.serve_app();
        let ToolRef { server, name } = tool.clone();
        tools.is_for_apps(tool).then_some(()).ok_or(Problem::ToolUnknown { server, tool: name })
    }

    pub(crate) fn server_effect(&self, tool: &ToolRef, arguments: &Map<String, Value>) -> Effect {
        self.servers().tools.effect(tool, arguments, &self.folder)
    }

    fn servers(&self) -> Arc<ServerTools> {
        self.servers.lock().clone()
    }

    async fn reload_servers(&self) {
        let fresh = self.toolboxes.server_tools(&self.folder).await;
        let old = std::mem::replace(&mut *self.servers.lock(), fresh.clone());
        self.changed_since_request.lock().extend(old.tools.changed_in(&fresh.tools));
        self.note_corrections(&old.tools, &fresh.tools);
    }

    fn offers(&self, server: &str) -> bool {
        self.barred.iter().all(|it| it != server)
            && self.chat.as_ref().is_none_or(|chat| {
                chat.run_rules.allows_server(server)
                    && chat.servers_off.iter().all(|off| off != server)
            })
    }

    /// A job's own spend limit takes the place of the one in the config.
    fn with_run_limit(&self, mut policy: ToolPolicy) -> ToolPolicy {
        let own_limit = self.chat.as_ref().and_then(|chat| chat.run_rules.spend_limit);
        if let Some((pricing, limit)) = policy.tariff.as_mut().zip(own_limit) {
            pricing.limits.chat = limit.max(Amount::SMALLEST);
        }
        policy
    }

    fn built_in_policy(&self, own: &BuiltInTool) -> ToolPolicy {
        let name = own.spec.name.as_str();
        let config = self.toolboxes.config.current();
        let budget = config.settings.built_in_budget.as_ref();
        let is_on = self.toolboxes.config.is_toolset_on(own.toolset)
            && (budget.is_ok() || !PAID_BUILT_IN_TOOLS.contains(&name));
        ToolPolicy {
            read_only: own.tool.is_read_only(),
            tariff: budget.ok().and_then(|budget| budget.tariff(name)),
            ..ToolPolicy::of(if is_on { Permission::Allow } else { Permission::Off })
        }
    }

    /// A sub-agent goes by its parent's switches too. A chat that cannot be read may have switched
    /// anything off.
    fn is_off_now(&self, server: &str) -> bool {
        let Some(ChatScope { session, run_rules, .. }) = &self.chat else { return false };
        let is_off_in = |session: &SessionId| match self.toolboxes.database.session(session) {
            Ok(saved) => saved.options.servers_off.iter().any(|off| off == server),
            Err(_) => true,
        };
        let parent = self.toolboxes.contexts.answering_for(session);
        !run_rules.allows_server(server)
            || is_off_in(session)
            || (parent != *session && is_off_in(&parent))
    }

    /// Built-in tools come first, so that a change of servers keeps the start of the request
    /// cached.
    fn offer<'s>(&self, servers: &'s ServerTools) -> &'s Offer {
        servers.offer.get_or_init(|| {
            let own: Vec<_> = self.built_in.iter().map(|own| own.spec.clone()).collect();
            let index = ToolIndex::new(servers.tools.offered(|server| self.offers(server)));
            match self.chat.as_ref().and_then(|chat| chat.budget.search_tools(&index, &own)) {
                Some(search_tools) => Offer {
                    specs: own.into_iter().chain(search_tools).collect(),
                    index: Some(index),
                },
                None => {
                    Offer { specs: own.into_iter().chain(index.specs()).collect(), index: None }
                }
            }
        })
    }

    fn is_search_tool(&self, name: &str) -> bool {
        self.describes_for_scripts(name)
            || (hermes_tool_search::NAMES.contains(&name)
                && self.offer(&self.servers()).index.is_some())
    }

    /// What the gate would refuse is not shown either.
    fn look_up(&self, name: &str, arguments: &Map<String, Value>) -> ToolOutput {
        let servers = self.servers();
        let is_on = |tool: &ToolRef| self.policy(tool).permission != Permission::Off;
        let build = || ToolIndex::new(servers.tools.offered(|it| self.offers(it)));
        let is_for_scripts = self.describes_for_scripts(name);
        let mut output = match &self.offer(&servers).index {
            Some(index) => index.answer(name, arguments, &is_on),
            None if is_for_scripts => build().answer(name, arguments, &is_on),
            None => ToolOutput::failed("Not run: every tool is now offered under its own name."),
        };
        if is_for_scripts {
            self.add_result_shape(arguments, &mut output);
        }
        output
    }

    fn built_in_named(&self, name: &str) -> Option<&BuiltInTool> {
        self.built_in.iter().find(|own| own.spec.name == name)
    }

    fn built_in_for(&self, tool: &ToolRef) -> Option<&BuiltInTool> {
        self.built_in_named(&tool.name).filter(|_| tool.is_built_in())
    }
}

#[async_trait]
impl Toolbox for ChatTools {
    fn specs(&self) -> Arc<[ToolSpec]> {
        self.offer(&self.servers()).specs.clone()
    }

    /// Also a tool that is behind the search or off for this chat, for the gate to judge.
    fn find(&self, name: &str) -> Option<ToolRef> {
        let is_ours = self.built_in_named(name).is_some() || self.is_search_tool(name);
        is_ours.then(|| ToolRef::built_in(name)).or_else(|| self.servers().tools.find(name))
    }

    fn spec(&self, name: &str) -> Option<ToolSpec> {
        let offered = self.specs().iter().find(|spec| spec.name == name).cloned();
        offered.or_else(|| self.servers().tools.spec(name))
    }

    fn names(&self) -> Vec<String> {
        let servers = self.servers();
        let Offer { specs, index } = self.offer(&servers);
        let behind_search = index.iter().flat_map(|_| servers.tools.names(|it| self.offers(it)));
        specs.iter().map(|spec| spec.name.clone()).chain(behind_search).collect()
    }

    /// This works with no search on offer too, since a model copies the calls in its history.
    fn call_within(&self, call: &ToolCall) -> Option<CallText> {
        hermes_tool_search::call_within(call).filter(|real| self.find(&real.name).is_some())
    }

    fn label(&self, tool: &ToolRef, arguments: &Map<String, Value>) -> Option<CallLabel> {
        self.servers().tools.label(tool, arguments)
    }

    async fn renew(&self) {
        if self.servers().tools.is_outdated() {
            self.reload_servers().await;
        }
    }

    fn instructions_met(&self) -> Vec<(String, String)> {
        self.toolboxes.skills.instructions_in(
            &self.folder,
            &Vec::from_iter(std::mem::take(&mut *self.entered.lock())),
        )
    }

    fn only_reads(&self, call: &ToolCall) -> bool {
        let own = call.tool.as_ref().and_then(|tool| self.built_in_for(tool));
        own.is_some_and(|own| {
            serde_json::from_str(&call.arguments).is_ok_and(|it| own.tool.only_reads(&it))
        })
    }

    fn policy(&self, tool: &ToolRef) -> ToolPolicy {
        match self.built_in_for(tool) {
            Some(own) => self.with_run_limit(self.built_in_policy(own)),
            None if tool.is_built_in()
                && hermes_tool_search::NAMES.contains(&tool.name.as_str()) =>
            {
                ToolPolicy { read_only: true, ..ToolPolicy::of(Permission::Allow) }
            }
            None if self.barred.contains(&tool.server) || self.is_off_now(&tool.server) => {
                ToolPolicy::of(Permission::Off)
            }
            None => self.with_run_limit(self.servers().tools.policy(tool)),
        }
    }

    async fn judge(&self, call: &Invocation, chat: &ChatContext) -> Result<Judged, Refusal> {
        let effects = match self.built_in_for(&call.tool) {
            Some(own) => {
                let secrets = &self.toolboxes.secrets.mask_for_call(chat, &[]).await;
                let scope = ToolScope { session: &chat.session, folder: &chat.folder, secrets };
                own.tool.effects(&call.arguments, scope).await
            }
            // A search of the tools shows only their descriptions.
            None if call.tool.is_built_in() => Vec::new(),
            None => {
                // The rules and the user are to judge the tool as its server describes it now.
                let servers = self.servers();
                servers.tools.confirm(|it| it == call.tool.server).await;
                vec![servers.tools.effect(&call.tool, &call.arguments, &chat.folder)]
            }
        };
        Ok(Judged { assessment: self.toolboxes.gate.assess(&effects, chat).await?, effects })
    }

    fn hold(&self, call: Invocation, chat: &ChatContext, judged: Judged) -> String {
        self.toolboxes.held.hold_call(call, chat, judged)
    }

    async fn call(&self, call: Invocation, cleared: ClearedCall<'_>) -> ToolOutput {
        let Invocation { id, tool, arguments } = call;
        let follows_processes = tool == ToolRef::built_in(hermes_terminal::Terminal::TOOLS[1]);
        let mut paths = named_paths(cleared.judged);
        for effect in &cleared.judged.effects {
            match effect {
                Effect::Runs(command) if command.is_local => {
                    paths.push(command.folder.clone().into())
                }
                Effect::CallsServer { targets, is_local: true, .. } => {
                    paths.extend(targets.iter().map(Into::into))
                }
                _ => {}
            }
        }
        self.entered.lock().extend(paths.iter().flat_map(|it| subfolders_to(&self.folder, it)));
        let send = async |context: &CallContext| self.send(&tool, arguments, context).await;
        self.toolboxes.gate.run_cleared(id, cleared, follows_processes, send).await
    }
}

impl ChatTools {
    async fn send(
        &self,
        tool: &ToolRef,
        arguments: Map<String, Value>,
        context: &CallContext,
    ) -> ToolOutput {
        let Some(own) = self.built_in_for(tool) else {
            return match tool.is_built_in() {
                true => {
                    context.cancel.run_until_cancelled(self.confirm_remembered()).await;
                    self.look_up(&tool.name, &arguments)
                }
                false if self.changed_since_request.lock().contains(tool) => {
                    ToolOutput::unsent(ToolOutcome::Failed, hermes_mcp::TOOL_HAS_CHANGED)
                }
                false => self.servers().tools.call(tool, arguments, context).await,
            };
        };
        let changes_servers = own.tool.changes_servers(&arguments);
        let output = own.tool.call(arguments, context).await;
        if changes_servers && !context.cancel.is_cancelled() {
            self.reload_servers().await;
        }
        output
    }
}
