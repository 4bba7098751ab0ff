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
    let ticked =
        prompts::checklist("Space toggles, Enter confirms", tools.iter().map(row).collect())?;
    let choice = |ticked: &[usize], index: usize| match (ticked.contains(&index), tools[index].asks)
    {
        (false, _) => Permission::Off,
        (true, true) => Permission::Ask,
        (true, false) => Permission::Allow,
    };
    Ok(ticked.map(|ticked| {
        (0..tools.len()).map(|at| (tools[at].name.clone(), choice(&ticked, at))).collect()
    }))
}

pub async fn configure(app: &App, name: &str) -> Outcome {
    let tools = interruptible(app.servers.checklist(name)).await??;
    if tools.is_empty() {
        return Err(Failure::Plain(format!("'{name}' has no tools")));
    }
    Ok(app.servers.choose_tools(name, &tools, &ask(&tools)?.ok_or(Failure::Interrupted)?)?)
}
