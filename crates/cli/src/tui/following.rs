//! Keeping the screen in step with the engine.

use hermes_protocol::{ChatEvent, Event, Message, Note, SessionId};

use super::Tui;
use super::transcript::Transcript;
use crate::text::{DIM, lines};
use crate::{output, wording};

impl Tui {
    /// Shows the chat that the conversation is in, from its start.
    pub(super) fn open(&mut self) {
        (self.transcript, self.turn) = Default::default();
        match self.chat.target.session().map(|session| self.chat.app.open_chat(session)) {
            Some(Ok(view)) => {
                (self.transcript, self.turn) = (Transcript::of(view.page), view.turn);
                (self.seq, self.status.context_length) = (view.seq, view.context_length);
            }
            Some(Err(problem)) => self.transcript.say(wording::error(&problem)),
            None => {}
        }
        self.status.refresh(&self.chat);
        // Whose question it is may read differently from here.
        self.strip.take_if(|strip| strip.ask().is_some());
        self.sync_strip();
    }

    pub(super) fn measure_context(&mut self) {
        let view = self.chat.target.session().and_then(|it| self.chat.app.open_chat(it).ok());
        self.status.context_length = view.and_then(|view| view.context_length);
    }

    pub(super) fn take_event(&mut self, event: Event) {
        match event {
            Event::Chat { session, seq, event } => {
                self.chat.notice(&session, &event);
                match self.chat.target.session() == Some(&session) {
                    true => self.take_own(*event, seq),
                    false => self.take_anothers(&session, *event),
                }
            }
            Event::SetupsChanged => self.sync_strip(),
            Event::ChatsChanged => {
                self.sync_strip();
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

    fn take_own(&mut self, event: ChatEvent, seq: u64) {
        let is_new = seq > self.seq;
        match (event, &mut self.turn) {
            // An opened chat covers all events up to its number, but has no trace of these two.
            (ChatEvent::Notice { problem }, _) => {
                self.transcript.say(wording::warning("", &problem))
            }
            (ChatEvent::Ended { ending, unsent }, turn) => {
                turn.take_if(|_| is_new);
                self.transcript.end(&ending);
                self.transcript.say(self.chat.plan_hint(&ending));
                if !unsent.is_empty() {
                    self.composer.give_back(&unsent.join("\n"));
                }
                self.measure_context();
            }
            _ if !is_new => {}
            (ChatEvent::Phase { phase }, turn) => turn.get_or_insert_default().phase = phase,
            (ChatEvent::Changed, _) => self.status.refresh(&self.chat),
            (ChatEvent::Saved { saved }, turn) => {
                match (&saved.message, turn) {
                    (Message::Assistant(_), Some(it)) => {
                        (it.text, it.reasoning) = Default::default()
                    }
                    (Message::Tool(result), Some(turn)) => {
                        turn.running.retain(|call| call.call_id != result.call_id);
                    }
                    _ => {}
                }
                self.transcript.add(saved);
                self.status.refresh(&self.chat);
            }
            (ChatEvent::Text { text }, Some(turn)) => turn.text.push_str(&text),
            (ChatEvent::Reasoning { text }, Some(turn)) => turn.reasoning.push_str(&text),
            (ChatEvent::Queued { queued }, Some(turn)) => turn.queued = queued,
            (ChatEvent::CallStarted { call } | ChatEvent::CallChanged { call }, Some(turn)) => {
                match turn.running.iter_mut().find(|it| it.call_id == call.call_id) {
                    Some(running) => *running = call,
                    None => turn.running.push(call),
                }
            }
            _ => {}
        }
    }

    fn take_anothers(&mut self, session: &SessionId, event: ChatEvent) {
        match event {
            ChatEvent::Saved { saved } => {
                if let Message::Note { note: Note::Background { prompt, .. } } = saved.message {
                    let chat =
                        self.chat.app.session(session).map(|it| it.title).unwrap_or_default();
                    let (chat, task) =
                        (output::one_line(&chat, 40), wording::messages::task(&prompt));
                    let words =
                        format!("The chat \"{chat}\" has the report of {task}. Ctrl-O opens it.");
                    self.transcript.say(lines(&words, DIM));
                }
            }
            ChatEvent::Ended { unsent, .. } if !unsent.is_empty() => {
                self.composer.give_back(&unsent.join("\n"));
            }
            _ => {}
        }
    }
}
