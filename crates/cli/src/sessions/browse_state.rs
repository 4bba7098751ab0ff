//! What `hermes sessions browse` shows: the chats that match what is typed, and a part of one.

use hermes_app::App;
use hermes_protocol::{
    ChatFilter, ChatSummary, MessageId, Problem, SavedMessage, SearchHit, SessionId, SnippetPart,
};

use crate::chat::messages::is_spoken;

/// How many more chats, or hits, are fetched each time that the list's end is reached.
const PAGE_SIZE: u32 = 100;
const PREVIEWED_MESSAGES: usize = 20;

pub struct Entry {
    pub id: SessionId,
    pub title: String,
    pub at: i64,
    pub pinned: bool,
    /// The best match in its text.
    pub hit: Option<(MessageId, Vec<SnippetPart>)>,
}

#[derive(Default)]
pub struct Browser {
    pub query: String,
    pub entries: Vec<Entry>,
    pub selected: usize,
    /// The messages up to the hit, or up to the chat's end.
    pub preview: Vec<SavedMessage>,
    titles_fetched: u32,
    next_hits: Option<String>,
}

impl Browser {
    pub fn search(&mut self, app: &App) -> Result<(), Problem> {
        *self = Self { query: std::mem::take(&mut self.query), ..Self::default() };
        self.fetch_titles(app)?;
        self.fetch_hits(app)?;
        self.step(app, 0)
    }

    pub fn step(&mut self, app: &App, steps: isize) -> Result<(), Problem> {
        let wanted = self.selected.saturating_add_signed(steps);
        if steps > 0 && wanted + 1 >= self.entries.len() {
            self.fetch_titles(app)?;
            if self.next_hits.is_some() {
                self.fetch_hits(app)?;
            }
        }
        self.selected = wanted.min(self.entries.len().saturating_sub(1));
        let Some(entry) = self.entries.get(self.selected) else { return Ok(()) };
        let hit = entry.hit.as_ref().map(|(id, _)| *id);
        let end = MessageId(hit.map_or(i64::MAX, |id| id.0 + 1));
        let mut messages = app.chats.earlier_messages(&entry.id, end)?.messages;
        messages.retain(|it| Some(it.id) == hit || is_spoken(&it.message));
        self.preview = messages.split_off(messages.len().saturating_sub(PREVIEWED_MESSAGES));
        Ok(())
    }

    fn fetch_titles(&mut self, app: &App) -> Result<(), Problem> {
        self.titles_fetched += PAGE_SIZE;
        let filter = ChatFilter { title: self.query.clone(), folder: None };
        for chat in app.chats.list(&filter, self.titles_fetched)? {
            let ChatSummary { id, title, updated_at, pinned, .. } = chat;
            self.add(Entry { id, title, at: updated_at, pinned, hit: None });
        }
        Ok(())
    }

    fn fetch_hits(&mut self, app: &App) -> Result<(), Problem> {
        // The last word may not be whole yet.
        let star = if self.query.ends_with(char::is_alphanumeric) { "*" } else { "" };
        let query = format!("{}{star}", self.query);
        let page = app.chats.search(&query, self.next_hits.as_deref(), PAGE_SIZE)?;
        self.next_hits = page.next;
        for SearchHit { session, title, message, created_at, snippet, .. } in page.hits {
            let hit = Some((message, snippet));
            self.add(Entry { id: session, title, at: created_at, pinned: false, hit });
        }
        Ok(())
    }

    fn add(&mut self, entry: Entry) {
        match self.entries.iter_mut().find(|known| known.id == entry.id) {
            Some(known) => known.hit = known.hit.take().or(entry.hit),
            None => self.entries.push(entry),
        }
    }
}
