//! Text with a cursor, edited a visible character at a time.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::output;

#[derive(Default)]
pub struct Editor {
    text: String,
    /// In bytes.
    cursor: usize,
}

pub struct Rows {
    pub rows: Vec<String>,
    /// The column and the row.
    pub cursor: (usize, usize),
}

/// The character that a key types. On Windows, AltGr comes as Ctrl and Alt together.
pub fn typed(key: &KeyEvent) -> Option<char> {
    let has = |modifier| key.modifiers.contains(modifier);
    key.code.as_char().filter(|_| has(KeyModifiers::CONTROL) == has(KeyModifiers::ALT))
}

pub fn is_control(key: &KeyEvent, letter: char) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

impl Editor {
    pub fn with(text: &str) -> Self {
        let mut editor = Self::default();
        editor.insert(text);
        editor
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// A terminal pastes line ends as carriage returns.
    pub fn insert(&mut self, text: &str) {
        let text = output::inert(&text.replace("\r\n", "\n").replace('\r', "\n"));
        self.text.insert_str(self.cursor, &text);
        self.cursor += text.len();
    }

    pub fn press(&mut self, key: &KeyEvent) {
        if let Some(letter) = typed(key) {
            return self.insert(letter.encode_utf8(&mut [0; 4]));
        }
        let (before, after) = self.text.split_at(self.cursor);
        let left = before.grapheme_indices(true).next_back().map_or(0, |(at, _)| at);
        let right = self.cursor + after.graphemes(true).next().map_or(0, str::len);
        let word_left = before.trim_end().trim_end_matches(|it: char| !it.is_whitespace()).len();
        let rest = after.trim_start().trim_start_matches(|it: char| !it.is_whitespace());
        let word_right = self.text.len() - rest.len();
        let (start, end) = self.line_at(self.cursor);
        let control = KeyModifiers::CONTROL;
        let alt = KeyModifiers::ALT;
        let by_word = key.modifiers.intersects(control | alt);
        match key.code {
            KeyCode::Left if by_word => self.cursor = word_left,
            KeyCode::Right if by_word => self.cursor = word_right,
            KeyCode::Char('b') if key.modifiers == alt => self.cursor = word_left,
            KeyCode::Char('f') if key.modifiers == alt => self.cursor = word_right,
            KeyCode::Left | KeyCode::Char('b') => self.cursor = left,
            KeyCode::Right | KeyCode::Char('f') => self.cursor = right,
            KeyCode::Home | KeyCode::Char('a') => self.cursor = start,
            KeyCode::End | KeyCode::Char('e') => self.cursor = end,
            KeyCode::Backspace if by_word => self.delete(word_left, self.cursor),
            KeyCode::Char('w') => self.delete(word_left, self.cursor),
            KeyCode::Backspace | KeyCode::Char('h') => self.delete(left, self.cursor),
            KeyCode::Delete | KeyCode::Char('d') => self.delete(self.cursor, right),
            KeyCode::Char('u') => self.delete(start, self.cursor),
            KeyCode::Char('k') => self.delete(self.cursor, end),
            _ => {}
        }
    }

    /// False if there is no line that way.
    pub fn change_line(&mut self, is_up: bool) -> bool {
        let (start, end) = self.line_at(self.cursor);
        let inside = if is_up { start.checked_sub(1) } else { Some(end + 1) };
        let Some(inside) = inside.filter(|at| *at <= self.text.len()) else { return false };
        let column = self.text[start..self.cursor].width();
        let (start, end) = self.line_at(inside);
        let mut used = 0;
        let beyond = self.text[start..end].grapheme_indices(true).find(|(_, letter)| {
            used += letter.width();
            used > column
        });
        self.cursor = beyond.map_or(end, |(at, _)| start + at);
        true
    }

    /// A secret shows a dot for each character.
    pub fn rows(&self, width: usize, is_secret: bool) -> Rows {
        let mut rows = Vec::new();
        let mut row = String::new();
        let mut used = 0;
        let mut cursor = None;
        for (at, letter) in self.text.grapheme_indices(true).chain([(self.text.len(), "\n")]) {
            let shown = match letter {
                "\n" => "",
                _ if is_secret => "•",
                "\t" => "    ",
                _ => letter,
            };
            if used > 0 && used + shown.width().max(1) > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            if at >= self.cursor {
                cursor.get_or_insert((used, rows.len()));
            }
            row.push_str(shown);
            used += shown.width();
            if letter == "\n" {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
        }
        Rows { rows, cursor: cursor.unwrap_or_default() }
    }

    fn line_at(&self, at: usize) -> (usize, usize) {
        let start = self.text[..at].rfind('\n').map_or(0, |it| it + 1);
        (start, self.text[at..].find('\n').map_or(self.text.len(), |it| at + it))
    }

    fn delete(&mut self, from: usize, to: usize) {
        self.text.replace_range(from..to, "");
        self.cursor = from;
    }
}
