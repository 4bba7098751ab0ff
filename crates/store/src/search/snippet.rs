//! One line of a message's own text, with the matches marked.

use std::ops::Range;

use hermes_protocol::SnippetPart;

use super::query::Query;
use super::words::words;

/// These are in bytes, which give a more even width across scripts than characters do.
const BEFORE: usize = 40;
const LENGTH: usize = 200;
/// The start of the line is chosen among this many matches.
const CANDIDATES: usize = 200;

pub fn snippet(text: &str, query: &Query) -> Vec<SnippetPart> {
    let pieces = text.split(|it: char| it.is_whitespace() || it.is_control());
    let line = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ");
    let matches = matches(&line, query);
    let first = best_start(&matches);
    let mut start = line.floor_char_boundary(first.saturating_sub(BEFORE));
    if start > 0 {
        start += line[start..first].find(' ').map_or(0, |space| space + 1);
    }
    let end = line.floor_char_boundary(start + LENGTH);

    let mut parts: Vec<SnippetPart> = Vec::new();
    let mut add = |text: &str, is_match: bool| match parts.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.is_match == is_match => last.text.push_str(text),
        _ => parts.push(SnippetPart { text: text.to_owned(), is_match }),
    };
    add(if start > 0 { "…" } else { "" }, false);
    let mut done = start;
    for (_, span) in &matches {
        let from = span.start.clamp(done, end);
        let to = span.end.clamp(done, end);
        add(&line[done..from], false);
        add(&line[from..to], true);
        done = to;
    }
    add(&line[done..end], false);
    add(if end < line.len() { "…" } else { "" }, false);
    parts
}

/// In the order of the text, each with the number of its phrase.
fn matches(line: &str, query: &Query) -> Vec<(usize, Range<usize>)> {
    let words = words(line);
    let mut matches = Vec::new();
    for (at, word) in words.iter().enumerate() {
        for (number, phrase) in query.wanted().enumerate() {
            matches.extend(phrase.end_in(&words[at..]).map(|end| (number, word.span.start..end)));
        }
    }
    matches
}

/// The first match from which the line shows as many of the phrases as it can.
fn best_start(matches: &[(usize, Range<usize>)]) -> usize {
    let phrases_from = |at: &usize| {
        let end = matches[*at].1.start + LENGTH - BEFORE;
        let shown = matches[*at..].iter().take_while(|(_, span)| span.start < end);
        shown.map(|(number, _)| number).collect::<std::collections::HashSet<_>>().len()
    };
    let best = (0..matches.len().min(CANDIDATES)).rev().max_by_key(phrases_from);
    best.map_or(0, |at| matches[at].1.start)
}
