//! Going back in a chat: undo, branches and versions. None of them destroys a message or refunds a
//! call.

use hermes_protocol::{
    ChatEvent, Event, HistoryLine, Message, MessageId, Problem, Role, SavedMessage, SendResult,
    Session, SessionId, Versions, on_one_line, shortened,
};

use super::Chats;

const LINE_CHARACTERS: usize = 160;

impl Chats {
    /// A new chat with the messages up to `last`, or with all. It spends from the same budget.
    pub fn branch(&self, id: &SessionId, last: Option<MessageId>) -> Result<SessionId, Problem> {
        let store = self.database.store()?;
        let mut messages = store.transcript(id)?;
        let is_later = |it: &SavedMessage| {
            last.is_some_and(|last| it.id > last) && it.message.role() != Role::Tool
        };
        messages.truncate(messages.iter().position(is_later).unwrap_or(messages.len()));
        // Calls that are still running belong to the chat that runs them.
        let plain: Vec<Message> = messages.iter().map(|it| it.message.clone()).collect();
        if !hermes_agent::answers_for_abandoned_calls(&plain).is_empty() {
            messages
                .truncate(plain.iter().rposition(|it| it.role() == Role::Assistant).unwrap_or(0));
        }
        if messages.is_empty() {
            return Err(Problem::ChatEmpty);
        }
        Ok(self.copy(store.session(id)?, &messages)?.id)
    }

    /// A new chat with these messages, and with the budget and the options of `original`.
    pub fn copy(&self, original: Session, messages: &[SavedMessage]) -> Result<Session, Problem> {
        let store = self.database.store()?;
        let title = format!("↳ {}", original.title.trim_start_matches("↳ "));
        let branch = store.create_child(&Session { title, ..original })?;
        store
            .copy_messages(&branch.id, messages)
            .inspect_err(|_| drop(store.delete_session(&branch.id)))?;
        self.events.send(Event::ChatsChanged);
        Ok(branch)
    }

    /// An exchange is a message of the user's, and all that followed from it.
    pub(crate) fn undo(&self, id: &SessionId, count: u32) -> Result<SendResult, Problem> {
        let store = self.database.store()?;
        let _lock = self.database.lock(id)?;
        let mut exchanges = 0;
        let undone = store.read_backwards(id, None, |saved| {
            exchanges += u32::from(saved.message.role() == Role::User);
            exchanges < count
        })?;
        let first = undone.messages.iter().find(|it| it.message.role() == Role::User);
        let first = first.ok_or(Problem::ChatEmpty)?;
        store.undo_from(id, first.id)?;
        self.live.emit(id, ChatEvent::Changed);
        Ok(SendResult::Undone { exchanges, text: first.message.text(), files: Vec::new() })
    }

    pub(crate) fn history(&self, id: &SessionId) -> Result<Vec<HistoryLine>, Problem> {
        let line = |SavedMessage { id, message, .. }| {
            let text = shortened(&on_one_line(&message.text()), LINE_CHARACTERS);
            let is_said =
                matches!(message.role(), Role::User | Role::Assistant) && !text.is_empty();
            is_said.then(|| HistoryLine { id, role: message.role(), text })
        };
        Ok(self.database.store()?.transcript(id)?.into_iter().filter_map(line).collect())
    }

    /// An empty chat whose spending counts as its parent's: the base of a branch, a sub-agent, a
    /// background task, and a messaging chat's next session.
    pub fn create_on_same_budget(&self, parent: &SessionId) -> Result<Session, Problem> {
        self.database.store()?.create_child(&self.database.session(parent)?)
    }

    pub fn versions(&self, id: &SessionId) -> Result<Vec<Versions>, Problem> {
        self.database.store()?.versions(id)
    }

    /// Shows the version that holds `message`, with all that followed from it, and the model goes
    /// on from there. Returns false if it was in no hidden version.
    pub fn show_version(&self, id: &SessionId, message: MessageId) -> Result<bool, Problem> {
        let store = self.database.store()?;
        if !store.is_in_hidden_version(id, message)? {
            return Ok(false);
        }
        let _lock = self.database.lock(id)?;
        self.repair(id)?;
        store.show_version(id, message)?;
        self.live.emit(id, ChatEvent::Changed);
        Ok(true)
    }
}
