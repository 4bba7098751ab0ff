//! What a person types, as an FTS5 expression. Only our own words reach FTS5, each in quotes, so
//! no input is a syntax error.

use super::words::{Shape, Word, indexed, words};

/// The rest of a longer query is ignored.
const MAX_QUERY_CHARACTERS: usize = 500;
const QUOTES: [char; 4] = ['"', '“', '”', '＂'];

/// A message matches if it matches one of the alternatives.
pub struct Query(Vec<Alternative>);

#[derive(Default)]
struct Alternative {
    wanted: Vec<Phrase>,
    unwanted: Vec<Phrase>,
}

/// Words that follow each other.
#[derive(Clone)]
pub struct Phrase {
    words: Vec<Word>,
    /// The words as the index holds them.
    indexed: String,
    /// Whether the last word matches as a prefix.
    is_prefix: bool,
}

impl Query {
    /// `None` if it has no word.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed: String = typed.chars().take(MAX_QUERY_CHARACTERS).collect();
        let mut pieces = pieces(&typed).into_iter().peekable();
        let mut alternatives = Vec::new();
        let mut current = Alternative::default();
        while let Some((piece, phrase)) = pieces.next() {
            // An operator needs something on both sides. Otherwise it is a word.
            let has_left = !current.wanted.is_empty();
            match piece {
                "AND" if has_left && pieces.peek().is_some() => {}
                "OR" if has_left && pieces.peek().is_some() => {
                    alternatives.push(std::mem::take(&mut current));
                }
                "NOT" if has_left && pieces.peek().is_some() => {
                    current.unwanted.extend(pieces.next().map(|(_, phrase)| phrase));
                }
                _ => current.wanted.push(phrase),
            }
        }
        alternatives.extend((!current.wanted.is_empty()).then_some(current));
        (!alternatives.is_empty()).then_some(Self(alternatives))
    }

    pub fn expression(&self) -> String {
        let joined = |phrases: &[Phrase], operator| {
            phrases.iter().map(Phrase::expression).collect::<Vec<_>>().join(operator)
        };
        let alternatives = self.0.iter().map(|it| match &it.unwanted[..] {
            [] => format!("({})", joined(&it.wanted, " AND ")),
            not => format!("(({}) NOT ({}))", joined(&it.wanted, " AND "), joined(not, " OR ")),
        });
        alternatives.collect::<Vec<_>>().join(" OR ")
    }

    /// A wider query without the prefixes. `None` if an alternative has only prefixes.
    pub fn expression_of_whole_words(&self) -> Option<String> {
        let alternatives = self.0.iter().map(|it| {
            let whole = it.wanted.iter().filter(|phrase| !phrase.is_prefix);
            let whole: Vec<String> = whole.map(Phrase::expression).collect();
            (!whole.is_empty()).then(|| format!("({})", whole.join(" AND ")))
        });
        Some(alternatives.collect::<Option<Vec<_>>>()?.join(" OR "))
    }

    pub fn has_prefix(&self) -> bool {
        self.prefixes().next().is_some()
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &Phrase> {
        self.0.iter().flat_map(|it| it.wanted.iter().chain(&it.unwanted)).filter(|it| it.is_prefix)
    }

    /// As FTS5 would judge a row with these columns.
    pub fn matches(&self, columns: [&str; 2]) -> bool {
        let occurs = |phrase: &Phrase| phrase.is_in(columns);
        self.0.iter().any(|it| it.wanted.iter().all(occurs) && !it.unwanted.iter().any(occurs))
    }

    pub fn wanted(&self) -> impl Iterator<Item = &Phrase> {
        self.0.iter().flat_map(|alternative| &alternative.wanted)
    }
}

impl From<&Phrase> for Query {
    fn from(phrase: &Phrase) -> Self {
        Self(vec![Alternative { wanted: vec![phrase.clone()], unwanted: Vec::new() }])
    }
}

/// Each part between spaces, or between a pair of quotes, that has a word.
fn pieces(mut rest: &str) -> Vec<(&str, Phrase)> {
    let mut pieces = Vec::new();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let tail = match after.split_once(QUOTES) {
            Some((_, tail)) if QUOTES.contains(&first) => tail.trim_start_matches('*'),
            _ if first.is_whitespace() => after,
            _ => after.trim_start_matches(|it: char| !it.is_whitespace() && !QUOTES.contains(&it)),
        };
        let piece = &rest[..rest.len() - tail.len()];
        pieces.extend(Phrase::of(piece).map(|phrase| (piece, phrase)));
        rest = tail;
    }
    pieces
}

impl Phrase {
    fn of(piece: &str) -> Option<Self> {
        let mut words = words(piece);
        // In a script without spaces, the message's text may continue where the query ends.
        let is_prefix = match &words[..] {
            [] => return None,
            [.., before, _] if before.shape == Shape::Pair => {
                words.pop();
                false
            }
            [.., last] => last.shape == Shape::EndOfRun || piece.ends_with(['*', '＊']),
        };
        Some(Self { indexed: indexed(&words), words, is_prefix })
    }

    fn expression(&self) -> String {
        format!("\"{}\"{}", self.indexed, if self.is_prefix { "*" } else { "" })
    }

    pub fn is_in(&self, columns: [&str; 2]) -> bool {
        columns.iter().any(|column| self.count_in(column) > 0)
    }

    /// How often it occurs in a column of the index.
    pub fn count_in(&self, column: &str) -> usize {
        let is_edge = |at: usize| column.as_bytes().get(at).is_none_or(|byte| *byte == b' ');
        let is_whole = |at: &usize| {
            (*at == 0 || is_edge(at - 1)) && (self.is_prefix || is_edge(at + self.indexed.len()))
        };
        let find = |from: usize| Some(from + column[from..].find(&self.indexed)?);
        // Matches may overlap: `match_indices` would miss `a a` in `ba a a`.
        let next = |at: &usize| find(at + column[*at..].find(' ')?);
        std::iter::successors(find(0), next).filter(is_whole).count()
    }

    /// Where it ends in the text, if it begins at the first of `found`.
    pub fn end_in(&self, found: &[Word]) -> Option<usize> {
        let (last, others) = self.words.split_last()?;
        let met = found.get(others.len())?;
        let is_match = others.iter().zip(found).all(|(ours, theirs)| ours.folded == theirs.folded)
            && met.folded.starts_with(&last.folded)
            && (self.is_prefix || met.folded.len() == last.folded.len());
        is_match.then(|| match found.get(self.words.len()) {
            // One character was asked for, and not the pair that it begins.
            Some(next) if last.shape == Shape::EndOfRun && met.shape == Shape::Pair => {
                next.span.start
            }
            _ => met.span.end,
        })
    }
}
