//! Ends our children's process groups if this program dies without doing so itself.
//!
//! A parent-death signal would reach `npx` but not the server that it starts. So a shell waits on
//! a pipe from us, which the system closes however we die. Each line that we write is the whole
//! list of groups. A new child adds its own, after a `+`, before its program runs, so there is no
//! moment at which our death would leave it unknown.

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use hermes_protocol::LogError;
use parking_lot::Mutex;
use rustix::process::{Pid, getpid};

const SCRIPT: &str = r#"
trap '' HUP INT TERM
while read -r line; do
    case $line in +*) groups="$groups ${line#+}" ;; *) groups=$line ;; esac
done
[ -n "$groups" ] || exit 0
for group in $groups; do kill -s TERM -- "-$group"; done
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done
"#;

static WATCHDOG: Mutex<Watchdog> = Mutex::new(Watchdog { groups: Vec::new(), shell: None });

struct Watchdog {
    groups: Vec<Pid>,
    shell: Option<Child>,
}

/// Starts `command` as the leader of a new group, which is watched until [`forget`].
pub fn spawn_watched(
    mut command: tokio::process::Command,
) -> io::Result<(tokio::process::Child, Pid)> {
    // The lock is held throughout, so that no other list overwrites the group that the child adds.
    let mut watchdog = WATCHDOG.lock();
    let pipe = watchdog.pipe()?;
    let announce = move || {
        let mut line = io::Cursor::new([0; 16]);
        writeln!(line, "+{}", getpid().as_raw_nonzero())?;
        rustix::io::write(&pipe, &line.get_ref()[..line.position() as usize])?;
        Ok(())
    };
    // SAFETY: between fork and exec this only formats a number on the stack, and calls `getpid`
    // and `write`. None of that locks or allocates.
    #[expect(unsafe_code, reason = "only the child knows its id before its program runs")]
    unsafe {
        command.pre_exec(announce);
    }
    let started = command.process_group(0).spawn().and_then(|leader| {
        let id = leader.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok((leader, id.ok_or_else(|| io::Error::other("it has no process id"))?))
    });
    match &started {
        Ok((_, group)) => watchdog.groups.push(*group),
        // A child whose program could not be run has added itself all the same.
        Err(_) => drop(watchdog.send_groups().log_error("update the watchdog")),
    }
    started
}

pub fn forget(group: Pid) {
    let mut watchdog = WATCHDOG.lock();
    watchdog.groups.retain(|watched| *watched != group);
    watchdog.send_groups().log_error("update the watchdog");
}

impl Watchdog {
    /// A pipe to a running watchdog that has the current list of groups.
    fn pipe(&mut self) -> io::Result<OwnedFd> {
        self.send_groups()?;
        let stdin = self.shell.as_ref().and_then(|shell| shell.stdin.as_ref());
        stdin.ok_or(io::ErrorKind::BrokenPipe)?.as_fd().try_clone_to_owned()
    }

    fn send_groups(&mut self) -> io::Result<()> {
        let ids: Vec<String> =
            self.groups.iter().map(|group| group.as_raw_nonzero().to_string()).collect();
        let line = ids.join(" ") + "\n";
        if let Some(shell) = &mut self.shell {
            if write_line(shell, &line).is_ok() {
                return Ok(());
            }
            // Somebody killed it; reap it and start another.
            let _ = shell.wait();
        }
        write_line(self.shell.insert(start_shell()?), &line)
    }
}

fn write_line(shell: &mut Child, line: &str) -> io::Result<()> {
    shell.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(line.as_bytes())
}

fn start_shell() -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", SCRIPT, "hermes-watchdog"])
        .env_clear()
        .envs(crate::appimage::user_path().map(|path| ("PATH", path)))
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        // It has its own group, so that a signal to our group does not end it.
        .process_group(0)
        .spawn()
}
