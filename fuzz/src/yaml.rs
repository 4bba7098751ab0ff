//! `config.yaml`: reading it, and editing it in place.

use hermes_config::snapshot::Snapshot;
use hermes_config::variables::Variables;
use hermes_config::yaml::{self, Document, Value};
use hermes_config::{Config, dotenv};

use crate::parts;

/// A dotted key, its new value (none removes it), and the file.
pub fn edit(input: &str) -> bool {
    let [key, new, text] = parts(input);
    let (Ok(old), Ok(new)) = (Document::parse(text), Document::parse(new)) else { return false };
    let path: Vec<&str> = key.split('.').take(8).collect();
    if old.value.as_map().is_none() {
        return false;
    }
    let mut wanted = old.value.clone();
    match new.value {
        Value::Null => drop(wanted.remove_at(&path)),
        ref value => *wanted.slot_at(&path) = value.clone(),
    }
    // Refusing is allowed: the user is told to edit by hand, and nothing is written.
    let Some(edited) = yaml::rewrite(text, &wanted) else { return false };
    assert!(Document::parse(&edited).is_ok_and(|it| it.value == wanted), "{edited}");
    if wanted == old.value {
        assert_eq!(edited, text);
    }
    // Without aliases, tags and block scalars, a word in place of a word is the only change.
    let (before, after) = (old.value.at(&path), wanted.at(&path));
    if let (Some(before), Some(after)) = (before.and_then(word), after.and_then(word))
        && !text.contains(['*', '!', '|', '>', '\\', '<'])
    {
        let is_it = |(at, _): (usize, &str)| {
            [after.to_owned(), format!("\"{after}\"")]
                .iter()
                .any(|new| edited == [&text[..at], new, &text[at + before.len()..]].concat())
        };
        assert!(text.match_indices(before).any(is_it), "{text:?} became {edited:?}");
    }
    true
}

fn word(value: &Value) -> Option<&str> {
    let Value::Text(text) = value else { return None };
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()))
        .then_some(text.as_str())
}

/// `config.yaml` and `.env`.
pub fn config(input: &str) -> bool {
    let [text, env] = parts(input);
    let Ok(document) = Document::parse(text) else { return false };
    let variables = Variables { file: dotenv::values(env), ..Variables::default() };
    let config = Config::interpret(Snapshot { root: document.value, variables });
    let _ = (config.secrets(), config.providers(), config.ignored_keys(), config.webhooks());
    let _ = config.default_model().map(|model| config.endpoint(&model.provider));
    let entries = config.servers.iter().flat_map(|server| &server.entry);
    entries.filter(|entry| !entry.target().is_empty()).count() > 0
}
