//! The tools that a model may search, and what it is told of them.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use hermes_protocol::{
    OfferedTool, ToolOutput, ToolRef, ToolSpec, arguments_as, shortened, without_invisible,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::ranking::Ranking;
use crate::terms::topic_words;
use crate::{CALL, DESCRIBE, SEARCH};

const DEFAULT_HITS: usize = 5;
const MAX_HITS: usize = 20;
const QUERY_CHARACTERS: usize = 1000;
const SUMMARY_CHARACTERS: usize = 200;
const TOPICS: usize = 6;
const TOPIC_BYTES: usize = 24;

/// Whether the gate would let a tool be called just now.
type IsOn<'a> = &'a dyn Fn(&ToolRef) -> bool;

pub struct ToolIndex {
    tools: Vec<OfferedTool>,
    /// It is built at the first search, which most turns never make.
    ranking: OnceLock<Ranking>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchInput {
    query: String,
    /// 5 unless given.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
pub struct NameInput {
    name: String,
}

impl ToolIndex {
    pub fn new(tools: Vec<OfferedTool>) -> Self {
        Self { tools, ranking: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.tools.len()
    }

    pub fn specs(&self) -> impl Iterator<Item = ToolSpec> {
        self.tools.iter().map(OfferedTool::spec)
    }

    pub fn tokens(&self) -> u64 {
        self.tools.iter().map(OfferedTool::estimated_tokens).sum()
    }

    /// A line for each server. The same tools always give the same bytes.
    pub(super) fn overview(&self) -> String {
        let mut servers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for OfferedTool { real, .. } in &self.tools {
            servers.entry(&real.server).or_default().push(&real.name);
        }
        let line = |(server, tools): (&str, Vec<&str>)| {
            format!("{server} ({}): {}", tools.len(), topics(server, &tools).join(", "))
        };
        servers.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// A `tool_call` comes here only if it could not be taken for a real tool's call.
    pub fn answer(
        &self,
        search_tool: &str,
        arguments: &Map<String, Value>,
        is_on: IsOn,
    ) -> ToolOutput {
        let answer = match search_tool {
            SEARCH => arguments_as(arguments).and_then(|search| self.search(search, is_on)),
            DESCRIBE => arguments_as(arguments).and_then(|NameInput { name }| {
                let spec = self.named(&name, is_on)?.spec();
                Ok(format!(
                    "{name}\n{}\n\nArguments, as JSON Schema:\n{}",
                    spec.description, spec.input_schema
                ))
            }),
            _ => arguments_as(arguments).and_then(|NameInput { name }| {
                self.named(&name, is_on)?;
                Err(format!(
                    "Not run: {CALL} takes `name` and `arguments`, once each, and nothing else. \
                     Put the tool's own arguments inside `arguments`."
                ))
            }),
        };
        answer.map_or_else(ToolOutput::failed, ToolOutput::done)
    }

    fn search(
        &self,
        SearchInput { query, limit }: SearchInput,
        is_on: IsOn,
    ) -> Result<String, String> {
        let query = query.trim();
        if query.is_empty() || query.chars().count() > QUERY_CHARACTERS {
            return Err(format!("Not run: `query` takes 1 to {QUERY_CHARACTERS} characters."));
        }
        let of_server =
            self.tools.iter().filter(|tool| tool.real.server.eq_ignore_ascii_case(query));
        let names: Vec<&str> =
            of_server.filter(|tool| is_on(&tool.real)).map(|tool| tool.name.as_str()).collect();
        if !names.is_empty() {
            return Ok(names.join("\n"));
        }
        let hits = self.ranked(query, is_on).take(limit.unwrap_or(DEFAULT_HITS).clamp(1, MAX_HITS));
        let hits: Vec<String> = hits.map(summary).collect();
        Ok(match hits.is_empty() {
            true => "No tool matches. Try other words, in English, or a server's name.".to_owned(),
            false => hits.join("\n"),
        })
    }

    fn named(&self, name: &str, is_on: IsOn) -> Result<&OfferedTool, String> {
        let found = self.tools.iter().find(|tool| tool.name == name && is_on(&tool.real));
        found.ok_or_else(|| {
            let name: String = name.chars().take(SUMMARY_CHARACTERS).collect();
            let near: Vec<&str> =
                self.ranked(&name, is_on).take(3).map(|it| it.name.as_str()).collect();
            let hint = match near.is_empty() {
                true => format!("{SEARCH} gives the names."),
                false => format!("The nearest are {}.", near.join(", ")),
            };
            format!("Not run: no tool named {name} is available. {hint}")
        })
    }

    /// The best first. A query that is a tool's name has that one before all.
    fn ranked(&self, query: &str, is_on: IsOn) -> impl Iterator<Item = &OfferedTool> {
        let mut order = self.ranking.get_or_init(|| Ranking::of(&self.tools)).search(query);
        let is_named =
            |at: &usize| self.tools[*at].name == query || self.tools[*at].real.name == query;
        order.retain(|at| !is_named(at));
        order.splice(..0, (0..self.tools.len()).filter(is_named));
        order.into_iter().map(|at| &self.tools[at]).filter(move |tool| is_on(&tool.real))
    }
}

/// One line: `name(required, optional?): the start of its description`.
fn summary(tool: &OfferedTool) -> String {
    let schema = tool.input_schema.parsed();
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let names = names.map(|name| match required.iter().any(|it| it == name) {
        true => name.clone(),
        false => format!("{name}?"),
    });
    let arguments = beginning(&names.collect::<Vec<_>>().join(", "));
    format!("{}({arguments}): {}", tool.name, beginning(&tool.description))
}

fn beginning(text: &str) -> String {
    let line = text.split_whitespace().take(SUMMARY_CHARACTERS).collect::<Vec<_>>().join(" ");
    shortened(&line, SUMMARY_CHARACTERS)
}

/// The commonest words in the names of a server's tools.
fn topics(server: &str, tools: &[&str]) -> Vec<String> {
    let own: Vec<String> = topic_words(server).map(|(stem, _)| stem).collect();
    let mut counts: HashMap<String, (usize, String)> = HashMap::new();
    // Some invisible characters count as letters.
    let names: Vec<String> = tools.iter().map(|tool| without_invisible(tool)).collect();
    for (stem, word) in names.iter().flat_map(|name| topic_words(name)) {
        if !own.contains(&stem) && word.len() <= TOPIC_BYTES {
            counts.entry(stem).or_insert((0, word)).0 += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by(|a, b| b.0.cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    counts.into_iter().take(TOPICS).map(|(_, word)| word).collect()
}
