//! The kinds of value that keys take.

use std::time::Duration;

use hermes_protocol::{Amount, Expected, is_plain_word, split_scopes};
use hermes_secrets::placeholder::is_variable_name;

use super::Field;
use crate::Result;
use crate::server::parse_url;
use crate::yaml::{Document, Value};

/// Longer waits are cut to this, so that adding one to a clock cannot overflow.
const MAX_WAIT_SECONDS: f64 = 365.0 * 24.0 * 3600.0;

pub(super) struct Kind<T> {
    pub expected: Expected,
    pub allowed: Option<&'static str>,
    pub fills_placeholders: bool,
    pub parser: Parser<T>,
}

pub(super) enum Parser<T> {
    Simple(fn(&Value) -> Option<T>),
    /// For a key that has problems of its own, or that depends on the keys beside it.
    Custom(fn(&Field) -> Result<T>),
}

impl<T> Kind<T> {
    pub const fn new(expected: Expected, parse: fn(&Value) -> Option<T>) -> Self {
        Self { expected, allowed: None, fills_placeholders: true, parser: Parser::Simple(parse) }
    }

    pub const fn custom(expected: Expected, parse: fn(&Field) -> Result<T>) -> Self {
        Self { expected, allowed: None, fills_placeholders: true, parser: Parser::Custom(parse) }
    }

    /// `words` is written as "a, b or c". A test checks that each of them is accepted.
    pub const fn choice(words: &'static str, parse: fn(&Value) -> Option<T>) -> Self {
        Self::new(Expected::Choice, parse).allowing(words)
    }

    pub const fn allowing(self, allowed: &'static str) -> Self {
        Self { allowed: Some(allowed), ..self }
    }

    /// Leaves the value's placeholders unfilled.
    pub const fn raw(self) -> Self {
        Self { fills_placeholders: false, ..self }
    }
}

pub(super) const SWITCH: Kind<bool> = Kind::new(Expected::Boolean, Value::as_bool);
pub(super) const COUNT: Kind<u32> = Kind::new(Expected::WholeNumber, Value::as_whole_number);
pub(super) const POSITIVE: Kind<u32> =
    Kind::new(Expected::WholeNumber, positive).allowing("a whole number above 0");
pub(super) const WHOLE_SECONDS: Kind<u32> =
    Kind::new(Expected::Seconds, positive).allowing("whole seconds above 0");
pub(super) const WHOLE_DURATION: Kind<Duration> =
    Kind::new(Expected::Seconds, |value| Some(Duration::from_secs(positive(value)?.into())))
        .allowing("whole seconds above 0");
pub(super) const SECONDS: Kind<Duration> = Kind::new(Expected::Seconds, seconds);
pub(super) const AMOUNT: Kind<Amount> =
    Kind::new(Expected::Amount, |value| Amount::written(value.as_str()?));
/// Trimmed. An empty text is `None`.
pub(super) const TEXT: Kind<Option<String>> = Kind::new(Expected::Text, text);
pub(super) const URL: Kind<Option<String>> =
    Kind::new(Expected::Url, |value| text_where(value, |url| parse_url("", url).is_ok()));
pub(super) const VARIABLE_NAME: Kind<Option<String>> =
    Kind::new(Expected::VariableName, |value| text_where(value, is_variable_name));
/// A list, or one text with commas between the names.
pub(super) const NAMES: Kind<Vec<String>> =
    Kind::new(Expected::List, |value| read_names(value).map(without_empty));
/// A list of items that may hold commas, so that one text is one item.
pub(super) const ITEMS: Kind<Vec<String>> = Kind::new(Expected::List, items).raw();

/// Finds the word in `choices`, in any case.
pub(super) fn one_of<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(word, _)| value.is_word(word)).map(|(_, choice)| *choice)
}

pub(super) fn positive(value: &Value) -> Option<u32> {
    value.as_whole_number().filter(|number| *number > 0)
}

pub(super) fn seconds(value: &Value) -> Option<Duration> {
    let seconds = value.as_number().filter(|seconds| *seconds > 0.0)?;
    Some(Duration::from_secs_f64(seconds.min(MAX_WAIT_SECONDS)))
}

pub(super) fn text(value: &Value) -> Option<Option<String>> {
    let text = value.as_str()?.trim();
    Some((!text.is_empty()).then(|| text.to_owned()))
}

pub(super) fn text_where(value: &Value, is_valid: fn(&str) -> bool) -> Option<Option<String>> {
    text(value).filter(|text| text.as_deref().is_none_or(is_valid))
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

pub(crate) fn read_scopes(value: &Value) -> Option<Vec<String>> {
    let lists = read_names(value)?;
    let scopes = lists.iter().flat_map(|list| split_scopes(list));
    scopes.map(|scope| is_plain_word(scope).then(|| scope.to_owned())).collect()
}

fn items(value: &Value) -> Option<Vec<String>> {
    let items = match value.as_str().filter(|_| list_in_text(value).is_none()) {
        Some(one) => vec![one.trim().to_owned()],
        None => read_names(value)?,
    };
    Some(without_empty(items))
}

fn without_empty(mut names: Vec<String>) -> Vec<String> {
    names.retain(|name| !name.is_empty());
    names
}

/// Hermes Agent's `config set` saves a list as the text that was typed. This gives `None` for any
/// other value, and `Some(None)` for such a text that cannot be read.
fn list_in_text(value: &Value) -> Option<Option<Value>> {
    let text = value.as_str()?.trim();
    let is_quoted = text.strip_prefix('[')?.trim_start().starts_with(['"', '\'']);
    match Document::parse(text).map(|document| document.value) {
        Ok(list @ Value::List(_)) => Some(Some(list)),
        // A glob may start with a bracket too.
        _ => is_quoted.then_some(None),
    }
}
