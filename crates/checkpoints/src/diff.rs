//! What turns have done to each file, all calls taken together.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use crate::changes::{Change, Histories, histories, prefer_certain};
use crate::merge::revert;
use crate::state::digest;
use crate::{Found, Result, State, Store, TurnId};

#[derive(Debug, Clone)]
pub struct ChangedFile {
    pub path: PathBuf,
    pub is_local: bool,
    /// The path that the file was renamed from.
    pub old_path: Option<PathBuf>,
    pub before: State,
    pub after: State,
    /// Whether the user or another chat may have made the change instead.
    pub is_uncertain: bool,
    pub is_reverted: bool,
    changes: Vec<Change>,
}

/// A file's bytes or a link's target, without the turn's changes and with them.
pub struct Version {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Store {
    /// Sorted by path. A created or deleted folder is left out if something in it is listed.
    pub fn changed_files(&self, turns: &[TurnId]) -> Result<Vec<ChangedFile>> {
        self.files_by(turns, |_| true)
    }

    /// Like [`Self::changed_files`], without the changes that were rolled back.
    pub fn unreverted_files(&self, turns: &[TurnId]) -> Result<Vec<ChangedFile>> {
        self.files_by(turns, |change| !change.is_reverted)
    }

    fn files_by(&self, turns: &[TurnId], counts: fn(&Change) -> bool) -> Result<Vec<ChangedFile>> {
        let mut net = self.locked(|db| histories(db, turns))?;
        for changes in net.values_mut() {
            *changes = prefer_certain(changes.drain(..).filter(counts).collect());
        }
        let mut renamed: HashMap<PathBuf, PathBuf> = renames(&net).into_iter().collect();
        let sources: HashSet<PathBuf> = renamed.values().cloned().collect();
        let mut files: Vec<ChangedFile> = Vec::new();
        for ((place, path), changes) in net {
            let (Some(first), Some(last)) = (changes.first(), changes.last()) else { continue };
            files.pop_if(|above| {
                let is_folder = |it| matches!(it, State::Folder { .. });
                let sides = [above.before, above.after];
                sides.contains(&State::Absent)
                    && sides.into_iter().any(is_folder)
                    && path.starts_with(&above.path)
            });
            if !sources.contains(&path) {
                files.push(ChangedFile {
                    old_path: renamed.remove(&path),
                    path,
                    is_local: place.is_empty(),
                    before: first.before,
                    after: last.after,
                    is_uncertain: first.is_uncertain,
                    is_reverted: changes.iter().all(|it| it.is_reverted),
                    changes,
                });
            }
        }
        Ok(files)
    }

    /// An edit that the user made between two calls appears on both sides, if it can be separated.
    pub fn versions(&self, file: &ChangedFile) -> Result<Version> {
        self.locked(|db| {
            let after = db.bytes(file.after)?;
            if file.old_path.is_some() {
                return Ok(Version { before: after.clone(), after });
            }
            let reverted =
                revert(db, Found { state: file.after, bytes: after.clone() }, &file.changes)?;
            let is_whole = reverted.count == file.changes.len();
            let before = if is_whole { reverted.found.bytes } else { db.bytes(file.before)? };
            Ok(Version { before, after })
        })
    }
}

/// Pairs each new file with a deleted one of the same content, the new path first.
pub(crate) fn renames(net: &Histories) -> Vec<(PathBuf, PathBuf)> {
    let empty = digest(&[]);
    let mut deleted = HashMap::<_, Vec<&PathBuf>>::new();
    let mut created = Vec::new();
    for ((place, path), changes) in net {
        let [change] = &changes[..] else { continue };
        let key = |content| (place, content, change.is_uncertain, change.is_reverted);
        match (change.before, change.after) {
            (State::File { content, .. }, State::Absent) if content != empty => {
                deleted.entry(key(content)).or_default().push(path);
            }
            (State::Absent, State::File { content, .. }) => created.push((key(content), path)),
            _ => {}
        }
    }
    let pair =
        |(key, new): (_, &PathBuf)| Some((new.clone(), deleted.get_mut(&key)?.pop()?.clone()));
    created.into_iter().rev().filter_map(pair).collect()
}
