//! Finds the declarations that apply to a path of the file.

use hermes_protocol::{Expected, Problem};
use indexmap::IndexMap;

use super::{AnyKey, Fields, TABLES, Table, declared_value};
use crate::snapshot::Snapshot;
use crate::toolsets::{CRON_PLATFORM, DESKTOP_PLATFORM, WEBHOOK_PLATFORM};
use crate::yaml::Value;
use crate::{Platform, Result, invalid};

const TASKS: [&str; 4] = ["vision", "compression", "goal_judge", "title_generation"];
/// These blocks may also be written as the single value of their main key.
const SHORT_FORMS: [&[&str]; 2] = [&["model"], &["tools", "tool_search"]];

/// One place where a key may stand, under one of its names.
struct Declared {
    table: &'static Table,
    block: &'static str,
    name: &'static str,
    key: &'static dyn AnyKey,
}

impl Declared {
    fn parts(&self) -> impl Iterator<Item = &'static str> + use<> {
        parts(self.block).chain(parts(self.name))
    }
}

fn parts(dotted: &'static str) -> impl Iterator<Item = &'static str> {
    dotted.split_terminator('.')
}

/// Whether `path` agrees with a declared path, as far as both go.
fn agrees(declared: impl Iterator<Item = &'static str>, path: &[&str]) -> bool {
    declared.zip(path).all(|(part, &name)| match part {
        "NAME" => true,
        "GROUPS" => path
            .iter()
            .find_map(|it| Platform::named(it))
            .is_some_and(|app| app.info().groups_key == name),
        "TASK" => TASKS.contains(&name),
        "APP" => Platform::named(name).is_some(),
        "PLATFORM" => {
            [DESKTOP_PLATFORM, CRON_PLATFORM, WEBHOOK_PLATFORM].contains(&name)
                || Platform::ALL.iter().any(|app| app.key() == name)
        }
        _ => part == name,
    })
}

/// The keys that stand at `path`, above it or below it.
fn along(path: &[&str]) -> impl Iterator<Item = Declared> {
    let blocks = TABLES.iter().flat_map(|table| table.blocks.iter().map(|block| (*table, *block)));
    blocks
        .filter(move |(_, block)| agrees(parts(block), path))
        .flat_map(|(table, block)| {
            table.keys.iter().flat_map(move |&key| {
                key.info().names.iter().map(move |&name| Declared { table, block, name, key })
            })
        })
        .filter(move |declared| agrees(declared.parts(), path))
}

fn exactly_at(path: &[&str]) -> impl Iterator<Item = Declared> {
    along(path).filter(move |declared| declared.parts().count() == path.len())
}

/// Whether anything at or below `path` is read.
pub(crate) fn is_known(path: &[&str]) -> bool {
    along(path).next().is_some()
}

/// The names of the keys and blocks that are directly under `path`, in our own spelling.
pub(crate) fn children(path: &[&str]) -> Vec<&'static str> {
    outline(path).into_keys().collect()
}

/// The same, each with the names that are directly under it.
pub(crate) fn outline(path: &[&str]) -> IndexMap<&'static str, Vec<&'static str>> {
    let is_ours = |it: &Declared| it.name == it.key.info().names[0] || it.name.contains('.');
    let mut outline = IndexMap::<_, Vec<_>>::new();
    for declared in along(path).filter(is_ours) {
        let mut below = declared.parts().skip(path.len());
        if let Some(name) = below.next() {
            outline.entry(name).or_default().extend(below.next());
        }
    }
    outline
}

/// A key in a named entry, such as a server's, has a default only if that entry is in `root`.
pub(crate) fn default_at(root: &Value, path: &[&str]) -> Option<Value> {
    let has_entry = |declared: &Declared| {
        let name = declared.parts().position(|part| part == "NAME");
        name.is_none_or(|index| root.at(&path[..=index]).is_some())
    };
    exactly_at(path).filter(has_entry).find_map(|it| it.key.info().default).map(declared_value)
}

/// The values that a key takes, such as "auto, light or dark", where its problem does not say them.
/// `key` is as the problem names it, so that of a server starts below the server's name.
pub fn allowed_values(key: &str) -> Option<&'static str> {
    let in_entry: Vec<&str> = ["mcp_servers", "NAME"].into_iter().chain(key.split('.')).collect();
    let mut found = exactly_at(&in_entry[2..]).chain(exactly_at(&in_entry));
    found.find_map(|declared| declared.key.info().allowed)
}

/// Checks the keys that hold the value at `path`, and every key inside that value.
pub(crate) fn check_written(snapshot: &Snapshot, path: &[&str]) -> Result<()> {
    (1..path.len()).try_for_each(|length| check_at(snapshot, &path[..length]))?;
    check_tree(snapshot, path)
}

fn check_tree(snapshot: &Snapshot, path: &[&str]) -> Result<()> {
    check_at(snapshot, path)?;
    let Some(value) = snapshot.root.at(path).filter(|_| !children(path).is_empty()) else {
        return Ok(());
    };
    let takes_scalar = SHORT_FORMS.contains(&path) || exactly_at(path).next().is_some();
    let names: Vec<String> = match value {
        Value::Map(map) => map.keys().cloned().collect(),
        Value::List(items) if items.is_empty() || path == ["custom_providers"] => {
            (0..items.len()).map(|index| index.to_string()).collect()
        }
        _ if takes_scalar || value.is_word("") => Vec::new(),
        _ => return Err(invalid(path.join("."), Expected::Map)),
    };
    names.iter().try_for_each(|name| check_tree(snapshot, &[path, &[name.as_str()]].concat()))
}

fn check_at(snapshot: &Snapshot, path: &[&str]) -> Result<()> {
    let Some(value) = snapshot.root.at(path) else { return Ok(()) };
    for declared in exactly_at(path).filter(|it| !(it.table.skips_blank && value.is_word(""))) {
        let (block, name) = path.split_at(parts(declared.block).count());
        match declared.key.check(&Fields::at(snapshot, block), &name.join(".")) {
            // A variable or another key that is still missing can be set next.
            Err(Problem::VariableUnset { .. } | Problem::KeyUnset { .. }) => {}
            checked => checked?,
        }
    }
    Ok(())
}
