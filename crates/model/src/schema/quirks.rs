//! What OpenAI, xAI and the local servers refuse in a valid schema.

use serde_json::{Value, json};

use super::Dialect;
use super::node::{self, Node};
use crate::json::{items, text};

/// llama.cpp refuses a grammar that repeats a rule this often.
const MAX_REPEATS: f64 = 2000.0;

pub fn avoid(node: &mut Node, dialect: Dialect) {
    if dialect == Dialect::OpenAi {
        if node::types(node).contains(&"array") {
            node.entry("items").or_insert(json!({}));
        }
    } else {
        replace_booleans(node);
    }
    let refused = node.iter().filter(|(keyword, value)| refuses(dialect, keyword, value));
    for keyword in Vec::from_iter(refused.map(|(keyword, _)| keyword.clone())) {
        node::describe_keyword(node, &keyword);
    }
    node::children(node).filter_map(Value::as_object_mut).for_each(|child| avoid(child, dialect));
}

/// `true` and `false` are schemas too, but most providers take them for `additionalProperties` only.
pub fn replace_booleans(node: &mut Node) {
    if let Some(Value::Object(properties)) = node.get_mut("properties") {
        properties.retain(|_, property| *property != false);
    }
    let others = node.iter_mut().filter(|(keyword, _)| *keyword != "additionalProperties");
    for child in others.flat_map(|(keyword, value)| node::subschemas(keyword, value)) {
        if child.is_boolean() {
            *child = json!({});
        }
    }
}

fn refuses(dialect: Dialect, keyword: &str, value: &Value) -> bool {
    let size = value.as_f64().unwrap_or_default().abs();
    match (dialect, keyword) {
        (Dialect::Xai, "minContains" | "maxContains") => true,
        (Dialect::Xai, "enum") => items(value).iter().any(|v| v.is_null() || text(v).contains('/')),
        (Dialect::LlamaCpp, "pattern") => {
            let pattern = text(value);
            let anchored = pattern.starts_with('^') && pattern.ends_with('$');
            !anchored || pattern.contains('\\') || pattern.contains("(?")
        }
        (Dialect::LlamaCpp, "minLength" | "maxLength" | "minItems" | "maxItems") => {
            size >= MAX_REPEATS
        }
        (Dialect::LlamaCpp, "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum") => {
            size >= i64::MAX as f64
        }
        _ => false,
    }
}
