//! A Chromium for each chat that asks for one, ended when it has been idle for a while.

mod actions;
mod cdp;
mod events;
mod input;
mod launch;
mod outline;
mod page;
mod proxy;
mod snapshot;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;

use hermes_protocol::SessionId;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::page::Browser;
use crate::Surroundings;

/// Each takes some hundred megabytes.
const MOST_BROWSERS: usize = 8;

#[derive(Clone, Default)]
pub struct Browsers(Arc<Shared>);

#[derive(Default)]
struct Shared {
    seats: Mutex<HashMap<SessionId, Arc<tokio::sync::Mutex<Seat>>>>,
    closing: CancellationToken,
    keepers: TaskTracker,
}

/// One chat's place.
struct Seat {
    browser: Option<Browser>,
    last_used: Instant,
    /// It has been given up, and the chat needs a new one.
    is_gone: bool,
}

impl Browsers {
    /// Ends every browser, and deletes its profile.
    pub async fn shutdown(&self) {
        self.0.closing.cancel();
        self.0.keepers.close();
        self.0.keepers.wait().await;
    }

    async fn seat(
        &self,
        chat: &SessionId,
        surroundings: &Arc<dyn Surroundings>,
    ) -> OwnedMutexGuard<Seat> {
        loop {
            let new_seat = || {
                let seat = Seat { browser: None, last_used: Instant::now(), is_gone: false };
                let seat = Arc::new(tokio::sync::Mutex::new(seat));
                let keeper = self.clone().keep(chat.clone(), seat.clone(), surroundings.clone());
                self.0.keepers.spawn(keeper);
                seat
            };
            let seat = self.0.seats.lock().entry(chat.clone()).or_insert_with(new_seat).clone();
            let seat = seat.lock_owned().await;
            if !seat.is_gone {
                return seat;
            }
        }
    }

    fn room_for_another(&self) -> Result<(), String> {
        if self.0.closing.is_cancelled() {
            return Err("Hermes is closing.".to_owned());
        }
        // The asking chat's own seat is locked too, and so counts as one.
        let is_taken = |seat: &&Arc<tokio::sync::Mutex<Seat>>| {
            seat.try_lock().ok().is_none_or(|seat| seat.browser.is_some())
        };
        match self.0.seats.lock().values().filter(is_taken).count() > MOST_BROWSERS {
            true => Err(format!("{MOST_BROWSERS} other chats have a browser open; try later.")),
            false => Ok(()),
        }
    }

    async fn keep(
        self,
        chat: SessionId,
        seat: Arc<tokio::sync::Mutex<Seat>>,
        surroundings: Arc<dyn Surroundings>,
    ) {
        loop {
            let mut seat = seat.lock().await;
            let due =
                seat.last_used + surroundings.config().settings.web.browser.inactivity_timeout;
            if due <= Instant::now() || self.0.closing.is_cancelled() {
                seat.is_gone = true;
                self.0.seats.lock().remove(&chat);
                return seat.close().await;
            }
            drop(seat);
            self.0.closing.run_until_cancelled(sleep_until(due)).await;
        }
    }
}

impl Seat {
    async fn close(&mut self) {
        if let Some(browser) = self.browser.take() {
            browser.close().await;
        }
    }
}
