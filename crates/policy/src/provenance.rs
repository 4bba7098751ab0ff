//! Where a chat's content came from.

use std::collections::HashMap;

use hermes_protocol::{Block, CallId, Message, Source, ToolCall, ToolOutcome};
use percent_encoding::percent_decode_str;

/// It is built from the whole transcript, including the messages that a summary has replaced.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    has_private: bool,
    /// See [`Self::add_personal`].
    has_personal: bool,
    has_read_web: bool,
    /// The server that each call went to.
    servers: HashMap<CallId, String>,
    /// In the order in which they came.
    texts: Vec<(Author, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Author {
    User,
    /// A page, a search, or the model before it had seen anything private.
    Public,
    /// The model, after it had seen something private.
    Model,
    /// A server, which may be handed back the addresses that it has given.
    Server(String),
}

impl Provenance {
    /// `is_users` is false in a sub-agent's chat, whose first message a model has written.
    pub fn add(&mut self, message: &Message, is_users: bool) {
        let model = if self.has_private() { Author::Model } else { Author::Public };
        let written = |call: &ToolCall| call.arguments.replace("\\/", "/");
        // What a script puts in a call counts as the model's own words, which a result may echo.
        self.texts.extend(message.inner_call().map(|inner| (model.clone(), written(&inner.call))));
        message.inner_call().into_iter().for_each(|inner| self.note_server(&inner.call));
        match message {
            Message::User { blocks } => {
                self.has_private |= blocks.iter().any(|it| matches!(it, Block::Attachment(_)));
                self.texts.push((if is_users { Author::User } else { model }, message.text()));
            }
            Message::Assistant(reply) => {
                // A script could choose among the addresses in its code by what it goes on to read.
                let calls = reply.calls().filter(|it| model == Author::Model || !it.is_script());
                self.texts.extend(calls.map(|call| (model.clone(), written(call))));
                reply.calls().for_each(|call| self.note_server(call));
            }
            Message::Tool(result) => match result.source {
                Source::Private => {
                    self.has_private = true;
                    let server = self.servers.remove(&result.call_id);
                    self.texts.extend(server.map(|it| (Author::Server(it), result.text.clone())));
                }
                // These count as public and not as the user's, because they may repeat what the
                // model wrote.
                Source::Web | Source::User if result.outcome == ToolOutcome::Done => {
                    self.has_read_web |= result.source == Source::Web;
                    self.texts.push((Author::Public, result.text.clone()));
                }
                Source::Web | Source::User | Source::Chat => {}
            },
            Message::Note { .. } => {}
        }
    }

    fn note_server(&mut self, call: &ToolCall) {
        match call.tool.as_ref().filter(|tool| !tool.is_built_in()) {
            Some(tool) => self.servers.insert(call.id.clone(), tool.server.clone()),
            None => self.servers.remove(&call.id),
        };
    }

    /// For memory, and for what the user has pasted. Nothing can mislead the model before it has
    /// read a web result, so these count as private only from then on.
    pub fn add_personal(&mut self) {
        self.has_personal = true;
    }

    /// For a part of the chat that can no longer be read.
    pub fn add_unknown(&mut self) {
        self.has_private = true;
    }

    pub fn has_private(&self) -> bool {
        self.has_private || self.has_personal && self.has_read_web
    }

    /// Whether the user gave this address, or it stood in a web result, or a result of `server`,
    /// before the model wrote it.
    pub(crate) fn is_trusted_address(&self, address: &str, server: Option<&str>) -> bool {
        let address = address.trim();
        let decoded = percent_decode_str(address).decode_utf8_lossy();
        let bare = address.strip_prefix("https://").unwrap_or(address);
        let spellings = [address, &decoded, bare].map(|it| it.strip_suffix('/').unwrap_or(it));
        let holds = |text: &str| spellings.iter().any(|it| contains_whole(text, it));
        // A result may echo what the model put in a query, in any encoding.
        let has_written = |text: &str| {
            let text = percent_decode_str(text).decode_utf8_lossy();
            spellings.iter().any(|it| text.contains(it))
        };
        let first = self.texts.iter().find(|(author, text)| match author {
            Author::Model => holds(text) || has_written(text),
            Author::Server(name) => Some(name.as_str()) == server && holds(text),
            Author::User | Author::Public => holds(text),
        });
        first.is_some_and(|(author, _)| *author != Author::Model) || self.is_users(&spellings)
    }

    /// Whether the user has written one of these.
    pub(crate) fn is_users(&self, spellings: &[&str]) -> bool {
        let mut own = self.texts.iter().filter(|(author, _)| *author == Author::User);
        own.any(|(_, text)| spellings.iter().any(|it| contains_whole(text, it)))
    }
}

/// Whether `word` is in `text` as a whole, and not as the start or the end of a longer address.
fn contains_whole(text: &str, word: &str) -> bool {
    let is_inside = |it: char| it.is_ascii_alphanumeric() || "-._~/?#@&=%+:".contains(it);
    let is_whole = |(at, _): (usize, &str)| {
        let before = text[..at].strip_suffix("://").map_or(&text[..at], |_| "");
        let after = text[at + word.len()..].trim_start_matches(['/', '.', '?', ':']);
        !before.ends_with(|it| is_inside(it) && it != ':') && !after.starts_with(is_inside)
    };
    !word.is_empty() && text.match_indices(word).any(is_whole)
}
