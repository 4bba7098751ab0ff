//! `hermes tools`: the built-in toolsets and their switches.

use clap::Subcommand;
use hermes_app::App;
use hermes_protocol::ToolsetView;
use hermes_wording::toolsets;

use crate::{Failure, Outcome, output, prompts};

#[derive(Subcommand)]
pub enum Command {
    /// List the toolsets, and what their tools need
    #[command(visible_alias = "ls")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Switch toolsets on
    Enable {
        /// Toolsets, as `hermes tools list` names them
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Switch toolsets off
    Disable {
        /// Toolsets, as `hermes tools list` names them
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
}

pub async fn run(app: &App, command: Option<Command>) -> Outcome {
    output::warnings("", &app.config.toolset_problem());
    let all = |names: Vec<String>, is_on| names.into_iter().map(|name| (name, is_on)).collect();
    let wanted: Vec<(String, bool)> = match command {
        None => pick(&app.toolsets.list().await)?,
        Some(Command::Enable { names }) => all(names, true),
        Some(Command::Disable { names }) => all(names, false),
        Some(Command::List { json }) => {
            let toolsets = app.toolsets.list().await;
            match json {
                true => output::json(&toolsets),
                false => output::listing(&toolsets::listing(&toolsets)),
            }
            return Ok(());
        }
    };
    if wanted.is_empty() {
        output::note("Nothing changed.");
        return Ok(());
    }
    app.toolsets.switch(&wanted)?;
    let mut switched = app.toolsets.list().await;
    switched.retain(|toolset| wanted.iter().any(|(name, _)| *name == toolset.name));
    output::listing(&toolsets::listing(&switched));
    Ok(())
}

/// The switches that the person has changed.
fn pick(toolsets: &[ToolsetView]) -> Outcome<Vec<(String, bool)>> {
    prompts::require("Use `hermes tools list`, `enable NAME` or `disable NAME`.")?;
    let cells = |toolset: &ToolsetView| {
        let mut needs = toolset.tools.iter().filter_map(|tool| tool.need.as_ref());
        let need = needs.next().map(|need| format!(" ({need})")).unwrap_or_default();
        vec![toolset.name.clone(), toolsets::purpose(toolset) + &need]
    };
    let rows = output::aligned(&toolsets.iter().map(cells).collect::<Vec<_>>());
    let width = output::width().saturating_sub(8);
    let rows =
        rows.iter().zip(toolsets).map(|(row, it)| (output::one_line(row, width), it.enabled));
    let ticked = prompts::checklist("Space toggles, Enter saves", rows.collect())?;
    let ticked = ticked.ok_or(Failure::Interrupted)?;
    let changed = toolsets.iter().enumerate().filter(|(at, it)| ticked.contains(at) != it.enabled);
    Ok(changed.map(|(_, it)| (it.name.clone(), !it.enabled)).collect())
}
