//! Diffs and rollbacks, cut to a length that a chat app can take.

use hermes_messaging::Text;
use hermes_protocol::{Rollback, TurnDiff, visible};

const MAX_FILES: usize = 100;
const MAX_DIFF_BYTES: usize = 8_000;

pub fn diff(diff: &TurnDiff) -> Text {
    let (mut text, mut room) = (Text::default(), MAX_DIFF_BYTES);
    for file in diff.files.iter().take(MAX_FILES) {
        let (name, hunks) = (visible(&file.diff.path), &file.diff.hunks);
        let remark = file.remark().map(|it| format!(", {it}")).unwrap_or_default();
        text = text.line(&format!("{name} (+{} −{}{remark})", file.diff.added, file.diff.removed));
        let shown = &hunks[..hunks.floor_char_boundary(room)];
        room -= shown.len();
        if !shown.is_empty() {
            text = text.block(shown);
        }
        if !shown.is_empty() && (shown.len() < hunks.len() || file.diff.is_cut) {
            text = text.line("The diff goes on. Give /diff a path to see one file.");
        }
    }
    with_rest(text, diff.files.len())
}

pub fn rollback(rollback: &Rollback) -> Text {
    let lines = rollback.lines().take(MAX_FILES);
    let text = lines.fold(Text::default().bold(&rollback.heading()), |text, it| text.line(&it));
    with_rest(text, rollback.files.len())
}

fn with_rest(text: Text, files: usize) -> Text {
    match files.saturating_sub(MAX_FILES) {
        0 => text,
        more => text.line(&format!("And {more} more.")),
    }
}
