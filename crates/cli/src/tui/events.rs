//! Applies the engine's events to the screen.

use hermes_protocol::{ChatEvent, Event, Message, Note, SessionId};

use super::Tui;
use super::transcript::Transcript;
use crate::chat::conversation::chat_title;
use crate::text::{DIM, lines};

impl Tui {
    /// Shows the chat that the conversation is in, from its start.
    pub(super) fn open(&mut self) {
        (self.transcript, self.turn) = Default::default();
        match self.chat.target.session().map(|session| self.chat.app.chats.open(session)) {
            Some(Ok(view)) => {
                (self.transcript, self.turn) = (Transcript::of(view.page), view.turn);
                (self.seq, self.status.context_length) = (view.seq, view.context_length);
            }
            Some(Err(problem)) => self.transcript.say(hermes_wording::error(&problem)),
            None => {}
        }
        self.status.refresh(&self.chat);
        // The question is rebuilt, since its "From …" line depends on which chat is open.
        self.question_bar.take_if(|bar| bar.ask().is_some());
        self.sync_question_bar();
    }

    pub(super) fn measure_context(&mut self) {
        let view = self.chat.target.session().and_then(|it| self.chat.app.chats.open(it).ok());
        self.status.context_length = view.and_then(|view| view.context_length);
    }

    pub(super) fn handle_event(&mut self, event: Event) {
        match event {
            Event::Chat { session, seq, event } => {
                self.chat.track_tasks(&session, &event);
                if let ChatEvent::Ended { unsent, .. } = &*event
                    && !unsent.is_empty()
                {
                    self.composer.restore_draft(&unsent.join("\n"));
                }
                match self.chat.target.session() == Some(&session) {
                    true => self.apply_own_event(*event, seq),
                    false => self.apply_other_chat_event(&session, *event),
                }
            }
            Event::SetupsChanged => self.sync_question_bar(),
            Event::ChatsChanged => {
                self.sync_question_bar();
                self.picker.iter_mut().for_each(|picker| picker.refresh(&self.chat.app));
            }
            Event::ServersChanged | Event::SettingsChanged => {
                self.transcript.say(self.chat.new_problems());
                self.status.refresh(&self.chat);
            }
            Event::SpendingChanged | Event::AttachmentsChanged => self.status.refresh(&self.chat),
            _ => {}
        }
    }

    fn apply_own_event(&mut self, event: ChatEvent, seq: u64) {
        // The chat as it was opened already reflects the events up to `self.seq`, except that it
        // does not record notices and endings.
        let is_new = seq > self.seq;
        if is_new && matches!(event, ChatEvent::Phase { .. }) {
            self.turn.get_or_insert_default();
        }
        if is_new && let Some(turn) = &mut self.turn {
            turn.apply(&event);
        }
        match event {
            ChatEvent::Notice { problem } => {
                self.transcript.say(hermes_wording::warning("", &problem))
            }
            ChatEvent::Ended { ending, .. } => {
                self.turn.take_if(|_| is_new);
                self.transcript.end(&ending);
                self.transcript.say(self.chat.plan_hint(&ending));
                self.measure_context();
            }
            ChatEvent::Changed if is_new => self.status.refresh(&self.chat),
            ChatEvent::Saved { saved } if is_new => {
                self.transcript.add(saved);
                self.status.refresh(&self.chat);
            }
            _ => {}
        }
    }

    fn apply_other_chat_event(&mut self, session: &SessionId, event: ChatEvent) {
        if let ChatEvent::Saved { saved } = event
            && let Message::Note { note: Note::Background { prompt, .. } } = saved.message
        {
            let chat = chat_title(&self.chat.app, session);
            let task = hermes_wording::turns::task(&prompt);
            let words = format!("The chat \"{chat}\" has the report of {task}. Ctrl-O opens it.");
            self.transcript.say(lines(&words, DIM));
        }
    }
}
