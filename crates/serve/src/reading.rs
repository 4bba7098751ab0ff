//! The tools that read chats. Their results have the keys that Hermes Agent's have.

use hermes_app::{App, Masking};
use hermes_protocol::{
    Attachment, AttachmentContent, Block, Media, MediaKind, Message, Role, SavedMessage, Session,
    SessionId,
};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::client::{ToolError, ToolReply};
use crate::tools::Arguments;

const MESSAGE_CHARACTERS: usize = 2000;
const ATTACHMENT_CHARACTERS: usize = 50_000;
/// Clients refuse a result of much more than a megabyte.
const MAX_PICTURES: usize = 3;
const PICTURE_BYTES: usize = 200 * 1024;

pub fn conversations(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let platform = given.text("platform")?;
    let search = given.text("search")?.unwrap_or_default().to_lowercase();
    let limit = given.limit()?;
    let scanned = if search.is_empty() && platform.is_none() { limit as u32 } else { u32::MAX };
    let sessions = app.database.store()?.sessions_used_since(i64::MIN, scanned)?;
    let matches = |it: &&Session| {
        (it.title.to_lowercase().contains(&search) || it.id.0.contains(&search))
            && platform.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(platform_of(app, it)))
    };
    let rows: Vec<Value> =
        sessions.iter().filter(matches).take(limit).map(|it| row(app, it)).collect();
    Ok(json!({"count": rows.len(), "conversations": rows}).into())
}

pub fn conversation(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let session = session_in(app, given)?;
    let mut details = row(app, &session);
    let usage = session.usage;
    details["created_at"] = time(session.created_at).into();
    details["folder"] = session.options.folder.into();
    details["model"] = session.options.model.map(|choice| choice.model).into();
    details["input_tokens"] = usage.input_tokens.into();
    details["output_tokens"] = usage.output_tokens.into();
    details["total_tokens"] = usage.input_tokens.saturating_add(usage.output_tokens).into();
    Ok(details.into())
}

/// What the user and the model said, and those results of tools that hold a picture or a sound.
pub fn messages(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let id = session_in(app, given)?.id;
    let limit = given.limit()?;
    let transcript = app.database.store()?.transcript(&id)?;
    let media = media_in(&transcript);
    let is_listed = |saved: &&SavedMessage| {
        let is_said = matches!(saved.message.role(), Role::User | Role::Assistant);
        (is_said && !saved.message.text().is_empty()) || !items_of(&saved.message, &[]).is_empty()
    };
    let listed: Vec<_> = transcript.iter().filter(is_listed).collect();
    let row = |saved: &&SavedMessage| {
        let (content, truncated) = excerpt(app, saved.message.text(), MESSAGE_CHARACTERS);
        json!({
            "id": saved.id.to_string(),
            "role": saved.message.role(),
            "content": content,
            "truncated": truncated,
            "timestamp": time(saved.created_at),
            "attachments": items_of(&saved.message, &media).len(),
        })
    };
    let rows: Vec<Value> = listed[listed.len().saturating_sub(limit)..].iter().map(row).collect();
    Ok(json!({"session_key": id, "count": rows.len(), "total_in_session": listed.len(), "messages": rows}).into())
}

/// Text comes from the transcript, and pixels from the cache by their id. No path is opened.
pub fn attachments(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let id = session_in(app, given)?.id;
    let wanted = given.required("message_id")?;
    let wanted = wanted.trim().trim_start_matches("msg_");
    let transcript = app.database.store()?.transcript(&id)?;
    let saved = transcript.iter().find(|it| it.id.to_string() == wanted).ok_or_else(|| {
        ToolError("That chat has no message with this id. `messages_read` gives the ids.".into())
    })?;
    let mut rows = Vec::new();
    let mut pictures = Vec::new();
    for item in items_of(&saved.message, &media_in(&transcript)) {
        rows.push(match item {
            Item::File(Attachment { name, location, content, .. }) => {
                let mut row = json!({"type": "file", "name": name, "path": location});
                if let AttachmentContent::Text { text } = content {
                    let (text, truncated) = excerpt(app, text.clone(), ATTACHMENT_CHARACTERS);
                    (row["text"], row["truncated"]) = (text.into(), truncated.into());
                }
                row
            }
            Item::Media(Media { kind: MediaKind::Audio, path, .. }) => {
                json!({"type": "audio", "path": path})
            }
            Item::Media(media) => {
                let has_room = pictures.len() < MAX_PICTURES;
                let pixels =
                    has_room.then(|| app.media.cache.pixels(media, PICTURE_BYTES).ok()).flatten();
                let row =
                    json!({"type": "image", "path": media.path, "included": pixels.is_some()});
                pictures.extend(pixels);
                row
            }
        });
    }
    let value = json!({"message_id": wanted, "count": rows.len(), "attachments": rows});
    Ok(ToolReply { value, pictures })
}

enum Item<'a> {
    File(&'a Attachment),
    Media(&'a Media),
}

/// A reply has the media in `known` whose paths it names. A made-up path gives nothing.
fn items_of<'a>(message: &'a Message, known: &[&'a Media]) -> Vec<Item<'a>> {
    let attached = |block: &'a Block| match block {
        Block::Attachment(Attachment { content: AttachmentContent::Picture { media }, .. }) => {
            Some(Item::Media(media))
        }
        Block::Attachment(file) => Some(Item::File(file)),
        _ => None,
    };
    match message {
        Message::User { blocks } => blocks.iter().filter_map(attached).collect(),
        Message::Tool(result) => result.media.iter().map(Item::Media).collect(),
        Message::Assistant(reply) => {
            let text = reply.text();
            known.iter().filter(|it| text.contains(&it.path)).map(|it| Item::Media(it)).collect()
        }
        Message::Note { .. } => Vec::new(),
    }
}

fn media_in(transcript: &[SavedMessage]) -> Vec<&Media> {
    let mut found = Vec::new();
    for item in transcript.iter().flat_map(|saved| items_of(&saved.message, &[])) {
        if let Item::Media(media) = item
            && !found.contains(&media)
        {
            found.push(media);
        }
    }
    found
}

fn session_in(app: &App, given: &Arguments) -> Result<Session, ToolError> {
    Ok(app.database.session(&SessionId(given.required("session_key")?))?)
}

fn platform_of(app: &App, session: &Session) -> &'static str {
    app.chat_apps.address_for(session).map_or("local", |address| address.platform.key())
}

fn row(app: &App, session: &Session) -> Value {
    let mut title = session.title.clone();
    app.redactor.mask(&mut title);
    json!({
        "session_key": session.id,
        "session_id": session.id,
        "platform": platform_of(app, session),
        "chat_id": app.chat_apps.address_for(session).map(|address| address.chat),
        "chat_type": "dm",
        "display_name": title,
        "chat_name": title,
        "updated_at": time(session.updated_at),
    })
}

/// Masked once more, since a value may have become a secret after it was saved.
pub fn excerpt(app: &App, mut text: String, characters: usize) -> (String, bool) {
    app.redactor.mask(&mut text);
    let end = text.char_indices().nth(characters).map(|(end, _)| end);
    text.truncate(end.unwrap_or(text.len()));
    (text, end.is_some())
}

pub fn time(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).map(|it| it.to_string()).unwrap_or_default()
}
