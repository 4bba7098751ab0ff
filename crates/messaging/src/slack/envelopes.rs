//! Reads a Socket Mode envelope. One that cannot be read is skipped.

use hermes_protocol::slash_command;
use serde_json::Value;

use crate::{ButtonPress, ChatLocation, InboundEvent, InboundMessage, RemoteFile, id_of};

pub fn to_event(envelope: &Value, me: &Value) -> Option<InboundEvent> {
    let payload = &envelope["payload"];
    Some(match envelope["type"].as_str()? {
        "hello" => InboundEvent::Connected { bot_name: format!("@{}", id_of(&me["user"])?) },
        "events_api" => InboundEvent::Message(message(&payload["event"], &id_of(&me["user_id"])?)?),
        "slash_commands" => InboundEvent::Message(command(payload)?),
        "interactive" if payload["type"] == "block_actions" => {
            InboundEvent::ButtonPress(ButtonPress {
                id: id_of(&envelope["envelope_id"])?,
                location: ChatLocation {
                    chat: id_of(&payload["channel"]["id"])?,
                    thread: id_of(&payload["message"]["thread_ts"]),
                },
                user: id_of(&payload["user"]["id"])?,
                value: id_of(&payload["actions"][0]["value"])?,
            })
        }
        _ => return None,
    })
}

/// A mention comes twice, as `message` and as `app_mention`, under one key.
fn message(event: &Value, my_id: &str) -> Option<InboundMessage> {
    let is_message = matches!(event["type"].as_str()?, "message" | "app_mention");
    let is_new =
        matches!(event["subtype"].as_str(), None | Some("file_share" | "thread_broadcast"));
    let user = id_of(&event["user"]).filter(|id| id != my_id)?;
    if !is_message || !is_new || !event["bot_id"].is_null() {
        return None;
    }
    let written = event["text"].as_str().unwrap_or_default();
    let mention = format!("<@{my_id}>");
    let key = id_of(&event["ts"])?;
    let is_direct = event["channel_type"] == "im";
    let thread = id_of(&event["thread_ts"]).or_else(|| (!is_direct).then(|| key.clone()));
    let file = |file: &Value| {
        let address = id_of(&file["url_private_download"]).or_else(|| id_of(&file["url_private"]));
        Some(RemoteFile { name: id_of(&file["name"])?, handle: address? })
    };
    let text = unescaped(written.replace(&mention, "").trim());
    // Slack keeps a leading slash for itself.
    let command = text.strip_prefix('!').map(|rest| format!("/{rest}")).filter(|it| is_command(it));
    Some(InboundMessage {
        key,
        location: ChatLocation { chat: id_of(&event["channel"])?, thread },
        user,
        text: command.unwrap_or(text),
        quoted: shared_text(event),
        files: event["files"].as_array().into_iter().flatten().filter_map(file).collect(),
        is_direct,
        is_addressed: written.contains(&mention),
    })
}

/// A bot's `text` is often only a notification, and its blocks hold the message.
pub fn whole_text(message: &Value) -> Option<String> {
    fn words(node: &Value) -> String {
        match (&node["text"], node["elements"].as_array()) {
            (_, Some(elements)) if node["type"] != "actions" => {
                elements.iter().map(words).collect()
            }
            (Value::String(text), _) => text.clone(),
            (text @ Value::Object(_), _) => words(text),
            _ => String::new(),
        }
    }
    let blocks = message["blocks"].as_array().filter(|_| !message["bot_id"].is_null());
    let text = match blocks {
        Some(blocks) => Vec::from_iter(blocks.iter().map(words)).join("\n"),
        None => unescaped(message["text"].as_str()?),
    };
    Some(text.trim().to_owned()).filter(|it| !it.is_empty())
}

/// A message that the user forwards comes as an attachment.
fn shared_text(event: &Value) -> Option<String> {
    let shared = event["attachments"].as_array()?.iter().filter(|it| it["is_share"] == true);
    let texts: Vec<_> = shared.filter_map(|it| it["text"].as_str().map(unescaped)).collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

/// `/hermes new`, or a command that the app has under its own name.
fn command(payload: &Value) -> Option<InboundMessage> {
    let name = payload["command"].as_str()?;
    let rest = payload["text"].as_str().unwrap_or_default();
    let rest = unescaped(rest.trim());
    let candidates = [format!("{name} {rest}"), format!("/{rest}")];
    let text = match candidates.into_iter().find(|it| is_command(it)) {
        Some(command) => command,
        None if rest.is_empty() => "/help".to_owned(),
        None => rest,
    };
    let chat = id_of(&payload["channel_id"])?;
    Some(InboundMessage {
        key: id_of(&payload["trigger_id"])?,
        is_direct: chat.starts_with('D'),
        location: ChatLocation { chat, thread: None },
        user: id_of(&payload["user_id"])?,
        text,
        quoted: None,
        files: Vec::new(),
        is_addressed: true,
    })
}

fn is_command(text: &str) -> bool {
    text.trim() == "/stop" || slash_command(text).is_some()
}

/// Slack wraps what looks like an address as `<address|what was typed>`.
fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<')
        && let Some((inner, after)) = after.split_once('>')
    {
        plain.push_str(before);
        plain.push_str(&match inner.split_once('|') {
            // A channel comes with no name.
            Some((address, "")) => address.to_owned(),
            Some((address, label)) if address.ends_with(label) => label.to_owned(),
            Some((address, label)) => format!("{label} ({address})"),
            None => inner.to_owned(),
        });
        rest = after;
    }
    (plain + rest).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
