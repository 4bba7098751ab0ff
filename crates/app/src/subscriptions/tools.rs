//! `list_event_types`, `subscribe_event` and `unsubscribe_event`.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, Effect, Event, Need, Place, Probed, Problem, SessionId, ToolOutput,
    ToolSpec, arguments_as, explained,
};
use hermes_store::{Standing, Subscription};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::plan::{INSTRUCTION_CHARACTERS, is_same, summary};
use crate::App;

const LIST: &str = "list_event_types";
const SUBSCRIBE: &str = "subscribe_event";
const UNSUBSCRIBE: &str = "unsubscribe_event";
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// The gateway gets so many of these pauses to take a subscription up.
const LOOKS: u32 = 200;
const LOOK_PAUSE: Duration = Duration::from_millis(100);

pub fn probe(app: &App) -> Vec<Probed> {
    if app.event_servers().is_empty() {
        let key = "mcp_servers.<name>.events".to_owned();
        let need = Need::Setting { key, detail: "no server has it set to true".into() };
        return [LIST, SUBSCRIBE, UNSUBSCRIBE].map(|it| Probed::lacking(it, need.clone())).into();
    }
    vec![
        Probed::ready(List(app.clone())),
        Probed::ready(Subscribe { app: app.clone(), plans: Mutex::default() }),
        Probed::ready(Unsubscribe(app.clone())),
    ]
}

fn spec(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolSpec {
    let input_schema = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.into(), description: description.into(), input_schema }
}

struct List(App);

#[async_trait]
impl BuiltIn for List {
    fn spec(&self) -> ToolSpec {
        let description =
            "Experimental. Lists the events that MCP servers offer, and the subscriptions.";
        spec(LIST, description, json!({}), &[])
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        vec![Effect::Recalls]
    }

    async fn call(&self, _: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let work = async {
            let offer = |(server, types): (String, Result<Vec<Value>, Problem>)| match types {
                Ok(events) => json!({"server": server, "events": events}),
                Err(problem) => json!({"server": server, "error": problem.to_string()}),
            };
            let servers: Vec<Value> =
                self.0.offered_events().await.into_iter().map(offer).collect();
            let listing = json!({
                "servers": servers,
                "subscriptions": self.0.subscription_views().map_err(explained)?,
                "is_gateway_running": self.0.gateway_state().pid.is_some(),
            });
            Ok(ToolOutput::done(listing.to_string()))
        };
        context.within(TIME_LIMIT, work).await
    }
}

type Plan = (Map<String, Value>, Result<Subscription, String>);

struct Subscribe {
    app: App,
    /// What the gate was last told of in each chat. A call saves that or nothing, so one that
    /// passed as harmless because it would fail cannot succeed a moment later.
    plans: Mutex<HashMap<SessionId, Plan>>,
}

#[async_trait]
impl BuiltIn for Subscribe {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "name": {"type": "string"},
            "server": {"type": "string", "description": "If several offer the event"},
            "arguments": {"type": "object", "description": "By the event's inputSchema"},
            "instructions": {"type": "string", "maxLength": INSTRUCTION_CHARACTERS},
            "deliver": {"type": "string", "enum": ["log", "telegram", "slack"]},
            "deliver_chat_id": {"type": "string", "description": "Default: this chat, or the home channel"},
        });
        let description = "Experimental. Has each event start an unattended run, which sees only \
            `instructions` and the event, and whose reply is delivered. The user is asked first. \
            Subscribing again replaces the instructions and the target.";
        spec(SUBSCRIBE, description, properties, &["name", "instructions"])
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        let plan = self.app.plan_subscription(arguments, place.session).await;
        let effect = match &plan {
            Ok(subscription) => vec![Effect::Automation { summary: summary(subscription) }],
            Err(_) => Vec::new(),
        };
        self.plans.lock().insert(place.session.clone(), (arguments.clone(), plan));
        effect
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let plan = self.plans.lock().remove(&context.session).filter(|(it, _)| *it == arguments);
        let work = async {
            let (_, plan) = plan.ok_or("Not subscribed: the call was not approved as it is.")?;
            let subscription = plan.map_err(|why| format!("Not subscribed: {why}"))?;
            self.app.begin_subscription(subscription).await.map_err(explained)
        };
        context.within(TIME_LIMIT, work).await
    }
}

impl App {
    async fn begin_subscription(&self, mut new: Subscription) -> Result<ToolOutput, Problem> {
        let store = self.store()?;
        match store.subscriptions()?.into_iter().find(|it| is_same(it, &new)) {
            Some(old) if old.standing == Standing::Ended => self.end_subscription(&old.id).await?,
            Some(old) => (new.id, new.cursor, new.callback) = (old.id, old.cursor, old.callback),
            None => {}
        }
        store.save_subscription(&new)?;
        self.0.events.send(Event::AutomationsChanged);
        if self.gateway_state().pid.is_none() {
            return Ok(ToolOutput::done(
                "Saved, but no event arrives until the gateway runs. Tell the user to run \
                 `hermes gateway start`, or to start it on the Automations page.",
            ));
        }
        for _ in 0..LOOKS {
            tokio::time::sleep(LOOK_PAUSE).await;
            let Some(now) = store.subscription(&new.id)? else { break };
            return Ok(ToolOutput::done(match (now.standing, now.problem) {
                (Standing::Ended, Some(Problem::SubscriptionEnded { detail })) => {
                    self.end_subscription(&now.id).await?;
                    return Err(Problem::ServerRefused { detail });
                }
                (Standing::Active, _) => format!("Subscribed. Results go to {}.", now.deliver),
                (_, Some(problem)) => {
                    format!("Saved, and the gateway keeps trying: {}", explained(problem))
                }
                _ => continue,
            }));
        }
        Ok(ToolOutput::done(format!("Saved, but not confirmed yet. `{LIST}` shows its state.")))
    }
}

struct Unsubscribe(App);

#[derive(Deserialize)]
struct Which {
    name: String,
    server: Option<String>,
    arguments: Option<Map<String, Value>>,
}

#[async_trait]
impl BuiltIn for Unsubscribe {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "name": {"type": "string"},
            "server": {"type": "string"},
            "arguments": {"type": "object", "description": "If several have that name"},
        });
        spec(UNSUBSCRIBE, "Experimental. Ends a subscription to an event.", properties, &["name"])
    }

    fn is_read_only(&self) -> bool {
        false
    }

    /// What a run reads must not be able to silence the user's subscriptions.
    async fn effects(&self, _: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        match self.0.face_of(place.session).is_automated() {
            true => vec![Effect::Automation { summary: "End a subscription".into() }],
            false => Vec::new(),
        }
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let work = async {
            let Which { name, server, arguments } = arguments_as(&arguments)?;
            let mut found = self.0.store().and_then(|it| it.subscriptions()).map_err(explained)?;
            found.retain(|it| {
                it.event == name
                    && server.as_ref().is_none_or(|meant| meant.is_empty() || *meant == it.server)
                    && arguments.as_ref().is_none_or(|meant| *meant == it.arguments)
            });
            match &found[..] {
                [] => Err(format!("No such subscription; `{LIST}` shows them.")),
                [only] => self.0.end_subscription(&only.id).await.map_err(explained),
                _ => Err("Several subscriptions match. Give `server` and `arguments`.".into()),
            }?;
            Ok(ToolOutput::done("Unsubscribed."))
        };
        context.within(TIME_LIMIT, work).await
    }
}
