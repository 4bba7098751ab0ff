//! The fields at the top of a `SKILL.md`. They are meant to be YAML and often are not, so each is
//! read by itself, and as plain text if need be.

use std::collections::BTreeMap;

use hermes_config::yaml::{Document, Map, Value};

/// The fields, with their keys in lower case, and the body. `None` if the fields never end.
pub fn split(text: &str) -> Option<(Value, &str)> {
    let is_rule =
        |line: &str| line.trim_end().len() >= 3 && line.trim_end().bytes().all(|b| b == b'-');
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| is_rule(line)) else {
        return Some((Value::Null, text.trim_end()));
    };
    let mut end = opening.len();
    for line in lines {
        if is_rule(line) || line.trim_end() == "..." {
            return Some((fields(&text[opening.len()..end]), text[end + line.len()..].trim()));
        }
        end += line.len();
    }
    None
}

fn fields(text: &str) -> Value {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut margin = None;
    let mut blocks: Vec<(String, String)> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let field = field(line).filter(|_| indent(line) <= *margin.get_or_insert(indent(line)));
        match (field, blocks.last_mut()) {
            (Some((key, rest)), _) => blocks.push((key.to_lowercase(), rest.trim().to_owned())),
            (None, Some((_, written))) => *written += &format!("\n {line}"),
            (None, None) => {}
        }
    }
    // Each field may expand aliases up to the limit of a whole document, so only known fields are
    // parsed.
    let counting = blocks.into_iter().filter(|(key, _)| super::folder::is_known_field(key));
    let last_of_each: BTreeMap<_, _> = counting.collect();
    let values = last_of_each.into_iter().map(|(key, written)| (value(&key, &written), key));
    Value::Map(values.map(|(value, key)| (key, value)).collect::<Map>())
}

fn field(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once([':', '：'])?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    (is_word && !rest.starts_with("//")).then_some((key, rest))
}

fn value(key: &str, written: &str) -> Value {
    let parsed = Document::parse(&format!("key: {written}\n")).ok();
    let parsed = parsed.and_then(|mut document| document.value.remove("key"));
    let is_marked = written.trim_start().starts_with(['"', '\'', '|', '>']);
    match parsed {
        // In a sentence, ` #` starts no comment and `[` no list.
        Some(value) if key != "description" || (is_marked && value.as_str().is_some()) => value,
        _ if written.starts_with(['|', '>']) => {
            Value::text(written.split_once('\n').map_or(written, |(_, lines)| lines))
        }
        _ => Value::text(unquoted(written.trim())),
    }
}

fn unquoted(text: &str) -> &str {
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”')];
    let inner = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    pairs.into_iter().find_map(inner).unwrap_or(text)
}
