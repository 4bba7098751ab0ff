//! The texts in a call's arguments, any of which may be a path or an address.

use serde_json::{Map, Value};

/// Parts of the names of arguments that say where something goes.
#[rustfmt::skip]
const PATH_WORDS: &[&str] = &[
    "path", "file", "dir", "folder", "dest", "source", "src", "dst", "target", "output", "uri",
];
const COMMAND_LINES: [&str; 3] = ["command", "cmd", "script"];

#[derive(Default)]
pub struct ArgumentTexts {
    pub texts: Vec<String>,
    /// The texts of arguments that are named like a path.
    pub targets: Vec<String>,
}

impl ArgumentTexts {
    pub fn of(arguments: &Map<String, Value>) -> Self {
        let mut all = Self::default();
        all.add_fields(arguments);
        all
    }

    fn add_fields(&mut self, fields: &Map<String, Value>) {
        for (key, value) in fields {
            // A map may have paths for its keys.
            self.texts.extend(key.contains(['/', '.']).then(|| key.clone()));
            self.add(&key.to_lowercase(), value);
        }
    }

    fn add(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) => {
                self.texts.push(text.clone());
                if PATH_WORDS.iter().any(|word| key.contains(word)) {
                    self.targets.push(text.clone());
                }
                if COMMAND_LINES.contains(&key) {
                    let words =
                        text.split(|it: char| it.is_whitespace() || "\"'<>|;&=()".contains(it));
                    self.texts
                        .extend(words.filter(|it| it.contains(['/', '.'])).map(str::to_owned));
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.add(key, item)),
            Value::Object(fields) => self.add_fields(fields),
            _ => {}
        }
    }
}

/// Whether the text starts as an address does. One that prose mentions further on is not opened.
pub fn is_web_address(text: &str) -> bool {
    let scheme = text.trim_start().split_once("://").map_or("", |(scheme, _)| scheme);
    ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it))
}
