//! Full-text search. Ranking every hit of a common word is slow, so hits are taken a window at a
//! time, the newest window first, and ranked within it.

pub(crate) mod index;
mod newest;
pub(crate) mod parts;
mod query;
mod snippet;
mod window;
pub(crate) mod words;

use std::collections::HashSet;

use hermes_protocol::{
    Expected, Message, MessageId, Problem, Redact, Role, SearchHit, SearchPage, SessionId,
};
use rusqlite::Connection;

pub use self::index::Searchable;
use self::query::Query;
use self::window::Window;
use crate::{Json, Store};

/// How many windows are read to find more chats.
const MAX_WINDOWS: usize = 20;

impl Store {
    /// `cursor` is the `next` of the page before.
    pub fn search(
        &self,
        query: &str,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<SearchPage, Problem> {
        let invalid = || Problem::InvalidValue { key: "cursor".into(), expected: Expected::Choice };
        let mut cursor = match cursor {
            Some(text) => Cursor::parse(text).ok_or_else(invalid)?,
            None => Cursor::at(i64::MAX),
        };
        let Some(query) = Query::parse(query) else {
            return Ok(SearchPage { hits: Vec::new(), next: None });
        };
        self.read_snapshot(|db| {
            let Window { ranked, older } = Window::read(db, &query, cursor.top)?;
            // Messages that come later do not move the window.
            cursor.top = ranked.iter().copied().max().unwrap_or_default();
            let mut unseen = ranked.into_iter().filter(|id| !cursor.shown.contains(id));
            let page: Vec<i64> = unseen.by_ref().take(limit).collect();
            let next = match unseen.next() {
                Some(_) => {
                    cursor.shown.retain(|id| *id <= cursor.top);
                    cursor.shown.extend(&page);
                    Some(cursor)
                }
                None => older.map(Cursor::at),
            };
            Ok(SearchPage {
                hits: hits(db, &query, &page, &*self.redactor)?,
                next: next.map(|it| it.text()),
            })
        })
    }

    /// The best `hits_each` hits of each of the first `chats` chats that have any.
    pub fn search_by_chat(
        &self,
        query: &str,
        chats: usize,
        hits_each: usize,
        left_out: &HashSet<MessageId>,
    ) -> Result<Vec<Vec<SearchHit>>, Problem> {
        let Some(query) = Query::parse(query) else { return Ok(Vec::new()) };
        self.read_snapshot(|db| {
            let mut chat_of = db.prepare_cached("SELECT session_id FROM messages WHERE id = ?1")?;
            let mut groups: Vec<(String, Vec<i64>)> = Vec::new();
            let mut top = i64::MAX;
            for _ in 0..MAX_WINDOWS {
                let Window { ranked, older } = Window::read(db, &query, top)?;
                for id in ranked.into_iter().filter(|id| !left_out.contains(&MessageId(*id))) {
                    let chat: String = chat_of.query_row([id], |row| row.get(0))?;
                    match groups.iter().position(|(known, _)| *known == chat) {
                        Some(at) if groups[at].1.len() < hits_each => groups[at].1.push(id),
                        None if groups.len() < chats => groups.push((chat, vec![id])),
                        _ => {}
                    }
                }
                match older {
                    Some(older) if groups.len() < chats => top = older,
                    _ => break,
                }
            }
            groups.iter().map(|(_, ids)| hits(db, &query, ids, &*self.redactor)).collect()
        })
    }
}

/// The cursor lists the hits that were shown instead of counting them, since each new message
/// changes the ranking.
struct Cursor {
    /// The newest message of the window.
    top: i64,
    shown: HashSet<i64>,
}

impl Cursor {
    fn at(top: i64) -> Self {
        Self { top, shown: HashSet::new() }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split('.').map(|it| i64::from_str_radix(it, 16).ok());
        let top = numbers.next()??;
        let shown = numbers.map(|distance| top.checked_sub(distance?)).collect::<Option<_>>()?;
        Some(Self { top, shown })
    }

    fn text(&self) -> String {
        let mut distances: Vec<i64> =
            self.shown.iter().map(|id| self.top.saturating_sub(*id)).collect();
        distances.sort_unstable();
        let numbers = [self.top].into_iter().chain(distances);
        numbers.map(|number| format!("{number:x}")).collect::<Vec<_>>().join(".")
    }
}

/// A secret may have become known since the text was saved, and a snippet could hold half of it.
fn hits(
    db: &Connection,
    query: &Query,
    ids: &[i64],
    redactor: &dyn Redact,
) -> rusqlite::Result<Vec<SearchHit>> {
    let mut statement = db.prepare_cached(
        "SELECT session_id, title, messages.created_at, body
         FROM messages JOIN sessions ON sessions.id = session_id WHERE messages.id = ?1",
    )?;
    let hit = |id: &i64| {
        let (session, title, created_at, Json(message)): (_, String, _, Json<Message>) =
            statement.query_row([id], |row| row.try_into())?;
        let searchable = Searchable::of(&message);
        let snippet_of = |text: String| snippet::snippet(&redactor.redact(&text), query);
        // Only replies are drawn as Markdown. The match may be in a link's address, which is no word.
        let plain = (message.role() == Role::Assistant)
            .then(|| snippet_of(searchable.without_marks(redactor)));
        let plain = plain.filter(|parts| parts.iter().any(|part| part.is_match));
        Ok(SearchHit {
            session: SessionId(session),
            title: redactor.redact(&title),
            message: MessageId(*id),
            role: message.role(),
            created_at,
            snippet: plain.unwrap_or_else(|| snippet_of(searchable.whole())),
        })
    };
    ids.iter().map(hit).collect()
}
