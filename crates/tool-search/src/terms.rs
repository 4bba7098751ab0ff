//! Turns names and prose into the terms that are matched.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use hermes_store::{Shape, Word, words};
use rust_stemmers::{Algorithm, Stemmer};

use crate::chinese::translations;

/// What a word of like meaning counts for, beside the word itself.
const RELATED_WEIGHT: f32 = 0.8;

/// English words that say nothing about a tool.
const FILLERS: &str = include_str!("fillers.txt");
/// Words that are in the names of any server's tools.
const COMMON: &str = "add api batch create delete get list mcp patch post read retrieve set update";

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
static IS_FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split_whitespace().collect());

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

pub fn stem(word: &str) -> String {
    STEMMER.stem(word).into_owned()
}

/// `getFileInfo` gives its parts, and stays whole too, so that `GitHub` meets `github`.
fn meaningful_words(text: &str) -> Vec<Word> {
    let mut all = Vec::new();
    for word in words(text) {
        let written = &text[word.span.clone()];
        if written.chars().skip(1).any(char::is_uppercase) {
            let parted = split_camel_case(written);
            if parted.len() > written.len() {
                all.extend(words(&parted));
            }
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

/// What is matched of a text.
pub struct Terms {
    /// Not yet stemmed. In a script with no spaces, each character and each pair of them is one.
    pub words: Vec<String>,
    /// For each Chinese word, its English stems with spaces between them.
    pub translations: Vec<&'static str>,
    /// In words, of which one takes about two characters in a script with no spaces.
    pub length: f32,
}

impl Terms {
    pub fn of(text: &str) -> Self {
        let mut terms = Self { words: Vec::new(), translations: Vec::new(), length: 0.0 };
        let mut run: Vec<String> = Vec::new();
        for Word { folded, shape, .. } in meaningful_words(text) {
            terms.length += if shape == Shape::Spaced { 1.0 } else { 0.5 };
            if shape != Shape::Spaced {
                run.extend(folded.chars().next().map(String::from));
            }
            if shape == Shape::EndOfRun {
                let characters: Vec<&str> = run.iter().map(String::as_str).collect();
                terms.translations.extend(translations(&characters));
                terms.words.append(&mut run);
            } else {
                terms.words.push(folded);
            }
        }
        terms
    }
}

/// One word of a query.
pub struct QueryWord {
    /// Its own stem, or those of its translations.
    pub stems: Vec<String>,
    /// Whether it is only inferred from what was written.
    pub is_guess: bool,
}

/// Each distinct word of a query.
pub fn query_words(query: &str) -> Vec<QueryWord> {
    let Terms { words: written, translations, .. } = Terms::of(query);
    let written = written.iter().map(|word| vec![stem(word)]);
    let translated = translations.iter().map(|it| it.split(' ').map(String::from).collect());
    let said = written.chain(translated).map(|stems| QueryWord { stems, is_guess: false });
    // `roll back` is `rollback` too.
    let all = words(query);
    let joined = all.windows(2).map(|pair| stem(&format!("{}{}", pair[0].folded, pair[1].folded)));
    let kinds = query.split_whitespace().filter_map(kind_of).map(stem);
    let guessed = joined.chain(kinds).map(|it| QueryWord { stems: vec![it], is_guess: true });
    let mut seen = HashSet::new();
    said.chain(guessed).filter(|word| seen.insert(word.stems.clone())).collect()
}

/// The terms that a stem may match, and what each counts for.
pub fn readings(stem: &str) -> impl Iterator<Item = (&str, f32)> {
    let related = RELATED.get(stem).into_iter().flatten();
    related.map(|other| (other.as_str(), RELATED_WEIGHT)).chain([(stem, 1.0)])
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
        let is_common =
            COMMON.split(' ').chain(FILLERS.split_whitespace()).any(|it| it == word.folded);
        !is_common && word.shape != Shape::EndOfRun && word.folded.chars().any(char::is_alphabetic)
    };
    words(&split_camel_case(name))
        .into_iter()
        .filter(tells)
        .map(|word| (stem(&word.folded), word.folded))
}
