//! What each chat has read of its files. The file tools say what the numbers of a span mean.

use std::ops::Range;

use hermes_protocol::{Problem, SessionId};
use rusqlite::params;

use crate::Store;

impl Store {
    /// Forgets what the chat has read of other versions of the file.
    pub fn add_file_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem> {
        self.write_quietly(|db| {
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

    /// In the order of their starts. `None` if the chat has read another version of the file.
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
        self.read(|db| {
            db.prepare_cached(
                "SELECT path FROM file_reads WHERE session_id = ?1
                 GROUP BY path ORDER BY max(rowid) DESC LIMIT ?2",
            )?
            .query_map(params![session.0, count], |row| row.get(0))?
            .collect()
        })
    }
}
