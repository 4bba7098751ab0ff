//! Markdown that is printed to a terminal as it arrives. The last block is redrawn as it grows.

use console::{Style, Term};

use super::{ansi, markdown};
use crate::output;
use crate::terminal::EchoOff;

pub struct Stream {
    /// The text after the last complete block.
    open: String,
    /// Its rows on the screen. The cursor is below them.
    shown: Vec<String>,
    /// The width of those rows.
    width: usize,
    /// An echoed Enter would move the cursor, and redrawing would then overwrite the wrong rows.
    _echo_off: EchoOff,
}

impl Stream {
    pub fn start() -> Self {
        let width = Term::stdout().size().1.into();
        Self { open: String::new(), shown: Vec::new(), width, _echo_off: EchoOff::start() }
    }

    pub fn push(&mut self, text: &str) {
        self.open.push_str(text);
    }

    pub fn draw(&mut self) {
        let complete_prefix: String =
            self.open.drain(..markdown::complete_prefix(&self.open)).collect();
        let mut rows = self.rows_of(&complete_prefix);
        if !rows.is_empty() {
            if rows.last().is_some_and(|row| !row.is_empty()) {
                rows.push(String::new());
            }
            self.replace(rows);
            self.shown.clear();
            self.width = Term::stdout().size().1.into();
        }
        self.replace(self.rows_of(&self.open));
    }

    fn rows_of(&self, text: &str) -> Vec<String> {
        markdown::render(text, self.width).iter().map(|line| ansi(line, &Style::new())).collect()
    }

    /// Rows that have scrolled off the screen are out of reach, and stay as they are.
    fn replace(&mut self, rows: Vec<String>) {
        let reach = usize::from(Term::stdout().size().0).saturating_sub(1);
        let same = self.shown.iter().zip(&rows).take_while(|(old, new)| old == new).count();
        let kept = same.max(self.shown.len().saturating_sub(reach));
        let mut codes = match self.shown.len() - kept {
            0 => String::new(),
            stale => format!("\x1b[{stale}F\x1b[J"),
        };
        self.shown.truncate(kept);
        for row in rows.into_iter().skip(kept) {
            codes.extend([&row, "\n"]);
            self.shown.push(row);
        }
        output::print_codes(&codes);
    }
}
