//! What is searched of each message, and how it enters the index.

use hermes_protocol::{
    AttachmentContent, Block, Message, MessageId, Note, Redact, Reply, SESSION_SEARCH, SessionId,
    ToolCall,
};
use pulldown_cmark::{Event, Options, Parser, TagEnd};
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;

use super::parts;
use super::words::{indexed, words};
use crate::Json;

/// How much is indexed of a tool's result or a call's arguments, and of an attachment.
const MAX_TOOL_BYTES: usize = 32 << 10;
const MAX_ATTACHMENT_BYTES: usize = 256 << 10;

/// The text that a message is found by.
pub struct Searchable {
    /// The words of a user or a model.
    said: String,
    /// Files, calls and results, which count for less.
    quoted: String,
}

impl Searchable {
    pub fn of(message: &Message) -> Self {
        let mut quoted = Vec::new();
        let said = match message {
            Message::User { blocks } | Message::Assistant(Reply { blocks, .. }) => {
                blocks.iter().for_each(|block| quote(block, &mut quoted));
                message.text()
            }
            Message::Tool(result) => {
                quoted.push(head(&result.text, MAX_TOOL_BYTES));
                String::new()
            }
            Message::Note { note } => match note {
                Note::Summary { text, .. } => text.clone(),
                Note::Background { prompt, text, .. } => format!("{prompt}\n{text}"),
                Note::GoalCheck { .. }
                | Note::Instructions { .. }
                | Note::Changes { .. }
                | Note::Rollback { .. } => String::new(),
            },
        };
        Self { said, quoted: quoted.join("\n") }
    }

    /// The same, with what was said read as Markdown.
    pub fn without_marks(&self, redactor: &dyn Redact) -> String {
        // A secret that holds a mark would no longer be known without it.
        let said = redactor.redact(&self.said);
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let words = Parser::new_ext(&said, options).map(|event| match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                text
            }
            Event::Start(_)
            | Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => "".into(),
            _ => " ".into(),
        });
        format!("{}\n{}", words.map(|it| it.into_string()).collect::<String>(), self.quoted)
    }

    pub fn whole(&self) -> String {
        format!("{}\n{}", self.said, self.quoted).trim().to_owned()
    }
}

fn quote(block: &Block, quoted: &mut Vec<String>) {
    match block {
        Block::Attachment(attachment) => {
            quoted.push(attachment.name.clone());
            if let AttachmentContent::Text { text } = &attachment.content {
                quoted.push(head(text, MAX_ATTACHMENT_BYTES));
            }
        }
        Block::ToolCall(call) if !is_search(call) => {
            // As JSON, a word after a line break would begin with the `n` of `\n`.
            let arguments = serde_json::from_str(&call.arguments)
                .map_or_else(|_| call.arguments.clone(), |value| values_of(&value));
            quoted.push(format!("{} {}", call.name, head(&arguments, MAX_TOOL_BYTES)));
        }
        _ => {}
    }
}

fn values_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(values_of).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields.values().map(values_of).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn head(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// This also matches the tool of another Hermes that runs as a server.
fn is_search(call: &ToolCall) -> bool {
    call.name.ends_with(SESSION_SEARCH)
}

pub fn add(
    db: &Connection,
    session: &SessionId,
    id: MessageId,
    message: &Message,
) -> rusqlite::Result<()> {
    if answers_search(db, session, id, message)? {
        return Ok(());
    }
    let Searchable { said, quoted } = Searchable::of(message);
    let [said, quoted] = [said, quoted].map(|text| indexed(&words(&text)));
    if !(said.is_empty() && quoted.is_empty()) {
        parts::add(db, id.0, &said, &quoted)?;
    }
    Ok(())
}

/// Results of searches are not indexed, or each search would find the earlier ones.
fn answers_search(
    db: &Connection,
    session: &SessionId,
    id: MessageId,
    message: &Message,
) -> rusqlite::Result<bool> {
    let Message::Tool(result) = message else { return Ok(false) };
    if let Some(inner) = &result.inner {
        return Ok(is_search(&inner.call));
    }
    let reply: Option<String> = db
        .prepare_cached(
            "SELECT body FROM messages WHERE session_id = ?1 AND id < ?2 AND role = 'assistant'
             ORDER BY id DESC LIMIT 1",
        )?
        .query_row(params![session.0, id.0], |row| row.get(0))
        .optional()?;
    // Parsing a reply again for each of its many calls would be most of the work of saving them.
    let reply = reply.filter(|body| body.contains(SESSION_SEARCH));
    Ok(matches!(
        reply.and_then(|body| serde_json::from_str(&body).ok()),
        Some(Message::Assistant(reply))
            if reply.calls().any(|call| call.id == result.call_id && is_search(call))
    ))
}

/// Indexes a database that had no index. A damaged message is skipped.
pub fn add_all(db: &Connection) -> rusqlite::Result<()> {
    let mut statement =
        db.prepare("SELECT id, session_id, body FROM messages WHERE NOT undone ORDER BY id")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if let Ok(Json(message)) = row.get(2) {
            add(db, &SessionId(row.get(1)?), MessageId(row.get(0)?), &message)?;
        }
    }
    Ok(())
}
