//! MCP Events, a draft of the protocol. Any process may subscribe and unsubscribe; the gateway
//! renews, polls and receives.

mod intake;
mod plan;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use hermes_app::{App, ChatApps, Database, Events, LiveConfig, Masking, Servers};
use hermes_mcp::Supervisor;
use hermes_protocol::{DEFAULT_DAILY_RUNS, Event, Problem, Redact, RunOrigin, SubscriptionView};
use hermes_secrets::Redactor;
use hermes_store::{Subscription, SubscriptionState};
use serde_json::{Value, json};

use crate::runs::Runs;

pub use self::intake::Receipt;
pub use self::plan::{SubscribeInput, approval_summary};
pub use self::upkeep::Upkeep;

const POLL: &str = "poll";
const WEBHOOK: &str = "webhook";
/// Runs are remembered for longer, so an event that is replayed is known again.
const OLDEST_EVENT_MS: i64 = 7 * 86_400_000;
const UNSUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(10);

/// How a subscription's events reach us.
#[derive(Debug, Clone, PartialEq)]
enum Delivery {
    Poll,
    Webhook { url: String },
}

pub struct Subscriptions {
    chat_apps: Arc<ChatApps>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
    runs: Runs,
    servers: Arc<Servers>,
    supervisor: Supervisor,
}

impl Subscriptions {
    pub fn new(app: &App) -> Self {
        Self {
            chat_apps: app.chat_apps.clone(),
            config: app.config.clone(),
            database: app.database.clone(),
            events: app.events.clone(),
            redactor: app.redactor.clone(),
            runs: Runs::new(app),
            servers: app.servers.clone(),
            supervisor: app.supervisor.clone(),
        }
    }

    pub fn list(&self) -> Result<Vec<SubscriptionView>, Problem> {
        let view = |it: Subscription| {
            let delivery = self.delivery_of(&it);
            Ok(SubscriptionView {
                runs_today: self.runs.count_today(&origin_of(&it))?,
                daily_cap: DEFAULT_DAILY_RUNS,
                is_polled: delivery == Ok(Delivery::Poll),
                is_active: it.standing == SubscriptionState::Active && delivery.is_ok(),
                problem: delivery
                    .err()
                    .or(it.problem)
                    .map(|problem| self.redactor.masked_problem(problem)),
                arguments: self.redactor.redact(&Value::Object(it.arguments).to_string()),
                instructions: self.redactor.redact(&it.instructions),
                id: it.id,
                server: it.server,
                event: it.event,
                deliver: it.deliver,
            })
        };
        self.database.store()?.subscriptions()?.into_iter().map(view).collect()
    }

    /// Its queued runs go with it. A server that cannot be told lets it lapse by itself.
    pub async fn end(&self, id: &str) -> Result<(), Problem> {
        let store = self.database.store()?;
        let Some(subscription) = store.subscription(id)? else { return Ok(()) };
        store.delete_subscription(id)?;
        self.events.send(Event::AutomationsChanged);
        if subscription.standing != SubscriptionState::Ended {
            self.withdraw_callback(&subscription).await;
        }
        let variable = secret_variable(id);
        match self.config.current().variable(&variable).is_some() || subscription.callback.is_some()
        {
            true => self.config.edit(|editor| editor.remove_variable(&variable)),
            false => Ok(()),
        }
    }

    async fn withdraw_callback(&self, subscription: &Subscription) {
        if let Some(url) = &subscription.callback {
            let params = json!({"delivery": {"url": url}});
            let request = self.event_request(subscription, "events/unsubscribe", params);
            let answer = tokio::time::timeout(UNSUBSCRIBE_TIMEOUT, request).await;
            // The server's error is not logged, since it may quote the subscription's arguments.
            if !matches!(answer, Ok(Ok(_))) {
                tracing::warn!("Could not unsubscribe from '{}'", subscription.server);
            }
        }
    }

    /// Adds the event's name and arguments to `params`.
    async fn event_request(
        &self,
        subscription: &Subscription,
        method: &str,
        mut params: Value,
    ) -> Result<Value, Problem> {
        params["name"] = subscription.event.as_str().into();
        params["arguments"] = subscription.arguments.clone().into();
        let folder = self.config.default_folder();
        self.supervisor.event_request(&subscription.server, &folder, method, params).await
    }

    fn change(&self, id: &str, change: impl Fn(&mut Subscription)) -> Result<(), Problem> {
        if self.database.store()?.change_subscription(id, change)? {
            self.events.send(Event::AutomationsChanged);
        }
        Ok(())
    }

    /// The enabled servers with `events: true`.
    pub fn event_servers(&self) -> Vec<String> {
        let config = self.config.current();
        let enabled = config.servers.iter().filter(|server| server.enabled);
        let with_events = enabled.filter(|server| server.entry.as_ref().is_ok_and(|it| it.events));
        with_events.map(|server| server.name.clone()).collect()
    }

    /// By the config as it is now, so that setting or removing `public_url` moves it over.
    fn delivery_of(&self, subscription: &Subscription) -> Result<Delivery, Problem> {
        let server = &subscription.server;
        if !self.event_servers().contains(server) {
            return Err(match self.config.server(server)? {
                it if !it.enabled => Problem::ServerNotConnected { name: it.name },
                it => it.entry.err().unwrap_or(Problem::EventsOff { server: it.name }),
            });
        }
        let webhooks = self.config.current().webhooks();
        let modes = &subscription.modes;
        let offers = |mode: &str| modes.iter().any(|it| it == mode);
        let is_https = |url: &str| url.to_ascii_lowercase().starts_with("https://");
        match webhooks.public_url.as_deref().filter(|_| offers(WEBHOOK)) {
            None if offers(POLL) => Ok(Delivery::Poll),
            Some(url) if is_https(url) => match &webhooks.problem {
                Some(problem) => Err(problem.clone()),
                None if !webhooks.enabled => Err(Problem::WebhooksOff),
                None => Ok(Delivery::Webhook { url: webhooks.url_of(&route_of(subscription)) }),
            },
            _ => Err(Problem::PublicUrlNeeded),
        }
    }
}

fn origin_of(subscription: &Subscription) -> RunOrigin {
    RunOrigin::Subscription { id: subscription.id.clone() }
}

fn route_of(Subscription { server, id, .. }: &Subscription) -> String {
    let plain = |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '-' };
    format!("mcp-{}-{id}", server.chars().take(32).map(plain).collect::<String>())
}

fn secret_variable(id: &str) -> String {
    format!("MCP_EVENTS_{}_SECRET", id.to_uppercase())
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}
