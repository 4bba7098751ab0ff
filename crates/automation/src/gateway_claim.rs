//! The lock that makes one process the gateway of a home.

use std::sync::Arc;
use std::time::Duration;

use hermes_app::{App, Database, Masking};
use hermes_protocol::{Face, GatewayState, LogError, Problem, ServiceState};
use hermes_secrets::Redactor;
use hermes_store::TurnLock;
use parking_lot::Mutex;

use crate::now;

/// A process that checks whether the gateway runs holds the lock for a moment, so we try
/// repeatedly.
const CLAIM_TRIES: u32 = 20;
const CLAIM_PAUSE: Duration = Duration::from_millis(25);

/// This process is the gateway until it drops this, or dies.
pub struct GatewayClaim {
    database: Arc<Database>,
    redactor: Redactor,
    state: Mutex<GatewayState>,
    _lock: TurnLock,
}

impl GatewayClaim {
    pub async fn take(app: &App) -> Result<Self, Problem> {
        let pid = Some(std::process::id());
        let started_at = Some(now());
        let state = GatewayState { pid, started_at, ..GatewayState::default() };
        for _ in 0..CLAIM_TRIES {
            if let Some(lock) = app.database.store()?.claim_gateway(&state)? {
                // Its questions are answered in chat apps, where no setup card can show.
                app.contexts.set_face(Face::ChatApp);
                return Ok(Self {
                    database: app.database.clone(),
                    redactor: app.redactor.clone(),
                    state: state.into(),
                    _lock: lock,
                });
            }
            tokio::time::sleep(CLAIM_PAUSE).await;
        }
        Err(Problem::GatewayRunning { pid: app.database.gateway_state().pid.unwrap_or_default() })
    }

    /// Records a service's state, and returns whether it has changed.
    /// `None` is a service that is not configured.
    pub fn report(&self, service: &str, mut new: Option<ServiceState>) -> Result<bool, Problem> {
        match &mut new {
            Some(ServiceState::Failed { problem }) => {
                *problem = self.redactor.masked_problem(problem.clone())
            }
            Some(ServiceState::Up { detail }) => self.redactor.mask(detail),
            Some(ServiceState::Starting) | None => {}
        }
        let mut state = self.state.lock();
        let old = match new.clone() {
            Some(new) => state.services.insert(service.to_owned(), new),
            None => state.services.remove(service),
        };
        if old != new {
            self.database.store()?.set_gateway_state(&state)?;
        }
        Ok(old != new)
    }

    /// Also true if the lock file was deleted, since a second gateway could then start.
    pub fn is_asked_to_stop(&self) -> bool {
        let Ok(store) = self.database.store() else { return false };
        store.is_gateway_asked_to_stop().unwrap_or(false)
            || store.gateway_state().is_ok_and(|state| state.pid != Some(std::process::id()))
    }
}

impl Drop for GatewayClaim {
    fn drop(&mut self) {
        let cleared =
            self.database.store().and_then(|it| it.set_gateway_state(&GatewayState::default()));
        cleared.log_error("record the gateway's end");
    }
}
