//! Turns names and prose into the terms that are matched.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use hermes_store::{Shape, Word, words};
use rust_stemmers::{Algorithm, Stemmer};

/// What a word of like meaning counts for, beside the word itself.
const RELATED_WEIGHT: f64 = 0.8;

/// English words that say nothing about a tool.
const FILLERS: &str = "a about an and any are as at be been but by can could did do does for from \
    had has have he her here him his how i if in into is it its just let ll m me my no not now of on \
    or our please s she should so some t than that the their them then there these they this those \
    to us ve was we were what when where which while who will with would you your";
/// Words that are in the names of any server's tools.
const COMMON: &str = "add api batch create delete get list mcp patch post read retrieve set update";

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
static IS_FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());

/// For each stem that a person may say, the stems that tools say for it.
static RELATED: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut related: HashMap<String, Vec<String>> = HashMap::new();
    let lines = include_str!("related_words.txt").lines().filter(|line| !line.starts_with('#'));
    for line in lines {
        let (said, meant) = line.split_once('>').unwrap_or((line, line));
        for word in said.split_whitespace() {
            related.entry(stem(word)).or_default().extend(meant.split_whitespace().map(stem));
        }
    }
    related
});

fn stem(word: &str) -> String {
    STEMMER.stem(word).into_owned()
}

/// `getFileInfo` gives its parts, and stays whole too, so that `GitHub` meets `github`.
fn meaningful_words(text: &str) -> Vec<Word> {
    let mut all = Vec::new();
    for word in words(text) {
        let written = &text[word.span.clone()];
        let parted = split_camel_case(written);
        if parted.len() > written.len() {
            all.extend(words(&parted));
        }
        all.push(word);
    }
    all.retain(|word| !IS_FILLER.contains(word.folded.as_str()));
    all
}

fn split_camel_case(word: &str) -> String {
    let mut parted = String::new();
    let mut follows_small = false;
    for letter in word.chars() {
        if follows_small && letter.is_uppercase() {
            parted.push(' ');
        }
        parted.push(letter);
        follows_small = letter.is_lowercase();
    }
    parted
}

/// In a script with no spaces, each character and each pair of them is a term.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for Word { folded, shape, .. } in meaningful_words(text) {
        if shape == Shape::Pair {
            terms.extend(folded.chars().next().map(String::from));
        }
        terms.push(stem(&folded));
    }
    terms
}

/// For each distinct word of a query, the terms that it may match and what each counts for.
pub fn query_terms(query: &str) -> Vec<Vec<(String, f64)>> {
    let mut seen = HashSet::new();
    let readings = |term: String| {
        let related = RELATED.get(&term).into_iter().flatten();
        related.map(|other| (other.clone(), RELATED_WEIGHT)).chain([(term, 1.0)]).collect()
    };
    // `roll back` is `rollback` too.
    let all = words(query);
    let joined = all.windows(2).map(|pair| stem(&format!("{}{}", pair[0].folded, pair[1].folded)));
    let kinds = query.split_whitespace().filter_map(kind_of).map(stem);
    let terms = terms(query).into_iter().chain(joined).chain(kinds);
    terms.filter(|term| seen.insert(term.clone())).map(readings).collect()
}

/// What a value is, where its form tells: no tool mentions `notes.txt`, but some mention files.
fn kind_of(value: &str) -> Option<&'static str> {
    let value = value.trim_end_matches(['?', '.', ',']);
    if value.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
        return Some("channel");
    }
    let (_, ending) = value.rsplit_once('.')?;
    match ending {
        _ if value.contains("://") => Some("url"),
        _ if value.contains('@') => Some("email"),
        "com" | "org" | "net" | "io" => Some("url"),
        _ => ((2..=4).contains(&ending.len()) && ending.starts_with(char::is_alphabetic))
            .then_some("file"),
    }
}

/// The words of a name that tell what it is about, each after its stem.
pub fn topic_words(name: &str) -> impl Iterator<Item = (String, String)> + use<> {
    let tells = |word: &Word| {
        let is_common = COMMON.split(' ').chain(FILLERS.split(' ')).any(|it| it == word.folded);
        !is_common && word.shape != Shape::EndOfRun && word.folded.chars().any(char::is_alphabetic)
    };
    words(&split_camel_case(name))
        .into_iter()
        .filter(tells)
        .map(|word| (stem(&word.folded), word.folded))
}
