//! A Chromium for each chat that asks for one, ended when it has been idle for a while.

mod actions;
mod cdp;
mod events;
mod input;
mod launch;
mod outline;
mod page;
mod pipes;
mod profile;
mod proxy;
mod snapshot;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;

use hermes_config::keys::settings as key;
use hermes_protocol::SessionId;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::page::Browser;
use crate::ToolHost;

/// Each browser takes a few hundred megabytes.
const MAX_BROWSERS: usize = 8;

#[derive(Clone, Default)]
pub struct Browsers(Arc<Shared>);

#[derive(Default)]
struct Shared {
    slots: Mutex<HashMap<SessionId, Arc<tokio::sync::Mutex<Slot>>>>,
    closing: CancellationToken,
    idle_timers: TaskTracker,
}

/// Holds one chat's browser, once it has started.
struct Slot {
    browser: Option<Browser>,
    last_used: Instant,
    /// Whether the slot was removed from the map, so that the chat needs a new one.
    is_gone: bool,
}

impl Browsers {
    /// Ends every browser, and deletes its profile.
    pub async fn shutdown(&self) {
        self.0.closing.cancel();
        self.0.idle_timers.close();
        self.0.idle_timers.wait().await;
    }

    async fn slot(&self, chat: &SessionId, tool_host: &Arc<dyn ToolHost>) -> OwnedMutexGuard<Slot> {
        loop {
            let new_slot = || {
                let slot = Slot { browser: None, last_used: Instant::now(), is_gone: false };
                let slot = Arc::new(tokio::sync::Mutex::new(slot));
                let idle_timer =
                    self.clone().close_when_idle(chat.clone(), slot.clone(), tool_host.clone());
                self.0.idle_timers.spawn(idle_timer);
                slot
            };
            let slot = self.0.slots.lock().entry(chat.clone()).or_insert_with(new_slot).clone();
            let slot = slot.lock_owned().await;
            if !slot.is_gone {
                return slot;
            }
        }
    }

    fn check_capacity(&self) -> Result<(), String> {
        if self.0.closing.is_cancelled() {
            return Err("Hermes is closing.".to_owned());
        }
        // The calling chat's own slot is locked too, so it counts as one.
        let is_taken = |slot: &&Arc<tokio::sync::Mutex<Slot>>| {
            slot.try_lock().ok().is_none_or(|slot| slot.browser.is_some())
        };
        match self.0.slots.lock().values().filter(is_taken).count() > MAX_BROWSERS {
            true => Err(format!("{MAX_BROWSERS} other chats have a browser open; try later.")),
            false => Ok(()),
        }
    }

    async fn close_when_idle(
        self,
        chat: SessionId,
        slot: Arc<tokio::sync::Mutex<Slot>>,
        tool_host: Arc<dyn ToolHost>,
    ) {
        loop {
            let mut slot = slot.lock().await;
            let due = slot.last_used + tool_host.config().get(key::BROWSER_IDLE_TIMEOUT);
            if due <= Instant::now() || self.0.closing.is_cancelled() {
                slot.is_gone = true;
                self.0.slots.lock().remove(&chat);
                return slot.close().await;
            }
            drop(slot);
            self.0.closing.run_until_cancelled(sleep_until(due)).await;
        }
    }
}

impl Slot {
    async fn close(&mut self) {
        if let Some(browser) = self.browser.take() {
            browser.close().await;
        }
    }
}
