//! Mends the types of a model's arguments, where the tool's schema leaves no doubt.

use serde_json::{Map, Value};

/// Deeper than this, a schema is taken to refer to itself.
const MAX_DEPTH: usize = 16;
const MAX_BRANCHES: usize = 64;

pub fn coerce(arguments: &mut Map<String, Value>, schema: &Value) {
    mend_object(arguments, schema, schema);
}

fn mend_object(object: &mut Map<String, Value>, schema: &Value, root: &Value) {
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    object.retain(|name, value| {
        let Some(branches) = branches_of(&schema["properties"][name], root) else { return true };
        if value.is_null() {
            return is_required(name) || branches.iter().any(|branch| takes(branch, value));
        }
        mend(value, &branches, root);
        true
    });
}

fn mend(value: &mut Value, branches: &[&Value], root: &Value) {
    let fits = |value: &Value| branches.iter().any(|branch| takes(branch, value));
    if !fits(value) {
        let other_reading = match &*value {
            // A number is taken only if it reads back as written, so "007" and "1.10" stay text.
            Value::String(text) => {
                serde_json::from_str(text).ok().filter(|reading| match reading {
                    Value::Null => false,
                    Value::Number(number) => number.to_string() == text.trim(),
                    _ => true,
                })
            }
            Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
            Value::Bool(flag) => Some(flag.to_string().into()),
            _ => None,
        };
        if let Some(reading) = other_reading.filter(fits) {
            *value = reading;
        }
    }
    let fitting: Vec<_> = branches.iter().filter(|branch| takes(branch, value)).collect();
    match (value, &fitting[..]) {
        (Value::Object(object), [schema]) => mend_object(object, schema, root),
        (Value::Array(items), [schema]) => {
            if let Some(branches) = branches_of(&schema["items"], root) {
                items.iter_mut().for_each(|item| mend(item, &branches, root));
            }
        }
        _ => {}
    }
}

/// The alternatives that `schema` allows, each with a `type`; `None` if any is open to doubt.
fn branches_of<'a>(schema: &'a Value, root: &'a Value) -> Option<Vec<&'a Value>> {
    let mut branches = Vec::new();
    let mut pending = vec![(schema, 0)];
    for _ in 0..MAX_BRANCHES {
        let Some((schema, depth)) = pending.pop() else { return Some(branches) };
        let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
        match (schema.get("type"), schema["$ref"].as_str(), choices) {
            _ if depth > MAX_DEPTH => return None,
            (Some(_), ..) => branches.push(schema),
            (None, Some(target), _) => {
                pending.push((root.pointer(target.strip_prefix('#')?)?, depth + 1))
            }
            (None, None, Some(choices)) => pending.extend(choices.iter().map(|it| (it, depth + 1))),
            (None, None, None) => return None,
        }
    }
    None
}

fn takes(schema: &Value, value: &Value) -> bool {
    let names =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    let is = |name: &Value| match name.as_str().unwrap_or_default() {
        "string" => value.is_string(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        "null" => value.is_null(),
        _ => true,
    };
    names.iter().any(is) || (value.is_null() && schema["nullable"] == true)
}
