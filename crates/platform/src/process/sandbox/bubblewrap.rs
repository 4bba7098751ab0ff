//! The sandbox on Linux.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use hermes_protocol::{Confinement, Problem, SandboxUnavailableReason};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use tokio::process::Command;

use super::layout::{Access, Layout};
use super::{CommandSandbox, ConfinedLaunch, landlock, seccomp};
use crate::process::SearchPath;

/// A new session keeps the child from typing into our terminal. It also takes the child out of our
/// process group, so the child is made to die with `bwrap`, which stays in the group.
const ALWAYS: &[&str] =
    &["--unshare-all", "--new-session", "--die-with-parent", "--cap-drop", "ALL"];

/// `bwrap` itself runs unconfined, so it gets none of the entry's variables, such as `LD_PRELOAD`.
/// They reach it through a file in memory, which also keeps them off the command line.
pub fn command(confined: &ConfinedLaunch<'_>, path: &SearchPath) -> Result<Command, Problem> {
    let (bwrap, filter) = program_and_filter(&confined.layout, confined.network, path)?;
    let failed = |error: io::Error| Problem::SandboxFailed { detail: error.to_string() };
    let mut options = Options(ALWAYS.iter().map(OsStr::new).collect());
    options.0.extend(confined.network.then_some(OsStr::new("--share-net")));
    options.add_layout(&confined.layout, &confined.cwd, false, false);
    confined.env.iter().for_each(|(name, value)| options.add("--setenv", [name, value]));
    let options = options.bytes().map_err(failed)?;
    let files = [in_memory(&options).map_err(failed)?, in_memory(&filter).map_err(failed)?];

    let mut command = Command::new(bwrap);
    let [options, filter] = files.each_ref().map(|file| file.as_raw_fd().to_string());
    command.args(["--args", &options, "--seccomp", &filter, "--"]);
    command.arg(confined.executable).args(confined.args).env_clear().current_dir("/");
    let hand_over =
        move || files.iter().try_for_each(|file| Ok(fcntl_setfd(file, FdFlags::empty())?));
    // SAFETY: between fork and exec this only calls `fcntl`, which neither locks nor allocates.
    #[expect(unsafe_code, reason = "no other child may inherit these files")]
    unsafe {
        command.pre_exec(hand_over);
    }
    Ok(if confined.network { landlock::scoped(command) } else { command })
}

/// The `bwrap` command line and the filter for a shell command. The command stays in its job's
/// process group, which already has its own session, so it is ended like any other.
pub fn words(
    layout: &Layout,
    Confinement { network, shares_system, .. }: &Confinement,
    cwd: &Path,
    path: &SearchPath,
) -> Result<(Vec<String>, Vec<u8>), Problem> {
    // If the command may write everywhere, no `bwrap` is safer than another.
    let unwritable = Layout::default();
    let judged = if *shares_system { &unwritable } else { layout };
    let (bwrap, filter) = program_and_filter(judged, *network && !shares_system, path)?;
    let mut options = Options(vec![bwrap.as_os_str()]);
    options.add("--cap-drop", ["ALL"]);
    options.add("--seccomp", [CommandSandbox::FILTER_DESCRIPTOR]);
    let flags: &[&str] = match (shares_system, network) {
        (true, _) => &["--unshare-user"],
        (_, true) => &["--unshare-all", "--share-net"],
        _ => &["--unshare-all"],
    };
    options.0.extend(flags.iter().map(OsStr::new));
    options.add_layout(layout, cwd, *shares_system, true);
    let word = |word: &&OsStr| {
        let detail = || format!("{} is not UTF-8", word.display());
        word.to_str().map(str::to_owned).ok_or_else(|| Problem::SandboxFailed { detail: detail() })
    };
    Ok((options.0.iter().chain([&OsStr::new("--")]).map(word).collect::<Result<_, _>>()?, filter))
}

fn program_and_filter(
    layout: &Layout,
    shares_network: bool,
    path: &SearchPath,
) -> Result<(PathBuf, Vec<u8>), Problem> {
    let unavailable = |lack| Problem::SandboxUnavailable { lack };
    let bwrap = find(path, layout).ok_or(unavailable(SandboxUnavailableReason::Bubblewrap))?;
    let filter = seccomp::filter(shares_network && !landlock::is_available());
    Ok((bwrap, filter.ok_or(unavailable(SandboxUnavailableReason::System))?))
}

/// Finds `bwrap`, skipping any that the child could have written.
fn find(path: &SearchPath, layout: &Layout) -> Option<PathBuf> {
    let found = which::which_in_all("bwrap", Some(path.as_os_str()), "/").ok()?;
    found.filter_map(|file| file.canonicalize().ok().zip(Some(file))).find_map(|(real, file)| {
        let is_writable =
            |it: &Path| layout.access_at(it) == Some(Access::Write) && !layout.is_replaced(it);
        (!is_writable(&real) && !is_writable(&file)).then_some(real)
    })
}

fn in_memory(bytes: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("sandbox", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes).and_then(|()| file.rewind()).map(|()| file)
}

struct Options<'a>(Vec<&'a OsStr>);

impl<'a> Options<'a> {
    fn add<T: AsRef<OsStr> + ?Sized + 'a>(
        &mut self,
        option: &'a str,
        values: impl IntoIterator<Item = &'a T>,
    ) {
        self.0.push(option.as_ref());
        self.0.extend(values.into_iter().map(AsRef::as_ref));
    }

    /// With `is_locked`, a hidden folder cannot be listed. Otherwise it looks empty.
    fn add_layout(
        &mut self,
        layout: &'a Layout,
        cwd: &'a Path,
        shares_devices: bool,
        is_locked: bool,
    ) {
        let mut sealed = Vec::new();
        for (path, access) in &layout.rules {
            let source = layout.sources.get(path);
            match access {
                Access::Read => self.add("--ro-bind", [path, path]),
                Access::Write => self.add("--bind", [source.unwrap_or(path), path]),
                Access::Scratch => self.add("--tmpfs", [path]),
                Access::Hidden if path.is_dir() => {
                    let mut inside = layout.rules.keys().chain(layout.links.keys());
                    let has_visible_child = inside.any(|it| it != path && it.starts_with(path));
                    if is_locked {
                        self.add("--perms", [if has_visible_child { "0111" } else { "0000" }]);
                    }
                    self.add("--tmpfs", [path]);
                    sealed.push(path.as_path());
                }
                Access::Hidden => {
                    self.add("--ro-bind", [source.map_or(Path::new("/dev/null"), |it| it), path]);
                }
            }
        }
        if shares_devices {
            self.add("--dev-bind", ["/dev", "/dev"]);
        } else {
            self.add("--proc", ["/proc"]);
            self.add("--dev", ["/dev"]);
        }
        for (link, target) in layout.links.iter().filter(|(link, _)| !layout.shows(link)) {
            self.add("--symlink", [target, link]);
        }
        if !layout.shows(cwd) {
            self.add("--dir", [cwd]);
        }
        // A write outside the allowed paths must fail, rather than be silently lost.
        sealed.extend(Some(Path::new("/")).filter(|root| !layout.shows(root)));
        sealed.into_iter().for_each(|path| self.add("--remount-ro", [path]));
        self.add("--chdir", [cwd]);
    }

    /// A NUL ends each word, so one inside a value would begin an option of its own.
    fn bytes(&self) -> io::Result<Vec<u8>> {
        let words = self.0.iter().map(|word| word.as_encoded_bytes());
        match words.clone().any(|word| word.contains(&0)) {
            true => Err(io::Error::other("a variable holds a NUL character")),
            false => Ok(words.flat_map(|word| word.iter().copied().chain([0])).collect()),
        }
    }
}
