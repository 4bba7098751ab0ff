//! Removes invisible characters, which could carry instructions that only a model reads.

use serde_json::Value;

use crate::visible::is_hidden;

const BYTE_ORDER_MARK: char = '\u{feff}';
const SOFT_HYPHEN: char = '\u{ad}';
const JOINER: char = '\u{200d}';
const NON_JOINER: char = '\u{200c}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
/// The only emoji that are spelled in tags: the flags of England, Scotland and Wales.
const FLAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Removes invisible characters. A joiner or a variation selector stays where it shapes the letter
/// or emoji beside it. A run of them never stays, since a run can encode a message.
pub fn without_invisible(text: &str) -> String {
    keep_visible_and(text, shapes_neighbour)
}

/// Like [`without_invisible`], for a tool's result, which may be a file that the model will write
/// back. It also keeps the marks that ordinary text needs, but only where they have a use. That
/// leaves too little freedom to encode a message.
pub fn without_invisible_in_result(text: &str) -> String {
    let clean = |line: &str| {
        let marks = line.matches(is_direction_mark).count();
        let all = line.chars().count();
        // A table cell may hold one digit between two marks, but a long line is mostly letters.
        let is_sparse = marks <= 4 + (all - marks) * 2 / 3;
        keep_visible_and(line, |mark, before, after| {
            shapes_neighbour(mark, before, after)
                || marks_break(mark, before, after)
                || (is_sparse && sets_direction(mark, before, after))
        })
    };
    text.split_inclusive('\n').map(clean).collect()
}

/// `has_use` gets an invisible character, what was kept before it, and what follows it.
fn keep_visible_and(text: &str, has_use: impl Fn(char, &str, &str) -> bool) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        if !is_invisible(letter) || has_use(letter, &kept, rest) {
            kept.push(letter);
        }
        if letter == BLACK_FLAG
            && let Some(tags) = FLAGS.iter().find(|tags| rest.starts_with(**tags))
        {
            kept.push_str(tags);
            rest = &rest[tags.len()..];
        }
    }
    kept
}

/// Applies [`without_invisible`] to every key and string.
pub fn strip_invisible(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_invisible(text),
        Value::Array(items) => items.iter_mut().for_each(strip_invisible),
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                strip_invisible(&mut field);
                fields.insert(without_invisible(&key), field);
            }
        }
        _ => {}
    }
}

/// Whitespace counts as visible. NUL stays, because some programs separate items with it.
fn is_invisible(letter: char) -> bool {
    !matches!(letter, ' '..='~' | '\0' | '\u{2800}') && !letter.is_whitespace() && is_hidden(letter)
}

fn shapes_neighbour(mark: char, before: &str, after: &str) -> bool {
    let Some(previous) = before.chars().next_back() else { return false };
    let next = after.chars().next().unwrap_or_default();
    match mark {
        JOINER if is_emoji(next) && (is_emoji(previous) || previous == '\u{fe0f}') => true,
        JOINER | NON_JOINER => !is_invisible(previous) && (joins(previous) || joins(next)),
        '\u{fe0e}' | '\u{fe0f}' => {
            is_emoji(previous) || (next == KEYCAP && matches!(previous, '0'..='9' | '#' | '*'))
        }
        // The forms of a character that Japanese names tell apart.
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}' => {
            matches!(previous as u32, 0x3400..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x323af)
        }
        '\u{180b}'..='\u{180f}' => matches!(previous as u32, 0x1820..=0x18aa),
        _ => false,
    }
}

/// Whether `mark` starts a file, or says where a line may or may not break.
fn marks_break(mark: char, before: &str, after: &str) -> bool {
    let Some(previous) = before.chars().next_back() else { return mark == BYTE_ORDER_MARK };
    let next = after.chars().next().unwrap_or_default();
    let is_letter = |it: char| it.is_alphabetic() || matches!(it, '\u{300}'..='\u{36f}');
    !is_invisible(previous)
        && match mark {
            // A file's text may be a string in JSON.
            BYTE_ORDER_MARK => previous == '"',
            SOFT_HYPHEN => is_letter(previous) && is_letter(next),
            '\u{200b}' | '\u{2060}' => has_no_spaces(previous) || has_no_spaces(next),
            _ => false,
        }
}

/// Direction marks may come at most two in a row, and never inside a Latin word.
fn sets_direction(mark: char, before: &str, after: &str) -> bool {
    let run = before.chars().rev().take_while(|it| is_direction_mark(*it)).count();
    let is_latin = |it: char| it.is_ascii_alphabetic();
    let is_in_word = || {
        before.trim_end_matches(is_invisible).ends_with(is_latin)
            && after.chars().take(8).find(|it| !is_invisible(*it)).is_none_or(is_latin)
            && !after.is_empty()
    };
    is_direction_mark(mark) && run < 2 && !is_in_word()
}

/// All but the right-to-left override, which only disguises text.
fn is_direction_mark(letter: char) -> bool {
    matches!(letter as u32, 0x61c | 0x200e | 0x200f | 0x202a..=0x202d | 0x2066..=0x2069)
}

/// Thai, Lao, Tibetan, Myanmar, Khmer, Japanese and Chinese.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter as u32, 0xe00..=0x109f | 0x1780..=0x17ff | 0x3001..=0x30ff | 0x3400..=0x9fff)
}

fn is_emoji(letter: char) -> bool {
    matches!(letter as u32,
        0xa9 | 0xae | 0x203c | 0x2049 | 0x2122 | 0x2139 | 0x2194..=0x21aa | 0x231a..=0x23ff
        | 0x24c2 | 0x25aa..=0x27bf | 0x2934 | 0x2935 | 0x2b05..=0x2b55 | 0x3030 | 0x303d
        | 0x3297 | 0x3299 | 0x1f000..=0x1faff)
}

/// Arabic and its kin, the scripts of India, Tibetan, Myanmar, Khmer and Mongolian.
fn joins(letter: char) -> bool {
    !is_invisible(letter)
        && matches!(letter as u32,
            0x600..=0xdff | 0xf00..=0x109f | 0x1780..=0x18af | 0xfb50..=0xfdff | 0xfe70..=0xfefc)
}
