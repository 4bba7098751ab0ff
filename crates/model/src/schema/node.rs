//! One level of a schema: where its subschemas are, and what it says in words.

use serde_json::{Map, Value};

use super::repair;
use crate::json::text;

pub type Node = Map<String, Value>;

/// Below this, a subschema allows anything. Kimi refuses more than 30 levels.
pub const MAX_DEPTH: usize = 24;

pub const SCHEMA_KEYWORDS: &[&str] = &[
    "items",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
];
pub const SCHEMA_LIST_KEYWORDS: &[&str] = &["anyOf", "oneOf", "allOf", "prefixItems"];
pub const SCHEMA_MAP_KEYWORDS: &[&str] =
    &["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/// The subschemas under one keyword. Data, such as a `default`, has none.
pub fn subschemas<'a>(keyword: &str, value: &'a mut Value) -> Vec<&'a mut Value> {
    if SCHEMA_MAP_KEYWORDS.contains(&keyword) {
        value.as_object_mut().into_iter().flat_map(Map::values_mut).collect()
    } else if SCHEMA_LIST_KEYWORDS.contains(&keyword) || (keyword == "items" && value.is_array()) {
        value.as_array_mut().into_iter().flatten().collect()
    } else {
        Vec::from_iter(SCHEMA_KEYWORDS.contains(&keyword).then_some(value))
    }
}

pub fn children(node: &mut Node) -> impl Iterator<Item = &mut Value> {
    node.iter_mut().flat_map(|(keyword, value)| subschemas(keyword, value))
}

pub fn take_list(node: &mut Node, keyword: &str) -> Vec<Value> {
    match node.shift_remove(keyword) {
        Some(Value::Array(list)) => list,
        _ => Vec::new(),
    }
}

pub fn types(node: &Node) -> Vec<&str> {
    match node.get("type") {
        Some(Value::Array(names)) => names.iter().map(text).collect(),
        name => Vec::from_iter(name.map(text)),
    }
}

/// The type that a node without one is evidently meant to have.
pub fn implied_type(node: &Node) -> Option<&'static str> {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| node.contains_key(*keyword));
    let values = node.get("enum").and_then(Value::as_array).into_iter().flatten();
    match values.chain(node.get("const")).find(|value| !value.is_null()) {
        Some(Value::String(_)) => Some("string"),
        Some(Value::Number(_)) => Some("number"),
        Some(Value::Bool(_)) => Some("boolean"),
        _ if has(&["properties", "additionalProperties", "required"]) => Some("object"),
        _ if has(&["items", "prefixItems"]) => Some("array"),
        _ => None,
    }
}

pub fn describe(node: &mut Node, words: &str) {
    let described = format!("{} {words}", node.get("description").map_or("", text));
    node.insert("description".into(), described.trim_start().into());
}

/// Moves a rule that the provider refuses into the description, where the model still reads it.
pub fn describe_keyword(node: &mut Node, keyword: &str) {
    if let Some(value) = node.shift_remove(keyword) {
        describe(node, &format!("({keyword}: {value})"));
    }
}

pub fn require_only_properties(node: &mut Node) {
    let Some(mut required) = node.get("required").and_then(Value::as_array).cloned() else {
        return;
    };
    required.retain(|name| node.get("properties").is_some_and(|all| all.get(text(name)).is_some()));
    repair::keep_distinct(&mut required, Value::as_str);
    node.insert("required".into(), required.into());
}

/// Anthropic refuses arguments named like `$filter` or `ids[]`. The server would not know them
/// under another name, so they move to the description.
pub fn describe_odd_properties(root: &mut Node) {
    let Some(Value::Object(properties)) = root.get_mut("properties") else { return };
    let is_plain = |name: &str| {
        (1..=64).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    let (plain, odd): (Node, Node) =
        std::mem::take(properties).into_iter().partition(|(name, _)| is_plain(name));
    *properties = plain;
    if !odd.is_empty() {
        describe(root, &format!("(more properties: {})", Value::from(odd)));
        root.shift_remove("additionalProperties");
    }
}
