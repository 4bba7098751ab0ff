//! When Hermes Agent compresses a chat, it saves the first messages again, then a summary, then
//! the last messages again. This takes the copies out.

use super::source::SourceRow;

const SUMMARY_STARTS: [&str; 2] = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:"];
const SUMMARY_END: &str = "--- END OF CONTEXT SUMMARY";
/// A summary may share a row with the first message that it keeps. These enclose that message.
const MERGED_START: &str = "[PRIOR CONTEXT — for reference only; not a new message]";
const MERGED_END: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";

pub struct Summary {
    pub text: String,
    pub at: i64,
    /// It stands for the rows before this one.
    pub first_kept: usize,
    /// How many rows there were when it was written.
    pub after: usize,
}

pub fn without_copies(rows: Vec<SourceRow>) -> (Vec<SourceRow>, Vec<Summary>) {
    // The rows before the first summary, and then each summary with the rows that follow it.
    let mut kept = Vec::new();
    let mut stretches = Vec::<(String, i64, Vec<SourceRow>)>::new();
    for mut row in rows.into_iter().filter(|it| ["user", "assistant", "tool"].contains(&&*it.role))
    {
        if let Some(summary) = take_summary(&mut row) {
            stretches.push((summary, row.at, Vec::new()));
            if row.calls.is_empty() && row.parts.iter().all(String::is_empty) {
                continue;
            }
        }
        stretches.last_mut().map_or(&mut kept, |(_, _, rows)| rows).push(row);
    }
    let mut summaries: Vec<Summary> = Vec::new();
    for (text, at, rows) in stretches {
        let head = overlap(&kept, &kept[..kept.len() / 2]);
        kept.truncate(kept.len() - head);
        let after = kept.len();
        let tail = overlap(&kept, &rows);
        kept.extend(rows.into_iter().skip(tail));
        if summaries.iter().all(|earlier| earlier.text != text) {
            summaries.push(Summary { text, at, first_kept: after - tail, after });
        }
    }
    (kept, summaries)
}

/// Takes the summary out of a row, and leaves the rest of its text.
fn take_summary(row: &mut SourceRow) -> Option<String> {
    let content = row.parts.join("\n");
    let (before, rest) = match content.strip_prefix(MERGED_START) {
        Some(merged) => merged.split_once(MERGED_END)?,
        None => ("", content.as_str()),
    };
    let rest = rest.trim_start();
    if row.role == "tool" || !SUMMARY_STARTS.iter().any(|start| rest.starts_with(start)) {
        return None;
    }
    let (summary, after) = rest.split_once(SUMMARY_END).unwrap_or((rest, ""));
    let after = after.split_once('\n').map_or("", |(_, after)| after);
    row.parts = vec![format!("{before}{after}").trim().to_owned()];
    Some(summary.trim().to_owned())
}

/// The most rows that both end `earlier` and begin `later`.
fn overlap(earlier: &[SourceRow], later: &[SourceRow]) -> usize {
    let fits = |count: &usize| {
        earlier[earlier.len() - count..].iter().zip(later).all(|(a, b)| is_copy(a, b))
    };
    (1..=earlier.len().min(later.len())).rev().find(fits).unwrap_or_default()
}

/// A copy may have shortened results and arguments, and have lost its pictures.
fn is_copy(a: &SourceRow, b: &SourceRow) -> bool {
    let [a_text, b_text] = [a, b].map(|row| row.parts.first().map_or("", |text| text.trim()));
    a.role == b.role
        && a.call_id == b.call_id
        && a.calls.iter().map(|call| &call.id).eq(b.calls.iter().map(|call| &call.id))
        && (a.role == "tool" || a_text == b_text)
}
