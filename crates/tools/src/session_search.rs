//! `session_search`: a model finds past chats, and reads around a hit.

use std::collections::HashSet;
use std::sync::Arc;

use hermes_app::{App, Database};
use hermes_protocol::{
    CallContext, Effect, MessageId, Probed, Problem, Redact, SESSION_SEARCH, SavedMessage,
    SearchHit, SessionId, Tool, ToolOutput, ToolScope, try_blocking,
};
use hermes_secrets::Redactor;
use hermes_store::Searchable;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const DEFAULT_CHATS: i64 = 3;
const MAX_CHATS: i64 = 10;
const HITS_EACH: usize = 3;
const DEFAULT_WINDOW: i64 = 5;
const MAX_WINDOW: i64 = 20;
/// The bytes of text for the message that was asked for, and for all those around it.
const MIDDLE_BYTES: usize = 8000;
const AROUND_BYTES: usize = 12_000;

pub async fn probe(app: App) -> Vec<Probed> {
    vec![Probed::ready(SessionSearch::new(&app))]
}

#[derive(Clone)]
pub struct SessionSearch {
    database: Arc<Database>,
    redactor: Redactor,
}

// A server's client may write a number as text, so these take both.
#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// All words must occur. Also "a phrase", OR, NOT, prefix*
    #[schemars(with = "Option<String>")]
    query: Option<Value>,
    /// Chats: 3, at most 10
    #[schemars(with = "Option<i64>")]
    limit: Option<Value>,
    #[schemars(with = "Option<String>")]
    session_id: Option<Value>,
    #[schemars(extend("anyOf" = [{"type": "integer"}, {"type": "string"}]))]
    around_message_id: Option<Value>,
    /// Messages on each side: 5, at most 20
    #[schemars(with = "Option<i64>")]
    window: Option<Value>,
    /// To read on in a cut message
    #[schemars(with = "Option<i64>")]
    offset: Option<Value>,
}

impl Tool for SessionSearch {
    type Input = Input;

    const NAME: &str = SESSION_SEARCH;
    const DESCRIPTION: &str = "Searches past chats by `query`, or reads around a hit by `session_id` \
        and `around_message_id`.";
    const IS_READ_ONLY: bool = true;

    async fn effects(&self, _: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        vec![Effect::Recalls]
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let search = self.clone();
        let asking = context.session.clone();
        try_blocking(move || search.run(input, Some(&asking))).await.map(ToolOutput::done)
    }
}

impl SessionSearch {
    pub fn new(app: &App) -> Self {
        Self { database: app.database.clone(), redactor: app.redactor.clone() }
    }

    /// Returns JSON text, or what to tell the model instead. It blocks. Messages that are in the
    /// context of the chat that is `asking` are left out.
    pub fn run(&self, input: Input, asking: Option<&SessionId>) -> Result<String, String> {
        let number = |key, value, default, min, max| {
            let number = text_of(value).map_or(Ok(default), |text| text.parse::<i64>());
            number
                .map(|it| it.clamp(min, max) as usize)
                .map_err(|_| format!("`{key}` must be a number."))
        };
        let known = asking.map(|chat| self.database.store()?.ids_in_context(chat)).transpose();
        let known = known.map_err(|problem| problem.to_string())?.unwrap_or_default();
        let answer = match [input.session_id, input.around_message_id, input.query].map(text_of) {
            [Some(session), Some(middle), _] => {
                let middle = middle.trim_start_matches("msg_").parse().map_err(|_| {
                    "`around_message_id` must be the id of a message, such as 789.".to_owned()
                })?;
                let window = number("window", input.window, DEFAULT_WINDOW, 0, MAX_WINDOW)?;
                let offset = number("offset", input.offset, 0, 0, i64::MAX)?;
                self.read_around(&SessionId(session), MessageId(middle), offset, window, &known)?
            }
            [_, _, Some(query)] => {
                let chats = number("limit", input.limit, DEFAULT_CHATS, 1, MAX_CHATS)?;
                self.find(&query, chats, &known).map_err(|problem| problem.to_string())?
            }
            _ => return Err("Give `query`, or both `session_id` and `around_message_id`.".into()),
        };
        Ok(answer.to_string())
    }

    fn find(
        &self,
        query: &str,
        chats: usize,
        known: &HashSet<MessageId>,
    ) -> Result<Value, Problem> {
        let groups = self.database.store()?.search_by_chat(query, chats, HITS_EACH, known)?;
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
        let read = || {
            Ok((
                self.database.session(id)?,
                self.database.store()?.messages_around(id, middle, window as u32 + 1)?,
            ))
        };
        let (session, messages) = read().map_err(|problem: Problem| problem.to_string())?;
        let Some(at) = messages.iter().position(|saved| saved.id == middle) else {
            return Err(format!("That chat has no message {middle}. Take an id from a search."));
        };
        let start = at.saturating_sub(window);
        let end = messages.len().min(at + window + 1);
        let entry = |saved: &SavedMessage| {
            let (from, bytes) = match saved.id == middle {
                true => (offset, MIDDLE_BYTES),
                false => (0, AROUND_BYTES / (end - start)),
            };
            let text = self.redactor.redact(&Searchable::of(&saved.message).whole());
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
            "title": self.redactor.redact(&session.title),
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
fn text_of(value: Option<Value>) -> Option<String> {
    let text = match value? {
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string().trim_end_matches(".0").to_owned(),
    };
    (!text.is_empty()).then_some(text)
}

fn time(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).map(|at| format!("{at:.0}")).unwrap_or_default()
}
