//! Hides the literal secrets of a value on the way out, and puts them back on the way in.

use hermes_protocol::{MASK, Problem};

use super::detect::{CERT_PASSWORD, CLIENT_SECRET};
use super::find_secrets;
use crate::Result;
use crate::yaml::Value;

/// Where a scalar stands.
#[derive(Clone, PartialEq)]
pub(crate) struct Site {
    /// The dotted keys that lead to it, without list positions.
    pub path: String,
    /// What it is called: its key, in a list the flag before it, or what its place makes it.
    pub name: String,
}

/// Calls `action` on every scalar of `value`, which stands under the key `name`.
pub(crate) fn visit(value: &mut Value, name: &str, action: &mut impl FnMut(&Site, &mut Value)) {
    walk(value, &mut Site { path: name.to_owned(), name: name.to_owned() }, action);
}

/// Leaves `site` as it found it. A copy for each scalar would cost the length of its path.
fn walk(value: &mut Value, site: &mut Site, action: &mut impl FnMut(&Site, &mut Value)) {
    match value {
        Value::Map(map) => {
            let header = map.get("name").and_then(Value::as_str).map(str::to_owned);
            for (key, child) in map {
                let name = match (site.name.as_str(), key.as_str(), &header) {
                    ("oauth", "client_secret", _) if !child.is_null() => CLIENT_SECRET,
                    ("identity_header", "value", Some(header)) => header,
                    _ => key,
                };
                let dot = if site.path.is_empty() { "" } else { "." };
                let (name, length) = (name.to_owned(), site.path.len());
                site.path.extend([dot, key.as_str()]);
                walk_as(name, child, site, action);
                site.path.truncate(length);
            }
        }
        Value::List(items) => {
            let mut flag = None;
            for (index, item) in items.iter_mut().enumerate() {
                let text = item.as_str().unwrap_or_default();
                let is_flag = text.starts_with('-') && !text.contains(['=', ' ']);
                let name = flag.take().filter(|_| !text.starts_with("--"));
                flag = is_flag.then(|| text.to_owned());
                let is_password = site.name == "client_cert" && index == 2 && !item.is_null();
                match is_password.then(|| CERT_PASSWORD.to_owned()).or(name) {
                    Some(name) => walk_as(name, item, site, action),
                    None => walk(item, site, action),
                }
            }
        }
        scalar => action(site, scalar),
    }
}

fn walk_as(
    name: String,
    value: &mut Value,
    site: &mut Site,
    action: &mut impl FnMut(&Site, &mut Value),
) {
    let outer = std::mem::replace(&mut site.name, name);
    walk(value, site, action);
    site.name = outer;
}

pub(crate) fn mask_text(name: &str, text: &str) -> String {
    let mut masked = text.to_owned();
    for found in find_secrets(name, text).into_iter().rev() {
        masked.replace_range(found.range, MASK);
    }
    masked
}

pub(crate) fn mask(value: &Value, name: &str) -> Value {
    let mut masked = value.clone();
    visit(&mut masked, name, &mut |site, scalar| {
        let text = mask_text(&site.name, scalar.as_str().unwrap_or_default());
        if scalar.as_str() != Some(&text) {
            *scalar = Value::Text(text);
        }
    });
    masked
}

/// Replaces the masks in `edited` with the secrets of `original` that they stood for.
pub(crate) fn unmask(edited: &mut Value, original: &Value) -> Result<()> {
    let mut hidden = Vec::new();
    visit(&mut original.clone(), "", &mut |site, scalar| {
        let masked = mask_text(&site.name, scalar.as_str().unwrap_or_default());
        if masked.contains(MASK) {
            hidden.push((site.clone(), masked, scalar.clone()));
        }
    });
    visit(edited, "", &mut |site, scalar| {
        let same =
            |(at, masked, _): &(Site, String, Value)| at == site && scalar.as_str() == Some(masked);
        if let Some(index) = hidden.iter().position(same) {
            *scalar = hidden.remove(index).2;
        }
    });
    // What is left was edited around its mask, as when a URL gets a new path.
    let mut secrets = Vec::new();
    for (site, _, scalar) in &hidden {
        let text = scalar.as_str().unwrap_or_default();
        for found in find_secrets(&site.name, text) {
            secrets.push((&site.path, found.label, &text[found.range]));
        }
    }
    let mut outcome = Ok(());
    visit(edited, "", &mut |site, scalar| {
        let Value::Text(text) = scalar else { return };
        for found in find_secrets(&site.name, text).into_iter().rev() {
            let mut fits = secrets
                .iter()
                .filter(|(path, label, _)| is_within(&site.path, path) && *label == found.label);
            if let (MASK, Some(only), None) = (&text[found.range.clone()], fits.next(), fits.next())
            {
                text.replace_range(found.range, only.2);
            }
        }
        if outcome.is_ok() {
            outcome = refuse_mask(&site.path, text);
        }
    });
    outcome
}

/// Mending an entry can move a secret down a level, as from the list `env` to `env.TOKEN`.
fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Part of a mask counts too: it is what a Backspace leaves.
pub(crate) fn refuse_mask(key: &str, text: &str) -> Result<()> {
    if text.contains(&MASK[..MASK.len() / 4]) || (!text.is_empty() && MASK.contains(text)) {
        return Err(Problem::MaskedValue { key: key.to_owned() });
    }
    Ok(())
}
