//! MCP Events: a task for each subscription, which renews or polls it.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use hermes_automation::{Subscriptions, Upkeep};
use hermes_protocol::{Event, ServiceState};
use tokio_util::task::AbortOnDropHandle;

use crate::Gateway;

const SERVICE: &str = "events";
const MIN_BACKOFF: Duration = Duration::from_secs(2);
const MAX_BACKOFF: Duration = Duration::from_secs(900);
/// Timers pause while the computer sleeps but a subscription still expires, so sleep in short
/// steps.
const MAX_SLEEP: Duration = Duration::from_secs(30);

pub async fn serve(gateway: Gateway) {
    gateway.stop.run_until_cancelled(sync_subscriptions(&gateway)).await;
}

async fn sync_subscriptions(gateway: &Gateway) {
    let mut events = gateway.app.subscribe();
    let mut tasks: HashMap<String, (Upkeep, AbortOnDropHandle<()>)> = HashMap::new();
    let mut reported = None;
    loop {
        let state = Subscriptions::new(&gateway.app).needing_upkeep().map(|wanted| {
            tasks.retain(|_, (upkeep, _)| wanted.contains(upkeep));
            for upkeep in wanted {
                tasks.entry(upkeep.id.clone()).or_insert_with_key(|id| {
                    let task = tokio::spawn(keep_subscribed(gateway.clone(), id.clone()));
                    (upkeep, AbortOnDropHandle::new(task))
                });
            }
            let detail = format!("experimental; subscriptions: {}", tasks.len());
            (!tasks.is_empty()).then_some(ServiceState::Up { detail })
        });
        let state = state.unwrap_or_else(|problem| Some(ServiceState::Failed { problem }));
        if state != reported {
            gateway.report(SERVICE, state.clone());
            reported = state;
        }
        loop {
            match events.recv().await {
                Some(
                    Event::AutomationsChanged | Event::ServersChanged | Event::SettingsChanged,
                ) => {
                    break;
                }
                Some(_) => {}
                None => return,
            }
        }
        // The next pass covers the events that are still queued.
        while events.try_recv().is_ok() {}
    }
}

async fn keep_subscribed(gateway: Gateway, id: String) {
    let mut backoff = MIN_BACKOFF;
    loop {
        let wait = match Subscriptions::new(&gateway.app).renew_or_poll(&id).await {
            Ok(wait) => {
                backoff = MIN_BACKOFF;
                wait
            }
            Err(problem) => {
                gateway.log(format!("{SERVICE}: subscription {id}: {problem}"));
                backoff = (backoff * 2).min(MAX_BACKOFF);
                backoff / 2
            }
        };
        let due = SystemTime::now() + wait;
        while let Ok(left) = due.duration_since(SystemTime::now()) {
            tokio::time::sleep(left.min(MAX_SLEEP)).await;
        }
    }
}
