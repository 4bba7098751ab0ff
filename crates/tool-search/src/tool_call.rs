//! Reads the call of a real tool out of a `tool_call`.

use hermes_protocol::{CallText, ToolCall};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{CALL, NAMES};

/// Any other key is a misplaced argument, so it is refused and not silently dropped.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallInput<'a> {
    name: String,
    /// The tool's own arguments.
    #[serde(borrow)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>", required)]
    arguments: Option<&'a RawValue>,
}

/// The arguments stay the model's text, so that no number loses a digit.
pub fn call_within(call: &ToolCall) -> Option<CallText> {
    if call.name != CALL || !call.arguments.trim_start().starts_with('{') {
        return None;
    }
    let CallInput { name, arguments } = serde_json::from_str(&call.arguments).ok()?;
    let text = arguments.map_or("{}", RawValue::get);
    // Some models can only write an object with open keys as a string of JSON.
    let arguments = serde_json::from_str(text).unwrap_or_else(|_| text.to_owned());
    (!NAMES.contains(&name.as_str())).then_some(CallText { name, arguments })
}
