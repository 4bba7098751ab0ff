//! From the arguments of `subscribe_event` to the subscription that the user is shown.

use futures::future::join_all;
use hermes_protocol::{
    DAILY_RUNS, LOG_TARGET, Problem, SessionId, arguments_as, check_target, explained,
};
use hermes_store::{Standing, Subscription};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{POLL, WEBHOOK, random};
use crate::App;

pub const INSTRUCTION_CHARACTERS: usize = 2000;
const ARGUMENT_BYTES: usize = 4000;
const MOST_SUBSCRIPTIONS: usize = 50;

#[derive(Deserialize)]
struct Wish {
    name: String,
    server: Option<String>,
    arguments: Option<Map<String, Value>>,
    instructions: String,
    deliver: Option<String>,
    deliver_chat_id: Option<Value>,
}

impl App {
    /// For each server with `events: true`.
    pub(super) async fn offered_events(&self) -> Vec<(String, Result<Vec<Value>, Problem>)> {
        let folder = &self.default_folder();
        let of = move |server: String| async move {
            let types = self.0.supervisor.event_types(&server, folder).await;
            (server, types)
        };
        join_all(self.event_servers().into_iter().map(of)).await
    }

    /// Saves nothing. The error is for the model.
    pub(super) async fn plan_subscription(
        &self,
        given: &Map<String, Value>,
        session: &SessionId,
    ) -> Result<Subscription, String> {
        let wish: Wish = arguments_as(given)?;
        let instructions = wish.instructions.trim();
        if !(1..=INSTRUCTION_CHARACTERS).contains(&instructions.chars().count()) {
            return Err(format!("`instructions` takes 1 to {INSTRUCTION_CHARACTERS} characters."));
        }
        let arguments = wish.arguments.clone().unwrap_or_default();
        if Value::from(arguments.clone()).to_string().len() > ARGUMENT_BYTES {
            return Err(format!("`arguments` takes {ARGUMENT_BYTES} bytes at most."));
        }
        let deliver = self.target_of(&wish, session).map_err(explained)?;
        let (server, offer) = self.find_offer(&wish).await?;
        let mut required = offer["inputSchema"]["required"].as_array().into_iter().flatten();
        if let Some(name) =
            required.find(|it| it.as_str().is_some_and(|it| !arguments.contains_key(it)))
        {
            return Err(format!("This event needs the argument {name}."));
        }
        let is_offered = |mode: &&str| {
            offer["delivery"].as_array().is_some_and(|modes| modes.iter().any(|it| it == mode))
        };
        let modes: Vec<String> =
            [POLL, WEBHOOK].into_iter().filter(is_offered).map(Into::into).collect();
        if modes.is_empty() {
            return Err("The server offers this event neither by webhook nor by polling.".into());
        }
        let others = self.store().and_then(|store| store.subscriptions()).map_err(explained)?;
        let subscription = Subscription {
            id: hex::encode(random::<6>()),
            server,
            event: wish.name,
            arguments,
            instructions: self.without_secrets(instructions),
            deliver,
            modes,
            approved_at: Timestamp::now().as_millisecond(),
            standing: Standing::Waiting,
            problem: None,
            cursor: None,
            callback: None,
        };
        if others.iter().filter(|it| !is_same(it, &subscription)).count() >= MOST_SUBSCRIPTIONS {
            return Err(format!("There can be {MOST_SUBSCRIPTIONS} subscriptions at most."));
        }
        self.way_of(&subscription).map_err(explained)?;
        Ok(subscription)
    }

    async fn find_offer(&self, wish: &Wish) -> Result<(String, Value), String> {
        let (mut found, mut failures) = (Vec::new(), String::new());
        let meant = wish.server.as_deref().filter(|it| !it.is_empty());
        for (server, types) in self.offered_events().await {
            match types {
                _ if meant.is_some_and(|it| it != server) => {}
                Ok(types) => {
                    let offer = types.into_iter().find(|it| it["name"] == *wish.name);
                    found.extend(offer.map(|offer| (server, offer)));
                }
                Err(problem) => failures.push_str(&format!(" {server}: {problem}.")),
            }
        }
        if found.len() > 1 {
            return Err("Several servers offer that event. Give `server`.".into());
        }
        found.pop().ok_or(format!("No such event; `list_event_types` names them.{failures}"))
    }

    /// A chat in a chat app gets its own subscriptions' results, unless it says otherwise.
    fn target_of(&self, wish: &Wish, session: &SessionId) -> Result<String, Problem> {
        let here = self.address_of(session);
        let chat = match &wish.deliver_chat_id {
            Some(Value::String(id)) => id.trim().to_owned(),
            other => other.iter().map(Value::to_string).collect(),
        };
        let target = match (wish.deliver.as_deref().unwrap_or_default().trim(), here) {
            (LOG_TARGET, _) => return Ok(LOG_TARGET.into()),
            ("", None) if chat.is_empty() => return Ok(LOG_TARGET.into()),
            (app, Some(here)) if chat.is_empty() && ["", here.platform.key()].contains(&app) => {
                here.to_string()
            }
            (app, _) => format!("{app}:{chat}"),
        };
        let (address, thread) = self.locate(&target).map_err(|problem| match problem {
            Problem::ChatNotConfigured { target } => Problem::DeliveryTargetInvalid { target },
            other => other,
        })?;
        let target = thread.map_or(address.to_string(), |thread| format!("{address}:{thread}"));
        check_target(&target).map(|()| target)
    }
}

pub fn is_same(one: &Subscription, other: &Subscription) -> bool {
    (&one.server, &one.event, &one.arguments) == (&other.server, &other.event, &other.arguments)
}

/// What the user approves.
pub fn summary(it: &Subscription) -> String {
    format!(
        "Subscribe to {} on {} (experimental)\nArguments: {}\nResults go to: {}\n\
         Each event starts a run, {DAILY_RUNS} a day at most, with these instructions:\n{}",
        hermes_protocol::visible(&it.event),
        it.server,
        Value::from(it.arguments.clone()),
        it.deliver,
        it.instructions,
    )
}
