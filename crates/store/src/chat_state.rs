//! What is kept for a chat beside its messages: its memory, reveals and file reads.

use std::ops::Range;

use hermes_protocol::{Problem, SessionId};
use rusqlite::params;

use crate::Store;

#[derive(Clone, Debug, PartialEq)]
pub struct Reveal {
    pub path: String,
    /// The variable in that file. Empty for the whole file.
    pub name: String,
}

impl Store {
    /// The memory that the chat began with. `read` supplies it the first time. The caller holds the
    /// chat's lock.
    pub fn frozen_memory(
        &self,
        id: &SessionId,
        read: impl FnOnce() -> String,
    ) -> Result<String, Problem> {
        let kept: Option<String> = self.read(|db| {
            db.query_row("SELECT memory FROM sessions WHERE id = ?1", [&id.0], |row| row.get(0))
        })?;
        if let Some(text) = kept {
            return Ok(text);
        }
        let text = read();
        self.write_without_notice(|db| {
            db.execute("UPDATE sessions SET memory = ?2 WHERE id = ?1", [&id.0, &text])
        })?;
        Ok(text)
    }

    pub fn add_reveals(&self, chat: &SessionId, reveals: &[Reveal]) -> Result<(), Problem> {
        self.write(|db| {
            let mut insert = db.prepare("INSERT OR IGNORE INTO reveals VALUES (?1, ?2, ?3)")?;
            reveals
                .iter()
                .try_for_each(|it| insert.execute((&chat.0, &it.path, &it.name)).map(drop))
        })
    }

    /// Oldest first.
    pub fn reveals(&self, chat: &SessionId) -> Result<Vec<Reveal>, Problem> {
        let query = "SELECT path, name FROM reveals WHERE conversation_id = ?1 ORDER BY rowid";
        self.rows(query, [&chat.0], |row| Ok(Reveal { path: row.get(0)?, name: row.get(1)? }))
    }

    /// Records spans that the chat has read, whose meaning is up to the file tools. Reads of other
    /// versions of the file are forgotten.
    pub fn add_file_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem> {
        self.write_without_notice(|db| {
            db.prepare_cached(
                "DELETE FROM file_reads WHERE session_id = ?1 AND path = ?2 AND digest != ?3",
            )?
            .execute(params![session.0, path, digest])?;
            // A replaced row gets a new rowid, which makes the file the latest read.
            let mut insert = db.prepare_cached(
                "REPLACE INTO file_reads (session_id, path, digest, span_start, span_end)
                 SELECT id, ?2, ?3, ?4, max(?5, ifnull((SELECT span_end FROM file_reads
                     WHERE session_id = ?1 AND path = ?2 AND span_start = ?4), 0))
                 FROM sessions WHERE id = ?1",
            )?;
            for span in spans {
                insert.execute(params![session.0, path, digest, span.start, span.end])?;
            }
            Ok(())
        })
    }

    /// The spans, sorted by start. `None` if the chat has read another version of the file.
    pub fn file_read_spans(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT digest = ?3, span_start, span_end FROM file_reads
                 WHERE session_id = ?1 AND path = ?2 ORDER BY span_start",
            )?
            .query_map(params![session.0, path, digest], |row| {
                Ok(row.get::<_, bool>(0)?.then_some(row.get(1)?..row.get(2)?))
            })?
            .collect()
        })
    }

    /// The latest first.
    pub fn files_read(&self, session: &SessionId, count: u32) -> Result<Vec<String>, Problem> {
        let query = "SELECT path FROM file_reads WHERE session_id = ?1
                     GROUP BY path ORDER BY max(rowid) DESC LIMIT ?2";
        self.rows(query, params![session.0, count], |row| row.get(0))
    }
}
