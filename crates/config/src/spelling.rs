use hermes_protocol::Problem;

use crate::yaml::Value;

const MAX_COMPARED_BYTES: usize = 256;

pub(crate) fn misspelled(key: impl Into<String>, suggestion: impl Into<String>) -> Problem {
    Problem::MisspelledKey { key: key.into(), suggestion: suggestion.into() }
}

/// Warns of keys in `map` that look like misspellings of `ours`. `foreign` lists keys of Hermes
/// Agent that are similar but correct.
pub(crate) fn misspellings(
    map: &Value,
    prefix: &str,
    ours: &[&str],
    foreign: &[&str],
) -> Vec<Problem> {
    let unknown = map.entries().map(|(key, _)| key.as_str());
    unknown
        .filter(|key| !ours.contains(key) && !foreign.contains(key))
        .filter_map(|key| {
            let suggestion = ours.iter().find(|known| is_near(key, known))?;
            Some(misspelled(format!("{prefix}{key}"), format!("{prefix}{suggestion}")))
        })
        .collect()
}

pub fn is_near(key: &str, known: &str) -> bool {
    let key = letters(key);
    let known = letters(known);
    let max_edits = match known.len() {
        0..=3 => 0,
        4..=9 => 1,
        _ => 2,
    };
    key.len().abs_diff(known.len()) <= max_edits && strsim::osa_distance(&key, &known) <= max_edits
}

/// The one of `known` that `name` was most likely meant to be, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing two names takes the product of their lengths, in time and in memory.
    let is_short = |text: &str| text.len() <= MAX_COMPARED_BYTES;
    let known = known.into_iter().filter(|other| is_short(name) && is_short(other));
    let likeness =
        |other: &str| strsim::normalized_damerau_levenshtein(&letters(name), &letters(other));
    let rated = known.map(|other| (likeness(other), other));
    let best = rated.filter(|(likeness, _)| *likeness >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, other)| other)
}

fn letters(text: &str) -> String {
    let mut letters = text.to_lowercase();
    letters.retain(|c| !matches!(c, '_' | '-' | ' '));
    letters
}
