//! One machine, container or sandbox, from its start to its clean-up.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::LogError;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::sync::{SetOnce, mpsc};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::backend::{Backend, BackendInfo, Reader, Shell, Writer, last_lines};
use crate::program::{Program, random_id};
use crate::sudo::PasswordRequest;

/// An image may have to be fetched or built first.
const START_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(15);
/// A machine that is billed by the minute closes after this much idle time.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3600);

/// It closes when the last chat and the last job have dropped it.
pub struct Machine {
    pub backend: Arc<dyn Backend>,
    shared: Arc<Shared>,
    _closes: DropGuard,
}

/// The folders of a machine, which are known once it is open.
pub struct MachinePaths {
    /// Holds the jobs' own files.
    pub scratch: String,
    pub folder: String,
}

struct Shared {
    paths: SetOnce<Result<MachinePaths, String>>,
    commands: mpsc::UnboundedSender<String>,
    jobs: Mutex<HashMap<String, mpsc::UnboundedSender<PasswordRequest>>>,
    last_use: Mutex<Instant>,
    closing: CancellationToken,
    /// Fires once its jobs have been ended, or cannot be reached.
    closed: CancellationToken,
}

struct Supervisor {
    input: Writer,
    output: Lines<BufReader<Reader>>,
    _owner: Box<dyn Send>,
}

impl Machine {
    /// Starts it in the background, so that a Stop does not waste a half-fetched image.
    pub fn open(backend: Arc<dyn Backend>, info: BackendInfo, tasks: &TaskTracker) -> Self {
        let (commands, command_queue) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            paths: SetOnce::new(),
            commands,
            jobs: Mutex::default(),
            last_use: Mutex::new(Instant::now()),
            closing: CancellationToken::new(),
            closed: CancellationToken::new(),
        });
        tasks.spawn(shared.clone().run(backend.clone(), info, command_queue));
        Self { backend, _closes: shared.closing.clone().drop_guard(), shared }
    }

    pub async fn paths(&self) -> Result<&MachinePaths, String> {
        self.shared.paths.wait().await.as_ref().map_err(Clone::clone)
    }

    pub fn has_opened(&self) -> bool {
        matches!(self.shared.paths.get(), Some(Ok(_)))
    }

    pub fn is_usable(&self) -> bool {
        !self.shared.closing.is_cancelled()
    }

    pub fn close(&self) {
        self.shared.closing.cancel();
    }

    pub async fn closed(&self) {
        self.shared.closed.cancelled().await;
    }

    /// Returns where the job's requests for a password arrive.
    pub fn register_job(&self, job: &str) -> mpsc::UnboundedReceiver<PasswordRequest> {
        let (sender, requests) = mpsc::unbounded_channel();
        self.shared.jobs.lock().insert(job.to_owned(), sender);
        requests
    }

    pub fn unregister_job(&self, job: &str) {
        self.shared.jobs.lock().remove(job);
        *self.shared.last_use.lock() = Instant::now();
    }

    /// Sends SIGTERM and then SIGKILL to the job and all that it started.
    pub fn end(&self, job: &str) {
        let _ = self.shared.commands.send(format!("end {job}\n"));
    }
}

impl Shared {
    async fn run(
        self: Arc<Self>,
        backend: Arc<dyn Backend>,
        info: BackendInfo,
        mut commands: mpsc::UnboundedReceiver<String>,
    ) {
        let opening = timeout(START_TIMEOUT, Supervisor::start(&*backend, &info));
        let opened = match self.closing.run_until_cancelled(opening).await {
            Some(Ok(opened)) => opened,
            Some(Err(_)) => Err("it did not start in time".to_owned()),
            None => Err("it was closed".to_owned()),
        };
        match opened {
            Ok((mut supervisor, paths)) => {
                tracing::info!("Started the {} terminal backend", info.name);
                let _ = self.paths.set(Ok(paths));
                let serving = self.serve(&mut supervisor, &mut commands, info.is_metered);
                self.closing.run_until_cancelled(serving).await;
                self.closing.cancel();
                drop(supervisor.input);
                let leaving =
                    async { while let Ok(Some(_)) = supervisor.output.next_line().await {} };
                timeout(CLOSE_TIMEOUT, leaving).await.log_error("end a terminal backend's jobs");
            }
            Err(reason) => {
                self.closing.cancel();
                let name = info.name;
                let failure = format!("The {name} backend is not available: {reason}");
                tracing::warn!("{failure}");
                let _ = self.paths.set(Err(failure));
            }
        }
        self.closed.cancel();
        timeout(CLOSE_TIMEOUT, backend.close()).await.log_error("close a terminal backend");
    }

    async fn serve(
        &self,
        supervisor: &mut Supervisor,
        commands: &mut mpsc::UnboundedReceiver<String>,
        is_metered: bool,
    ) -> Option<()> {
        loop {
            tokio::select! {
                command = commands.recv() => supervisor.input.write_all(command?.as_bytes()).await.ok()?,
                line = supervisor.output.next_line() => self.forward_password_request(&line.ok()??),
                () = sleep(Duration::from_secs(60)), if is_metered => {
                    let is_unused = self.last_use.lock().elapsed() > IDLE_TIMEOUT;
                    if is_unused && self.jobs.lock().is_empty() {
                        return None;
                    }
                }
            }
        }
    }

    fn forward_password_request(&self, line: &str) {
        if let Some((job, request)) = PasswordRequest::parse(line, &self.commands)
            && let Some(requests) = self.jobs.lock().get(job)
        {
            let _ = requests.send(request);
        }
    }
}

impl Supervisor {
    async fn start(
        backend: &dyn Backend,
        info: &BackendInfo,
    ) -> Result<(Self, MachinePaths), String> {
        let Shell { mut stdin, stdout, stderr, owner } = backend.open().await?;
        let mark = random_id();
        let program = Program::default()
            .set("mark", &mark)
            .set("folder", &info.folder)
            .flag("makes_folder", info.is_container)
            .flag("serves_sudo", !info.is_container)
            .set("sudo_script", include_str!("scripts/sudo.sh"))
            .set("askpass_script", include_str!("scripts/askpass.sh"))
            .code(include_str!("scripts/supervisor.sh"));
        let error_text = tokio::spawn(last_lines(stderr));
        // If this fails, the shell's stderr says why.
        let _ = stdin.write_all(&program.into_line()).await;
        // Output before the mark comes from a login script, and need not be valid text.
        let mut stdout = BufReader::new(stdout);
        let mut line = Vec::new();
        while line.trim_ascii() != mark.as_bytes() {
            line.clear();
            if !stdout.read_until(b'\n', &mut line).await.is_ok_and(|size| size > 0) {
                drop(stdin);
                let error_text = timeout(CLOSE_TIMEOUT, error_text).await;
                let error_text = error_text.ok().and_then(Result::ok).unwrap_or_default();
                return Err(backend.explain(error_text));
            }
        }
        let mut output = stdout.lines();
        let mut next = async || output.next_line().await.ok().flatten().ok_or("it ended at once");
        let paths = MachinePaths { scratch: next().await?, folder: next().await? };
        Ok((Self { input: stdin, output, _owner: owner }, paths))
    }
}
