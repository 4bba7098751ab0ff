//! A file's text as a model sees it, and its conversion back to the original encoding and line
//! endings.

use std::ops::Range;

use hermes_media::{Kind, kind_of};
use hermes_platform::text::Form;

#[derive(Clone)]
pub struct Text {
    /// The text with its original line endings, and without a byte-order mark.
    raw: String,
    form: Form,
    /// Whether encoding `raw` gives back the original bytes.
    is_lossless: bool,
}

impl Text {
    pub fn new(content: &str) -> Self {
        Self { raw: content.to_owned(), form: Form::UTF_8, is_lossless: true }
    }

    /// `None` for what cannot be written back as text. `read_file` leaves NUL bytes out.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let decoded =
            (kind_of(bytes) == Kind::Text).then(|| hermes_platform::text::decode(bytes, None))?;
        let raw = decoded.text.into_owned();
        let form = decoded.form;
        let is_lossless = form.encode(&raw).is_some_and(|again| again == bytes);
        (!raw.contains('\0')).then_some(Self { raw, form, is_lossless })
    }

    pub fn encode(&self) -> Result<Vec<u8>, String> {
        let name = self.form.encoding.name();
        if !self.is_lossless {
            return Err(format!("it has bytes that are not {name}, which a patch would destroy"));
        }
        let lacking = || format!("it is saved in {name}, which lacks a character of the new text");
        self.form.encode(&self.raw).ok_or_else(lacking)
    }

    /// With LF for every line end.
    pub fn plain(&self) -> String {
        with_line_feeds(&self.raw)
    }

    /// New content with the same encoding and line endings.
    pub fn with_content(&self, content: &str) -> Self {
        let content =
            content.strip_prefix('\u{feff}').filter(|_| self.form.has_bom).unwrap_or(content);
        let raw = match self.raw.contains(['\r', '\n']) {
            true => without_crlf(content).replace('\n', line_end(&self.raw)),
            false => content.to_owned(),
        };
        Self { raw, is_lossless: true, ..*self }
    }

    /// The ranges are of [`Self::plain`], in order. Every byte outside them stays.
    pub fn with_edits(&self, edits: &[(Range<usize>, String)]) -> Self {
        let line_end = line_end(&self.raw);
        let mut raw = String::new();
        let mut done = 0;
        // Where each CR that `plain` drops would stand in it.
        let feeds = self.raw.match_indices("\r\n").map(|(at, _)| &self.raw[..=at]);
        let returns = feeds.flat_map(|it| it.trim_end_matches('\r').len()..it.len());
        let mut dropped: Vec<usize> = Vec::new();
        for at in returns {
            dropped.push(at - dropped.len());
        }
        let in_raw = |at: usize| at + dropped.partition_point(|it| *it < at);
        for (range, new) in edits {
            raw.push_str(&self.raw[done..in_raw(range.start)]);
            raw.push_str(&new.replace('\n', line_end));
            done = in_raw(range.end);
        }
        raw.push_str(&self.raw[done..]);
        Self { raw, ..*self }
    }
}

/// How often a text has each kind of line ending.
#[derive(Default)]
pub struct LineEnds {
    feeds: usize,
    returns: usize,
    pairs: usize,
    /// Python's `csv` on Windows writes two CRs before each LF.
    doubled: usize,
}

impl LineEnds {
    pub fn count(&mut self, text: &str) {
        let count = |end: &str| memchr::memmem::find_iter(text.as_bytes(), end).count();
        self.feeds += memchr::memchr_iter(b'\n', text.as_bytes()).count();
        self.returns += memchr::memchr_iter(b'\r', text.as_bytes()).count();
        if self.returns > 0 {
            self.pairs += count("\r\n");
            self.doubled += count("\r\r\n");
        }
    }

    pub fn most_common(&self) -> &'static str {
        let Self { feeds, returns, pairs, doubled } = *self;
        match () {
            () if returns - pairs - doubled > feeds => "\r",
            () if doubled * 2 > feeds => "\r\r\n",
            () if pairs * 2 > feeds => "\r\n",
            () => "\n",
        }
    }
}

fn line_end(text: &str) -> &'static str {
    let mut ends = LineEnds::default();
    ends.count(text);
    ends.most_common()
}

/// A lone CR ends a line only in a file where most lines end so.
pub fn with_line_feeds(text: &str) -> String {
    if line_end(text) == "\r" { without_crlf(text).replace('\r', "\n") } else { without_crlf(text) }
}

/// Removes the CRs before each LF.
pub fn without_crlf(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut done = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), "\r\n") {
        plain.push_str(text[done..at].trim_end_matches('\r'));
        done = at + 1;
    }
    plain + &text[done..]
}
