//! Counts and logs the deliveries that start no run. Anybody can send those, so they reach the disk
//! at most once a second.

use std::collections::HashMap;
use std::time::Duration;

use hermes_automation::{Runs, now};
use hermes_protocol::{DropReason, Drops};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::Gateway;

const SAVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct DropCounter {
    unsaved: Mutex<HashMap<(String, DropReason), u32>>,
    added: Notify,
}

impl DropCounter {
    /// `source` is empty unless it is known, so that a stranger cannot make up new ones.
    pub fn add(&self, source: &str, reason: DropReason) {
        *self.unsaved.lock().entry((source.to_owned(), reason)).or_default() += 1;
        self.added.notify_one();
    }

    pub async fn keep_saving(&self, gateway: &Gateway) {
        loop {
            self.added.notified().await;
            self.save(gateway);
            tokio::time::sleep(SAVE_INTERVAL).await;
        }
    }

    pub fn save(&self, gateway: &Gateway) {
        let counted = |((source, reason), count)| Drops { source, reason, count, last_at: now() };
        let all: Vec<Drops> = self.unsaved.lock().drain().map(counted).collect();
        if all.is_empty() {
            return;
        }
        Runs::new(&gateway.app).count_drops(&all).unwrap_or_else(|problem| gateway.log(problem));
        for Drops { source, reason, count, .. } in all {
            let place = if source.is_empty() { source } else { format!(" to '{source}'") };
            gateway.log(format!("deliveries{place} that started no run: {count}, since {reason}"));
        }
    }
}
