//! Carries out a rollback's plan. Each step checks the disk first, so the plan can be run again
//! after a kill.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hermes_protocol::LogError;

use crate::changes::{Change, histories};
use crate::snapshot::record_state;
use crate::state::bytes_of;
use crate::store::Db;
use crate::{Disk, Found, LocalDisk, Outcome, Result, Rules, State, TurnId};

/// What its owner needs to change a folder's content.
const OPEN_TO_OWNER: u32 = 0o700;

struct Step<'a> {
    disk: &'a dyn Disk,
    path: PathBuf,
    row: i64,
    before: State,
    after: State,
    failure: Option<Outcome>,
}

pub fn disk_for<'a>(place: &str, other: &'a dyn Disk) -> Option<&'a dyn Disk> {
    [other, &LocalDisk].into_iter().find(|disk| disk.place() == place)
}

/// Finishes interrupted rollbacks. The caller holds the store's lock, so none of them is still
/// running.
pub fn finish_rollbacks(db: Db<'_>, disk: &dyn Disk, rules: &Rules) -> Result<()> {
    let sql = "SELECT id FROM turns WHERE is_pending AND NOT EXISTS
        (SELECT 1 FROM changes WHERE turn = turns.id AND place NOT IN ('', ?1)) ORDER BY id";
    let pending = db.rows(sql, [disk.place()], |row| row.get(0))?;
    pending.into_iter().try_for_each(|id| apply_plan(db, id, disk, rules).map(drop))
}

/// Returns the steps that failed, and removes them from the plan.
pub fn apply_plan(
    db: Db<'_>,
    id: TurnId,
    disk: &dyn Disk,
    rules: &Rules,
) -> Result<BTreeMap<(String, PathBuf), Outcome>> {
    let mut steps = Vec::new();
    for ((place, path), changes) in histories(db, &[id])? {
        let (Some(disk), [change]) = (disk_for(&place, disk), &changes[..]) else { continue };
        let Change { before, after, .. } = *change;
        steps.push(Step { disk, path, row: change.ids[0], before, after, failure: None });
    }
    let temporary = |path: &Path| path.with_file_name(format!(".hermes-rollback-{id}"));
    let max_bytes = rules.max_folder_bytes.max(rules.max_named_file_bytes);
    let mut cleared = HashSet::new();
    for step in &mut steps {
        if cleared.insert((step.disk.place(), temporary(&step.path))) {
            // A kill may have left it. If it cannot be removed, writing it will fail too.
            let _ = step.disk.remove(&temporary(&step.path));
        }
        step.attempt(Step::open_folder);
    }
    steps.iter_mut().rev().for_each(|step| step.attempt(|it| it.clear(max_bytes)));
    for step in &mut steps {
        step.attempt(|it| it.fill(db, max_bytes, &temporary(&it.path)));
    }
    steps.iter_mut().rev().for_each(Step::close_folder);
    db.atomically(|| record_outcome(db, id, &steps, rules))?;
    let failure = |it: Step<'_>| Some(((it.disk.place().to_owned(), it.path), it.failure?));
    Ok(steps.into_iter().filter_map(failure).collect())
}

fn record_outcome(db: Db<'_>, id: TurnId, steps: &[Step<'_>], rules: &Rules) -> Result<()> {
    for step in steps {
        if step.failure.is_some() {
            db.run("DELETE FROM changes WHERE id = ?1", [step.row])?;
            let sql = "UPDATE changes SET reverted_by = NULL WHERE reverted_by = ?1 AND path = ?2";
            db.run(sql, (id, bytes_of(&step.path)))?;
        } else if step.disk.place().is_empty() {
            record_state(db, &step.path, step.after, rules)?;
        }
    }
    // Once a rollback is undone, the changes that it reverted can be rolled back again.
    let sql = "UPDATE changes SET reverted_by = NULL
        WHERE reverted_by = (SELECT undoes FROM turns WHERE id = ?1) AND path NOT IN
            (SELECT path FROM changes
             WHERE turn = (SELECT undoes FROM turns WHERE id = ?1) AND reverted_by IS NULL)";
    db.run(sql, [id])?;
    let sql = "UPDATE turns SET reverted_by = NULL
        WHERE reverted_by = (SELECT undoes FROM turns WHERE id = ?1)";
    db.run(sql, [id])?;
    db.run("UPDATE turns SET is_pending = 0 WHERE id = ?1", [id]).map(drop)
}

impl Step<'_> {
    fn attempt(&mut self, work: impl FnOnce(&Self) -> Result<Option<Outcome>>) {
        if self.failure.is_none() {
            self.failure =
                work(self).unwrap_or_else(|it| Some(Outcome::Failed { detail: it.to_string() }));
        }
    }

    fn folder_mode(&self) -> Result<Option<u32>> {
        let state = self.disk.look(&self.path, 0)?.state;
        Ok(if let State::Folder { mode } = state { Some(mode) } else { None })
    }

    fn put_folder(&self, mode: u32) -> Result<Option<Outcome>> {
        self.disk.put(&self.path, &State::Folder { mode }.into(), &self.path)?;
        Ok(None)
    }

    fn open_folder(&self) -> Result<Option<Outcome>> {
        match self.before {
            State::Folder { mode }
                if mode & OPEN_TO_OWNER != OPEN_TO_OWNER && self.folder_mode()? == Some(mode) =>
            {
                self.put_folder(mode | OPEN_TO_OWNER)
            }
            _ => Ok(None),
        }
    }

    /// Whether the old entry must be removed before the new one can be written.
    fn needs_clearing(&self) -> bool {
        self.before != State::Absent
            && (self.after == State::Absent || self.before.is_folder() != self.after.is_folder())
    }

    fn is_like(state: State, wanted: State) -> bool {
        state == wanted || state.is_folder() && wanted.is_folder()
    }

    fn clear(&self, max_bytes: u64) -> Result<Option<Outcome>> {
        if !self.needs_clearing() {
            return Ok(None);
        }
        let state = self.disk.look(&self.path, max_bytes)?.state;
        if !Self::is_like(state, self.before) {
            let is_done = state == State::Absent || Self::is_like(state, self.after);
            return Ok((!is_done).then_some(Outcome::EditedSince));
        }
        match self.disk.remove(&self.path) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => {
                Ok(Some(Outcome::NotEmpty))
            }
            removed => Ok(removed.map(|()| None)?),
        }
    }

    fn fill(&self, db: Db<'_>, max_bytes: u64, temporary: &Path) -> Result<Option<Outcome>> {
        if self.after == State::Absent {
            return Ok(None);
        }
        let state = self.disk.look(&self.path, max_bytes)?.state;
        let expected = if self.needs_clearing() { State::Absent } else { self.before };
        if Self::is_like(state, self.after) {
            Ok(None)
        } else if state != expected {
            Ok(Some(Outcome::EditedSince))
        } else if let State::Folder { mode } = self.after {
            self.put_folder(mode | OPEN_TO_OWNER)
        } else {
            let new = Found { state: self.after, bytes: db.bytes(self.after)? };
            self.disk.put(&self.path, &new, temporary)?;
            Ok(None)
        }
    }

    /// A folder gets its mode last, since that may forbid writing in it.
    fn close_folder(&mut self) {
        let wanted = if self.failure.is_none() { self.after } else { self.before };
        let State::Folder { mode } = wanted else { return };
        let close = |step: &Self| match step.folder_mode()? {
            Some(now) if now != mode => step.put_folder(mode),
            _ => Ok(None),
        };
        match self.failure {
            None => self.attempt(close),
            Some(Outcome::NotEmpty) => drop(close(self).log_error("restore a folder's mode")),
            Some(_) => {}
        }
    }
}
