//! The sandbox of one shell command. A server's sandbox shows only a few paths, whereas this one
//! hides only a few.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::{Confinement, LogError, Problem, SandboxUnavailableReason};

use super::layout::{Access, Layout, ResolvedPath};
use super::{seatbelt, sockets};
use crate::process::SearchPath;

const TMP: &str = "/tmp";
/// Daemons listen here, and keep their state.
const RUN: &str = "/run";
/// The parts of `/run` that programs need: name servers, drives, and NixOS's system.
const NEEDED_FROM_RUN: [&str; 4] =
    ["/etc/resolv.conf", "/run/media", "/run/current-system", "/run/opengl-driver"];

/// Hermes' own files for one command. All of them exist.
pub struct CommandFiles<'a> {
    /// The folder that holds the other files. It is hidden from the command.
    pub state: &'a Path,
    /// The chat's temporary folder.
    pub private: &'a Path,
    /// The command may write to these files, but not replace them.
    pub reports: &'a [PathBuf],
    /// An empty file that is shown in place of a hidden one.
    pub empty: &'a Path,
    /// Shown in place of a hidden file in a repository. It cannot be opened, and is not empty.
    pub locked: &'a Path,
}

/// What a shell puts before a program to run it confined.
pub struct CommandSandbox {
    pub words: Vec<String>,
    /// The seccomp filter, which must be open as descriptor [`Self::FILTER_DESCRIPTOR`].
    pub filter: Vec<u8>,
    /// The temporary folder, as the command sees it.
    pub temporary: Option<PathBuf>,
    /// Whether it sees no processes but its own.
    pub has_own_processes: bool,
}

impl CommandSandbox {
    pub const FILTER_DESCRIPTOR: &str = "9";

    pub fn new(
        confinement: &Confinement,
        files: &CommandFiles<'_>,
        cwd: &Path,
        path: &SearchPath,
    ) -> Result<Self, Problem> {
        let layout = layout(confinement, files, cwd, path);
        let is_isolated = !confinement.shares_system;
        match path {
            #[cfg(target_os = "linux")]
            path if cfg!(target_os = "linux") => {
                let (words, filter) = super::bubblewrap::words(&layout, confinement, cwd, path)?;
                let temporary = is_isolated.then(|| TMP.into());
                Ok(Self { words, filter, temporary, has_own_processes: is_isolated })
            }
            _ if cfg!(target_os = "macos") => Ok(Self {
                words: seatbelt::words(&layout, confinement),
                filter: Vec::new(),
                temporary: is_isolated.then(|| files.private.into()),
                has_own_processes: false,
            }),
            _ => Err(Problem::SandboxUnavailable { lack: SandboxUnavailableReason::System }),
        }
    }
}

fn layout(
    confinement: &Confinement,
    files: &CommandFiles<'_>,
    cwd: &Path,
    path: &SearchPath,
) -> Layout {
    let real = |path: &Path| fs::canonicalize(path).ok();
    let existing = |paths: &[PathBuf]| paths.iter().filter_map(|it| real(it)).collect::<Vec<_>>();
    let [write, read_only, hidden, shown] =
        [&confinement.write, &confinement.read_only, &confinement.hidden, &confinement.shown]
            .map(|it| existing(it));
    let mut layout = Layout::default();
    layout.rules.insert("/".into(), Access::Read);
    let state = real(files.state).unwrap_or_else(|| files.state.into());
    let is_isolated = cfg!(target_os = "linux") && !confinement.shares_system;
    if is_isolated {
        layout.rules.extend(real(Path::new(RUN)).map(|run| (run, Access::Hidden)));
        let search_path: Vec<PathBuf> = std::env::split_paths(path.as_os_str()).collect();
        let needed =
            NEEDED_FROM_RUN.iter().map(Path::new).chain(search_path.iter().map(|it| &**it));
        let needed =
            needed.chain(cwd.starts_with(RUN).then_some(cwd)).filter(|it| it.is_absolute());
        needed.filter_map(ResolvedPath::to).for_each(|resolved| layout.add_readable(resolved));
        // A command that works in `/tmp` itself keeps the real one. Any other gets a private one.
        if !write.iter().chain([&cwd.to_owned()]).any(|it| it == Path::new(TMP)) {
            let needed = write.iter().chain(shown.iter().filter(|it| !it.starts_with(&state)));
            share_temporary(
                &mut layout,
                files.private,
                &state,
                needed.map(|it| &**it).chain([cwd]),
            );
        }
    }
    layout.rules.extend(write.iter().map(|folder| (folder.clone(), Access::Write)));
    for path in read_only {
        if layout.access_at(&path) == Some(Access::Write) {
            layout.restrict(path, Access::Read);
        }
    }
    let sockets = if confinement.shares_system { Default::default() } else { sockets::all() };
    for path in hidden.iter().cloned().chain(sockets).chain([state]) {
        // A path under the real `/tmp` is already hidden by the private one.
        if !layout.is_replaced(&path) {
            // Tools stop at a config that they cannot open, but git would commit an empty file.
            if path.is_file() && layout.shows(&path) {
                let is_in_repository = path.ancestors().any(|it| it.join(".git").exists());
                let placeholder = if is_in_repository { files.locked } else { files.empty };
                layout.sources.insert(path.clone(), placeholder.into());
            }
            layout.hide(path);
        }
    }
    let is_in_hidden =
        |path: &&PathBuf| hidden.iter().any(|it| path.starts_with(it) && *path != it);
    for path in shown.iter().filter(is_in_hidden).filter(|it| !sockets::is_socket(it)) {
        if !layout.shows(path) {
            layout.rules.insert(path.clone(), Access::Read);
        }
    }
    let own = files.reports.iter().map(|it| &**it).chain((!is_isolated).then_some(files.private));
    layout.rules.extend(own.filter_map(real).map(|path| (path, Access::Write)));
    layout
}

/// Mounts the private folder at `/tmp`, and shows in it those entries of the real `/tmp` that
/// contain a `needed` path.
fn share_temporary<'a>(
    layout: &mut Layout,
    private: &Path,
    state: &'a Path,
    needed: impl Iterator<Item = &'a Path>,
) {
    layout.rules.insert(TMP.into(), Access::Write);
    layout.sources.insert(TMP.into(), private.into());
    let top_of = |path: &'a Path| path.strip_prefix(TMP).ok()?.iter().next();
    for name in needed.chain([state]).filter_map(top_of) {
        let outer = Path::new(TMP).join(name);
        let inner = private.join(name);
        // An earlier command may have left a link there, which the mount would follow.
        if inner.is_symlink() {
            fs::remove_file(&inner).log_error("remove a link from a chat's temporary folder");
        }
        let is_from_command = fs::metadata(&inner)
            .is_ok_and(|it| it.is_dir() != outer.is_dir() || it.is_file() && it.len() > 0);
        if !is_from_command && !sockets::is_socket(&outer) {
            layout.rules.insert(outer, Access::Read);
        }
    }
}
