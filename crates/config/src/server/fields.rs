//! The keys of an entry, read by kind, with their placeholders filled and their defaults.

use std::time::Duration;

use hermes_protocol::Expected;

use crate::placeholder::Variables;
use crate::settings::whole_number;
use crate::yaml::{Document, Value};
use crate::{Result, invalid};

/// Longer waits are cut to this, so that adding one to a clock cannot overflow.
const LONGEST_WAIT_SECONDS: f64 = 365.0 * 24.0 * 3600.0;

/// `key` is dotted, from the entry down.
pub(crate) fn default_value(key: &str) -> Option<Value> {
    Some(match key {
        "enabled" | "ssl_verify" | "tools.resources" | "tools.prompts" => Value::bare(true),
        "sampling.enabled" | "elicitation.enabled" | "oauth.cimd" => Value::bare(true),
        "supports_parallel_tool_calls" | "roots" | "tools.ask_writes" => Value::bare(false),
        "timeout" | "elicitation.timeout" | "oauth.timeout" => Value::bare(300),
        "events" => Value::bare(false),
        "connect_timeout" => Value::bare(60),
        "keepalive_interval" => Value::bare(180),
        "spend_limit" | "daily_spend_limit" | "monthly_spend_limit" => Value::bare(0),
        "lazy" => Value::bare(false),
        "idle_timeout_seconds" | "max_lifetime_seconds" => Value::bare(0),
        "cost_unit" => Value::text("credits"),
        "trust" => Value::text("full"),
        "protocol" => Value::text("auto"),
        "auth" => Value::text("none"),
        "identity_header.value_from" => Value::text("static"),
        "oauth.redirect_host" => Value::text("127.0.0.1"),
        "oauth.redirect_port" => Value::bare(0),
        "sampling.max_tokens_cap" => Value::bare(4096),
        "sampling.timeout" => Value::bare(30),
        "sampling.max_rpm" => Value::bare(10),
        "sampling.max_tool_rounds" => Value::bare(5),
        "args" | "sampling.allowed_models" => Value::List(Vec::new()),
        "env" | "headers" | "tool_costs" => Value::empty_map(),
        _ => return None,
    })
}

/// Every `key` is dotted, from the entry down.
pub(crate) struct Fields<'a> {
    pub written: &'a Value,
    pub variables: &'a Variables,
}

impl Fields<'_> {
    /// `None` when the key is not written.
    pub fn given(&self, key: &str) -> Result<Option<Value>> {
        let value = match key.split_once('.') {
            None => self.written.get(key),
            Some((block, inner)) => match self.written.get(block) {
                Some(map @ Value::Map(_)) => map.get(inner),
                Some(_) => return Err(invalid(block, Expected::Map)),
                None => None,
            },
        };
        value.map(|value| self.variables.resolve_all(value)).transpose()
    }

    pub fn get(&self, key: &str) -> Result<Value> {
        Ok(self.given(key)?.or_else(|| default_value(key)).unwrap_or_default())
    }

    pub fn switch(&self, key: &str) -> Result<bool> {
        self.get(key)?.as_bool().ok_or_else(|| invalid(key, Expected::Boolean))
    }

    pub fn seconds(&self, key: &str) -> Result<Duration> {
        let seconds = self.get(key)?.as_number().filter(|seconds| *seconds > 0.0);
        let seconds = seconds.ok_or_else(|| invalid(key, Expected::Seconds))?;
        Ok(Duration::from_secs_f64(seconds.min(LONGEST_WAIT_SECONDS)))
    }

    pub fn count(&self, key: &str) -> Result<u32> {
        whole_number(&self.get(key)?).ok_or_else(|| invalid(key, Expected::WholeNumber))
    }

    /// The trimmed text, unless it is empty or not written.
    pub fn text(&self, key: &str) -> Result<Option<String>> {
        let value = self.given(key)?.unwrap_or_default();
        let text = value.as_str().ok_or_else(|| invalid(key, Expected::Text))?.trim();
        Ok((!text.is_empty()).then(|| text.to_owned()))
    }

    pub fn names(&self, key: &str) -> Result<Vec<String>> {
        let names = read_names(&self.get(key)?).ok_or_else(|| invalid(key, Expected::List))?;
        Ok(names.into_iter().filter(|name| !name.is_empty()).collect())
    }

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        read_choice(key, &self.get(key)?, choices)
    }
}

pub(super) fn read_choice<T: Copy>(key: &str, value: &Value, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(word, _)| value.is_word(word));
    found.map(|(_, choice)| *choice).ok_or_else(|| invalid(key, Expected::Choice))
}

/// A list of names, or one text. No name holds a comma, so `a, b` can only mean two.
pub(crate) fn read_names(value: &Value) -> Option<Vec<String>> {
    let trimmed = |name: &str| name.trim().to_owned();
    match value {
        Value::List(items) => items.iter().map(|item| item.as_str().map(trimmed)).collect(),
        one => match list_in_text(one) {
            Some(list) => read_names(&list?),
            None => one.as_str().map(|text| text.split(',').map(trimmed).collect()),
        },
    }
}

/// Hermes Agent's `config set` saves a list as the text that was typed. `None` for any other
/// value, and `Some(None)` for such a text that cannot be read.
pub(crate) fn list_in_text(value: &Value) -> Option<Option<Value>> {
    let text = value.as_str()?.trim();
    let is_quoted = text.strip_prefix('[')?.trim_start().starts_with(['"', '\'']);
    match Document::parse(text).map(|document| document.value) {
        Ok(list @ Value::List(_)) => Some(Some(list)),
        // A glob may start with a bracket too.
        _ => is_quoted.then_some(None),
    }
}
