//! Tells build folders, which a tool can generate again, from folders that hold somebody's work.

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
const IF_IGNORED: [&str; 13] = [
    "target",
    "out",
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
const CACHE_TAG: &str = "CACHEDIR.TAG";
const VENV_CONFIG: &str = "pyvenv.cfg";
const VENV_FOLDERS: [&str; 8] =
    ["bin", "lib", "lib64", "include", "share", "Scripts", "Lib", "Include"];
/// What else `venv`, `uv` and `pip` put at the top of an environment.
const VENV_EXTRAS: [&str; 6] = [VENV_CONFIG, CACHE_TAG, GITIGNORE, ".lock", "etc", "man"];
const GITIGNORE: &str = ".gitignore";
/// An ignored folder that holds more than this is left out.
const MAX_IGNORED_ENTRIES: usize = 2_000;
const MAX_IGNORED_BYTES: u64 = 50 << 20;

pub fn has_build_name(name: &OsStr) -> bool {
    ALWAYS.iter().chain(&IF_IGNORED).any(|it| name == *it)
}

/// Whether writing this file may turn a folder into a build folder.
pub fn is_marker(path: &Path) -> bool {
    is_named(path, &[CACHE_TAG, VENV_CONFIG, GITIGNORE])
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|own| names.iter().any(|name| own == *name))
}

/// Whether a tool has unmistakably made all of the folder.
pub fn is_generated(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).is_file();
    let is_venv_part = |path: &Path| is_named(path, &VENV_FOLDERS) || is_named(path, &VENV_EXTRAS);
    let holds_only_venv = || {
        let entries = folder.read_dir();
        entries.is_ok_and(|mut all| all.all(|it| it.is_ok_and(|it| is_venv_part(&it.path()))))
    };
    is_named(folder, &ALWAYS)
        || is_named(folder, &VENV_FOLDERS) && folder.with_file_name(VENV_CONFIG).is_file()
        || has(VENV_CONFIG) && holds_only_venv()
        || has(CACHE_TAG) && (folder.ends_with("target") || has(".rustc_info.json"))
}

pub fn is_tagged(folder: &Path) -> bool {
    folder.join(CACHE_TAG).is_file()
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

    /// The outermost ignored folder with a name such as `build`, at or above `path`. Builds write
    /// there, but it may hold somebody's work too.
    pub fn output_folder<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let named = path.ancestors().filter(|it| is_named(it, &IF_IGNORED));
        let inside = named.filter(|it| *it != self.root && it.starts_with(self.root));
        inside.filter(|it| self.is_ignored(it)).last()
    }

    /// Whether `path` is inside a folder that [`Self::output_folder`] finds.
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        path.parent().is_some_and(|it| self.output_folder(it).is_some())
    }

    /// The nearest file with a rule for it decides, up to the top of the repository.
    pub(crate) fn is_ignored(&self, folder: &Path) -> bool {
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
