//! Lays out Markdown that is still arriving, without going over all of a long block each time.
//!
//! The early lines of the last block are replaced by a short [`context`], which gives the later
//! lines the same look. If a later line changes how the context looks, such as a cell that widens
//! its column, the whole block is laid out again.

use super::context::context;
use super::{Line, markdown};

/// The context is moved on when this much text has come after it.
const STEP_BYTES: usize = 256;
/// More text than this that no context can replace, such as one long line, is laid out only each
/// time it has grown by a share.
const MAX_EAGER_BYTES: usize = 1000;
const LAZY_SHARE: usize = 32;

#[derive(Default)]
pub struct Growing {
    /// Change it only between blocks.
    pub width: usize,
    /// The text after the last complete block.
    open: String,
    rows: Vec<Line>,
    settled: Settled,
    /// How long `open` was when moving the context was last tried.
    tried_at: usize,
    /// How much has come since the last layout.
    new_bytes: usize,
}

/// The start of the open text, which is laid out no more.
#[derive(Default)]
struct Settled {
    bytes: usize,
    rows: usize,
    context: String,
    context_rows: Vec<Line>,
}

impl Growing {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn push(&mut self, text: &str) {
        self.open.push_str(text);
        self.new_bytes += text.len();
    }

    /// Whether enough has come to be worth a layout.
    pub fn is_due(&self) -> bool {
        let unsettled = self.open.len() - self.settled.bytes;
        self.new_bytes > if unsettled > MAX_EAGER_BYTES { unsettled / LAZY_SHARE } else { 0 }
    }

    /// Those of the open block, as of the last [`Self::lay_out`].
    pub fn rows(&self) -> &[Line] {
        &self.rows
    }

    /// Takes the blocks that no further text can change, with an empty row after them.
    pub fn take_complete(&mut self) -> Vec<Line> {
        if markdown::complete_prefix(&self.shortened()) == 0 {
            return Vec::new();
        }
        self.unsettle();
        let complete: String = self.open.drain(..markdown::complete_prefix(&self.open)).collect();
        let mut rows = markdown::render(&complete, self.width);
        if rows.last().is_some_and(|row| row.width() > 0) {
            rows.push(Line::default());
        }
        rows
    }

    /// The next layout is of the whole open block.
    pub fn unsettle(&mut self) {
        self.settled = Settled::default();
        self.tried_at = 0;
    }

    /// Returns the first row that may have changed.
    pub fn lay_out(&mut self) -> usize {
        self.new_bytes = 0;
        let mut text = self.shortened();
        let mut rows = markdown::render(&text, self.width);
        if !rows.starts_with(&self.settled.context_rows) {
            self.unsettle();
            text = self.shortened();
            rows = markdown::render(&text, self.width);
        }
        let first = self.settled.rows;
        self.rows.truncate(first);
        self.rows.extend(rows.drain(self.settled.context_rows.len()..));
        if self.open.len() >= self.tried_at + STEP_BYTES {
            self.tried_at = self.open.len();
            self.settle(&text);
        }
        first
    }

    fn shortened(&self) -> String {
        [&self.settled.context, &self.open[self.settled.bytes..]].concat()
    }

    /// Takes a later context, if the rest looks the same after it as it does now.
    fn settle(&mut self, text: &str) {
        // The last whole line may yet become the header of a table.
        let Some((end, _)) = text.rmatch_indices('\n').nth(1) else { return };
        let rest = &text[end + 1..];
        let Some(bytes) = self.open.strip_suffix(rest).map(str::len) else { return };
        let context = context(text, end + 1);
        let context_rows = markdown::render(&context, self.width);
        let together = markdown::render(&[&context, rest].concat(), self.width);
        if let Some(last) = together.strip_prefix(&context_rows[..])
            && let Some(earlier) = self.rows.strip_suffix(last)
            && earlier.last() == context_rows.last()
        {
            self.settled = Settled { bytes, rows: earlier.len(), context, context_rows };
        }
    }
}
