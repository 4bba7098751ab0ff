//! One page of numbered lines.

use hermes_protocol::Redact;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::masked;
use crate::reads::{END, Span, arguments_for, position};

const DEFAULT_LINES: usize = 500;
const MAX_LINES: usize = 2000;
/// A longer line is cut, unless the page was asked to start within it.
const MAX_LINE_CHARACTERS: usize = 10_000;
/// The engine cuts the middle out of a longer result.
const MAX_PAGE_BYTES: usize = 90_000;
/// No page reaches further into a text than the line that holds this byte.
pub const MAX_SOURCE_BYTES: usize = 4 * MAX_PAGE_BYTES;
const MAX_SHEETS_NAMED: usize = 50;

#[derive(Deserialize, JsonSchema, Clone, Copy)]
pub struct LineWindow {
    /// First line, from 1
    offset: Option<usize>,
    /// Lines: 500, at most 2000
    limit: Option<usize>,
    column: Option<usize>,
}

impl LineWindow {
    pub fn first_line(self) -> usize {
        self.offset.unwrap_or(1).max(1)
    }
}

/// A file's text, or the lines of it that are around a page.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub text: &'a str,
    /// The lines before `text`.
    pub skipped: usize,
    pub total: usize,
}

impl<'a> Lines<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, skipped: 0, total: masked::count_lines(text) }
    }
}

#[derive(Default)]
pub struct Page {
    pub text: String,
    /// The parts of the file that the page shows.
    pub spans: Vec<Span>,
    pub is_partial: bool,
}

impl Page {
    /// The text is masked before it is numbered and cut, which would split a secret.
    pub fn of(
        Lines { text, skipped, total }: Lines<'_>,
        secrets: &dyn Redact,
        window: LineWindow,
        max_characters: usize,
    ) -> Result<Self, String> {
        let first = window.first_line();
        if total == 0 {
            let text = "[The file is empty.]".to_owned();
            return Ok(Self { text, spans: vec![crate::reads::WHOLE], is_partial: false });
        }
        if first > total {
            return Err(format!("`offset` is {first}, but the file has {total} lines."));
        }
        let count = window.limit.unwrap_or(DEFAULT_LINES).clamp(1, MAX_LINES);
        let mut page = Self::default();
        let mut characters = 0;
        let mut next = first;
        let mut starts =
            [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|it| it + 1));
        let start = starts.nth(first - 1 - skipped).unwrap_or(text.len());
        let end = starts.nth(count - 1).unwrap_or(text.len());
        let end = end.min(masked::next_line(text, start + MAX_SOURCE_BYTES));
        for (number, line) in (first..).zip(masked::lines(text, start..end, secrets).lines()) {
            let column = window.column.filter(|_| number == first).unwrap_or(1).max(1);
            let rest = from_column(line, column).ok_or_else(|| {
                let length = line.chars().count();
                format!("`column` is {column}, but line {number} has {length} characters.")
            })?;
            let max_length =
                if column > 1 { max_characters } else { MAX_LINE_CHARACTERS.min(max_characters) };
            let shown = &rest[..rest.floor_char_boundary(MAX_PAGE_BYTES)];
            let shown =
                shown.char_indices().nth(max_length.max(1)).map_or(shown, |it| &shown[..it.0]);
            let length = shown.chars().count();
            characters += length;
            let is_over =
                page.text.len() + shown.len() > MAX_PAGE_BYTES || characters > max_characters;
            if number > first && is_over {
                break;
            }
            page.text += &format!("{}{number}|{shown}", if number == first { "" } else { "\n" });
            let mut end = if number == total { END } else { position(number + 1, 1) };
            if shown.len() < rest.len() {
                end = position(number, column + length);
                let more = rest[shown.len()..].chars().count();
                let arguments = arguments_for(end);
                page.text += &format!("… [{more} more characters. Go on with {arguments}.]");
            }
            page.add_span(position(number, column)..end);
            next = number + 1;
        }
        page.is_partial = next <= total;
        if page.is_partial {
            let last = next - 1;
            page.text += &format!("\n[Lines {first}-{last} of {total}. Go on with offset {next}.]");
        }
        Ok(page)
    }

    fn add_span(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.spans.push(span),
        }
    }
}

fn from_column(line: &str, column: usize) -> Option<&str> {
    match column {
        1 => Some(line),
        _ => line.char_indices().nth(column - 1).map(|(at, _)| &line[at..]),
    }
}

/// Where the sheets of a workbook begin, or how many pages a PDF has.
pub fn outline(text: &str) -> Option<String> {
    let titles = |start: &'static str| {
        let lines = (1..).zip(text.lines());
        lines.filter_map(move |(at, line)| Some((at, line.strip_prefix(start)?.strip_suffix(']')?)))
    };
    if text.starts_with("[Page 1]") {
        return Some(format!("It has {} pages", titles("[Page ").last()?.1));
    }
    let sheets = titles("[Sheet: ").map(|(at, name): (usize, _)| format!("{name} at offset {at}"));
    let sheets: Vec<_> = sheets.take(MAX_SHEETS_NAMED).collect();
    (!sheets.is_empty()).then(|| format!("Sheets: {}", sheets.join(", ")))
}
