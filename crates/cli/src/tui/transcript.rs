//! The messages of a chat, and where in them the reader is. Each is laid out once for a width.

use std::collections::HashMap;

use hermes_protocol::{
    CallId, Ending, LiveTurn, Message, MessageId, MessagePage, SavedMessage, ToolCall, ToolOutcome,
    ToolResult, Verbosity,
};
use hermes_wording::{calls, turns, views};

use crate::chat::messages;
use crate::text::growing::Growing;
use crate::text::{DIM, Line, cut, span, wrap, wrap_under};

enum Content {
    Saved(Box<SavedMessage>),
    /// Lines from the TUI itself, such as warnings. They are not saved.
    Local(Vec<Line>),
}

struct Entry {
    content: Content,
    rows: Option<Vec<Line>>,
}

impl Entry {
    fn is_users(&self) -> bool {
        matches!(&self.content, Content::Saved(it) if matches!(it.message, Message::User { .. }))
    }
}

/// The reply that is being written.
#[derive(Default)]
struct LiveReply {
    text: String,
    /// An empty row, and the blocks before the last.
    complete: Vec<Line>,
    last: Growing,
}

impl LiveReply {
    fn update(&mut self, text: &str, width: usize) {
        if !text.starts_with(&self.text) {
            *self = Self::default();
        }
        let more = &text[self.text.len()..];
        if more.is_empty() {
            return;
        }
        if self.text.is_empty() {
            self.complete = vec![Line::default()];
            self.last = Growing::new(width);
        }
        self.text.push_str(more);
        self.last.push(more);
        if self.last.is_due() {
            self.complete.extend(self.last.take_complete());
            self.last.lay_out();
        }
    }
}

#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    calls: HashMap<CallId, ToolCall>,
    has_earlier: bool,
    reply: LiveReply,
    running: Vec<Line>,
    /// The first row on the screen. `None` follows the end.
    top: Option<usize>,
    width: usize,
    height: usize,
    verbosity: Verbosity,
}

impl Transcript {
    pub fn of(page: MessagePage) -> Self {
        let mut transcript = Self { has_earlier: page.has_earlier, ..Self::default() };
        page.messages.into_iter().for_each(|saved| transcript.add(saved));
        transcript
    }

    pub fn add(&mut self, saved: SavedMessage) {
        if let Message::Assistant(reply) = &saved.message {
            self.calls.extend(reply.calls().map(|call| (call.id.clone(), call.clone())));
            self.reply = Default::default();
        }
        self.entries.push(Entry { content: Content::Saved(Box::new(saved)), rows: None });
    }

    pub fn say(&mut self, lines: Vec<Line>) {
        if !lines.is_empty() {
            self.entries.push(Entry { content: Content::Local(lines), rows: None });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &SavedMessage> {
        self.entries.iter().filter_map(|entry| match &entry.content {
            Content::Saved(saved) => Some(&**saved),
            Content::Local(_) => None,
        })
    }

    /// Shows the ending, unless the last reply already shows it.
    pub fn end(&mut self, ending: &Ending) {
        let last = self.messages().map(|saved| &saved.message).rfind(|it| !it.is_file_note());
        if !matches!(last, Some(Message::Assistant(reply)) if reply.ending == *ending) {
            self.say(turns::ending(ending));
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.top.is_none()
    }

    pub fn go_to_end(&mut self) {
        self.top = None;
    }

    /// The oldest loaded message, if scrolling up needs the page before it.
    pub fn wants_earlier(&self) -> Option<MessageId> {
        let is_near = self.top.unwrap_or(self.last_top()) < self.height;
        self.messages().next().map(|first| first.id).filter(|_| self.has_earlier && is_near)
    }

    pub fn prepend(&mut self, page: MessagePage) {
        let mut earlier = Self { width: self.width, verbosity: self.verbosity, ..Self::of(page) };
        earlier.lay_out();
        self.top = self.top.map(|top| top + earlier.rows().count());
        self.has_earlier = earlier.has_earlier;
        self.calls.extend(earlier.calls);
        self.entries.splice(0..0, earlier.entries);
    }

    /// With no `rows`, by a page.
    pub fn scroll(&mut self, is_up: bool, rows: Option<usize>) {
        let last = self.last_top();
        let step = rows.unwrap_or(self.height.saturating_sub(2).max(1));
        let top = self.top.unwrap_or(last);
        let top = if is_up { top.saturating_sub(step) } else { top + step };
        self.top = (top < last).then_some(top);
    }

    pub fn draw(
        &mut self,
        (width, height): (usize, usize),
        turn: Option<&LiveTurn>,
        verbosity: Verbosity,
    ) -> Vec<Line> {
        self.height = height;
        if (width, verbosity) != (self.width, self.verbosity) {
            self.relayout(width, verbosity);
        }
        self.lay_out();
        self.reply.update(turn.map_or("", |turn| &turn.text), width);
        self.running.clear();
        for running in turn.iter().flat_map(|turn| &turn.running) {
            let inner = running.inner.as_deref();
            let Some(call) = inner.map(|it| &it.call).or(self.calls.get(&running.call_id)) else {
                continue;
            };
            let mut rows = calls::started(call, verbosity);
            if verbosity != Verbosity::Off {
                rows.extend(running.progress.iter().map(calls::progress));
            }
            rows.extend(running.view.iter().flat_map(|view| views::view(view, verbosity)));
            self.running.extend(calls::nested(rows, inner).iter().map(|row| cut(row, width)));
        }
        let top = self.top.unwrap_or(usize::MAX).min(self.last_top());
        self.rows().skip(top).take(height).cloned().collect()
    }

    fn rows(&self) -> impl Iterator<Item = &Line> {
        let saved = self.entries.iter().filter_map(|entry| entry.rows.as_ref()).flatten();
        saved.chain(&self.reply.complete).chain(self.reply.last.rows()).chain(&self.running)
    }

    fn last_top(&self) -> usize {
        self.rows().count().saturating_sub(self.height)
    }

    /// Lays everything out again, and keeps the message at the top of the screen there.
    fn relayout(&mut self, width: usize, verbosity: Verbosity) {
        let height = |entry: &Entry| entry.rows.as_ref().map_or(0, Vec::len);
        let above = self.top.map(|top| {
            let mut rows = 0;
            let ends_above = |entry: &&Entry| {
                rows += height(entry);
                rows <= top
            };
            self.entries.iter().take_while(ends_above).count()
        });
        (self.width, self.verbosity, self.reply) = (width, verbosity, Default::default());
        self.entries.iter_mut().for_each(|entry| entry.rows = None);
        self.lay_out();
        self.top = above.map(|count| self.entries[..count].iter().map(height).sum());
    }

    fn lay_out(&mut self) {
        for at in 0..self.entries.len() {
            if self.entries[at].rows.is_none() {
                let mut rows = self.rows_of(&self.entries[at].content);
                // A blank line separates the user's message from the tool rows that follow.
                let follows_user = at > 0 && self.entries[at - 1].is_users();
                if rows.is_empty() && follows_user && self.verbosity != Verbosity::Off {
                    rows.push(Line::default());
                }
                self.entries[at].rows = Some(rows);
            }
        }
    }

    fn rows_of(&self, content: &Content) -> Vec<Line> {
        let lines = match content {
            Content::Local(lines) => lines,
            Content::Saved(saved) => match &saved.message {
                Message::Tool(result) => return self.tool_rows(result),
                message => &messages::message(message, self.width),
            },
        };
        spaced(lines.iter().flat_map(|line| wrap(line, self.width)).collect())
    }

    fn tool_rows(&self, result: &ToolResult) -> Vec<Line> {
        let inner = result.inner.as_deref();
        let Some(call) = inner.map(|it| &it.call).or(self.calls.get(&result.call_id)) else {
            return Vec::new();
        };
        let width = self.width.saturating_sub(if inner.is_some() { 2 } else { 0 });
        let mut lines = calls::ended(call, result, self.verbosity);
        match self.verbosity {
            Verbosity::Full => drop(lines.splice(0..0, calls::started(call, Verbosity::Full))),
            Verbosity::Normal if result.outcome == ToolOutcome::Done => {
                lines[0].push_span(span(&calls::arguments(call), DIM));
                lines[0] = cut(&lines[0], width);
            }
            _ => {}
        }
        calls::nested(lines.iter().flat_map(|line| wrap_under(line, width, 2)).collect(), inner)
    }
}

fn spaced(mut rows: Vec<Line>) -> Vec<Line> {
    if !rows.is_empty() {
        rows.insert(0, Line::default());
    }
    rows
}
