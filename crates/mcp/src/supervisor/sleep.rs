//! Lets a connection sleep while nobody uses it, and wakes it for whoever does.

use std::sync::Arc;
use std::time::Duration;

use hermes_config::Lifecycle;
use hermes_protocol::{Problem, SleepCause};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use super::features::prompts_of;
use super::offer_cache::CachedOffers;
use super::run::{Phase, RunId, Task};
use super::{State, Supervisor};
use crate::connection::Connection;

/// Every connection lasts this long, since some servers add tools just after the handshake.
const MIN_AWAKE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
pub struct Usage {
    leases: usize,
    last_ended: Option<Instant>,
}

/// Keeps a run from falling asleep until it is dropped.
pub struct Lease {
    usage: watch::Sender<Usage>,
    is_use: bool,
}

impl Lease {
    fn on(usage: &watch::Sender<Usage>) -> Self {
        usage.send_modify(|usage| usage.leases += 1);
        Self { usage: usage.clone(), is_use: true }
    }

    /// Does not count as a use, so the server may go back to sleep at once.
    pub fn without_use(mut self) -> Self {
        self.is_use = false;
        self
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.usage.send_modify(|usage| {
            usage.leases -= 1;
            usage.last_ended = self.is_use.then(Instant::now).or(usage.last_ended);
        });
    }
}

impl Supervisor {
    /// The run's current connection. A sleeping server is woken, and a dropped connection is given
    /// time to come back.
    pub(super) async fn wake_and_connect(
        &self,
        server: &str,
        id: RunId,
        max_wait: Duration,
    ) -> Result<(Arc<Connection>, Lease), Problem> {
        let not_connected = || Problem::ServerNotConnected { name: server.to_owned() };
        // The lease is taken under the state lock, so that the run cannot fall asleep after this.
        let (lease, was_asleep) = {
            let mut state = self.0.state.lock();
            let run = state.run_mut(id).ok_or_else(not_connected)?;
            run.hurry();
            (Lease::on(&run.signals.usage), run.wake())
        };
        if was_asleep {
            self.update(|_| ());
        }
        let settled = |state: &State| match state.run(id).map(|(_, run)| &run.phase) {
            Some(Phase::Connected(connection)) if !connection.is_closed() => {
                Some(Ok(connection.clone()))
            }
            Some(Phase::Failed(problem)) => Some(Err(problem.clone())),
            Some(Phase::Stopping) | None => Some(Err(not_connected())),
            Some(_) => None,
        };
        let _ = timeout(max_wait, self.wait_until(|state| settled(state).is_some())).await;
        let connection = settled(&self.0.state.lock()).unwrap_or_else(|| Err(not_connected()))?;
        Ok((connection, lease))
    }
}

impl Task {
    /// Puts a lazy run to sleep before it has started anything, if its tools are on disk.
    pub fn begin_asleep(&self) -> bool {
        let file = self.lifecycle().lazy.then(|| self.offer_file()).flatten();
        let offers = file.and_then(|file| self.offers_in(&file));
        offers.is_some_and(|offers| self.fall_asleep(SleepCause::Lazy, offers))
    }

    /// Returns once the run is marked as asleep, for the caller to end the connection. `slept` is
    /// why it was asleep before.
    pub async fn sleep_when_due(
        &self,
        connection: &Connection,
        began: Instant,
        slept: Option<SleepCause>,
    ) -> SleepCause {
        let mut changes = self.supervisor.0.changed.subscribe();
        let mut uses = self.signals.usage.subscribe();
        let since = Instant::now();
        let mut latest = None::<(CachedOffers, bool)>;
        loop {
            let lifecycle = self.lifecycle();
            let is_current = latest.as_ref().is_some_and(|(offers, is_saved)| {
                Arc::ptr_eq(&offers.listing, &connection.listing()) && *is_saved == lifecycle.lazy
            });
            if lifecycle.may_sleep() && !is_current {
                latest = Some((self.read_offers(connection, lifecycle.lazy).await, lifecycle.lazy));
                continue;
            }
            let mut usage = *uses.borrow_and_update();
            usage.last_ended = usage.last_ended.filter(|ended| *ended >= began);
            let due = next_sleep(lifecycle, usage, since, slept);
            if let (Some((at, cause)), Some((offers, _))) = (due, &latest)
                && at <= Instant::now()
                && self.fall_asleep(cause, offers.clone())
            {
                self.host.log.note("Going to sleep until the next call.");
                return cause;
            }
            tokio::select! {
                () = sleep_until(due.map_or(since, |(at, _)| at)), if due.is_some() => {}
                _ = changes.changed() => {}
                _ = uses.changed() => {}
            }
        }
    }

    /// The tools are saved first, since a short command may end before the prompts have come.
    async fn read_offers(&self, connection: &Connection, saves: bool) -> CachedOffers {
        let file = saves.then(|| self.offer_file()).flatten();
        file.iter().for_each(|file| file.write(connection, None));
        let listing = connection.listing();
        let prompts = Vec::from_iter(prompts_of(connection).await.into_iter().map(|(_, it)| it));
        if let Some(file) = file.filter(|_| connection.has_prompts) {
            file.write(connection, Some(prompts.clone()));
        }
        CachedOffers { listing, has_resources: connection.has_resources, prompts, misses: 0 }
    }

    /// A run that is being stopped gets the default lifecycle, so that it does not fall asleep
    /// first.
    pub fn lifecycle(&self) -> Lifecycle {
        let state = self.supervisor.0.state.lock();
        let going_on = state.run(self.id).filter(|(_, run)| !matches!(run.phase, Phase::Stopping));
        going_on.map(|(server, _)| server.lifecycle()).unwrap_or_default()
    }

    fn fall_asleep(&self, cause: SleepCause, offers: CachedOffers) -> bool {
        self.update(|state| {
            let free = state.run_mut(self.id).filter(|run| {
                run.signals.usage.borrow().leases == 0 && !matches!(run.phase, Phase::Stopping)
            });
            let Some(run) = free else { return false };
            run.phase = Phase::Asleep(cause);
            run.cached = Some(Arc::new(offers));
            true
        })
    }
}

/// When a connection that opened at `since` is due to sleep, unless it is used before then.
fn next_sleep(
    lifecycle: Lifecycle,
    usage: Usage,
    since: Instant,
    slept: Option<SleepCause>,
) -> Option<(Instant, SleepCause)> {
    if usage.leases > 0 || !lifecycle.may_sleep() {
        return None;
    }
    // It was started only to read its tools.
    let unused = slept.or(lifecycle.lazy.then_some(SleepCause::Lazy));
    let unused = unused.filter(|_| usage.last_ended.is_none()).map(|cause| (since, cause));
    let idle_since = usage.last_ended.unwrap_or(since);
    let idle = lifecycle.idle_timeout.map(|span| (idle_since + span, SleepCause::Idle));
    let old = lifecycle.max_lifetime.map(|span| (since + span, SleepCause::Lifetime));
    let (at, cause) = [unused, idle, old].into_iter().flatten().min_by_key(|(at, _)| *at)?;
    Some((at.max(since + MIN_AWAKE), cause))
}
