//! The record of runs, and the inbox.

use hermes_protocol::{MessageId, Problem, Run, RunOrigin, RunState, Session, SessionId};
use rusqlite::{Row, params};

use crate::sessions::{LISTED, session_of};
use crate::{Json, Store, Work, outbox};

pub(crate) const RUN_COLUMNS: &str = "*,
    EXISTS (SELECT 1 FROM outbox WHERE run_id = runs.id) AS is_sending,
    (SELECT min(id) FROM messages WHERE session_id = runs.session_id AND id > began_after
     AND role = 'user') AS taken_over_at";

/// An SQL condition on `sessions`: its last message did not come from an unattended run.
const IS_USED: &str = "NOT EXISTS (SELECT 1 FROM runs WHERE session_id = sessions.budget_id
                                   AND (ended_at IS NULL OR ended_at >= sessions.updated_at))";

/// Where the end of a run is announced.
#[derive(Debug, Clone, Default)]
pub struct RunDelivery {
    /// The text for its chat app.
    pub outbox: Option<String>,
    pub in_inbox: bool,
}

impl Store {
    /// The end and its announcement are one step, so that no kill comes between them.
    pub fn end_run(&self, run: &Run, delivery: &RunDelivery) -> Result<(), Problem> {
        let Run { id, state, denied_calls, failed_calls, servers_down, ended_at, .. } = run;
        let inbox = delivery.in_inbox.then_some("unread");
        self.write(|db| {
            db.execute(
                "UPDATE runs SET state = ?2, denied_calls = ?3, failed_calls = ?4, servers_down = ?5,
                 ended_at = ?6, inbox = ?7, undelivered = 'null' WHERE id = ?1",
                params![id, Json(state), denied_calls, failed_calls, Json(servers_down), ended_at, inbox],
            )?;
            let Some(text) = &delivery.outbox else { return Ok(()) };
            outbox::insert(db, Some(*id), &run.deliver, &self.redactor.redact(text), 0)
        })
    }

    pub fn run(&self, id: i64) -> Result<Run, Problem> {
        let query = format!("SELECT {RUN_COLUMNS} FROM runs WHERE id = ?1");
        self.row(&query, [id], run_of)?.ok_or(Problem::RunUnknown { id })
    }

    /// The first message that a person has written in the run's chat. From there on it is theirs.
    pub fn run_taken_over_at(&self, id: i64) -> Result<Option<MessageId>, Problem> {
        let query = format!("SELECT {RUN_COLUMNS} FROM runs WHERE id = ?1");
        Ok(self.row(&query, [id], |row| row.get("taken_over_at"))?.flatten().map(MessageId))
    }

    /// The runs that have started, newest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        let query = format!(
            "SELECT {RUN_COLUMNS} FROM runs WHERE started_at IS NOT NULL
             ORDER BY started_at DESC, id DESC LIMIT ?1"
        );
        self.rows(&query, [limit], run_of)
    }

    pub fn last_run(&self, origin: &RunOrigin) -> Result<Option<Run>, Problem> {
        let last = format!(
            "SELECT {RUN_COLUMNS} FROM runs WHERE id = (SELECT max(id) FROM runs WHERE origin = ?1)"
        );
        self.row(&last, [Json(origin)], run_of)
    }

    /// The last to end comes first.
    pub fn inbox(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        let query = format!(
            "SELECT {RUN_COLUMNS} FROM runs WHERE inbox IS NOT NULL
             ORDER BY ended_at DESC, id DESC LIMIT ?1"
        );
        self.rows(&query, [limit], run_of)
    }

    pub fn unread_runs(&self) -> Result<u32, Problem> {
        let count = "SELECT count(*) FROM runs WHERE inbox = 'unread'";
        self.read(|db| db.query_row(count, [], |row| row.get(0)))
    }

    /// With no `id`, all of them.
    pub fn mark_runs_read(&self, id: Option<i64>) -> Result<(), Problem> {
        let update =
            "UPDATE runs SET inbox = 'read' WHERE inbox = 'unread' AND id = ifnull(?1, id)";
        self.execute(update, [id])
    }

    pub fn remove_from_inbox(&self, id: i64) -> Result<(), Problem> {
        self.execute("UPDATE runs SET inbox = NULL WHERE id = ?1", [id])
    }

    /// A run's chat, and those of its sub-agents.
    pub fn sessions_of_run(&self, session: &SessionId) -> Result<Vec<SessionId>, Problem> {
        let query =
            "SELECT id FROM sessions WHERE id = ?1 OR budget_id = ?1 AND delegated_by IS NOT NULL";
        self.rows(query, [&session.0], |row| row.get(0).map(SessionId))
    }

    /// The chat that was used last, leaving out what runs have written with nobody there.
    pub fn latest_session(&self, folder: Option<&str>) -> Result<Option<SessionId>, Problem> {
        let latest = format!(
            "SELECT id FROM sessions WHERE {LISTED} AND {IS_USED}
             AND (?1 IS NULL OR folder = ?1) ORDER BY updated_at DESC, id DESC"
        );
        self.row(&latest, [folder], |row| row.get(0).map(SessionId))
    }

    /// Like `list_sessions`, but without the chats of runs that nobody has pinned or written in.
    pub fn used_sessions(&self, limit: u32) -> Result<Vec<Session>, Problem> {
        let query = format!(
            "SELECT * FROM sessions WHERE {LISTED} AND (pinned OR {IS_USED})
             ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT ?1"
        );
        self.rows(&query, [limit], session_of)
    }

    /// Deletes old runs but not their chats. The last run of each origin stays, though its key can
    /// be used again. Results and counts of that age go too.
    pub fn forget_runs_before(&self, at: i64) -> Result<(), Problem> {
        let statements = [
            "DELETE FROM runs WHERE ended_at < ?1
             AND id NOT IN (SELECT max(id) FROM runs GROUP BY origin)",
            "UPDATE runs SET key = NULL, work = NULL WHERE ended_at < ?1",
            "DELETE FROM outbox WHERE queued_at < ?1",
            "DELETE FROM drops WHERE last_at < ?1",
        ];
        self.write_without_notice(|db| {
            statements.iter().try_for_each(|statement| db.execute(statement, [at]).map(drop))
        })
    }
}

/// The `reply` is empty, unless the run only passes on a message.
pub(crate) fn run_of(row: &Row<'_>) -> rusqlite::Result<Run> {
    let Json(origin) = row.get("origin")?;
    let Json::<RunState>(state) = row.get("state")?;
    let Json::<Option<Problem>>(undelivered) = row.get("undelivered")?;
    let session = row.get::<_, Option<String>>("session_id")?.map(SessionId);
    let work = row.get::<_, Option<Json<Work>>>("work")?.map(|it| it.0);
    let is_sending: bool = row.get("is_sending")?;
    let is_taken_over = row.get::<_, Option<i64>>("taken_over_at")?.is_some();
    let has_content = session.is_some() || work.is_some();
    let can_run_again = match state.is_failure() {
        true => has_content && !is_taken_over && !state.is_final_failure(),
        false => has_content && undelivered.is_some() && !is_sending,
    };
    Ok(Run {
        id: row.get("id")?,
        origin,
        key: row.get("key")?,
        title: row.get("title")?,
        deliver: row.get("deliver")?,
        state,
        session,
        reply: if let Some(Work::Message { text }) = work { text } else { String::new() },
        denied_calls: row.get("denied_calls")?,
        failed_calls: row.get("failed_calls")?,
        servers_down: row.get::<_, Json<_>>("servers_down")?.0,
        interruptions: row.get("interruptions")?,
        undelivered,
        is_sending,
        is_unread: row.get::<_, Option<String>>("inbox")?.is_some_and(|it| it == "unread"),
        can_run_again,
        queued_at: row.get("queued_at")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
    })
}
