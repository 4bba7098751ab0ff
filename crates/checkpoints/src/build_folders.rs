//! Tells the folders that a tool can make again from those that hold somebody's work.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{Match, WalkBuilder};
use parking_lot::Mutex;

const ALWAYS: [&str; 14] = [
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".nox",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".dart_tool",
    ".zig-cache",
];
/// Some projects keep sources under these names.
const IF_IGNORED: [&str; 12] = [
    "target",
    "dist",
    "build",
    "_build",
    ".build",
    "obj",
    ".venv",
    "venv",
    "coverage",
    ".gradle",
    "Pods",
    "DerivedData",
];
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
const GITIGNORE: &str = ".gitignore";
/// An ignored folder that holds more than this is left out.
const MAX_IGNORED_ENTRIES: usize = 2_000;
const MAX_IGNORED_BYTES: u64 = 50 << 20;

pub fn has_build_name(name: &OsStr) -> bool {
    ALWAYS.iter().chain(&IF_IGNORED).any(|it| name == *it)
}

/// Whether writing this file may turn a folder into a build folder.
pub fn is_marker(path: &Path) -> bool {
    MARKERS.iter().chain(&[GITIGNORE]).any(|name| path.ends_with(name))
}

pub fn is_big(folder: &Path, max_file_bytes: u64) -> bool {
    let mut bytes = 0;
    let entries = WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.enumerate().any(|(count, entry)| {
        let size = entry.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        bytes += size.filter(|it| *it <= max_file_bytes).unwrap_or(0);
        count > MAX_IGNORED_ENTRIES || bytes > MAX_IGNORED_BYTES
    })
}

/// Reads each `.gitignore` when it is first needed. Most walks need none.
pub struct Classifier<'a> {
    root: &'a Path,
    ignores: Mutex<HashMap<PathBuf, Arc<Gitignore>>>,
}

impl<'a> Classifier<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, ignores: Mutex::default() }
    }

    pub fn is_build(&self, folder: &Path) -> bool {
        let is_in = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
        is_in(&ALWAYS)
            || MARKERS.iter().any(|name| folder.join(name).is_file())
            || is_in(&IF_IGNORED) && self.is_ignored(folder)
    }

    /// The nearest file with a rule for it decides, up to the top of the repository.
    pub fn is_ignored(&self, folder: &Path) -> bool {
        let top = self.root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(self.root);
        for parent in folder.ancestors().skip(1).take_while(|it| it.starts_with(top)) {
            match self.rules_in(parent).matched(folder, true) {
                Match::None => {}
                decided => return decided.is_ignore(),
            }
        }
        false
    }

    fn rules_in(&self, folder: &Path) -> Arc<Gitignore> {
        let read = || {
            let mut builder = GitignoreBuilder::new(folder);
            let files = [".git/info/exclude", GITIGNORE].map(|name| folder.join(name));
            // A line that cannot be read ignores nothing, so more is recorded and not less.
            files.iter().filter(|it| it.is_file()).for_each(|file| drop(builder.add(file)));
            Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
        };
        self.ignores.lock().entry(folder.to_owned()).or_insert_with(read).clone()
    }
}
