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
        Some(RemoteFile { name: id_of(&file["name"])?, handle: id_of(&file["url_private"])? })
    };
    let text = unescaped(written.replace(&mention, "").trim());
    // Slack keeps a leading slash for itself.
    let command = text.strip_prefix('!').map(|rest| format!("/{rest}")).filter(|it| is_command(it));
    Some(InboundMessage {
        key,
        location: ChatLocation { chat: id_of(&event["channel"])?, thread },
        user,
        text: command.unwrap_or(text),
        files: event["files"].as_array().into_iter().flatten().filter_map(file).collect(),
        is_direct,
        is_addressed: written.contains(&mention),
    })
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
            Some((address, label)) if address.ends_with(label) => label.to_owned(),
            Some((address, label)) => format!("{label} ({address})"),
            None => inner.to_owned(),
        });
        rest = after;
    }
    (plain + rest).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
