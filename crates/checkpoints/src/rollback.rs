//! Plans a rollback, and writes the plan down before any file is touched.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::apply::{apply_plan, disk_for};
use crate::changes::{Change, Claim, Difference, Histories, histories, prefer_certain};
use crate::diff::renames;
use crate::merge::revert;
use crate::store::Db;
use crate::turns::insert_turn;
use crate::{Disk, Outcome, Reason, Result, Rules, State, Store, TurnId};

const NEW_FOLDER_MODE: u32 = 0o755;

/// What to take back.
pub struct Selection<'a> {
    /// Turns of the agent, or one rollback.
    pub turns: &'a [TurnId],
    /// Only this file or folder. Naming it also takes back the changes that are uncertain.
    pub path: Option<&'a Path>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// The rollback is a turn too, and can be taken back by this id.
    pub id: TurnId,
    /// A folder is left out if something in it is listed.
    pub files: Vec<ReportedFile>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReportedFile {
    pub path: PathBuf,
    pub is_local: bool,
    pub outcome: Outcome,
}

type Outcomes = BTreeMap<(String, PathBuf), Outcome>;

impl Store {
    /// `disk` is used for the files that were recorded on it, and this machine's for its own.
    pub fn roll_back(
        &self,
        chat: &str,
        selection: &Selection<'_>,
        disk: &dyn Disk,
        rules: &Rules,
    ) -> Result<Report> {
        self.locked(|db| {
            crate::calls::recover(db, disk, rules)?;
            // The plan holds the only copy of what is about to be replaced.
            db.sql.execute_batch("PRAGMA synchronous = FULL")?;
            let planned = db.atomically(|| plan(db, chat, selection, disk, rules));
            db.sql.execute_batch("PRAGMA synchronous = NORMAL")?;
            let (id, mut outcomes) = planned?;
            outcomes.extend(apply_plan(db, id, disk, rules)?);
            Ok(report(id, outcomes))
        })
    }

    /// What a rollback has changed, for one whose own report was lost to a kill.
    pub fn report_of(&self, id: TurnId) -> Result<Report> {
        let histories = self.locked(|db| histories(db, &[id]))?.into_iter();
        let outcome = |changes: Vec<Change>| match changes.last().map(|it| it.after) {
            Some(State::Absent) => Outcome::Removed,
            _ => Outcome::Restored,
        };
        Ok(report(id, histories.map(|(key, changes)| (key, outcome(changes))).collect()))
    }
}

fn report(id: TurnId, outcomes: Outcomes) -> Report {
    let mut files: Vec<ReportedFile> = Vec::new();
    for ((place, path), outcome) in outcomes {
        let is_plain = matches!(outcome, Outcome::Restored | Outcome::Removed);
        files.pop_if(|above| is_plain && above.outcome == outcome && path.starts_with(&above.path));
        files.push(ReportedFile { path, is_local: place.is_empty(), outcome });
    }
    Report { id, files }
}

/// The changes that are not reverted yet, of the selected paths.
fn selected(db: Db<'_>, selection: &Selection<'_>) -> Result<Histories> {
    let mut all = histories(db, selection.turns)?;
    all.values_mut().for_each(|changes| changes.retain(|it| !it.is_reverted));
    all.values_mut().flatten().for_each(|it| it.is_uncertain |= it.may_be_users);
    let Some(named) = selection.path else { return Ok(all) };
    let net =
        all.iter().map(|(key, changes)| (key.clone(), prefer_certain(changes.clone()))).collect();
    let mut paths = vec![named.to_owned()];
    for (new, old) in renames(&net) {
        if new.starts_with(named) || old.starts_with(named) {
            paths.extend([new, old]);
        }
    }
    all.retain(|(_, path), changes| {
        let was_folder =
            changes.first().is_some_and(|it| it.before.is_folder() && !it.after.is_folder());
        paths.iter().any(|it| path.starts_with(it) || was_folder && it.starts_with(path))
    });
    Ok(all)
}

fn plan(
    db: Db<'_>,
    chat: &str,
    selection: &Selection<'_>,
    disk: &dyn Disk,
    rules: &Rules,
) -> Result<(TurnId, Outcomes)> {
    let sql = "SELECT id FROM turns WHERE id = ?1 AND message IS NULL";
    let undoes = db.rows(sql, [selection.turns.first()], |row| row.get(0))?.pop();
    let id = insert_turn(db, chat, None, undoes)?;
    let histories = selected(db, selection)?;
    let created =
        histories.iter().filter(|(_, it)| it.first().is_some_and(|it| it.before == State::Absent));
    let created = created.map(|((_, path), _)| lowercase_path(path)).collect();
    let planned = histories.keys().cloned().collect();
    let mut plan = Plan { db, id, rules, created, planned };
    let mut outcomes = Outcomes::new();
    for ((place, path), changes) in histories {
        let changes = prefer_certain(changes);
        let outcome = match (changes.first(), disk_for(&place, disk)) {
            (None, _) => None,
            (Some(first), _) if first.is_uncertain && selection.path.is_none() => {
                Some(Outcome::Uncertain)
            }
            (_, None) => {
                Some(Outcome::Failed { detail: "it is on another terminal backend".into() })
            }
            _ if (rules.is_private)(&path) => Some(Outcome::NotRecorded),
            (_, Some(disk)) => plan.add(disk, &path, changes)?,
        };
        outcomes.extend(outcome.map(|it| ((place, path), it)));
    }
    for turn in selection.turns.iter().filter(|_| selection.path.is_none()) {
        let sql = "UPDATE turns SET reverted_by = ?2 WHERE id = ?1 AND reverted_by IS NULL";
        db.run(sql, (turn, id))?;
    }
    Ok((id, outcomes))
}

fn lowercase_path(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

struct Plan<'a> {
    db: Db<'a>,
    id: TurnId,
    rules: &'a Rules,
    /// The paths that the turns have created, in lower case.
    created: HashSet<String>,
    planned: HashSet<(String, PathBuf)>,
}

impl Plan<'_> {
    /// `None` if the path is as it should be already.
    fn add(
        &mut self,
        disk: &dyn Disk,
        path: &Path,
        mut changes: Vec<Change>,
    ) -> Result<Option<Outcome>> {
        let (db, Some(last)) = (self.db, changes.last_mut()) else { return Ok(None) };
        let mut current = disk.look(path, self.rules.max_file_bytes)?;
        if current.state.reason() == Some(Reason::TooLarge) && last.before.reason().is_none() {
            let max_bytes = (self.rules.max_folder_bytes / 2).max(self.rules.max_named_file_bytes);
            if current.state == last.after {
                // The turn's large file is saved now, before it is replaced. From here on it is
                // identified by its content, since undoing this rollback gives it new times.
                current = disk.look(path, max_bytes)?;
                last.after = db.keep(&current)?;
                let sql = "UPDATE changes SET after = ?2 WHERE id = ?1";
                db.run(sql, (last.ids.last(), last.after))?;
            } else if last.after.digest().is_some() {
                current = disk.look(path, max_bytes)?;
            }
        }
        // On a case-insensitive disk, a file renamed from `a` to `A` exists under both names.
        let has_twin =
            cfg!(not(target_os = "linux")) && self.created.contains(&lowercase_path(path));
        if has_twin && last.after == State::Absent && current.state == last.before {
            current = State::Absent.into();
        }
        let is_put_back = current.state == last.before;
        if last.before.reason().is_some() || last.after.reason().is_some() && !is_put_back {
            return Ok(Some(Outcome::NotRecorded));
        }
        if current.state.reason().is_some() {
            return Ok(Some(Outcome::EditedSince));
        }
        let before = db.keep(&current)?;
        let reverted = revert(db, current, &changes)?;
        for change in changes.iter().rev().take(reverted.count).flat_map(|it| &it.ids) {
            db.run("UPDATE changes SET reverted_by = ?2 WHERE id = ?1", (change, self.id))?;
        }
        let after = reverted.found.state;
        let is_whole = reverted.count == changes.len();
        if before == after {
            return Ok((!is_whole).then_some(Outcome::EditedSince));
        }
        if before == State::Absent {
            self.add_parents(disk, path)?;
        }
        db.keep(&reverted.found)?;
        let difference = Difference { path: path.to_owned(), before, after };
        difference.save(db, self.id, disk.place(), Claim::Certain)?;
        Ok(Some(match after {
            _ if !is_whole => Outcome::PartlyRestored,
            _ if reverted.is_merged => Outcome::Merged,
            State::Absent => Outcome::Removed,
            _ => Outcome::Restored,
        }))
    }

    /// Makes the folders that somebody else has deleted since.
    fn add_parents(&mut self, disk: &dyn Disk, path: &Path) -> Result<()> {
        for parent in path.ancestors().skip(1) {
            let is_new = self.planned.insert((disk.place().to_owned(), parent.to_owned()));
            if !is_new || disk.look(parent, 0)?.state != State::Absent {
                break;
            }
            let after = State::Folder { mode: NEW_FOLDER_MODE };
            let difference = Difference { path: parent.to_owned(), before: State::Absent, after };
            difference.save(self.db, self.id, disk.place(), Claim::Certain)?;
        }
        Ok(())
    }
}
