//! The list of saved chats, which typing narrows.

use hermes_app::App;
use hermes_protocol::{ChatActivity, ChatFilter, ChatSummary, SessionId};
use ratatui::crossterm::event::{KeyCode, KeyEvent};

use super::draw::{Block, rule, window};
use super::editor::Editor;
use super::status::folder_name;
use crate::text::{ACCENT, BOLD, DIM, Line, PLAIN, cut, joined, line, span};

const MAX_CHATS: u32 = 500;
const PAGE: usize = 10;

#[derive(Default)]
pub struct Picker {
    pub filter: Editor,
    chats: Vec<ChatSummary>,
    error: Vec<Line>,
    at: usize,
}

impl Picker {
    /// The same chat stays chosen if it is still listed.
    pub fn refresh(&mut self, app: &App) {
        let chosen = self.chosen();
        let filter = ChatFilter { title: self.filter.text().trim().to_owned(), folder: None };
        (self.chats, self.error) = match app.chats.list(&filter, MAX_CHATS) {
            Ok(chats) => (chats, Vec::new()),
            Err(problem) => (Vec::new(), hermes_wording::error(&problem)),
        };
        self.at = self.chats.iter().position(|it| Some(&it.id) == chosen.as_ref()).unwrap_or(0);
    }

    pub fn chosen(&self) -> Option<SessionId> {
        self.chats.get(self.at).map(|chat| chat.id.clone())
    }

    pub fn press(&mut self, app: &App, key: &KeyEvent) {
        match key.code {
            KeyCode::Up => self.at = self.at.saturating_sub(1),
            KeyCode::PageUp => self.at = self.at.saturating_sub(PAGE),
            KeyCode::Down => self.at += 1,
            KeyCode::PageDown => self.at += PAGE,
            _ => {
                self.filter.press(key);
                self.refresh(app);
            }
        }
        self.at = self.at.min(self.chats.len().saturating_sub(1));
    }

    pub fn draw(&self, width: usize, height: usize) -> Block {
        let filter = self.filter.rows(width.saturating_sub(2), false);
        let typed = match self.filter.text() {
            "" => ("Type to filter by title", DIM),
            _ => (filter.rows[filter.cursor.1].as_str(), PLAIN),
        };
        let mut lines =
            vec![rule(line("Chats", BOLD), width, DIM), joined([("› ", ACCENT), typed])];
        lines.push(Line::default());
        let shown = window(self.chats.len(), self.at, height.saturating_sub(4));
        lines.extend(shown.map(|at| row(&self.chats[at], at == self.at, width)));
        lines.extend(self.error.clone());
        if self.chats.is_empty() && self.error.is_empty() {
            lines.push(line("  No chats.", DIM));
        }
        lines.resize(height.saturating_sub(1), Line::default());
        lines.push(line("↑↓ choose · Enter opens · Esc goes back", DIM));
        Block { lines, cursor: Some((filter.cursor.0 + 2, 1)) }
    }
}

fn row(chat: &ChatSummary, is_chosen: bool, width: usize) -> Line {
    let (mark, style) = if is_chosen { ("▸ ", ACCENT.bold()) } else { ("  ", PLAIN) };
    let pin = if chat.pinned { "★ " } else { "" };
    let space = width * 3 / 5;
    let mut row = cut(&joined([(mark, style), (pin, style), (&chat.title, style)]), space);
    let state = match chat.activity {
        ChatActivity::Idle => age(chat.updated_at),
        ChatActivity::Running => "running".into(),
        ChatActivity::Asking => "has a question".into(),
    };
    let gap = " ".repeat(space.saturating_sub(row.width()) + 2);
    row.push_span(span(&format!("{gap}{} · {state}", folder_name(&chat.folder)), DIM));
    row
}

fn age(epoch_ms: i64) -> String {
    match (jiff::Timestamp::now().as_millisecond() - epoch_ms) / 60_000 {
        ..1 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
