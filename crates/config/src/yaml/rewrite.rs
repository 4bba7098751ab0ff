//! Turns a YAML text into one with a wanted value, changing as few bytes as it can.
//!
//! Each step fixes the first difference and parses again. So an entry that a change reached
//! through an anchor shows up as the next difference, and is put back; and the only text ever
//! returned is one that was just read as the wanted value.

use std::collections::HashSet;

use super::render::{self, Layout};
use super::splice::{Place, Source, Splice};
use super::tree::{Document, Node, Shape};
use super::{Map, Value};
use crate::text_file::newline;

const STEP_LIMIT: usize = 1000;
/// The limit over all steps, so that a large file whose steps undo each other fails quickly.
const PARSED_BYTES_LIMIT: usize = 64 << 20;
/// A list that differs over a longer stretch than this is written afresh.
const MAX_LIST_DIFFERENCE: usize = 64;

/// `None` when the text is laid out in a way that cannot be edited safely.
pub fn rewrite(text: &str, wanted: &Value) -> Option<String> {
    let mut text = text.to_owned();
    let mut bytes_left = PARSED_BYTES_LIMIT;
    for _ in 0..STEP_LIMIT {
        bytes_left = bytes_left.checked_sub(text.len())?;
        let document = Document::parse(&text).ok()?;
        if document.value == *wanted {
            return Some(text);
        }
        let source = source(&text, &document.root);
        let splice = next_splice(&source, &document.root, Place::Root, &document.value, wanted)?;
        let splice = inline_orphaned_alias(&document, &splice).unwrap_or(splice);
        text.get(splice.range.clone())?;
        text.replace_range(splice.range, &splice.text);
    }
    None
}

fn source<'a>(text: &'a str, root: &Node) -> Source<'a> {
    let mut source = Source { text, layout: Layout { newline: newline(text), indent: 2 } };
    let indent = root.children.iter().find_map(|section| {
        let first = section.node.children.first().filter(|child| child.key.is_some())?;
        let indent = source.column(first.start).checked_sub(source.column(section.start))?;
        (section.node.shape == Shape::Block && indent > 0).then_some(indent)
    });
    source.layout.indent = indent.unwrap_or(2);
    source
}

/// An alias whose anchor the splice would delete must first be replaced by its value.
fn inline_orphaned_alias(document: &Document, splice: &Splice) -> Option<Splice> {
    document.aliases.iter().find_map(|(span, id)| {
        let anchor = document.anchors.get(id)?;
        let is_orphan = splice.range.contains(&anchor.start) && span.start >= splice.range.end;
        is_orphan.then(|| Splice::new(span.clone(), render::flow(&anchor.value)))
    })
}

fn next_splice(
    source: &Source,
    node: &Node,
    place: Place,
    now: &Value,
    wanted: &Value,
) -> Option<Splice> {
    let has_children = !node.children.is_empty();
    match (now, wanted) {
        (Value::Map(now), Value::Map(wanted)) if has_children && !wanted.is_empty() => {
            next_map_splice(source, node, now, wanted)
        }
        (Value::Map(now), Value::Map(wanted))
            if matches!(node.shape, Shape::Alias(_))
                && now.keys().all(|key| wanted.contains_key(key)) =>
        {
            let alias = &source.text[node.span.clone()];
            Some(Splice::new(node.span.clone(), format!("{{<<: {alias}}}")))
        }
        (Value::List(now), Value::List(items))
            if has_children
                && !items.is_empty()
                && differing_length(now, items) <= MAX_LIST_DIFFERENCE =>
        {
            next_list_splice(source, node, now, items)
        }
        _ => Some(source.replace(node, place, wanted)),
    }
}

fn next_map_splice(source: &Source, node: &Node, now: &Map, wanted: &Map) -> Option<Splice> {
    let mut written = HashSet::new();
    let mut merge = None;
    let mut unwanted = None;
    for (index, child) in node.children.iter().enumerate() {
        let key = child.key.as_ref()?;
        if key.merges {
            merge = Some(index);
            continue;
        }
        let value = now.get(&key.name)?;
        let successor =
            wanted.get_index(written.len()).filter(|(name, _)| !now.contains_key(*name));
        match (wanted.get(&key.name), successor) {
            (Some(target), _) if target != value => {
                let place = Place::In { parent: node, child };
                return next_splice(source, &child.node, place, value, target);
            }
            (Some(_), _) => {}
            // A new key in an old key's position is a rename, and the comments inside stay.
            (None, Some((name, _))) => {
                return Some(Splice::new(key.span.clone(), render::string(name)));
            }
            (None, None) => unwanted = unwanted.or(Some(index)),
        }
        written.insert(&key.name);
    }
    // A merged key cannot be removed by itself. The other merged keys are written out first, and
    // then the whole merge is removed.
    let drops_merge = now.keys().any(|key| !wanted.contains_key(key) && !written.contains(&key));
    let missing: Map = wanted
        .iter()
        .filter(|(key, value)| {
            !written.contains(key) && (drops_merge || now.get(*key) != Some(value))
        })
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    if !missing.is_empty() {
        return Some(source.insert(node, node.children.len(), &Value::Map(missing)));
    }
    let index = unwanted.or(merge)?;
    Some(source.remove(node, index..index + 1))
}

fn next_list_splice(
    source: &Source,
    node: &Node,
    now: &[Value],
    wanted: &[Value],
) -> Option<Splice> {
    let at = common_start(now, wanted);
    // How many items of the longer list to pass over before it meets the shorter one again.
    let run = |long: &[Value], short: &[Value]| {
        let surplus = long.len() - short.len();
        (1..surplus).find(|run| long.get(at + run) == short.get(at)).unwrap_or(surplus)
    };
    if now.len() > wanted.len() {
        return Some(source.remove(node, at..at + run(now, wanted)));
    }
    if now.len() < wanted.len() {
        let added = Value::List(wanted[at..at + run(wanted, now)].to_vec());
        return Some(source.insert(node, at, &added));
    }
    let child = node.children.get(at)?;
    next_splice(source, &child.node, Place::In { parent: node, child }, &now[at], &wanted[at])
}

fn common_start(a: &[Value], b: &[Value]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// The length of the shorter list without the start and the end that both share.
fn differing_length(a: &[Value], b: &[Value]) -> usize {
    let common_end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    a.len().min(b.len()).saturating_sub(common_start(a, b) + common_end)
}
