//! Derives the schema of a tool's input. It is sent with every request, so it is kept short.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use crate::ToolSpec;

/// Keywords that follow from Rust's types, and that cost tokens without helping a model.
const OMITTED_KEYWORDS: [&str; 7] =
    ["format", "minimum", "maximum", "minItems", "maxItems", "default", "additionalProperties"];

impl ToolSpec {
    pub fn new<Input: JsonSchema>(name: &str, description: &str) -> Self {
        let input_schema = input_schema(Input::json_schema);
        Self { name: name.to_owned(), description: description.to_owned(), input_schema }
    }
}

fn input_schema(derive: fn(&mut SchemaGenerator) -> Schema) -> Value {
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let mut schema = derive(&mut settings.into_generator());
    shorten(&mut schema);
    let root = schema.ensure_object();
    // The doc comment of the input type itself is for programmers.
    root.retain(|keyword, _| keyword != "description");
    // Some providers refuse an object schema that has no `properties`.
    root.entry("properties").or_insert(Map::new().into());
    schema.to_value()
}

fn shorten(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !OMITTED_KEYWORDS.contains(&keyword.as_str()));
    // An optional field need not list null, because `required` already leaves it out.
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => *value = types[0].take(),
            ("enum", Value::Array(values)) => values.retain(|it| !it.is_null()),
            ("anyOf", Value::Array(choices)) => choices.retain(|it| it["type"] != "null"),
            ("description", Value::String(text)) => *text = text.replace('\n', " "),
            _ => {}
        }
    }
    if let Some(Value::Array(choices)) = keywords.get("anyOf")
        && let [Value::Object(only)] = &choices[..]
    {
        let only = only.clone();
        keywords.shift_remove("anyOf");
        keywords.extend(only);
    }
    transform_subschemas(&mut shorten, schema);
}
