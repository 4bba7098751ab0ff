//! Changes to files: those that turns have made, rollbacks, and those that wait for approval.

use hermes_protocol::{
    ChangeKind, ChangedFile, ContentKind, HeldChange, Rollback, TurnDiff, Verbosity, tr, visible,
};

use crate::text::{BOLD, CAUTION, DIM, Line, PLAIN, line, span};
use crate::{count, views};

pub const DIFF_GOES_ON: &str = "The diff goes on.";
pub const HELD_HINT: &str = "`/held apply N` makes a change, and `/held discard N` drops it.";
const MAX_OFFERED_NAMES: usize = 5;

pub fn diff(diff: &TurnDiff) -> Vec<Line> {
    let file = |file: &ChangedFile| {
        let mut rendered = views::diff(&file.diff, usize::MAX);
        if let (Some(head), Some(remark)) = (rendered.first_mut(), remark(file)) {
            head.push_span(span(&format!(" ({remark})"), DIM));
        }
        rendered
    };
    diff.files.iter().flat_map(file).collect()
}

pub fn rollback(rollback: &Rollback) -> Vec<Line> {
    let mut rendered = vec![line(&format!("◆ {}", rollback.heading()), PLAIN)];
    for file in &rollback.files {
        let style = if file.outcome.is_whole() { PLAIN } else { CAUTION };
        rendered.push(line(&format!("  {file}"), style));
    }
    if rollback.can_be_undone() {
        rendered.push(line(&format!("  {}", tr!("/rollback undo brings the changes back.")), DIM));
    }
    rendered
}

/// What `/undo` adds when the exchanges have changed files.
pub fn rollback_offer(names: &[String]) -> String {
    let mut shown: Vec<String> =
        names.iter().take(MAX_OFFERED_NAMES).map(|it| visible(it)).collect();
    shown.extend((names.len() > MAX_OFFERED_NAMES).then(|| "…".to_owned()));
    let files = count(names.len(), "file");
    let shown = shown.join(", ");
    tr!(
        "The changes to {files} are still there ({shown}). /rollback takes them back too.",
        files,
        shown
    )
}

/// What its hunks do not say.
pub fn remark(file: &ChangedFile) -> Option<String> {
    let change = match (file.change, &file.old_name) {
        (_, Some(old)) => Some(tr!("renamed from {old}", old = visible(old))),
        (ChangeKind::Added, _) => Some(tr!("new").to_owned()),
        (ChangeKind::Deleted, _) => Some(tr!("deleted").to_owned()),
        _ => None,
    };
    let content = match file.content {
        ContentKind::Text => None,
        ContentKind::Binary => Some(tr!("binary")),
        ContentKind::Link => Some(tr!("link")),
        ContentKind::Folder => Some(tr!("folder")),
        ContentKind::Unrecorded => Some(tr!("content not recorded")),
    };
    let flags = [
        content,
        file.is_uncertain.then_some(tr!("may not be the agent's change")),
        file.is_reverted.then_some(tr!("rolled back")),
    ];
    let modes = file.modes.map(|(old, new)| format!("{} {old:o} → {new:o}", tr!("mode")));
    let flags = flags.into_iter().flatten().map(str::to_owned);
    change.into_iter().chain(modes).chain(flags).reduce(|all, it| format!("{all}, {it}"))
}

pub fn held(changes: &[HeldChange]) -> Vec<Line> {
    if changes.is_empty() {
        return vec![line(tr!("No change waits for your yes."), PLAIN)];
    }
    let entry = |change: &HeldChange| {
        let preview = change.preview.iter().flat_map(|it| views::view(it, Verbosity::Full));
        [line(&held_heading(change), BOLD)].into_iter().chain(preview).collect::<Vec<_>>()
    };
    changes.iter().flat_map(entry).chain([line(HELD_HINT, DIM)]).collect()
}

pub fn held_heading(change: &HeldChange) -> String {
    let from = change.chat.as_ref().map(|chat| tr!(", from \"{title}\"", title = &chat.title));
    visible(&format!("{}. {}{}", change.id, change.paths.join(", "), from.unwrap_or_default()))
}
