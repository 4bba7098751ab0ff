//! The paths that no tool touches unasked: credential stores, Hermes' own files and denied paths.
//! They are known by the identity of their files, so a link or a mount gives no way around.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_shell::Mention;

use crate::deny::PathRule;
use crate::disk::{glob_matches, is_within};
use crate::{Disk, FileId, credentials};

/// What the tools themselves put in Hermes' home, and what they are meant to read there.
const WRITABLE: [&str; 2] = ["workspace", "cache/media"];
const READABLE: [&str; 2] = ["skills", "memories"];
/// The folders of Hermes' home that hold keys. Others are large, and may share files with a cache.
const WITH_KEYS: [&str; 3] = ["sign-ins", "mcp-tokens", "profiles"];
/// How many of a store's files are known by identity, nearest its top first.
const MAX_FILES_PER_STORE: usize = 300;
/// Their files share hard links by design, and anybody can read them.
const PUBLIC_STORES: [&str; 2] = ["/nix/store", "/gnu/store"];

/// Says whether a real path must be skipped. It is quick enough for each entry of a walk.
pub type PathFilter = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

/// Where things are on this machine.
#[derive(Debug, Clone, Default)]
pub struct SystemPaths {
    pub user_home: PathBuf,
    pub hermes_home: PathBuf,
    /// The folder that holds every profile.
    pub hermes_root: PathBuf,
    /// The environment, in which some variables move a credential store.
    pub variables: Vec<(String, OsString)>,
}

/// From the mildest to the strictest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// A process's folder in `/proc`, with its environment and its memory.
    Process,
    Credentials {
        store: PathBuf,
    },
    Own,
    Denied {
        rule: String,
    },
}

pub struct Guards {
    pub(crate) disk: Arc<dyn Disk>,
    /// These two are real paths.
    pub(crate) user_home: PathBuf,
    pub(crate) folder: PathBuf,
    pub(crate) hermes_home: PathBuf,
    /// Every name under which a guarded file or folder is known to exist.
    roots: Vec<(PathBuf, Guard)>,
    /// Guarded paths that do not exist yet.
    missing: Vec<(PathBuf, Guard)>,
    by_id: HashMap<FileId, Guard>,
    /// Guarded files that have other names too, which may be anywhere.
    hard_linked: Vec<PathBuf>,
    rules: Vec<PathRule>,
    /// The folders of Hermes' home that are not guarded, each with whether it may also be written.
    open: Vec<(PathBuf, bool)>,
}

impl Guards {
    /// `folder` is the chat's working folder, from which a relative rule starts.
    pub fn new(
        disk: Arc<dyn Disk>,
        places: &SystemPaths,
        folder: &Path,
        denied: &[String],
    ) -> Self {
        let [user_home, folder, hermes_home] =
            [&*places.user_home, folder, &places.hermes_home].map(|it| disk.real_path(it));
        let rule = |written: &String| PathRule::new(written, &*disk, &user_home, &folder);
        let rules: Vec<PathRule> = denied.iter().map(rule).collect();
        let open = |names: [&str; 2], is_writable| {
            names.map(|name| {
                (name.split('/').fold(hermes_home.clone(), |it, name| it.join(name)), is_writable)
            })
        };
        let open = [open(WRITABLE, true), open(READABLE, false)].concat();

        let places = SystemPaths { user_home: user_home.clone(), ..places.clone() };
        let own = [&places.hermes_root, &hermes_home].map(PathBuf::clone).into_iter();
        // Either file may be a link into a folder of dotfiles.
        let own = own.chain(["config.yaml", ".env"].map(|name| hermes_home.join(name)));
        let stores = credentials::stores(&places).into_iter();
        let plain = rules.iter().filter_map(|rule| {
            Some((rule.plain_path()?.to_owned(), Guard::Denied { rule: rule.written.clone() }))
        });
        let named: Vec<(PathBuf, Guard)> = stores
            .map(|store| (store.clone(), Guard::Credentials { store }))
            .chain(own.chain([user_home.join(".hermes")]).map(|path| (path, Guard::Own)))
            .chain(plain)
            .collect();
        let (roots, missing, by_id, hard_linked) = Default::default();
        let mut guards = Self {
            disk,
            user_home,
            folder,
            hermes_home,
            roots,
            missing,
            by_id,
            hard_linked,
            rules,
            open,
        };
        named.into_iter().for_each(|(path, guard)| guards.add(path, guard));
        guards.add_aliases();
        guards
    }

    fn add(&mut self, path: PathBuf, guard: Guard) {
        if self.disk.stat(&path).is_none() {
            return self.missing.push((path, guard));
        }
        let root = self.disk.real_path(&path);
        // A variable may point a program at the home folder itself, which must not become guarded.
        if matches!(guard, Guard::Credentials { .. }) && is_within(&self.user_home, &root) {
            return;
        }
        let is_known = |(known, its): &(PathBuf, Guard)| is_within(&root, known) && *its == guard;
        if self.roots.iter().any(is_known) {
            return;
        }
        self.roots.push((root.clone(), guard.clone()));
        let mut waiting = VecDeque::from([root]);
        let mut files_left = MAX_FILES_PER_STORE;
        while let Some(path) = waiting.pop_front() {
            let Some(stat) = self.disk.stat(&path) else { continue };
            let known = self.by_id.entry(stat.id).or_insert_with(|| guard.clone());
            *known = known.clone().max(guard.clone());
            if !stat.is_folder {
                let is_public = PUBLIC_STORES.iter().any(|store| path.starts_with(store));
                self.hard_linked.extend((stat.names > 1 && !is_public).then_some(path));
                continue;
            }
            for (name, is_link) in self.disk.list(&path, files_left) {
                files_left -= 1;
                let is_wanted = || {
                    WITH_KEYS.iter().any(|it| *it == name)
                        || path.ends_with("profiles")
                        || self.disk.stat(&path.join(&name)).is_some_and(|it| !it.is_folder)
                };
                if guard == Guard::Own && (is_link || !is_wanted()) {
                    continue;
                }
                if !is_link {
                    waiting.push_back(path.join(name));
                    continue;
                }
                // The key itself may lie in a folder of dotfiles.
                let target = self.disk.real_path(&path.join(name));
                let is_file = self.disk.stat(&target).is_some_and(|it| !it.is_folder);
                let is_of_system = ["/dev", "/usr", "/bin"].iter().any(|it| target.starts_with(it));
                if is_file && !is_of_system {
                    self.roots.push((target.clone(), guard.clone()));
                    waiting.push_back(target);
                }
            }
        }
    }

    /// A mount, or a macOS firmlink, shows a guarded path or a folder above it in another place.
    fn add_aliases(&mut self) {
        let id_of = |path: &Path| Some(self.disk.stat(path)?.id);
        let mut above: HashMap<&Path, Option<FileId>> = HashMap::new();
        for (root, _) in &self.roots {
            for folder in root.ancestors() {
                above.entry(folder).or_insert_with(|| id_of(folder));
            }
        }
        let mut others = Vec::new();
        let places = self.disk.mount_points().into_iter();
        for place in places.chain(self.folder.ancestors().map(Path::to_owned)) {
            let Some(id) = id_of(&place) else { continue };
            others.extend(self.by_id.get(&id).map(|guard| (place.clone(), guard.clone())));
            for (same, _) in above.iter().filter(|(path, its)| **its == Some(id) && **path != place)
            {
                for (root, guard) in &self.roots {
                    let Ok(rest) = root.strip_prefix(same) else { continue };
                    let other: PathBuf = place.components().chain(rest.components()).collect();
                    others.extend((id_of(&other) == id_of(root)).then(|| (other, guard.clone())));
                }
            }
        }
        for (other, guard) in others {
            if !self.roots.iter().any(|(root, _)| is_within(&other, root)) {
                self.roots.push((other, guard));
            }
        }
    }

    /// What guards an absolute path of this machine, however it is spelled.
    pub fn guard(&self, path: &Path, writes: bool) -> Option<Guard> {
        let real = self.disk.real_path(path);
        // `/proc/self/cwd` leads elsewhere for another process than it does for us.
        let is_of_a_process = |above: &Path| is_in_proc(&self.disk.real_path(above));
        let of_process = path.ancestors().any(is_of_a_process).then_some(Guard::Process);
        let is_open = self.is_open(&real, writes);
        let by_id = real.ancestors().filter_map(|it| self.by_id.get(&self.disk.stat(it)?.id));
        // A hard link in an open folder is still the guarded file.
        let itself = self.disk.stat(&real).and_then(|it| self.by_id.get(&it.id));
        let by_name = self.roots.iter().chain(&self.missing);
        let by_name = by_name.filter(|(root, _)| is_within(&real, root)).map(|(_, guard)| guard);
        let found = by_id.chain(by_name).filter(|guard| !is_open || **guard != Guard::Own);
        let denied = self.denied(&real).or_else(|| self.denied(path));
        // Windows sends the user's login to any share that is opened.
        let login =
            self.disk.is_on_other_share(&real).then(|| Guard::Credentials { store: real.clone() });
        found.chain(itself).cloned().chain(of_process).chain(denied).chain(login).max()
    }

    /// For a path on another machine, where only its names are known.
    pub fn guard_elsewhere(&self, path: &Path) -> Option<Guard> {
        let is_store = credentials::is_named_like_store(path);
        self.denied(path).or_else(|| is_store.then(|| Guard::Credentials { store: path.into() }))
    }

    fn denied(&self, path: &Path) -> Option<Guard> {
        let rule = self.rules.iter().find(|rule| rule.covers(path))?;
        Some(Guard::Denied { rule: rule.written.clone() })
    }

    fn is_open(&self, real: &Path, writes: bool) -> bool {
        self.open.iter().any(|(it, is_writable)| (*is_writable || !writes) && is_within(real, it))
    }

    /// The guards of what lies below `folder`.
    pub(crate) fn guards_below(&self, folder: &Path) -> Vec<Guard> {
        let real = self.disk.real_path(folder);
        if !self.disk.stat(&real).is_some_and(|it| it.is_folder) {
            return Vec::new();
        }
        let roots = self.roots.iter().filter(|(root, _)| is_within(root, &real));
        let rules = self.rules.iter().filter(|rule| rule.may_reach_into(&real));
        let holds_a_match = |rule: &&PathRule| {
            rule.matches(&*self.disk, std::slice::from_ref(&real))
                .is_none_or(|all| all.iter().any(|it| is_within(it, &real)))
        };
        let denied =
            rules.filter(holds_a_match).map(|it| Guard::Denied { rule: it.written.clone() });
        let processes = real.starts_with("/proc").then_some(Guard::Process);
        roots.map(|(_, guard)| guard.clone()).chain(denied).chain(processes).collect()
    }

    /// The paths that a command's word stands for. `None` if a glob matches too many.
    pub(crate) fn paths_of(&self, mention: &Mention) -> Option<Vec<PathBuf>> {
        let matches = match mention.has_glob {
            true => glob_matches(&*self.disk, &mention.path)?,
            false => Vec::new(),
        };
        Some([vec![mention.path.clone()], matches].concat())
    }

    /// For text that we cannot parse. It catches a plain mention, not a disguised one.
    pub(crate) fn named_in(&self, text: &str) -> Option<Guard> {
        let lower = |path: &Path| path.to_string_lossy().to_lowercase().replace('\\', "/");
        let text = text.to_lowercase().replace('\\', "/");
        let writable = self.open.iter().filter(|(_, is_writable)| *is_writable);
        let text = writable.fold(text, |text, (open, _)| text.replace(&lower(open), ""));
        let is_named = |(root, _): &&(PathBuf, Guard)| {
            let from_home = root.strip_prefix(&self.user_home).ok();
            text.contains(&lower(root))
                || from_home.is_some_and(|it| text.contains(&format!("/{}", lower(it))))
        };
        let is_own = text.contains(".hermes") || text.contains("hermes_home");
        let found = self.roots.iter().filter(is_named).map(|(_, guard)| guard.clone());
        found.chain(is_own.then_some(Guard::Own)).max()
    }

    /// What a confined command must not see, each with its guard. The error says why not all of it
    /// can be found.
    pub fn hidden(&self, searched: &[PathBuf]) -> Result<Vec<(PathBuf, Guard)>, String> {
        if let Some(file) = self.hard_linked.first() {
            let file = file.display();
            return Err(format!("{file} has another name, a hard link, which cannot be hidden"));
        }
        let mut hidden = self.roots.clone();
        for rule in &self.rules {
            let written = &rule.written;
            let too_wide =
                || format!("the deny rule `{written}` covers too many folders to search");
            let guard = Guard::Denied { rule: written.clone() };
            let matches = rule.matches(&*self.disk, searched).ok_or_else(too_wide)?;
            hidden.extend(matches.into_iter().map(|path| (path, guard.clone())));
        }
        Ok(hidden)
    }

    pub(crate) fn hides_files_in_folder(&self) -> bool {
        self.guards_below(&self.folder).iter().any(|guard| *guard != Guard::Own)
    }

    /// The folders of Hermes' home that commands may read.
    pub(crate) fn open_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.open.iter().map(|(folder, _)| folder)
    }

    pub fn into_filter(self) -> PathFilter {
        Arc::new(move |path| {
            let is_under = |(root, guard): &(PathBuf, Guard)| {
                is_within(path, root) && (*guard != Guard::Own || !self.is_open(path, false))
            };
            let is_linked =
                || self.disk.stat(path).is_some_and(|it| self.by_id.contains_key(&it.id));
            self.roots.iter().any(is_under)
                || is_in_proc(path)
                || self.rules.iter().any(|rule| rule.covers(path))
                || !self.hard_linked.is_empty() && is_linked()
        })
    }
}

/// Such as a process's environment or its memory.
fn is_in_proc(real: &Path) -> bool {
    let below = real.as_os_str().as_encoded_bytes().strip_prefix(b"/proc/");
    below.and_then(|it| it.first()).is_some_and(u8::is_ascii_digit)
}
