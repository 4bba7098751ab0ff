//! Brings a folder's index up to date, and says what has changed since the last time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use crate::build_folders::has_build_name;
use crate::changes::Difference;
use crate::index::{Entry, Index, parents};
use crate::moves::moved_in;
use crate::state::{NO_STAMP, bytes_of, identity_of, path_of};
use crate::store::{Db, now};
use crate::walk::{Unread, walk};
use crate::{Error, Found, Reason, Result, Rules, State, Survey, disk};

/// How long a folder that was too large is refused without another look, in microseconds.
const REFUSAL_MICROS: i64 = 10 * 60 * 1_000_000;
const FILES_PER_BATCH: usize = 16;
const READERS: usize = 2;

pub struct Folder {
    pub id: i64,
    pub path: PathBuf,
    pub is_indexed: bool,
    pub is_refused: bool,
    walked_at: SystemTime,
}

impl Folder {
    pub fn open(db: Db<'_>, path: &Path, chat: &str, rules: &Rules) -> Result<Self> {
        let sql = "INSERT INTO folders (path, used_at) VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET used_at = ?2
            RETURNING id, is_indexed, walked_at, refused_at > ?2 - ?3 AND refused_bytes = ?4";
        let values = (bytes_of(path), now(), REFUSAL_MICROS, rules.max_folder_bytes as i64);
        let (id, is_indexed, walked_at, is_refused): (_, _, i64, _) =
            db.rows(sql, values, |row| row.try_into())?.remove(0);
        let walked_at = SystemTime::UNIX_EPOCH + Duration::from_micros(walked_at as u64);
        db.run("INSERT OR IGNORE INTO folder_chats (folder, chat) VALUES (?1, ?2)", (id, chat))?;
        Ok(Self { id, path: path.to_owned(), is_indexed, is_refused, walked_at })
    }

    /// The first snapshot has no differences. A refusal is remembered, if the caller commits.
    pub fn snapshot(&self, db: Db<'_>, rules: &Rules) -> Result<(Survey, Vec<Difference>)> {
        let index = Index::load(db, self.id)?;
        let began_at = now();
        let mut walked = walk(&self.path, &index, rules, false);
        // What was recorded must stay restorable after a command has unpacked something huge.
        if self.is_indexed && matches!(walked, Err(Error::TooLarge)) {
            walked = walk(&self.path, &index, rules, true);
        }
        if let Err(Error::TooLarge) = walked {
            let sql = "UPDATE folders SET refused_at = ?2, refused_bytes = ?3 WHERE id = ?1";
            db.run(sql, (self.id, now(), rules.max_folder_bytes as i64))?;
        }
        let walked = walked?;
        let mut survey = walked.survey;
        let mut updates = HashMap::from_iter(walked.settled);
        read_all(db, &self.path, &walked.unread, rules.max_file_bytes, |file, found| {
            let Unread { ref key, stamp, identity } = *file;
            let state = if found.state == index.state(key) { found.state } else { db.keep(found)? };
            if state.reason().is_some() {
                survey.unrecorded.push(self.path.join(path_of(key)));
            }
            updates.insert(key.to_vec(), Entry { state, stamp, identity });
            Ok(())
        })?;
        index.save(db, self.id, &updates)?;
        let sql = "UPDATE folders SET is_indexed = 1, refused_at = 0, walked_at = ?2 WHERE id = ?1";
        db.run(sql, (self.id, began_at))?;
        survey.notable.sort();
        survey.unrecorded.sort();
        survey.unrecorded.dedup_by(|later, earlier| later.starts_with(earlier));
        Ok((survey, if self.is_indexed { self.differences(&index, &updates) } else { Vec::new() }))
    }

    fn differences(&self, index: &Index, updates: &HashMap<Vec<u8>, Entry>) -> Vec<Difference> {
        let moved = moved_in(&self.path, index, updates, self.walked_at);
        let hides_content = |key: &[u8]| {
            let is_closed = |state: State| state.is_folder() && state.reason().is_some();
            is_closed(index.state(key))
                || updates.get(key).is_some_and(|it| is_closed(it.state))
                || moved.contains(key)
        };
        let mut differences = Vec::new();
        for (key, Entry { state: after, .. }) in updates {
            let before = match moved.contains(&key[..]) {
                true => State::unknown(Reason::TooLarge),
                false => index.state(key),
            };
            if is_change(before, *after) && !parents(key).any(hides_content) {
                let path = self.path.join(path_of(key));
                differences.push(Difference { path, before, after: *after });
            }
        }
        differences.sort_by(|one, other| one.path.cmp(&other.path));
        differences
    }
}

/// Whether the difference is worth reporting. Changes in build folders are not.
pub fn is_change(before: State, after: State) -> bool {
    use Reason::*;
    let is_quiet = |state: State| {
        state == State::Absent || matches!(state.reason(), Some(Build | Special | Private | Git))
    };
    let is_reclassified =
        before.is_folder() && after.is_folder() && before.reason().or(after.reason()).is_some();
    let has_lost_git = before.reason() == Some(Git) && after == State::Absent;
    let is_private = [before, after].iter().any(|it| it.reason() == Some(Private));
    let is_unreported = is_reclassified || is_private || is_quiet(before) && is_quiet(after);
    has_lost_git || before != after && !is_unreported
}

/// Reads on other threads while this one stores.
fn read_all(
    db: Db<'_>,
    root: &Path,
    files: &[Unread],
    max_bytes: u64,
    mut take: impl FnMut(&Unread, &Found) -> Result<()>,
) -> Result<()> {
    let read = |batch: &[Unread]| -> Vec<Found> {
        let paths = batch.iter().map(|file| root.join(path_of(&file.key)));
        paths.map(|path| disk::read_likely_file(&path, max_bytes)).collect()
    };
    let mut store = |batch: &[Unread], found: Vec<Found>| {
        batch.iter().zip(found).try_for_each(|(file, found)| take(file, &found))
    };
    if files.len() <= FILES_PER_BATCH {
        return store(files, read(files));
    }
    let unread = Mutex::new(files.chunks(FILES_PER_BATCH));
    let next = || unread.lock().next();
    thread::scope(|scope| {
        let (sender, batches) = sync_channel(2 * READERS);
        for sender in vec![sender; READERS] {
            let send = move |batch| sender.send((batch, read(batch))).ok();
            scope.spawn(move || std::iter::from_fn(next).try_for_each(send));
        }
        db.with_large_cache(|| batches.into_iter().try_for_each(|(batch, it)| store(batch, it)))
    })
}

/// Records a state that was seen outside a walk in each index that covers `path`, so that a later
/// walk does not attribute it to a call. Returns each folder's id and path with what changed there.
pub fn record_state<'p>(
    db: Db<'_>,
    path: &'p Path,
    state: State,
    rules: &Rules,
) -> Result<Vec<(i64, &'p Path, Difference)>> {
    let metadata = path.symlink_metadata().ok();
    let identity = metadata.as_ref().map_or(0, identity_of);
    // A large file goes in as a walk would see it.
    let large = metadata.filter(|it| state.digest().is_some() && it.len() > rules.max_file_bytes);
    let state = large.map_or(state, |it| State::unrecorded(Reason::TooLarge, &it));
    let mut replaced = Vec::new();
    for folder in path.ancestors().skip(1) {
        let sql = "SELECT id FROM folders WHERE path = ?1 AND is_indexed";
        let Some(id) = db.rows(sql, [bytes_of(folder)], |row| row.get(0))?.pop() else { continue };
        let key = bytes_of(path.strip_prefix(folder).unwrap_or(path));
        let state_at = |key| Index::load_around(db, id, key).map(|it| it.state(key));
        let above: Vec<State> = parents(key).map(state_at).collect::<Result<_>>()?;
        let old = state_at(key)?;
        // Only a walk may decide whether such a folder is recorded.
        let is_undecided = state.is_folder()
            && (old.reason().is_some()
                || !old.is_folder() && path.file_name().is_some_and(has_build_name));
        let is_covered = above.iter().all(|it| matches!(it, State::Folder { .. }));
        if old != state && !is_undecided && (is_covered || state == State::Absent) {
            let updates =
                HashMap::from([(key.to_vec(), Entry { state, stamp: NO_STAMP, identity })]);
            Index::load_around(db, id, key)?.save(db, id, &updates)?;
            replaced.push((
                id,
                folder,
                Difference { path: path.to_owned(), before: old, after: state },
            ));
        }
    }
    Ok(replaced)
}
