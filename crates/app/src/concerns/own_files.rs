//! Hermes' config, secrets and rules, which its tools never touch without a yes.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_files::real_path;
use hermes_shell::Mention;

use crate::App;

/// What the tools themselves put in a home folder, and what they are meant to read there.
const WRITABLE: [&str; 2] = ["workspace", "cache/media"];
const READABLE: [&str; 2] = ["skills", "memories"];
/// A glob that matches more than this is taken to match one of ours.
const MOST_MATCHES: usize = 20_000;

#[derive(Clone)]
pub struct OwnFiles {
    home: PathBuf,
    /// The folder of all profiles, and where `config.yaml` and `.env` lead if they are links.
    guarded: Vec<PathBuf>,
}

impl App {
    /// Holds for credential stores, denied paths and Hermes' own files. It takes real paths, and
    /// is quick enough for each entry of a walk.
    pub(crate) fn private_paths(&self, _folder: &Path) -> hermes_policy::PathFilter {
        let own = self.own_files();
        std::sync::Arc::new(move |path| own.guards_real(path, false))
    }

    pub(crate) fn own_files(&self) -> OwnFiles {
        let home = &self.0.options.home;
        let guarded =
            [home.root(), home.path(), &home.config_path(), &home.env_path()].map(comparable);
        OwnFiles { home: comparable(home.path()), guarded: guarded.into() }
    }
}

fn comparable(path: &Path) -> PathBuf {
    caseless(&real_path(path))
}

/// File names have no case on macOS and Windows.
fn caseless(path: &Path) -> PathBuf {
    if cfg!(target_os = "linux") {
        path.into()
    } else {
        path.to_string_lossy().to_lowercase().into()
    }
}

/// Such as its environment or its memory.
fn is_of_a_process(real: &Path) -> bool {
    let below = real.strip_prefix("/proc").ok().and_then(|it| it.iter().next());
    below.is_some_and(|name| name.to_string_lossy().parse::<u32>().is_ok())
}

impl OwnFiles {
    pub fn guards(&self, path: &Path, writes: bool) -> bool {
        // `/proc/self/cwd` leads elsewhere for a shell than it does for us.
        path.ancestors().any(|above| is_of_a_process(&real_path(above)))
            || self.guards_real(&real_path(path), writes)
    }

    /// For a path with no link in it.
    pub fn guards_real(&self, path: &Path, writes: bool) -> bool {
        let real = caseless(path);
        let mut open = WRITABLE.iter().chain(READABLE.iter().filter(|_| !writes));
        is_of_a_process(&real)
            || self.guarded.iter().any(|it| real.starts_with(it))
                && !open.any(|folder| real.starts_with(self.home.join(folder)))
    }

    pub fn is_touched_by(&self, mention: &Mention) -> bool {
        let is_touched = |path: &PathBuf| {
            let holds_ours = || {
                let real = comparable(path);
                real.starts_with("/proc") || self.guarded.iter().any(|it| it.starts_with(&real))
            };
            self.guards(path, mention.may_write) || mention.is_deep && holds_ours()
        };
        is_touched(&mention.path)
            || mention.has_glob
                && matches_of(&mention.path).is_none_or(|all| all.iter().any(is_touched))
    }

    /// For text that we cannot parse. It catches a plain mention, not a disguised one.
    pub fn is_named_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let names = self.guarded.iter().map(|path| path.to_string_lossy().to_lowercase());
        let home = self.home.to_string_lossy().to_lowercase();
        let text =
            WRITABLE.iter().fold(text, |text, open| text.replace(&format!("{home}/{open}"), ""));
        names
            .chain([".hermes".to_owned(), "hermes_home".to_owned()])
            .any(|name| text.contains(&name))
    }
}

/// Everything that a glob may match, and more where that is simpler. `None` if it is too much.
fn matches_of(pattern: &Path) -> Option<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for component in pattern.components() {
        let written = component.as_os_str().to_string_lossy().to_lowercase();
        let (Some(first), Some(last)) =
            (written.find(['*', '?', '[']), written.rfind(['*', '?', '[', ']']))
        else {
            found.iter_mut().for_each(|path| path.push(component));
            continue;
        };
        let (start, end) = (&written[..first], &written[last + 1..]);
        let fits = |name: &str| {
            name.starts_with(start)
                && name.ends_with(end)
                && (!name.starts_with('.') || !start.is_empty())
        };
        let below = |folder: &PathBuf| {
            let names =
                fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
            let names =
                names.chain(["..".into()]).filter(|it| fits(&it.to_string_lossy().to_lowercase()));
            let folder = folder.clone();
            names.map(move |name| folder.join(name))
        };
        found = found.iter().flat_map(below).take(MOST_MATCHES + 1).collect();
        if found.len() > MOST_MATCHES {
            return None;
        }
    }
    Some(found)
}
