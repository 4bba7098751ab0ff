//! Lenient reading of JSON, since compatible servers disagree about nulls and types.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// The string, or "" for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The array's items, or none for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of these JSON pointers that holds a number above zero.
pub fn count(value: &Value, pointers: &[&str]) -> Option<u64> {
    pointers.iter().find_map(|pointer| value.pointer(pointer)?.as_u64().filter(|n| *n > 0))
}

/// A value in a parsed document, which can find its own source text.
pub struct Document<'a> {
    pub value: &'a Value,
    source: &'a str,
    /// The JSON pointer from `source` to `value`.
    pointer: String,
}

impl<'a> Document<'a> {
    pub fn new(value: &'a Value, source: &'a str) -> Self {
        Self { value, source, pointer: String::new() }
    }

    /// The part at a JSON pointer, or null.
    pub fn at(&self, pointer: &str) -> Self {
        let value = self.value.pointer(pointer).unwrap_or(&Value::Null);
        Self { value, source: self.source, pointer: self.pointer.clone() + pointer }
    }

    /// The value as a tool's arguments. Where a server sends an object for the usual string, its
    /// source text is taken, because parsing rounds long numbers.
    pub fn arguments(&self) -> &'a str {
        match self.value {
            Value::Null => "",
            Value::String(text) => text,
            _ => self.pointer.split('/').skip(1).try_fold(self.source, child).unwrap_or_default(),
        }
    }
}

fn child<'a>(source: &'a str, key: &str) -> Option<&'a str> {
    let raw: &RawValue = match key.parse::<usize>() {
        Ok(index) => serde_json::from_str::<Vec<_>>(source).ok()?.get(index).copied()?,
        Err(_) => serde_json::from_str::<HashMap<String, _>>(source).ok()?.remove(key)?,
    };
    Some(raw.get())
}

pub fn is_object(text: &str) -> bool {
    text.trim_end().ends_with('}')
        && serde_json::from_str::<serde_json::Map<String, Value>>(text).is_ok()
}
