//! A changed tool, line by line.

use std::time::{Duration, Instant};

use hermes_protocol::{PartChange, ReviewLine, ReviewLineKind, ToolChange, ToolPart, visible};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Definition;
use crate::names::digest_of;

/// How many unchanged lines of a schema are shown around a change. A description is shown whole.
const CONTEXT_LINES: usize = 3;
/// Deeper indentation could push words out of sight, and is spelled out.
const MAX_INDENT: usize = 24;
/// After this time the diff is still correct, but coarser.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);

pub fn change_id(tool: &str, old: Option<&Definition>, new: &Definition) -> String {
    let old = old.map_or("", |old| &old.digest);
    digest_of(&format!("{old} {} {tool}", new.digest))[..32].to_owned()
}

pub fn change(tool: &str, old: Option<&Definition>, new: &Definition) -> ToolChange {
    let before = old.map(Definition::parts);
    let parts = new.parts().into_iter().enumerate().filter_map(|(index, (part, after))| {
        let before = before.as_ref().map_or("", |parts| &parts[index].1);
        (before != after).then(|| PartChange { part, lines: lines(part, before, &after) })
    });
    let id = change_id(tool, old, new);
    ToolChange { id, tool: visible(tool), is_new: old.is_none(), parts: parts.collect() }
}

fn lines(part: ToolPart, before: &str, after: &str) -> Vec<ReviewLine> {
    let old = shown_lines(before);
    let new = shown_lines(after);
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let whole = |kind, line: &String| ReviewLine { kind, pieces: vec![line.clone()] };
    let mut lines = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let removed = &old[step.old_range()];
        let added = &new[step.new_range()];
        if step.tag() == DiffTag::Equal {
            let mut same: Vec<_> = added.iter().map(|it| whole(ReviewLineKind::Same, it)).collect();
            if part != ToolPart::Description && same.len() > 2 * CONTEXT_LINES + 1 {
                let gap = ReviewLine { kind: ReviewLineKind::Gap, pieces: Vec::new() };
                same.splice(CONTEXT_LINES..same.len() - CONTEXT_LINES, [gap]);
            }
            lines.append(&mut same);
            continue;
        }
        for (kind, own, other) in
            [(ReviewLineKind::Removed, removed, added), (ReviewLineKind::Added, added, removed)]
        {
            lines.extend(own.iter().enumerate().map(|(at, line)| match own.len() == other.len() {
                true => ReviewLine { kind, pieces: pieces(line, &other[at]) },
                false => whole(kind, line),
            }));
        }
    }
    lines
}

fn shown_lines(text: &str) -> Vec<String> {
    let shown = |line: &str| {
        let indent = (line.len() - line.trim_start_matches(' ').len()).min(MAX_INDENT);
        line[..indent].to_owned() + &visible(&line[indent..])
    };
    text.split('\n').filter(|_| !text.is_empty()).map(shown).collect()
}

/// The words that both lines start with, those that differ, and those that both end with.
fn pieces(line: &str, other: &str) -> Vec<String> {
    let own: Vec<_> = line.split(' ').collect();
    let other: Vec<_> = other.split(' ').collect();
    let start = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let ends = own[start..].iter().rev().zip(other[start..].iter().rev());
    let end = own.len() - ends.take_while(|(a, b)| a == b).count();
    let offset = |words: usize| own[..words].iter().map(|it| it.len() + 1).sum::<usize>();
    let from = offset(start).min(line.len());
    let to = offset(end).saturating_sub(1).max(from);
    [&line[..from], &line[from..to], &line[to..]].map(str::to_owned).to_vec()
}
