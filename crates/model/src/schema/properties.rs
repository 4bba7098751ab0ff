//! Property tests: what holds for every schema, however broken.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Dialect::*;
use super::*;
use crate::json::{items, text};

const DIALECTS: [Dialect; 8] = [OpenAi, Anthropic, Gemini, Kimi, Xai, LlamaCpp, Ollama, Minimal];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "object", "array", "null"];

fn leaf() -> impl Strategy<Value = Value> {
    let rules = json!([
        ["type", "string"], ["type", "object"], ["type", "array"], ["type", "Int"], ["type", 4],
        ["type", "null"], ["type", ["array"]], ["type", ["string", "null", "string"]],
        ["type", ["object", "array", "any"]], ["type", []], ["const", 1], ["const", null],
        ["enum", ["a/b", null, ""]], ["enum", []], ["required", ["a", "z", "a", 1]],
        ["required", true], ["description", "語"], ["description", null], ["pattern", "a+"],
        ["exclusiveMinimum", true], ["minimum", 1], ["default", {"$ref": "data"}],
        ["$ref", "#"], ["$ref", "#/$defs/a"], ["$ref", "#/$defs/b"], ["$ref", "#/properties/a"],
        ["$ref", "#/anyOf/0"], ["$ref", "other.json"], ["$ref", 1], ["properties", []],
    ]);
    let rules = items(&rules).iter().map(|rule| (text(&rule[0]).to_owned(), rule[1].clone()));
    prop_oneof![
        9 => prop::collection::vec(select(Vec::from_iter(rules)), 0..3).prop_map(Value::from_iter),
        1 => select(vec![json!(true), json!(false), json!(null), json!("string"), json!([1])]),
    ]
}

fn any_schema() -> impl Strategy<Value = Value> {
    leaf().prop_recursive(4, 40, 4, |inner| {
        let named = (select(vec!["a", "b", "type", "$ref"]), inner.clone());
        let named = prop::collection::vec(named, 0..4).prop_map(Value::from_iter);
        let list = prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from);
        let holder = prop_oneof![
            (select(vec!["properties", "properties", "$defs"]), named),
            (select(vec!["anyOf", "oneOf", "allOf", "items", "prefixItems"]), list),
            (select(vec!["items", "additionalProperties", "not"]), inner),
        ];
        (leaf(), prop::collection::vec(holder, 1..4)).prop_map(|(leaf, holders)| {
            let mut node = leaf.as_object().cloned().unwrap_or_default();
            node.extend(holders.into_iter().map(|(keyword, held)| (keyword.into(), held)));
            node.into()
        })
    })
}

/// A schema that every provider takes.
fn plain_schema() -> impl Strategy<Value = Value> {
    let object = |properties: Vec<(String, Value)>| {
        let required = Vec::from_iter(properties.first().map(|(name, _)| name.clone()));
        json!({"required": required, "properties": Value::from_iter(properties), "type": "object"})
    };
    let leaf = select(vec![
        json!({"type": "string", "enum": ["a", "b"], "description": "語"}),
        json!({"maximum": 9, "type": "integer", "default": 1}),
        json!({"anyOf": [{"type": "boolean"}, {"type": "string", "pattern": "^a+$"}]}),
    ]);
    let nested = leaf.prop_recursive(3, 20, 3, move |inner| {
        prop_oneof![
            inner.clone().prop_map(|item| json!({"type": "array", "items": item})),
            prop::collection::vec(("[a-z]{1,4}", inner), 0..3).prop_map(object),
        ]
    });
    prop::collection::vec(("[a-z]{1,4}", nested), 0..4).prop_map(object)
}

fn check_node(schema: &mut Value, root: &Value, dialect: Dialect) {
    let node = schema.clone();
    let Some(fields) = schema.as_object_mut() else { return assert!(node.is_boolean(), "{node}") };
    let types = node::types(fields);
    assert!(types.iter().all(|name| TYPES.contains(name)), "{node}");
    assert!(!node["items"].is_array() && !node["exclusiveMinimum"].is_boolean(), "{node}");
    let required = fields.get("required").map_or(&[][..], |names| names.as_array().unwrap());
    let distinct: std::collections::HashSet<_> =
        required.iter().filter_map(Value::as_str).collect();
    assert_eq!(distinct.len(), required.len(), "{node}");
    if let Some(reference) = fields.get("$ref").map(text) {
        assert!(dialect.follows(reference) && root.pointer(&reference[1..]).is_some(), "{node}");
    }
    if matches!(dialect, OpenAi | Gemini | Kimi | Minimal) && types.contains(&"array") {
        assert!(fields.contains_key("items"), "{node}");
    }
    if matches!(dialect, Gemini | Kimi | Minimal) {
        assert!(node["type"].is_string() != node["anyOf"].is_array(), "{node}");
        assert!(distinct.iter().all(|name| node["properties"].get(name).is_some()), "{node}");
        assert!(["oneOf", "allOf", "const", "not"].iter().all(|key| node.get(key).is_none()));
    }
    for (keyword, value) in fields {
        let is_loose = keyword == "additionalProperties";
        for child in
            node::subschemas(keyword, value).into_iter().filter(|c| !is_loose || **c != json!({}))
        {
            assert!(
                child.is_object() || is_loose || matches!(dialect, OpenAi | Anthropic),
                "{node}"
            );
            check_node(child, root, dialect);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_schema_comes_out_within_each_providers_rules(schema in any_schema()) {
        for dialect in DIALECTS {
            let sent = rewrite(&schema, dialect);
            assert!(sent["type"] == "object" && sent["properties"].is_object(), "{sent}");
            assert!(!unions::is_composed(&sent) && sent.get("enum").is_none(), "{sent}");
            check_node(&mut sent.clone(), &sent, dialect);
            assert_eq!(sent.to_string(), rewrite(&schema, dialect).to_string());
        }
    }

    #[test]
    fn a_schema_that_the_provider_takes_keeps_its_bytes(schema in plain_schema()) {
        for dialect in DIALECTS.into_iter().filter(|dialect| *dialect != Minimal) {
            assert_eq!(rewrite(&schema, dialect).to_string(), schema.to_string());
        }
    }
}
