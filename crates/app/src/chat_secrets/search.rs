//! Finds a project's `.env` and key files. It runs around every call, so a folder is listed again
//! only when it has changed, and a large tree is not walked to its end.

use std::collections::{HashMap, VecDeque};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use hermes_config::user_home;
use hermes_secrets::SecretFile;

use super::values::kind_of;

/// This many folders, nearest first, are looked at for every call.
const NEAR_FOLDERS: usize = 200;
/// Further folders are searched only in a repository, and only once in each interval.
const MAX_FOLDERS: usize = 5_000;
const FAR_INTERVAL: Duration = Duration::from_secs(10);
const MAX_ENTRIES: usize = 5_000;
const MAX_NAMED_FOLDERS: usize = 8;
/// A project with more has them as test data, which are still masked by their look.
const MAX_KEY_FILES: usize = 16;
const MAX_KEPT_LISTINGS: usize = 10 * MAX_FOLDERS;
/// These hold other people's files, or generated ones.
#[rustfmt::skip]
const SKIPPED: &[&str] = &[
    ".git", ".hg", ".svn", ".cache", ".cargo", ".gradle", ".npm", ".rustup", ".tox", ".venv", "venv",
    "__pycache__", "node_modules", "site-packages", "target",
];
/// Listing these makes macOS ask the user, or is slow.
const SKIPPED_IN_HOME: &[&str] =
    &["AppData", "Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures"];
const SKIPPED_IN_ROOT: &[&str] = &["dev", "proc", "sys", "Volumes"];

#[derive(Default)]
pub struct FileSearch {
    listings: HashMap<PathBuf, Listing>,
    /// When each repository was last searched beyond its near folders, and what that found.
    far: HashMap<PathBuf, (Instant, Vec<PathBuf>)>,
}

#[derive(Default)]
struct Listing {
    modified: Option<SystemTime>,
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

/// When it was last changed, unless that is so recent that another change could get the same time.
pub fn settled_time(metadata: &Metadata) -> Option<SystemTime> {
    let is_settled = |time: &SystemTime| time.elapsed().map_or(true, |age| age.as_secs() >= 2);
    metadata.modified().ok().filter(is_settled)
}

impl FileSearch {
    /// Below `folder`, above it up to its repository's root, and among or below `named`.
    pub fn files(&mut self, folder: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
        if self.listings.len() > MAX_KEPT_LISTINGS {
            *self = Self::default();
        }
        let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let mut files = self.below(&folder, NEAR_FOLDERS);
        let root = folder.ancestors().find(|above| above.join(".git").exists());
        if let Some(root) = root {
            for above in folder.ancestors().skip(1).take_while(|above| above.starts_with(root)) {
                files.extend(self.listing(above).files.iter().cloned());
            }
            // Some people keep their whole home in a repository.
            if root != user_home() {
                files.extend(self.in_repository(root));
            }
        }
        let mut keys = 0;
        let mut folders = 0;
        files.sort();
        files.dedup();
        files.retain(|file| {
            let is_key = kind_of(file) == Some(SecretFile::Other);
            keys += usize::from(is_key);
            !is_key || keys <= MAX_KEY_FILES
        });
        for path in named {
            let Ok(real) = fs::canonicalize(folder.join(path)) else { continue };
            if !real.is_dir() {
                files.extend([folder.join(path), real].into_iter().filter(|it| holds_secrets(it)));
            } else if real != folder && folders < MAX_NAMED_FOLDERS {
                folders += 1;
                let found = self.below(&real, NEAR_FOLDERS).into_iter();
                files.extend(found.filter(|file| kind_of(file) == Some(SecretFile::Env)));
            }
        }
        files
    }

    fn in_repository(&mut self, root: &Path) -> Vec<PathBuf> {
        if let Some((_, files)) = self.far.get(root).filter(|it| it.0.elapsed() < FAR_INTERVAL) {
            return files.clone();
        }
        let files = self.below(root, MAX_FOLDERS);
        self.far.insert(root.to_owned(), (Instant::now(), files.clone()));
        files
    }

    fn below(&mut self, top: &Path, max_folders: usize) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut queue = VecDeque::from([top.to_owned()]);
        let mut room = max_folders - 1;
        while let Some(folder) = queue.pop_front() {
            let listing = self.listing(&folder);
            files.extend(listing.files.iter().cloned());
            queue.extend(listing.folders.iter().take(room).cloned());
            room = room.saturating_sub(listing.folders.len());
        }
        files
    }

    fn listing(&mut self, folder: &Path) -> &Listing {
        let modified = fs::metadata(folder).ok().and_then(|it| settled_time(&it));
        let listing = self.listings.entry(folder.to_owned()).or_default();
        if modified.is_none() || listing.modified != modified {
            *listing = Listing { modified, ..Listing::of(folder) };
        }
        listing
    }
}

impl Listing {
    fn of(folder: &Path) -> Self {
        let skipped_here = match folder.parent() {
            None => SKIPPED_IN_ROOT,
            Some(_) if folder == user_home() => SKIPPED_IN_HOME,
            Some(_) => &[],
        };
        let mut listing = Self::default();
        let mut count = 0;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES) {
            let name = entry.file_name();
            count += 1;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                listing.files.extend(holds_secrets(name.as_ref()).then(|| entry.path()));
            } else if !SKIPPED.iter().chain(skipped_here).any(|skipped| name == *skipped) {
                listing.folders.push(entry.path());
            }
        }
        if count == MAX_ENTRIES {
            listing.files.extend([".env", ".env.local"].map(|name| folder.join(name)));
        }
        // Hidden folders come last, since most are some program's own.
        let is_hidden =
            |path: &PathBuf| path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
        listing.folders.sort_by_cached_key(|path| (is_hidden(path), path.clone()));
        listing
    }
}

fn holds_secrets(path: &Path) -> bool {
    matches!(kind_of(path), Some(SecretFile::Env | SecretFile::Other))
}
