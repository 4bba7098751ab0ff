//! The messages from chat apps, each kept from before its receipt until it has been answered.

use hermes_protocol::{MessageId, Platform, Problem, SessionId};
use jiff::Timestamp;
use rusqlite::{Connection, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Json, Store};

/// Telegram keeps an update for a day, and Slack retries for less.
const KEY_LIFETIME_MS: i64 = 2 * 24 * 3600 * 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct InboundId(i64);

/// A message that an earlier gateway has left, and how far it had come.
pub struct Unanswered<T> {
    pub id: InboundId,
    pub message: T,
    /// The chat that it was handed to.
    pub session: Option<SessionId>,
    /// What it has become in that chat.
    pub saved_as: Option<MessageId>,
    /// How many parts of its answer have arrived.
    pub parts_sent: u32,
    /// How many gateways have found it so, including this one.
    pub restarts: u32,
}

impl Store {
    /// Keeps `message`, which the caller has masked. `None` if its key was delivered before.
    pub fn receive_inbound(
        &self,
        platform: Platform,
        key: &str,
        message: &impl Serialize,
    ) -> Result<Option<InboundId>, Problem> {
        let now = Timestamp::now().as_millisecond();
        self.write_without_notice(|db| {
            db.execute("DELETE FROM heard_messages WHERE heard_at < ?1", [now - KEY_LIFETIME_MS])?;
            let hear = "INSERT OR IGNORE INTO heard_messages VALUES (?1, ?2)";
            if db.execute(hear, params![key, now])? == 0 {
                return Ok(None);
            }
            let keep = "INSERT INTO inbound_messages (platform, body) VALUES (?1, ?2)";
            db.execute(keep, params![platform.key(), Json(message)])?;
            Ok(Some(InboundId(db.last_insert_rowid())))
        })
    }

    /// Call this once, before any message is received. Those that a chat has saved come first.
    pub fn take_up_inbound<T: DeserializeOwned>(
        &self,
        platform: Platform,
    ) -> Result<Vec<Unanswered<T>>, Problem> {
        let query = "SELECT id, body, session_id, saved_as, parts_sent, restarts + 1
                     FROM inbound_messages WHERE platform = ?1 ORDER BY saved_as NULLS LAST, id";
        let left = self.rows(query, [platform.key()], |row| {
            Ok(Unanswered {
                id: InboundId(row.get(0)?),
                message: row.get::<_, Json<T>>(1)?.0,
                session: row.get::<_, Option<String>>(2)?.map(SessionId),
                saved_as: row.get::<_, Option<i64>>(3)?.map(MessageId),
                parts_sent: row.get(4)?,
                restarts: row.get(5)?,
            })
        })?;
        if !left.is_empty() {
            // The queue that a message waited in has ended with its process.
            let count = "UPDATE inbound_messages SET restarts = restarts + 1, steers = NULL
                         WHERE platform = ?1";
            self.change_inbound(count, [platform.key()])?;
        }
        Ok(left)
    }

    /// From here on, the chat's next message from a user is this one, after those that wait there.
    pub fn hand_over_inbound(
        &self,
        id: InboundId,
        session: &SessionId,
        steers: bool,
    ) -> Result<(), Problem> {
        let update = "UPDATE inbound_messages SET session_id = ?2, steers = ?3 WHERE id = ?1";
        self.change_inbound(update, params![id.0, session.0, steers])
    }

    /// Counts the parts that have arrived of the chat's message `answer`.
    pub fn note_answer_parts(
        &self,
        session: &SessionId,
        answer: MessageId,
        parts_sent: u32,
    ) -> Result<(), Problem> {
        let update =
            "UPDATE inbound_messages SET parts_sent = ?3 WHERE session_id = ?1 AND saved_as < ?2";
        self.change_inbound(update, params![session.0, answer.0, parts_sent])
    }

    pub fn forget_inbound(&self, id: InboundId) -> Result<(), Problem> {
        self.change_inbound("DELETE FROM inbound_messages WHERE id = ?1", [id.0])
    }

    /// One that has started a turn stays.
    pub fn forget_inbound_unless_saved(&self, id: InboundId) -> Result<(), Problem> {
        let delete = "DELETE FROM inbound_messages WHERE id = ?1 AND saved_as IS NULL";
        self.change_inbound(delete, [id.0])
    }

    /// Forgets those that the chat has saved up to `last`, and `with_queued` those that wait in it.
    pub fn forget_answered_inbound(
        &self,
        session: &SessionId,
        last: MessageId,
        with_queued: bool,
    ) -> Result<(), Problem> {
        let delete = "DELETE FROM inbound_messages
             WHERE session_id = ?1 AND ifnull(saved_as <= ?2, ?3 AND steers IS NOT NULL)";
        self.change_inbound(delete, params![session.0, last.0, with_queued])
    }

    fn change_inbound(&self, statement: &str, params: impl Params) -> Result<(), Problem> {
        self.write_without_notice(|db| db.execute(statement, params)).map(drop)
    }
}

/// It is part of the commit that saves the message, so that none is sent to the model twice.
pub(crate) fn note_saved(db: &Connection, chat: &SessionId, id: MessageId) -> rusqlite::Result<()> {
    let update = "UPDATE inbound_messages SET saved_as = ?2 WHERE id =
        (SELECT id FROM inbound_messages WHERE session_id = ?1 AND saved_as IS NULL
         AND steers IS NOT NULL ORDER BY steers DESC, id)";
    db.execute(update, params![chat.0, id.0]).map(drop)
}
