//! One program on a site, with all that it starts.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{SetOnce, mpsc};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::backend::{Reader, Shell, Writer, summary};
use crate::marks::Marks;
use crate::program::{Program, random_id};
use crate::site::{Ground, Site};
use crate::sudo::PasswordRequest;

/// How long a job has to vanish after it was told to end.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_REPORT_PART: usize = 1_000_000;
const MOST_WAITING_WRITES: usize = 16;

/// Dropping it ends the program, and what that has left running.
pub struct Job {
    shared: Arc<Shared>,
    input: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
}

pub enum Report {
    /// `files` are the job's `.first` and `.second`.
    Exited {
        code: i32,
        files: [Vec<u8>; 2],
        has_leftovers: bool,
    },
    /// By [`Job::end`].
    Ended,
    NoFolder,
    Broken(String),
}

#[derive(Default)]
struct Shared {
    report: SetOnce<Report>,
    begun: CancellationToken,
    ending: CancellationToken,
    gone: CancellationToken,
}

/// What a job runs.
pub struct Work {
    id: String,
    /// Defines the function `hermes_run` of `job.sh`.
    pub run: Program,
    /// The program of a shell that `run` starts, which reads it before any other input.
    pub inner: Option<Program>,
    /// Whether it is kept from other programs' abstract sockets.
    pub is_scoped: bool,
}

impl Work {
    pub fn new(run: Program) -> Self {
        Self { id: random_id(), run, inner: None, is_scoped: false }
    }

    /// The start of the names of its own files.
    pub fn path_in(&self, ground: &Ground) -> String {
        format!("{}/{}", ground.scratch, self.id)
    }
}

impl Job {
    /// `sink` gets what it prints.
    pub fn start(
        site: Arc<Site>,
        ground: &Ground,
        folder: &str,
        work: Work,
        sink: impl FnMut(&[u8]) + Send + 'static,
    ) -> (Self, mpsc::UnboundedReceiver<PasswordRequest>) {
        let (path, mark) = (work.path_in(ground), Marks::new_mark());
        let Work { id, run, inner, is_scoped } = work;
        let program = run
            .set("hermes_mark", &mark)
            .set("hermes_dir", &ground.scratch)
            .set("hermes_folder", folder)
            .set("HERMES_JOB", path)
            .code(include_str!("scripts/job.sh"));
        let (input, written) = mpsc::channel(MOST_WAITING_WRITES);
        let _ = input
            .try_send([program].into_iter().chain(inner).flat_map(Program::into_line).collect());
        let (shared, requests) = (Arc::new(Shared::default()), site.admit(&id));
        let job = Self { shared: shared.clone(), input: Mutex::new(Some(input)) };
        tokio::spawn(async move {
            let ending = async {
                shared.ending.cancelled().await;
                site.end(&id);
                sleep(GRACE).await;
            };
            tokio::select! {
                () = shared.follow(&site, is_scoped, &mark, written, sink) => {}
                () = ending => {}
                () = site.closed() => {}
            }
            shared.settle(Report::Broken("the connection to it was lost".to_owned()));
            if matches!(shared.report.get(), Some(Report::Broken(_) | Report::Ended)) {
                site.end(&id);
            }
            site.dismiss(&id);
            shared.gone.cancel();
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
        self.shared.begun.cancelled().await;
    }

    pub fn report(&self) -> Option<&Report> {
        self.shared.report.get()
    }

    /// Comes when the program itself has ended, after all that it printed.
    pub async fn reported(&self) -> &Report {
        self.shared.report.wait().await
    }

    /// Whether something that the program has started may still run.
    pub fn lingers(&self) -> bool {
        let is_clean = matches!(self.report(), Some(Report::Exited { has_leftovers: false, .. }));
        !is_clean && !self.shared.gone.is_cancelled()
    }

    pub async fn end(&self) {
        if self.lingers() {
            self.shared.ending.cancel();
            self.shared.gone.cancelled().await;
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if self.lingers() {
            self.shared.ending.cancel();
        }
    }
}

impl Shared {
    /// The first report stands.
    fn settle(&self, report: Report) {
        let _ = self.report.set(if self.ending.is_cancelled() { Report::Ended } else { report });
        self.begun.cancel();
    }

    async fn follow(
        &self,
        site: &Site,
        is_scoped: bool,
        mark: &str,
        written: mpsc::Receiver<Vec<u8>>,
        mut sink: impl FnMut(&[u8]),
    ) {
        let shell = if is_scoped { site.backend.scoped_shell() } else { site.backend.shell() };
        let Shell { stdin, mut stdout, mut stderr, owner: _owner } = match shell.await {
            Ok(shell) => shell,
            Err(reason) => return self.settle(Report::Broken(reason)),
        };
        let printed = CancellationToken::new();
        let printing = async {
            let (mut marks, mut buffer) = (Marks::new(mark), vec![0; 64 * 1024]);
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
                // A program that floods us must not keep a Stop or a time limit waiting.
                tokio::task::yield_now().await;
            }
            printed.cancel();
        };
        let reporting = async {
            let report = read_report(site, &mut stderr, mark).await;
            if let Report::Broken(_) = report {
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

async fn feed(mut stdin: Writer, mut written: mpsc::Receiver<Vec<u8>>) {
    while let Some(bytes) = written.recv().await {
        if stdin.write_all(&bytes).await.is_err() {
            return;
        }
    }
}

async fn read_report(site: &Site, stderr: &mut Reader, mark: &str) -> Report {
    let (mut marks, mut buffer) = (Marks::new(mark), vec![0; 16 * 1024]);
    let mut parts: [Vec<u8>; 4] = Default::default();
    while marks.seen() < parts.len() {
        let Ok(size @ 1..) = stderr.read(&mut buffer).await else {
            return Report::Broken(summary(&parts[0]));
        };
        marks.feed(&buffer[..size], |part, bytes| {
            if let Some(part) = parts.get_mut(part).filter(|it| it.len() < LONGEST_REPORT_PART) {
                part.extend(bytes);
            }
        });
    }
    let [_, status, first, second] = parts;
    let status = String::from_utf8_lossy(&status);
    match status.split_once(' ').map(|(how, code)| (how, code.parse())) {
        Some((how, Ok(code))) => {
            Report::Exited { code, files: [first, second], has_leftovers: how == "left" }
        }
        _ if status == "no-folder" => Report::NoFolder,
        _ => {
            site.close();
            Report::Broken("Hermes' temporary folder was deleted; try again".to_owned())
        }
    }
}
