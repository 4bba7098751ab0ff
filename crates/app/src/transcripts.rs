//! Reading the end of a chat's transcript, and adding to it.

use std::sync::Arc;

use derive_new::new;
use hermes_protocol::{
    CallView, Message, MessageId, Problem, Role, SavedMessage, SessionId, TodoItem, TodoStatus,
    ToolResult,
};
use hermes_secrets::Redactor;
use serde_json::json;

use crate::{Database, LiveTurns, Masking};

/// How much of the checklist a summary takes in.
const SUMMARY_TODO_CHARACTERS: usize = 2000;

#[derive(new)]
pub struct Transcripts {
    database: Arc<Database>,
    live: Arc<LiveTurns>,
    redactor: Redactor,
}

impl Transcripts {
    /// Results for the calls at the chat's end that have none.
    pub(crate) fn abandoned_calls(&self, id: &SessionId) -> Result<Vec<ToolResult>, Problem> {
        let tail = self.database.store()?.page(id, None, 1)?.messages;
        let tail: Vec<Message> = tail.into_iter().map(|saved| saved.message).collect();
        let mut results = hermes_agent::answers_for_abandoned_calls(&tail);
        for result in &mut results {
            if let Some(how) = self.database.store()?.how_to_resume(id, &result.call_id)? {
                // A script's result goes on to count its calls.
                let rest = result.text.find('\n').map_or("", |at| &result.text[at..]);
                result.text = format!("Hermes ended before this call returned. {how}{rest}");
            }
        }
        Ok(results)
    }

    /// The last reply that has any text.
    pub(crate) fn last_reply_text(&self, chat: &SessionId) -> Result<String, Problem> {
        let is_report = |it: &SavedMessage| {
            it.message.role() == Role::Assistant && !it.message.text().is_empty()
        };
        let last = self.database.store()?.read_backwards(chat, None, |it| !is_report(it))?.messages;
        Ok(last
            .into_iter()
            .next()
            .filter(is_report)
            .map(|it| it.message.text())
            .unwrap_or_default())
    }

    /// The id of the chat's last message, or 0.
    pub(crate) fn last_message_id(&self, session: &SessionId) -> i64 {
        let end =
            self.database.store().and_then(|store| store.read_backwards(session, None, |_| false));
        end.ok().and_then(|mut it| it.messages.pop()).map_or(0, |saved| saved.id.0)
    }

    /// The user's message that begins the exchange in which `message` is.
    pub(crate) fn exchange_start(
        &self,
        id: &SessionId,
        message: MessageId,
    ) -> Result<Option<SavedMessage>, Problem> {
        let before = Some(MessageId(message.0.saturating_add(1)));
        let exchange = self
            .database
            .store()?
            .read_backwards(id, before, |it| it.message.role() != Role::User)?;
        Ok(exchange.messages.into_iter().next())
    }

    /// The checklist is the last one in the transcript, so it follows a restart, a branch and
    /// `/undo`.
    pub fn checklist_of(&self, session: &SessionId) -> Result<Vec<TodoItem>, Problem> {
        let store = self.database.store()?;
        let mut last = None;
        store.read_backwards(session, None, |saved| {
            if let Message::Tool(ToolResult { view: Some(CallView::Checklist { items }), .. }) =
                &saved.message
            {
                last = Some(items.clone());
            }
            last.is_none()
        })?;
        Ok(last.unwrap_or_default())
    }

    /// It is added to each summary, so that open work survives even a poor one.
    pub(crate) fn open_todos(&self, session: &SessionId) -> Result<String, Problem> {
        let mut items = self.checklist_of(session)?;
        items.retain(|item| matches!(item.status, TodoStatus::Pending | TodoStatus::InProgress));
        if items.is_empty() {
            return Ok(String::new());
        }
        let list: String = checklist_text(&items).chars().take(SUMMARY_TODO_CHARACTERS).collect();
        Ok(format!("\n\nOpen items at this point (`todo` gives the whole list):\n{list}"))
    }

    /// The messages that a model's context is made from. A secret may have become known since.
    pub(crate) fn context_of(&self, session: &SessionId) -> Result<Vec<Message>, Problem> {
        let saved = self.database.store()?.context(session)?.into_iter();
        Ok(saved.map(|saved| self.redactor.masked_message(saved.message)).collect())
    }

    /// Masks the message, puts it on disk and tells the faces. Returns it as it was saved.
    pub fn append(&self, session: &SessionId, message: Message) -> Result<Message, Problem> {
        let message = self.redactor.masked_message(message);
        let store = self.database.store()?;
        self.live.save(session, || store.append(session, message))
    }

    pub fn save(&self, session: &SessionId, message: Message) -> Result<(), Problem> {
        self.append(session, message).map(drop)
    }

    /// Gives a result to each call that a crash left open. The caller holds the chat's lock.
    pub(crate) fn answer_abandoned_calls(&self, session: &SessionId) -> Result<(), Problem> {
        let mut answers = self.abandoned_calls(session)?.into_iter();
        answers.try_for_each(|result| self.save(session, Message::Tool(result)))
    }
}

/// A line for each item, as a model reads it.
pub fn checklist_text(items: &[TodoItem]) -> String {
    let line = |TodoItem { id, content, status }: &TodoItem| {
        format!("- {id} [{}] {content}", json!(status).as_str().unwrap_or_default())
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}
