//! Finds the one place that an edit is meant for. With none or several, there is no edit.

use std::ops::Range;

use super::envelope::{Hunk, Line};

pub type Edits = Vec<(Range<usize>, String)>;

const PLACES_NAMED: usize = 5;
/// Of a file, for a `replace_all` that would grow it without bound.
const MOST_ADDED_BYTES: usize = 32 << 20;
const MOST_REPLACEMENTS: usize = 100_000;
/// For one file, all of which is searched for each.
const MOST_HUNKS: usize = 500;

pub fn replacements(text: &str, old: &str, new: &str, all: bool) -> Result<Edits, String> {
    if old.is_empty() || old == new {
        return Err("`old_string` must be neither empty nor the same as `new_string`.".to_owned());
    }
    let starts = text.match_indices(old).map(|(at, _)| at);
    let mut starts: Vec<usize> = starts.take(MOST_REPLACEMENTS + 1).collect();
    if let ([only], false) = (&starts[..], all) {
        // `aa` is twice in `aaa`.
        let next = text.ceil_char_boundary(only + 1);
        starts.extend(text[next..].find(old).map(|at| next + at));
    }
    match starts.len() {
        0 => Err(not_found(text, old)),
        count if count > MOST_REPLACEMENTS => {
            Err(format!("`old_string` fits more than the limit of {MOST_REPLACEMENTS} places."))
        }
        count if count > 1 && !all => {
            let lines = starts.iter().map(|at| text[..*at].matches('\n').count());
            Err(format!(
                "`old_string` {}. Add the text around it, or set `replace_all`.",
                several(count, lines)
            ))
        }
        count if count.saturating_mul(new.len()) > MOST_ADDED_BYTES => {
            Err("The result would be too large.".to_owned())
        }
        _ => Ok(starts.into_iter().map(|at| (at..at + old.len(), new.to_owned())).collect()),
    }
}

fn several(count: usize, indexes: impl Iterator<Item = usize>) -> String {
    let lines: Vec<_> = indexes.take(PLACES_NAMED).map(|index| (index + 1).to_string()).collect();
    format!("fits {count} places (line {})", lines.join(", "))
}

fn not_found(text: &str, old: &str) -> String {
    let (lines, wanted): (Vec<_>, Vec<_>) = (text.lines().collect(), old.trim().lines().collect());
    match places(&lines, &wanted, 0, str::trim)[..] {
        [index] => format!("`old_string` is not there, but differs only in spacing from the text at line {}. Copy that exactly.", index + 1),
        _ => "`old_string` is not in the file. Read it again, and copy the text without the line numbers.".to_owned(),
    }
}

/// By Knuth, Morris and Pratt: trying each place takes hours in a file of like lines.
fn places(lines: &[&str], wanted: &[&str], from: usize, tidy: fn(&str) -> &str) -> Vec<usize> {
    let wanted: Vec<&str> = wanted.iter().copied().map(tidy).collect();
    // How many of the wanted lines are matched after `line`, if `matched` were before it.
    let advance = |fallbacks: &[usize], mut matched: usize, line: &str| {
        while matched > 0 && wanted.get(matched) != Some(&line) {
            matched = fallbacks[matched - 1];
        }
        matched + usize::from(wanted.get(matched) == Some(&line))
    };
    let mut fallbacks = vec![0];
    for line in wanted.iter().skip(1) {
        fallbacks.push(advance(&fallbacks, fallbacks[fallbacks.len() - 1], line));
    }
    let (mut found, mut matched) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate().skip(from) {
        matched = advance(&fallbacks, matched, tidy(line));
        found.extend((matched > 0 && matched == wanted.len()).then(|| index + 1 - matched));
    }
    found
}

/// Hunks go down the file: each is looked for below the one before.
pub fn of_hunks(text: &str, hunks: &[Hunk]) -> Result<Edits, String> {
    if hunks.len() > MOST_HUNKS {
        return Err(format!(
            "it has more than the limit of {MOST_HUNKS} hunks. Send them in parts."
        ));
    }
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts: Vec<usize> = [0].into_iter().chain(ends).chain([text.len()]).collect();
    let (mut edits, mut from) = (Edits::new(), 0);
    for (number, hunk) in (1..).zip(hunks) {
        from = place_of(hunk, &lines, from).map_err(|why| format!("hunk {number} {why}."))?;
        for line in &hunk.lines {
            match line {
                Line::Kept(_) => from += 1,
                Line::Removed(_) => {
                    edits.push((starts[from]..starts[from + 1], String::new()));
                    from += 1;
                }
                Line::Added(text) => edits.push((starts[from]..starts[from], format!("{text}\n"))),
            }
        }
    }
    if !text.is_empty() && !text.ends_with('\n') {
        end_without_line_end(text, &mut edits);
    }
    Ok(edits)
}

/// A file with no line end after its last line has none afterwards, whichever line is last then.
fn end_without_line_end(text: &str, edits: &mut Edits) {
    let mut end = text.len();
    let first = edits.iter().position(|(range, _)| range.start == end);
    if let Some(first) = first.filter(|it| *it == 0 || edits[it - 1].0.end != end) {
        edits[first].1.insert(0, '\n');
    }
    let mut index = edits.len();
    while index > 0 && edits[index - 1].0.end == end {
        index -= 1;
        if edits[index].1.pop().is_some() {
            return;
        }
        end = edits[index].0.start;
    }
    if (1..text.len()).contains(&end) {
        edits.insert(index, (end - 1..end, String::new()));
    }
}

fn place_of(hunk: &Hunk, lines: &[&str], mut from: usize) -> Result<usize, String> {
    let wanted = hunk.lines.iter().filter_map(|line| match line {
        Line::Kept(text) | Line::Removed(text) => Some(text.as_str()),
        Line::Added(_) => None,
    });
    let wanted: Vec<&str> = wanted.collect();
    // It may stand above the hunk before, as when both are in one function.
    let anchors = (0..lines.len()).filter(|index| lines[*index].contains(&hunk.anchor));
    let anchors: Vec<usize> = if hunk.anchor.is_empty() { Vec::new() } else { anchors.collect() };
    match anchors.first() {
        Some(first) => from = from.max(*first),
        None if hunk.anchor.is_empty() => {}
        None => return Err("has a text after @@ that is not in the file".to_owned()),
    }
    if wanted.is_empty() {
        return match anchors[..] {
            [index] if index == from => Ok(index + 1),
            [] if hunk.is_at_end || lines.is_empty() => Ok(lines.len()),
            _ => Err("does not say where its lines go. Add lines of context".to_owned()),
        };
    }
    let tidies: [fn(&str) -> &str; 2] = [|line| line, str::trim_end];
    let mut found = tidies.into_iter().map(|tidy| {
        let mut found = places(lines, &wanted, from, tidy);
        found.retain(|index| !hunk.is_at_end || index + wanted.len() == lines.len());
        found
    });
    match found.find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [] => Err("does not match the file. Read it again".to_owned()),
        [index] => Ok(index),
        ref all => {
            Err(format!("{}. Add lines of context", several(all.len(), all.iter().copied())))
        }
    }
}
