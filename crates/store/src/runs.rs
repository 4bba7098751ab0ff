//! Scheduled jobs, the queue of runs, and the record of runs that have ended.

use hermes_protocol::{
    EnqueueResult, Job, NewRun, Problem, Run, RunOrigin, RunState, Session, SessionId,
};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use crate::sessions::session_of;
use crate::{Json, Store};

/// What a change of a job does to the queue.
pub enum Queueing {
    Leave,
    Add { at: i64 },
    Withdraw,
}

/// An SQL condition on `sessions`: its last message did not come from an unattended run.
const IS_USED: &str = "NOT EXISTS (SELECT 1 FROM runs WHERE session_id = sessions.budget_id
                                   AND (ended_at IS NULL OR ended_at >= sessions.updated_at))";

/// What a queued run is to do. Stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    /// Runs the job as it is defined when the run begins.
    Job,
    Prompt {
        text: String,
    },
    Message {
        text: String,
    },
    CapNotice {
        limit: u32,
    },
}

/// A run that is about to be queued.
struct Entry<'a> {
    origin: &'a RunOrigin,
    key: Option<&'a str>,
    title: &'a str,
    deliver: &'a str,
    at: i64,
}

impl Store {
    /// Oldest first.
    pub fn jobs(&self) -> Result<Vec<Job>, Problem> {
        let query = "SELECT body FROM jobs ORDER BY rowid";
        self.rows(query, [], |row| Ok(row.get::<_, Json<Job>>(0)?.0))
    }

    /// Does nothing if a job has this id already.
    pub fn add_job(&self, job: &Job) -> Result<(), Problem> {
        let insert = "INSERT OR IGNORE INTO jobs (id, body) VALUES (?1, ?2)";
        self.execute(insert, params![job.id, Json(job)])
    }

    /// The job and the queue change in one step, so that no time fires twice. `change` is told
    /// of the job's run that is queued or running.
    pub fn change_job(
        &self,
        id: &str,
        change: impl FnOnce(&mut Job, Option<RunState>) -> Result<Queueing, Problem>,
    ) -> Result<Job, Problem> {
        let origin = RunOrigin::Job { id: id.to_owned() };
        self.write(|db| {
            let saved = db.query_row("SELECT body FROM jobs WHERE id = ?1", [id], |row| row.get(0));
            let Some(Json::<Job>(mut job)) = saved.optional()? else {
                return Ok(Err(Problem::JobUnknown { id: id.to_owned() }));
            };
            match change(&mut job, open_state(db, &origin)?) {
                Err(problem) => return Ok(Err(problem)),
                Ok(Queueing::Leave) => {}
                Ok(Queueing::Withdraw) => withdraw(db, &origin)?,
                Ok(Queueing::Add { at }) => {
                    let title = &job.name;
                    let deliver = &job.deliver;
                    let entry = Entry { origin: &origin, key: None, title, deliver, at };
                    insert(db, &entry, &Work::Job)?;
                }
            }
            db.execute("UPDATE jobs SET body = ?2 WHERE id = ?1", params![id, Json(&job)])?;
            db.execute(
                "UPDATE runs SET title = ?2, deliver = ?3 WHERE origin = ?1 AND phase = 'queued'",
                params![Json(&origin), job.name, job.deliver],
            )?;
            Ok(Ok(job))
        })?
    }

    /// Its past runs stay.
    pub fn remove_job(&self, id: &str) -> Result<(), Problem> {
        self.write(|db| {
            db.execute("DELETE FROM jobs WHERE id = ?1", [id])?;
            withdraw(db, &RunOrigin::Job { id: id.to_owned() })
        })
    }

    /// `day` is the start of the day that the daily cap counts from. The first run over the cap
    /// queues a notice.
    pub fn queue_run(&self, run: &NewRun, at: i64, day: i64) -> Result<EnqueueResult, Problem> {
        let origin = &run.origin;
        let title = &self.clean_title(&run.title);
        let entry = Entry { origin, key: Some(&run.key), title, deliver: &run.deliver, at };
        self.write(|db| {
            let mut known =
                db.prepare_cached("SELECT 1 FROM runs WHERE origin = ?1 AND key = ?2")?;
            if known.exists(params![Json(origin), run.key])? {
                return Ok(EnqueueResult::Repeated);
            }
            let (runs, notices) = counts_since(db, origin, day)?;
            if let Some(limit) = run.daily_cap.filter(|limit| runs >= *limit) {
                if notices == 0 {
                    insert(db, &Entry { key: None, ..entry }, &Work::CapNotice { limit })?;
                }
                return Ok(EnqueueResult::CapReached);
            }
            let text = self.redactor.redact(&run.prompt);
            let work =
                if run.deliver_only { Work::Message { text } } else { Work::Prompt { text } };
            insert(db, &entry, &work).map(|()| EnqueueResult::Queued)
        })
    }

    pub fn runs_since(&self, origin: &RunOrigin, at: i64) -> Result<u32, Problem> {
        self.read(|db| Ok(counts_since(db, origin, at)?.0))
    }

    pub fn queued_runs(&self) -> Result<u32, Problem> {
        let count = "SELECT count(*) FROM runs WHERE phase = 'queued'";
        self.read(|db| db.query_row(count, [], |row| row.get(0)))
    }

    /// Marks the next one as running. Jobs and notices go first, so that no burst holds them up.
    pub fn claim_run(&self, at: i64) -> Result<Option<(Run, Work)>, Problem> {
        // A write that found nothing would wake every watcher, the caller among them.
        if self.queued_runs()? == 0 {
            return Ok(None);
        }
        self.write(|db| {
            db.query_row(
                "UPDATE runs SET state = ?1, started_at = ?2 WHERE id =
                 (SELECT id FROM runs WHERE phase = 'queued' ORDER BY key IS NOT NULL, id LIMIT 1)
                 RETURNING *",
                params![Json(RunState::Running), at],
                |row| Ok((run_of(row)?, row.get::<_, Json<Work>>("work")?.0)),
            )
            .optional()
        })
    }

    /// Puts a run that was claimed but has not begun back in the queue.
    pub fn release_run(&self, id: i64) -> Result<(), Problem> {
        let update = "UPDATE runs SET state = ?2, started_at = NULL WHERE id = ?1";
        self.execute(update, params![id, Json(RunState::Queued)])
    }

    /// From here on the run may have effects, so it is never queued again.
    pub fn begin_run(&self, id: i64, session: Option<&SessionId>) -> Result<(), Problem> {
        let update = "UPDATE runs SET work = NULL, session_id = ?2 WHERE id = ?1";
        self.execute(update, params![id, session.map(|it| &it.0)])
    }

    pub fn end_run(&self, run: &Run) -> Result<(), Problem> {
        let Run { id, state, denied_calls, undelivered, ended_at, .. } = run;
        let update = "UPDATE runs SET work = NULL, state = ?2, denied_calls = ?3, undelivered = ?4,
                      ended_at = ?5 WHERE id = ?1";
        self.execute(update, params![id, Json(state), denied_calls, Json(undelivered), ended_at])
    }

    /// Call this only while no run is active. It queues again the runs that had not begun, and
    /// returns those that had.
    pub fn abandoned_runs(&self) -> Result<Vec<Run>, Problem> {
        self.write(|db| {
            db.execute(
                "UPDATE runs SET state = ?1, started_at = NULL
                 WHERE phase = 'running' AND work IS NOT NULL",
                [Json(RunState::Queued)],
            )?;
            db.prepare("SELECT * FROM runs WHERE phase = 'running'")?
                .query_map([], run_of)?
                .collect()
        })
    }

    /// The runs that have begun, newest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        let query = "SELECT * FROM runs WHERE started_at IS NOT NULL
                     ORDER BY started_at DESC, id DESC LIMIT ?1";
        self.rows(query, [limit], run_of)
    }

    pub fn last_run(&self, origin: &RunOrigin) -> Result<Option<Run>, Problem> {
        let last = "SELECT * FROM runs WHERE id = (SELECT max(id) FROM runs WHERE origin = ?1)";
        self.row(last, [Json(origin)], run_of)
    }

    /// The chat that was used last, leaving out what runs have written with nobody there.
    pub fn latest_session(&self) -> Result<Option<SessionId>, Problem> {
        let latest = format!(
            "SELECT id FROM sessions WHERE delegated_by IS NULL AND {IS_USED}
             ORDER BY updated_at DESC, id DESC"
        );
        self.row(&latest, [], |row| row.get(0).map(SessionId))
    }

    /// Like `list_sessions`, but without the chats of runs that nobody has pinned or written in.
    pub fn used_sessions(&self, limit: u32) -> Result<Vec<Session>, Problem> {
        let query = format!(
            "SELECT * FROM sessions WHERE delegated_by IS NULL AND (pinned OR {IS_USED})
             ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT ?1"
        );
        self.rows(&query, [limit], session_of)
    }

    /// Deletes old runs but not their chats. The last run of each origin stays, though its key can
    /// be used again.
    pub fn forget_runs_before(&self, at: i64) -> Result<(), Problem> {
        let delete = "DELETE FROM runs WHERE ended_at < ?1
                      AND id NOT IN (SELECT max(id) FROM runs GROUP BY origin)";
        let free = "UPDATE runs SET key = NULL WHERE ended_at < ?1 AND key IS NOT NULL";
        self.write_without_notice(|db| {
            db.execute(delete, [at]).and_then(|_| db.execute(free, [at]))
        })
        .map(drop)
    }
}

pub fn new_job_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

fn insert(db: &Connection, entry: &Entry<'_>, work: &Work) -> rusqlite::Result<()> {
    let Entry { origin, key, title, deliver, at } = entry;
    db.execute(
        "INSERT INTO runs (origin, key, title, deliver, work, state, queued_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        params![Json(origin), key, title, deliver, Json(work), Json(RunState::Queued), at],
    )
    .map(drop)
}

fn open_state(db: &Connection, origin: &RunOrigin) -> rusqlite::Result<Option<RunState>> {
    let open = "SELECT state FROM runs WHERE origin = ?1 AND phase IN ('queued', 'running')
                ORDER BY id DESC";
    db.query_row(open, [Json(origin)], |row| Ok(row.get::<_, Json<_>>(0)?.0)).optional()
}

pub(crate) fn withdraw(db: &Connection, origin: &RunOrigin) -> rusqlite::Result<()> {
    db.execute("DELETE FROM runs WHERE origin = ?1 AND phase = 'queued'", [Json(origin)]).map(drop)
}

/// Counts the runs, and the notices about the daily cap.
fn counts_since(db: &Connection, origin: &RunOrigin, at: i64) -> rusqlite::Result<(u32, u32)> {
    db.prepare_cached(
        "SELECT count(key), count(*) - count(key) FROM runs WHERE origin = ?1 AND queued_at >= ?2",
    )?
    .query_row(params![Json(origin), at], |row| row.try_into())
}

fn run_of(row: &Row<'_>) -> rusqlite::Result<Run> {
    Ok(Run {
        id: row.get("id")?,
        origin: row.get::<_, Json<_>>("origin")?.0,
        key: row.get("key")?,
        title: row.get("title")?,
        deliver: row.get("deliver")?,
        state: row.get::<_, Json<_>>("state")?.0,
        session: row.get::<_, Option<String>>("session_id")?.map(SessionId),
        reply: String::new(),
        denied_calls: row.get("denied_calls")?,
        undelivered: row.get::<_, Json<_>>("undelivered")?.0,
        queued_at: row.get("queued_at")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
    })
}
