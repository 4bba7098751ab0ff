//! Starts child processes, and ends them with all their descendants.
//!
//! On Unix each child leads a process group, and a watchdog ends the groups if this program dies.
//! On Windows each child is in a job that closes with this program.

mod command;
mod detached;
mod environment;
mod opener;
mod program;
mod sandbox;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod watchdog;
#[cfg(windows)]
mod windows;

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use hermes_protocol::Problem;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

pub use command::{run_to_end, run_to_end_in};
pub use detached::{leave_terminal, start_detached};
pub use environment::SearchPath;
pub use opener::open_with_system;
pub use program::{RUNTIMES_FOLDER, installed_runtimes, may_download};
pub use sandbox::{Checkout, CommandFiles, CommandSandbox, Download, Sandbox, mount_points};
#[cfg(unix)]
use unix::Group;
#[cfg(windows)]
use windows::Group;

/// How long a child has to exit after its stdin is closed, and again after SIGTERM.
const EXIT_TIMEOUT: Duration = Duration::from_millis(1000);

pub struct Program<'a> {
    pub command: &'a str,
    pub args: &'a [String],
    /// These are added to a minimal environment; nothing else is inherited.
    pub env: &'a [(String, String)],
    pub cwd: &'a Path,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

/// A running child. Dropping it kills the child and its descendants at once.
pub struct Child {
    group: Group,
}

impl Child {
    pub fn start(program: &Program<'_>, path: &SearchPath) -> Result<(Self, Pipes), Problem> {
        Self::start_in(None, program, path)
    }

    pub fn start_in(
        sandbox: Option<&Sandbox>,
        program: &Program<'_>,
        path: &SearchPath,
    ) -> Result<(Self, Pipes), Problem> {
        Self::spawn(Self::command(sandbox, program, path)?, program)
    }

    /// Starts the shell of a [`CommandSandbox`] that has the network. The shell and its descendants
    /// cannot reach other programs' abstract sockets, such as the display's.
    pub fn start_scoped(
        program: &Program<'_>,
        path: &SearchPath,
    ) -> Result<(Self, Pipes), Problem> {
        Self::spawn(sandbox::scoped(Self::command(None, program, path)?), program)
    }

    fn command(
        sandbox: Option<&Sandbox>,
        program: &Program<'_>,
        path: &SearchPath,
    ) -> Result<Command, Problem> {
        if !program.cwd.is_dir() {
            return Err(Problem::FolderMissing { path: program.cwd.display().to_string() });
        }
        let env = environment::for_child(program, path);
        let executable =
            program::find(program.command, &environment::path_variable(&env), program.cwd)?;

        Ok(match sandbox {
            Some(sandbox) => sandbox.command(&executable, program, env, path)?,
            None => {
                let mut command = Command::new(executable);
                command.args(program.args).env_clear().envs(env).current_dir(program.cwd);
                command
            }
        })
    }

    fn spawn(mut command: Command, program: &Program<'_>) -> Result<(Self, Pipes), Problem> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (group, pipes) = Group::spawn(command).map_err(|error| Problem::ProgramFailed {
            program: program.command.to_owned(),
            detail: error.to_string(),
        })?;
        Ok((Self { group }, pipes))
    }

    /// Waits for the child itself. The exit code is `None` when a signal ended it.
    pub async fn exited(&mut self) -> Option<i32> {
        self.group.wait().await.ok().and_then(|status| status.code())
    }

    /// Ends the child and its descendants, gently first. Close its stdin before calling this.
    pub async fn end(mut self) {
        let _ = timeout(EXIT_TIMEOUT, self.exited()).await;
        self.group.end(EXIT_TIMEOUT).await;
    }

    /// Ends a child without first waiting for it to notice that its stdin is closed.
    pub async fn interrupt(mut self) {
        self.group.end(EXIT_TIMEOUT).await;
    }
}

/// Each child takes three pipes, and macOS lets a program open only 256 files unless it asks.
pub fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use hermes_protocol::LogError;
        use rustix::process::{Resource, getrlimit, setrlimit};
        // macOS refuses more, even when its hard limit is "unlimited".
        const WANTED: u64 = 10_240;
        let mut limit = getrlimit(Resource::Nofile);
        if limit.current.is_some_and(|current| current < WANTED) {
            limit.current = Some(limit.maximum.map_or(WANTED, |maximum| maximum.min(WANTED)));
            setrlimit(Resource::Nofile, limit).log_error("raise the limit on open files");
        }
    }
}

fn require_pipes(
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
) -> std::io::Result<Pipes> {
    match (stdin, stdout, stderr) {
        (Some(stdin), Some(stdout), Some(stderr)) => Ok(Pipes { stdin, stdout, stderr }),
        _ => Err(std::io::Error::other("its pipes are missing")),
    }
}
