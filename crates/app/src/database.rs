//! The SQLite store, opened at first use, and the changes that other processes make to it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use derive_new::new;
use hermes_config::Home;
use hermes_protocol::{
    ChatOptions, ChatTarget, Event, GatewayState, LogError, Problem, Session, SessionId,
};
use hermes_secrets::Redactor;
use hermes_store::{StampWatcher, Store, TurnLock};
use parking_lot::Mutex;

use crate::Events;

#[derive(new)]
pub struct Database {
    home: Home,
    redactor: Redactor,
    events: Events,
    #[new(default)]
    store: Mutex<Option<Arc<Store>>>,
    #[new(default)]
    watcher: Mutex<Option<StampWatcher>>,
    /// Whether a thread is already waiting for the gateway to end.
    #[new(default)]
    awaits_gateway_end: Arc<AtomicBool>,
}

impl Database {
    /// It is opened here, and not at the start, so that managing servers creates no database.
    pub fn store(&self) -> Result<Arc<Store>, Problem> {
        let mut slot = self.store.lock();
        if let Some(store) = &*slot {
            return Ok(store.clone());
        }
        self.home.ensure()?;
        let store = Store::open(self.home.path(), Arc::new(self.redactor.clone()))?;
        Ok(slot.insert(Arc::new(store)).clone())
    }

    /// `None` until the store has been opened.
    pub fn path(&self) -> Option<String> {
        self.store.lock().as_ref().map(|store| store.path().display().to_string())
    }

    /// From now on, what other processes save sends events too.
    pub fn follow(&self) -> Result<(), Problem> {
        let events = self.events.clone();
        let watcher = self.store()?.watch(move || {
            events.send(Event::ChatsChanged);
            events.send(Event::SpendingChanged);
            events.send(Event::AutomationsChanged);
            events.send(Event::HeldChanged);
        })?;
        *self.watcher.lock() = Some(watcher);
        Ok(())
    }

    pub fn session(&self, id: &SessionId) -> Result<Session, Problem> {
        self.store()?.session(id)
    }

    /// Keeps turns of this and of other processes out of a saved chat, or fails with `ChatBusy`.
    pub fn lock(&self, id: &SessionId) -> Result<TurnLock, Problem> {
        self.store()?.lock(&self.session(id)?.id)
    }

    pub fn gateway_state(&self) -> GatewayState {
        self.store().and_then(|store| store.gateway_state()).unwrap_or_default()
    }

    /// Sends an event when the gateway ends. A killed one writes nothing, so this waits for its
    /// lock.
    pub fn announce_gateway_end(&self) {
        let Ok(store) = self.store() else { return };
        let events = self.events.clone();
        let awaits = self.awaits_gateway_end.clone();
        if self.watcher.lock().is_none() || awaits.swap(true, Ordering::SeqCst) {
            return;
        }
        // Not a blocking task, for which the runtime would wait at exit.
        let spawned = std::thread::Builder::new().name("gateway-end".to_owned()).spawn(move || {
            let has_ended = store.wait_for_gateway_exit().is_ok();
            awaits.store(false, Ordering::SeqCst);
            if has_ended {
                events.send(Event::AutomationsChanged);
            }
        });
        spawned.log_error("watch for the gateway's end");
    }

    pub fn ask_gateway_to_stop(&self) -> Result<(), Problem> {
        self.store()?.ask_gateway_to_stop()
    }

    pub fn folder_of(&self, target: &ChatTarget) -> Result<PathBuf, Problem> {
        Ok(PathBuf::from(self.options_of(target)?.folder))
    }

    pub fn options_of(&self, target: &ChatTarget) -> Result<ChatOptions, Problem> {
        match target {
            ChatTarget::New { options } => Ok(options.clone()),
            ChatTarget::Existing { session } => Ok(self.session(session)?.options),
        }
    }
}
