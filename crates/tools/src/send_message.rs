//! The `send_message` tool.

use std::sync::Arc;
use std::time::Duration;

use hermes_app::{App, ChatApps};
use hermes_protocol::{CallContext, Effect, Need, Platform, Probed, Tool, ToolOutput, ToolScope};
use schemars::JsonSchema;
use serde::Deserialize;

pub async fn probe(app: App) -> Vec<Probed> {
    let chat_apps = app.chat_apps.clone();
    if !chat_apps.configured_chats().is_empty() {
        return vec![Probed::ready(SendMessage(chat_apps))];
    }
    let is_set_up = Platform::ALL.into_iter().any(|it| chat_apps.settings_of(it).is_ok());
    let missing = if is_set_up { "ALLOWED_USERS" } else { "BOT_TOKEN" };
    let variables = Platform::ALL.into_iter().map(|it| it.variable(missing)).collect();
    vec![Probed::lacking(SendMessage::NAME, Need::OneOf { variables, programs: Vec::new() })]
}

struct SendMessage(Arc<ChatApps>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    action: Option<Action>,
    /// Such as telegram:123
    target: Option<String>,
    message: Option<String>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Send,
    List,
}

impl Tool for SendMessage {
    type Input = Input;

    const NAME: &str = "send_message";
    const DESCRIPTION: &str = "Sends Markdown to one of the user's Telegram or Slack chats; `list` \
        names them. A line MEDIA:<path> attaches a cached picture or sound. Not for your reply, \
        which reaches the user anyway.";
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(600));

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        let Input { action: None | Some(Action::Send), target: Some(target), message: Some(text) } =
            input
        else {
            return Vec::new();
        };
        // A chat that is not among these is refused anyway.
        let address = self.0.locate(target).ok().map(|(address, _)| address);
        let known =
            self.0.configured_chats().into_iter().find(|(it, _)| Some(it) == address.as_ref());
        Vec::from_iter(known.map(|(address, kind)| Effect::Sends {
            is_users_own: kind == "home"
                || self.0.address_of(scope.session).as_ref() == Some(&address),
            target: address.to_string(),
            text: text.clone(),
        }))
    }

    async fn call(&self, input: Input, _: &CallContext) -> Result<ToolOutput, String> {
        let chats = self.0.configured_chats().into_iter();
        let chats: Vec<String> = chats.map(|(chat, kind)| format!("{chat} ({kind})")).collect();
        let targets = format!("Targets: {}.", chats.join(", "));
        if input.action == Some(Action::List) {
            return Ok(ToolOutput::done(targets));
        }
        let (Some(target), Some(message)) = (input.target, input.message) else {
            return Err(format!("Not sent: give `target` and `message`. {targets}"));
        };
        match self.0.send_to_configured(&target, &message).await {
            Ok(()) => Ok(ToolOutput::done(format!("Sent to {target}."))),
            Err(problem) => Err(format!("Sending failed: {problem}. {targets}")),
        }
    }
}
