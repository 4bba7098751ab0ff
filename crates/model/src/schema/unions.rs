//! Folds `allOf`, `anyOf` and `oneOf` into the node that holds them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::node::{self, Node};
use crate::json::{items, text};

pub fn is_composed(schema: &Value) -> bool {
    ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|keyword| schema.get(keyword).is_some())
}

/// Adds the rules of `other`. Where both have one, the node's own stays. `required` may be left
/// with repeats.
pub fn absorb(node: &mut Node, other: Value) {
    let Value::Object(other) = other else { return };
    for (keyword, theirs) in other {
        match (keyword.as_str(), node.get_mut(&keyword), theirs) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, property) in theirs {
                    match ours.get_mut(&name) {
                        Some(Value::Object(ours)) => absorb(ours, property),
                        _ => drop(ours.insert(name, property)),
                    }
                }
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            (_, Some(_), _) => {}
            (_, None, theirs) => drop(node.insert(keyword, theirs)),
        }
    }
}

pub fn absorb_all_of(node: &mut Node) {
    for mut part in node::take_list(node, "allOf") {
        if let Some(part) = part.as_object_mut() {
            absorb_all_of(part);
        }
        absorb(node, part);
    }
}

/// Makes one object of a union of objects: it has every branch's properties, and requires what all
/// of them require. The description tells what each branch requires.
pub fn flatten(node: &mut Node) {
    for part in flattened(node, "allOf") {
        absorb(node, part);
    }
    for keyword in ["anyOf", "oneOf"] {
        let mut branches = flattened(node, keyword);
        branches.retain(|branch| {
            let types = branch.as_object().map(node::types);
            types.is_some_and(|types| types.is_empty() || types.contains(&"object"))
        });
        let Some(first) = branches.first() else { continue };
        let required: Vec<_> = branches.iter().map(|branch| items(&branch["required"])).collect();
        let mut common = items(&first["required"]).to_vec();
        for names in &required {
            let names: HashSet<_> = names.iter().map(text).collect();
            common.retain(|name| names.contains(text(name)));
        }
        if required.iter().all(|names| names.len() > common.len()) {
            node::describe(node, &format!("(requires one of these sets: {})", json!(required)));
        }
        absorb(node, json!({"properties": properties_of(&branches)}));
        if !common.is_empty() {
            absorb(node, json!({"required": common}));
        }
    }
}

fn flattened(node: &mut Node, keyword: &str) -> Vec<Value> {
    let mut parts = node::take_list(node, keyword);
    parts.iter_mut().filter_map(Value::as_object_mut).for_each(flatten);
    parts
}

/// A property on which the branches differ becomes a union itself.
fn properties_of(branches: &[Value]) -> Node {
    let mut properties = Node::new();
    let mut seen = HashSet::new();
    let all = branches.iter().filter_map(|branch| branch["properties"].as_object()).flatten();
    for (name, form) in all.filter(|(name, form)| seen.insert((*name, form.to_string()))) {
        let union = properties.entry(name).or_insert(json!({"anyOf": []}));
        if let Some(forms) = union["anyOf"].as_array_mut() {
            forms.push(form.clone());
        }
    }
    for union in properties.values_mut() {
        if let [only] = items(&union["anyOf"]) {
            *union = only.clone();
        }
    }
    properties
}
