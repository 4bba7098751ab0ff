//! The parsers with no file around them, for `fuzz/`.

pub use crate::dotenv::{parse as parse_env, rewrite as rewrite_env};
use crate::placeholder::Variables;
use crate::snapshot::Snapshot;
pub use crate::yaml::{Document, Value, rewrite as rewrite_yaml};
use crate::{Config, Result};

pub fn config(root: Value, env: &str) -> Config {
    Config::interpret(Snapshot { root, variables: variables(env) })
}

pub fn expanded(text: &str, env: &str) -> Result<String> {
    variables(env).resolve(text, None)
}

pub fn strict_json(text: &str) -> String {
    crate::commented_json::strict_json(text)
}

pub fn pasted_entries(text: &str) -> Result<Vec<(Option<String>, Value)>> {
    crate::edit::paste::entries(text)
}

pub fn front_matter(text: &str) -> Option<(Value, &str)> {
    crate::skills::front_matter::split(text)
}

pub fn masked_value(name: &str, text: &str) -> String {
    crate::secrets::mask_text(name, text)
}

pub fn masked_prose(text: &str) -> String {
    crate::prose::masked(text, &crate::Redactor::default())
}

fn variables(env: &str) -> Variables {
    Variables { file: parse_env(env).0, ..Variables::default() }
}
