//! Going back in a chat: undo, resend and branch. None of them destroys a message or refunds a call.

use hermes_protocol::{
    Block, ChatEvent, Event, HistoryLine, Message, MessageId, ModelChoice, Problem, Role,
    SavedMessage, Sent, SessionId, on_one_line, shortened,
};

use crate::App;
use crate::dispatch::check_size;
use crate::turns::Task;

const LINE_CHARACTERS: usize = 160;

impl App {
    /// Keeps the exchange that holds `message` and all later ones as a version, and sends that
    /// exchange's message again with its attachments: as it was, or with `text` for its words. With
    /// a `model`, the chat changes to that one.
    pub fn resend(
        &self,
        id: &SessionId,
        message: MessageId,
        text: Option<&str>,
        model: Option<ModelChoice>,
    ) -> Result<(), Problem> {
        text.map_or(Ok(()), check_size)?;
        let mut session = self.session(id)?;
        let changes_model = model.is_some();
        session.options.model = model.or(session.options.model);
        self.start(&session, Task::Reply, || {
            let before = Some(MessageId(message.0.saturating_add(1)));
            let exchange =
                self.store()?.backwards(id, before, |it| it.message.role() != Role::User)?;
            let Some(SavedMessage { id: from, message: Message::User { mut blocks }, .. }) =
                exchange.messages.into_iter().next()
            else {
                return Err(Problem::ChatEmpty);
            };
            if let Some(text) = text {
                blocks.retain(|block| !matches!(block, Block::Text { .. }));
                blocks.extend((!text.trim().is_empty()).then(|| Block::Text { text: text.into() }));
            }
            if blocks.is_empty() {
                return Err(Problem::MessageEmpty);
            }
            let (store, message) = (self.store()?, self.masked_message(Message::User { blocks }));
            if changes_model {
                store.set_options(id, &session.options)?;
            }
            store.replace_from(id, from, &message)?;
            self.0.live.emit(id, ChatEvent::Changed);
            Ok(())
        })
    }

    /// A new chat with the messages up to `last`, or with all. It spends from the same budget.
    pub fn branch(&self, id: &SessionId, last: Option<MessageId>) -> Result<SessionId, Problem> {
        let store = self.store()?;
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
        let branch = self.chat_on_same_budget(id)?;
        store.suggest_title(&branch.id, &format!("↳ {}", branch.title.trim_start_matches("↳ ")))?;
        store
            .copy_messages(&branch.id, &messages)
            .inspect_err(|_| drop(store.delete_session(&branch.id)))?;
        self.0.events.send(Event::ChatsChanged);
        Ok(branch.id)
    }

    /// An exchange is a message of the user's, and all that followed from it.
    pub(crate) fn undo(&self, id: &SessionId, count: u32) -> Result<Sent, Problem> {
        let store = self.store()?;
        let _lock = store.lock(&store.session(id)?.conversation_id)?;
        let mut exchanges = 0;
        let undone = store.backwards(id, None, |saved| {
            exchanges += u32::from(saved.message.role() == Role::User);
            exchanges < count
        })?;
        let first = undone.messages.iter().find(|it| it.message.role() == Role::User);
        let first = first.ok_or(Problem::ChatEmpty)?;
        store.undo_from(id, first.id)?;
        self.0.live.emit(id, ChatEvent::Changed);
        Ok(Sent::Undone { exchanges, text: first.message.text() })
    }

    pub(crate) fn history(&self, id: &SessionId) -> Result<Vec<HistoryLine>, Problem> {
        let line = |SavedMessage { id, message, .. }| {
            let text = shortened(&on_one_line(&message.text()), LINE_CHARACTERS);
            let is_said =
                matches!(message.role(), Role::User | Role::Assistant) && !text.is_empty();
            is_said.then(|| HistoryLine { id, role: message.role(), text })
        };
        Ok(self.store()?.transcript(id)?.into_iter().filter_map(line).collect())
    }
}
