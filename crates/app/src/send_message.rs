//! The `send_message` tool.

use std::time::Duration;

use async_trait::async_trait;
use hermes_config::Platform;
use hermes_protocol::{
    BuiltIn, CallContext, Effect, Need, Place, Probed, ToolOutput, ToolSpec, arguments_as,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::App;

const NAME: &str = "send_message";
const TIME_LIMIT: Duration = Duration::from_secs(600);

struct SendMessage(App);

#[derive(Deserialize)]
struct Arguments {
    action: Option<Action>,
    target: Option<String>,
    message: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    Send,
    List,
}

pub fn probe(app: &App) -> Vec<Probed> {
    let is_set_up = Platform::ALL.into_iter().any(|it| app.chat_app(it).is_ok());
    let need = match app.configured_chats().is_empty() {
        false => return vec![Probed::ready(SendMessage(app.clone()))],
        true if is_set_up => ["TELEGRAM_ALLOWED_USERS", "SLACK_ALLOWED_USERS"],
        true => ["TELEGRAM_BOT_TOKEN", "SLACK_BOT_TOKEN"],
    };
    vec![Probed::lacking(NAME, Need::one_of(&need, &[]))]
}

#[async_trait]
impl BuiltIn for SendMessage {
    fn spec(&self) -> ToolSpec {
        ToolSpec {
            name: NAME.into(),
            description: "Sends Markdown to one of the user's Telegram or Slack chats; `list` \
                names them. A line MEDIA:<path> attaches a cached picture or sound. Not for your \
                reply, which reaches the user anyway."
                .into(),
            input_schema: json!({
                "type": "object",
                "properties": {
                    "action": {"type": "string", "enum": ["send", "list"]},
                    "target": {"type": "string", "description": "Such as telegram:123"},
                    "message": {"type": "string"},
                },
            }),
        }
    }

    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        let Ok(Arguments {
            action: None | Some(Action::Send),
            target: Some(target),
            message: Some(text),
        }) = arguments_as(arguments)
        else {
            return Vec::new();
        };
        // A chat that is not among these is refused anyway.
        let address = self.0.locate(&target).ok().map(|(address, _)| address);
        let known =
            self.0.configured_chats().into_iter().find(|(it, _)| Some(it) == address.as_ref());
        Vec::from_iter(known.map(|(address, kind)| Effect::Sends {
            is_users_own: kind == "home"
                || self.0.address_of(place.session).as_ref() == Some(&address),
            target: address.to_string(),
            text,
        }))
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let chats = self.0.configured_chats().into_iter();
        let chats: Vec<String> = chats.map(|(chat, kind)| format!("{chat} ({kind})")).collect();
        let targets = format!("Targets: {}.", chats.join(", "));
        let work = async {
            let Arguments { action, target, message } = arguments_as(&arguments)?;
            if action == Some(Action::List) {
                return Ok(ToolOutput::done(targets));
            }
            let (Some(target), Some(message)) = (target, message) else {
                return Err(format!("Not sent: give `target` and `message`. {targets}"));
            };
            match self.0.send_to_configured(&target, &message).await {
                Ok(()) => Ok(ToolOutput::done(format!("Sent to {target}."))),
                Err(problem) => Err(format!("Sending failed: {problem}. {targets}")),
            }
        };
        context.within(TIME_LIMIT, work).await
    }
}
