//! Turns what a program prints into text, without escape codes.

use anstyle_parse::state::{Action, State, state_change};
use hermes_platform::text::StreamDecoder;

/// A progress bar fits on one line of a screen.
const MAX_PROGRESS_BYTES: usize = 1000;

#[derive(Default)]
pub struct PlainText {
    decoder: StreamDecoder,
    state: State,
    line: Line,
}

/// What has been printed since the last line feed.
#[derive(Default)]
struct Line {
    /// The start of the text since the last carriage return.
    piece: String,
    has_returned: bool,
    /// Whether an escape code has erased the piece.
    is_erased: bool,
    /// It began with a carriage return, as the meters of curl and rsync do.
    began_with_return: bool,
    /// An earlier piece was a row of a table.
    is_table: bool,
}

impl PlainText {
    /// A `\r` in the result means that the line begins again, as a progress bar's does.
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.decoder.feed(bytes).chars().for_each(|c| self.step(c, &mut text));
        text
    }

    /// This uses the library's state table, because its `Parser` would buffer a window title of
    /// any length.
    fn step(&mut self, c: char, text: &mut String) {
        if c == '\n' {
            // This also ends an unfinished code, which would otherwise swallow all later output.
            self.state = State::Ground;
            self.line.reset();
            return text.push('\n');
        }
        // The text is decoded already, so a printable byte stands in for a character beyond ASCII.
        let (state, action) = state_change(self.state, if c.is_ascii() { c as u8 } else { b'~' });
        if state != State::Anywhere {
            self.state = state;
        }
        match action {
            Action::Print | Action::Execute => self.line.push(c, text),
            Action::CsiDispatch => self.line.is_erased |= matches!(c, 'K' | 'J'),
            _ => {}
        }
    }
}

impl Line {
    fn reset(&mut self) {
        self.piece.clear();
        *self = Self { piece: std::mem::take(&mut self.piece), ..Self::default() };
    }

    fn push(&mut self, c: char, text: &mut String) {
        if c == '\r' {
            self.began_with_return |= self.piece.is_empty();
            self.has_returned = true;
        } else if c == '\t' || !c.is_control() {
            if std::mem::take(&mut self.has_returned) {
                self.is_table |= has_fields(&self.piece);
                text.push(if self.is_redrawn() { '\r' } else { '\n' });
                self.piece.clear();
                self.is_erased = false;
            }
            if self.piece.len() <= MAX_PROGRESS_BYTES {
                self.piece.push(c);
            }
            text.push(c);
        }
    }

    /// A carriage return also ends the lines of files from old Macs and from spreadsheets. Where
    /// it is not clear which is meant, the text is kept.
    fn is_redrawn(&self) -> bool {
        let piece = self.piece.trim();
        let is_drawn = |c| matches!(c, '\u{2580}'..='\u{259f}' | '\u{2800}'..='\u{28ff}' | '━');
        let shows_progress = || {
            matches!(piece, "|" | "/" | "-" | "\\")
                || piece.contains(is_drawn)
                || piece.split([' ', '|']).any(is_measure)
                || self.began_with_return && piece.contains(|c: char| c.is_ascii_digit())
        };
        let may_be_progress = !self.is_table && self.piece.len() <= MAX_PROGRESS_BYTES;
        self.is_erased || piece.is_empty() || may_be_progress && shows_progress()
    }
}

/// A comma between digits does not count, since it may group thousands.
fn has_fields(piece: &str) -> bool {
    piece.contains('\t')
        || piece.as_bytes().windows(3).any(|three| match three {
            [b'0'..=b'9', b',', b'0'..=b'9'] | [_, _, b' '] => false,
            _ => matches!(three[1], b',' | b';'),
        })
}

/// Such as `42%`, `(3/10)` or `1.2MB/s`.
fn is_measure(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', '[', ']', ',', ':', '.']);
    let is_number = |it: &str| it.parse::<f32>().is_ok();
    word.strip_suffix('%').is_some_and(is_number)
        || word.split_once('/').is_some_and(|(done, all)| is_number(done) && is_number(all))
        || word.ends_with("/s")
        || word.starts_with("speed=")
}

#[test]
fn rows_that_end_in_a_return_stay_and_progress_bars_collapse() {
    let shown = |printed: &str| {
        let mut excerpt =
            crate::excerpt::Excerpt::new(std::sync::Arc::new(hermes_protocol::NoSecrets), 0, 999);
        excerpt.push(&PlainText::default().feed(printed.as_bytes()));
        excerpt.take(false)
    };
    for rows in ["name,share\rAnn,up 10%\rBo,3/4", "1,2\r3,4\r5,6", "a\t5%\rb\t6%", "row 1\rrow 2"]
    {
        assert_eq!(shown(&format!("{rows}\r")), rows.replace('\r', "\n"));
    }
    for bar in [
        "1%\r50%\r",
        "Receiving objects:  10% (1/10), 1.2 MiB | 2 MiB/s\r",
        " 10%|█   | 1/10 [00:01<00:09, 1it/s]\r",
        "\r  0     0    0 --:--:--\r 12  1,024k    0 0:00:01\r",
        "Resolving\r\u{1b}[KLinking\u{1b}[K\r",
        "|\r/\r⠋ Waiting\r   \r",
    ] {
        assert_eq!(shown(&format!("first\r\n{bar}done\n")), "first\ndone\n", "{bar:?}");
    }
}

#[test]
fn an_unfinished_code_hides_only_the_rest_of_its_line() {
    for code in ["\u{1b}", "\u{1b}[3", "\u{1b}]0;title", "\u{1b}Pq", "\u{1b}_Gx"] {
        assert_eq!(PlainText::default().feed(format!("a{code}\nb").as_bytes()), "a\nb", "{code:?}");
    }
}

#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn codes_go_and_text_stays_under_any_chunking(
        words in proptest::collection::vec("[a-z部é😀\t\n]{0,5}", 1..8),
        code in "\u{1b}\\[[0-9;?]{0,5}[mKh]|\u{1b}\\]0;[a-z部]{0,4}(\u{7}|\u{1b}\\\\)|\u{1b}\\(B",
        size in 1..6usize,
    ) {
        let mut plain = PlainText::default();
        let printed = words.join(&code);
        let text: String = printed.as_bytes().chunks(size).map(|it| plain.feed(it)).collect();
        assert_eq!(text, words.concat());
    }
}
