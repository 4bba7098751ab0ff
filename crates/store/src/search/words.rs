//! Splits text into the words that are indexed. Messages, queries and snippets all come through
//! here, so they agree. A change needs a migration that indexes everything again.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The rest of a longer word is ignored, in a message and in a query alike.
const MAX_WORD_BYTES: usize = 100;

#[derive(Clone)]
pub struct Word {
    /// In lower case, without accents, and in the usual width.
    pub folded: String,
    /// Where it is in the text.
    pub span: Range<usize>,
    pub shape: Shape,
}

/// Scripts without spaces are indexed as overlapping pairs: `部署完` as `部署`, `署完` and `完`.
/// Each character so begins one word, and is found as a prefix.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Spaced,
    Pair,
    EndOfRun,
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut add = |letter: char, span: Range<usize>| {
        if !letter.is_alphanumeric() && !is_combining_mark(letter) {
            return;
        }
        let shape = if is_unspaced(letter) { Shape::EndOfRun } else { Shape::Spaced };
        let joined = words.last_mut().filter(|it| it.span.end >= span.start && it.shape == shape);
        if let Some(last) = joined {
            if last.folded.len() < MAX_WORD_BYTES {
                last.folded.push(letter);
            }
            last.span.end = span.end;
            if shape == Shape::Spaced {
                return;
            }
            last.shape = Shape::Pair;
        }
        words.push(Word { folded: letter.into(), span, shape });
    };
    let mut characters = text.char_indices().peekable();
    while let Some((start, first)) = characters.next() {
        while characters.next_if(|(_, next)| belongs_to_previous(*next)).is_some() {}
        let span = start..characters.peek().map_or(text.len(), |(end, _)| *end);
        if span.len() == 1 {
            add(first.to_ascii_lowercase(), span);
        } else if first.is_alphanumeric() {
            fold(&text[span.clone()]).for_each(|letter| add(letter, span.clone()));
        }
    }
    words
}

/// As a column of the index holds them.
pub fn indexed(words: &[Word]) -> String {
    words.iter().map(|word| word.folded.as_str()).collect::<Vec<_>>().join(" ")
}

fn fold(character: &str) -> impl Iterator<Item = char> {
    let bare = character.nfkd().flat_map(char::to_lowercase).filter(|it| !is_ignored_mark(*it));
    bare.map(|it| if it == 'ς' { 'σ' } else { it }).nfc()
}

/// Accents and variation selectors. Other marks, such as that of が, make another letter.
fn is_ignored_mark(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Marks, also the half-width ones of katakana, and the later parts of a Hangul syllable.
fn belongs_to_previous(next: char) -> bool {
    !next.is_ascii()
        && (is_combining_mark(next)
            || matches!(next, '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}'))
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{e00}'..='\u{eff}' // Thai and Lao
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' // Hangul
        | '\u{3005}'..='\u{31ff}' // kana and bopomofo
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}
