//! PowerShell on this machine. Each command is one child process, so it needs no supervisor.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use async_trait::async_trait;
use hermes_platform::process::{Child, Pipes, Program, SearchPath};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;

use crate::backend::{Backend, Client, Shell, words};
use crate::job::{Job, JobResult, Progress, feed};
use crate::plain_text::PlainText;
use crate::run::Exports;

/// How long to wait for the last output, when a leftover process keeps the pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);
/// The default policy of Windows refuses `npm`, which is a script there. Group Policy still wins.
const FLAGS: [&str; 6] =
    ["-NoLogo", "-NoProfile", "-InputFormat", "None", "-ExecutionPolicy", "RemoteSigned"];
const VARIABLES: [(&str, &str); 9] = [
    ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
    ("POWERSHELL_UPDATECHECK", "Off"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("PYTHONUNBUFFERED", "1"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("EDITOR", "false"),
    ("VISUAL", "false"),
];

#[derive(Clone)]
pub struct PowerShell(Client);

/// The finished commands of a chat. `Start-Process` leaves a program that holds none of our pipes,
/// and dropping its command would end it.
pub type Finished = Arc<Mutex<Vec<Child>>>;

pub struct PowerShellJob<'a> {
    pub command: &'a str,
    pub folder: &'a str,
    pub exports: Exports,
    pub has_input: bool,
    pub finished: Finished,
}

impl PowerShell {
    /// PowerShell 7 if it is installed, and else the one that comes with Windows.
    pub fn find(env: &[(String, String)], path: &SearchPath) -> Option<Self> {
        let under = |variable, file| {
            Some(PathBuf::from(env::var_os(variable)?).join(file).display().to_string())
        };
        let names = [
            // A `pwsh.cmd` could not be handed a script of several lines.
            Some(format!("pwsh{}", env::consts::EXE_SUFFIX)),
            under("ProgramFiles", r"PowerShell\7\pwsh.exe"),
            under("SystemRoot", r"System32\WindowsPowerShell\v1.0\powershell.exe"),
        ];
        let names: Vec<&str> = names.iter().flatten().map(String::as_str).collect();
        Client::find(&names, env, path).map(Self)
    }

    /// Follows "Run a" in the tool's description.
    pub fn description(&self) -> &'static str {
        match self.0.program.ends_with("powershell.exe") {
            true => "Windows PowerShell 5.1 command (not bash; no `&&` or `||`)",
            false => "PowerShell 7 command (not bash)",
        }
    }

    /// `sink` gets what it prints, as plain text.
    pub fn start(
        &self,
        job: PowerShellJob<'_>,
        sink: impl Fn(&str) + Send + Sync + 'static,
    ) -> Job {
        let (started, progress, written) = Job::new();
        if !job.has_input {
            started.close_input();
        }
        let spawned = match Path::new(job.folder).is_dir() {
            true => self.spawn(&job).map_err(|error| JobResult::Broken(error.to_string())),
            false => Err(JobResult::NoFolder),
        };
        let finished = job.finished;
        tokio::spawn(async move {
            match spawned {
                Err(result) => progress.settle(result),
                Ok((mut child, Pipes { stdin, stdout, stderr }, files)) => {
                    progress.begun.cancel();
                    tokio::spawn(feed(Box::new(stdin), written));
                    let printing = async {
                        tokio::join!(biased; print(stdout, &sink), print(stderr, &sink));
                    };
                    let following = follow(&mut child, printing, files, &progress);
                    match progress.ending.run_until_cancelled(following).await {
                        Some(()) if cfg!(windows) => finished.lock().push(child),
                        Some(()) => {}
                        None => child.interrupt().await,
                    }
                    progress.settle(JobResult::Ended);
                }
            }
            progress.gone.cancel();
        });
        started
    }

    fn spawn(&self, job: &PowerShellJob<'_>) -> io::Result<(Child, Pipes, TempDir)> {
        let mut files = tempfile::Builder::new();
        #[cfg(unix)]
        files.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let files = files.prefix(".hermes-").tempdir()?;
        fs::write(files.path().join("command"), job.command)?;
        let Client { program, env, path } = &self.0;
        // PowerShell does not take the verbatim form of a path.
        let is_on_drive = |rest: &&str| rest.get(1..2) == Some(":");
        let folder = job.folder.strip_prefix(r"\\?\").filter(is_on_drive).unwrap_or(job.folder);
        let mut env = env.clone();
        env.extend(VARIABLES.map(|(name, value)| (name.to_owned(), value.to_owned())));
        env.push(("HERMES_JOB".to_owned(), files.path().display().to_string()));
        env.push(("hermes_folder".to_owned(), folder.to_owned()));
        // The script sets them, so that none can change how PowerShell itself starts.
        env.extend(job.exports.iter().map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_deref().unwrap_or_default());
            (format!("hermes_set_{name}"), format!("={value}"))
        }));
        let mut args = Vec::from(FLAGS.map(String::from));
        args.extend((!job.has_input).then(|| "-NonInteractive".to_owned()));
        // With `-EncodedCommand`, errors would come as XML.
        args.extend(words!["-Command", include_str!("scripts/command.ps1")]);
        let command = &program.to_string_lossy();
        let program = Program { command, args: &args, env: &env, cwd: Path::new(folder) };
        let started = Child::start(&program, path);
        let (child, pipes) = started.map_err(|problem| io::Error::other(problem.to_string()))?;
        Ok((child, pipes, files))
    }
}

/// Settles the result, and returns once nothing holds the pipes open any more.
async fn follow(
    child: &mut Child,
    printing: impl Future<Output = ()>,
    files: TempDir,
    progress: &Progress,
) {
    let mut printing = std::pin::pin!(printing);
    let (code, has_leftovers) = tokio::select! {
        () = &mut printing => (child.exited().await, false),
        code = child.exited() => (code, timeout(DRAIN_TIMEOUT, &mut printing).await.is_err()),
    };
    let [before, after] = ["first", "second"].map(|name| fs::read(files.path().join(name)));
    drop(files);
    progress.settle(match (code, before) {
        (Some(code), Ok(before)) => {
            JobResult::Exited { code, files: [before, after.unwrap_or_default()], has_leftovers }
        }
        (None, _) => JobResult::Ended,
        (_, Err(_)) => JobResult::Broken("PowerShell ended before it ran the command".to_owned()),
    });
    if has_leftovers {
        printing.await;
    }
}

async fn print(mut pipe: impl AsyncRead + Unpin, sink: &impl Fn(&str)) {
    let mut plain = PlainText::default();
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(size @ 1..) = pipe.read(&mut buffer).await {
        sink(&plain.feed(&buffer[..size]));
        // A flood of output must not delay a Stop or a timeout.
        tokio::task::yield_now().await;
    }
}

#[async_trait]
impl Backend for PowerShell {
    async fn shell(&self) -> Result<Shell, String> {
        Err("PowerShell runs no `sh` scripts".to_owned())
    }

    /// It fails where a policy allows PowerShell only its constrained language.
    async fn check(&self) -> Result<(), String> {
        let command = words!["-NonInteractive", "-Command", "$null = [Text.UTF8Encoding]::new()"];
        self.0.check(&[FLAGS.map(String::from).into(), command].concat()).await
    }
}
