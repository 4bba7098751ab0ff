//! The rows of a tool call.

use hermes_protocol::{
    CallView, InnerCall, Progress, ToolCall, ToolOutcome, ToolResult, Verbosity,
};
use serde_json::Value;

use super::views;
use crate::text::{BAD, DIM, GOOD, Line, indented, joined, line, one_line, span};

/// The arguments that best describe a call of a built-in tool. The first one that it has is shown.
const KEY_ARGUMENTS: [&str; 16] = [
    "command",
    "code",
    "pattern",
    "query",
    "path",
    "url",
    "urls",
    "question",
    "goal",
    "prompt",
    "name",
    "target",
    "action",
    "text",
    "key",
    "direction",
];

pub fn started(call: &ToolCall, verbosity: Verbosity) -> Vec<Line> {
    let head = format!("→ {}", label(call));
    match verbosity {
        Verbosity::Off => Vec::new(),
        Verbosity::Normal => vec![line(&(head + &arguments(call)), DIM)],
        Verbosity::Full => {
            let code = call.script_code();
            [vec![line(&head, DIM)], indented(code.as_ref().unwrap_or(&call.arguments), DIM)]
                .concat()
        }
    }
}

/// Sets the rows of a call behind a bar, if a script has made it.
pub fn nested(mut rows: Vec<Line>, inner: Option<&InnerCall>) -> Vec<Line> {
    if inner.is_some() {
        rows.iter_mut().for_each(|row| row.spans.insert(0, span("│ ", DIM)));
    }
    rows
}

/// The arguments, after a space. It is empty for a built-in tool, whose label has the key argument.
pub fn arguments(call: &ToolCall) -> String {
    match call.tool.as_ref().is_some_and(|tool| tool.is_built_in()) {
        true => String::new(),
        false => format!(" {}", one_line(&call.arguments.replace('\n', " "), 100)),
    }
}

pub fn progress(progress: &Progress) -> Line {
    let total = progress.total.map(|total| format!("/{total}")).unwrap_or_default();
    line(format!("  {}{total} {}", progress.done, one_line(&progress.message, 100)).trim_end(), DIM)
}

pub fn ended(call: &ToolCall, result: &ToolResult, verbosity: Verbosity) -> Vec<Line> {
    let is_done = result.outcome == ToolOutcome::Done;
    if is_done && verbosity == Verbosity::Off {
        return Vec::new();
    }
    let shows_output = matches!(result.view, Some(CallView::Terminal { .. }));
    let cost = result.charge.as_ref().map(|it| format!(", about {}", it.unit.count(it.amount)));
    let label = label(call);
    let cost = cost.unwrap_or_default();
    let (mark, words) = match (is_done, result.duration_ms) {
        (true, Some(ms)) => (("✓ ", GOOD), format!("{label} ({ms} ms{cost})")),
        (true, None) => (("✓ ", GOOD), label + &cost),
        _ if verbosity == Verbosity::Full || (shows_output && verbosity != Verbosity::Off) => {
            (("✗ ", BAD), label + &cost)
        }
        _ => (("✗ ", BAD), format!("{label}{cost}: {}", one_line(&result.text, 160))),
    };
    let mut lines = vec![joined([mark, (&words, DIM)])];
    for sample in &result.samples {
        let prompt = one_line(&sample.prompt, 60);
        let reply = one_line(&sample.reply, 60);
        lines.push(line(&format!("  The server asked the model: {prompt} → {reply}"), DIM));
    }
    lines.extend(result.view.iter().flat_map(|view| views::view(view, verbosity)));
    // A command that was ended from outside has the reason after its output.
    if !is_done && matches!(result.view, Some(CallView::Terminal { exit_code: None, .. })) {
        lines.extend(indented(result.text.lines().last().unwrap_or_default(), BAD));
    }
    if verbosity == Verbosity::Full && !shows_output {
        lines.extend(indented(&result.text, DIM));
    }
    lines.extend(result.media.iter().map(|media| line(&format!("  MEDIA:{}", media.path), DIM)));
    lines
}

fn label(call: &ToolCall) -> String {
    match &call.tool {
        Some(tool) if !tool.is_built_in() => format!("{} {}", tool.server, tool.name),
        Some(tool) if let Some(key_argument) = key_argument(&call.arguments) => {
            format!("{} {} {key_argument}", tool.name, symbol(&tool.name))
        }
        _ => call.name.clone(),
    }
}

fn key_argument(arguments: &str) -> Option<String> {
    let arguments: Value = serde_json::from_str(arguments).ok()?;
    let mut values = KEY_ARGUMENTS.iter().map(|key| match &arguments[key] {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        other => other.as_str().unwrap_or_default().to_owned(),
    });
    let text = values.find(|text| !text.trim().is_empty())?;
    Some(one_line(&text.trim().replace('\n', " ↵ "), 100))
}

fn symbol(tool: &str) -> char {
    match tool {
        "terminal" | "process" => '$',
        "read_file" | "skill_view" => '≡',
        "write_file" | "patch" | "memory" => '✎',
        "clarify" => '?',
        "run_script" => 'ƒ',
        _ if tool.contains("search") => '⌕',
        _ if tool.starts_with("web_") || tool.starts_with("browser_") => '↗',
        _ => '·',
    }
}
