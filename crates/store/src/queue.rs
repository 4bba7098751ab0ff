//! The queue of runs, and the count of the deliveries that did not get into it.

use std::ops::Range;

use hermes_protocol::{
    DropReason, Drops, EnqueueResult, NewRun, Problem, Run, RunOrigin, RunState, SessionId,
};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::runs::{RUN_COLUMNS, run_of};
use crate::{Json, Store};

/// The most runs that one route or subscription may have in the queue.
const MAX_QUEUED: u32 = 10_000;
const IS_IN_QUEUE: &str = "phase IN ('queued', 'waiting')";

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

/// A run that could be claimed now.
#[derive(Debug, Clone, PartialEq)]
pub struct DueRun {
    pub id: i64,
    pub origin: RunOrigin,
    /// It is a delivery's first attempt, which the rate limit paces.
    pub is_new_delivery: bool,
}

/// A run that is about to be queued.
pub(crate) struct Entry<'a> {
    pub origin: &'a RunOrigin,
    /// A delivery's key, and its unsigned id.
    pub ids: Option<(&'a str, Option<&'a str>)>,
    pub title: &'a str,
    pub deliver: &'a str,
    pub at: i64,
}

impl Store {
    /// `day` is the start of the day that the daily cap counts from. The first run over the cap
    /// queues a notice.
    pub fn queue_run(&self, run: &NewRun, at: i64, day: i64) -> Result<EnqueueResult, Problem> {
        let origin = &run.origin;
        let title = &self.clean_title(&run.title);
        let ids = Some((&*run.key, run.unsigned_id.as_deref()));
        let entry = Entry { origin, ids, title, deliver: &run.deliver, at };
        let dropped = |reason| Ok(EnqueueResult::Dropped(reason));
        self.write(|db| {
            let earlier = "SELECT unsigned_id FROM runs WHERE origin = ?1 AND key = ?2 UNION ALL
                 SELECT unsigned_id FROM undated_deliveries WHERE origin = ?1 AND key = ?2";
            let earlier = db.query_row(earlier, params![Json(origin), run.key], |row| row.get(0));
            match earlier.optional()? {
                Some::<Option<String>>(id) if id == run.unsigned_id => {
                    return dropped(DropReason::Duplicate);
                }
                Some(_) => return dropped(DropReason::Replay),
                None => {}
            }
            let (runs, notices) = counts_since(db, origin, day)?;
            if let Some(limit) = run.daily_cap.filter(|limit| runs >= *limit) {
                if notices == 0 {
                    insert(db, &Entry { ids: None, ..entry }, &Work::CapNotice { limit })?;
                }
                return dropped(DropReason::DailyCap);
            }
            let queued = format!("SELECT count(*) FROM runs WHERE origin = ?1 AND {IS_IN_QUEUE}");
            if db.query_row(&queued, [Json(origin)], |row| row.get::<_, u32>(0))? >= MAX_QUEUED {
                return dropped(DropReason::QueueFull);
            }
            if run.is_undated {
                let remember = "INSERT INTO undated_deliveries VALUES (?1, ?2, ?3)";
                db.execute(remember, params![Json(origin), run.key, run.unsigned_id])?;
            }
            let text = self.redactor.redact(&run.prompt);
            let work =
                if run.deliver_only { Work::Message { text } } else { Work::Prompt { text } };
            insert(db, &entry, &work).map(|()| EnqueueResult::Queued)
        })
    }

    /// Has the origin's new prompts wait for the end of `day`, and returns whether there were any.
    /// The first time in a day, it queues a notice.
    pub fn postpone_prompts(
        &self,
        origin: &RunOrigin,
        limit: u32,
        at: i64,
        day: Range<i64>,
    ) -> Result<bool, Problem> {
        let postpone = format!(
            "UPDATE runs SET due_at = ?2 WHERE origin = ?1 AND {IS_IN_QUEUE} AND due_at < ?2
             AND started_at IS NULL AND work ->> 'kind' = 'prompt' RETURNING title, deliver"
        );
        self.write(|db| {
            // SQLite has changed all the rows by the time that it returns the first.
            let first = db.query_row(&postpone, params![Json(origin), day.end], |it| it.try_into());
            let Some::<(String, String)>((title, deliver)) = first.optional()? else {
                return Ok(false);
            };
            if counts_since(db, origin, day.start)?.1 == 0 {
                let notice = Entry { origin, ids: None, title: &title, deliver: &deliver, at };
                insert(db, &notice, &Work::CapNotice { limit })?;
            }
            Ok(true)
        })
    }

    pub fn runs_since(&self, origin: &RunOrigin, at: i64) -> Result<u32, Problem> {
        self.read(|db| Ok(counts_since(db, origin, at)?.0))
    }

    pub fn queued_runs(&self) -> Result<u32, Problem> {
        let count = format!("SELECT count(*) FROM runs WHERE {IS_IN_QUEUE}");
        self.read(|db| db.query_row(&count, [], |row| row.get(0)))
    }

    /// For each origin, its oldest new delivery and its oldest other run. Oldest first.
    pub fn due_runs(&self, at: i64) -> Result<Vec<DueRun>, Problem> {
        let query = format!(
            "SELECT min(id), origin, started_at IS NULL AND key IS NOT NULL
             FROM runs INDEXED BY runs_in_queue WHERE {IS_IN_QUEUE} AND due_at <= ?1
             GROUP BY 2, 3 ORDER BY 1"
        );
        self.rows(&query, [at], |row| {
            let (id, Json(origin), is_new_delivery) = row.try_into()?;
            Ok(DueRun { id, origin, is_new_delivery })
        })
    }

    /// One item for each run that is under way.
    pub fn running_origins(&self) -> Result<Vec<RunOrigin>, Problem> {
        let query = "SELECT origin FROM runs WHERE phase = 'running'";
        self.rows(query, [], |row| row.get(0).map(|Json(it)| it))
    }

    pub fn deliveries_started_since(&self, origin: &RunOrigin, at: i64) -> Result<u32, Problem> {
        let count = "SELECT count(key) FROM runs INDEXED BY runs_by_start
                     WHERE started_at > ?2 AND origin = ?1";
        self.read(|db| db.query_row(count, params![Json(origin), at], |row| row.get(0)))
    }

    /// Marks it as running, unless it has left the queue. It has no work if it has a chat to go on
    /// with.
    pub fn claim_run(&self, id: i64, at: i64) -> Result<Option<(Run, Option<Work>)>, Problem> {
        let claim = format!(
            "UPDATE runs SET state = ?2, started_at = coalesce(started_at, ?3)
             WHERE id = ?1 AND {IS_IN_QUEUE}"
        );
        let read = format!("SELECT {RUN_COLUMNS} FROM runs WHERE id = ?1");
        self.write(|db| {
            if db.execute(&claim, params![id, Json(RunState::Running), at])? == 0 {
                return Ok(None);
            }
            db.query_row(&read, [id], |row| {
                Ok(Some((run_of(row)?, row.get::<_, Option<Json<Work>>>("work")?.map(|it| it.0))))
            })
        })
    }

    /// Puts a claimed run back in the queue, with `run`'s state and its count of interruptions.
    pub fn release_run(&self, run: &Run) -> Result<(), Problem> {
        let due_at = if let RunState::Waiting { until, .. } = run.state { until } else { 0 };
        let update =
            "UPDATE runs SET state = ?2, due_at = ?3, interruptions = ?4, servers_down = ?5,
                      started_at = iif(work IS NULL, started_at, NULL) WHERE id = ?1";
        let Run { id, state, interruptions, servers_down, .. } = run;
        self.execute(update, params![id, Json(state), due_at, interruptions, Json(servers_down)])
    }

    /// From here on the run may have effects, so it can only go on in this chat.
    pub fn begin_run(&self, id: i64, session: &SessionId) -> Result<(), Problem> {
        let update = "UPDATE runs SET work = NULL, session_id = ?2,
                      began_after = (SELECT max(id) FROM messages WHERE session_id = ?2)
                      WHERE id = ?1";
        self.execute(update, params![id, session.0])
    }

    /// Until [`Self::begin_run`], what is written in the run's chat counts as its own.
    pub fn reopen_run(&self, id: i64) -> Result<(), Problem> {
        self.execute("UPDATE runs SET began_after = NULL WHERE id = ?1", [id])
    }

    /// Queues a failed run again.
    pub fn requeue_run(&self, id: i64) -> Result<(), Problem> {
        let update = "UPDATE runs SET state = ?2, due_at = 0, interruptions = 0, ended_at = NULL,
                      undelivered = 'null', inbox = NULL
                      WHERE id = ?1 AND phase IN ('failed', 'cut_short')";
        self.execute(update, params![id, Json(RunState::Queued)])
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
            db.prepare(&format!("SELECT {RUN_COLUMNS} FROM runs WHERE phase = 'running'"))?
                .query_map([], run_of)?
                .collect()
        })
    }

    /// Adds to the counts so far.
    pub fn add_drops(&self, all: &[Drops]) -> Result<(), Problem> {
        let add = "INSERT INTO drops VALUES (?1, ?2, ?3, ?4)
                   ON CONFLICT DO UPDATE SET count = min(count + ?3, 4000000000), last_at = ?4";
        self.write(|db| {
            all.iter().try_for_each(|Drops { source, reason, count, last_at }| {
                db.execute(add, params![source, Json(reason), count, last_at]).map(drop)
            })
        })
    }

    /// Newest first.
    pub fn drops(&self) -> Result<Vec<Drops>, Problem> {
        self.rows("SELECT * FROM drops ORDER BY last_at DESC", [], |row| {
            let (source, Json(reason), count, last_at) = row.try_into()?;
            Ok(Drops { source, reason, count, last_at })
        })
    }

    pub fn clear_drops(&self) -> Result<(), Problem> {
        self.execute("DELETE FROM drops", [])
    }
}

pub(crate) fn insert(db: &Connection, entry: &Entry<'_>, work: &Work) -> rusqlite::Result<()> {
    let Entry { origin, ids, title, deliver, at } = entry;
    let (key, unsigned_id) = ids.unzip();
    let state = Json(RunState::Queued);
    db.execute(
        "INSERT INTO runs (origin, key, unsigned_id, title, deliver, work, state, queued_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        params![Json(origin), key, unsigned_id.flatten(), title, deliver, Json(work), state, at],
    )
    .map(drop)
}

/// Takes back the runs that have yet to start.
pub(crate) fn withdraw(db: &Connection, origin: &RunOrigin) -> rusqlite::Result<()> {
    let delete = "DELETE FROM runs WHERE origin = ?1 AND phase = 'queued' AND started_at IS NULL";
    db.execute(delete, [Json(origin)]).map(drop)
}

/// Counts the runs, and the notices about the daily cap.
fn counts_since(db: &Connection, origin: &RunOrigin, at: i64) -> rusqlite::Result<(u32, u32)> {
    db.prepare_cached(
        "SELECT count(key), count(*) - count(key) FROM runs WHERE origin = ?1 AND queued_at >= ?2",
    )?
    .query_row(params![Json(origin), at], |row| row.try_into())
}
