//! Fills the `{field}` placeholders of a route's prompt from the payload.

use serde_json::Value;

pub const WHOLE_PAYLOAD: &str = "__raw__";

/// Each value passes through `mark`, and is never searched for further placeholders. A placeholder
/// that the payload has no value for stays as it is written.
pub fn fill(
    template: &str,
    payload: &Value,
    event: &str,
    mut mark: impl FnMut(&str) -> String,
) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let placeholder = piece.split_once('}');
        match placeholder.and_then(|(name, rest)| Some((value_of(name, payload, event)?, rest))) {
            Some((value, rest)) => filled.extend([&mark(&value), rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

fn value_of(name: &str, payload: &Value, event: &str) -> Option<String> {
    let value = match name {
        "event_type" if !event.is_empty() => return Some(event.to_owned()),
        WHOLE_PAYLOAD => payload,
        _ => name.split('.').try_fold(payload, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => value.get(step),
        })?,
    };
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}
