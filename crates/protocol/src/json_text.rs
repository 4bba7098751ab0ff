//! JSON that is kept for long, and read seldom.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// A [`Value`] takes about eight times the memory of its text. Clones share the text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct JsonText(Arc<RawValue>);

impl JsonText {
    pub fn of(value: &Value) -> Self {
        Self(to_raw_value(value).expect("every key is a string").into())
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn parsed(&self) -> Value {
        serde_json::from_str(self.as_str()).unwrap_or_default()
    }
}

impl Default for JsonText {
    fn default() -> Self {
        Self::of(&Value::Null)
    }
}

impl PartialEq for JsonText {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}
