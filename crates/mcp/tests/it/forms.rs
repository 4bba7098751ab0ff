use hermes_mcp::form::{fields_of, json_of};
use hermes_protocol::{FieldRule as Rule, *};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

/// What a form with one required field sends for `entered`.
fn sent(property: Value, entered: Value) -> Result<Value, Rule> {
    let fields = fields_of(&json!({"properties": {"x": property}, "required": ["x"]}));
    match json_of(&fields, &serde_json::from_value(json!({"x": entered})).unwrap()) {
        Ok(object) => Ok(object["x"].clone()),
        Err(Problem::FieldInvalid { rule, .. }) => Err(rule),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn each_value_gets_its_type_or_names_the_rule_that_it_breaks() {
    let age = json!({"type": "integer", "minimum": 1, "maximum": 120});
    let format = |name| json!({"type": "string", "format": name});
    let titled = json!({"type": "string", "oneOf": [{"const": "r", "title": "Red"}]});
    let several =
        json!({"type": "array", "minItems": 1, "maxItems": 1, "items": {"enum": ["a", "b"]}});
    let cases = [
        (age.clone(), json!(" ３６ "), Ok(json!(36))),
        (age.clone(), json!(""), Err(Rule::Required)),
        (age.clone(), json!("1.5"), Err(Rule::WholeNumber)),
        (age.clone(), json!("0"), Err(Rule::Minimum { limit: 1.0 })),
        (age, json!("121"), Err(Rule::Maximum { limit: 120.0 })),
        (json!({"type": ["number", "null"]}), json!("2.5"), Ok(json!(2.5))),
        (json!({"type": "number"}), json!("NaN"), Err(Rule::Number)),
        (json!({"type": "string", "maxLength": 2}), json!("部署"), Ok(json!("部署"))),
        (
            json!({"type": "string", "minLength": 3}),
            json!("部署"),
            Err(Rule::MinLength { limit: 3 }),
        ),
        (format("email"), json!("ada at example"), Err(Rule::Email)),
        (format("uri"), json!("example.com"), Err(Rule::Uri)),
        (format("date"), json!("2026-02-30"), Err(Rule::Date)),
        (format("date"), json!("2026-02-28"), Ok(json!("2026-02-28"))),
        (format("date-time"), json!("2026-02-28T09:00"), Err(Rule::DateTime)),
        (json!({"anyOf": [{"type": "boolean"}, {"type": "null"}]}), json!(false), Ok(json!(false))),
        (titled.clone(), json!("r"), Ok(json!("r"))),
        (titled, json!("Red"), Err(Rule::Choice)),
        (several.clone(), json!(["b"]), Ok(json!(["b"]))),
        (several.clone(), json!([]), Err(Rule::MinItems { limit: 1 })),
        (several, json!(["a", "b"]), Err(Rule::MaxItems { limit: 1 })),
        (json!({"type": "object"}), json!(r#"{"a": 1}"#), Ok(json!({"a": 1}))),
        (json!({"type": "object"}), json!("{a"), Err(Rule::Json)),
    ];
    for (property, entered, expected) in cases {
        assert_eq!(sent(property.clone(), entered.clone()), expected, "{property} {entered}");
    }
}

#[test]
fn a_field_left_out_takes_its_default_and_an_emptied_one_has_no_value() {
    let fields = fields_of(&json!({"properties": {
        "count": {"type": "integer", "default": 3},
        "name": {"type": "string", "default": "Ada"},
        "on": {"type": "boolean", "default": true},
    }}));
    let values = serde_json::from_value(json!({"name": "", "uninvited": "x"})).unwrap();
    assert_eq!(json!(json_of(&fields, &values).unwrap()), json!({"count": 3, "on": true}));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_integer_keeps_its_digits(number in any::<i64>()) {
        prop_assert_eq!(sent(json!({"type": "integer"}), json!(number.to_string())), Ok(json!(number)));
    }
}

#[test]
fn fields_that_share_one_huge_choice_do_not_each_get_a_copy() {
    let properties = Value::from_iter((0..1000).map(|n| (n.to_string(), json!({"$ref": "#/big"}))));
    let schema = json!({"properties": properties, "big": {"enum": ["x".repeat(1 << 20)]}});
    let fields = fields_of(&schema);
    let choices = fields.iter().filter(|it| matches!(it.kind, FieldKind::One { .. })).count();
    assert_eq!((fields.len(), choices, &fields[999].kind), (1000, 2, &FieldKind::Json));
}
