//! The `.env` format. Nothing in a value is expanded.

use std::collections::BTreeMap;
use std::ops::Range;

use hermes_secrets::placeholder::is_variable_name;

use crate::text_file::{SyntaxError, check_decoded, line_end, newline, next_line};

pub type Assignments = BTreeMap<String, String>;

struct Assignment {
    name: String,
    value: String,
    lines: Range<usize>,
    /// The value as written, with its quotes.
    written: Range<usize>,
}

/// The values, of which the last for a name wins, and the lines that could not be read.
pub fn parse(text: &str) -> (Assignments, Vec<SyntaxError>) {
    let (assignments, errors) = scan(text);
    (assignments.into_iter().map(|found| (found.name, found.value)).collect(), errors)
}

/// Like [`parse`], but passes over the lines that cannot be read.
pub fn values(text: &str) -> Assignments {
    parse(text).0
}

/// The text changed to hold just `wanted`, or `None` if it would not read back so.
pub fn rewrite(text: &str, wanted: &Assignments) -> Option<String> {
    let newline = newline(text);
    let mut pending: BTreeMap<_, _> = wanted.iter().collect();
    let mut edited = text.to_owned();
    for found in scan(text).0.into_iter().rev() {
        match pending.remove(&found.name) {
            Some(value) if *value != found.value => {
                let gap = if text[found.written.end..].starts_with('#') { " " } else { "" };
                edited.replace_range(found.written, &(quote(value) + gap));
            }
            None if !wanted.contains_key(&found.name) => edited.replace_range(found.lines, ""),
            _ => {}
        }
    }
    for (name, value) in pending {
        if !edited.is_empty() && !edited.ends_with(['\r', '\n']) {
            edited.push_str(newline);
        }
        edited.push_str(&format!("{name}={}{newline}", quote(value)));
    }
    (values(&edited) == *wanted).then_some(edited)
}

fn scan(text: &str) -> (Vec<Assignment>, Vec<SyntaxError>) {
    let mut assignments = Vec::new();
    let mut errors = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let start = at;
        at = next_line(text, start);
        // Files that were joined together have a byte-order mark in the middle.
        let line = text[start..at].trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match assignment(text, start) {
            Ok(found) => {
                at = found.lines.end;
                assignments.push(found);
            }
            Err(error) => errors.push(error),
        }
    }
    (assignments, errors)
}

fn assignment(text: &str, start: usize) -> Result<Assignment, SyntaxError> {
    let line = &text[start..line_end(text, start)];
    if line.contains('\0') {
        return Err(SyntaxError::new(start, "the line has a NUL character; save it as UTF-8"));
    }
    let malformed = || SyntaxError::new(start, "the line is not NAME=value");
    let (head, tail) = line.split_once('=').ok_or_else(malformed)?;
    let name = match head.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..]
    {
        [name] | ["export", name] if is_variable_name(name) => name.to_owned(),
        _ => return Err(malformed()),
    };
    let begin = start + line.len() - tail.trim_start().len();
    let (value, length) = match text[begin..].chars().next() {
        Some(mark @ ('"' | '\'')) => quoted(&text[begin..], mark)
            .ok_or_else(|| SyntaxError::new(begin, "the value does not end with its quote"))?,
        Some('“' | '‘') => {
            return Err(SyntaxError::new(begin, "the value has curly quotes; use straight ones"));
        }
        _ => {
            let value = without_comment(tail).trim();
            (value.to_owned(), value.len())
        }
    };
    check_decoded(&value, begin)?;
    let end = begin + length;
    Ok(Assignment { name, value, lines: start..next_line(text, end), written: begin..end })
}

/// A `#` starts a comment only after white space.
fn without_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|(at, _)| text[..*at].ends_with([' ', '\t']));
    comment.map_or(text, |(at, _)| &text[..at])
}

/// The value that opens `text` with the quote `mark`, and its length as written.
fn quoted(text: &str, mark: char) -> Option<(String, usize)> {
    let first_line = line_end(text, 0);
    let ends_value = |at: &usize| {
        let rest = text[at + 1..]
            .trim_start_matches(|c: char| c.is_whitespace() && c != '\r' && c != '\n');
        rest.is_empty() || rest.starts_with(['#', '\r', '\n'])
    };
    let mut marks = text.match_indices(mark).map(|(at, _)| at).skip(1);
    let is_escaped =
        |at: &usize| mark == '"' && (at - text[..*at].trim_end_matches('\\').len()) % 2 == 1;
    let unescaped = marks.clone().find(|at| !is_escaped(at)).filter(ends_value);
    // `"C:\dir\"` and `'it's'` end on their own line, whatever the rules for quotes say.
    let on_line = marks.by_ref().take_while(|at| *at < first_line).find(ends_value);
    let end = unescaped.filter(|at| *at < first_line).or(on_line).or(unescaped)?;
    let inner = text[1..end].replace("\r\n", "\n");
    Some((if mark == '"' { unescape(&inner).unwrap_or(inner) } else { inner }, end + 1))
}

/// `None` when the backslashes are not escapes, as in a Windows path.
fn unescape(text: &str) -> Option<String> {
    if matches!(text.as_bytes(), [drive, b':', b'\\', b'n' | b'r', ..] if drive.is_ascii_alphabetic())
    {
        return None;
    }
    let mut value = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                literal @ ('\\' | '"') => literal,
                _ => return None,
            },
            _ => c,
        });
    }
    Some(value)
}

/// Quotes a value so that a shell and other dotenv readers read it the same way, where that is
/// possible.
fn quote(value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:@+=,%".contains(c)) {
        value.to_owned()
    } else if !value.contains(['\'', '\n', '\r'])
        && !value.contains("\\\\")
        && !value.ends_with('\\')
    {
        format!("'{value}'")
    } else {
        let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
        // Escaped, the line break of `a:` and a new line would pass for the path `a:\n`.
        let is_drive =
            matches!(value.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\n' | b'\r', ..]);
        let (head, tail) = escaped.split_at(if is_drive { 3 } else { 0 });
        format!("\"{head}{}\"", tail.replace('\n', "\\n").replace('\r', "\\r"))
    }
}
