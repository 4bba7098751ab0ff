//! Gemini and Kimi each take a small part of JSON Schema, in which a node has either one `type`
//! or an `anyOf`.

use serde_json::{Value, json};

use super::node::{self, Node};
use super::{Dialect, quirks, unions};
use crate::json::{items, text};

const NOTES: &[&str] = &["description", "title", "default"];
/// Rules that move to the description where they cannot be kept.
const DESCRIBED_KEYWORDS: &[&str] = &[
    "enum",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "uniqueItems",
];

pub fn confine(node: &mut Node, dialect: Dialect) {
    while reshape(node, dialect) {}
    if node.get("type").is_some_and(|name| name == "array") {
        let tuple = node::take_list(node, "prefixItems");
        if !tuple.is_empty() {
            node.insert("items".into(), json!({"anyOf": tuple}));
        }
        node.entry("items").or_insert(json!({}));
    }
    let kind = node.get("type").map_or("", text).to_owned();
    let refused = node.iter().filter(|(keyword, value)| !takes(dialect, &kind, keyword, value));
    let refused: Vec<_> = refused.map(|(keyword, _)| keyword.clone()).collect();
    for keyword in refused.iter().filter(|keyword| DESCRIBED_KEYWORDS.contains(&keyword.as_str())) {
        node::describe_keyword(node, keyword);
    }
    node.retain(|keyword, value| takes(dialect, &kind, keyword, value));
    node::require_only_properties(node);
    for (keyword, value) in node.iter_mut() {
        for child in node::subschemas(keyword, value).into_iter().filter_map(Value::as_object_mut) {
            if keyword != "additionalProperties" || !child.is_empty() {
                confine(child, dialect);
            }
        }
    }
}

/// One step towards a single `type` or an `anyOf`. True if the node needs another.
fn reshape(node: &mut Node, dialect: Dialect) -> bool {
    unions::absorb_all_of(node);
    if node.contains_key("properties") {
        unions::flatten(node);
    }
    quirks::replace_booleans(node);
    if let Some(only) = node.shift_remove("const") {
        node.insert("enum".into(), json!([only]));
    }
    let mut branches = node::take_list(node, "anyOf");
    branches.extend(node::take_list(node, "oneOf"));
    let types: Vec<String> = node::types(node).into_iter().map(Into::into).collect();
    match &types[..] {
        [name] if branches.is_empty() || node.contains_key("items") => {
            node.insert("type".into(), name.as_str().into());
            return false;
        }
        [name] => branches.iter_mut().filter_map(Value::as_object_mut).for_each(|branch| {
            branch.entry("type").or_insert(name.as_str().into());
        }),
        _ if !branches.is_empty() => {}
        [] => match node::implied_type(node) {
            Some(name) => {
                node.insert("type".into(), name.into());
                return false;
            }
            None => branches = any_value(),
        },
        _ => branches = split_by_type(node, &types),
    }
    node.shift_remove("type");
    let is_null = |branch: &Value| branch["type"] == "null";
    if dialect == Dialect::Gemini && branches.iter().any(is_null) && !branches.iter().all(is_null) {
        branches.retain(|branch| !is_null(branch));
        node.insert("nullable".into(), true.into());
    }
    if branches.len() > 1 {
        node.insert("anyOf".into(), branches.into());
        return false;
    }
    branches.into_iter().for_each(|only| unions::absorb(node, only));
    true
}

/// Neither Gemini nor Kimi has a schema for "any value", so the types are listed.
fn any_value() -> Vec<Value> {
    let plain = ["string", "number", "boolean", "object"].map(|name| json!({"type": name}));
    let list = json!({"type": "array", "items": {"anyOf": plain}});
    plain.into_iter().chain([list]).collect()
}

/// Each rule moves to the first branch that it applies to, so nothing is copied.
fn split_by_type(node: &mut Node, types: &[String]) -> Vec<Value> {
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    let branch = |name: &String| {
        let mut branch = json!({"type": name});
        for keyword in rules_of(name) {
            if let Some(rule) = node.shift_remove(*keyword) {
                branch[keyword] = rule;
            }
        }
        branch
    };
    types.iter().map(branch).collect()
}

fn rules_of(kind: &str) -> &'static [&'static str] {
    match kind {
        "object" => &["properties", "required", "additionalProperties"],
        "array" => &["items", "prefixItems", "minItems", "maxItems"],
        "string" => &["enum", "format", "pattern", "minLength", "maxLength"],
        "integer" | "number" => &["enum", "minimum", "maximum"],
        _ => &[],
    }
}

fn takes(dialect: Dialect, kind: &str, keyword: &str, value: &Value) -> bool {
    let gemini = dialect == Dialect::Gemini;
    let fits = |value: &Value| match kind {
        "string" => value.as_str().is_some_and(|words| !gemini || !words.is_empty()),
        "integer" => !gemini && value.is_i64(),
        "number" => !gemini && value.is_number(),
        "boolean" => value.is_boolean(),
        _ => false,
    };
    match keyword {
        "type" | "anyOf" => true,
        "nullable" => gemini && value.is_boolean(),
        "default" => gemini || fits(value),
        _ if !rules_of(kind).contains(&keyword) => NOTES.contains(&keyword),
        "enum" => !items(value).is_empty() && items(value).iter().all(fits),
        "format" => gemini && value == "date-time",
        "additionalProperties" => !gemini,
        _ => true,
    }
}
