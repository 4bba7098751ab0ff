//! What the faces show of the servers.

use hermes_config::{Budget, ServerConfig, ServerEntry};
use hermes_protocol::{
    FailedServer, PendingChange, Permission, Problem, ServerList, ServerStatus, ServerView, SignIn,
    ToolView, Trust,
};

use super::run::{Backoff, Phase, Run};
use super::server::Server;
use super::{State, Supervisor};
use crate::listing::{Listing, ServerTool};
use crate::names::model_names;
use crate::pins::PinStatus;

impl Supervisor {
    /// A row for each entry of `file`, which is ahead of what runs while automatic reload is off,
    /// and one for each server that has left it but still runs.
    pub fn list(&self, file: &[ServerConfig]) -> ServerList {
        let state = self.0.state.lock();
        let mut list = ServerList { servers: Vec::new(), waiting_for_reload: Vec::new() };
        for config in file {
            let server = state.server(&config.name).ok();
            if server.is_none_or(|server| !server.in_config || server.config != *config) {
                list.waiting_for_reload.push(config.name.clone());
            }
            list.servers.push(view_of(config, server, &state));
        }
        for server in &state.servers {
            let config = &server.config;
            if file.iter().all(|listed| listed.name != config.name) {
                if server.in_config {
                    list.waiting_for_reload.push(config.name.clone());
                }
                let view = view_of(config, Some(server), &state);
                list.servers.push(ServerView { enabled: false, in_config: false, ..view });
            }
        }
        list
    }

    /// Unlike `list`, this is quick however many tools there are.
    pub fn failed(&self) -> Vec<FailedServer> {
        let state = self.0.state.lock();
        let failure = |server: &Server| {
            let problem =
                match (shown_run(server, &state).map(|run| &run.phase), &server.config.entry) {
                    (Some(Phase::Failed(problem) | Phase::Overdue(problem)), _)
                    | (None, Err(problem)) => problem,
                    _ => return None,
                };
            Some(FailedServer { name: server.config.name.clone(), problem: problem.clone() })
        };
        state.servers.iter().filter(|server| server.is_wanted()).filter_map(failure).collect()
    }

    /// The prices and limits that the gate uses, for each enabled server.
    pub fn budgets(&self) -> Vec<(String, Budget)> {
        let state = self.0.state.lock();
        let wanted = state.servers.iter().filter(|server| server.is_wanted());
        wanted
            .filter_map(|it| Some((it.config.name.clone(), it.policy.as_ref()?.budget.clone())))
            .collect()
    }
}

fn view_of(config: &ServerConfig, server: Option<&Server>, state: &State) -> ServerView {
    let entry = config.entry.as_ref().ok();
    let run = server.and_then(|server| shown_run(server, state));
    let connection = run.and_then(Run::connection);
    let listing = run.and_then(Run::listing);
    let status = match (run.map(|run| &run.phase), &config.entry) {
        (Some(Phase::Connecting), _) => ServerStatus::Connecting,
        (Some(Phase::Overdue(problem)), _) => ServerStatus::Overdue { problem: problem.clone() },
        (Some(Phase::Connected(_)), _) => ServerStatus::Connected,
        (Some(Phase::Asleep(cause)), _) => ServerStatus::Asleep { cause: *cause },
        (Some(Phase::Reconnecting(backoff)), _) => {
            let Backoff { attempt, of, at, cause: problem, .. } = backoff.clone();
            ServerStatus::Reconnecting { attempt, of, at, problem }
        }
        (Some(Phase::Failed(Problem::SignInNeeded { .. })), _) => ServerStatus::NeedsAuthorization,
        (Some(Phase::Stopping), _) => ServerStatus::Stopping,
        (None, _) if !config.enabled => ServerStatus::Disabled,
        (Some(Phase::Failed(problem)), _) | (None, Err(problem)) => {
            ServerStatus::Failed { problem: problem.clone() }
        }
        (None, Ok(_)) => ServerStatus::Idle,
    };
    let after_turn = server.and_then(|server| {
        server.outdated(&state.requirements).find(|run| run.connection().is_some())?;
        let returns = server.is_wanted() && server.config.entry.is_ok();
        Some(if returns { PendingChange::Restarts } else { PendingChange::Stops })
    });
    let mut warnings = config.warnings.clone();
    if let (Some(listing), Some(entry)) = (&listing, entry) {
        warnings.extend(listing.warnings_for(&config.name, entry));
    }
    let pins = server.and_then(|server| Some((&server.host.pins, server.policy.as_ref()?)));
    let pin_status = pins.map_or(PinStatus::UNPINNED, |(pins, entry)| pins.pin_status(entry));
    if let (Some(listing), Some((pins, entry))) = (&listing, pins) {
        warnings.extend(pins.warnings(listing, entry));
    }
    if let (Err(problem), ServerStatus::Disabled) = (&config.entry, &status) {
        warnings.push(problem.clone());
    }
    let sign_in = match status {
        ServerStatus::NeedsAuthorization => SignIn::Needed,
        _ => connection.and_then(|it| it.http.as_ref()).map_or(SignIn::NotUsed, |it| it.sign_in()),
    };
    ServerView {
        name: config.name.clone(),
        enabled: config.enabled,
        transport: entry.map(ServerEntry::transport),
        target: entry.map(ServerEntry::target).unwrap_or_default(),
        trust: entry.map_or(Trust::Untrusted, |entry| entry.trust),
        trust_summary: entry.map(ServerEntry::trust_summary),
        status,
        project: config.project.as_ref().map(|it| it.display().to_string()),
        after_turn,
        in_config: true,
        sign_in,
        has_resources: connection.is_some_and(|connection| connection.has_resources)
            || run.and_then(Run::cached_offers).is_some_and(|known| known.has_resources),
        tools: listing
            .map(|it| tool_views(config, &it, &pin_status, &state.names()))
            .unwrap_or_default(),
        warnings,
    }
}

/// A server with a connection per folder shows that of the most recent chat.
fn shown_run<'a>(server: &'a Server, state: &State) -> Option<&'a Run> {
    let recent = state.requirements.folders.last().filter(|_| server.uses_folder());
    let recent =
        recent.and_then(|folder| server.run_for(&server.target_for(folder, &state.requirements)));
    recent.or(server.runs.last())
}

pub fn tool_views(
    config: &ServerConfig,
    listing: &Listing,
    pin_status: &PinStatus,
    configured: &[&str],
) -> Vec<ToolView> {
    let entry = config.entry.as_ref();
    let view = |(model_name, tool): (String, &ServerTool)| ToolView {
        name: tool.name.clone(),
        description: tool.description.clone(),
        enabled: entry.is_ok_and(|entry| tool.is_on(entry)),
        asks: entry.is_ok_and(|it| it.permission(&tool.name, tool.hints()) == Permission::Ask),
        withheld: pin_status.withholds(tool),
        read_only: tool.read_only,
        destructive: tool.destructive,
        utility: tool.utility.is_some(),
        tokens: match tool.is_hidden_from_model {
            true => 0,
            false => tool.estimated_tokens(&model_name),
        },
        model_name,
    };
    named_tools(&config.name, listing, configured).map(view).collect()
}

/// Filtered tools take part in the naming, so that a switch never renames another tool.
pub fn named_tools<'a>(
    server: &str,
    listing: &'a Listing,
    configured: &[&str],
) -> impl Iterator<Item = (String, &'a ServerTool)> + use<'a> {
    let own_names: Vec<&str> = listing.tools.iter().map(|tool| tool.name.as_str()).collect();
    model_names(server, &own_names, configured).into_iter().zip(&listing.tools)
}
