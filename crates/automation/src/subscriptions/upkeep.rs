//! Renewing and polling, a step at a time. The gateway does the waiting in between.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hermes_app::Masking;
use hermes_protocol::{DropReason, Drops, EnqueueResult, Problem, Secret, ServerStatus};
use hermes_store::{Subscription, SubscriptionState};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::intake::{Receipt, title_of};
use super::{Delivery, OLDEST_EVENT_MS, Subscriptions, WEBHOOK, random, secret_variable};

const DAY_MS: i64 = 86_400_000;
const MINUTE_MS: i64 = 60_000;
const MIN_WAIT_MS: i64 = 1000;
const DEFAULT_WAIT_MS: i64 = 30_000;
const HELD_POLL_MS: i64 = 30_000;
const EVENTS_PER_POLL: usize = 50;
/// Even a server that always has more gets no tight loop.
const BACKLOG_PAUSE_MS: i64 = 200;

/// A subscription, and the facts that decide how it is renewed. If they change, it is due at once.
#[derive(PartialEq)]
pub struct Upkeep {
    pub id: String,
    approved_at: i64,
    delivery: Result<Delivery, Problem>,
    is_connected: bool,
}

impl Subscriptions {
    pub fn needing_upkeep(&self) -> Result<Vec<Upkeep>, Problem> {
        let all = self.database.store()?.subscriptions()?.into_iter();
        let upkeep = |it: Subscription| Upkeep {
            delivery: self.delivery_of(&it),
            is_connected: self.servers.status_of(&it.server).is_some_and(|it| it.offers_tools()),
            approved_at: it.approved_at,
            id: it.id,
        };
        Ok(all.filter(|it| it.standing != SubscriptionState::Ended).map(upkeep).collect())
    }

    /// Renews or polls once, and says when that is due again.
    pub async fn renew_or_poll(&self, id: &str) -> Result<Duration, Problem> {
        let found = self.database.store()?.subscription(id)?;
        let Some(subscription) = found.filter(|it| it.standing != SubscriptionState::Ended) else {
            return Ok(Duration::from_millis(DEFAULT_WAIT_MS as u64));
        };
        match self
            .step(&subscription)
            .await
            .map_err(|problem| self.redactor.masked_problem(problem))
        {
            Ok(wait) => Ok(Duration::from_millis(wait as u64)),
            Err(problem @ Problem::SubscriptionEnded { .. }) => {
                self.mark_ended(&subscription, &problem).and(Err(problem))
            }
            Err(problem) => {
                self.change(id, |it| it.problem = Some(problem.clone()))?;
                Err(problem)
            }
        }
    }

    /// Returns the milliseconds until the next one, as do those below.
    async fn step(&self, subscription: &Subscription) -> Result<i64, Problem> {
        let delivery = self.delivery_of(subscription)?;
        let server = &subscription.server;
        match self.servers.status_of(server) {
            Some(ServerStatus::Idle | ServerStatus::Connecting) => {
                self.supervisor.prepare(&self.config.default_folder());
                return Ok(DEFAULT_WAIT_MS);
            }
            Some(ServerStatus::NeedsAuthorization) => {
                return Err(Problem::SignInNeeded { name: server.clone() });
            }
            // Nobody is there to press Retry. A locked keychain would prompt each time.
            Some(ServerStatus::Failed { problem }) => {
                if !matches!(problem, Problem::KeychainLocked { .. }) {
                    self.servers.restart(server)?;
                }
                return Err(problem);
            }
            _ => {}
        }
        let url = if let Delivery::Webhook { url } = delivery { Some(url) } else { None };
        if url != subscription.callback {
            self.withdraw_callback(subscription).await;
            self.change(&subscription.id, |it| it.callback = url.clone())?;
        }
        match url {
            Some(url) => self.renew(subscription, url).await,
            None => self.poll(subscription).await,
        }
    }

    async fn renew(&self, subscription: &Subscription, url: String) -> Result<i64, Problem> {
        let secret = self.secret_of(&subscription.id)?;
        let params = json!({
            "delivery": {"mode": WEBHOOK, "url": url, "secret": secret.expose()},
            "cursor": subscription.cursor,
            "maxAgeMs": OLDEST_EVENT_MS,
            "ttlMs": DAY_MS,
        });
        let granted = self.event_request(subscription, "events/subscribe", params).await?;
        let failure = granted["deliveryStatus"]["lastError"].as_str().map(|detail| {
            self.redactor.masked_problem(Problem::CallbackFailed {
                url,
                detail: detail.chars().take(80).collect(),
            })
        });
        self.note_answer(subscription, &granted, failure)?;
        let end = granted["refreshBefore"].as_str().and_then(|it| it.parse::<Timestamp>().ok());
        let left = end.map_or(DAY_MS, |it| it.as_millisecond() - Timestamp::now().as_millisecond());
        Ok(match left.min(DAY_MS) {
            // One of the two clocks is wrong.
            ..=0 => DEFAULT_WAIT_MS,
            left => (left * 4 / 5).min(left - MINUTE_MS).max(left / 2).max(MIN_WAIT_MS),
        })
    }

    /// The cursor moves only once the events are on disk.
    async fn poll(&self, subscription: &Subscription) -> Result<i64, Problem> {
        let params = json!({
            "cursor": subscription.cursor,
            "maxAgeMs": OLDEST_EVENT_MS,
            "maxEvents": EVENTS_PER_POLL,
            // The user waits to hear whether the first one works.
            "timeoutMs": if subscription.standing == SubscriptionState::Active { HELD_POLL_MS } else { 0 },
        });
        let batch = self.event_request(subscription, "events/poll", params).await?;
        let events = batch["events"].as_array().ok_or_else(|| Problem::ServerProtocol {
            detail: "its answer to events/poll has no `events`".into(),
        })?;
        // It may have been changed or ended while the server held the poll.
        let Some(subscription) = self.database.store()?.subscription(&subscription.id)? else {
            return Ok(DEFAULT_WAIT_MS);
        };
        for event in events {
            let dropped = match self.start_run_for(&subscription, event)? {
                // A server may repeat what it has sent, and nothing is lost by that.
                Receipt::Event(EnqueueResult::Dropped(DropReason::Duplicate)) => None,
                // The cursor stays, so the server sends the rest again once there is room.
                Receipt::Event(EnqueueResult::Dropped(DropReason::QueueFull))
                    if subscription.cursor.is_some() =>
                {
                    return Ok(DEFAULT_WAIT_MS);
                }
                Receipt::Event(EnqueueResult::Dropped(reason)) => Some(reason),
                Receipt::Refused(_) => Some(DropReason::InvalidEvent),
                _ => None,
            };
            if let Some(reason) = dropped {
                let source = title_of(&subscription);
                tracing::info!("An event of {source} started no run: {reason}");
                self.runs.count_drops(&[Drops {
                    source,
                    reason,
                    count: 1,
                    last_at: crate::now(),
                }])?;
            }
            tokio::task::yield_now().await;
        }
        self.note_answer(&subscription, &batch, None)?;
        let asked = batch["nextPollMs"].as_f64().map_or(DEFAULT_WAIT_MS, |it| it as i64);
        Ok(match batch["hasMore"] == true {
            true => BACKLOG_PAUSE_MS,
            false => asked.clamp(MIN_WAIT_MS, DAY_MS),
        })
    }

    fn note_answer(
        &self,
        subscription: &Subscription,
        answer: &Value,
        failure: Option<Problem>,
    ) -> Result<(), Problem> {
        self.change(&subscription.id, |it| {
            if it.standing == SubscriptionState::Ended {
                return;
            }
            let has_gap = answer["truncated"] == true || it.problem == Some(Problem::EventsMissed);
            it.standing = SubscriptionState::Active;
            it.problem = failure.clone().or(has_gap.then_some(Problem::EventsMissed));
            it.cursor = answer["cursor"].as_str().map(str::to_owned).or(it.cursor.take());
        })
    }

    /// Taking it out of `.env` rotates it at the next renewal.
    fn secret_of(&self, id: &str) -> Result<Secret, Problem> {
        let variable = secret_variable(id);
        if let Some(secret) = self.config.current().variable(&variable) {
            return Ok(secret);
        }
        let secret = Secret::new(format!("whsec_{}", BASE64_STANDARD.encode(random::<32>())));
        self.config.set_secret(&variable, &secret)?;
        Ok(secret)
    }
}
