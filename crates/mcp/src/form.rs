//! Turns a JSON Schema into a form, and what a person entered into checked JSON.

use std::collections::HashSet;

use hermes_protocol::{
    Field, FieldKind, FieldOption, FieldRule, FieldValue, FieldValues, Problem, TextFormat,
};
use serde_json::{Map, Number, Value};

use crate::content::{items, string};

/// Many fields can refer to one long list of choices. Past this, the later ones are typed as JSON.
const MAX_OPTION_BYTES: usize = 4 << 20;

pub fn fields_of(schema: &Value) -> Vec<Field> {
    let required: HashSet<_> =
        items(&schema["required"]).iter().filter_map(Value::as_str).collect();
    let mut option_bytes = 0;
    let field = |(name, property): (&String, &Value)| {
        let kind = match option_bytes {
            0..MAX_OPTION_BYTES => kind_of(without_null(property, schema), schema),
            _ => FieldKind::Json,
        };
        if let FieldKind::One { options } | FieldKind::Several { options, .. } = &kind {
            let size =
                |it: &FieldOption| size_of::<FieldOption>() + it.value.len() + it.label.len();
            option_bytes += options.iter().map(size).sum::<usize>();
        }
        Field {
            name: name.clone(),
            title: property["title"].as_str().unwrap_or(name).to_owned(),
            description: string(property, "description").to_owned(),
            required: required.contains(name.as_str()),
            default: default_of(&property["default"], &kind),
            kind,
        }
    };
    schema["properties"].as_object().into_iter().flatten().map(field).collect()
}

/// Looks through the optional wrappers and local references that Pydantic and Zod write.
fn without_null<'a>(property: &'a Value, root: &'a Value) -> &'a Value {
    let mut others = items(&property["anyOf"]).iter().filter(|choice| choice["type"] != "null");
    let inner = match (others.next(), others.next()) {
        (Some(only), None) if only.get("const").is_none() => only,
        _ => property,
    };
    let pointer = inner["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    pointer.and_then(|pointer| root.pointer(pointer)).unwrap_or(inner)
}

fn kind_of(property: &Value, root: &Value) -> FieldKind {
    if let Some(options) = options_of(property) {
        return FieldKind::One { options };
    }
    let types: Vec<_> = items(&property["type"]).iter().filter_map(Value::as_str).collect();
    let count = |key: &str| property[key].as_u64();
    match types.into_iter().filter(|name| *name != "null").collect::<Vec<_>>()[..] {
        ["string"] => FieldKind::Text {
            min_length: count("minLength"),
            max_length: count("maxLength"),
            format: match string(property, "format") {
                "email" => Some(TextFormat::Email),
                "uri" => Some(TextFormat::Uri),
                "date" => Some(TextFormat::Date),
                "date-time" => Some(TextFormat::DateTime),
                _ => None,
            },
        },
        [name @ ("integer" | "number")] => FieldKind::Number {
            whole: name == "integer",
            minimum: property["minimum"].as_f64(),
            maximum: property["maximum"].as_f64(),
        },
        ["boolean"] => FieldKind::Flag,
        ["array"] => match options_of(without_null(&property["items"], root)) {
            Some(options) => FieldKind::Several {
                options,
                min_items: count("minItems"),
                max_items: count("maxItems"),
            },
            None => FieldKind::Json,
        },
        _ => FieldKind::Json,
    }
}

/// `None` unless there are choices and all are text.
fn options_of(property: &Value) -> Option<Vec<FieldOption>> {
    let option = |value: &Value, label: &Value| {
        let value = value.as_str()?;
        Some(FieldOption { value: value.into(), label: label.as_str().unwrap_or(value).into() })
    };
    let plain = items(&property["enum"]).iter().enumerate();
    let titled = items(&property["oneOf"]).iter().chain(items(&property["anyOf"]));
    let options: Option<Vec<_>> = plain
        .map(|(index, value)| option(value, &property["enumNames"][index]))
        .chain(titled.map(|choice| option(&choice["const"], &choice["title"])))
        .collect();
    options.filter(|options| !options.is_empty())
}

fn default_of(default: &Value, kind: &FieldKind) -> Option<FieldValue> {
    Some(match (default, kind) {
        (Value::Null, _) => return None,
        (Value::Bool(flag), FieldKind::Flag) => FieldValue::Flag(*flag),
        (Value::Array(chosen), FieldKind::Several { .. }) => {
            FieldValue::Several(chosen.iter().filter_map(Value::as_str).map(Into::into).collect())
        }
        (_, FieldKind::Flag | FieldKind::Several { .. }) => return None,
        (Value::String(text), kind) if *kind != FieldKind::Json => FieldValue::Text(text.clone()),
        (other, _) => FieldValue::Text(other.to_string()),
    })
}

/// Checks `values`, fills in defaults and gives each its JSON type. Other names are dropped.
pub fn json_of(fields: &[Field], values: &FieldValues) -> Result<Map<String, Value>, Problem> {
    let mut object = Map::new();
    for field in fields {
        let invalid = |rule| Problem::FieldInvalid { field: field.name.clone(), rule };
        let value =
            values.get(&field.name).or(field.default.as_ref()).filter(|value| match value {
                FieldValue::Text(text) => !text.is_empty(),
                FieldValue::Several(chosen) => field.required || !chosen.is_empty(),
                FieldValue::Flag(_) => true,
            });
        match value {
            Some(value) => {
                object.insert(field.name.clone(), checked(&field.kind, value).map_err(invalid)?);
            }
            None if field.required => return Err(invalid(FieldRule::Required)),
            None => {}
        }
    }
    Ok(object)
}

fn checked(kind: &FieldKind, value: &FieldValue) -> Result<Value, FieldRule> {
    let offers =
        |options: &[FieldOption], text: &String| options.iter().any(|it| it.value == *text);
    match (kind, value) {
        (FieldKind::Flag, FieldValue::Flag(flag)) => Ok(Value::Bool(*flag)),
        (FieldKind::Text { min_length, max_length, format }, FieldValue::Text(text)) => {
            let length = text.chars().count() as u64;
            at_least(length, *min_length).map_err(|limit| FieldRule::MinLength { limit })?;
            at_most(length, *max_length).map_err(|limit| FieldRule::MaxLength { limit })?;
            format.map_or(Ok(()), |format| has_format(text, format))?;
            Ok(text.as_str().into())
        }
        (FieldKind::Number { whole, minimum, maximum }, FieldValue::Text(text)) => {
            let number = number_of(text, *whole)?;
            let size = number.as_f64().ok_or(FieldRule::Number)?;
            at_least(size, *minimum).map_err(|limit| FieldRule::Minimum { limit })?;
            at_most(size, *maximum).map_err(|limit| FieldRule::Maximum { limit })?;
            Ok(Value::Number(number))
        }
        (FieldKind::One { options }, FieldValue::Text(text)) if offers(options, text) => {
            Ok(text.as_str().into())
        }
        (FieldKind::Several { options, min_items, max_items }, FieldValue::Several(chosen))
            if chosen.iter().all(|text| offers(options, text)) =>
        {
            let count = chosen.len() as u64;
            at_least(count, *min_items).map_err(|limit| FieldRule::MinItems { limit })?;
            at_most(count, *max_items).map_err(|limit| FieldRule::MaxItems { limit })?;
            Ok(chosen.clone().into())
        }
        (FieldKind::Json, FieldValue::Text(text)) => {
            serde_json::from_str(text).map_err(|_| FieldRule::Json)
        }
        _ => Err(FieldRule::Choice),
    }
}

fn at_least<T: PartialOrd>(size: T, limit: Option<T>) -> Result<(), T> {
    limit.filter(|limit| size < *limit).map_or(Ok(()), Err)
}

fn at_most<T: PartialOrd>(size: T, limit: Option<T>) -> Result<(), T> {
    limit.filter(|limit| size > *limit).map_or(Ok(()), Err)
}

fn number_of(text: &str, whole: bool) -> Result<Number, FieldRule> {
    // Chinese and Japanese keyboards type full-width digits.
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - 0xFEE0).unwrap_or(letter),
        other => other,
    };
    let text: String = text.trim().chars().map(narrow).collect();
    match text.parse::<i128>().ok().and_then(Number::from_i128) {
        Some(integer) => Ok(integer),
        None if whole => Err(FieldRule::WholeNumber),
        None => text.parse().ok().and_then(Number::from_f64).ok_or(FieldRule::Number),
    }
}

fn has_format(text: &str, format: TextFormat) -> Result<(), FieldRule> {
    let (fits, rule) = match format {
        TextFormat::Email => {
            let parts = text.rsplit_once('@').filter(|_| !text.contains(char::is_whitespace));
            let fits = parts.is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
            (fits, FieldRule::Email)
        }
        TextFormat::Uri => (url::Url::parse(text).is_ok(), FieldRule::Uri),
        TextFormat::Date => {
            let date = text.parse::<jiff::civil::Date>();
            (date.is_ok_and(|date| date.to_string() == text), FieldRule::Date)
        }
        TextFormat::DateTime => (text.parse::<jiff::Timestamp>().is_ok(), FieldRule::DateTime),
    };
    if fits { Ok(()) } else { Err(rule) }
}
