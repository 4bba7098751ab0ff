//! All that a server says about one tool.

use hermes_protocol::{JsonText, ToolPart};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::listing::redact_strings;
use crate::log::ServerLog;
use crate::names::digest_of;

const PARTS: [(ToolPart, &str); 6] = [
    (ToolPart::Title, "title"),
    (ToolPart::Description, "description"),
    (ToolPart::InputSchema, "inputSchema"),
    (ToolPart::OutputSchema, "outputSchema"),
    (ToolPart::Annotations, "annotations"),
    (ToolPart::App, crate::apps::PAGE),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The digest of the unmasked text, since masking depends on which secrets a process knows.
    pub digest: String,
    /// The text with secrets masked. Invisible characters are kept, so that a review can show them.
    text: JsonText,
}

impl Definition {
    pub fn of(item: &Value, log: &ServerLog) -> Self {
        let given = PARTS.iter().filter(|(_, key)| !item[key].is_null());
        let mut text: Value = given.map(|(_, key)| (*key, item[key].clone())).collect();
        sort_keys(&mut text);
        let digest = digest_of(&text.to_string());
        redact_strings(&mut text, log);
        Self { digest, text: JsonText::of(&text) }
    }

    /// Enough to tell a change, though not to show one. The output schema stays, for scripts.
    pub fn digest_only(&self) -> Self {
        let kept = self.output_schema().map(|it| serde_json::json!({"outputSchema": it}));
        Self { digest: self.digest.clone(), text: JsonText::of(&kept.unwrap_or_default()) }
    }

    pub fn output_schema(&self) -> Option<Value> {
        self.text.parsed().get_mut("outputSchema").map(Value::take)
    }

    pub fn page(&self) -> Value {
        self.text.parsed()[crate::apps::PAGE].clone()
    }

    /// Each part as a person reads it; empty if it is not given.
    pub fn parts(&self) -> [(ToolPart, String); 6] {
        let whole = self.text.parsed();
        PARTS.map(|(part, key)| match &whole[key] {
            Value::Null => (part, String::new()),
            Value::String(text) => (part, text.clone()),
            other => (part, format!("{other:#}")),
        })
    }
}

/// Some servers write keys, and the names that are required, in another order each time.
fn sort_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(sort_keys),
        Value::Object(fields) => {
            fields.sort_keys();
            if let Some(Value::Array(names)) = fields.get_mut("required") {
                names.sort_by_key(Value::to_string);
            }
            fields.values_mut().for_each(sort_keys);
        }
        _ => {}
    }
}
