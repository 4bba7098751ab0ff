//! What a slash command has done.

use hermes_app::App;
use hermes_protocol::{
    ChatOptions, Goal, HistoryLine, ReloadReport, Role, Sent, ServerStatus, ServerView,
    ToolsetView, Verbosity,
};

use super::count;
use crate::chat::commands;
use crate::text::{ACCENT, BOLD, DIM, Line, PLAIN, joined, line, lines};
use crate::{budget, mcp, output};

/// Whether the lines are what was asked for, and so belong on stdout.
pub fn is_listing(sent: &Sent) -> bool {
    matches!(
        sent,
        Sent::History { .. }
            | Sent::Tools { .. }
            | Sent::Budget { .. }
            | Sent::Diff { .. }
            | Sent::RolledBack { .. }
            | Sent::Held { .. }
            | Sent::Title { .. }
            | Sent::Goal { .. }
            | Sent::Model { changed: false, .. }
    )
}

pub fn sent(app: &App, sent: &Sent) -> Vec<Line> {
    let said = |text: &str| lines(text, PLAIN);
    match sent {
        Sent::Started { .. } | Sent::Queued | Sent::NeedsArguments { .. } => Vec::new(),
        Sent::Reloaded { report } => reloaded(app, report),
        Sent::NewChat { .. } => lines("New chat.", DIM),
        Sent::Undone { exchanges, .. } => {
            said(&format!("Took back {}.", count(*exchanges as usize, "exchange")))
        }
        Sent::UndoneWithChanges { exchanges, files, .. } => {
            let exchanges = count(*exchanges as usize, "exchange");
            said(&format!("Took back {exchanges}. {}", hermes_protocol::rollback_offer(files)))
        }
        Sent::Diff { diff } => super::changes::diff(diff),
        Sent::RolledBack { rollback } => super::changes::rollback(rollback),
        Sent::Title { title } => said(&format!("This chat is called \"{title}\".")),
        Sent::History { lines } if lines.is_empty() => said("Nothing has been said yet."),
        Sent::History { lines } => lines.iter().map(history_line).collect(),
        Sent::Branched { session } => {
            let title = app.session(session).map(|it| it.title).unwrap_or_default();
            said(&format!("You are now in the branch \"{title}\"."))
        }
        Sent::Goal { goal: None } => said("This chat has no goal."),
        Sent::Goal { goal: Some(Goal { text, paused, turns, max_turns }) } => {
            let paused = if *paused { ", paused" } else { "" };
            said(&format!("Goal ({turns} of {max_turns} turns{paused}): {text}"))
        }
        Sent::Background { .. } => said("The task runs in the background, and will report here."),
        Sent::Tools { toolsets, servers } => tools(toolsets, servers),
        Sent::Verbose { level } => said(match level {
            Verbosity::Off => "Tool runs: only failures are shown.",
            Verbosity::Normal => "Tool runs: each call is shown in short.",
            Verbosity::Full => "Tool runs: arguments and results are shown.",
        }),
        Sent::Model { options, changed } => models(app, options, *changed),
        Sent::Mode { options } => said(options.mode.meaning()),
        Sent::Revealed { names } => said(&hermes_protocol::revealed_words(names)),
        Sent::Held { changes } => super::held::listing(changes),
        Sent::Help => help(),
        Sent::Budget { budget } => said(&budget::chat_lines(budget).join("\n")),
        Sent::Yolo { on: true } => said("Approvals are off in this chat. A limit still asks."),
        Sent::Yolo { on: false } => said("Approvals are on again."),
    }
}

fn help() -> Vec<Line> {
    let usage = |it: &commands::Command| format!("{} {}", it.name, it.argument);
    let width = commands::all().map(|it| usage(&it).len()).max().unwrap_or(0);
    let row = |it: commands::Command| {
        let argument = format!(" {:<1$}  ", it.argument, width - it.name.len() - 1);
        joined([(it.name, ACCENT), (&argument, DIM), (it.description, PLAIN)])
    };
    commands::all().map(row).collect()
}

fn history_line(said: &HistoryLine) -> Line {
    let speaker = if said.role == Role::User { "You     " } else { "Hermes  " };
    joined([(speaker, DIM), (&said.text, PLAIN)])
}

fn tools(toolsets: &[ToolsetView], servers: &[ServerView]) -> Vec<Line> {
    let mut said = vec![line("Built in", BOLD)];
    for mut row in super::toolsets::listing(toolsets) {
        row.spans.insert(0, "  ".into());
        said.push(row);
    }
    for server in servers.iter().filter(|server| server.enabled) {
        let state = match server.status {
            ServerStatus::Connected => "",
            ServerStatus::Asleep { .. } => " (asleep until a call)",
            _ => " (not connected)",
        };
        said.push(joined([(&server.name, BOLD), (state, DIM)]));
        for tool in server.tools.iter().filter(|tool| tool.is_offered()) {
            let name = format!("  {}{}", tool.name, if tool.asks { " (asks first)" } else { "" });
            let description = format!("  {}", output::one_line(&tool.description, 60));
            said.push(joined([(&name, PLAIN), (description.trim_end(), DIM)]));
        }
    }
    said
}

fn models(app: &App, options: &ChatOptions, changed: bool) -> Vec<Line> {
    let now = if changed { "now " } else { "" };
    let mut said = match &options.model {
        Some(it) => {
            lines(&format!("This chat {now}uses {} from {}.", it.model, it.provider), PLAIN)
        }
        None => lines("This chat has no model. `hermes setup` chooses one.", PLAIN),
    };
    if changed {
        return said;
    }
    let settings = app.settings();
    for provider in settings.providers.into_iter().filter(|it| it.configured) {
        let default = settings.default_model.iter().filter(|it| it.provider == provider.id);
        let mut models = provider.models;
        models.extend(default.map(|it| it.model.clone()));
        models.sort();
        models.dedup();
        if models.is_empty() {
            models.push("MODEL".into());
        }
        said.extend(models.iter().map(|it| line(&format!("  /model {} {it}", provider.id), DIM)));
    }
    said
}

fn reloaded(app: &App, report: &ReloadReport) -> Vec<Line> {
    let servers = app.servers().servers;
    let failed = servers.iter().filter(|server| mcp::problem_of(server).is_some());
    let failed: Vec<String> = failed.map(|server| server.name.clone()).collect();
    let working = |names: &[String]| -> Vec<String> {
        names.iter().filter(|name| !failed.contains(name)).cloned().collect()
    };
    let groups = [
        ("Added", working(&report.added)),
        ("Removed", report.removed.clone()),
        ("Reconnected", working(&report.reconnected)),
        ("Not connected", failed.clone()),
    ];
    let groups = groups.iter().filter(|(_, names)| !names.is_empty());
    let said: Vec<Line> = groups
        .map(|(label, names)| line(&format!("{label}: {}", names.join(", ")), PLAIN))
        .collect();
    if said.is_empty() { lines("Nothing changed.", PLAIN) } else { said }
}
