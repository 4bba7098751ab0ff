//! Reads content blocks one at a time, so that a malformed block does not fail the others.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use hermes_protocol::{Blob, ToolOutcome, ToolOutput, without_invisible_in_result};
use serde_json::Value;

/// What a result, a resource or a prompt holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Content {
    parts: Vec<String>,
    pub blobs: Vec<Blob>,
}

impl Content {
    pub fn text(&self) -> String {
        without_invisible_in_result(&self.parts.join("\n"))
    }

    pub(crate) fn add_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.parts.push(text.to_owned());
        }
    }

    pub(crate) fn add_block(&mut self, block: &Value) {
        match block["type"].as_str().unwrap_or("unknown") {
            "text" => self.add_text(string(block, "text")),
            "image" | "audio" => self.add_blob(string(block, "mimeType"), string(block, "data")),
            "resource" => {
                self.add_text(&format!("[resource {}]", string(&block["resource"], "uri")));
                self.add_resource(&block["resource"]);
            }
            "resource_link" => {
                let words = ["uri", "name", "description"].map(|key| string(block, key));
                let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
                self.add_text(&format!("[link to the resource {}]", words.join(" - ")));
            }
            kind => self.add_text(&format!("[a block of type {kind}, which cannot be shown]")),
        }
    }

    pub(crate) fn add_resource(&mut self, resource: &Value) {
        match resource["blob"].as_str() {
            Some(data) => self.add_blob(string(resource, "mimeType"), data),
            None => self.add_text(string(resource, "text")),
        }
    }

    /// Servers send base64 wrapped in lines, in the URL alphabet, or as a whole `data:` address.
    fn add_blob(&mut self, mime_type: &str, data: &str) {
        let data = data.split_once(";base64,").map_or(data, |(_, rest)| rest);
        let letters = data.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
        let standard = letters.map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        });
        match STANDARD_NO_PAD.decode(standard.collect::<Vec<u8>>()) {
            Ok(bytes) if !bytes.is_empty() => {
                self.blobs.push(Blob { mime_type: mime_type.to_owned(), bytes });
            }
            _ => self.add_text(&format!("[{mime_type} data that could not be decoded]")),
        }
    }

    pub(crate) fn into_output(self, outcome: ToolOutcome) -> ToolOutput {
        let is_empty = self.parts.is_empty() && self.blobs.is_empty();
        let text = if is_empty { "(no output)".to_owned() } else { self.text() };
        ToolOutput { blobs: self.blobs, ..ToolOutput::text(outcome, text) }
    }
}

/// What a `tools/call` result gives the model.
pub fn output_of(result: &Value) -> ToolOutput {
    let mut content = Content::default();
    items(&result["content"]).iter().for_each(|block| content.add_block(block));
    let structured = &result["structuredContent"];
    let wrapped = structured.as_object().filter(|fields| fields.len() == 1);
    // The SDKs wrap a plain value in a one-key object, and some servers wrap their blocks so.
    let forms = [Some(structured), wrapped.and_then(|fields| fields.values().next())];
    let is_repeat = forms.into_iter().flatten().any(|form| {
        *form == result["content"] || content.parts.iter().any(|part| text_equals(part, form))
    });
    if !structured.is_null() && !is_repeat {
        content.add_text(&structured.to_string());
    }
    let outcome = if result["isError"] == true { ToolOutcome::Failed } else { ToolOutcome::Done };
    let structured = (structured.is_object() || structured.is_array()).then(|| structured.clone());
    ToolOutput { structured, ..content.into_output(outcome) }
}

fn text_equals(text: &str, value: &Value) -> bool {
    value.as_str() == Some(text) || serde_json::from_str::<Value>(text).is_ok_and(|it| it == *value)
}

/// A list's items, a lone value as a list of one, and nothing for `null`.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

pub fn string<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}
