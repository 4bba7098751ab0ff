//! What turns have changed on disk, and what a rollback has done.

use hermes_protocol::{ChangedFile, Rollback, TurnDiff};

use super::views;
use crate::text::{CAUTION, DIM, Line, PLAIN, line, span};

pub fn diff(diff: &TurnDiff) -> Vec<Line> {
    let file = |file: &ChangedFile| {
        let mut said = views::diff(&file.diff, usize::MAX);
        if let (Some(head), Some(remark)) = (said.first_mut(), file.remark()) {
            head.push_span(span(&format!(" ({remark})"), DIM));
        }
        said
    };
    diff.files.iter().flat_map(file).collect()
}

pub fn rollback(rollback: &Rollback) -> Vec<Line> {
    let files = rollback.files.iter().map(|file| {
        line(&format!("  {file}"), if file.outcome.is_whole() { PLAIN } else { CAUTION })
    });
    let can_be_undone = !rollback.is_undo && rollback.changed() > 0;
    let hint = can_be_undone.then(|| line("  /rollback undo brings the changes back.", DIM));
    [line(&format!("◆ {}", rollback.heading()), PLAIN)]
        .into_iter()
        .chain(files)
        .chain(hint)
        .collect()
}
