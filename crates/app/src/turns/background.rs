//! What runs beside a chat's turns: `/background` tasks, and the naming of a new chat.

use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{
    ChatEvent, ChatTarget, Ending, Event, Message, MessagePage, Note, Problem, Redact, Role,
    SendResult, SessionId,
};

use super::{Task, Turns};
use crate::running_chat::ChatKind;

const BUSY_PAUSE: Duration = Duration::from_millis(200);
/// At shutdown, a chat that is still busy after this many tries is held by another process.
const TRIES_AT_SHUTDOWN: u32 = 15;
const NAMING_TIMEOUT: Duration = Duration::from_secs(30);
/// A first message that is no longer than this is its own best title.
const SHORT_TITLE_CHARACTERS: usize = 40;

impl Turns {
    /// The task sees its prompt alone, and spends from the chat's budget.
    pub(crate) fn start_background(
        self: &Arc<Self>,
        target: ChatTarget,
        prompt: &str,
    ) -> Result<SendResult, Problem> {
        let prompt = self.redactor.redact(prompt);
        let chat = self.session_for(target, &prompt)?.id;
        let task = self.chats.create_on_same_budget(&chat)?;
        let store = self.database.store()?;
        let message = Message::user(&prompt);
        store.suggest_title(&task.id, &format!("↳ {prompt}"))?;
        let job = Task::Background { chat: chat.clone(), prompt };
        let started = self.start(&task, job, || self.transcripts.save(&task.id, message));
        started.inspect_err(|_| drop(store.delete_session(&task.id)))?;
        Ok(SendResult::Background { chat, session: task.id })
    }

    /// `None` unless the session is running as a `/background` task.
    pub fn background_prompt(&self, session: &SessionId) -> Option<String> {
        self.background_prompts.lock().get(session).cloned()
    }

    /// Waits for the chat's own turn to end, since nothing may come between a call and its result.
    pub(crate) async fn report_back(
        &self,
        task: SessionId,
        ending: Ending,
        chat: SessionId,
        prompt: String,
    ) -> Result<(), Problem> {
        let store = self.database.store()?;
        let text = self.transcripts.last_reply_text(&task)?;
        let note = Note::Background { session: task, prompt, text, ending };
        let conversation = store.session(&chat)?.id;
        let mut tries_left = TRIES_AT_SHUTDOWN;
        let _lock = loop {
            match store.lock(&conversation) {
                Err(Problem::ChatBusy) if tries_left > 0 => tokio::time::sleep(BUSY_PAUSE).await,
                locked => break locked?,
            }
            tries_left -= u32::from(self.tasks.is_shutting_down());
        };
        self.chats.repair(&chat)?;
        self.transcripts.save(&chat, Message::Note { note })?;
        self.events.send(Event::ChatsChanged);
        Ok(())
    }

    /// Asks a model for a title after a chat's first turn, in the background. Scripts skip this.
    pub(crate) fn name_chat(self: &Arc<Self>, id: &SessionId) {
        let read = self
            .database
            .store()
            .and_then(|store| store.read_backwards(id, None, |it| it.message.role() != Role::User));
        let Ok(MessagePage { messages, has_earlier }) = read else { return };
        let messages: Vec<Message> = messages.into_iter().map(|saved| saved.message).collect();
        let is_long =
            messages.first().is_some_and(|it| it.text().chars().count() > SHORT_TITLE_CHARACTERS);
        if has_earlier || !is_long || !self.contexts.has_own_user() {
            return;
        }
        let turns = self.clone();
        let id = id.clone();
        self.tasks.runtime.spawn(async move {
            let chat = turns.running_chats.open(&id, ChatKind::Aside);
            let title =
                tokio::time::timeout(NAMING_TIMEOUT, hermes_agent::title_for(&chat, &messages));
            let title = title.await.ok()??;
            turns.database.store().ok()?.suggest_title(&id, &title).ok()?;
            turns.live.emit(&id, ChatEvent::Changed);
            turns.events.send(Event::ChatsChanged);
            Some(())
        });
    }
}
