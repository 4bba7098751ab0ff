//! Queues each job when its time has come.

use std::time::Duration;

use hermes_automation::Jobs;
use jiff::Timestamp;

use crate::Gateway;

/// A timer stands still while the machine sleeps, so the wall clock is read at least this often.
const MAX_WAIT: Duration = Duration::from_secs(5);
/// A busy gateway saves many times a second, so changes are checked no more often than this.
const MIN_WAIT: Duration = Duration::from_millis(250);

pub async fn serve(gateway: Gateway) {
    let mut changes = gateway.store_changed.subscribe();
    let jobs = Jobs::new(&gateway.app);
    let work = async {
        loop {
            let now = Timestamp::now().as_millisecond();
            let next = jobs.queue_due(now);
            gateway.report_failure("schedules", next.as_ref().err().cloned());
            let wait = next.ok().flatten().map(|at| Duration::from_millis(at.abs_diff(now)));
            let wait = wait.map_or(MAX_WAIT, |wait| wait.min(MAX_WAIT));
            let changed = async {
                tokio::time::sleep(MIN_WAIT).await;
                changes.changed().await
            };
            let _ = tokio::time::timeout(wait, changed).await;
        }
    };
    gateway.stop.run_until_cancelled(work).await;
}
