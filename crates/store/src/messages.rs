use std::collections::HashSet;
use std::sync::atomic::Ordering;

use hermes_protocol::{
    Message, MessageId, MessagePage, Problem, Role, SavedMessage, SessionId, Usage,
};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::search::index;
use crate::{Json, Store, inbound, sessions, versions};

/// The condition on a row of `messages` that is part of its chat's transcript.
pub(crate) const SHOWN: &str = "NOT undone AND hidden_in IS NULL";

impl Store {
    /// The message is on disk when this returns.
    pub fn append(&self, session: &SessionId, message: Message) -> Result<SavedMessage, Problem> {
        let created_at = Timestamp::now().as_millisecond();
        let mut usage = Usage::default();
        match &message {
            Message::Assistant(reply) => usage = reply.usage,
            Message::Tool(result) => result.samples.iter().for_each(|it| usage += it.usage),
            Message::User { .. } | Message::Note { .. } => {}
        }
        let id = self.write(|db| {
            if !add_usage(db, session, usage)? {
                return Ok(None);
            }
            touch(db, session, created_at)?;
            let id = insert(db, session, &message, created_at)?;
            if message.role() == Role::User && self.is_gateway.load(Ordering::Relaxed) {
                inbound::note_saved(db, session, id)?;
            }
            Ok(Some(id))
        })?;
        Ok(SavedMessage { id: id.ok_or_else(|| sessions::unknown(session))?, created_at, message })
    }

    /// The whole transcript, oldest first. It lacks undone messages and hidden versions.
    pub fn transcript(&self, session: &SessionId) -> Result<Vec<SavedMessage>, Problem> {
        Ok(self.read_backwards(session, None, |_| true)?.messages)
    }

    /// What a model's context is made from: the last summary with the messages that it keeps and
    /// those after it, or else the whole transcript.
    pub fn context(&self, session: &SessionId) -> Result<Vec<SavedMessage>, Problem> {
        let mut left = None;
        let page = self.read_backwards(session, None, |saved| {
            left = match (left, saved.message.kept_by_summary()) {
                (None, kept) => kept,
                (Some(left), None) => Some(left - 1),
                (left, Some(_earlier_summary)) => left,
            };
            left != Some(0)
        });
        Ok(page?.messages)
    }

    /// Undoes `from` and all that follows it, but not the other versions of `from`. The caller
    /// holds the chat's lock.
    pub fn undo_from(&self, session: &SessionId, from: MessageId) -> Result<(), Problem> {
        let undo = format!(
            "UPDATE messages SET undone = 1 WHERE session_id = ?1 AND id >= ?2 AND {SHOWN}"
        );
        self.write(|db| {
            db.execute(&undo, params![session.0, from.0])?;
            versions::undo_orphans(db, session)
        })
    }

    /// Keeps `from` and all that follows it as a hidden version, and puts `message` in its place.
    pub fn replace_from(
        &self,
        session: &SessionId,
        from: MessageId,
        message: &Message,
    ) -> Result<(), Problem> {
        let now = Timestamp::now().as_millisecond();
        self.write(|db| {
            versions::hide_from(db, session, from)?;
            touch(db, session, now)?;
            insert(db, session, message, now).map(drop)
        })
    }

    /// The ids of the messages in a chat's context, and of their copies in its branches.
    pub fn ids_in_context(&self, session: &SessionId) -> Result<HashSet<MessageId>, Problem> {
        let first = self.context(session)?.first().map_or(i64::MAX, |saved| saved.id.0);
        let query = format!(
            "SELECT id FROM messages
             WHERE session_id IN (SELECT id FROM sessions WHERE budget_id =
                                  (SELECT budget_id FROM sessions WHERE id = ?1))
               AND (created_at, body) IN (SELECT created_at, body FROM messages
                                          WHERE session_id = ?1 AND id >= ?2 AND {SHOWN})",
        );
        let ids = self.rows(&query, params![session.0, first], |row| row.get(0).map(MessageId))?;
        Ok(HashSet::from_iter(ids))
    }

    /// Copies keep their times, and add nothing to the session's usage: that was spent once.
    pub fn copy_messages(&self, to: &SessionId, messages: &[SavedMessage]) -> Result<(), Problem> {
        self.write(|db| {
            messages.iter().try_for_each(|it| insert(db, to, &it.message, it.created_at).map(drop))
        })
    }

    pub fn last_message_id(&self) -> Result<MessageId, Problem> {
        let last = "SELECT coalesce(max(id), 0) FROM messages";
        self.read(|db| db.query_row(last, [], |row| row.get(0))).map(MessageId)
    }

    /// The next `count` messages of all chats, in the order in which they were saved.
    pub fn messages_after(
        &self,
        after: MessageId,
        count: u32,
    ) -> Result<Vec<(SessionId, SavedMessage)>, Problem> {
        let query = "SELECT id, created_at, body, session_id FROM messages
                     WHERE id > ?1 AND NOT undone ORDER BY id LIMIT ?2";
        self.rows(query, params![after.0, count], |row| {
            Ok((SessionId(row.get(3)?), saved_of(row)?))
        })
    }

    /// For a use of the model that leaves no message.
    pub fn add_usage(&self, session: &SessionId, usage: Usage) -> Result<(), Problem> {
        self.write(|db| add_usage(db, session, usage)).map(drop)
    }

    /// The last `size` messages before `before`, and more where that would begin with a result.
    pub fn page(
        &self,
        session: &SessionId,
        before: Option<MessageId>,
        size: usize,
    ) -> Result<MessagePage, Problem> {
        let mut count = 0;
        self.read_backwards(session, before, |saved| {
            count += 1;
            count < size || saved.message.role() == Role::Tool
        })
    }

    /// Up to `count` messages on each side of `middle` in its own version, and that one, oldest first.
    pub fn messages_around(
        &self,
        session: &SessionId,
        middle: MessageId,
        count: u32,
    ) -> Result<Vec<SavedMessage>, Problem> {
        let side = "SELECT id, created_at, body FROM messages WHERE session_id = ?1 AND NOT undone
                    AND hidden_in IS (SELECT hidden_in FROM messages WHERE id = ?2)";
        let query = format!(
            "SELECT * FROM ({side} AND id < ?2 ORDER BY id DESC LIMIT ?3) UNION ALL
             SELECT * FROM ({side} AND id >= ?2 ORDER BY id LIMIT ?3 + 1) ORDER BY id",
        );
        self.rows(&query, params![session.0, middle.0, count], saved_of)
    }

    /// Reads from the end, up to and including the first message for which `wants_more` is false.
    pub fn read_backwards(
        &self,
        session: &SessionId,
        before: Option<MessageId>,
        mut wants_more: impl FnMut(&SavedMessage) -> bool,
    ) -> Result<MessagePage, Problem> {
        self.read(|db| {
            let mut statement = db.prepare_cached(&format!(
                "SELECT id, created_at, body FROM messages
                 WHERE session_id = ?1 AND id < ?2 AND {SHOWN} ORDER BY id DESC",
            ))?;
            let mut rows =
                statement.query(params![session.0, before.map_or(i64::MAX, |id| id.0)])?;
            let mut messages = Vec::new();
            while let Some(row) = rows.next()? {
                let saved = saved_of(row)?;
                let goes_on = wants_more(&saved);
                messages.push(saved);
                if !goes_on {
                    break;
                }
            }
            messages.reverse();
            Ok(MessagePage { messages, has_earlier: rows.next()?.is_some() })
        })
    }
}

/// Every message enters the database here.
pub(crate) fn insert(
    db: &Connection,
    session: &SessionId,
    message: &Message,
    created_at: i64,
) -> rusqlite::Result<MessageId> {
    let role = serde_json::json!(message.role());
    db.prepare_cached(
        "INSERT INTO messages (session_id, role, body, created_at) VALUES (?1, ?2, ?3, ?4)",
    )?
    .execute(params![session.0, role.as_str(), Json(message), created_at])?;
    let id = MessageId(db.last_insert_rowid());
    index::add(db, session, id, message)?;
    Ok(id)
}

fn touch(db: &Connection, session: &SessionId, at: i64) -> rusqlite::Result<()> {
    db.execute("UPDATE sessions SET updated_at = ?2 WHERE id = ?1", params![session.0, at])
        .map(drop)
}

/// False if there is no such session.
fn add_usage(db: &Connection, session: &SessionId, more: Usage) -> rusqlite::Result<bool> {
    let query = "SELECT usage FROM sessions WHERE id = ?1 AND NOT is_deleted";
    let usage = db.query_row(query, [&session.0], |row| row.get(0));
    let Some(Json::<Usage>(mut usage)) = usage.optional()? else { return Ok(false) };
    usage += more;
    db.execute("UPDATE sessions SET usage = ?2 WHERE id = ?1", params![session.0, Json(usage)])?;
    Ok(true)
}

pub(crate) fn saved_of(row: &Row<'_>) -> rusqlite::Result<SavedMessage> {
    let (id, created_at, Json(message)) = (row.get(0)?, row.get(1)?, row.get(2)?);
    Ok(SavedMessage { id: MessageId(id), created_at, message })
}
