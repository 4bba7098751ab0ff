//! Being the gateway of a home, and finding the one that is.

use std::sync::atomic::Ordering;
use std::time::Duration;

use hermes_config::Home;
use hermes_protocol::{Event, Face, GatewayState, Problem, ServiceState};
use hermes_store::TurnLock;
use parking_lot::Mutex;

use super::now;
use crate::{App, SearchPath};

/// Whoever looks for the gateway holds its lock for a moment.
const CLAIM_TRIES: u32 = 20;
const CLAIM_PAUSE: Duration = Duration::from_millis(25);

/// This process is the gateway until it drops this, or dies.
pub struct GatewayClaim {
    app: App,
    state: Mutex<GatewayState>,
    _lock: TurnLock,
}

impl App {
    pub fn home(&self) -> &Home {
        &self.0.options.home
    }

    pub async fn search_path(&self) -> &SearchPath {
        self.0.supervisor.search_path().await
    }

    pub fn gateway_state(&self) -> GatewayState {
        self.store().and_then(|store| store.gateway_state()).unwrap_or_default()
    }

    /// A gateway that is killed writes nothing, so only its lock tells of its end.
    pub(super) fn announce_gateway_end(&self) {
        let Ok(store) = self.store() else { return };
        let (events, awaits) = (self.0.events.clone(), self.0.automated.awaits_gateway_end.clone());
        if self.0.chats_watcher.lock().is_none() || awaits.swap(true, Ordering::SeqCst) {
            return;
        }
        // Not a blocking task, for which the runtime would wait at exit.
        let _ = std::thread::Builder::new().name("gateway-end".to_owned()).spawn(move || {
            let has_ended = store.outlast_gateway().is_ok();
            awaits.store(false, Ordering::SeqCst);
            if has_ended {
                events.send(Event::AutomationsChanged);
            }
        });
    }

    pub async fn claim_gateway(&self) -> Result<GatewayClaim, Problem> {
        let (pid, started_at) = (Some(std::process::id()), Some(now()));
        let state = GatewayState { pid, started_at, ..GatewayState::default() };
        for _ in 0..CLAIM_TRIES {
            if let Some(lock) = self.store()?.claim_gateway(&state)? {
                // Its questions are answered in chat apps, where no setup card can show.
                *self.0.face.lock() = Face::ChatApp;
                return Ok(GatewayClaim { app: self.clone(), state: state.into(), _lock: lock });
            }
            tokio::time::sleep(CLAIM_PAUSE).await;
        }
        Err(Problem::GatewayRunning { pid: self.gateway_state().pid.unwrap_or_default() })
    }

    pub fn ask_gateway_to_stop(&self) -> Result<(), Problem> {
        self.store()?.ask_gateway_to_stop()
    }
}

impl GatewayClaim {
    /// Returns whether that is news. `None` is a service that is not configured.
    pub fn report(&self, service: &str, mut new: Option<ServiceState>) -> Result<bool, Problem> {
        match &mut new {
            Some(ServiceState::Failed { problem }) => *problem = self.app.masked(problem.clone()),
            Some(ServiceState::Up { detail }) => self.app.mask(detail),
            Some(ServiceState::Starting) | None => {}
        }
        let mut state = self.state.lock();
        let old = match new.clone() {
            Some(new) => state.services.insert(service.to_owned(), new),
            None => state.services.remove(service),
        };
        if old != new {
            self.app.store()?.set_gateway_state(&state)?;
        }
        Ok(old != new)
    }

    /// Also once its lock has been deleted: nobody could find it then, and a second could start.
    pub fn is_asked_to_stop(&self) -> bool {
        let Ok(store) = self.app.store() else { return false };
        store.is_gateway_asked_to_stop().unwrap_or(false)
            || store.gateway_state().is_ok_and(|state| state.pid != Some(std::process::id()))
    }
}

impl Drop for GatewayClaim {
    fn drop(&mut self) {
        let _ = self.app.store().and_then(|it| it.set_gateway_state(&GatewayState::default()));
    }
}
