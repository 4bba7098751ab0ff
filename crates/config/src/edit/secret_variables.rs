//! Moves typed secrets to `.env`, and removes variables that are no longer used.

use std::collections::BTreeSet;

use hermes_secrets::{
    FoundSecret, find_secrets,
    placeholder::{has_placeholder, reference, rename_variable, variable_names},
};

use crate::masking::visit;
use crate::snapshot::Snapshot;
use crate::yaml::Value;

/// Puts `entry` at `path`, with each secret that is new replaced by a variable whose name starts
/// with `prefix`. The values at the dotted keys in `flagged` are secrets whatever they look like.
pub fn store_secrets(
    snapshot: &mut Snapshot,
    path: &[String],
    mut entry: Value,
    prefix: &str,
    flagged: &[String],
) {
    let mut old = std::mem::replace(snapshot.root.slot_at(path), entry.clone());
    let released: Vec<String> = named_variables(&old).map(str::to_owned).collect();
    let mut unchanged = Vec::new();
    visit(&mut old, "", &mut |location, scalar| unchanged.push((location.clone(), scalar.clone())));
    let mut taken: Vec<String> = named_variables(&snapshot.root).map(str::to_owned).collect();
    let variables = &mut snapshot.variables;
    visit(&mut entry, "", &mut |location, scalar| {
        let mut text = scalar.as_str().unwrap_or_default().to_owned();
        let is_flagged = flagged.contains(&location.path);
        if !is_flagged && unchanged.iter().any(|(at, value)| at == location && value == scalar) {
            return;
        }
        let mut secrets = find_secrets(&location.name, &text);
        let is_found_whole = secrets.iter().any(|found| found.label == location.name);
        if is_flagged && !is_found_whole && !text.is_empty() && !has_placeholder(&text) {
            secrets = vec![FoundSecret { range: 0..text.len(), label: location.name.clone() }];
        }
        for FoundSecret { range, label } in secrets.into_iter().rev() {
            let value = &text[range.clone()];
            let wanted = variable_name(prefix, &label);
            let is_free = |name: &String| match variables.get(name) {
                Some(held) if held == value && variables.file.contains_key(name) => true,
                // The old entry's variable may take the new value, if nothing else names it.
                Some(_) => released.contains(name) && !taken.contains(name),
                None => !taken.contains(name),
            };
            let name = first_free(&wanted, is_free);
            variables.file.insert(name.clone(), value.to_owned());
            text.replace_range(range, &reference(&name));
            *scalar = Value::text(&text);
            taken.push(name);
        }
    });
    *snapshot.root.slot_at(path) = entry;
}

/// Drops the variables under `prefix` that `removed` named and nothing else does.
pub(crate) fn remove_unused_variables(
    snapshot: &mut Snapshot,
    removed: &Value,
    prefix: &str,
    config_text: &str,
) {
    let kept = names_in_use(snapshot, config_text);
    for name in named_variables(removed) {
        if name.starts_with(prefix) && !kept.contains(name) {
            snapshot.variables.file.remove(name);
        }
    }
}

/// Renames the variables that only the entry at `path` uses to the new prefix, there and in
/// `successor`, so that they are still recognised as that server's.
pub(super) fn move_variables(
    snapshot: &mut Snapshot,
    path: &[String],
    successor: &mut Value,
    (old_prefix, prefix): (&str, &str),
    config_text: &str,
) {
    let mut entry = std::mem::take(snapshot.root.slot_at(path));
    let shared = names_in_use(snapshot, config_text);
    let own: BTreeSet<String> =
        entry.scalars().into_iter().flat_map(variable_names).map(str::to_owned).collect();
    for old in own.difference(&shared) {
        let Some(label) = old.strip_prefix(old_prefix) else { continue };
        let Some(value) = snapshot.variables.file.remove(old) else { continue };
        let new = first_free(&format!("{prefix}{label}"), |name| {
            snapshot.variables.get(name).is_none() && !shared.contains(name) && !own.contains(name)
        });
        for text in entry.texts_mut().into_iter().chain(successor.texts_mut()) {
            *text = rename_variable(text, old, &new);
        }
        snapshot.variables.file.insert(new, value);
    }
    *snapshot.root.slot_at(path) = entry;
}

/// An entry that is commented out in `config_text` still counts as naming a variable.
fn names_in_use(snapshot: &Snapshot, config_text: &str) -> BTreeSet<String> {
    let comments = config_text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let values = snapshot.variables.file.values().map(String::as_str);
    named_variables(&snapshot.root)
        .chain(comments.chain(values).flat_map(variable_names))
        .map(str::to_owned)
        .collect()
}

/// `wanted`, or else `wanted` with a number.
fn first_free(wanted: &str, is_free: impl FnMut(&String) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

/// The variables named in placeholders, and whole values, since `key_env` holds a bare name.
fn named_variables(value: &Value) -> impl Iterator<Item = &str> {
    value.scalars().into_iter().flat_map(|text| variable_names(text).chain([text]))
}

/// `["mcp", "my-server"]` gives `MCP_MY_SERVER_`.
pub fn variable_prefix(parts: &[&str]) -> String {
    let words = parts.iter().flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(|word| word.to_ascii_uppercase() + "_").collect()
}

pub fn variable_name(prefix: &str, label: &str) -> String {
    let name = variable_prefix(&[prefix, label]);
    let name = name.trim_end_matches('_');
    if name.starts_with(char::is_alphabetic) && name.len() >= prefix.len() {
        name.to_owned()
    } else {
        variable_prefix(&[if prefix.starts_with(char::is_alphabetic) { prefix } else { "" }])
            + "SECRET"
    }
}
