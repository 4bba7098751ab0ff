//! Offers what a server had last time while it starts, so that no turn has to wait for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;

use super::Supervisor;
use super::offer_cache::{CachedOffers, OfferCacheFile};
use super::run::{Phase, Run, Task};
use crate::connection::Connection;
use crate::listing::Listing;

/// A server whose tools are on offer starts this much later, unless somebody waits for it. A dozen
/// programs that start at once would leave no core for our own first request.
const HEAD_START: Duration = Duration::from_millis(100);

/// A server whose list was wrong at this many starts in a row is waited for, since a wrong list may
/// cost a second request.
const MAX_MISSES: u8 = 2;

/// The list that a run keeps on disk for its next start.
pub struct Remembered {
    file: OfferCacheFile,
    saved: Mutex<Option<Arc<Listing>>>,
    misses: AtomicU8,
}

impl Remembered {
    /// The next start then waits for the server, and so can say at once what is wrong with it.
    pub fn forget(&self) {
        self.saved.lock().take();
        self.file.remove();
    }
}

impl Supervisor {
    /// Waits until each server has settled, or starts with its last tools on offer. From now on a
    /// turn that has been offered such tools checks them before it ends.
    pub async fn offers_known(&self) {
        self.0.confirms_offers.store(true, Ordering::Relaxed);
        self.wait_until(|state| {
            state.servers.iter().flat_map(|server| &server.runs).all(Run::has_known_offers)
        })
        .await;
    }
}

impl Task {
    pub fn offer_file(&self) -> Option<OfferCacheFile> {
        let config = self.supervisor.0.state.lock().run(self.id)?.0.config.clone();
        Some(OfferCacheFile::of(&self.target, &config, &self.host))
    }

    pub fn offers_in(&self, file: &OfferCacheFile) -> Option<CachedOffers> {
        file.read().filter(|offers| self.supervisor.admit_cached(&self.host.name, &offers.listing))
    }

    /// `None` for a lazy server, which saves its list when it goes to sleep.
    pub fn remembered(&self) -> Option<Remembered> {
        let file = (!self.lifecycle().lazy).then(|| self.offer_file())??;
        Some(Remembered { file, saved: Mutex::default(), misses: AtomicU8::new(0) })
    }

    /// Saves the connection's list, if it is not the one on disk. `is_new` is true at its handshake.
    pub fn remember(&self, connection: &Connection, is_new: bool) {
        let Some(Remembered { file, saved, misses }) = &self.remembered else { return };
        let listing = connection.listing();
        let saved = saved.lock().replace(listing.clone());
        let before = misses.load(Ordering::Relaxed);
        let now = match &saved {
            Some(saved) if is_new && saved.is_same_as(&listing) => 0,
            Some(_) if is_new => before.saturating_add(1),
            _ => before,
        };
        misses.store(now, Ordering::Relaxed);
        // Somebody else may have signed in since the start, and the file is not theirs.
        if (now != before || saved.is_none_or(|saved| !saved.can_stand_for(&listing)))
            && self.offer_file().is_some_and(|now| now.is_same_as(file))
        {
            file.save(CachedOffers { misses: now, ..CachedOffers::of(connection, Vec::new()) });
        }
    }

    /// Puts the last list on offer, if there is one, and returns when the server is to start.
    pub async fn offer_remembered(&self) {
        let Some(remembered) = &self.remembered else { return };
        let Some(offers) = self.offers_in(&remembered.file) else { return };
        *remembered.saved.lock() = Some(offers.listing.clone());
        remembered.misses.store(offers.misses, Ordering::Relaxed);
        if offers.misses >= MAX_MISSES {
            return;
        }
        self.update(|state| {
            if let Some(run) = state.run_mut(self.id)
                && matches!(run.phase, Phase::Connecting)
            {
                run.cached = Some(Arc::new(offers));
                run.is_first_start = true;
            }
        });
        let needed = timeout(HEAD_START, self.signals.is_needed.cancelled());
        self.signals.stop.run_until_cancelled(needed).await;
    }
}
