//! JSON and TOML files as values. An error gives a position, and never the text that stands there.

use std::collections::BTreeMap;
use std::path::Path;

use hermes_config::Result;
use hermes_config::commented_json::strict_json;
use hermes_config::text_file::{SyntaxError, TextFile, unreadable};
use hermes_config::yaml::{Map, Value};
use hermes_protocol::Problem;
use serde_json::error::Category;
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

/// The limit for the parts of one file that are read. A parsed value takes many times the size of
/// its text.
const TAKEN_LIMIT_MIB: usize = 2;
/// Stands for every key of an object, in the paths that [`read_json_parts`] takes.
pub(super) const ANY: &str = "*";

/// Unwanted members stay unparsed. That is fast, and tolerates what JavaScript writes but Rust
/// cannot hold, such as half an emoji.
type Members<'a> = BTreeMap<String, &'a RawValue>;

/// Reads only the top-level `keys`. A missing or empty file gives null.
pub(super) fn read_json(path: &Path, keys: &[&str]) -> Result<Value> {
    let wanted: Vec<_> = keys.iter().map(|key| vec![*key]).collect();
    read_json_parts(&TextFile::read(path)?, &wanted)
}

pub(super) fn read_json_parts(file: &TextFile, wanted: &[Vec<&str>]) -> Result<Value> {
    let wanted: Vec<&[&str]> = wanted.iter().map(Vec::as_slice).collect();
    let picked = |members: Members| {
        pick(members, &wanted, &mut (TAKEN_LIMIT_MIB << 20)).ok_or_else(|| {
            let cause = format!("its servers take more than the limit of {TAKEN_LIMIT_MIB} MiB");
            unreadable(&file.path, cause)
        })
    };
    if let Ok(members) = serde_json::from_str(&file.text) {
        return picked(members);
    }
    let strict = strict_json(&file.text);
    if strict.trim().is_empty() {
        return Ok(Value::Null);
    }
    let members = serde_json::from_str(&strict).map_err(|error| explain(file, &strict, &error))?;
    picked(members)
}

/// `None` when the wanted parts have more bytes than `bytes_left`.
fn pick(members: Members, wanted: &[&[&str]], bytes_left: &mut usize) -> Option<Value> {
    let mut picked = Map::new();
    for (key, raw) in members {
        let leading_here = wanted.iter().filter(|path| path[0] == key || path[0] == ANY);
        let rests: Vec<&[&str]> = leading_here.map(|path| &path[1..]).collect();
        match rests.first() {
            None => {}
            Some([]) => {
                *bytes_left = bytes_left.checked_sub(raw.get().len())?;
                picked.insert(key, from_json(raw, 0));
            }
            Some(_) => {
                if let Ok(inner) = serde_json::from_str(raw.get()) {
                    picked.insert(key, pick(inner, &rests, bytes_left)?);
                }
            }
        }
    }
    Some(Value::Map(picked))
}

/// An unreadable part becomes a value that no key accepts, so only its own entry fails.
fn from_json(raw: &RawValue, depth: usize) -> Value {
    const DEPTH_LIMIT: usize = 16;
    let text = raw.get();
    let read = || match text.as_bytes()[0] {
        _ if depth > DEPTH_LIMIT => None,
        b'{' => {
            let mut members: Vec<_> =
                serde_json::from_str::<Members>(text).ok()?.into_iter().collect();
            members.sort_by_key(|(_, raw)| raw.get().as_ptr());
            let members = members.into_iter().map(|(key, raw)| (key, from_json(raw, depth + 1)));
            Some(Value::Map(members.collect()))
        }
        b'[' => {
            let items = serde_json::from_str::<Vec<&RawValue>>(text).ok()?.into_iter();
            Some(Value::List(items.map(|raw| from_json(raw, depth + 1)).collect()))
        }
        b'"' => serde_json::from_str(text).ok().map(Value::Text),
        _ => Some(Value::bare(text)),
    };
    read().unwrap_or_else(|| Value::List(vec![Value::List(vec![Value::text("?")])]))
}

fn explain(file: &TextFile, strict: &str, error: &serde_json::Error) -> Problem {
    let earlier_lines = strict.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let message = error.to_string();
    let detail = match error.classify() {
        // This kind of message repeats the value.
        Category::Data => "the file must be one JSON object, between { and }",
        Category::Eof => "the file ends too early",
        _ if message.starts_with("invalid escape") => "a backslash must be written twice",
        _ => message.split(" at line ").next().unwrap_or_default(),
    };
    syntax_problem(file, offset, detail)
}

/// Names the mistakes that come from copying from a web page, which the parser's message would not
/// explain.
fn syntax_problem(file: &TextFile, offset: usize, detail: &str) -> Problem {
    let rest = &file.text[file.text.floor_char_boundary(offset)..];
    let (offset, detail) = match file.text.trim_start() {
        text if text.starts_with("```") => {
            (file.text.len() - text.len(), "remove the ``` lines around the text")
        }
        _ if rest.starts_with(['“', '”', '‘']) => {
            (offset, "it has curly quotes; use straight ones")
        }
        _ => (offset, detail),
    };
    file.problem(SyntaxError::new(offset, detail))
}

pub(super) fn read_toml(path: &Path) -> Result<Value> {
    let file = TextFile::read(path)?;
    let mut text = file.text.clone();
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    if DeTable::parse(&text).is_err() {
        text = text.split_inclusive('\n').map(with_plain_spaces).collect();
    }
    let table = DeTable::parse(&text).map_err(|error| {
        syntax_problem(&file, error.span().map_or(0, |span| span.start), error.message())
    })?;
    Ok(from_toml(&DeValue::Table(table.into_inner())))
}

/// Blanks out the no-break spaces before a line's first string, keeping every offset.
fn with_plain_spaces(line: &str) -> String {
    let (head, strings) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
    head.replace('\u{a0}', "  ") + strings
}

fn from_toml(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => Value::text(text.as_ref()),
        DeValue::Integer(number) => Value::bare(number),
        DeValue::Float(number) => Value::bare(number),
        DeValue::Boolean(switch) => Value::bare(switch),
        DeValue::Datetime(time) => Value::bare(time),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|item| from_toml(item.get_ref())).collect())
        }
        DeValue::Table(table) => {
            let mut members: Vec<_> = table.iter().collect();
            members.sort_by_key(|(key, _)| key.span().start);
            let members = members.into_iter();
            Value::Map(
                members
                    .map(|(key, value)| (key.get_ref().to_string(), from_toml(value.get_ref())))
                    .collect(),
            )
        }
    }
}
