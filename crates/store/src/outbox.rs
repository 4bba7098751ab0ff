//! The results that have yet to reach a chat app.

use hermes_protocol::Problem;
use jiff::Timestamp;
use rusqlite::{Connection, params};

use crate::{Json, Store};

#[derive(Debug, Clone, PartialEq)]
pub struct OutboxItem {
    pub id: i64,
    /// `None` for a reply in a chat.
    pub run: Option<i64>,
    /// Markdown.
    pub text: String,
    /// A long text is several messages, and each file is one more. These many have arrived.
    pub parts_sent: u32,
}

impl Store {
    /// Keeps a reply of which only `parts_sent` have arrived.
    pub fn add_to_outbox(&self, target: &str, text: &str, parts_sent: u32) -> Result<(), Problem> {
        self.write(|db| insert(db, None, target, &self.redactor.redact(text), parts_sent))
    }

    pub fn outbox_size(&self) -> Result<u32, Problem> {
        self.read(|db| db.query_row("SELECT count(*) FROM outbox", [], |row| row.get(0)))
    }

    pub fn outbox_targets(&self) -> Result<Vec<String>, Problem> {
        self.rows("SELECT DISTINCT target FROM outbox", [], |row| row.get(0))
    }

    pub fn next_in_outbox(&self, target: &str) -> Result<Option<OutboxItem>, Problem> {
        let first = "SELECT id, run_id, text, parts_sent FROM outbox WHERE target = ?1 ORDER BY id";
        self.row(first, [target], |row| {
            let (id, run, text, parts_sent) = row.try_into()?;
            Ok(OutboxItem { id, run, text, parts_sent })
        })
    }

    pub fn note_parts_sent(&self, id: i64, parts_sent: u32) -> Result<(), Problem> {
        let update = "UPDATE outbox SET parts_sent = ?2 WHERE id = ?1";
        self.write_without_notice(|db| db.execute(update, params![id, parts_sent])).map(drop)
    }

    /// Marks each run whose result waits for `target`. With `tells_user`, those that are not in
    /// the inbox yet come there.
    pub fn note_target_down(
        &self,
        target: &str,
        problem: &Problem,
        tells_user: bool,
    ) -> Result<(), Problem> {
        let update = "UPDATE runs SET undelivered = ?2, inbox = coalesce(inbox, ?3)
                      WHERE id IN (SELECT run_id FROM outbox WHERE target = ?1)";
        self.execute(update, params![target, Json(problem), tells_user.then_some("unread")])
    }

    /// Takes out an item that has arrived, or that the chat app has refused for good.
    pub fn leave_outbox(
        &self,
        item: &OutboxItem,
        refusal: Option<&Problem>,
    ) -> Result<(), Problem> {
        let update = "UPDATE runs SET undelivered = ?2, inbox = CASE
                          WHEN ?2 != 'null' THEN 'unread'
                          WHEN phase NOT IN ('done', 'done_with_problems') THEN inbox END
                      WHERE id = ?1 AND ended_at IS NOT NULL";
        self.write(|db| {
            db.execute("DELETE FROM outbox WHERE id = ?1", [item.id])?;
            db.execute(update, params![item.run, Json(refusal)]).map(drop)
        })
    }
}

pub(crate) fn insert(
    db: &Connection,
    run: Option<i64>,
    target: &str,
    text: &str,
    parts_sent: u32,
) -> rusqlite::Result<()> {
    db.execute(
        "INSERT INTO outbox (run_id, target, text, parts_sent, queued_at) VALUES (?1, ?2, ?3, ?4, ?5)",
        params![run, target, text, parts_sent, Timestamp::now().as_millisecond()],
    )
    .map(drop)
}
