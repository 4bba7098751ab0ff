//! Finds where an edit belongs. An edit that matches nowhere, or in several places, is refused.

use std::borrow::Cow;
use std::ops::Range;

use super::envelope::{Hunk, Line};

pub type Edits = Vec<(Range<usize>, String)>;

type Normalize = fn(&str) -> Cow<'_, str>;

const MAX_MATCHES_NAMED: usize = 5;
const NEAR_MATCH_CHARACTERS: usize = 2000;
const MAX_REPLACEMENTS: usize = 100_000;
const MAX_ADDED_BYTES: usize = 32 << 20;
/// The limit is for one file, because each hunk searches all of it.
const MAX_HUNKS: usize = 500;

pub fn replacements(text: &str, old: &str, new: &str, all: bool) -> Result<Edits, String> {
    if old.is_empty() || old == new {
        return Err("`old_string` must be neither empty nor the same as `new_string`.".to_owned());
    }
    let starts = text.match_indices(old).map(|(at, _)| at);
    let mut starts: Vec<usize> = starts.take(MAX_REPLACEMENTS + 1).collect();
    if let ([only], false) = (&starts[..], all) {
        // `aa` is twice in `aaa`.
        let next = text.ceil_char_boundary(only + 1);
        starts.extend(text[next..].find(old).map(|at| next + at));
    }
    match starts.len() {
        0 => Err(not_found(text, old)),
        count if count > MAX_REPLACEMENTS => {
            Err(format!("`old_string` fits more than the limit of {MAX_REPLACEMENTS} places."))
        }
        count if count > 1 && !all => {
            let lines = starts.iter().map(|at| text[..*at].matches('\n').count());
            Err(format!(
                "`old_string` {}. Add the text around it, or set `replace_all`.",
                describe_matches(count, lines)
            ))
        }
        count if count.saturating_mul(new.len()) > MAX_ADDED_BYTES => {
            Err("The result would be too large.".to_owned())
        }
        _ => Ok(starts.into_iter().map(|at| (at..at + old.len(), new.to_owned())).collect()),
    }
}

fn describe_matches(count: usize, indexes: impl Iterator<Item = usize>) -> String {
    let lines: Vec<_> =
        indexes.take(MAX_MATCHES_NAMED).map(|index| (index + 1).to_string()).collect();
    format!("fits {count} places (line {})", lines.join(", "))
}

/// The plain character that a typographic one looks like.
pub fn plain_character(c: char) -> char {
    match c {
        '‘' | '’' | '‚' | '‛' | 'ʼ' | '′' => '\'',
        '“' | '”' | '„' | '‟' | '″' => '"',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        _ => c,
    }
}

fn plain_characters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.chars().map(plain_character).collect() }
}

fn not_found(text: &str, old: &str) -> String {
    let plain = plain_characters(text);
    if let Some(at) = plain.find(&*plain_characters(old)) {
        let before = &plain[..at];
        let length = old.chars().count().min(NEAR_MATCH_CHARACTERS);
        let near: String = text.chars().skip(before.chars().count()).take(length).collect();
        return format!(
            "`old_string` is not there, but differs only in look-alike quotes, dashes or spaces \
             from the text at line {}. Copy that exactly:\n{near}\n",
            before.matches('\n').count() + 1
        );
    }
    let lines: Vec<_> = text.lines().collect();
    let wanted: Vec<_> = old.trim().lines().collect();
    match find_lines(&lines, &wanted, 0, |line| line.trim().into())[..] {
        [index] => format!("`old_string` is not there, but differs only in spacing from the text at line {}. Copy that exactly.", index + 1),
        _ => "`old_string` is not in the file. Read it again, and copy the text without the line numbers.".to_owned(),
    }
}

/// Uses Knuth-Morris-Pratt, because a naive search takes hours in a file of similar lines.
fn find_lines(lines: &[&str], wanted: &[&str], from: usize, normalize: Normalize) -> Vec<usize> {
    let wanted: Vec<_> = wanted.iter().copied().map(normalize).collect();
    // How many of the wanted lines are matched after `line`, if `matched` were before it.
    let advance = |fallbacks: &[usize], mut matched: usize, line: &str| {
        let is_next = |matched: usize| wanted.get(matched).is_some_and(|it| it == line);
        while matched > 0 && !is_next(matched) {
            matched = fallbacks[matched - 1];
        }
        matched + usize::from(is_next(matched))
    };
    let mut fallbacks = vec![0];
    for line in wanted.iter().skip(1) {
        fallbacks.push(advance(&fallbacks, fallbacks[fallbacks.len() - 1], line));
    }
    let mut found = Vec::new();
    let mut matched = 0;
    for (index, line) in lines.iter().enumerate().skip(from) {
        matched = advance(&fallbacks, matched, &normalize(line));
        found.extend((matched > 0 && matched == wanted.len()).then(|| index + 1 - matched));
    }
    found
}

/// Hunks go down the file: each is looked for below the one before.
pub fn of_hunks(text: &str, hunks: &[Hunk]) -> Result<Edits, String> {
    if hunks.len() > MAX_HUNKS {
        return Err(format!(
            "it has more than the limit of {MAX_HUNKS} hunks. Send them in parts."
        ));
    }
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let starts: Vec<usize> = [0].into_iter().chain(ends).chain([text.len()]).collect();
    let mut edits = Edits::new();
    let mut from = 0;
    let mut is_nested = false;
    for (number, hunk) in (1..).zip(hunks) {
        let position = position_of(hunk, &lines, from, is_nested);
        from = position.map_err(|why| format!("hunk {number} {why}."))?;
        is_nested = hunk.lines.is_empty() && !hunk.anchor.is_empty();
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

/// The lines that the text after `@@` names. A whole line wins over a part of one.
fn anchors_of(hunk: &Hunk, lines: &[&str]) -> Vec<usize> {
    if hunk.anchor.is_empty() {
        return Vec::new();
    }
    let anchor = plain_characters(&hunk.anchor);
    let mut anchors: Vec<usize> = (0..lines.len())
        .filter(|index| plain_characters(lines[*index]).contains(&*anchor))
        .collect();
    let is_whole = |index: &usize| plain_characters(lines[*index].trim()) == anchor;
    if anchors.iter().any(is_whole) {
        anchors.retain(is_whole);
    }
    anchors
}

/// A nested hunk follows a bare `@@` line, as a method follows its class.
fn position_of(
    hunk: &Hunk,
    lines: &[&str],
    mut from: usize,
    is_nested: bool,
) -> Result<usize, String> {
    let wanted = hunk.lines.iter().filter_map(|line| match line {
        Line::Kept(text) | Line::Removed(text) => Some(text.as_str()),
        Line::Added(_) => None,
    });
    let wanted: Vec<&str> = wanted.collect();
    // The anchor may be above the previous hunk, as when both are in one function.
    let mut anchors = anchors_of(hunk, lines);
    if is_nested {
        anchors = anchors.into_iter().find(|index| *index >= from).into_iter().collect();
    }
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
    let normalizers: [Normalize; 3] = [
        |line| line.into(),
        |line| line.trim_end().into(),
        |line| plain_characters(line.trim_end()),
    ];
    let mut found = normalizers.into_iter().map(|normalize| {
        let mut found = find_lines(lines, &wanted, from, normalize);
        found.retain(|index| !hunk.is_at_end || index + wanted.len() == lines.len());
        if !anchors.is_empty() {
            // The first fit after each line that the anchor names.
            let first_after = |anchor: &usize| found.get(found.partition_point(|it| it < anchor));
            found = anchors.iter().filter_map(first_after).copied().collect();
            found.dedup();
        }
        found
    });
    match found.find(|found| !found.is_empty()).unwrap_or_default()[..] {
        [] => Err("does not match the file. Read it again".to_owned()),
        [index] => Ok(index),
        ref all => Err(format!(
            "{}. Add lines of context",
            describe_matches(all.len(), all.iter().copied())
        )),
    }
}
