//! Telegram and Slack, behind one trait. No error from here holds a token.

mod http;
mod markdown;
mod messenger;
mod slack;
mod telegram;
mod text;

use std::time::Duration;

use async_trait::async_trait;
use hermes_config::Bot;
use hermes_protocol::{Platform, Problem};
use serde::{Deserialize, Serialize};

pub use self::messenger::Messenger;
pub use self::text::{Run, Style, Text};

/// The largest file that Telegram gives a bot. Slack gets the same limit.
pub const MAX_DOWNLOAD_BYTES: usize = 20 << 20;
/// Chat apps ask for at most one message a second in a chat.
const SEND_INTERVAL: Duration = Duration::from_secs(1);

fn client_for(bot: &Bot) -> Result<Box<dyn ChatApp>, Problem> {
    Ok(match bot.platform {
        Platform::Telegram => Box::new(telegram::Telegram::new(bot)?),
        Platform::Slack => Box::new(slack::Slack::new(bot)?),
    })
}

/// Takes each event. The app is given a receipt only after `Ok`, and otherwise sends it again.
pub type Inbox<'a> = dyn Fn(InboundEvent) -> Result<(), Problem> + Send + Sync + 'a;

#[async_trait]
pub trait ChatApp: Send + Sync {
    /// The longest message, in UTF-16 units.
    fn message_limit(&self) -> usize;

    fn send_interval(&self, _to: &ChatLocation) -> Duration {
        SEND_INTERVAL
    }

    /// Asks whose token this is.
    async fn account(&self) -> Result<Account, Problem>;

    /// Connects, and passes on each event. Returning `Ok` asks for a new connection.
    async fn listen(&self, inbox: &Inbox<'_>) -> Result<(), Problem>;

    /// Posts one message, which must fit the limit.
    async fn post(
        &self,
        to: &ChatLocation,
        text: &Text,
        buttons: &[Button],
    ) -> Result<PostedMessage, Problem>;

    /// Replaces a message's text, and removes its buttons.
    async fn rewrite(&self, posted: &PostedMessage, text: &Text) -> Result<(), Problem>;

    async fn upload(&self, to: &ChatLocation, file: &Upload) -> Result<(), Problem>;

    async fn download(&self, file: &RemoteFile) -> Result<Vec<u8>, Problem>;

    /// Acknowledges a button press. A `note` that is not empty is shown only to the person who
    /// pressed.
    async fn acknowledge(&self, press: &ButtonPress, note: &str);

    /// The first message of the thread at `_at`, where a reply does not bring it along.
    async fn thread_start(&self, _at: &ChatLocation) -> Result<Option<String>, Problem> {
        Ok(None)
    }

    async fn show_typing(&self, _at: &ChatLocation) {}
}

pub struct Account {
    pub name: String,
    /// A setting in the app keeps most messages of a group from the bot.
    pub misses_group_messages: bool,
}

/// A chat, and the thread or topic in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatLocation {
    pub chat: String,
    pub thread: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum InboundEvent {
    Connected { bot_name: String },
    Message(InboundMessage),
    ButtonPress(ButtonPress),
}

/// It is stored as JSON, so only optional fields may be added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InboundMessage {
    /// Identifies the message, also when it is delivered again.
    pub key: String,
    pub location: ChatLocation,
    pub user: String,
    /// The text, without the mention of the bot.
    pub text: String,
    /// The text that it replies to, or passes on. Anybody may have written that.
    pub quoted: Option<String>,
    pub files: Vec<RemoteFile>,
    pub is_direct: bool,
    /// It mentions the bot, replies to it, or is a command.
    pub is_addressed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ButtonPress {
    pub id: String,
    pub location: ChatLocation,
    pub user: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Button {
    pub label: String,
    /// 64 bytes at most.
    pub value: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PostedMessage {
    pub chat: String,
    pub id: String,
    pub text: Text,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RemoteFile {
    pub name: String,
    pub handle: String,
}

pub struct Upload {
    pub name: String,
    pub is_picture: bool,
    pub bytes: Vec<u8>,
}

/// An id, whether JSON has it as text or as a number.
fn id_of(value: &serde_json::Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_i64().map(|it| it.to_string()))
}
