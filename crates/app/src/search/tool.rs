//! `session_search`: a model finds past chats, and reads around a hit.

use std::collections::HashSet;

use async_trait::async_trait;
use hermes_protocol::{
    BuiltIn, CallContext, Effect, MessageId, Place, Probed, Problem, SESSION_SEARCH, SavedMessage,
    SearchHit, SessionId, ToolOutput, ToolSpec, try_blocking,
};
use hermes_store::Searchable;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::App;

const USUAL_CHATS: i64 = 3;
const MOST_CHATS: i64 = 10;
const HITS_EACH: usize = 3;
const USUAL_WINDOW: i64 = 5;
const MOST_WINDOW: i64 = 20;
/// The bytes of text for the message that was asked for, and for all those around it.
const MIDDLE_BYTES: usize = 8000;
const AROUND_BYTES: usize = 12_000;

impl App {
    pub fn session_search_spec() -> ToolSpec {
        let field = |kind, description| json!({"type": kind, "description": description});
        ToolSpec {
            name: SESSION_SEARCH.to_owned(),
            description: "Searches the user's past chats by `query`. To read around a hit, give \
                          `session_id` and `around_message_id` instead."
                .to_owned(),
            input_schema: json!({
                "type": "object",
                "properties": {
                    "query": field("string", "All words must occur. Also \"a phrase\", OR, NOT, prefix*"),
                    "limit": field("integer", "Chats: 3, at most 10"),
                    "session_id": {"type": "string"},
                    "around_message_id": {"anyOf": [{"type": "integer"}, {"type": "string"}]},
                    "window": field("integer", "Messages on each side: 5, at most 20"),
                    "offset": field("integer", "To read on in a cut message"),
                },
            }),
        }
    }

    /// JSON text, or what to tell the model instead. What is in the context of the chat that is
    /// `asking` is left out.
    pub fn session_search(
        &self,
        arguments: &Map<String, Value>,
        asking: Option<&SessionId>,
    ) -> Result<String, String> {
        let number = |key, usual, least, most| {
            let number = given(arguments, key).map_or(Ok(usual), |text| text.parse::<i64>());
            number.map(|it| it.clamp(least, most)).map_err(|_| format!("`{key}` must be a number."))
        };
        let known = asking.map(|chat| self.store()?.ids_in_context(chat)).transpose();
        let known = known.map_err(|problem| problem.to_string())?.unwrap_or_default();
        let keys = ["session_id", "around_message_id", "query"];
        let answer = match keys.map(|key| given(arguments, key)) {
            [Some(session), Some(middle), _] => {
                let middle = middle.trim_start_matches("msg_").parse().map_err(|_| {
                    "`around_message_id` must be the id of a message, such as 789.".to_owned()
                })?;
                let window = number("window", USUAL_WINDOW, 0, MOST_WINDOW)? as usize;
                let offset = number("offset", 0, 0, i64::MAX)? as usize;
                self.read_around(&SessionId(session), MessageId(middle), offset, window, &known)?
            }
            [_, _, Some(query)] => {
                let chats = number("limit", USUAL_CHATS, 1, MOST_CHATS)? as usize;
                self.find(&query, chats, &known).map_err(|problem| problem.to_string())?
            }
            _ => return Err("Give `query`, or both `session_id` and `around_message_id`.".into()),
        };
        Ok(answer.to_string())
    }

    pub(crate) fn search_tool(&self) -> Probed {
        Probed::ready(SessionSearch(self.clone()))
    }

    fn find(
        &self,
        query: &str,
        chats: usize,
        known: &HashSet<MessageId>,
    ) -> Result<Value, Problem> {
        let groups = self.store()?.search_by_chat(query, chats, HITS_EACH, known)?;
        let hit = |hit: &SearchHit| {
            let snippet: String = hit.snippet.iter().map(|part| part.text.as_str()).collect();
            json!({
                "message_id": hit.message,
                "role": hit.role,
                "at": time(hit.created_at),
                "snippet": snippet,
            })
        };
        let results = groups.iter().map(|hits| {
            json!({
                "session_id": hits[0].session,
                "title": hits[0].title,
                "hits": hits.iter().map(hit).collect::<Vec<_>>(),
            })
        });
        let mut answer = json!({"results": results.collect::<Vec<_>>()});
        if groups.is_empty() {
            answer["note"] = "No past chat matches. Try fewer words, OR, or a prefix*.".into();
        }
        Ok(answer)
    }

    fn read_around(
        &self,
        id: &SessionId,
        middle: MessageId,
        offset: usize,
        window: usize,
        known: &HashSet<MessageId>,
    ) -> Result<Value, String> {
        // One more on each side tells whether the chat goes on.
        let read = || Ok((self.session(id)?, self.store()?.around(id, middle, window as u32 + 1)?));
        let (session, messages) = read().map_err(|problem: Problem| problem.to_string())?;
        let Some(at) = messages.iter().position(|saved| saved.id == middle) else {
            return Err(format!("That chat has no message {middle}. Take an id from a search."));
        };
        let (start, end) = (at.saturating_sub(window), messages.len().min(at + window + 1));
        let entry = |saved: &SavedMessage| {
            let (from, bytes) = match saved.id == middle {
                true => (offset, MIDDLE_BYTES),
                false => (0, AROUND_BYTES / (end - start)),
            };
            let text = self.without_secrets(&Searchable::of(&saved.message).whole());
            json!({
                "message_id": saved.id,
                "role": saved.message.role(),
                "at": time(saved.created_at),
                "text": part_of(&text, from, bytes),
            })
        };
        let unknown = messages[start..end].iter().filter(|saved| !known.contains(&saved.id));
        let shown: Vec<Value> = unknown.map(entry).collect();
        let mut answer = json!({
            "session_id": session.id,
            "title": self.without_secrets(&session.title),
            "messages": shown,
            "has_earlier": start > 0,
            "has_later": end < messages.len(),
        });
        if shown.len() < end - start {
            answer["note"] = "Messages that are in your context already are left out.".into();
        }
        Ok(answer)
    }
}

fn part_of(text: &str, from: usize, bytes: usize) -> String {
    let start = text.floor_char_boundary(from);
    let end = text.floor_char_boundary(start + bytes);
    let cut = if end < text.len() { format!("… [cut at offset {end}]") } else { String::new() };
    format!("{}{cut}", &text[start..end])
}

/// Models fill the fields that they do not mean with `null` or `""`, and quote numbers.
fn given(arguments: &Map<String, Value>, key: &str) -> Option<String> {
    let text = match arguments.get(key)? {
        Value::Null => return None,
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string().trim_end_matches(".0").to_owned(),
    };
    (!text.is_empty()).then_some(text)
}

fn time(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).map(|at| format!("{at:.0}")).unwrap_or_default()
}

struct SessionSearch(App);

#[async_trait]
impl BuiltIn for SessionSearch {
    fn spec(&self) -> ToolSpec {
        App::session_search_spec()
    }

    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        vec![Effect::Recalls]
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let (app, asking) = (self.0.clone(), context.session.clone());
        let search = move || app.session_search(&arguments, Some(&asking));
        try_blocking(search).await.map_or_else(ToolOutput::failed, ToolOutput::done)
    }
}
