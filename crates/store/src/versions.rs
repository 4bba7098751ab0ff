//! A chat's messages form a tree, of which one path is shown. Each other part is a hidden version,
//! which follows a message that is shown or lies in another hidden version. Ids rise along every
//! path, so the order of ids is the order of the conversation.

use std::collections::BTreeMap;

use hermes_protocol::{MessageId, Problem, SavedMessage, SessionId, Versions};
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::messages::{SHOWN, saved_of};

pub struct HiddenVersion {
    /// `None` for another beginning of the chat.
    pub follows: Option<MessageId>,
    pub messages: Vec<SavedMessage>,
}

impl Store {
    /// The versions of each shown user message that has more than one.
    pub fn versions(&self, session: &SessionId) -> Result<Vec<Versions>, Problem> {
        let pairs: Vec<(Option<i64>, Option<i64>)> = self.read(|db| {
            let first_said = "SELECT id FROM messages WHERE session_id = ?1 AND role = 'user'";
            db.prepare_cached(&format!(
                "SELECT ({first_said} AND id > v.follows AND {SHOWN} ORDER BY id LIMIT 1),
                        ({first_said} AND id >= v.id AND hidden_in = v.id ORDER BY id LIMIT 1)
                 FROM hidden_versions v WHERE session_id = ?1
                   AND (SELECT hidden_in FROM messages WHERE id = v.follows) IS NULL",
            ))?
            .query_map([&session.0], |row| row.try_into())?
            .collect()
        })?;
        let mut by_shown = BTreeMap::<i64, Vec<i64>>::new();
        for (shown, other) in pairs.into_iter().filter_map(|(shown, other)| shown.zip(other)) {
            by_shown.entry(shown).or_insert_with(|| vec![shown]).push(other);
        }
        let versions = by_shown.into_iter().map(|(shown, mut all)| {
            all.sort_unstable();
            Versions { message: MessageId(shown), all: all.into_iter().map(MessageId).collect() }
        });
        Ok(versions.collect())
    }

    /// Oldest first.
    pub fn hidden_versions(&self, session: &SessionId) -> Result<Vec<HiddenVersion>, Problem> {
        self.read(|db| {
            let mut messages = db.prepare_cached(
                "SELECT id, created_at, body FROM messages
                 WHERE session_id = ?1 AND id >= ?2 AND hidden_in = ?2 ORDER BY id",
            )?;
            db.prepare_cached(
                "SELECT id, nullif(follows, 0) FROM hidden_versions WHERE session_id = ?1
                 ORDER BY id",
            )?
            .query_map([&session.0], |row| {
                let (id, follows): (i64, Option<i64>) = row.try_into()?;
                let messages = messages.query_map(params![session.0, id], saved_of)?;
                let messages = messages.collect::<rusqlite::Result<_>>()?;
                Ok(HiddenVersion { follows: follows.map(MessageId), messages })
            })?
            .collect()
        })
    }

    pub fn is_in_hidden_version(
        &self,
        session: &SessionId,
        message: MessageId,
    ) -> Result<bool, Problem> {
        self.read(|db| Ok(version_of(db, session, message.0)?.is_some()))
    }

    /// Shows the version that holds `message`, and those that lead to it. The caller holds the
    /// conversation's lock.
    pub fn show_version(&self, session: &SessionId, message: MessageId) -> Result<(), Problem> {
        self.write(|db| {
            let mut path = Vec::new();
            let mut at = message.0;
            while let Some((version, follows)) = version_of(db, session, at)? {
                path.push((version, follows));
                at = follows;
            }
            for (version, follows) in path.into_iter().rev() {
                hide_from(db, session, MessageId(follows + 1))?;
                db.execute(
                    "UPDATE messages SET hidden_in = NULL
                     WHERE session_id = ?1 AND id >= ?2 AND hidden_in = ?2",
                    params![session.0, version],
                )?;
                db.execute("DELETE FROM hidden_versions WHERE id = ?1", [version])?;
            }
            Ok(())
        })
    }
}

/// The hidden version that holds the message, and the message that this version follows.
fn version_of(
    db: &Connection,
    session: &SessionId,
    message: i64,
) -> rusqlite::Result<Option<(i64, i64)>> {
    db.prepare_cached(
        "SELECT id, follows FROM hidden_versions
         WHERE session_id = ?1 AND id = (SELECT hidden_in FROM messages WHERE id = ?2)",
    )?
    .query_row(params![session.0, message], |row| row.try_into())
    .optional()
}

/// The shown messages from `from` on, if there are any, become a hidden version.
pub(crate) fn hide_from(
    db: &Connection,
    session: &SessionId,
    from: MessageId,
) -> rusqlite::Result<()> {
    let shown = format!("FROM messages WHERE session_id = ?1 AND {SHOWN}");
    let (first, follows): (Option<i64>, i64) = db.query_row(
        &format!(
            "SELECT (SELECT min(id) {shown} AND id >= ?2),
                    coalesce((SELECT max(id) {shown} AND id < ?2), 0)"
        ),
        params![session.0, from.0],
        |row| row.try_into(),
    )?;
    let Some(first) = first else { return Ok(()) };
    db.execute(
        "INSERT INTO hidden_versions (id, session_id, follows) VALUES (?1, ?2, ?3)",
        params![first, session.0, follows],
    )?;
    let hide = format!(
        "UPDATE messages SET hidden_in = ?2 WHERE session_id = ?1 AND id >= ?2 AND {SHOWN}"
    );
    db.execute(&hide, params![session.0, first]).map(drop)
}

/// Undoes the versions that follow an undone message, since nothing leads to them any more.
pub(crate) fn undo_orphans(db: &Connection, session: &SessionId) -> rusqlite::Result<()> {
    let mut take_one = db.prepare_cached(
        "DELETE FROM hidden_versions WHERE id =
           (SELECT id FROM hidden_versions v WHERE session_id = ?1
              AND (SELECT undone FROM messages WHERE id = v.follows) LIMIT 1)
         RETURNING id",
    )?;
    while let Some(id) = take_one.query_row([&session.0], |row| row.get::<_, i64>(0)).optional()? {
        db.execute(
            "UPDATE messages SET undone = 1, hidden_in = NULL
             WHERE session_id = ?1 AND id >= ?2 AND hidden_in = ?2",
            params![session.0, id],
        )?;
    }
    Ok(())
}
