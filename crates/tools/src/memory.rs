//! `memory`: the model adds, replaces and removes entries.

use std::sync::Arc;
use std::time::Duration;

use hermes_app::{App, Memory};
use hermes_library::MEMORY_SEPARATOR;
use hermes_protocol::{
    CallContext, CallView, Effect, FileDiff, MemoryChange, MemoryTarget, MemoryView, Need, Probed,
    Problem, Tool, ToolOutput, ToolScope, blocking,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

const MAX_OPERATIONS: usize = 50;

pub async fn probe(app: App) -> Vec<Probed> {
    if MemoryTarget::ALL.iter().any(|target| app.memory.file(*target).is_on) {
        return vec![Probed::ready(MemoryTool(app.memory.clone()))];
    }
    let key = "memory.memory_enabled".to_owned();
    let detail = "it and `memory.user_profile_enabled` are both off".to_owned();
    vec![Probed::lacking(MemoryTool::NAME, Need::Setting { key, detail })]
}

struct MemoryTool(Arc<Memory>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(flatten)]
    change: Change,
    #[schemars(with = "String", extend("enum" = ["memory", "user"]))]
    target: MemoryTarget,
    #[schemars(with = "Option<Vec<Change>>")]
    operations: Option<Vec<MemoryChange>>,
}

// The fields of all kinds of `MemoryChange`, since not every provider takes a union.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Change {
    #[schemars(extend("enum" = ["add", "replace", "remove"]))]
    action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_text: Option<String>,
}

impl Tool for MemoryTool {
    type Input = Input;

    const NAME: &str = "memory";
    const DESCRIPTION: &str = "Keeps short, lasting facts for later chats: about the `user`, or in \
        `memory` about their machine and projects. No secrets or task progress. `old_text` is a \
        unique part of an entry. `operations` batches changes; no action reads.";
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(30));

    async fn effects(&self, input: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        vec![planned(&self.0, input).unwrap_or(Effect::Recalls)]
    }

    async fn call(&self, input: Input, _: &CallContext) -> Result<ToolOutput, String> {
        let memory = self.0.clone();
        blocking(move || run(&memory, &input)).await
    }
}

fn changes_in(memory: &Memory, input: &Input) -> Result<Vec<MemoryChange>, String> {
    if !memory.is_on(input.target) {
        return Err("Not saved: the user has switched this target off.".to_owned());
    }
    let Change { action, content, old_text } = &input.change;
    let mut changes = input.operations.clone().unwrap_or_default();
    if changes.is_empty() && action.is_some() {
        let change = serde_json::from_value(json!(input.change));
        changes.push(change.map_err(|error| format!("Not saved: {error}."))?);
    } else if content.iter().chain(old_text).any(|text| !text.is_empty()) {
        return Err(
            "Not saved: give either one `action`, or all changes in `operations`.".to_owned()
        );
    }
    if changes.len() > MAX_OPERATIONS {
        return Err(format!("Not saved: a call takes {MAX_OPERATIONS} operations at most."));
    }
    Ok(changes)
}

/// `None` for a call that only reads, or that would fail.
fn planned(memory: &Memory, input: &Input) -> Option<Effect> {
    let (before, after) = memory.plan(input.target, &changes_in(memory, input).ok()?).ok()?;
    let path = memory.view(input.target).path;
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

fn run(memory: &Memory, input: &Input) -> Result<ToolOutput, String> {
    let target = input.target;
    let changes = changes_in(memory, input)?;
    let before = memory.view(target).entries;
    let outcome = if changes.is_empty() { Ok(()) } else { memory.change(target, &changes) };
    let MemoryView { path, entries, used, limit, problem, .. } = memory.view(target);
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
    let mut hunks = String::new();
    let mut changed = 0;
    let mut line = 1;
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
