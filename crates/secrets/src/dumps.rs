//! Finds known secrets in what `xxd`, `od` and `hexdump` print.

use super::encoded::Digits;
use super::known::Needles;
use super::matches::{Matches, bare_lines};

type DumpFormat = fn(&Row) -> Option<Vec<u8>>;

/// A row does not show which format it has, so each format is tried.
const DUMP_FORMATS: [DumpFormat; 4] = [in_order, as_words, as_octal, as_characters];

struct Row<'a> {
    /// All that follows the offset.
    body: &'a str,
    /// Its groups of digits, without the text column.
    groups: Vec<&'a str>,
}

pub(super) fn search(text: &str, needles: &Needles, matches: &mut Matches) {
    let mut formats = DUMP_FORMATS.map(|read| (read, Digits::new(text, needles)));
    for (start, line) in bare_lines(text) {
        let line = line.trim_end_matches(['\r', '\n']);
        let end = start + line.len();
        let row = Row::of(line, text[..start].ends_with(':'));
        for (read, digits) in &mut formats {
            match row.as_ref().and_then(|row| Some((read(row)?, row.body.trim_start().len()))) {
                Some((bytes, length)) => digits.add_row(&bytes, end - length..end),
                None => digits.end_run(matches),
            }
        }
    }
    for (_, digits) in formats {
        let count = digits.count();
        digits.finish(count, matches);
    }
}

/// Whether an unfinished line could become a row of a dump.
pub(super) fn may_start_row(line: &str) -> bool {
    let Some((start, bare)) = bare_lines(line).next() else { return false };
    let is_number = |c: char| c.is_ascii_hexdigit() || c == ' ';
    let is_row = |row: Row| DUMP_FORMATS.iter().any(|read| read(&row).is_some());
    (line.starts_with(|c: char| c.is_ascii_digit() || c == ' ') && bare.chars().all(is_number))
        || after_offset(bare).is_some()
        || (line.starts_with('0') && start > 6)
        || (line.starts_with(' ') && Row::of(bare, false).is_some_and(is_row))
}

fn after_offset(line: &str) -> Option<&str> {
    let digits = line.bytes().take(9).take_while(u8::is_ascii_hexdigit).count();
    Some(&line[digits..]).filter(|rest| (6..=8).contains(&digits) && rest.starts_with([':', ' ']))
}

impl<'a> Row<'a> {
    /// An `xxd` offset without letters has already been stripped as a line number; `follows_colon`
    /// says so.
    fn of(line: &'a str, follows_colon: bool) -> Option<Self> {
        let (body, is_xxd) = match after_offset(line) {
            Some(rest) => (rest.trim_start_matches(':'), rest.starts_with(':')),
            None => (line, follows_colon),
        };
        if !body.starts_with(' ') {
            return None;
        }
        // The text column of `xxd` has no frame, and may look like digits.
        let numbers = if is_xxd { body.split("  ").next()? } else { body };
        let is_hex = |group: &&str| group.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some(Self { body, groups: numbers.split_ascii_whitespace().take_while(is_hex).collect() })
    }

    fn bytes(&self, of_group: impl Fn(&str) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        let groups: Option<Vec<_>> = self.groups.iter().map(|group| of_group(group)).collect();
        Some(groups?.concat()).filter(|bytes| !bytes.is_empty())
    }
}

fn from_hex(group: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(group.get(at..at + 2)?, 16).ok();
    (0..group.len()).step_by(2).map(byte).collect()
}

fn in_order(row: &Row) -> Option<Vec<u8>> {
    row.bytes(from_hex)
}

/// `od -x` and plain `hexdump` print little-endian numbers.
fn as_words(row: &Row) -> Option<Vec<u8>> {
    row.groups.first().filter(|group| group.len() > 2)?;
    row.bytes(|group| Some(from_hex(group)?.into_iter().rev().collect()))
}

/// `od -b`, and plain `od`.
fn as_octal(row: &Row) -> Option<Vec<u8>> {
    row.bytes(|group| {
        let bytes = u16::from_str_radix(group, 8).ok()?.to_le_bytes();
        [3, 6].contains(&group.len()).then(|| bytes[..group.len() / 3].to_vec())
    })
}

/// `od -c` gives each byte four columns.
fn as_characters(row: &Row) -> Option<Vec<u8>> {
    let byte = |cell: &[u8]| match *cell {
        [b' ', b' ', b' ', letter] => Some(letter),
        [b' ', b' ', b'\\', b'n'] => Some(b'\n'),
        [b' ', b' ', b'\\', b'r'] => Some(b'\r'),
        [b' ', b' ', b'\\', _] => Some(0),
        [b' ', _, _, _] => u8::from_str_radix(str::from_utf8(&cell[1..]).ok()?, 8).ok(),
        _ => None,
    };
    let bytes: Option<Vec<u8>> = row.body.as_bytes().chunks_exact(4).map(byte).collect();
    bytes.filter(|_| !row.body.trim().is_empty())
}
