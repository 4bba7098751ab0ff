//! What a server delivers: events, each of which starts one run, and control messages.

use hermes_protocol::{EnqueueResult, NewRun, Problem, Redact, Secret, without_invisible};
use hermes_store::{Subscription, SubscriptionState};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{OLDEST_EVENT_MS, Subscriptions, origin_of, route_of, secret_variable};
use crate::fence::Fence;

const MAX_ID_BYTES: usize = 512;

pub enum Receipt {
    /// The sender wants this text echoed.
    Challenge(String),
    Event(EnqueueResult),
    Noted,
    /// The delivery is refused, and sending it again will not help.
    Refused(&'static str),
}

impl Subscriptions {
    /// The id and the secret of the subscription that takes deliveries at this route.
    pub fn at_route(&self, route: &str) -> Option<(String, Secret)> {
        let (_, id) = route.strip_prefix("mcp-")?.rsplit_once('-')?;
        let found = self.database.store().ok()?.subscription(id).ok()?;
        let found =
            found.filter(|it| it.standing != SubscriptionState::Ended && route_of(it) == route)?;
        let secret = self.config.current().variable(&secret_variable(id))?;
        self.event_servers().contains(&found.server).then_some((found.id, secret))
    }

    /// For a delivery whose signature has been checked. What it starts is on disk on return.
    pub fn receive_event(&self, id: &str, body: &[u8]) -> Result<Receipt, Problem> {
        let Some(subscription) = self.database.store()?.subscription(id)? else {
            return Ok(Receipt::Refused("there is no such subscription"));
        };
        let Ok(body) = serde_json::from_slice::<Value>(body) else {
            return Ok(Receipt::Refused("the body is not JSON"));
        };
        let note = |has_gap: bool| {
            self.change(id, |it| {
                it.cursor = body["cursor"].as_str().map(str::to_owned).or(it.cursor.take());
                it.problem = has_gap.then_some(Problem::EventsMissed).or(it.problem.take());
            })
        };
        Ok(match body["type"].as_str() {
            None => {
                let receipt = self.start_run_for(&subscription, &body)?;
                if let Receipt::Event(EnqueueResult::Queued) = receipt {
                    note(false)?;
                }
                receipt
            }
            Some("verification") => match short_text(&body["challenge"]) {
                Some(challenge) => Receipt::Challenge(challenge),
                None => Receipt::Refused("the challenge is missing or too long"),
            },
            Some("gap") => note(true).map(|()| Receipt::Noted)?,
            Some("terminated") => {
                let detail = body["error"]["message"].as_str().unwrap_or("no reason given");
                let detail = self.redactor.redact(detail).chars().take(MAX_ID_BYTES).collect();
                self.mark_ended(&subscription, &Problem::SubscriptionEnded { detail })?;
                Receipt::Noted
            }
            Some(_unknown) => Receipt::Noted,
        })
    }

    pub(super) fn start_run_for(
        &self,
        subscription: &Subscription,
        event: &Value,
    ) -> Result<Receipt, Problem> {
        let Some(key) = short_text(&event["eventId"]) else {
            return Ok(Receipt::Refused("the eventId is missing or too long"));
        };
        if event["name"] != *subscription.event {
            return Ok(Receipt::Refused("this is not the event that was subscribed to"));
        }
        let time = event["timestamp"].as_str().and_then(|it| it.parse::<Timestamp>().ok());
        let oldest = Timestamp::now().as_millisecond() - OLDEST_EVENT_MS;
        if time.is_some_and(|it| it.as_millisecond() < oldest) {
            return Ok(Receipt::Refused("the event is too old"));
        }
        let data = json!({
            "server": subscription.server,
            "event": event["name"],
            "timestamp": event["timestamp"],
            "data": event["data"],
        });
        let prompt = Fence::new(&self.redactor)
            .prompt(&subscription.instructions, &without_invisible(&data.to_string()));
        let admission = self.runs.queue(run_of(subscription, key, prompt))?;
        if admission == EnqueueResult::Queued {
            self.change(&subscription.id, |it| {
                it.problem.take_if(|problem| *problem == Problem::EventsMissed);
            })?;
        }
        Ok(Receipt::Event(admission))
    }

    /// Tells the subscription's target, who would otherwise think that no events have happened.
    pub(super) fn mark_ended(&self, it: &Subscription, problem: &Problem) -> Result<(), Problem> {
        if it.standing == SubscriptionState::Active {
            let notice = format!("No more `{}` events come from '{}'", it.event, it.server);
            let run =
                run_of(it, format!("ended-{}", it.approved_at), format!("{notice}: {problem}"));
            self.runs.queue(NewRun { deliver_only: true, ..run })?;
        }
        self.change(&it.id, |it| {
            (it.standing, it.problem) = (SubscriptionState::Ended, Some(problem.clone()));
        })
    }
}

pub(super) fn title_of(subscription: &Subscription) -> String {
    format!("{} · {}", subscription.server, subscription.event)
}

fn run_of(subscription: &Subscription, key: String, prompt: String) -> NewRun {
    NewRun {
        origin: origin_of(subscription),
        key,
        unsigned_id: None,
        is_undated: false,
        title: title_of(subscription),
        prompt,
        deliver: subscription.deliver.clone(),
        // Its cap applies when a run is claimed.
        daily_cap: None,
        deliver_only: false,
    }
}

fn short_text(value: &Value) -> Option<String> {
    value.as_str().filter(|it| (1..=MAX_ID_BYTES).contains(&it.len())).map(str::to_owned)
}
