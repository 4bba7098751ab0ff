//! Writes values so that YAML 1.1 and 1.2 readers see the same.

use super::Value;

const INLINE_LIST_WIDTH: usize = 100;

/// How a file lays out its blocks.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub newline: &'static str,
    pub indent: usize,
}

/// A map as a whole document.
pub fn to_text(value: &Value) -> String {
    Layout { newline: "\n", indent: 2 }.block(value, 0).trim_start().to_owned() + "\n"
}

impl Layout {
    /// The entries or items of `value` at `column`, each after a line end.
    pub fn block(self, value: &Value, column: usize) -> String {
        let margin = format!("{}{}", self.newline, " ".repeat(column));
        match value {
            Value::List(items) => {
                items.iter().map(|item| format!("{margin}-{}", self.item(item, column))).collect()
            }
            _ => value
                .entries()
                .map(|(name, value)| {
                    let body = inline(value);
                    let body = body.unwrap_or_else(|| self.block(value, column + self.indent));
                    format!("{margin}{}:{body}", string(name))
                })
                .collect(),
        }
    }

    /// What follows a dash at `column`.
    pub fn item(self, value: &Value, column: usize) -> String {
        inline(value).unwrap_or_else(|| format!(" {}", self.block(value, column + 2).trim_start()))
    }
}

/// What follows the colon, for a value that belongs on its key's line.
pub(super) fn inline(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Map(map) if !map.is_empty() => None,
        Value::List(items) if items.iter().any(|item| item.as_str().is_none()) => None,
        Value::List(_) => Some(format!(" {}", flow(value))).filter(|s| s.len() < INLINE_LIST_WIDTH),
        _ => Some(format!(" {}", flow(value))),
    }
}

pub(crate) fn flow(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bare(text) => text.clone(),
        Value::Text(text) => string(text),
        Value::List(_) => format!("[{}]", flow_children(value).join(", ")),
        Value::Map(_) => format!("{{{}}}", flow_children(value).join(", ")),
    }
}

pub(super) fn flow_children(value: &Value) -> Vec<String> {
    let item = |item: &Value| match item {
        Value::Text(text) => quoted(text),
        other => flow(other),
    };
    match value {
        Value::List(items) => items.iter().map(item).collect(),
        _ => value
            .entries()
            .map(|(key, value)| format!("{}: {}", string(key), flow(value)))
            .collect(),
    }
}

/// Without quotes only where no reader could take it for anything but this text.
pub(super) fn string(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || "_./@-".contains(c))
        && matches!(Value::unquoted(text), Value::Text(_));
    if is_plain { text.to_owned() } else { quoted(text) }
}

pub(super) fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if c.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c) => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
