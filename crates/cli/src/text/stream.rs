//! Markdown that is printed to a terminal as it arrives. The last block is redrawn as it grows.

use console::{Style, Term};

use super::growing::Growing;
use super::{Line, ansi};
use crate::output;
use crate::terminal::EchoOff;

pub struct Stream {
    text: Growing,
    /// The rows of the last block on the screen. The cursor is below them.
    shown: Vec<String>,
    /// An echoed Enter would move the cursor, and redrawing would then overwrite the wrong rows.
    _echo_off: EchoOff,
}

impl Stream {
    pub fn start() -> Self {
        let width = Term::stdout().size().1.into();
        Self { text: Growing::new(width), shown: Vec::new(), _echo_off: EchoOff::start() }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push(text);
    }

    pub fn draw(&mut self) {
        if self.text.is_due() {
            self.draw_now();
        }
    }

    fn draw_now(&mut self) {
        let complete = self.text.take_complete();
        if !complete.is_empty() {
            replace(&mut self.shown, &complete, 0);
            self.shown.clear();
            self.text.width = Term::stdout().size().1.into();
        }
        let first_changed = self.text.lay_out();
        replace(&mut self.shown, self.text.rows(), first_changed);
    }

    pub fn finish(mut self) {
        self.text.unsettle();
        self.draw_now();
    }
}

/// Rows that have scrolled off the screen are out of reach, and stay as they are.
fn replace(shown: &mut Vec<String>, rows: &[Line], first_changed: usize) {
    let reach = usize::from(Term::stdout().size().0).saturating_sub(1);
    let first = first_changed.max(shown.len().saturating_sub(reach)).min(shown.len());
    let rows: Vec<String> = rows.iter().skip(first).map(|row| ansi(row, &Style::new())).collect();
    let same = shown[first..].iter().zip(&rows).take_while(|(old, new)| old == new).count();
    let mut codes = match shown.len() - first - same {
        0 => String::new(),
        stale => format!("\x1b[{stale}F\x1b[J"),
    };
    shown.truncate(first + same);
    for row in rows.into_iter().skip(same) {
        codes.extend([&row, "\n"]);
        shown.push(row);
    }
    output::print_codes(&codes);
}
