//! `manage_connections`: the agent's way to the setup card. What the user types there never
//! comes back through it.

use std::sync::Arc;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, CatalogState, Effect, Place, Problem, Question, ServerStatus, ServerView,
    SetupRequest, ToolOutcome, ToolOutput, ToolSpec,
};
use serde_json::{Map, Value, json};

use crate::App;
use crate::setup::Card;

const MOST_TARGETS: usize = 10;
const NAMED_TOOLS: usize = 30;

pub struct ManageConnections(pub App);

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Install,
    Authorize,
    Reconnect,
    Status,
}

#[async_trait]
impl BuiltIn for ManageConnections {
    fn spec(&self) -> ToolSpec {
        let description = "Adds MCP servers from Hermes' catalog, when the user asks for one. \
            `install`, `enable` and `authorize` show the user a setup card and wait; you can call \
            the new tools right afterwards. Never ask for a key in the chat: the card does. \
            `reconnect` reads a server's tools again. `status` with no connectors lists the \
            catalog and the user's servers.";
        let connector = json!({
            "type": "object",
            "properties": {"name": {"type": "string"}, "mcp": {"type": "boolean", "description": "Always true"}},
            "required": ["name"],
        });
        let input_schema = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["install", "enable", "authorize", "reconnect", "status"]},
                "connectors": {"type": "array", "items": connector},
            },
            "required": ["action"],
        });
        ToolSpec {
            name: "manage_connections".into(),
            description: description.into(),
            input_schema,
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        Vec::from_iter(self.changes_servers(arguments).then_some(Effect::Connects))
    }

    fn changes_servers(&self, arguments: &Map<String, Value>) -> bool {
        action_of(arguments).is_some_and(|action| action != Action::Status)
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let wrong = |why: &str| ToolOutput::unsent(ToolOutcome::Failed, why);
        let Some(action) = action_of(&arguments) else {
            return wrong(
                "`action` must be install, enable, authorize, reconnect or status; only the user can remove a server",
            );
        };
        let targets =
            arguments.get("connectors").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        match targets.len() {
            0 if action == Action::Status => {
                return ToolOutput::text(ToolOutcome::Done, self.overview());
            }
            1..=MOST_TARGETS => {}
            _ => {
                return wrong(&format!(
                    "`connectors` must list 1 to {MOST_TARGETS} servers, as [{{\"name\": \"…\", \"mcp\": true}}]"
                ));
            }
        }
        let mut report = Vec::new();
        for target in targets {
            let name = target["name"].as_str().or(target.as_str()).unwrap_or_default().trim();
            if target["mcp"] == false {
                report.push(format!("{name}: Hermes has no hosted connectors. Use `mcp: true`."));
                continue;
            }
            let Some(line) =
                context.cancel.run_until_cancelled(self.act(action, name, context)).await
            else {
                report.push("The user stopped the turn.".to_owned());
                return ToolOutput::text(ToolOutcome::Stopped, report.join("\n"));
            };
            report.push(format!("{name}: {line}"));
        }
        ToolOutput::text(ToolOutcome::Done, report.join("\n"))
    }
}

fn action_of(arguments: &Map<String, Value>) -> Option<Action> {
    Some(match arguments.get("action")?.as_str()? {
        "install" | "enable" | "connect" => Action::Install,
        "authorize" => Action::Authorize,
        "reconnect" | "wait" => Action::Reconnect,
        "status" => Action::Status,
        _ => return None,
    })
}

impl ManageConnections {
    async fn act(&self, action: Action, asked: &str, context: &CallContext) -> String {
        let app = &self.0;
        let known = self.server(asked);
        let name = known.as_ref().map_or(asked, |server| &server.name);
        let is_up = known.as_ref().is_some_and(|server| server.status.offers_tools());
        match (action, &known) {
            (Action::Status, _) => return self.state_of(name),
            (Action::Install, _) if is_up => return self.state_of(name),
            (Action::Reconnect, _) => {
                app.0.supervisor.token_changed(name);
                app.0.supervisor.server_settled(name).await;
                return self.state_of(name);
            }
            (_, Some(server)) if app.manifest_of(name).is_none() => {
                return format!(
                    "It is the user's own server, and has no card. {}",
                    commands_for(server)
                );
            }
            _ => {}
        }
        let name = match app.manifests().find(name) {
            Ok(manifest) => manifest.name.clone(),
            Err(Problem::CatalogUnknown { suggestion: Some(other), .. }) => {
                return format!("Not in the catalog. It has '{other}'.");
            }
            Err(Problem::CatalogUnknown { .. }) => {
                return "Not in the catalog; `status` lists it. The user can add any server in the MCP tab, or with `hermes mcp add`.".into();
            }
            Err(problem) => {
                return format!("{problem}. {}", problem.next_step().unwrap_or_default());
            }
        };
        if !app.has_own_user() {
            let install =
                format!("Tell the user to run `hermes mcp install {name}` in a terminal.");
            return format!(
                "No setup card can show here. {}",
                known.as_ref().map_or(install, commands_for)
            );
        }
        let request = SetupRequest::Catalog { name: name.clone() };
        match app.open_card(request, Some(context.session.clone())) {
            Ok(card) if self.attend(&card, context).await => self.state_of(&name),
            Ok(_) => {
                "The user cancelled, and nothing was saved. Do not offer it again unless they ask."
                    .into()
            }
            Err(problem) => format!("{problem}."),
        }
    }

    /// Whether the server was saved. A card that is done stays open, for the user to read.
    async fn attend(&self, card: &Arc<Card>, context: &CallContext) -> bool {
        let unfinished = CloseUnlessDone(&self.0, card);
        let question = Question::Setup {
            call_id: context.id.clone(),
            setup: card.id,
            title: card.view().offer.title,
        };
        tokio::select! {
            is_saved = card.has_saved() => return is_saved,
            _denied = self.0.0.live.ask(&context.session, question, None) => drop(unfinished),
        }
        card.has_saved().await
    }

    fn server(&self, name: &str) -> Option<ServerView> {
        let mut servers = self.0.servers().servers;
        servers.sort_by_key(|server| server.name != name);
        servers
            .into_iter()
            .find(|server| server.in_config && server.name.eq_ignore_ascii_case(name))
    }

    /// It quotes no error, which could hold a value from the card. The user sees those in the tab.
    fn state_of(&self, name: &str) -> String {
        let Some(server) = self.server(name) else { return "Not installed.".into() };
        match server.status {
            ServerStatus::Connected | ServerStatus::Asleep { .. } => {
                let on: Vec<&str> = server.tools.iter().filter(|it| it.is_offered()).map(|it| it.model_name.as_str()).collect();
                let more = if on.len() > NAMED_TOOLS { ", …" } else { "" };
                format!("Connected. Tools ({}): {}{more}", on.len(), on[..on.len().min(NAMED_TOOLS)].join(", "))
            }
            ServerStatus::Disabled => "Installed, and switched off by the user.".into(),
            ServerStatus::NeedsAuthorization => "Installed. It needs `authorize`.".into(),
            ServerStatus::Failed { problem: Problem::ToolsUnlisted { .. } } => {
                "Authorized. Tools unavailable. `reconnect` asks for them again, with no new sign-in.".into()
            }
            _ => format!("Installed, but not connected. `reconnect` tries again; `hermes mcp test {name}` tells the user why."),
        }
    }

    fn overview(&self) -> String {
        let own = self
            .0
            .servers()
            .servers
            .into_iter()
            .map(|it| format!("{}: {}", it.name, self.state_of(&it.name)));
        let available =
            self.0.catalog().entries.into_iter().filter(|it| it.state == CatalogState::Available);
        let lines = ["The user's servers:".to_owned()]
            .into_iter()
            .chain(own)
            .chain(["\nAvailable in the catalog:".to_owned()]);
        lines
            .chain(available.map(|it| format!("{}: {}", it.name, it.description)))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn commands_for(server: &ServerView) -> String {
    let command = match server.status {
        ServerStatus::Disabled => "enable",
        ServerStatus::NeedsAuthorization
        | ServerStatus::Connected
        | ServerStatus::Asleep { .. } => "login",
        _ => "test",
    };
    format!(
        "Tell the user to run `hermes mcp {command} {}` in a terminal, or to open it in the MCP tab.",
        server.name
    )
}

struct CloseUnlessDone<'a>(&'a App, &'a Card);

impl Drop for CloseUnlessDone<'_> {
    fn drop(&mut self) {
        if !self.1.is_done() {
            self.0.close_setup(self.1.id);
        }
    }
}
