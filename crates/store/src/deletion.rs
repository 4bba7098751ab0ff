//! Deleting chats, so that their text is in no file afterwards.

use hermes_protocol::{LogError, Problem, Session, SessionId};
use rusqlite::Connection;

use crate::erasure::PENDING_KEY;
use crate::sessions::LISTED;
use crate::{SET_META, Store, lock};

impl Store {
    /// The chats that are not pinned, were last used before `at`, and run in no process.
    pub fn idle_since(&self, at: i64) -> Result<Vec<SessionId>, Problem> {
        let query = format!(
            "SELECT id FROM sessions WHERE updated_at < ?1 AND NOT pinned AND {LISTED}
             ORDER BY updated_at DESC, id DESC"
        );
        let unused: Vec<String> = self.rows(&query, [at], |row| row.get(0))?;
        let is_idle = |id: &String| {
            !lock::path_in(self.home(), id).exists() || lock::try_take(self.home(), id).is_ok()
        };
        Ok(unused.into_iter().filter(is_idle).map(SessionId).collect())
    }

    /// Fails with `ChatBusy` while any process runs a turn in it.
    pub fn delete_session(&self, id: &SessionId) -> Result<(), Problem> {
        self.delete_session_and(id, |_| Ok(()))
    }

    /// `on_hidden` runs before the long part, which the next start finishes by itself.
    pub fn delete_session_and(
        &self,
        id: &SessionId,
        on_hidden: impl FnOnce(&Session) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.erasing(|| self.hide(&self.session(id)?, on_hidden))
    }

    /// Skips chats that are running, pinned or gone, and returns those that it deleted.
    pub fn prune_sessions(
        &self,
        ids: &[SessionId],
        on_hidden: impl Fn(&Session) -> Result<(), Problem>,
    ) -> Result<Vec<Session>, Problem> {
        let prune = |id| {
            let session = Some(self.session(id)?).filter(|it| !it.pinned);
            session.map(|it| self.hide(&it, &on_hidden).map(|()| it)).transpose()
        };
        let is_skipped =
            |it: &Problem| matches!(it, Problem::ChatBusy | Problem::ChatUnknown { .. });
        self.erasing(|| {
            let pruned = ids.iter().filter_map(|id| prune(id).transpose());
            pruned.filter(|it| !it.as_ref().is_err_and(is_skipped)).collect()
        })
    }

    /// Erases the chats that `hide_chats` has hidden, even if it then fails.
    fn erasing<T>(&self, hide_chats: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
        let lock = self.lock_erasure()?;
        let hidden = hide_chats();
        let erased = self.meta(PENDING_KEY)?.map_or(Ok(()), |_| self.erase(&lock));
        hidden.and_then(|value| erased.map(|()| value))
    }

    fn hide(
        &self,
        session: &Session,
        on_hidden: impl FnOnce(&Session) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let lock = lock::try_take(self.home(), &session.id.0)?;
        lock::let_writers_pass(self.home());
        self.write(|db| mark_deleted(db, &session.id))?;
        drop(lock);
        std::fs::remove_file(lock::path_in(self.home(), &session.id.0))
            .log_error("remove a deleted chat's lock");
        on_hidden(session)
    }
}

/// From this commit on, the chat and those of its sub-agents cannot be opened, listed or found.
fn mark_deleted(db: &Connection, id: &SessionId) -> rusqlite::Result<()> {
    let family = "(WITH RECURSIVE family (id) AS
        (SELECT ?1 UNION SELECT sessions.id FROM sessions JOIN family ON delegated_by = family.id)
        SELECT id FROM family)";
    for change in [
        "UPDATE sessions SET is_deleted = 1 WHERE id IN",
        "INSERT OR IGNORE INTO unsearched_messages SELECT id FROM messages WHERE session_id IN",
        "DELETE FROM imported_chats WHERE session_id IN",
        "DELETE FROM inbound_messages WHERE session_id IN",
        "UPDATE chat_links SET session_id = NULL WHERE session_id IN",
        "UPDATE runs SET session_id = NULL WHERE session_id IN",
    ] {
        db.prepare_cached(&format!("{change} {family}"))?.execute([&id.0])?;
    }
    db.execute(SET_META, [PENDING_KEY, ""]).map(drop)
}
