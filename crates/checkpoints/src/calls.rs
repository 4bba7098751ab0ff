//! Recording before and after a call.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::apply::finish_rollbacks;
use crate::attribution::{OpenCall, attribute, close_call, remove_old_leases, time_of};
use crate::build_folders::is_marker;
use crate::changes::{Claim, Difference, drop_own_files};
use crate::lease::Lease;
use crate::snapshot::{Folder, is_change, record_state};
use crate::state::{bytes_of, path_of};
use crate::store::{Db, now};
use crate::user_edits::{Evidence, Expected};
use crate::{Disk, Error, Found, LocalDisk, Result, Rules, State, Store, Survey, TurnId};

/// A call that is running. If it is dropped, or its process is killed, the next use of the store
/// works out what it has changed.
pub struct Call {
    id: i64,
    chat: String,
    folder: Option<PathBuf>,
    paths: Vec<PathBuf>,
    _lease: Lease,
}

impl Store {
    /// Checks that the folder can be recorded. Unless `is_fresh`, it relies on the last walk if
    /// there was one. Here and in the methods below, `folder` is a real path.
    pub fn prepare(&self, chat: &str, folder: &Path, rules: &Rules, is_fresh: bool) -> Result<()> {
        self.in_folder(chat, folder, rules, |db, folder| match folder {
            Folder { is_refused: true, .. } => Err(Error::TooLarge),
            Folder { is_indexed: true, .. } if !is_fresh => Ok(()),
            _ => scan_and_attribute(db, folder, rules, None).map(drop),
        })
    }

    /// For a call that may write anywhere in `folder`.
    pub fn begin_in_folder(
        &self,
        (chat, turn): (&str, TurnId),
        folder: &Path,
        rules: &Rules,
        expected: &Expected,
    ) -> Result<(Call, Survey)> {
        self.in_folder(chat, folder, rules, |db, folder| {
            if folder.is_refused {
                return Err(Error::TooLarge);
            }
            let sql = "UPDATE folder_chats SET last_turn = ?3
                WHERE folder = ?1 AND chat = ?2 AND last_turn IS NOT ?3";
            // A change between two turns is more likely the user's than the background process's.
            let is_first = db.run(sql, (folder.id, chat, turn))? > 0;
            let mut survey = scan_and_attribute(
                db,
                folder,
                rules,
                expected.has_background.then_some((turn, is_first)),
            )?;
            drop_own_files(db, chat, &mut survey.unrecorded)?;
            let mut call = open_call(db, chat, turn, Some(folder.id), "")?;
            call.folder = Some(folder.path.clone());
            let named: Vec<u8> =
                expected.named.iter().flat_map(|it| [bytes_of(it), &[0]].concat()).collect();
            let sql =
                "UPDATE calls SET began_at = ?2, named = ?3, is_only_named = ?4 WHERE id = ?1";
            db.run(sql, (call.id, now(), named, expected.is_only_named))?;
            Ok((call, survey))
        })
    }

    /// For a call that writes only `paths`, and may make the folders above them.
    pub fn begin_on_files(
        &self,
        (chat, turn): (&str, TurnId),
        folder: &Path,
        disk: &dyn Disk,
        paths: &[PathBuf],
        rules: &Rules,
    ) -> Result<(Call, Survey)> {
        let is_local = disk.place().is_empty();
        if is_local && paths.iter().any(|it| is_marker(it) && it.starts_with(folder)) {
            // The folder must be seen as it is before this edit hides a part of it.
            unless_too_large(self.prepare(chat, folder, rules, true))?;
        }
        let mut survey = Survey::default();
        let mut found = Vec::new();
        let mut seen = BTreeSet::new();
        for path in paths {
            let is_in_git = path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
            if is_in_git || (rules.is_private)(path) {
                survey.unrecorded.push(path.clone());
                continue;
            }
            for above in path.ancestors().take_while(|it| seen.insert(*it)) {
                let here = disk.look(above, rules.max_named_file_bytes)?;
                let is_there = here.state != State::Absent;
                survey.unrecorded.extend(here.state.reason().map(|_| above.to_owned()));
                found.extend((above == path || !is_there).then_some((above.to_owned(), here)));
                if is_there {
                    break;
                }
            }
        }
        found.sort_by(|one, other| one.0.cmp(&other.0));
        let mut call = self.locked(|db| {
            recover(db, disk, rules)?;
            db.atomically(|| watch(db, chat, turn, disk.place(), &found, rules))
        })?;
        call.paths = found.into_iter().map(|(path, _)| path).collect();
        Ok((call, survey))
    }

    /// Saves what the call has changed. `disk` is the one that it began on.
    pub fn finish(&self, call: Call, disk: &dyn Disk, rules: &Rules) -> Result<Survey> {
        let Some(folder) = &call.folder else {
            let found = look_at_all(disk, &call.paths, rules)?;
            self.write(|db| {
                record_file_changes(db, call.id, disk.place(), &found, rules, |_| false)
            })?;
            return Ok(Survey::default());
        };
        self.in_folder(&call.chat, folder, rules, |db, folder| {
            let mut survey = scan_and_attribute(db, folder, rules, None)?;
            drop_own_files(db, &call.chat, &mut survey.unrecorded)?;
            close_call(db, call.id).map(|()| survey)
        })
    }

    /// Finishes the chat's calls and rollbacks that a kill interrupted, on this machine and on
    /// `disk`.
    pub fn recover(
        &self,
        chat: &str,
        disk: &dyn Disk,
        rules_for: impl Fn(&Path) -> Rules,
        folder: &Path,
    ) -> Result<()> {
        let folders: Vec<Vec<u8>> = self.locked(|db| {
            recover(db, disk, &rules_for(folder))?;
            let sql = "SELECT DISTINCT path FROM calls JOIN turns ON turns.id = turn
                JOIN folders ON folders.id = folder WHERE chat = ?1";
            db.rows(sql, [chat], |row| row.get(0))
        })?;
        for folder in folders.iter().map(|it| path_of(it)) {
            let rules = rules_for(&folder);
            unless_too_large(self.in_folder(chat, &folder, &rules, |db, folder| {
                scan_and_attribute(db, folder, &rules, None).map(drop)
            }))?;
        }
        Ok(())
    }

    fn in_folder<T>(
        &self,
        chat: &str,
        folder: &Path,
        rules: &Rules,
        work: impl FnOnce(Db<'_>, &Folder) -> Result<T>,
    ) -> Result<T> {
        self.locked(|db| {
            recover(db, &LocalDisk, rules)?;
            db.atomically(|| match work(db, &Folder::open(db, folder, chat, rules)?) {
                // The transaction still commits, so that the refusal is remembered.
                Err(Error::TooLarge) => Ok(Err(Error::TooLarge)),
                other => other.map(Ok),
            })?
        })
    }
}

fn unless_too_large(result: Result<()>) -> Result<()> {
    if matches!(result, Err(Error::TooLarge)) { Ok(()) } else { result }
}

fn open_call(
    db: Db<'_>,
    chat: &str,
    turn: TurnId,
    folder: Option<i64>,
    place: &str,
) -> Result<Call> {
    db.run("INSERT INTO calls (turn, folder, place) VALUES (?1, ?2, ?3)", (turn, folder, place))?;
    let id = db.sql.last_insert_rowid();
    let lease = Lease::take(db.folder, id)?;
    Ok(Call { id, chat: chat.to_owned(), folder: None, paths: Vec::new(), _lease: lease })
}

/// Walks the folder, and attributes each change to a turn.
fn scan_and_attribute(
    db: Db<'_>,
    folder: &Folder,
    rules: &Rules,
    background: Option<(TurnId, bool)>,
) -> Result<Survey> {
    let calls = OpenCall::all(db, Some(folder.id), "", rules)?;
    let (survey, differences) = folder.snapshot(db, rules)?;
    attribute(db, &Evidence::new(&folder.path, &differences, rules.moment), &calls, background)?;
    calls.iter().filter(|it| it.deadline.is_some()).try_for_each(|it| close_call(db, it.id))?;
    Ok(survey)
}

fn watch(
    db: Db<'_>,
    chat: &str,
    turn: TurnId,
    place: &str,
    found: &[(PathBuf, Found)],
    rules: &Rules,
) -> Result<Call> {
    let call = open_call(db, chat, turn, None, place)?;
    for (path, found) in found {
        let state = db.keep(found)?;
        let replaced =
            if place.is_empty() { record_state(db, path, state, rules)? } else { Vec::new() };
        // A command that runs beside this call may have changed the file since the last walk.
        for (id, folder, difference) in
            replaced.into_iter().filter(|(.., it)| is_change(it.before, it.after))
        {
            let differences = [difference];
            let evidence = Evidence::new(folder, &differences, rules.moment);
            attribute(db, &evidence, &OpenCall::all(db, Some(id), "", rules)?, None)?;
        }
        db.run("INSERT INTO watched VALUES (?1, ?2, ?3)", (call.id, bytes_of(path), state))?;
    }
    Ok(call)
}

fn look_at_all(disk: &dyn Disk, paths: &[PathBuf], rules: &Rules) -> Result<Vec<(PathBuf, Found)>> {
    paths.iter().map(|it| Ok((it.clone(), disk.look(it, rules.max_named_file_bytes)?))).collect()
}

fn record_file_changes(
    db: Db<'_>,
    call: i64,
    place: &str,
    found: &[(PathBuf, Found)],
    rules: &Rules,
    is_uncertain: impl Fn(&Difference) -> bool,
) -> Result<()> {
    for (path, found) in found {
        let sql = "SELECT turn, before FROM watched JOIN calls ON calls.id = call
            WHERE call = ?1 AND path = ?2";
        let watched = db.rows(sql, (call, bytes_of(path)), |row| row.try_into())?.pop();
        let Some((turn, before)) = watched.filter(|(_, it)| is_change(*it, found.state)) else {
            continue;
        };
        let difference = Difference { path: path.clone(), before, after: db.keep(found)? };
        let claim = if is_uncertain(&difference) { Claim::Uncertain } else { Claim::Certain };
        difference.save(db, turn, place, claim)?;
        let sql = "UPDATE watched SET before = ?1
            WHERE path = ?2 AND call IN (SELECT id FROM calls WHERE place = ?3)";
        db.run(sql, (found.state, bytes_of(path), place))?;
        if place.is_empty() {
            record_state(db, path, found.state, rules)?;
        }
    }
    close_call(db, call)
}

/// Finishes the rollbacks and the calls on single files that were cut short.
pub(crate) fn recover(db: Db<'_>, disk: &dyn Disk, rules: &Rules) -> Result<()> {
    remove_old_leases(db)?;
    finish_rollbacks(db, disk, rules)?;
    let is_local = disk.place().is_empty();
    for disk in [&LocalDisk, disk].into_iter().take(if is_local { 1 } else { 2 }) {
        let calls = OpenCall::all(db, None, disk.place(), rules)?;
        for call in calls.iter().rev().filter(|it| it.deadline.is_some()) {
            let sql = "SELECT path FROM watched WHERE call = ?1 ORDER BY rowid";
            let paths = db.rows(sql, [call.id], |row| Ok(path_of(&row.get::<_, Vec<u8>>(0)?)))?;
            let found = look_at_all(disk, &paths, rules)?;
            // Another machine's clock cannot say when a file was written.
            let is_uncertain = |it: &Difference| {
                !disk.place().is_empty() || !call.ran_at(|| time_of(it, &HashSet::new()))
            };
            db.atomically(|| {
                record_file_changes(db, call.id, disk.place(), &found, rules, is_uncertain)
            })?;
        }
    }
    Ok(())
}
