//! Deleting chats, so that their text is in no file afterwards.

use std::time::Duration;

use hermes_protocol::{LogError, Problem, Session, SessionId};

use crate::{Store, file, lock};

/// How long emptying the WAL waits for a reader. Writers wait meanwhile.
const READER_TIMEOUT: Duration = Duration::from_secs(2);

impl Store {
    /// The chats that are not pinned, were last used before `at`, and run in no process.
    pub fn idle_since(&self, at: i64) -> Result<Vec<SessionId>, Problem> {
        let query = "SELECT id FROM sessions WHERE updated_at < ?1 AND NOT pinned
                     AND delegated_by IS NULL ORDER BY updated_at DESC, id DESC";
        let unused: Vec<String> = self.rows(query, [at], |row| row.get(0))?;
        let is_idle = |id: &String| {
            !lock::path_in(self.home(), id).exists() || lock::try_take(self.home(), id).is_ok()
        };
        Ok(unused.into_iter().filter(is_idle).map(SessionId).collect())
    }

    /// Fails with `ChatBusy` while any process runs a turn in it.
    pub fn delete_session(&self, id: &SessionId) -> Result<(), Problem> {
        self.remove(&self.session(id)?)?;
        self.truncate_wal()
    }

    /// Skips chats that are running, pinned or gone, and returns those that it deleted.
    pub fn prune_sessions(&self, ids: &[SessionId]) -> Result<Vec<Session>, Problem> {
        let mut deleted = Vec::new();
        for id in ids {
            let removed = self.session(id).and_then(|session| match session.pinned {
                true => Ok(None),
                false => self.remove(&session).map(|()| Some(session)),
            });
            match removed {
                Ok(session) => deleted.extend(session),
                Err(Problem::ChatBusy | Problem::ChatUnknown { .. }) => {}
                Err(problem) => return Err(problem),
            }
        }
        self.truncate_wal()?;
        Ok(deleted)
    }

    fn remove(&self, session: &Session) -> Result<(), Problem> {
        let lock = lock::try_take(self.home(), &session.id.0)?;
        self.execute("DELETE FROM sessions WHERE id = ?1", [&session.id.0])?;
        drop(lock);
        std::fs::remove_file(lock::path_in(self.home(), &session.id.0))
            .log_error("remove a deleted chat's lock");
        Ok(())
    }

    /// The WAL still holds the deleted text. If a reader keeps it from being emptied now, it is
    /// removed when the last process ends.
    fn truncate_wal(&self) -> Result<(), Problem> {
        self.read(|db| {
            db.busy_timeout(READER_TIMEOUT)?;
            let emptied = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
            db.busy_timeout(file::BUSY_TIMEOUT).and(emptied)
        })
    }
}
