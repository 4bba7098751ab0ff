//! Masks the literal secrets of a config value for display, and restores them when it is saved.

use hermes_protocol::{MASK, Problem};
use hermes_secrets::{CERT_PASSWORD, CLIENT_SECRET, find_secrets, mask_text};

use crate::Result;
use crate::yaml::Value;

/// The location of a scalar in a config value.
#[derive(Clone, PartialEq)]
pub struct Location {
    /// The dotted keys that lead to it, without list positions.
    pub path: String,
    /// Its key, or in a list the flag before it, or a fixed name for places that always hold a
    /// secret.
    pub name: String,
}

/// Calls `action` on every scalar of `value`, which stands under the key `name`.
pub fn visit(value: &mut Value, name: &str, action: &mut impl FnMut(&Location, &mut Value)) {
    walk(value, &mut Location { path: name.to_owned(), name: name.to_owned() }, action);
}

/// Changes `location` in place and restores it, since a copy for each scalar would be slow for long
/// paths.
fn walk(
    value: &mut Value,
    location: &mut Location,
    action: &mut impl FnMut(&Location, &mut Value),
) {
    match value {
        Value::Map(map) => {
            let header = map.get("name").and_then(Value::as_str).map(str::to_owned);
            for (key, child) in map {
                let name = match (location.name.as_str(), key.as_str(), &header) {
                    ("oauth", "client_secret", _) if !child.is_null() => CLIENT_SECRET,
                    ("identity_header", "value", Some(header)) => header,
                    _ => key,
                };
                let dot = if location.path.is_empty() { "" } else { "." };
                let name = name.to_owned();
                let length = location.path.len();
                location.path.extend([dot, key.as_str()]);
                walk_as(name, child, location, action);
                location.path.truncate(length);
            }
        }
        Value::List(items) => {
            let mut flag = None;
            for (index, item) in items.iter_mut().enumerate() {
                let text = item.as_str().unwrap_or_default();
                let is_flag = text.starts_with('-') && !text.contains(['=', ' ']);
                let name = flag.take().filter(|_| !text.starts_with("--"));
                flag = is_flag.then(|| text.to_owned());
                let is_password = location.name == "client_cert" && index == 2 && !item.is_null();
                match is_password.then(|| CERT_PASSWORD.to_owned()).or(name) {
                    Some(name) => walk_as(name, item, location, action),
                    None => walk(item, location, action),
                }
            }
        }
        scalar => action(location, scalar),
    }
}

fn walk_as(
    name: String,
    value: &mut Value,
    location: &mut Location,
    action: &mut impl FnMut(&Location, &mut Value),
) {
    let outer = std::mem::replace(&mut location.name, name);
    walk(value, location, action);
    location.name = outer;
}

pub fn mask(value: &Value, name: &str) -> Value {
    let mut masked = value.clone();
    visit(&mut masked, name, &mut |location, scalar| {
        let text = mask_text(&location.name, scalar.as_str().unwrap_or_default());
        if scalar.as_str() != Some(&text) {
            *scalar = Value::Text(text);
        }
    });
    masked
}

/// Replaces the masks in `edited` with the secrets of `original` that they stood for.
pub fn unmask(edited: &mut Value, original: &Value) -> Result<()> {
    let mut hidden = Vec::new();
    visit(&mut original.clone(), "", &mut |location, scalar| {
        let masked = mask_text(&location.name, scalar.as_str().unwrap_or_default());
        if masked.contains(MASK) {
            hidden.push((location.clone(), masked, scalar.clone()));
        }
    });
    visit(edited, "", &mut |location, scalar| {
        let same = |(at, masked, _): &(Location, String, Value)| {
            at == location && scalar.as_str() == Some(masked)
        };
        if let Some(index) = hidden.iter().position(same) {
            *scalar = hidden.remove(index).2;
        }
    });
    // What is left was edited around its mask, as when a URL gets a new path.
    let mut secrets = Vec::new();
    for (location, _, scalar) in &hidden {
        let text = scalar.as_str().unwrap_or_default();
        for found in find_secrets(&location.name, text) {
            secrets.push((&location.path, found.label, &text[found.range]));
        }
    }
    let mut outcome = Ok(());
    visit(edited, "", &mut |location, scalar| {
        let Value::Text(text) = scalar else { return };
        for found in find_secrets(&location.name, text).into_iter().rev() {
            let mut fits = secrets.iter().filter(|(path, label, _)| {
                is_within(&location.path, path) && *label == found.label
            });
            if let (MASK, Some(only), None) = (&text[found.range.clone()], fits.next(), fits.next())
            {
                text.replace_range(found.range, only.2);
            }
        }
        if outcome.is_ok() {
            outcome = refuse_mask(&location.path, text);
        }
    });
    outcome
}

/// Fixing an entry can move a secret down a level, as from the list `env` to `env.TOKEN`.
fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Refuses a value that holds the mask, or the part of it that is left after a Backspace.
pub fn refuse_mask(key: &str, text: &str) -> Result<()> {
    if text.contains(&MASK[..MASK.len() / 4]) || (!text.is_empty() && MASK.contains(text)) {
        return Err(Problem::MaskedValue { key: key.to_owned() });
    }
    Ok(())
}
