//! The built-in toolsets, for `hermes tools` and `/tools`.

use hermes_protocol::{Need, ServerStatus, ServerView, ToolsetView, tr};

use crate::text::{CAUTION, DIM, GOOD, Line, PLAIN, joined, line};

pub fn listing(toolsets: &[ToolsetView]) -> Vec<Line> {
    let width = toolsets.iter().map(|toolset| toolset.name.len()).max().unwrap_or(0);
    let margin = " ".repeat(width + 7);
    let mut rendered = Vec::new();
    for toolset in toolsets {
        let switch = if toolset.enabled { ("on   ", GOOD) } else { ("off  ", DIM) };
        let name = format!("{:<width$}  ", toolset.name);
        rendered.push(joined([(&name, PLAIN), switch, (&purpose(toolset), PLAIN)]));
        for (need, names) in group_by_need(toolset) {
            let names = names.join(", ");
            match need {
                None if names == toolset.name => {}
                None => rendered.push(line(&format!("{margin}{names}"), DIM)),
                Some(need) => rendered.push(line(&format!("{margin}{names}: {need}"), CAUTION)),
            }
        }
    }
    rendered
}

pub fn purpose(toolset: &ToolsetView) -> String {
    let backend = toolset.backend.as_ref().map(|name| format!(" (backend: {name})"));
    toolset.description.clone() + &backend.unwrap_or_default()
}

fn group_by_need(toolset: &ToolsetView) -> Vec<(Option<&Need>, Vec<&str>)> {
    let mut groups: Vec<(Option<&Need>, Vec<&str>)> = Vec::new();
    for tool in &toolset.tools {
        match groups.iter_mut().find(|(need, _)| *need == tool.need.as_ref()) {
            Some((_, names)) => names.push(&tool.name),
            None => groups.push((tool.need.as_ref(), vec![&tool.name])),
        }
    }
    groups
}

/// Only the names of the tools on offer, for a chat app.
pub fn tool_names(toolsets: &[ToolsetView], servers: &[ServerView]) -> String {
    let own = toolsets.iter().filter(|it| it.enabled).flat_map(|it| &it.tools);
    let own: Vec<&str> = own.filter(|it| it.need.is_none()).map(|it| it.name.as_str()).collect();
    let mut lines =
        Vec::from_iter((!own.is_empty()).then(|| tr!("Built in: {names}", names = own.join(", "))));
    for server in servers.iter().filter(|server| server.enabled) {
        let names = server.tools.iter().filter(|it| it.is_offered()).map(|it| it.name.as_str());
        let state = match &server.status {
            ServerStatus::Failed { problem } => problem.translated().0,
            ServerStatus::NeedsAuthorization => tr!("needs a sign-in").to_owned(),
            _ if server.tools.is_empty() => tr!("no tools yet").to_owned(),
            _ => names.collect::<Vec<_>>().join(", "),
        };
        lines.push(format!("{}: {state}", server.name));
    }
    lines.join("\n\n")
}
