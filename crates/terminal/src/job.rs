//! One program on a machine, with all the processes that it starts.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{SetOnce, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::backend::{Reader, Shell, Writer, summary};
use crate::machine::{Machine, MachinePaths};
use crate::marks::MarkSplitter;
use crate::program::{Program, random_id};
use crate::sudo::PasswordRequest;

/// How long a job gets to exit after it is told to.
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REPORT_PART_BYTES: usize = 1_000_000;
const MAX_QUEUED_WRITES: usize = 16;

/// Dropping it ends the program and everything that the program left running.
pub struct Job {
    progress: Arc<Progress>,
    input: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
}

pub enum JobResult {
    /// `files` are the job's `.first` and `.second`.
    Exited {
        code: i32,
        files: [Vec<u8>; 2],
        has_leftovers: bool,
    },
    /// It was killed by [`Job::end`].
    Ended,
    NoFolder,
    Broken(String),
}

/// What a job shares with the task that runs it.
#[derive(Default)]
pub struct Progress {
    result: SetOnce<JobResult>,
    pub begun: CancellationToken,
    pub ending: CancellationToken,
    pub gone: CancellationToken,
}

/// What a job runs.
pub struct JobSpec {
    id: String,
    /// Defines the function `hermes_run` of `job.sh`.
    pub run: Program,
    /// The program of a shell that `run` starts, which reads it before any other input.
    pub inner: Option<Program>,
    /// Whether it is kept from other programs' abstract sockets.
    pub is_scoped: bool,
}

impl JobSpec {
    pub fn new(run: Program) -> Self {
        Self { id: random_id(), run, inner: None, is_scoped: false }
    }

    /// The path prefix of the job's own files.
    pub fn path_in(&self, paths: &MachinePaths) -> String {
        format!("{}/{}", paths.scratch, self.id)
    }
}

impl Job {
    /// Also returns what its task reports to, and the input that the task must hand on.
    pub fn new() -> (Self, Arc<Progress>, mpsc::Receiver<Vec<u8>>) {
        let (input, written) = mpsc::channel(MAX_QUEUED_WRITES);
        let progress = Arc::new(Progress::default());
        (Self { progress: progress.clone(), input: Mutex::new(Some(input)) }, progress, written)
    }

    /// `sink` gets what it prints.
    pub fn start(
        machine: Arc<Machine>,
        paths: &MachinePaths,
        folder: &str,
        spec: JobSpec,
        sink: impl FnMut(&[u8]) + Send + 'static,
    ) -> (Self, mpsc::UnboundedReceiver<PasswordRequest>) {
        let path = spec.path_in(paths);
        let mark = MarkSplitter::new_mark();
        let JobSpec { id, run, inner, is_scoped } = spec;
        let program = run
            .set("hermes_mark", &mark)
            .set("hermes_dir", &paths.scratch)
            .set("hermes_folder", folder)
            .set("HERMES_JOB", path)
            .code(include_str!("scripts/job.sh"));
        let (job, progress, written) = Self::new();
        let _ =
            job.write([program].into_iter().chain(inner).flat_map(Program::into_line).collect());
        let requests = machine.register_job(&id);
        tokio::spawn(async move {
            let ending = async {
                progress.ending.cancelled().await;
                machine.end(&id);
                sleep(EXIT_TIMEOUT).await;
            };
            tokio::select! {
                () = progress.follow(&machine, is_scoped, &mark, written, sink) => {}
                () = ending => {}
                () = machine.closed() => {}
            }
            progress.settle(JobResult::Broken("the connection to it was lost".to_owned()));
            if matches!(progress.result.get(), Some(JobResult::Broken(_) | JobResult::Ended)) {
                machine.end(&id);
            }
            machine.unregister_job(&id);
            progress.gone.cancel();
        });
        (job, requests)
    }

    pub fn write(&self, bytes: Vec<u8>) -> Result<(), &'static str> {
        let input = self.input.lock();
        input.as_ref().ok_or("its input is closed")?.try_send(bytes).map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => "it is not reading its input",
            mpsc::error::TrySendError::Closed(_) => "its input is closed",
        })
    }

    pub fn close_input(&self) {
        self.input.lock().take();
    }

    pub async fn begun(&self) {
        self.progress.begun.cancelled().await;
    }

    /// Whether the program itself has not ended yet.
    pub fn is_running(&self) -> bool {
        self.result().is_none()
    }

    pub fn result(&self) -> Option<&JobResult> {
        self.progress.result.get()
    }

    /// Waits until the program itself has ended and all of its output is read.
    pub async fn exited(&self) -> &JobResult {
        self.progress.result.wait().await
    }

    /// Whether something that the program has started may still run.
    pub fn may_be_running(&self) -> bool {
        let is_clean =
            matches!(self.result(), Some(JobResult::Exited { has_leftovers: false, .. }));
        !is_clean && !self.progress.gone.is_cancelled()
    }

    pub async fn end(&self) {
        if self.may_be_running() {
            self.progress.ending.cancel();
            self.progress.gone.cancelled().await;
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.may_be_running() {
            self.progress.ending.cancel();
        }
    }
}

impl Progress {
    /// Only the first result is kept.
    pub fn settle(&self, result: JobResult) {
        let _ = self.result.set(if self.ending.is_cancelled() { JobResult::Ended } else { result });
        self.begun.cancel();
    }

    async fn follow(
        &self,
        machine: &Machine,
        is_scoped: bool,
        mark: &str,
        written: mpsc::Receiver<Vec<u8>>,
        mut sink: impl FnMut(&[u8]),
    ) {
        let shell =
            if is_scoped { machine.backend.scoped_shell() } else { machine.backend.shell() };
        let Shell { stdin, mut stdout, mut stderr, owner: _owner } = match shell.await {
            Ok(shell) => shell,
            Err(reason) => return self.settle(JobResult::Broken(reason)),
        };
        let printed = CancellationToken::new();
        let printing = async {
            let mut marks = MarkSplitter::new(mark);
            let mut buffer = vec![0; 64 * 1024];
            while let Ok(size @ 1..) = stdout.read(&mut buffer).await {
                marks.feed(&buffer[..size], |part, bytes| {
                    if part > 0 && !bytes.is_empty() {
                        sink(bytes);
                    }
                });
                match marks.seen() {
                    0 => {}
                    1 => self.begun.cancel(),
                    _ => printed.cancel(),
                }
                // A flood of output must not delay a Stop or a timeout.
                tokio::task::yield_now().await;
            }
            printed.cancel();
        };
        let reporting = async {
            let report = read_report(machine, &mut stderr, mark).await;
            if let JobResult::Broken(_) = report {
                let _ = timeout(Duration::from_secs(1), printed.cancelled()).await;
                self.settle(report);
                return self.ending.cancel();
            }
            printed.cancelled().await;
            self.settle(report);
            let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
        };
        tokio::select! {
            _ = async { tokio::join!(printing, reporting) } => {}
            () = async { feed(stdin, written).await; std::future::pending().await } => {}
        }
    }
}

pub async fn feed(mut stdin: Writer, mut written: mpsc::Receiver<Vec<u8>>) {
    while let Some(bytes) = written.recv().await {
        if stdin.write_all(&bytes).await.is_err() {
            return;
        }
    }
}

async fn read_report(machine: &Machine, stderr: &mut Reader, mark: &str) -> JobResult {
    let mut marks = MarkSplitter::new(mark);
    let mut buffer = vec![0; 16 * 1024];
    let mut parts: [Vec<u8>; 4] = Default::default();
    while marks.seen() < parts.len() {
        let Ok(size @ 1..) = stderr.read(&mut buffer).await else {
            return JobResult::Broken(summary(&parts[0]));
        };
        marks.feed(&buffer[..size], |part, bytes| {
            if let Some(part) = parts.get_mut(part).filter(|it| it.len() < MAX_REPORT_PART_BYTES) {
                part.extend(bytes);
            }
        });
    }
    let [_, status, first, second] = parts;
    let status = String::from_utf8_lossy(&status);
    match status.split_once(' ').map(|(how, code)| (how, code.parse())) {
        Some((how, Ok(code))) => {
            JobResult::Exited { code, files: [first, second], has_leftovers: how == "left" }
        }
        _ if status == "no-folder" => JobResult::NoFolder,
        _ => {
            machine.close();
            JobResult::Broken("Hermes' temporary folder was deleted; try again".to_owned())
        }
    }
}
