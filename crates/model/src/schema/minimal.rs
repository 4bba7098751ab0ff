//! The schema that replaces a refused one. Each argument gets one plain type, and the rest goes
//! into the description, so that the tool can still be used.

use serde_json::{Value, json};

use super::node::{self, Node};
use crate::json::{items, text};

const MAX_DESCRIPTION_BYTES: usize = 4000;

pub fn reduced(root: &Node) -> Value {
    let mut root = root.clone();
    root.retain(|key, _| ["type", "description", "properties", "required"].contains(&key.as_str()));
    node::describe_odd_properties(&mut root);
    node::require_only_properties(&mut root);
    for property in node::children(&mut root) {
        *property = argument(property);
    }
    root.into()
}

fn argument(property: &Value) -> Value {
    let (kind, typed) = first_typed(property).unwrap_or(("string", property));
    let mut argument = Node::from_iter([("type".into(), kind.into())]);
    if kind == "array" {
        let item = first_typed(&typed["items"]).map_or("string", |(kind, _)| kind);
        let items = match item {
            "array" => json!({"type": "array", "items": {"type": "string"}}),
            _ => json!({"type": item}),
        };
        argument.insert("items".into(), items);
    }
    let mut rules = property.as_object().cloned().unwrap_or_default();
    if let Some(description) = rules.shift_remove("description") {
        node::describe(&mut argument, text(&description));
    }
    if rules.iter().any(|(keyword, rule)| argument.get(keyword) != Some(rule)) {
        let schema = Value::from(rules).to_string();
        let schema = &schema[..schema.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
        node::describe(&mut argument, &format!("(schema: {schema})"));
    }
    argument.into()
}

/// The first type other than null, with the node that has it.
fn first_typed(schema: &Value) -> Option<(&str, &Value)> {
    let node = schema.as_object()?;
    let own = node::types(node).into_iter().find(|name| *name != "null");
    own.or(node::implied_type(node)).map(|kind| (kind, schema)).or_else(|| {
        ["anyOf", "oneOf", "allOf"].iter().flat_map(|key| items(&schema[key])).find_map(first_typed)
    })
}
