//! Compares a folder with its index by names and times. It reads no file.

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use crate::build_folders::{Classifier, is_big, is_generated, is_tagged};
use crate::disk::is_missing;
use crate::index::{Entry, Index};
use crate::state::{NO_STAMP, bytes_of, identity_of, inode_of, link_count, mode_of, stamp_of};
use crate::{Error, Reason, Result, Rules, State, Survey};

/// A folder that takes longer to list, as on a slow network, counts as too large.
const TIMEOUT: Duration = Duration::from_secs(20);
/// Below this, threads cost more than they save.
const MIN_PARALLEL_ENTRIES: usize = 1_000;
const MAX_THREADS: usize = 8;
/// A folder that has outgrown the limits still records new files up to this size.
const MAX_BYTES_OVER_LIMIT: u64 = 64 << 10;

/// A file or link that may have changed.
pub struct Unread {
    pub key: Vec<u8>,
    pub stamp: u64,
    pub identity: u64,
}

#[derive(Default)]
pub struct Walked {
    /// The entries that differ from the index, and whose content need not be read.
    pub settled: Vec<(Vec<u8>, Entry)>,
    pub unread: Vec<Unread>,
    pub survey: Survey,
}

struct Walk<'a> {
    root: &'a Path,
    index: &'a Index,
    rules: &'a Rules,
    classifier: Classifier<'a>,
    /// Set when the folder is over the limits. Large entries are then left out, unless they are
    /// recorded already and not ignored.
    is_over_limit: bool,
    now: SystemTime,
    deadline: Instant,
    entries: AtomicU64,
    bytes: AtomicU64,
    is_too_large: AtomicBool,
    walked: Mutex<Walked>,
    unlisted: Mutex<Vec<PathBuf>>,
    /// The recorded paths of hard-linked files, by inode and link count.
    hard_links: Mutex<HashMap<(u64, u64), Vec<PathBuf>>>,
}

pub fn walk(root: &Path, index: &Index, rules: &Rules, is_over_limit: bool) -> Result<Walked> {
    let walk = Walk {
        root,
        index,
        rules,
        classifier: Classifier::new(root),
        is_over_limit,
        now: SystemTime::now(),
        deadline: Instant::now() + TIMEOUT,
        entries: AtomicU64::new(0),
        bytes: AtomicU64::new(0),
        is_too_large: AtomicBool::new(false),
        walked: Mutex::default(),
        unlisted: Mutex::default(),
        hard_links: Mutex::default(),
    };
    // A command may have deleted the folder itself, or put a link in its place.
    if root.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        let threads = match (1..MIN_PARALLEL_ENTRIES).contains(&index.len()) {
            true => 1,
            false => std::thread::available_parallelism().map_or(1, |it| it.get().min(MAX_THREADS)),
        };
        let walker =
            WalkBuilder::new(root).standard_filters(false).threads(threads).build_parallel();
        walker.run(|| Box::new(|entry| walk.visit(entry)));
    }
    let gone = index.take_unvisited();
    if walk.is_too_large.load(Relaxed) {
        return Err(Error::TooLarge);
    }
    let mut walked = std::mem::take(&mut *walk.walked.lock());
    let absent = Entry { state: State::Absent, stamp: NO_STAMP, identity: 0 };
    walked.settled.extend(gone.into_iter().map(|key| (key, absent)));
    // A write through one name changes the others too, and only recorded ones can be restored.
    for ((_, count), names) in walk.hard_links.lock().drain() {
        if (names.len() as u64) < count {
            let kept = names.into_iter().filter(|it| !walk.classifier.is_output(it));
            walked.survey.unrecorded.extend(kept);
        }
    }
    for path in walk.unlisted.lock().drain(..) {
        if path == root {
            return Err(std::io::Error::from(std::io::ErrorKind::PermissionDenied).into());
        }
        let state = match path.symlink_metadata() {
            Ok(metadata) => State::unrecorded(Reason::Unreadable, &metadata),
            Err(_) => State::unknown(Reason::Unreadable),
        };
        walked
            .settled
            .push((walk.key_of(&path).to_vec(), Entry { state, stamp: NO_STAMP, identity: 0 }));
        walked.survey.unrecorded.push(path);
    }
    Ok(walked)
}

impl Walk<'_> {
    fn key_of<'p>(&self, path: &'p Path) -> &'p [u8] {
        let rest = &bytes_of(path)[bytes_of(self.root).len()..];
        rest.strip_prefix(&[std::path::MAIN_SEPARATOR as u8]).unwrap_or(rest)
    }

    fn visit(&self, entry: Result<DirEntry, ignore::Error>) -> WalkState {
        let entry = match entry {
            Ok(entry) if entry.depth() == 0 => return WalkState::Continue,
            Ok(entry) => entry,
            Err(error) => return self.note_failure(&error),
        };
        let metadata = match entry.metadata() {
            Ok(metadata) => metadata,
            Err(error) => return self.note_failure(&error),
        };
        let is_entered = self.compare(entry.path(), &metadata);
        let count = self.entries.fetch_add(1, Relaxed) + 1;
        if count > self.rules.max_entries
            || self.bytes.load(Relaxed) > self.rules.max_folder_bytes
            || count.is_multiple_of(256) && Instant::now() > self.deadline
        {
            self.is_too_large.store(true, Relaxed);
            return WalkState::Quit;
        }
        if is_entered { WalkState::Continue } else { WalkState::Skip }
    }

    /// What cannot be listed must not look deleted.
    fn note_failure(&self, error: &ignore::Error) -> WalkState {
        if !error.io_error().is_some_and(is_missing) {
            self.unlisted.lock().push(path_in(error).unwrap_or(self.root).to_owned());
        }
        WalkState::Skip
    }

    /// Returns whether it is a folder to walk into.
    fn compare(&self, path: &Path, metadata: &Metadata) -> bool {
        let key = self.key_of(path);
        let stamp = stamp_of(metadata, self.now);
        let old = self.index.visit(key);
        let unchanged = old.filter(|it| it.stamp == stamp && stamp != NO_STAMP).map(|it| it.state);
        let is_notable = !metadata.is_dir()
            && path.strip_prefix(self.root).is_ok_and(|it| (self.rules.is_notable)(it))
            && !self.classifier.is_output(path);
        if is_notable {
            self.walked.lock().survey.notable.push(path.to_owned());
        }
        let old_state = old.map_or(State::Absent, |it| it.state);
        let reason = if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git")) {
            Some(Reason::Git)
        } else if (self.rules.is_private)(path) {
            Some(Reason::Private)
        } else if metadata.is_dir() {
            self.judge_folder(path, key, old_state, unchanged.is_some())
        } else {
            self.judge_file(path, metadata, old_state)
        };
        let state = match reason {
            Some(reason) => State::unrecorded(reason, metadata),
            None if metadata.is_dir() => State::Folder { mode: mode_of(metadata) },
            None => {
                self.bytes.fetch_add(metadata.len(), Relaxed);
                if unchanged.is_none_or(|it| it.digest().is_none()) {
                    let key = key.to_vec();
                    let identity = identity_of(metadata);
                    self.walked.lock().unread.push(Unread { key, stamp, identity });
                }
                if metadata.is_file() && link_count(metadata) > 1 {
                    let file = (inode_of(metadata), link_count(metadata));
                    self.hard_links.lock().entry(file).or_default().push(path.to_owned());
                }
                return false;
            }
        };
        let is_listed = match reason {
            None | Some(Reason::Build | Reason::Special) => false,
            Some(Reason::TooLarge) => !self.classifier.is_output(path),
            Some(_) => true,
        };
        if is_listed {
            self.walked.lock().survey.unrecorded.push(path.to_owned());
        }
        let entry = Entry { state, stamp, identity: identity_of(metadata) };
        if old != Some(entry) {
            self.walked.lock().settled.push((key.to_vec(), entry));
        }
        reason.is_none()
    }

    fn judge_file(&self, path: &Path, metadata: &Metadata, old: State) -> Option<Reason> {
        let max_bytes = match self.is_over_limit && old.digest().is_none() {
            true => MAX_BYTES_OVER_LIMIT.min(self.rules.max_file_bytes),
            false => self.rules.max_file_bytes,
        };
        if cfg!(windows) && path.to_str().is_none() {
            Some(Reason::Unreadable)
        } else if metadata.is_file() {
            (metadata.len() > max_bytes).then_some(Reason::TooLarge)
        } else {
            (!metadata.is_symlink()).then_some(Reason::Special)
        }
    }

    /// A folder with recorded content never becomes a build folder, since an edit of `.gitignore`
    /// would then be enough to delete it for good.
    fn judge_folder(&self, path: &Path, key: &[u8], old: State, is_same: bool) -> Option<Reason> {
        let classifier = &self.classifier;
        let may_be_build = || classifier.output_folder(path).is_some() || is_tagged(path);
        let reason = match old {
            State::Folder { .. } if is_same || self.index.holds_anything_in(key) => {
                if !self.is_over_limit {
                    return None;
                } else if may_be_build() || is_generated(path) {
                    Reason::Build
                } else {
                    classifier.is_ignored(path).then_some(Reason::TooLarge)?
                }
            }
            State::Unrecorded { reason: it @ (Reason::Build | Reason::TooLarge), .. }
                if is_same =>
            {
                return Some(it);
            }
            State::Unrecorded { reason: Reason::TooLarge, is_folder: true, .. } => Reason::TooLarge,
            _ if is_generated(path) => return Some(Reason::Build),
            _ if may_be_build() => Reason::Build,
            _ => (self.is_over_limit || classifier.is_ignored(path)).then_some(Reason::TooLarge)?,
        };
        is_big(path, self.rules.max_file_bytes).then_some(reason)
    }
}

fn path_in(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_in(err),
        _ => None,
    }
}
