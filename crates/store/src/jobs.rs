//! Scheduled jobs.

use hermes_protocol::{Job, Problem, RunOrigin, RunState};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};

use crate::queue::{Entry, Work, insert, withdraw};
use crate::{Json, Store};

/// What a change of a job does to the queue.
pub enum Queueing {
    Leave,
    Add { at: i64 },
    Withdraw,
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
    /// of the job's open run, as [`Self::open_run_of`] is.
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
                    insert(
                        db,
                        &Entry { origin: &origin, ids: None, title, deliver, at },
                        &Work::Job,
                    )?;
                }
            }
            db.execute("UPDATE jobs SET body = ?2 WHERE id = ?1", params![id, Json(&job)])?;
            db.execute(
                "UPDATE runs SET title = ?2, deliver = ?3
                 WHERE origin = ?1 AND (phase NOT IN ('running', 'done', 'done_with_problems')
                                        OR undelivered != 'null')",
                params![Json(&origin), job.name, job.deliver],
            )?;
            Ok(Ok(job))
        })?
    }

    /// Its past runs stay, and one that waits out an outage ends.
    pub fn remove_job(&self, id: &str) -> Result<(), Problem> {
        let origin = RunOrigin::Job { id: id.to_owned() };
        let ended = RunState::Failed { problem: Problem::JobUnknown { id: id.to_owned() } };
        self.write(|db| {
            db.execute("DELETE FROM jobs WHERE id = ?1", [id])?;
            withdraw(db, &origin)?;
            db.execute(
                "UPDATE runs SET state = ?2, ended_at = ?3
                 WHERE origin = ?1 AND phase IN ('queued', 'waiting')",
                params![Json(&origin), Json(ended), Timestamp::now().as_millisecond()],
            )
            .map(drop)
        })
    }

    /// `Running` if the job has a run that has started and not ended, also one that waits out an
    /// outage. `Queued` if it has only one that has yet to start.
    pub fn open_run_of(&self, id: &str) -> Result<Option<RunState>, Problem> {
        self.read(|db| open_state(db, &RunOrigin::Job { id: id.to_owned() }))
    }
}

pub fn new_job_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

fn open_state(db: &Connection, origin: &RunOrigin) -> rusqlite::Result<Option<RunState>> {
    let open =
        "SELECT max(started_at IS NOT NULL) FROM runs WHERE origin = ?1 AND ended_at IS NULL";
    let has_started: Option<bool> = db.query_row(open, [Json(origin)], |row| row.get(0))?;
    Ok(has_started.map(|it| if it { RunState::Running } else { RunState::Queued }))
}
