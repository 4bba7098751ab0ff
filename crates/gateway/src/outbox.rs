//! Empties the outbox, with a task for each target, so that one that is down holds up no other.

use std::collections::HashMap;
use std::time::Duration;

use hermes_automation::{Outbox, SendOutcome};
use hermes_protocol::Problem;
use hermes_store::OutboxItem;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::Gateway;

const MIN_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// For the messages that are under way when the gateway stops. The others wait for its next start.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

pub async fn serve(gateway: Gateway, runs_ended: CancellationToken) {
    let mut changes = gateway.store_changed.subscribe();
    let mut tasks = JoinSet::new();
    let mut targets = HashMap::new();
    loop {
        let is_last_pass = runs_ended.is_cancelled();
        let waiting = Outbox::new(&gateway.app).targets();
        gateway.report_failure("outbox", waiting.clone().err());
        for target in waiting.unwrap_or_default() {
            if !targets.values().any(|other| *other == target) {
                targets.insert(tasks.spawn(send_all(gateway.clone(), target.clone())).id(), target);
            }
        }
        if is_last_pass {
            break;
        }
        tokio::select! {
            () = runs_ended.cancelled() => {}
            _ = changes.changed() => {}
            Some(ended) = tasks.join_next_with_id(), if !gateway.stop.is_cancelled() => {
                targets.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
        }
    }
    let _ = tokio::time::timeout(SHUTDOWN_GRACE, tasks.join_all()).await;
}

/// Returns when nothing is left for `target`, or when it is down while the gateway stops.
async fn send_all(gateway: Gateway, target: String) {
    let outbox = Outbox::new(&gateway.app);
    let mut config = gateway.config_changed.subscribe();
    let mut backoff = MIN_BACKOFF;
    let mut logged = None;
    loop {
        let problem = match outbox.send_next(&target, backoff == MAX_BACKOFF).await {
            Ok(SendOutcome::Empty) => return,
            Ok(SendOutcome::Sent(item)) => {
                gateway.log(format!("{} was sent to {target}", name_of(&item)));
                (backoff, logged) = (MIN_BACKOFF, None);
                continue;
            }
            Ok(SendOutcome::Refused(item, problem)) => {
                let name = name_of(&item);
                gateway.log(format!("{name} did not reach {target}: {problem}\n{}", item.text));
                (backoff, logged) = (MIN_BACKOFF, None);
                continue;
            }
            Ok(SendOutcome::Held(problem)) | Err(problem) => problem,
        };
        if logged.as_ref() != Some(&problem) {
            gateway.log(format!("results for {target} wait in the outbox: {problem}"));
        }
        let wait = match problem {
            Problem::ChatAppLimiting { seconds, .. } => Duration::from_secs(seconds).max(backoff),
            _ => backoff,
        };
        (backoff, logged) = ((backoff * 2).min(MAX_BACKOFF), Some(problem));
        tokio::select! {
            () = gateway.stop.cancelled() => return,
            () = tokio::time::sleep(wait) => {}
            _ = config.changed() => {}
        }
    }
}

fn name_of(item: &OutboxItem) -> String {
    item.run.map_or("a reply".to_owned(), |id| format!("the result of run {id}"))
}
