//! Choosing which of a server's tools are on.

use hermes_app::App;
use hermes_protocol::{Permission, ToolChoices, ToolView};

use crate::{Failure, Outcome, interruptible, output, prompts};

/// `None` when the person leaves it with Esc.
pub fn ask(tools: &[ToolView]) -> Outcome<Option<ToolChoices>> {
    let row = |tool: &ToolView| {
        let asks = if tool.asks { " (asks first)" } else { "" };
        (output::one_line(&format!("{}{asks}  {}", tool.name, tool.description), 72), tool.enabled)
    };
    let rows = tools.iter().map(row).collect();
    let Some(ticked) = prompts::checklist("Space toggles, Enter confirms", rows)? else {
        return Ok(None);
    };
    let choice = |(at, tool): (usize, &ToolView)| {
        let when_on = if tool.asks { Permission::Ask } else { Permission::Allow };
        (tool.name.clone(), if ticked.contains(&at) { when_on } else { Permission::Off })
    };
    Ok(Some(tools.iter().enumerate().map(choice).collect()))
}

pub async fn configure(app: &App, name: &str) -> Outcome {
    let tools = interruptible(app.servers.checklist(name)).await??;
    if tools.is_empty() {
        return Err(Failure::Plain(format!("'{name}' has no tools")));
    }
    Ok(app.servers.choose_tools(name, &tools, &ask(&tools)?.ok_or(Failure::Interrupted)?)?)
}
