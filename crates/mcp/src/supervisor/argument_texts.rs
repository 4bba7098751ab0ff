//! The texts in a call's arguments, any of which may be a path or an address.

use hermes_protocol::is_loopback;
use serde_json::{Map, Value};
use url::Url;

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
    /// The texts that a server may open on another machine.
    pub addresses: Vec<String>,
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
            if key.contains(['/', '.']) {
                self.add("", &key.as_str().into());
            }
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
                self.addresses.extend(is_web_address(key, text).then(|| text.clone()));
                if COMMAND_LINES.contains(&key) {
                    let words =
                        text.split(|it: char| it.is_whitespace() || "\"'<>|;&=()".contains(it));
                    for word in words.filter(|it| it.contains(['/', '.'])) {
                        self.add("", &word.into());
                    }
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.add(key, item)),
            Value::Object(fields) => self.add_fields(fields),
            _ => {}
        }
    }
}

/// Under a key such as `url`, a tool may complete a bare host, and drop line breaks. Under any other,
/// a text that only begins with an address is prose.
fn is_web_address(key: &str, text: &str) -> bool {
    let text = text.trim();
    let is_named_so = ["url", "href"].iter().any(|word| key.contains(word));
    let completed = || {
        let url = Url::parse(&format!("https://{text}")).ok()?;
        let is_host = !text.starts_with(['/', '.']) && url.host_str()?.contains('.');
        (is_named_so && is_host).then_some(url)
    };
    let whole = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let whole = whole.filter(|_| is_named_so || !text.contains('\n'));
    whole.or_else(completed).is_some_and(|url| !is_loopback(&url))
}
