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

use crate::backend::{Backend, Reader, Shell, Traits, Writer, last_words};
use crate::program::{Program, random_id};
use crate::sudo::PasswordRequest;

/// An image may have to be fetched or built first.
const LONGEST_START: Duration = Duration::from_secs(20 * 60);
const LONGEST_CLOSE: Duration = Duration::from_secs(15);
/// For a site that is paid by the minute.
const LONGEST_IDLE: Duration = Duration::from_secs(3600);

/// It closes when the last chat and the last job have dropped it.
pub struct Site {
    pub backend: Arc<dyn Backend>,
    shared: Arc<Shared>,
    _closes: DropGuard,
}

/// What is known of a site once it is open.
pub struct Ground {
    /// Holds the jobs' own files.
    pub scratch: String,
    pub folder: String,
}

struct Shared {
    ground: SetOnce<Result<Ground, String>>,
    orders: mpsc::UnboundedSender<String>,
    jobs: Mutex<HashMap<String, mpsc::UnboundedSender<PasswordRequest>>>,
    last_use: Mutex<Instant>,
    closing: CancellationToken,
    /// Its jobs have been ended, or cannot be reached.
    closed: CancellationToken,
}

struct Keeper {
    input: Writer,
    output: Lines<BufReader<Reader>>,
    _owner: Box<dyn Send>,
}

impl Site {
    /// Starts it in the background, so that a Stop does not waste a half-fetched image.
    pub fn open(backend: Arc<dyn Backend>, traits: Traits, tasks: &TaskTracker) -> Self {
        let (orders, ordered) = mpsc::unbounded_channel();
        let shared = Arc::new(Shared {
            ground: SetOnce::new(),
            orders,
            jobs: Mutex::default(),
            last_use: Mutex::new(Instant::now()),
            closing: CancellationToken::new(),
            closed: CancellationToken::new(),
        });
        tasks.spawn(shared.clone().live(backend.clone(), traits, ordered));
        Self { backend, _closes: shared.closing.clone().drop_guard(), shared }
    }

    pub async fn ground(&self) -> Result<&Ground, String> {
        self.shared.ground.wait().await.as_ref().map_err(Clone::clone)
    }

    pub fn has_opened(&self) -> bool {
        matches!(self.shared.ground.get(), Some(Ok(_)))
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
    pub fn admit(&self, job: &str) -> mpsc::UnboundedReceiver<PasswordRequest> {
        let (sender, requests) = mpsc::unbounded_channel();
        self.shared.jobs.lock().insert(job.to_owned(), sender);
        requests
    }

    pub fn dismiss(&self, job: &str) {
        self.shared.jobs.lock().remove(job);
        *self.shared.last_use.lock() = Instant::now();
    }

    /// SIGTERM and then SIGKILL, for the job and all that it has started.
    pub fn end(&self, job: &str) {
        let _ = self.shared.orders.send(format!("end {job}\n"));
    }
}

impl Shared {
    async fn live(
        self: Arc<Self>,
        backend: Arc<dyn Backend>,
        traits: Traits,
        mut orders: mpsc::UnboundedReceiver<String>,
    ) {
        let opening = timeout(LONGEST_START, Keeper::start(&*backend, &traits));
        let opened = match self.closing.run_until_cancelled(opening).await {
            Some(Ok(opened)) => opened,
            Some(Err(_)) => Err("it did not start in time".to_owned()),
            None => Err("it was closed".to_owned()),
        };
        match opened {
            Ok((mut keeper, ground)) => {
                tracing::info!("Started the {} terminal backend", traits.name);
                let _ = self.ground.set(Ok(ground));
                let serving = self.serve(&mut keeper, &mut orders, traits.is_metered);
                self.closing.run_until_cancelled(serving).await;
                self.closing.cancel();
                drop(keeper.input);
                let leaving = async { while let Ok(Some(_)) = keeper.output.next_line().await {} };
                timeout(LONGEST_CLOSE, leaving).await.log_error("end a terminal backend's jobs");
            }
            Err(reason) => {
                self.closing.cancel();
                let name = traits.name;
                let failure = format!("The {name} backend is not available: {reason}");
                tracing::warn!("{failure}");
                let _ = self.ground.set(Err(failure));
            }
        }
        self.closed.cancel();
        timeout(LONGEST_CLOSE, backend.close()).await.log_error("close a terminal backend");
    }

    async fn serve(
        &self,
        keeper: &mut Keeper,
        orders: &mut mpsc::UnboundedReceiver<String>,
        is_metered: bool,
    ) -> Option<()> {
        loop {
            tokio::select! {
                order = orders.recv() => keeper.input.write_all(order?.as_bytes()).await.ok()?,
                line = keeper.output.next_line() => self.pass_on(&line.ok()??),
                () = sleep(Duration::from_secs(60)), if is_metered => {
                    let is_unused = self.last_use.lock().elapsed() > LONGEST_IDLE;
                    if is_unused && self.jobs.lock().is_empty() {
                        return None;
                    }
                }
            }
        }
    }

    fn pass_on(&self, line: &str) {
        if let Some((job, request)) = PasswordRequest::parse(line, &self.orders)
            && let Some(requests) = self.jobs.lock().get(job)
        {
            let _ = requests.send(request);
        }
    }
}

impl Keeper {
    async fn start(backend: &dyn Backend, traits: &Traits) -> Result<(Self, Ground), String> {
        let Shell { mut stdin, stdout, stderr, owner } = backend.open().await?;
        let mark = random_id();
        let program = Program::default()
            .set("mark", &mark)
            .set("folder", &traits.folder)
            .flag("makes_folder", traits.is_container)
            .flag("serves_sudo", !traits.is_container)
            .set("sudo_script", include_str!("scripts/sudo.sh"))
            .set("askpass_script", include_str!("scripts/askpass.sh"))
            .code(include_str!("scripts/keeper.sh"));
        let complaint = tokio::spawn(last_words(stderr));
        // If this fails, the complaint says why.
        let _ = stdin.write_all(&program.into_line()).await;
        // What comes first is a login script's, and need not be text.
        let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
        while line.trim_ascii() != mark.as_bytes() {
            line.clear();
            if !stdout.read_until(b'\n', &mut line).await.is_ok_and(|size| size > 0) {
                drop(stdin);
                let complaint = timeout(LONGEST_CLOSE, complaint).await;
                return Err(
                    backend.explain(complaint.ok().and_then(Result::ok).unwrap_or_default())
                );
            }
        }
        let mut output = stdout.lines();
        let mut next = async || output.next_line().await.ok().flatten().ok_or("it ended at once");
        let ground = Ground { scratch: next().await?, folder: next().await? };
        Ok((Self { input: stdin, output, _owner: owner }, ground))
    }
}
