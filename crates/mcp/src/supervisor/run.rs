//! One attempt to keep one connection up, and the task that drives it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use hermes_config::Launch;
use hermes_protocol::{Problem, SleepCause};
use jiff::Timestamp;
use tokio::sync::{Notify, SetOnce, watch};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::offer_cache::CachedOffers;
use super::remembered::Remembered;
use super::server::{DesiredTarget, Server};
use super::sleep::Usage;
use super::{State, Supervisor};
use crate::connection::{self, Connection, Host, Target};
use crate::listing::Listing;

/// How often to retry after a connection has dropped, and after a first attempt that reached
/// nobody.
const MAX_RECONNECTS: u32 = 5;
const MAX_START_RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A connection that lasted this long is not in a crash loop, so the count of attempts starts
/// again.
const STABLE_UPTIME: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RunId(u64);

pub enum Phase {
    Connecting,
    Overdue(Problem),
    Connected(Arc<Connection>),
    Reconnecting(Backoff),
    /// Its task ends the connection, and waits to be woken.
    Asleep(SleepCause),
    Stopping,
    /// No process is left, and no task.
    Failed(Problem),
}

#[derive(Clone)]
pub struct Backoff {
    pub attempt: u32,
    pub of: u32,
    /// When the attempt starts, in epoch milliseconds.
    pub at: i64,
    pub cause: Problem,
    /// It has never connected, and its `connect_timeout` has not run out.
    pub still_starting: bool,
}

pub struct Run {
    pub id: RunId,
    pub desired: DesiredTarget,
    pub phase: Phase,
    /// The number of turns that hold it.
    pub turns: usize,
    /// The run is to be replaced, even if its target is still wanted.
    pub must_restart: bool,
    /// What it offers from its start, or from falling asleep, until it has connected.
    pub cached: Option<Arc<CachedOffers>>,
    /// It has not connected yet, and `cached` is what an earlier run has left.
    pub is_first_start: bool,
    pub signals: Arc<Signals>,
}

/// What a run and its task share.
#[derive(Default)]
pub struct Signals {
    pub usage: watch::Sender<Usage>,
    woken: Notify,
    pub stop: CancellationToken,
    /// Cancelled once somebody waits for the server.
    pub is_needed: CancellationToken,
    more_time: Notify,
}

impl Run {
    pub fn start(desired: DesiredTarget, server: &Server, supervisor: &Supervisor) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut run = Self {
            id: RunId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            desired,
            phase: Phase::Connecting,
            turns: 0,
            must_restart: false,
            cached: None,
            is_first_start: false,
            signals: Arc::default(),
        };
        match (&run.desired, &server.config.entry) {
            (Ok(target), Ok(entry)) => {
                let task = Task {
                    id: run.id,
                    target: target.clone(),
                    connect_timeout: entry.connect_timeout,
                    host: server.host.clone(),
                    signals: run.signals.clone(),
                    trusts_cache: !server.skips_cache,
                    remembered: None,
                    supervisor: supervisor.clone(),
                };
                supervisor.0.tasks.spawn_on(task.drive(), &supervisor.0.runtime);
            }
            (Err(problem), _) | (_, Err(problem)) => run.phase = Phase::Failed(problem.clone()),
        }
        run
    }

    pub fn is_outdated(&self, desired_targets: &[DesiredTarget]) -> bool {
        self.must_restart || !desired_targets.contains(&self.desired)
    }

    /// It is on its way to being connected or gone, and worth waiting for.
    pub fn is_busy(&self) -> bool {
        matches!(
            self.phase,
            Phase::Connecting
                | Phase::Stopping
                | Phase::Reconnecting(Backoff { still_starting: true, .. })
        )
    }

    pub fn connection(&self) -> Option<&Arc<Connection>> {
        match &self.phase {
            Phase::Connected(connection) => Some(connection),
            _ => None,
        }
    }

    /// Whether it is starting, with the tools of an earlier run on offer.
    pub fn offers_remembered(&self) -> bool {
        self.is_first_start && self.cached_offers().is_some()
    }

    /// Whether a turn would gain no tools by waiting for it.
    pub fn has_known_offers(&self) -> bool {
        !self.is_busy() || self.offers_remembered()
    }

    /// Has it start without delay.
    pub fn hurry(&self) {
        self.signals.is_needed.cancel();
    }

    /// What the server offers while it sleeps, wakes or starts.
    pub fn cached_offers(&self) -> Option<&Arc<CachedOffers>> {
        self.cached.as_ref().filter(|_| !matches!(self.phase, Phase::Stopping | Phase::Failed(_)))
    }

    /// The tools that it offers, awake or not.
    pub fn listing(&self) -> Option<Arc<Listing>> {
        let live = self.connection().map(|connection| connection.listing());
        live.or_else(|| Some(self.cached_offers()?.listing.clone()))
    }

    /// Returns whether it was asleep.
    pub fn wake(&mut self) -> bool {
        let is_asleep = matches!(self.phase, Phase::Asleep(_));
        if is_asleep {
            self.phase = Phase::Connecting;
            self.signals.woken.notify_one();
        }
        is_asleep
    }

    pub fn stop(&mut self) {
        self.must_restart = true;
        if !matches!(self.phase, Phase::Failed(_)) {
            self.phase = Phase::Stopping;
            self.signals.stop.cancel();
        }
    }

    pub fn keep_waiting(&mut self) {
        if matches!(self.phase, Phase::Overdue(_)) {
            self.phase = Phase::Connecting;
            self.signals.more_time.notify_one();
        }
    }
}

pub struct Task {
    pub id: RunId,
    pub target: Target,
    pub host: Host,
    pub signals: Arc<Signals>,
    pub supervisor: Supervisor,
    pub remembered: Option<Remembered>,
    connect_timeout: Duration,
    trusts_cache: bool,
}

impl Task {
    async fn drive(mut self) {
        self.remembered = self.remembered();
        let result = self.wake_and_sleep().await;
        self.remembered.iter().filter(|_| result.is_err()).for_each(Remembered::forget);
        self.update(|state| {
            for server in &mut state.servers {
                let Some(index) = server.runs.iter().position(|run| run.id == self.id) else {
                    continue;
                };
                match &result {
                    Ok(()) => drop(server.runs.remove(index)),
                    Err(problem) => server.runs[index].phase = Phase::Failed(problem.clone()),
                }
            }
        });
    }

    async fn wake_and_sleep(&self) -> Result<(), Problem> {
        let mut slept = (self.trusts_cache && self.begin_asleep()).then_some(SleepCause::Lazy);
        if self.trusts_cache {
            self.offer_remembered().await;
        }
        loop {
            if slept.is_some() {
                self.signals.stop.run_until_cancelled(self.signals.woken.notified()).await;
            }
            if self.signals.stop.is_cancelled() {
                return Ok(());
            }
            slept = self.run_with_retries(slept).await?;
        }
    }

    /// Connects, and connects again after each drop, until it gives up, is stopped (`None`) or
    /// falls asleep.
    async fn run_with_retries(
        &self,
        slept: Option<SleepCause>,
    ) -> Result<Option<SleepCause>, Problem> {
        let mut attempt = 0;
        let mut of = MAX_START_RETRIES;
        let first_began = Instant::now();
        loop {
            let connected = CancellationToken::new();
            let began = Instant::now();
            let cause = match self.connect(&connected, first_began, slept).await {
                Ok(ended) => return Ok(ended),
                Err(cause) => cause,
            };
            if connected.is_cancelled() {
                of = MAX_RECONNECTS;
                if began.elapsed() >= STABLE_UPTIME {
                    attempt = 0;
                }
            }
            let is_transient = match cause {
                Problem::Unreachable { .. } | Problem::SignInServiceDown { .. } => true,
                Problem::ToolsUnlisted { .. } => {
                    matches!(self.target.launch, Launch::Http(_)) || of == MAX_RECONNECTS
                }
                Problem::SignInNeeded { .. }
                | Problem::ProviderSignInNeeded { .. }
                | Problem::ServerUnauthorized
                | Problem::KeychainLocked { .. } => false,
                _ => of == MAX_RECONNECTS,
            };
            if !is_transient || attempt == of {
                return Err(cause);
            }
            let pause = FIRST_PAUSE * 2_u32.pow(attempt);
            attempt += 1;
            let at = Timestamp::now().as_millisecond() + pause.as_millis() as i64;
            let still_starting =
                of == MAX_START_RETRIES && first_began.elapsed() + pause < self.connect_timeout;
            self.host.log.note(&format!("Trying again in {pause:?}, attempt {attempt} of {of}."));
            self.enter(Phase::Reconnecting(Backoff { attempt, of, at, cause, still_starting }));
            if self.signals.stop.run_until_cancelled(sleep(pause)).await.is_none() {
                return Ok(None);
            }
        }
    }

    async fn connect(
        &self,
        connected: &CancellationToken,
        began: Instant,
        slept: Option<SleepCause>,
    ) -> Result<Option<SleepCause>, Problem> {
        let stop = self.signals.stop.child_token();
        let opened = SetOnce::new();
        let on_connected = |connection: Arc<Connection>| {
            connected.cancel();
            let _ = opened.set(connection.clone());
            self.remember(&connection, true);
            self.enter(Phase::Connected(connection));
        };
        let serve = connection::serve(&self.target, &self.host, &stop, &on_connected);
        let mut serve = std::pin::pin!(serve);
        let watch = async {
            connected.run_until_cancelled(self.mark_overdue()).await;
            self.sleep_when_due(opened.wait().await, began, slept).await
        };
        let result = tokio::select! {
            biased;
            result = &mut serve => result.map(|()| None),
            cause = watch => {
                stop.cancel();
                // However it ends now, the next call starts another.
                let _ = serve.await;
                Ok(Some(cause))
            }
        };
        // Some servers add tools just after the handshake.
        opened.get().inspect(|connection| self.remember(connection, false));
        result
    }

    /// Marks the start as overdue without ending it, since a killed download would start again from
    /// nothing.
    async fn mark_overdue(&self) {
        let mut waited = Duration::ZERO;
        loop {
            sleep(self.connect_timeout).await;
            waited = waited.saturating_add(self.connect_timeout);
            let problem = overdue(&self.target, waited);
            self.host.log.note(&problem.to_string());
            self.enter(Phase::Overdue(problem));
            self.signals.more_time.notified().await;
        }
    }

    pub(super) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.supervisor.update_servers(|name| name == self.host.name, change)
    }

    fn enter(&self, phase: Phase) {
        let is_starting =
            matches!(phase, Phase::Reconnecting(Backoff { still_starting: true, .. }));
        let is_connected = matches!(phase, Phase::Connected(_));
        self.remembered
            .iter()
            .filter(|_| !is_starting && !is_connected)
            .for_each(Remembered::forget);
        self.update(|state| {
            if let Some(run) = state.run_mut(self.id)
                && !matches!(run.phase, Phase::Stopping)
            {
                run.cached.take_if(|_| is_connected || (run.is_first_start && !is_starting));
                run.is_first_start &= is_starting;
                run.phase = phase;
            }
        });
    }
}

pub fn overdue(target: &Target, waited: Duration) -> Problem {
    let seconds = waited.as_secs_f64().ceil() as u64;
    match &target.launch {
        Launch::Stdio { command, .. } if hermes_platform::process::may_download(command) => {
            Problem::ServerInstalling { seconds, program: command.clone() }
        }
        _ => Problem::ServerSlow { seconds },
    }
}
