//! Reads the arguments that a model wrote. Each error is addressed to the model.

use serde_json::{Map, Value};

pub fn parse(text: &str) -> Result<Map<String, Value>, String> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    let arguments = match serde_json::from_str(text) {
        Ok(Value::Object(arguments)) => arguments,
        Ok(Value::Null) => Map::new(),
        Ok(_) => return Err("Not run: the arguments must be a JSON object.".into()),
        Err(error) => return Err(format!("Not run: the arguments are not valid JSON ({error}).")),
    };
    match inexact_integer(text) {
        Some(digits) => Err(format!(
            "Not run: {digits} does not fit in 64 bits and would be rounded. Send it as a string."
        )),
        None => Ok(arguments),
    }
}

/// The first integer in valid JSON that serde_json would hold as a float.
fn inexact_integer(json: &str) -> Option<&str> {
    let mut in_string = false;
    let mut escaped = false;
    let is_separator = move |character: char| {
        let separates = in_string || !matches!(character, '0'..='9' | '-' | '+' | '.' | 'e' | 'E');
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        separates
    };
    json.split(is_separator).find(|token| {
        let digits = token.strip_prefix('-').unwrap_or(token);
        let is_integer = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_integer && token.parse::<i64>().is_err() && token.parse::<u64>().is_err()
    })
}
