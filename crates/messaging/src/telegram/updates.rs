//! Reads a Telegram update. One that cannot be read is skipped.

use serde_json::Value;

use crate::{ButtonPress, ChatLocation, InboundEvent, InboundMessage, RemoteFile, id_of};

/// `me` is the bot's own user. The parts of an album become one message.
pub fn to_events(updates: &[Value], me: &Value) -> Vec<InboundEvent> {
    let mut events: Vec<(Option<&str>, InboundEvent)> = Vec::new();
    for update in updates {
        let Some(event) = to_event(update, me) else { continue };
        let album = album_of(update);
        match (events.iter_mut().find(|(other, _)| album.is_some() && *other == album), event) {
            (Some((_, InboundEvent::Message(whole))), InboundEvent::Message(part)) => {
                add_part(whole, part);
            }
            (_, event) => events.push((album, event)),
        }
    }
    events.into_iter().map(|(_, event)| event).collect()
}

pub fn album_of(update: &Value) -> Option<&str> {
    update["message"]["media_group_id"].as_str()
}

fn add_part(album: &mut InboundMessage, part: InboundMessage) {
    if !album.text.starts_with(&part.text) {
        album.text = format!("{}\n{}", album.text, part.text).trim().to_owned();
    }
    album.is_addressed |= part.is_addressed;
    // Each part of a reply carries the files that it replies to.
    let new_files: Vec<_> = part.files.into_iter().filter(|it| !album.files.contains(it)).collect();
    album.files.extend(new_files);
}

fn to_event(update: &Value, me: &Value) -> Option<InboundEvent> {
    if let Some(query) = update.get("callback_query") {
        return Some(InboundEvent::ButtonPress(ButtonPress {
            id: id_of(&query["id"])?,
            location: location_of(&query["message"])?,
            user: id_of(&query["from"]["id"])?,
            value: query["data"].as_str()?.to_owned(),
        }));
    }
    let message = update.get("message").filter(|it| it["from"]["is_bot"] != true)?;
    let written = text_of(message).unwrap_or_default();
    let (text, is_named) = strip_mention(&written, me["username"].as_str().unwrap_or_default())?;
    let mut files = files_of(message);
    if text.is_empty() && files.is_empty() {
        return None;
    }
    let replied_to = &message["reply_to_message"];
    let is_reply = replied_to["from"]["id"] == me["id"];
    // `quote` is the part that the user has selected.
    let quoted =
        message["quote"]["text"].as_str().map(str::to_owned).or_else(|| text_of(replied_to));
    if !text.starts_with('/') {
        files.extend(files_of(replied_to));
    }
    // Somebody else wrote what is forwarded, so it must not pass for a command.
    let is_forwarded = message.get("forward_origin").is_some();
    let text = if is_forwarded { format!("Forwarded message:\n{text}") } else { text };
    Some(InboundEvent::Message(InboundMessage {
        key: format!("{}@{}", message["message_id"], message["date"]),
        location: location_of(message)?,
        user: id_of(&message["from"]["id"])?,
        is_direct: message["chat"]["type"] == "private",
        is_addressed: is_named || is_reply || text.starts_with('/'),
        text,
        quoted,
        files,
    }))
}

/// What was written, or words for what has no text of its own.
fn text_of(message: &Value) -> Option<String> {
    let words = |value: &Value, keys: &[&str]| {
        Vec::from_iter(keys.iter().filter_map(|key| value[key].as_str())).join(", ")
    };
    if let Some(written) = message["text"].as_str().or(message["caption"].as_str()) {
        return Some(written.to_owned());
    }
    // A venue has a location too.
    if let Some(place) = message.get("location") {
        let venue = words(&message["venue"], &["title", "address"]);
        let text =
            format!("Location: latitude {}, longitude {}", place["latitude"], place["longitude"]);
        return Some(if venue.is_empty() { text } else { format!("{text} ({venue})") });
    }
    if let Some(contact) = message.get("contact") {
        let parts = words(contact, &["first_name", "last_name", "phone_number"]);
        return Some(format!("Contact: {parts}"));
    }
    None
}

fn location_of(message: &Value) -> Option<ChatLocation> {
    let is_topic = message["is_topic_message"] == true;
    let thread = id_of(&message["message_thread_id"]).filter(|_| is_topic);
    Some(ChatLocation { chat: id_of(&message["chat"]["id"])?, thread })
}

/// The text without `@name`, and whether that was in it. `None` for a command to another bot.
fn strip_mention(text: &str, name: &str) -> Option<(String, bool)> {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mention = format!("@{name}").to_ascii_lowercase();
    let lower = text.to_ascii_lowercase();
    let mut found = lower.match_indices(&mention).map(|(at, _)| at..at + mention.len());
    if let Some(range) = found.find(|range| !text[range.end..].starts_with(is_part)) {
        let rest = format!("{}{}", &text[..range.start], &text[range.end..]);
        return Some((rest.trim().to_owned(), true));
    }
    let command = text.strip_prefix('/').unwrap_or_default();
    let is_for_another = command.trim_start_matches(is_part).starts_with('@');
    (!is_for_another).then(|| (text.trim().to_owned(), false))
}

fn files_of(message: &Value) -> Vec<RemoteFile> {
    let largest_photo = message["photo"].as_array().and_then(|sizes| sizes.last());
    let kinds = [
        (largest_photo, "photo.jpg"),
        (message.get("document"), "file"),
        (message.get("voice"), "voice.ogg"),
        (message.get("audio"), "audio"),
        (message.get("video"), "video.mp4"),
        (message.get("video_note"), "video.mp4"),
    ];
    let file = |(file, name): (Option<&Value>, &str)| {
        let name = file?["file_name"].as_str().unwrap_or(name).to_owned();
        Some(RemoteFile { name, handle: file?["file_id"].as_str()?.to_owned() })
    };
    kinds.into_iter().filter_map(file).collect()
}
