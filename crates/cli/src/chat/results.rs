//! A slash command's result in a terminal: the shared wording, and what only a terminal adds.

use hermes_app::App;
use hermes_protocol::SendResult;
use hermes_wording::results;

use super::commands;
use crate::text::{ACCENT, DIM, Line, PLAIN, joined, line, lines};

pub fn describe(app: &App, result: &SendResult) -> Vec<Line> {
    match result {
        SendResult::Help => help(),
        SendResult::Reloaded { report } => results::reloaded(report, &app.servers.list().servers),
        SendResult::Model { changed: false, .. } => {
            [results::describe(result), models(app)].concat()
        }
        SendResult::Branched { session } if let Ok(branch) = app.database.session(session) => {
            lines(&format!("You are now in the branch \"{}\".", branch.title), PLAIN)
        }
        _ => results::describe(result),
    }
}

fn help() -> Vec<Line> {
    let width = commands::all().map(|(name, argument, _)| name.len() + argument.len()).max();
    let row = |(name, argument, description): (&str, &str, &str)| {
        let argument = format!(" {argument:<0$}  ", width.unwrap_or(0) - name.len());
        joined([(name, ACCENT), (&argument, DIM), (description, PLAIN)])
    };
    commands::all().map(row).collect()
}

/// The `/model` command for each model that is set up.
fn models(app: &App) -> Vec<Line> {
    let mut rendered = Vec::new();
    let settings = app.settings_view();
    for provider in settings.providers.into_iter().filter(|it| it.configured) {
        let default = settings.default_model.iter().filter(|it| it.provider == provider.id);
        let mut models = provider.models;
        models.extend(default.map(|it| it.model.clone()));
        models.sort();
        models.dedup();
        if models.is_empty() {
            models.push("MODEL".into());
        }
        rendered
            .extend(models.iter().map(|it| line(&format!("  /model {} {it}", provider.id), DIM)));
    }
    rendered
}
