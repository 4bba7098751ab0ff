//! Dotted keys, as `hermes config get` and `set` take them.

use hermes_protocol::{Expected, MASK, Problem};
use hermes_secrets::{is_secret_name, mask_text};

use super::servers::{SECTION, check_name, quote_new_scalars, secret_prefix};
use super::{store_secrets, variable_prefix};
use crate::known_secrets::known_secrets;
use crate::masking::{mask, unmask};
use crate::server::{ENTRY_KEYS, check_key};
use crate::snapshot::Snapshot;
use crate::yaml::{Document, Value};
use crate::{Config, Result, ServerConfig, invalid, keys};

/// Keys whose value is text even when it looks like a number or a list.
const TEXT_KEYS: &[&str] = &[
    "api_key",
    "base_url",
    "command",
    "cwd",
    "default",
    "model",
    "name",
    "provider",
    "url",
    "client_id",
    "client_key",
    "client_name",
    "client_secret",
];
const TEXT_MAPS: &[&str] = &["env", "headers", "extra_headers"];
const DEPTH_LIMIT: usize = 32;

pub(super) fn is_variable(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_uppercase())
        && key.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

pub(super) fn get(snapshot: &Snapshot, key: &str) -> Result<serde_json::Value> {
    let unset = || Problem::KeyUnset { key: key.to_owned() };
    if is_variable(key) {
        let value = snapshot.variables.file.get(key).ok_or_else(unset)?;
        let is_secret = is_secret_name(key)
            || key.starts_with("MCP_")
            || known_secrets(snapshot).iter().any(|secret| secret.expose() == value);
        return Ok(if is_secret { MASK.into() } else { mask_text(key, value).into() });
    }
    let path = split(&snapshot.root, key)?;
    let path: Vec<&str> = path.iter().map(String::as_str).collect();
    let root = mask(&snapshot.root, "");
    let value = root.at(&path).cloned().or_else(|| match path[..] {
        [SECTION] => Some(Value::empty_map()),
        ["model", "default"] => root.word("model").map(Value::text),
        _ => keys::default_at(&root, &path),
    });
    value.map(|value| value.to_json()).ok_or_else(unset)
}

pub(super) fn set(snapshot: &mut Snapshot, key: &str, typed: &str) -> Result<()> {
    let before = Config::interpret(snapshot.clone());
    let mut path = split(&snapshot.root, key)?;
    let value = parse_value(key, &path, typed)?;
    if path[0] == "model" {
        let model = snapshot.root.slot("model");
        if path.len() == 1 && model.as_map().is_some() && value.as_str().is_some() {
            path.push("default".to_owned());
        } else if path.len() > 1 && model.as_str().is_some_and(|id| !id.is_empty()) {
            *model.slot("default") = model.clone();
        }
    }
    check_parents(&snapshot.root, &path)?;
    if path[0] != SECTION {
        let owner = path.len().saturating_sub(1);
        let prefix = variable_prefix(&path[..owner].iter().map(String::as_str).collect::<Vec<_>>());
        put(snapshot, path.split_at(owner), value, &prefix)?;
        let is_ours = |key: &str| {
            key.starts_with(&path.join(".")) || path.join(".").starts_with(&format!("{key}."))
        };
        let fault =
            Config::interpret(snapshot.clone()).warnings.into_iter().find(
                |warning| match warning {
                    Problem::InvalidValue { key, .. } => is_ours(key),
                    Problem::ProviderUnknown { .. } => key == "model.provider",
                    Problem::MisspelledKey { key, .. }
                    | Problem::RestrictionMisspelled { key, .. } => {
                        is_ours(key) && !before.warnings.contains(warning)
                    }
                    _ => false,
                },
            );
        return fault.map_or_else(|| check_declared(snapshot, &path), Err);
    }
    let Some(name) = path.get(1) else {
        return Err(invalid(format!("{SECTION}.NAME"), Expected::Name));
    };
    if before.server(name).is_none() {
        check_name(name)?;
    }
    let old = snapshot.root.at(&path[..2]).cloned().unwrap_or_default();
    put(snapshot, path.split_at(2), value, &secret_prefix(name))?;
    quote_new_scalars(snapshot.root.slot_at(&path[..2]), &old);
    check_server(snapshot, &path)?;
    check_declared(snapshot, &path)
}

fn check_declared(snapshot: &Snapshot, path: &[String]) -> Result<()> {
    keys::check_written(snapshot, &Vec::from_iter(path.iter().map(String::as_str)))
}

/// Sets the value at `rest` below `owner`. Secrets in it go to variables that start with `prefix`.
fn put(
    snapshot: &mut Snapshot,
    (owner, rest): (&[String], &[String]),
    value: Value,
    prefix: &str,
) -> Result<()> {
    let old = snapshot.root.at(owner).cloned().unwrap_or_default();
    let mut new = old.clone();
    *new.slot_at(rest) = value;
    unmask(&mut new, &old)?;
    store_secrets(snapshot, owner, new, prefix, &[]);
    Ok(())
}

fn check_server(snapshot: &Snapshot, path: &[String]) -> Result<()> {
    let entry = snapshot.root.at(&path[..2]).filter(|entry| entry.as_map().is_some());
    let entry = entry.ok_or_else(|| invalid(path[..2].join("."), Expected::Map))?;
    let is_ours = |key: &str| path.get(2).is_none_or(|set| key.split('.').next() == Some(set));
    let server = ServerConfig::read(&path[1], entry, snapshot);
    let mut problems = server.entry.err().into_iter().chain(server.warnings);
    if let Some(misspelling) =
        problems.find(|p| matches!(p, Problem::MisspelledKey { key, .. } if is_ours(key)))
    {
        return Err(misspelling);
    }
    let mut keys = ENTRY_KEYS.iter().filter(|key| is_ours(key));
    keys.try_for_each(|key| check_key(entry, key, &snapshot.variables))
}

/// Refuses to turn a value into a map just to put a key in it.
fn check_parents(root: &Value, path: &[String]) -> Result<()> {
    for length in 1..path.len() {
        let fits = match root.at(&path[..length]) {
            None | Some(Value::Map(_)) => true,
            Some(Value::List(items)) => {
                items.is_empty()
                    || path[length].parse().is_ok_and(|index: usize| index < items.len())
            }
            Some(scalar) => scalar.as_str() == Some(""),
        };
        if !fits {
            return Err(invalid(path[..length].join("."), Expected::Map));
        }
    }
    Ok(())
}

fn parse_value(key: &str, path: &[String], typed: &str) -> Result<Value> {
    let from_end = |back: usize| path.iter().rev().nth(back).map_or("", String::as_str);
    let is_model_map = path == ["model"] && typed.starts_with('{');
    let holds_texts = TEXT_MAPS.contains(&from_end(1))
        || ["client_cert", "identity_header"].contains(&from_end(1));
    if (TEXT_KEYS.contains(&from_end(0)) && !is_model_map) || holds_texts {
        return Ok(Value::text(typed));
    }
    let expected = match typed.trim_start().chars().next() {
        Some('[') => Expected::List,
        Some('{') => Expected::Map,
        _ => return Ok(Value::unquoted(typed)),
    };
    Document::parse(typed).map(|document| document.value).map_err(|_| invalid(key, expected))
}

/// Splits a dotted key. An existing key may itself hold dots, and so may a new server's name, which
/// then ends at the first known key of an entry.
fn split(root: &Value, key: &str) -> Result<Vec<String>> {
    let parts: Vec<&str> = key.split('.').collect();
    if parts.len() > DEPTH_LIMIT || parts.iter().any(|part| part.trim().is_empty()) {
        return Err(invalid("key", Expected::Name));
    }
    let mut path: Vec<String> = Vec::new();
    let mut rest = &parts[..];
    while !rest.is_empty() {
        let map = root.at(&path).and_then(Value::as_map);
        let is_there =
            |length: &usize| map.is_some_and(|map| map.contains_key(&rest[..*length].join(".")));
        let length = (1..=rest.len()).rev().find(is_there).unwrap_or_else(|| match &path[..] {
            [section] if section == SECTION => {
                (1..rest.len()).find(|at| ENTRY_KEYS.contains(&rest[*at])).unwrap_or(1)
            }
            [.., parent] if TEXT_MAPS.contains(&parent.as_str()) => rest.len(),
            _ => 1,
        });
        path.push(rest[..length].join("."));
        rest = &rest[length..];
    }
    Ok(path)
}
