//! Makes a schema valid under draft 2020-12, which providers check it against.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::node::{
    self, MAX_DEPTH, Node, SCHEMA_KEYWORDS, SCHEMA_LIST_KEYWORDS, SCHEMA_MAP_KEYWORDS,
};

pub fn repaired(mut schema: Value) -> Value {
    repair(&mut schema, 0);
    schema
}

fn repair(schema: &mut Value, level: usize) {
    match schema {
        Value::Bool(_) => {}
        Value::Object(node) if level < MAX_DEPTH => {
            modernise(node);
            node.retain(|keyword, value| repair_keyword(keyword, value));
            node::children(node).for_each(|child| repair(child, level + 1));
        }
        // `"path": "string"` is a common slip.
        _ => *schema = type_named(schema).map_or(json!({}), |name| json!({"type": name})),
    }
}

/// The forms of drafts 4 to 7 that are errors now.
fn modernise(node: &mut Node) {
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if node.get(exclusive) == Some(&Value::Bool(true))
            && let Some(bound) = node.shift_remove(bound)
        {
            node.insert(exclusive.into(), bound);
        }
    }
    if node.get("items").is_some_and(Value::is_array) {
        let tuple = node::take_list(node, "items");
        node.insert("prefixItems".into(), tuple.into());
        if let Some(rest) = node.shift_remove("additionalItems") {
            node.insert("items".into(), rest);
        }
    }
}

/// Repairs a keyword's value, and returns whether the keyword should be kept.
fn repair_keyword(keyword: &str, value: &mut Value) -> bool {
    match (keyword, value) {
        ("type", Value::Array(names)) => keep_distinct(names, type_named) > 0,
        ("type", name) => type_named(name).map(|known| *name = known.into()).is_some(),
        ("required", Value::Array(names)) => {
            keep_distinct(names, Value::as_str);
            true
        }
        ("required", _) => false,
        ("enum", values) => values.as_array().is_some_and(|values| !values.is_empty()),
        ("examples", values) => values.is_array(),
        ("title" | "description" | "pattern" | "format", words) => words.is_string(),
        ("$ref" | "$id" | "$schema" | "$comment", words) => words.is_string(),
        ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", n) => n.is_number(),
        ("multipleOf", n) => n.as_f64().is_some_and(|n| n > 0.0),
        (
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties",
            n,
        ) => n.as_f64().is_some_and(|n| n >= 0.0 && n.fract() == 0.0),
        ("uniqueItems" | "deprecated" | "readOnly" | "writeOnly", flag) => flag.is_boolean(),
        (_, list) if SCHEMA_LIST_KEYWORDS.contains(&keyword) => {
            list.as_array().is_some_and(|list| !list.is_empty())
        }
        (_, named) if SCHEMA_MAP_KEYWORDS.contains(&keyword) => named.is_object(),
        (_, one) if SCHEMA_KEYWORDS.contains(&keyword) => !one.is_null() && !one.is_array(),
        _ => true,
    }
}

/// Returns how many are left.
pub fn keep_distinct(list: &mut Vec<Value>, read: fn(&Value) -> Option<&str>) -> usize {
    let mut seen = HashSet::new();
    *list =
        list.iter().filter_map(read).filter(|name| seen.insert(*name)).map(Value::from).collect();
    list.len()
}

fn type_named(name: &Value) -> Option<&'static str> {
    Some(match name.as_str()?.to_lowercase().as_str() {
        "string" | "str" => "string",
        "integer" | "int" => "integer",
        "number" | "float" | "double" => "number",
        "boolean" | "bool" => "boolean",
        "object" | "dict" => "object",
        "array" | "list" => "array",
        "null" => "null",
        _ => return None,
    })
}
