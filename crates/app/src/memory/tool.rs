//! `memory`: the model adds, replaces and removes entries.

use std::time::Duration;

use async_trait::async_trait;
use hermes_config::MEMORY_SEPARATOR;
use hermes_protocol::{
    BuiltIn, CallContext, CallView, Effect, FileDiff, MemoryChange, MemoryTarget, MemoryView, Need,
    Place, Probed, Problem, ToolOutput, ToolSpec, arguments_as, blocking,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::App;

const NAME: &str = "memory";
const TIME_LIMIT: Duration = Duration::from_secs(30);
const MOST_OPERATIONS: usize = 50;

struct Memory(App);

#[derive(Deserialize)]
struct Arguments {
    target: MemoryTarget,
    action: Option<String>,
    operations: Option<Vec<MemoryChange>>,
}

impl App {
    pub(crate) fn memory_tool(&self) -> Probed {
        if MemoryTarget::ALL.iter().any(|target| self.memory_file(*target).is_on) {
            return Probed::ready(Memory(self.clone()));
        }
        let detail = "it and `memory.user_profile_enabled` are both off".to_owned();
        Probed::lacking(NAME, Need::Setting { key: "memory.memory_enabled".to_owned(), detail })
    }
}

fn changes_in(
    app: &App,
    arguments: &Map<String, Value>,
) -> Result<(MemoryTarget, Vec<MemoryChange>), String> {
    let Arguments { target, action, operations } = arguments_as(arguments)?;
    if !app.is_memory_on(target) {
        return Err("Not saved: the user has switched this target off.".to_owned());
    }
    let mut changes = operations.unwrap_or_default();
    let is_filled =
        |key: &str| arguments.get(key).and_then(Value::as_str).is_some_and(|it| !it.is_empty());
    if changes.is_empty() && action.is_some() {
        changes.push(arguments_as(arguments)?);
    } else if is_filled("content") || is_filled("old_text") {
        return Err(
            "Not saved: give either one `action`, or all changes in `operations`.".to_owned()
        );
    }
    if changes.len() > MOST_OPERATIONS {
        return Err(format!("Not saved: a call takes {MOST_OPERATIONS} operations at most."));
    }
    Ok((target, changes))
}

/// `None` for a call that only reads, or that would fail.
fn planned(app: &App, arguments: &Map<String, Value>) -> Option<Effect> {
    let (target, changes) = changes_in(app, arguments).ok()?;
    let (before, after) = app.memory_file(target).plan(&changes, &app.0.redactor).ok()?;
    let path = app.memory(target).path;
    (before != after)
        .then(|| Effect::Remembers { preview: Some(diff_of(path.clone(), &before, &after)), path })
}

fn diff_of(path: String, before: &[String], after: &[String]) -> CallView {
    let (gone, removed) = hunks_of(before, after, '-');
    let (new, added) = hunks_of(after, before, '+');
    CallView::Diff {
        files: vec![FileDiff { path, hunks: gone + &new, added, removed, is_cut: false }],
    }
}

fn run(app: &App, arguments: &Map<String, Value>) -> Result<ToolOutput, String> {
    let (target, changes) = changes_in(app, arguments)?;
    let before = app.memory(target).entries;
    let outcome = if changes.is_empty() { Ok(()) } else { app.change_memory(target, &changes) };
    let MemoryView { path, entries, used, limit, problem, .. } = app.memory(target);
    let size = format!("{used} of {limit} characters are used.");
    let whole = format!("{size} The entries:\n{}", entries.join(MEMORY_SEPARATOR));
    match outcome.err().or(problem) {
        None if changes.is_empty() => Ok(ToolOutput::done(whole)),
        None => {
            let text = format!("Saved, for chats that begin from now on. {size}");
            Ok(ToolOutput::done(text).with_view(diff_of(path, &before, &entries)))
        }
        Some(problem @ (Problem::MemoryFull { .. } | Problem::MemoryEntryUnclear { .. })) => {
            let step = problem.next_step().unwrap_or_default();
            Err(format!("Nothing was changed: {problem}. {step} {whole}"))
        }
        Some(problem) => Err(format!("Nothing was changed: {problem}.")),
    }
}

/// A hunk for each of `entries` that `others` lacks, and the number of their lines.
fn hunks_of(entries: &[String], others: &[String], sign: char) -> (String, u32) {
    let (mut hunks, mut changed, mut line) = (String::new(), 0, 1);
    for entry in entries {
        let count = entry.lines().count() as u32;
        if !others.contains(entry) {
            let (old, new) = if sign == '-' { (count, 0) } else { (0, count) };
            hunks += &format!("@@ -{line},{old} +{line},{new} @@\n");
            hunks.extend(entry.lines().map(|text| format!("{sign}{text}\n")));
            changed += count;
        }
        line += count + 1;
    }
    (hunks, changed)
}

#[async_trait]
impl BuiltIn for Memory {
    fn spec(&self) -> ToolSpec {
        let change = json!({
            "action": {"type": "string", "enum": ["add", "replace", "remove"]},
            "content": {"type": "string"},
            "old_text": {"type": "string"},
        });
        let mut properties = change.clone();
        properties["target"] = json!({"type": "string", "enum": ["memory", "user"]});
        properties["operations"] =
            json!({"type": "array", "items": {"type": "object", "properties": change}});
        ToolSpec {
            name: NAME.to_owned(),
            description: "Keeps short, lasting facts for later chats: about the `user`, or in \
                          `memory` about their machine and projects. No secrets or task progress. \
                          `old_text` is a unique part of an entry. `operations` makes several \
                          changes at once; no action reads."
                .to_owned(),
            input_schema: json!({"type": "object", "properties": properties, "required": ["target"]}),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        vec![planned(&self.0, arguments).unwrap_or(Effect::Recalls)]
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let app = self.0.clone();
        context.within(TIME_LIMIT, blocking(move || run(&app, &arguments))).await
    }
}
