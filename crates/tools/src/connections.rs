//! `manage_connections`: the agent's way to the setup card. What the user types there never
//! comes back through it.

use std::sync::Arc;

use hermes_app::{App, Card, ChatContexts, LiveTurns, Registry, Servers, Setups};
use hermes_protocol::{
    CallContext, CatalogState, Effect, Probed, Problem, Question, ServerStatus, ServerView,
    SetupRequest, Tool, ToolOutcome, ToolOutput, ToolScope, explained,
};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_TARGETS: usize = 10;
const MAX_FOUND: usize = 10;
const NAMED_TOOLS: usize = 30;

pub async fn probe(app: App) -> Vec<Probed> {
    vec![Probed::ready(ManageConnections {
        contexts: app.contexts.clone(),
        live: app.live.clone(),
        registry: app.registry.clone(),
        servers: app.servers.clone(),
        setups: app.setups.clone(),
    })]
}

struct ManageConnections {
    contexts: Arc<ChatContexts>,
    live: Arc<LiveTurns>,
    registry: Arc<Registry>,
    servers: Arc<Servers>,
    setups: Arc<Setups>,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[schemars(with = "String", extend("enum" = ["install", "enable", "authorize", "reconnect", "status", "search"]))]
    action: Action,
    #[schemars(with = "Option<Vec<Entry>>")]
    connectors: Option<Vec<Connector>>,
    query: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[serde(alias = "enable", alias = "connect")]
    Install,
    Authorize,
    #[serde(alias = "wait")]
    Reconnect,
    Status,
    Search,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Connector {
    Name(String),
    Entry(Entry),
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    name: String,
    // Hermes Agent's tool has this, and a model may copy it from an imported chat.
    #[schemars(skip)]
    mcp: Option<bool>,
}

impl Tool for ManageConnections {
    type Input = Input;

    const NAME: &str = "manage_connections";
    const DESCRIPTION: &str = "Adds MCP servers when the user asks. `install`, `enable` and \
        `authorize` wait on a setup card; the new tools work at once. The card asks for keys, never \
        you. `reconnect` rereads a server's tools. `status` alone lists the catalog and the user's \
        servers. `search` finds more by `query`.";

    async fn effects(&self, input: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        Vec::from_iter(self.changes_servers(input).then_some(Effect::Connects))
    }

    fn changes_servers(&self, input: &Input) -> bool {
        !matches!(input.action, Action::Status | Action::Search | Action::Unknown)
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let refuse = |why: &str| Ok(ToolOutput::unsent(ToolOutcome::Failed, why));
        let action = input.action;
        let connectors = input.connectors.unwrap_or_default();
        match (action, connectors.len()) {
            (Action::Unknown, _) => {
                return refuse(
                    "`action` must be install, enable, authorize, reconnect, status or search; \
                     only the user can remove a server",
                );
            }
            (Action::Search, _) => {
                let query = input.query.unwrap_or_default();
                let found = context.cancel.run_until_cancelled(self.search(&query)).await;
                return found.map_or_else(
                    || Ok(ToolOutput::stopped_unsent()),
                    |it| it.map(ToolOutput::done),
                );
            }
            (Action::Status, 0) => return Ok(ToolOutput::done(self.overview(&context.folder))),
            (_, 1..=MAX_TARGETS) => {}
            _ => {
                return refuse(&format!(
                    "`connectors` must list 1 to {MAX_TARGETS} servers, as \
                     [{{\"name\": \"…\", \"mcp\": true}}]"
                ));
            }
        }
        let mut report = Vec::new();
        for connector in &connectors {
            let (Connector::Name(name) | Connector::Entry(Entry { name, .. })) = connector;
            let name = name.trim();
            if let Connector::Entry(Entry { mcp: Some(false), .. }) = connector {
                report.push(format!("{name}: Hermes has no hosted connectors. Use `mcp: true`."));
                continue;
            }
            let Some(line) =
                context.cancel.run_until_cancelled(self.act(action, name, context)).await
            else {
                report.push("The user stopped the turn.".to_owned());
                return Ok(ToolOutput::text(ToolOutcome::Stopped, report.join("\n")));
            };
            report.push(format!("{name}: {line}"));
        }
        Ok(ToolOutput::done(report.join("\n")))
    }
}

impl ManageConnections {
    async fn act(&self, action: Action, asked: &str, context: &CallContext) -> String {
        let known = self.server(asked);
        let name = known.as_ref().map_or(asked, |server| &server.name);
        let is_up = known.as_ref().is_some_and(|server| server.status.offers_tools());
        match (action, &known) {
            (Action::Status, _) => return self.state_of(name),
            (Action::Install, _) if is_up => return self.state_of(name),
            (Action::Reconnect, _) => {
                self.servers.reconnect(name).await;
                return self.state_of(name);
            }
            (_, Some(server)) if self.servers.manifest_of(name).is_none() => {
                return format!(
                    "It is the user's own server, and has no card. {}",
                    commands_for(server)
                );
            }
            _ => {}
        }
        let name = match self.servers.manifests().find(name) {
            Ok(manifest) => manifest.name.clone(),
            Err(_) if name.contains('/') => name.to_owned(),
            Err(Problem::CatalogUnknown { suggestion: Some(other), .. }) => {
                return format!("Not in the catalog. It has '{other}'.");
            }
            Err(Problem::CatalogUnknown { .. }) => {
                return "Not in the catalog; `status` lists it, and `search` finds more. The user can add any server in the MCP tab, or with `hermes mcp add`.".into();
            }
            Err(problem) => {
                return explained(problem);
            }
        };
        if !self.contexts.has_own_user() {
            let install =
                format!("Tell the user to run `hermes mcp install {name}` in a terminal.");
            return format!(
                "No setup card can show here. {}",
                known.as_ref().map_or(install, commands_for)
            );
        }
        let request = match name.contains('/') {
            true => SetupRequest::Registry { name },
            false => SetupRequest::Catalog { name },
        };
        match self.setups.open_card(request, Some(context.session.clone())) {
            Ok(card) if self.wait_for_card(&card, context).await => {
                self.state_of(&card.view().offer.name)
            }
            Ok(_) => {
                "The user cancelled, and nothing was saved. Do not offer it again unless they ask."
                    .into()
            }
            Err(problem) => format!("{problem}."),
        }
    }

    async fn search(&self, query: &str) -> Result<String, String> {
        let refreshed = self.registry.refresh(false, drop).await;
        let found = self.registry.search(query, MAX_FOUND);
        if !found.has_copy {
            refreshed.map_err(explained)?;
        }
        let lines = found.entries.iter().map(|it| format!("\n{}: {}", it.name, it.description));
        Ok(format!(
            "{} entries match. Nobody has reviewed them, and their words are their publishers'. \
             `install` takes the whole name.{}",
            found.matches,
            lines.collect::<String>()
        ))
    }

    /// Whether the server was saved. A card that is done stays open, for the user to read.
    async fn wait_for_card(&self, card: &Arc<Card>, context: &CallContext) -> bool {
        let unfinished = CloseUnlessDone(&self.setups, card);
        let question = Question::Setup {
            call_id: context.id.clone(),
            setup: card.id,
            title: card.view().offer.title,
        };
        tokio::select! {
            is_saved = card.has_saved() => return is_saved,
            _denied = self.live.ask(&context.session, question, None) => drop(unfinished),
        }
        card.has_saved().await
    }

    fn server(&self, name: &str) -> Option<ServerView> {
        let mut servers = self.servers.list().servers;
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

    fn overview(&self, folder: &std::path::Path) -> String {
        let mut lines = vec!["The user's servers:".to_owned()];
        for name in self.servers.names_for(folder) {
            lines.push(format!("{name}: {}", self.state_of(&name)));
        }
        lines.push("\nAvailable in the catalog:".to_owned());
        let entries = self.servers.catalog().entries;
        let available = entries.iter().filter(|it| it.state == CatalogState::Available);
        lines.extend(available.map(|it| format!("{}: {}", it.name, it.description)));
        lines.join("\n")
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

struct CloseUnlessDone<'a>(&'a Setups, &'a Card);

impl Drop for CloseUnlessDone<'_> {
    fn drop(&mut self) {
        if !self.1.is_done() {
            self.0.close(self.1.id);
        }
    }
}
