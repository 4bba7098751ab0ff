//! Gives the English for the Chinese words in a text, from a dictionary that is searched in place.

use std::cmp::Ordering;

/// Sorted lines of a key, a tab and a value. `scripts/search-tables.py` writes them.
static WORDS: &str = include_str!("../data/chinese_words.tsv");
static SIMPLIFIED: &str = include_str!("../data/simplified_characters.tsv");

const MIN_WORD_CHARACTERS: usize = 2;
const MAX_WORD_CHARACTERS: usize = 4;

/// For each known word in a run of characters, its English stems with spaces between them.
/// The longest word wins at each place.
pub fn translations(run: &[&str]) -> Vec<&'static str> {
    let run: Vec<&str> = run.iter().map(|it| look_up(SIMPLIFIED, it).unwrap_or(it)).collect();
    let mut found = Vec::new();
    let mut rest = run.as_slice();
    while !rest.is_empty() {
        let longest = (MIN_WORD_CHARACTERS..=MAX_WORD_CHARACTERS.min(rest.len()))
            .rev()
            .find_map(|length| Some((length, look_up(WORDS, &rest[..length].concat())?)));
        found.extend(longest.map(|(_, stems)| stems));
        rest = &rest[longest.map_or(1, |(length, _)| length)..];
    }
    found
}

/// A binary search over the lines. The comments at the top sort before every key.
fn look_up(mut lines: &'static str, key: &str) -> Option<&'static str> {
    while !lines.is_empty() {
        let first_half = &lines.as_bytes()[..lines.len() / 2];
        let start = first_half.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let (line, after) = lines[start..].split_once('\n')?;
        let (its_key, value) = line.split_once('\t').unwrap_or((line, ""));
        lines = match key.cmp(its_key) {
            Ordering::Less => &lines[..start],
            Ordering::Greater => after,
            // Git may end the lines with a carriage return on Windows.
            Ordering::Equal => return Some(value.trim_end()),
        };
    }
    None
}
