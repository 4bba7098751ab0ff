//! Matches the lines of one file after another, and words one page of results.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_protocol::Redact;

use super::pattern::Pattern;
use super::skipped::Skipped;
use super::{OutputMode, Query, Target};
use crate::content::Content;
use crate::masked;

const DEFAULT_RESULTS: usize = 50;
const MAX_RESULTS: usize = 1000;
const MAX_CONTEXT: usize = 20;
const MAX_LINE_CHARACTERS: usize = 300;
/// How much of a long line is shown before its match.
const LEAD_CHARACTERS: usize = 100;
const MAX_PAGE_BYTES: usize = 50_000;
/// A long text is searched in pieces of about this size, and only those that may match are masked.
const PIECE_BYTES: usize = 256 << 10;

pub struct Report {
    /// `None` when files are found by name.
    pub pattern: Option<Pattern>,
    secrets: Arc<dyn Redact>,
    mode: OutputMode,
    context: usize,
    folder: PathBuf,
    page: Page,
    skipped: Skipped,
}

#[derive(Default)]
struct Page {
    offset: usize,
    limit: usize,
    /// The results so far, those before `offset` included.
    seen: usize,
    is_full: bool,
    text: String,
}

impl Report {
    pub(super) fn new(
        query: &Query,
        folder: PathBuf,
        secrets: Arc<dyn Redact>,
    ) -> Result<Self, String> {
        let is_by_content = query.target != Some(Target::Files);
        let pattern = is_by_content.then(|| Pattern::new(&query.pattern)).transpose()?;
        let page = Page {
            offset: query.offset.unwrap_or(0),
            limit: query.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS),
            ..Page::default()
        };
        let mode = query.output_mode.unwrap_or(OutputMode::Content);
        let context = query.context.unwrap_or(0).min(MAX_CONTEXT);
        Ok(Self { pattern, secrets, mode, context, folder, page, skipped: Skipped::default() })
    }

    fn name(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.folder).ok().filter(|it| !it.as_os_str().is_empty());
        inside.unwrap_or(path).display().to_string()
    }

    pub fn add_name(&mut self, path: &Path) {
        self.page.add(&format!("{}\n", self.name(path)));
    }

    pub fn skip(&mut self, path: &Path, why: &str) {
        self.skipped.add(why, self.name(path));
    }

    /// Searches all of a file.
    pub fn search_file(&mut self, path: &Path, bytes: &[u8]) {
        match Content::of(bytes) {
            Ok(content) => {
                for gap in &content.gaps {
                    self.skipped.add(gap, format!("a part of {}", self.name(path)));
                }
                let matches = self.search_lines(path, &content.text, 0..content.text.len(), 1);
                self.close_file(path, matches);
            }
            Err(why) => self.skip(path, &why),
        }
    }

    /// Searches a range of whole lines in a text, and returns how many match.
    pub fn search_lines(
        &mut self,
        path: &Path,
        text: &str,
        range: Range<usize>,
        first_line: usize,
    ) -> usize {
        let mut start = range.start;
        let mut line = first_line;
        let mut matches = 0;
        // The lines around a match could be in another piece.
        let size = if self.context == 0 { PIECE_BYTES } else { text.len() };
        while start < range.end && !self.is_full() {
            let end = masked::next_line(text, start + size).min(range.end);
            if self.pattern.as_ref().is_some_and(|it| it.may_match(&text[start..end])) {
                let masked = masked::lines(text, start..end, &*self.secrets);
                matches += self.match_lines(path, &masked, line);
            }
            if end == range.end || matches > 0 && self.mode == OutputMode::FilesOnly {
                break;
            }
            (start, line) = (end, line + masked::count_lines(&text[start..end]));
        }
        matches
    }

    fn match_lines(&mut self, path: &Path, masked: &str, first_line: usize) -> usize {
        let (Some(pattern), name) = (&self.pattern, self.name(path)) else { return 0 };
        let mut matches = 0;
        let mut before = VecDeque::new();
        let mut lines_after = 0;
        let near = |(number, line)| format!("{name}-{number}-{}\n", around(line, 0));
        for (number, line) in (first_line..).zip(masked.lines()) {
            let found = pattern.exact.find(line);
            matches += usize::from(found.is_some());
            match (found, self.mode) {
                (Some(_), OutputMode::FilesOnly) => break,
                (_, OutputMode::FilesOnly | OutputMode::Count) => {}
                (Some(found), OutputMode::Content) => {
                    let above: String = before.drain(..).map(near).collect();
                    let line = around(line, found.start());
                    let is_shown = self.page.add(&format!("{above}{name}:{number}:{line}\n"));
                    lines_after = if is_shown { self.context } else { 0 };
                    if self.page.is_full {
                        break;
                    }
                }
                (None, OutputMode::Content) if lines_after > 0 => {
                    lines_after -= 1;
                    self.page.text += &near((number, line));
                }
                (None, OutputMode::Content) => {
                    before.push_back((number, line));
                    if before.len() > self.context {
                        before.pop_front();
                    }
                }
            }
        }
        matches
    }

    pub fn close_file(&mut self, path: &Path, matches: usize) {
        match self.mode {
            OutputMode::FilesOnly if matches > 0 => self.add_name(path),
            OutputMode::Count if matches > 0 => {
                self.page.add(&format!("{}:{matches}\n", self.name(path)));
            }
            _ => {}
        }
    }

    pub fn is_full(&self) -> bool {
        self.page.is_full
    }

    pub fn text(self) -> String {
        let Page { text, is_full, seen, .. } = self.page;
        let mut text = match (is_full, text.trim_end()) {
            (true, text) => format!("{text}\n[There is more. Go on with offset {seen}.]"),
            (false, "") => "No matches.".to_owned(),
            (false, text) => text.to_owned(),
        };
        text.extend(self.skipped.lines());
        text
    }
}

impl Page {
    /// Returns whether the result is on this page.
    fn add(&mut self, result: &str) -> bool {
        self.is_full |=
            self.seen.saturating_sub(self.offset) == self.limit || self.text.len() > MAX_PAGE_BYTES;
        self.seen += usize::from(!self.is_full);
        let is_shown = !self.is_full && self.seen > self.offset;
        if is_shown {
            self.text += result;
        }
        is_shown
    }
}

/// The line, or the part of it around the byte `at`, with the column that `read_file` takes.
fn around(line: &str, at: usize) -> String {
    let column = line[..at].chars().count();
    let length = line.trim_end().chars().count();
    let is_far = length > MAX_LINE_CHARACTERS && column > MAX_LINE_CHARACTERS - LEAD_CHARACTERS;
    let left_out = if is_far { column - LEAD_CHARACTERS } else { 0 };
    let mut shown =
        if is_far { format!("[from column {}] …", left_out + 1) } else { String::new() };
    shown.extend(line.trim_end().chars().skip(left_out).take(MAX_LINE_CHARACTERS));
    if let more @ 1.. = length.saturating_sub(left_out + MAX_LINE_CHARACTERS) {
        shown += &format!("… [{more} more characters]");
    }
    shown
}
