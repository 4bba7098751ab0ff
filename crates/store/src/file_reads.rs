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

#[test]
fn reads_are_kept_for_one_version_and_go_with_their_chat() {
    let home = tempfile::tempdir().unwrap();
    let open =
        || Store::open(home.path(), std::sync::Arc::new(hermes_protocol::NoSecrets)).unwrap();
    let options = hermes_protocol::ChatOptions {
        folder: "/project".into(),
        model: None,
        effort: None,
        servers_off: Vec::new(),
        mode: Default::default(),
    };
    let chat = open().create_session("", &options).unwrap().id;
    open().add_file_read(&chat, "/a", b"old", &[0..5, 20..30]).unwrap();
    open().add_file_read(&chat, "/b", b"b", &[0..1, 2..3]).unwrap();
    open().add_file_read(&chat, "/a", b"new", &[0..9, 12..15]).unwrap();
    open().add_file_read(&chat, "/a", b"new", &[0..2, 9..12]).unwrap();

    let store = open();
    assert_eq!(store.file_read_spans(&chat, "/a", b"new"), Ok(Some(vec![0..9, 9..12, 12..15])));
    assert_eq!(store.file_read_spans(&chat, "/a", b"old"), Ok(None));
    assert_eq!(store.files_read(&chat, 9), Ok(vec!["/a".to_owned(), "/b".to_owned()]));
    store.delete_session(&chat).unwrap();
    assert_eq!(store.files_read(&chat, 9), Ok(Vec::new()));
}
