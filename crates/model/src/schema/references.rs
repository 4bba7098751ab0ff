//! Replaces each `$ref` with what it points to. Nothing outside the schema is ever read.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::node::{self, MAX_DEPTH};
use super::{Dialect, unions};

/// The longest chain of references that is followed.
const MAX_REFERENCE_CHAIN: usize = 8;
/// The most that inlining may add to one schema. A few references can expand to gigabytes.
const MAX_ADDED_BYTES: usize = 64 << 10;

/// Whether every reference leads to a subschema, in a form that the provider follows.
pub fn can_stay(root: &Value, dialect: Dialect) -> bool {
    let mut copy = root.clone();
    let mut unread = vec![&mut copy];
    while let Some(schema) = unread.pop() {
        let Some(node) = schema.as_object_mut() else { continue };
        if let Some(reference) = node.get("$ref").and_then(Value::as_str)
            && !(dialect.follows(reference) && target(root, reference).is_some())
        {
            return false;
        }
        unread.extend(node::children(node));
    }
    true
}

/// Follows the longest chains that fit, so that every property keeps its upper levels.
pub fn inlined(root: &Value) -> Value {
    let attempt = |hops| {
        let mut inliner = Inliner { root, hops, open: Vec::new(), bytes_left: MAX_ADDED_BYTES };
        let mut schema = root.clone();
        inliner.inline(&mut schema, 0).map(|()| schema)
    };
    (0..=MAX_REFERENCE_CHAIN).rev().find_map(attempt).expect("following no reference takes no room")
}

fn target<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let pointer = percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
    root.pointer(&pointer).filter(|target| target.is_object())
}

struct Inliner<'a> {
    root: &'a Value,
    hops: usize,
    /// The targets that are being inlined; meeting one again is recursion.
    open: Vec<&'a Value>,
    bytes_left: usize,
}

impl Inliner<'_> {
    /// Returns `None` when the limit on added bytes is reached.
    fn inline(&mut self, schema: &mut Value, level: usize) -> Option<()> {
        let Some(node) = schema.as_object_mut().filter(|_| level < MAX_DEPTH) else {
            return Some(());
        };
        node.retain(|keyword, _| keyword != "$defs" && keyword != "definitions");
        let reference = node.shift_remove("$ref");
        node::children(node).try_for_each(|child| self.inline(child, level + 1))?;
        let Some(target) = reference.and_then(|to| target(self.root, to.as_str()?)) else {
            return Some(());
        };
        if self.open.len() == self.hops || self.open.iter().any(|open| std::ptr::eq(*open, target))
        {
            if let Some(name) = target["type"].as_str().filter(|name| name.len() <= "integer".len())
            {
                node.entry("type").or_insert(name.into());
            }
            return Some(());
        }
        self.bytes_left = self.bytes_left.checked_sub(target.to_string().len())?;
        let mut copy = target.clone();
        self.open.push(target);
        self.inline(&mut copy, level)?;
        self.open.pop();
        if let Some(copy) = copy.as_object_mut() {
            copy.retain(|keyword, _| keyword != "$id" && keyword != "$schema");
        }
        unions::absorb(node, copy);
        Some(())
    }
}
