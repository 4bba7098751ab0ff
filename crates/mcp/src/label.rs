//! Chooses the argument that tells a person most about a call, from the tool's schema alone.

use hermes_protocol::CallLabel;
use serde_json::{Map, Value};

use crate::listing::{Listing, ServerTool};

/// These say what is looked for or acted on.
const TELLING_WORDS: [&str; 9] =
    ["query", "pattern", "url", "command", "sql", "title", "subject", "message", "element"];
/// These are too long for a row.
const BULKY_WORDS: [&str; 6] = ["content", "body", "text", "data", "markdown", "code"];
/// These mean nothing to a person.
const OPAQUE_WORDS: [&str; 7] = ["id", "ids", "uuid", "ref", "cursor", "token", "version"];
/// With fewer tools, it says nothing that all of them take an argument.
const MIN_TOOLS_FOR_COMMON: usize = 3;

impl Listing {
    pub fn label(&self, tool: &ServerTool, arguments: &Map<String, Value>) -> CallLabel {
        let schema = tool.input_schema.parsed();
        let own_tools = || self.tools.iter().filter(|it| it.utility.is_none());
        let rank = |name: &&String| {
            let property = &schema["properties"][name];
            let is_one_of = |words: &[&str]| words.contains(&last_word(name).as_str());
            let is_in_every_tool = own_tools().count() >= MIN_TOOLS_FOR_COMMON
                && own_tools().all(|it| it.input_schema.parsed()["properties"].get(name).is_some());
            let required = schema["required"].as_array();
            (
                property.is_null(),
                is_one_of(&OPAQUE_WORDS) || property["format"] == "uuid",
                is_one_of(&BULKY_WORDS),
                is_in_every_tool,
                property.get("enum").is_some(),
                !is_one_of(&TELLING_WORDS),
                required
                    .and_then(|all| all.iter().position(|it| it == *name))
                    .unwrap_or(usize::MAX),
            )
        };
        let texts = arguments.iter().filter(|(_, value)| is_text(value)).map(|(name, _)| name);
        CallLabel { title: tool.title.clone(), argument: texts.min_by_key(rank).cloned() }
    }
}

fn is_text(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => !items.is_empty() && items.iter().all(Value::is_string),
        _ => false,
    }
}

/// `id` for `page_id`, `page-id`, `pageId` and `pageID`.
fn last_word(name: &str) -> String {
    let last = name.rsplit(['_', '-', '.']).next().unwrap_or(name);
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let start = last.as_bytes().windows(2).rposition(is_hump).map_or(0, |at| at + 1);
    last[start..].to_lowercase()
}
