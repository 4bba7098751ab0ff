//! `hermes mcp`, `hermes mcp catalog` and `hermes mcp install`.

use std::collections::BTreeMap;

use hermes_app::App;
use hermes_protocol::{CatalogState, Problem, Secret, SetupRequest};
use serde_json::json;

use super::card::{self, CardOutcome, IfUnreachable};
use super::checklist;
use crate::arguments::InstallArguments;
use crate::{Failure, Outcome, output, prompts};

/// A catalog entry, or a server that is not one.
struct Row {
    name: String,
    state: CatalogState,
    description: String,
    is_custom: bool,
}

impl Row {
    fn state_label(&self) -> &'static str {
        match self.state {
            CatalogState::Available => "available",
            CatalogState::Enabled => "enabled",
            CatalogState::Disabled => "installed (disabled)",
            CatalogState::NeedsNewer => "unavailable",
        }
    }

    fn cells(&self, width: usize) -> Vec<String> {
        vec![
            output::one_line(&self.name, 64),
            self.state_label().to_owned(),
            output::one_line(&self.description, width),
        ]
    }
}

fn rows(app: &App) -> Vec<Row> {
    let catalog = app.servers.catalog();
    catalog.problems.iter().for_each(|problem| output::warning("", problem));
    let servers = app.servers.list().servers;
    // A server whose entry needs a newer Hermes is still the user's to manage.
    let is_usable = |name: &str| {
        catalog.entries.iter().any(|it| it.name == name && it.state != CatalogState::NeedsNewer)
    };
    let custom = servers.iter().filter(|server| !is_usable(&server.name)).map(|server| Row {
        name: server.name.clone(),
        state: if server.enabled { CatalogState::Enabled } else { CatalogState::Disabled },
        description: format!("custom: {}", server.target),
        is_custom: true,
    });
    let listed = catalog.entries.iter().map(|entry| Row {
        description: match entry.state {
            CatalogState::NeedsNewer => format!(
                "⚠ {}. Run `hermes update`.",
                Problem::ManifestNewer { name: entry.name.clone() }
            ),
            _ => entry.description.clone(),
        },
        name: entry.name.clone(),
        state: entry.state,
        is_custom: false,
    });
    listed.chain(custom).collect()
}

pub fn print(app: &App, as_json: bool) {
    let rows = rows(app);
    if as_json {
        let object = |row: &Row| json!({"name": row.name, "state": row.state, "description": row.description, "custom": row.is_custom});
        return output::json(&rows.iter().map(object).collect::<Vec<_>>());
    }
    let rows = rows.iter().map(|row| row.cells(200));
    output::table_with_header(&["NAME", "STATE", "DESCRIPTION"], rows);
}

pub async fn pick(app: &App) -> Outcome {
    if !prompts::available() {
        print(app, false);
        return Ok(());
    }
    loop {
        let rows = rows(app);
        let lines = output::aligned(&rows.iter().map(|row| row.cells(200)).collect::<Vec<_>>());
        let lines: Vec<String> = lines
            .iter()
            .map(|line| output::one_line(line, output::width().saturating_sub(3)))
            .collect();
        let Some(chosen) = prompts::search("Type to search, Enter chooses, Esc leaves", &lines)?
        else {
            return Ok(());
        };
        match act_on(app, &rows[chosen]).await {
            Err(Failure::Problem(problem)) => output::error(&problem),
            Err(Failure::Plain(message)) => output::error_text(&message),
            other => other?,
        }
    }
}

async fn act_on(app: &App, row: &Row) -> Outcome {
    const SET_UP: &str = "Set up again";
    const TOOLS: &str = "Choose tools";
    const UNINSTALL: &str = "Uninstall";
    let name = &row.name;
    let switch = match row.state {
        CatalogState::Available | CatalogState::NeedsNewer => return set_up(app, name).await,
        CatalogState::Enabled => "Disable",
        CatalogState::Disabled => "Enable",
    };
    let actions =
        [switch, TOOLS, SET_UP, UNINSTALL].into_iter().filter(|it| *it != SET_UP || !row.is_custom);
    let actions: Vec<String> = actions.map(str::to_owned).collect();
    match prompts::menu(name, &actions, 0)?.map(|chosen| actions[chosen].as_str()) {
        None => Ok(()),
        Some(TOOLS) => checklist::configure(app, name).await,
        Some(SET_UP) => set_up(app, name).await,
        Some(UNINSTALL) => super::remove(app, name, false).await,
        Some(_) => super::switch(app, name, row.state == CatalogState::Disabled),
    }
}

async fn set_up(app: &App, name: &str) -> Outcome {
    let id = app.setups.open(SetupRequest::Catalog { name: name.to_owned() })?;
    if card::run_interactive(app, id, IfUnreachable::Ask, BTreeMap::new()).await?
        == CardOutcome::Cancelled
    {
        output::note("Nothing was saved.");
    }
    Ok(())
}

pub async fn install(app: &App, arguments: InstallArguments) -> Outcome {
    let InstallArguments { name, set } = arguments;
    let request = match hermes_app::is_install_link(&name) {
        true => {
            prompts::require("A link is added only through its card.")?;
            SetupRequest::Link { url: name }
        }
        false => SetupRequest::Catalog { name },
    };
    let id = app.setups.open(request)?;
    let values = set.into_iter().map(|(name, value)| (name, Secret::new(value))).collect();
    if !prompts::available() {
        return card::run_unattended(app, id, values).await;
    }
    match card::run_interactive(app, id, IfUnreachable::Save, values).await? {
        CardOutcome::Saved => Ok(()),
        CardOutcome::Cancelled => Err(Failure::Plain("cancelled; nothing was saved".into())),
    }
}
