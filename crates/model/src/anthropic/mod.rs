//! Anthropic Messages, which MiniMax and the local servers also speak.

mod events;
mod request;

pub use self::request::DEFAULT_OUTPUT_TOKENS;
use crate::client::Api;

pub const API: Api =
    Api { path: "messages", body: request::body, decoder: || Box::new(events::Events::default()) };
