//! Merges another program's servers into the config, in the same way as pasted ones.

use std::path::Path;

use hermes_config::edit::servers::{SECTION, secret_prefix, usable_name};
use hermes_config::edit::{servers, variable_name};
use hermes_config::masking::{mask, visit};
use hermes_config::server::{ALWAYS_ALLOW, ASK_WRITES};
use hermes_config::snapshot::Snapshot;
use hermes_config::text_file::{invalid_byte, unreadable};
use hermes_config::yaml::Value;
use hermes_config::{Result, ServerConfig, yaml};
use hermes_protocol::{ImportItem, ImportKind, ImportOutcome, Problem, ServerInput, SetupPlan};
use hermes_secrets::placeholder::{placeholder_spans, variable_names};

use super::apply::new_item;
use crate::candidate::plan;
use crate::import::ForeignServer;

/// The most folder names of its project that are added to a server's name to make it unique.
const NAME_DEPTH: usize = 4;

/// Adds each server that is new to `snapshot`.
pub(super) fn merge(snapshot: &mut Snapshot, found: &[ForeignServer]) -> Vec<ImportItem> {
    let mut items: Vec<ImportItem> = Vec::new();
    for server in found {
        // An earlier import may have given it a longer name, because of other servers with its
        // name.
        let mut names = (0..=NAME_DEPTH).map(|depth| name_at(server, depth));
        let present = names.find(|name| is_present(snapshot, server, name));
        let name = present.clone().unwrap_or_else(|| distinct_name(server, found));
        let shown_name = if name.is_empty() { &server.name } else { &name };
        let mut item = new_item(ImportKind::Server, shown_name, &server.from);
        item.outcome = ImportOutcome::Present;
        match saved(snapshot, server, &name) {
            Err(problem) => item.outcome = ImportOutcome::Skipped { problem },
            Ok(after) => {
                let entry = after.root.at(&[SECTION, &name]).cloned().unwrap_or_default();
                let config = ServerConfig::read(&name, &entry, &after);
                item.detail = detail_of(&entry);
                if present.is_none() && servers::entry(&snapshot.root, &name).is_ok() {
                    item.outcome =
                        ImportOutcome::Skipped { problem: Problem::ServerExists { name } };
                } else if present.is_none() {
                    item.outcome = ImportOutcome::New;
                    item.variables = moved_variables(server, &entry, &after);
                    let off = (!config.enabled).then_some(Problem::ImportedSwitchedOff);
                    item.notes = off.into_iter().chain(server.notes.clone()).collect();
                    item.notes.extend(unset_variables(&entry, &after));
                    *snapshot = after;
                }
            }
        }
        // One server is often in several files.
        let is_listed = |it: &ImportItem| {
            it.name == item.name && !matches!(it.outcome, ImportOutcome::Skipped { .. })
        };
        if present.is_none() || !items.iter().any(is_listed) {
            items.push(item);
        }
    }
    items
}

/// The parts of an entry that decide what runs, or what is sent where.
fn detail_of(entry: &Value) -> String {
    let SetupPlan { command, url, env, headers, settings, .. } = plan::of(&mask(entry, ""), &[]);
    let folder = settings.into_iter().filter(|line| line.starts_with("cwd:"));
    let lines = [command, url].into_iter().chain(env).chain(headers).chain(folder);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The server's name, followed by the last `depth` folders of its project.
fn name_at(server: &ForeignServer, depth: usize) -> String {
    let folders: Vec<_> = server.project.iter().flat_map(|path| path.iter()).collect();
    let folders =
        folders[folders.len().saturating_sub(depth)..].iter().map(|it| it.to_string_lossy());
    usable_name(&folders.fold(server.name.clone(), |name, folder| format!("{name} {folder}")))
}

/// The name depends only on the other program's files, so every import gives the same one.
fn distinct_name(server: &ForeignServer, found: &[ForeignServer]) -> String {
    let same_name: Vec<_> = found
        .iter()
        .filter(|other| other.project != server.project && other.refusal.is_none())
        .filter(|other| name_at(other, 0) == name_at(server, 0))
        .filter(|other| comparable_form(&other.entry) != comparable_form(&server.entry))
        .collect();
    let is_distinct =
        |depth: &usize| same_name.iter().all(|it| name_at(it, *depth) != name_at(server, *depth));
    name_at(server, (0..NAME_DEPTH).find(is_distinct).unwrap_or(NAME_DEPTH))
}

/// The config as it would be with `server` saved as `name`, replacing any entry of that name.
fn saved(snapshot: &Snapshot, server: &ForeignServer, name: &str) -> Result<Snapshot> {
    if let Some(problem) = &server.refusal {
        return Err(problem.clone());
    }
    let mut pasted = Value::Null;
    let entry = pasted.slot_at(&["mcpServers", name]);
    entry.clone_from(&server.entry);
    for text in entry.texts_mut() {
        for (id, default) in &server.input_defaults {
            let variable = variable_name(&secret_prefix(name), id);
            *text =
                text.replace(&format!("${{input:{id}}}"), &format!("${{{variable}:-{default}}}"));
        }
    }
    let text = yaml::to_text(&pasted);
    if server.name.chars().chain(text.chars()).any(|c| invalid_byte(c).is_some()) {
        return Err(unreadable(&server.from, "this entry is not UTF-8; save the file as UTF-8"));
    }
    let mut after = snapshot.clone();
    after.root.remove_at(&[SECTION, name]);
    // The other programs ask before a tool runs, too.
    let input = ServerInput::Text { text, name: String::new(), ask_writes: true };
    servers::save(&mut after, &input, None, "")?;
    Ok(after)
}

fn is_present(snapshot: &Snapshot, server: &ForeignServer, name: &str) -> bool {
    let filled = |snapshot: &Snapshot| {
        let mut entry = comparable_form(snapshot.root.at(&[SECTION, name])?);
        visit(&mut entry, "", &mut |_, scalar| {
            let mut text = scalar.as_str().unwrap_or_default().to_owned();
            for span in placeholder_spans(&text).into_iter().rev() {
                let variable = variable_names(&text[span.clone()]).next();
                if let Some(value) = variable.and_then(|it| snapshot.variables.file.get(it)) {
                    text.replace_range(span, value);
                }
            }
            *scalar = Value::Text(text);
        });
        Some(entry)
    };
    filled(snapshot).is_some_and(|ours| {
        saved(snapshot, server, name).is_ok_and(|after| filled(&after) == Some(ours))
    })
}

/// An entry without its empty values, and without the keys that a switch, an approval or a sign-in
/// changes in Hermes.
fn comparable_form(entry: &Value) -> Value {
    let mut entry = entry.clone();
    for key in [ASK_WRITES, ALWAYS_ALLOW] {
        entry.remove_at(&["tools", key]);
    }
    let counts = |(key, value): &(&String, &Value)| match key.as_str() {
        "enabled" | "auth" => value.as_map().is_some(),
        "args" | "env" | "headers" => !value.scalars().is_empty(),
        "tools" => **value != Value::empty_map(),
        "type" => value.is_word("sse"),
        _ => true,
    };
    Value::Map(entry.entries().filter(counts).map(|(key, it)| (key.clone(), it.clone())).collect())
}

fn moved_variables(server: &ForeignServer, entry: &Value, after: &Snapshot) -> Vec<String> {
    let theirs: Vec<_> = server.entry.scalars().into_iter().flat_map(variable_names).collect();
    let named: Vec<_> = entry.scalars().into_iter().flat_map(variable_names).collect();
    let in_file = after.variables.file.keys().map(String::as_str);
    in_file.filter(|it| named.contains(it) && !theirs.contains(it)).map(Into::into).collect()
}

fn unset_variables(entry: &Value, after: &Snapshot) -> Vec<Problem> {
    let mut unset = Vec::new();
    for text in entry.scalars() {
        for span in placeholder_spans(text) {
            let problem = after.variables.resolve(&text[span], Some(Path::new(""))).err();
            unset.extend(problem.filter(|problem| !unset.contains(problem)));
        }
    }
    unset
}
