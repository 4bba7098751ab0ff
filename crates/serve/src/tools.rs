//! The tools that a client is offered, and the reading of their arguments.

use hermes_protocol::{Tool, ToolSpec};
use hermes_tools::SessionSearch;
use serde_json::{Map, Value, json};

use crate::client::ToolError;

pub const ASK: &str = "ask";

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

pub fn reading() -> [Value; 5] {
    let key = text("A key from conversations_list");
    let limit =
        json!({"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT});
    let search = ToolSpec::new::<<SessionSearch as Tool>::Input>(
        SessionSearch::NAME,
        SessionSearch::DESCRIPTION,
    );
    [
        read_only(
            "conversations_list",
            "List chats",
            "Lists the user's Hermes chats, the most recent first, each with its session key.",
            object(
                json!({
                    "platform": text("Only chats from here: `telegram`, `slack`, or `local` for all others"),
                    "limit": limit,
                    "search": text("Text in the title or the key"),
                }),
                &[],
            ),
        ),
        read_only(
            "conversation_get",
            "Describe a chat",
            "Gives a chat's title, folder, model, times and use of tokens.",
            object(json!({"session_key": key}), &["session_key"]),
        ),
        read_only(
            "messages_read",
            "Read a chat",
            "Gives the last messages of a chat, the oldest first.",
            object(json!({"session_key": key, "limit": limit}), &["session_key"]),
        ),
        read_only(
            "attachments_fetch",
            "Fetch attachments",
            "Gives the files and pictures of one message.",
            object(
                json!({"session_key": key, "message_id": text("An id from messages_read")}),
                &["session_key", "message_id"],
            ),
        ),
        read_only(&search.name, "Search chats", &search.description, search.input_schema),
    ]
}

pub fn messaging() -> [Value; 6] {
    let number = |usual: u32| json!({"type": "integer", "minimum": 0, "default": usual});
    let key = text("Only events of this chat");
    let changing = |mut tool: Value, is_destructive: bool| {
        tool["annotations"] = json!({"readOnlyHint": false, "destructiveHint": is_destructive, "openWorldHint": true});
        tool
    };
    let send = read_only(
        "messages_send",
        "Send a message",
        "Sends Markdown to one of the user's chats in Telegram or Slack.",
        object(
            json!({"target": text("A target from channels_list"), "message": text("The text")}),
            &["target", "message"],
        ),
    );
    let respond = read_only(
        "permissions_respond",
        "Answer an approval",
        "Denies a waiting call, or allows it once if the user lets this client do that.",
        object(
            json!({
                "id": text("An id from permissions_list_open"),
                "decision": {"type": "string", "enum": ["allow-once", "deny"]},
            }),
            &["id", "decision"],
        ),
    );
    [
        read_only(
            "events_poll",
            "List events",
            "Gives the new messages and approvals after a cursor, and the next cursor.",
            object(
                json!({"after_cursor": number(0), "session_key": key, "limit": number(20)}),
                &[],
            ),
        ),
        read_only(
            "events_wait",
            "Wait for an event",
            "Waits for the first new message or approval after a cursor.",
            object(
                json!({"after_cursor": number(0), "session_key": key, "timeout_ms": number(30_000)}),
                &[],
            ),
        ),
        read_only(
            "channels_list",
            "List targets",
            "Lists the chats that messages_send may write to.",
            object(json!({"platform": text("telegram or slack")}), &[]),
        ),
        changing(send, false),
        read_only(
            "permissions_list_open",
            "List approvals",
            "Lists the calls of this client's `ask` turns that wait for approval.",
            object(json!({}), &[]),
        ),
        changing(respond, true),
    ]
}

pub fn ask() -> Value {
    let properties = json!({
        "prompt": text("The message for the agent. Slash commands are plain text here"),
        "session_key": text("A chat to go on with. Without it, a new chat begins"),
        "folder": text("The working folder of a new chat, as a full path"),
    });
    json!({
        "name": ASK,
        "title": "Ask Hermes",
        "description": "Has the Hermes agent work on a prompt, with the user's own model and MCP \
            servers. That may cost money and change or delete things. Returns the answer, and \
            the session key with which to go on.",
        "inputSchema": object(properties, &["prompt"]),
        "annotations": {
            "readOnlyHint": false,
            "destructiveHint": true,
            "idempotentHint": false,
            "openWorldHint": true,
        },
    })
}

fn read_only(name: &str, title: &str, description: &str, schema: Value) -> Value {
    json!({
        "name": name,
        "title": title,
        "description": description,
        "inputSchema": schema,
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    })
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

/// Models send numbers as text and the reverse, and `null` or `""` for what they leave out.
pub struct Arguments<'a>(pub &'a Map<String, Value>);

impl Arguments<'_> {
    pub fn text(&self, name: &str) -> Result<Option<String>, ToolError> {
        match self.0.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok((!text.trim().is_empty()).then(|| text.clone())),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(_) => Err(ToolError(format!("`{name}` must be text."))),
        }
    }

    pub fn required(&self, name: &str) -> Result<String, ToolError> {
        self.text(name)?.ok_or_else(|| ToolError(format!("`{name}` is required.")))
    }

    pub fn count(&self, name: &str, usual: u64) -> Result<u64, ToolError> {
        let wrong = || ToolError(format!("`{name}` must be a number from 0 up."));
        let Some(text) = self.text(name).map_err(|_| wrong())? else { return Ok(usual) };
        let number = text.trim().parse::<f64>().ok().filter(|it| *it >= 0.0);
        number.map(|it| it as u64).ok_or_else(wrong)
    }

    pub fn limit(&self) -> Result<usize, ToolError> {
        let wrong = || ToolError(format!("`limit` must be a number from 1 to {MAX_LIMIT}."));
        let Some(text) = self.text("limit").map_err(|_| wrong())? else { return Ok(DEFAULT_LIMIT) };
        let limit: f64 = text.trim().parse().map_err(|_| wrong())?;
        Ok((limit as usize).clamp(1, MAX_LIMIT))
    }
}
