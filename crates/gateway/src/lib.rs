//! The engine with no window: it fires jobs, takes webhooks, and carries out the runs they queue.

mod chats;
mod control;
mod events;
mod outbox;
mod runner;
mod scheduler;
mod user_service;
mod webhooks;

use std::fmt::Display;
use std::io::{Write, stderr};
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use hermes_app::App;
use hermes_automation::{GatewayClaim, Runner};
use hermes_platform::log::LogFile;
#[cfg(unix)]
use hermes_protocol::LogError;
use hermes_protocol::{Event, Problem, Redact, ServiceState};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::control::{set_starts_at_login, start, stop};
pub use self::user_service::{Program, install, is_installed, uninstall};

/// How often to check for changes that the file watcher has missed, or if it could not start.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// The state that the services share.
#[derive(Clone)]
struct Gateway {
    app: App,
    stop: CancellationToken,
    claim: Arc<GatewayClaim>,
    is_detached: bool,
    /// Fires when the config has changed.
    config_changed: watch::Sender<()>,
    /// Fires after any process has saved anything, and every few seconds.
    store_changed: watch::Sender<()>,
}

/// Returns once it was asked to stop, by a signal or by [`stop`], and has shut `app` down.
pub async fn run(app: &App, is_detached: bool) -> Result<(), Problem> {
    if is_detached {
        hermes_platform::process::leave_terminal();
    }
    let events = app.subscribe();
    let signalled = signal();
    let gateway = Gateway {
        app: app.clone(),
        stop: CancellationToken::new(),
        claim: Arc::new(GatewayClaim::take(app).await?),
        is_detached,
        config_changed: watch::Sender::new(()),
        store_changed: watch::Sender::new(()),
    };
    gateway.log(format!("started as process {}", std::process::id()));
    app.config.follow();
    if let Err(problem) = app.database.follow() {
        gateway.log(problem);
    }
    // This comes before any service starts, so that none mistakes these for active runs.
    Runner::new(app).recover()?.into_iter().for_each(|report| runner::log(&gateway, report));
    app.servers.start_all();
    let runs_ended = CancellationToken::new();
    // Each service returns once `stop` has fired.
    let services: [BoxFuture<()>; _] = [
        Box::pin(runner::serve(gateway.clone(), runs_ended.clone().drop_guard())),
        Box::pin(scheduler::serve(gateway.clone())),
        Box::pin(webhooks::serve(gateway.clone())),
        Box::pin(chats::serve(gateway.clone())),
        Box::pin(events::serve(gateway.clone())),
        Box::pin(outbox::serve(gateway.clone(), runs_ended)),
    ];
    let ended = join_all(services.into_iter().map(|service| {
        // A service that panics stops the others, and a service manager starts all afresh.
        let stops_all = gateway.stop.clone().drop_guard();
        tokio::spawn(async move {
            service.await;
            stops_all.disarm();
        })
    }));
    tokio::select! {
        () = signalled => {}
        () = gateway.stop.cancelled() => {}
        () = gateway.relay_until_asked_to_stop(events) => {}
    }
    gateway.stop.cancel();
    let failure = ended.await.into_iter().find_map(Result::err);
    app.shutdown().await;
    gateway.log("stopped");
    failure.map_or(Ok(()), |it| Err(Problem::GatewayFailed { detail: it.to_string() }))
}

impl Gateway {
    /// Returns once the config has changed so that `read` no longer gives `known`.
    async fn until_changed<T: PartialEq>(&self, known: &T, read: impl Fn() -> T) {
        let mut changes = self.config_changed.subscribe();
        while read() == *known && changes.changed().await.is_ok() {}
    }

    /// For `hermes gateway status` and the window. `None` is a service that is not configured.
    fn report(&self, service: &str, state: Option<ServiceState>) {
        match (self.claim.report(service, state.clone()), state) {
            (Ok(false), _) | (Ok(true), Some(ServiceState::Starting)) => {}
            (Ok(true), None) => self.log(format!("{service}: off")),
            (Ok(true), Some(ServiceState::Up { detail })) => {
                self.log(format!("{service}: {detail}"))
            }
            (Ok(true), Some(ServiceState::Failed { problem })) | (Err(problem), _) => {
                self.log(format!("{service}: {problem}"));
            }
        }
    }

    /// Reports a service that has no state to show unless it fails.
    fn report_failure(&self, service: &str, problem: Option<Problem>) {
        self.report(service, problem.map(|problem| ServiceState::Failed { problem }));
    }

    /// Writes to `logs/gateway.log`, which is also where the target `log` delivers.
    fn log(&self, line: impl Display) {
        let text = self.app.redactor.redact(&line.to_string());
        let entry = LogFile::gateway(self.app.config.home.path()).append(&text);
        if !self.is_detached {
            let _ = stderr().write_all(entry.as_bytes());
        }
    }

    /// Logs the warnings that are not in `logged`, and returns all of them.
    fn log_config_warnings(&self, logged: &[Problem]) -> Vec<Problem> {
        let warnings = self.app.settings_view().config_warnings;
        let new = warnings.iter().filter(|warning| !logged.contains(warning));
        new.for_each(|warning| self.log(format!("warning: {warning}")));
        warnings
    }

    async fn relay_until_asked_to_stop(&self, mut events: UnboundedReceiver<Event>) {
        let mut ticks = tokio::time::interval(POLL_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut warnings = self.log_config_warnings(&[]);
        loop {
            let event = tokio::select! {
                Some(event) = events.recv() => event,
                _ = ticks.tick() => Event::AutomationsChanged,
            };
            match event {
                Event::SettingsChanged => {
                    self.report_failure("config", self.app.settings_view().config_problem);
                    warnings = self.log_config_warnings(&warnings);
                    self.config_changed.send_replace(());
                }
                Event::AutomationsChanged if self.claim.is_asked_to_stop() => return,
                Event::AutomationsChanged => self.store_changed.send_replace(()),
                _ => {}
            }
        }
    }
}

/// Listens from this call on, and not only once it is awaited.
#[cfg(unix)]
fn signal() -> impl Future<Output = ()> {
    use futures::stream::{FuturesUnordered, StreamExt};
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate()];
    let signals =
        kinds.into_iter().filter_map(|kind| signal(kind).log_error("listen for a signal"));
    let mut any: FuturesUnordered<_> =
        signals.map(|mut signal| async move { signal.recv().await }).collect();
    async move {
        if any.next().await.is_none() {
            std::future::pending().await
        }
    }
}

#[cfg(not(unix))]
async fn signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
