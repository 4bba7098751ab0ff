//! Ranks tools for a query: BM25F over their names, descriptions and arguments.

use std::collections::HashMap;

use hermes_protocol::{ToolRef, ToolSpec};
use serde_json::Value;

use super::terms::terms;
use crate::terms::query_terms;

/// How fast repeats of a word stop counting, and how much a long field is marked down.
const SATURATION: f64 = 2.0;
const LENGTH_PENALTY: f64 = 0.6;
/// For a tool's name, its server's, its description, and its arguments' names and descriptions.
/// The server's saturates, so that none of its tools gains by repeating that name.
const WEIGHTS: [f64; 5] = [3.0, 50.0, 1.0, 0.4, 0.2];
/// A server may send megabytes.
const FIELD_BYTES: usize = 4000;
const SCHEMA_DEPTH: usize = 6;

pub struct Ranking {
    /// For each term, the tools that have it, and how strongly.
    postings: HashMap<String, HashMap<usize, f64>>,
    tools: usize,
}

impl Ranking {
    pub fn of(tools: &[(ToolSpec, ToolRef)]) -> Self {
        let documents: Vec<_> = tools.iter().map(|(spec, tool)| fields_of(spec, tool)).collect();
        let mut postings: HashMap<String, HashMap<usize, f64>> = HashMap::new();
        for (field, weight) in WEIGHTS.into_iter().enumerate() {
            let total: usize = documents.iter().map(|fields| fields[field].len()).sum();
            for (tool, fields) in documents.iter().enumerate() {
                let length = (fields[field].len() * tools.len()) as f64 / total.max(1) as f64;
                let strength = weight / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
                for term in &fields[field] {
                    *postings.entry(term.clone()).or_default().entry(tool).or_default() += strength;
                }
            }
        }
        Self { postings, tools: tools.len() }
    }

    /// The positions of the tools that match, the best first.
    pub fn search(&self, query: &str) -> Vec<usize> {
        let mut scores = vec![0.0; self.tools];
        for readings in query_terms(query) {
            // A word counts once, by whichever of its readings fits the tool best.
            let mut best = vec![0.0_f64; self.tools];
            for (term, weight) in readings {
                let Some(holders) = self.postings.get(&term) else { continue };
                let all = self.tools as f64;
                let having = holders.len() as f64;
                let rarity = (1.0 + (all - having + 0.5) / (having + 0.5)).ln();
                for (tool, strength) in holders {
                    best[*tool] =
                        best[*tool].max(weight * rarity * strength / (SATURATION + strength));
                }
            }
            scores.iter_mut().zip(best).for_each(|(score, best)| *score += best);
        }
        let mut order: Vec<usize> = (0..self.tools).filter(|tool| scores[*tool] > 0.0).collect();
        order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        order
    }
}

fn fields_of(spec: &ToolSpec, tool: &ToolRef) -> [Vec<String>; 5] {
    let mut names = String::new();
    let mut prose = String::new();
    read_schema(&spec.input_schema, SCHEMA_DEPTH, &mut names, &mut prose);
    [&tool.name, &tool.server, &spec.description, &names, &prose]
        .map(|text| terms(&text[..text.floor_char_boundary(FIELD_BYTES)]))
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
