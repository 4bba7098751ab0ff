//! `list_event_types`, `subscribe_event` and `unsubscribe_event`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hermes_app::{App, ChatContexts, Database};
use hermes_automation::{SubscribeInput, Subscriptions, approval_summary};
use hermes_protocol::{
    CallContext, Effect, Need, Probed, Problem, SessionId, Tool, ToolOutput, ToolScope, explained,
};
use hermes_store::Subscription;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub async fn probe(app: App) -> Vec<Probed> {
    let subscriptions = || Subscriptions::new(&app);
    if subscriptions().event_servers().is_empty() {
        let key = "mcp_servers.<name>.events".to_owned();
        let need = Need::Setting { key, detail: "no server has it set to true".into() };
        let names = [List::NAME, Subscribe::NAME, Unsubscribe::NAME];
        return names.map(|name| Probed::lacking(name, need.clone())).into();
    }
    vec![
        Probed::ready(List { subscriptions: subscriptions(), database: app.database.clone() }),
        Probed::ready(Subscribe { subscriptions: subscriptions(), plans: Mutex::default() }),
        Probed::ready(Unsubscribe {
            subscriptions: subscriptions(),
            contexts: app.contexts.clone(),
            database: app.database.clone(),
        }),
    ]
}

const TIMEOUT: Duration = Duration::from_secs(120);

struct List {
    subscriptions: Subscriptions,
    database: Arc<Database>,
}

#[derive(Deserialize, JsonSchema)]
struct NoInput {}

impl Tool for List {
    type Input = NoInput;

    const NAME: &str = "list_event_types";
    const DESCRIPTION: &str =
        "Experimental. Lists the events that MCP servers offer, and the subscriptions.";
    const IS_READ_ONLY: bool = true;
    const TIMEOUT: Option<Duration> = Some(TIMEOUT);

    async fn effects(&self, _: &NoInput, _: ToolScope<'_>) -> Vec<Effect> {
        vec![Effect::Recalls]
    }

    async fn call(&self, _: NoInput, _: &CallContext) -> Result<ToolOutput, String> {
        let offer = |(server, types): (String, Result<Vec<Value>, Problem>)| match types {
            Ok(events) => json!({"server": server, "events": events}),
            Err(problem) => json!({"server": server, "error": problem.to_string()}),
        };
        let servers: Vec<Value> =
            self.subscriptions.offered_events().await.into_iter().map(offer).collect();
        let listing = json!({
            "servers": servers,
            "subscriptions": self.subscriptions.list().map_err(explained)?,
            "is_gateway_running": self.database.gateway_state().pid.is_some(),
        });
        Ok(ToolOutput::done(listing.to_string()))
    }
}

type Plan = (SubscribeInput, Result<Subscription, String>);

struct Subscribe {
    subscriptions: Subscriptions,
    /// The plan that the gate last judged in each chat. A call saves only that plan, so one that
    /// passed as harmless because it would fail cannot succeed a moment later.
    plans: Mutex<HashMap<SessionId, Plan>>,
}

impl Tool for Subscribe {
    type Input = SubscribeInput;

    const NAME: &str = "subscribe_event";
    const DESCRIPTION: &str = "Experimental. Has each event start an unattended run, which sees only \
        `instructions` and the event, and whose reply is delivered. The user is asked first. \
        Subscribing again replaces the instructions and the target.";
    const TIMEOUT: Option<Duration> = Some(TIMEOUT);

    async fn effects(&self, input: &SubscribeInput, scope: ToolScope<'_>) -> Vec<Effect> {
        let plan = self.subscriptions.plan(input.clone(), scope.session).await;
        let effects =
            plan.iter().map(|it| Effect::Automation { summary: approval_summary(it) }).collect();
        self.plans.lock().insert(scope.session.clone(), (input.clone(), plan));
        effects
    }

    async fn call(
        &self,
        input: SubscribeInput,
        context: &CallContext,
    ) -> Result<ToolOutput, String> {
        let plan = self.plans.lock().remove(&context.session).filter(|(it, _)| *it == input);
        let (_, plan) = plan.ok_or("Not subscribed: the call was not approved as it is.")?;
        let subscription = plan.map_err(|why| format!("Not subscribed: {why}"))?;
        self.subscriptions.begin(subscription).await.map(ToolOutput::done).map_err(explained)
    }
}

struct Unsubscribe {
    subscriptions: Subscriptions,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
}

#[derive(Deserialize, JsonSchema)]
struct UnsubscribeInput {
    name: String,
    server: Option<String>,
    /// If several have that name
    arguments: Option<Map<String, Value>>,
}

impl Tool for Unsubscribe {
    type Input = UnsubscribeInput;

    const NAME: &str = "unsubscribe_event";
    const DESCRIPTION: &str = "Experimental. Ends a subscription to an event.";
    const TIMEOUT: Option<Duration> = Some(TIMEOUT);

    /// What a run reads must not be able to silence the user's subscriptions.
    async fn effects(&self, _: &UnsubscribeInput, scope: ToolScope<'_>) -> Vec<Effect> {
        match self.contexts.face_of(scope.session).is_automated() {
            true => vec![Effect::Automation { summary: "End a subscription".into() }],
            false => Vec::new(),
        }
    }

    async fn call(&self, input: UnsubscribeInput, _: &CallContext) -> Result<ToolOutput, String> {
        let UnsubscribeInput { name, server, arguments } = input;
        let mut found =
            self.database.store().and_then(|it| it.subscriptions()).map_err(explained)?;
        found.retain(|it| {
            it.event == name
                && server.as_ref().is_none_or(|meant| meant.is_empty() || *meant == it.server)
                && arguments.as_ref().is_none_or(|meant| *meant == it.arguments)
        });
        match &found[..] {
            [] => Err(format!("No such subscription; `{}` shows them.", List::NAME)),
            [only] => self.subscriptions.end(&only.id).await.map_err(explained),
            _ => Err("Several subscriptions match. Give `server` and `arguments`.".into()),
        }?;
        Ok(ToolOutput::done("Unsubscribed."))
    }
}
