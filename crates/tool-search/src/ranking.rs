//! Ranks tools for a query by the sum of two scores: BM25F over their names, descriptions and
//! arguments, and how near they are in meaning.

use std::collections::HashMap;

use hermes_protocol::OfferedTool;
use serde_json::Value;

use crate::terms::{QueryWord, Terms, query_words, readings, stem};
use crate::word_vectors::{TextVector, WordVector};

/// How fast repeats of a word stop counting, and how much a long field is marked down.
const SATURATION: f32 = 2.0;
const LENGTH_PENALTY: f32 = 0.6;
const FIELDS: usize = 5;
/// For a tool's name, its server's, its description, and its arguments' names and descriptions.
/// The server's saturates, so that none of its tools gains by repeating that name.
const WEIGHTS: [f32; FIELDS] = [3.0, 50.0, 1.0, 0.4, 0.2];
/// What the same meaning counts for, where the best match of words counts for 1.
const MEANING_WEIGHT: f32 = 0.5;
/// A tool that shares no word with the query is found from here on. Chance seldom gives as much.
const MIN_SIMILARITY: f32 = 0.3;
/// A server may send megabytes.
const FIELD_BYTES: usize = 4000;
const SCHEMA_DEPTH: usize = 6;

type TermId = u32;

pub struct Ranking {
    ids: HashMap<String, TermId>,
    /// By the term's id.
    rarities: Vec<f32>,
    tools: Vec<IndexedTool>,
}

struct IndexedTool {
    /// Sorted.
    terms: Box<[TermId]>,
    /// How strongly the tool has each of `terms`, in 255ths.
    strengths: Box<[u8]>,
    meaning: TextVector,
}

/// A tool's text, until the average lengths of the fields are known.
struct ReadTool {
    terms: [Box<[TermId]>; FIELDS],
    lengths: [f32; FIELDS],
}

#[derive(Default)]
struct Vocabulary {
    ids: HashMap<String, TermId>,
    /// Stemming is slow, so each word is stemmed once.
    ids_of_words: HashMap<String, TermId>,
}

impl Ranking {
    pub fn of(tools: &[OfferedTool]) -> Self {
        let mut vocabulary = Vocabulary::default();
        let read: Vec<ReadTool> =
            tools.iter().map(|tool| vocabulary.read(fields_of(tool))).collect();
        let ids = vocabulary.ids;
        let average_lengths: [f32; FIELDS] = std::array::from_fn(|field| {
            read.iter().map(|tool| tool.lengths[field]).sum::<f32>().max(1.0) / read.len() as f32
        });
        let weighed: Vec<_> = read.into_iter().map(|tool| tool.weigh(&average_lengths)).collect();

        let mut holders = vec![0; ids.len()];
        for term in weighed.iter().flat_map(|(terms, _)| terms) {
            holders[*term as usize] += 1;
        }
        let rarities: Vec<f32> = holders.into_iter().map(|it| rarity(it, weighed.len())).collect();
        let mut vectors = vec![None; ids.len()];
        for (term, id) in &ids {
            vectors[*id as usize] = WordVector::of(term);
        }
        let tools = weighed.into_iter().map(|(terms, strengths)| {
            let words = terms.iter().zip(&strengths).filter_map(|(term, strength)| {
                Some((vectors[*term as usize]?, rarities[*term as usize] * f32::from(*strength)))
            });
            let meaning = TextVector::of(words);
            IndexedTool { terms, strengths, meaning }
        });
        let tools = tools.collect();
        Self { ids, rarities, tools }
    }

    /// The positions of the tools that match, the best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let words = query_words(query);
        let wanted: Vec<_> = words.iter().map(|word| self.terms_for(word)).collect();
        let word_scores: Vec<f32> = self.tools.iter().map(|tool| tool.score(&wanted)).collect();
        let best = word_scores.iter().copied().fold(f32::EPSILON, f32::max);

        let stems = words.iter().filter(|word| !word.is_guess).flat_map(|word| &word.stems);
        let meaning =
            TextVector::of(stems.filter_map(|it| Some((WordVector::of(it)?, self.rarity_of(it)))));
        let scored = self.tools.iter().zip(word_scores).enumerate();
        let scored = scored.filter_map(|(at, (tool, word_score))| {
            let similarity = meaning.similarity(&tool.meaning);
            (word_score > 0.0 || similarity >= MIN_SIMILARITY)
                .then_some((at, word_score / best + MEANING_WEIGHT * similarity))
        });
        let mut scored: Vec<(usize, f32)> = scored.collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().map(|(at, _)| at).collect()
    }

    /// The indexed terms that a word may match, and what each counts for. A rare synonym of a
    /// common word says no more than that word does.
    fn terms_for(&self, word: &QueryWord) -> Vec<(TermId, f32)> {
        let of_stems = word.stems.iter().flat_map(|stem| {
            let own_rarity = self.rarity_of(stem);
            readings(stem).filter_map(move |(term, weight)| {
                let id = *self.ids.get(term)?;
                Some((id, weight * self.rarities[id as usize].min(own_rarity)))
            })
        });
        of_stems.collect()
    }

    /// A term that no tool has is as rare as one that a single tool has.
    fn rarity_of(&self, term: &str) -> f32 {
        let known = self.ids.get(term).map(|id| self.rarities[*id as usize]);
        known.unwrap_or_else(|| rarity(1, self.tools.len()))
    }
}

/// BM25's inverse document frequency.
fn rarity(holders: usize, tools: usize) -> f32 {
    ((tools as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

impl IndexedTool {
    /// A word counts once, by whichever of its terms fits the tool best.
    fn score(&self, words: &[Vec<(TermId, f32)>]) -> f32 {
        let of_term = |(term, weight): &(TermId, f32)| {
            Some(weight * f32::from(self.strengths[self.terms.binary_search(term).ok()?]))
        };
        words.iter().map(|terms| terms.iter().filter_map(of_term).fold(0.0, f32::max)).sum()
    }
}

impl ReadTool {
    /// The `terms` and `strengths` of an `IndexedTool`.
    fn weigh(self, average_lengths: &[f32; FIELDS]) -> (Box<[TermId]>, Box<[u8]>) {
        let mut uses: Vec<(TermId, f32)> = Vec::new();
        for (field, terms) in self.terms.iter().enumerate() {
            let length = self.lengths[field] / average_lengths[field];
            let weight = WEIGHTS[field] / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
            uses.extend(terms.iter().map(|term| (*term, weight)));
        }
        uses.sort_unstable_by_key(|(term, _)| *term);
        let merged = uses.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let total: f32 = same.iter().map(|(_, weight)| weight).sum();
            (same[0].0, (255.0 * total / (SATURATION + total)).ceil() as u8)
        });
        let (terms, strengths): (Vec<_>, Vec<_>) = merged.unzip();
        (terms.into(), strengths.into())
    }
}

impl Vocabulary {
    fn read(&mut self, fields: [Terms; FIELDS]) -> ReadTool {
        let lengths = fields.each_ref().map(|field| field.length);
        let terms = fields.map(|Terms { words, translations, .. }| {
            let mut ids: Vec<TermId> = words.into_iter().map(|it| self.id_of_word(it)).collect();
            let english = translations.into_iter().flat_map(|stems| stems.split(' '));
            ids.extend(english.map(|it| self.id_of(it.to_owned())));
            ids.into()
        });
        ReadTool { terms, lengths }
    }

    fn id_of_word(&mut self, word: String) -> TermId {
        if let Some(id) = self.ids_of_words.get(&word) {
            return *id;
        }
        let id = self.id_of(stem(&word));
        self.ids_of_words.insert(word, id);
        id
    }

    fn id_of(&mut self, term: String) -> TermId {
        let next = self.ids.len() as TermId;
        *self.ids.entry(term).or_insert(next)
    }
}

fn fields_of(tool: &OfferedTool) -> [Terms; FIELDS] {
    let mut names = String::new();
    let mut prose = String::new();
    read_schema(&tool.input_schema.parsed(), SCHEMA_DEPTH, &mut names, &mut prose);
    [&tool.real.name, &tool.real.server, &tool.description, &names, &prose]
        .map(|text| Terms::of(&text[..text.floor_char_boundary(FIELD_BYTES)]))
}

/// The choices of an argument count as its names do: they are often the tool's actions.
fn read_schema(schema: &Value, depth: usize, names: &mut String, prose: &mut String) {
    let Some(depth) = depth.checked_sub(1) else { return };
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let choices = list("enum").filter_map(Value::as_str);
    names.extend(
        properties().map(|(name, _)| name.as_str()).chain(choices).flat_map(|it| [it, " "]),
    );
    prose.extend([schema["description"].as_str().unwrap_or_default(), " "]);
    let inner = properties().map(|(_, it)| it).chain(schema.get("items"));
    for inner in inner.chain(list("anyOf")).chain(list("oneOf")) {
        read_schema(inner, depth, names, prose);
    }
}
