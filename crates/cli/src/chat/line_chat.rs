//! The line chat: many turns, typed at a terminal or piped in a line at a time.

use hermes_protocol::{ChatEvent, Event, Message, Note, SendResult, SessionId};
use hermes_wording::questions;
use rustyline::error::ReadlineError;
use tokio::sync::mpsc::{Receiver, UnboundedReceiver};

use super::commands::{self, InputResult};
use super::conversation::{Conversation, chat_label};
use super::line_reader::LineReader;
use super::{introduction, messages, outcome_of, show};
use crate::text::{CAUTION, Line, line};
use crate::turn::{self, Streaming};
use crate::{Outcome, ask, form, interruptible, output, piped, prompts};

/// How many of its last messages a resumed chat shows.
const RESUME_PREVIEW_MESSAGES: usize = 4;

struct LineChat {
    chat: Conversation,
    /// Events from background tasks and other chats. They are read between turns.
    events: UnboundedReceiver<Event>,
    /// The text that the next prompt is filled with.
    draft: String,
}

pub async fn run(chat: Conversation) -> Outcome {
    let mut line_chat = LineChat { events: chat.app.subscribe(), chat, draft: String::new() };
    line_chat.chat.app.config.follow();
    line_chat.chat.app.servers.start_all();
    if prompts::available() { line_chat.typed().await } else { line_chat.piped().await }
}

impl LineChat {
    async fn typed(&mut self) -> Outcome {
        let app = self.chat.app.clone();
        self.greet()?;
        let mut reader = LineReader::new(&app)?;
        loop {
            output::remark(&self.chat.new_problems());
            output::remark(&self.updates());
            let folder = app.database.folder_of(&self.chat.target).unwrap_or_default();
            reader.prompt(&std::mem::take(&mut self.draft), folder);
            let typed = loop {
                tokio::select! {
                    biased;
                    typed = reader.typed() => break typed,
                    Some(event) = self.events.recv() => {
                        reader.print_above(&[self.updates_of(event), self.updates()].concat());
                    }
                }
            };
            output::remark(&self.chat.new_problems());
            match typed {
                Err(ReadlineError::Interrupted) => {}
                // Only an empty line shows waiting questions, so that a message is never taken as
                // an answer.
                Ok(text) if text.trim().is_empty() => {
                    for (session, question) in app.approvals.open_asks() {
                        ask::ask_from_other_chat(&app, &session, &question).await;
                    }
                }
                Ok(text) if !commands::is_quit(&text) => {
                    if let Err(failure) = self.submit(&text).await {
                        output::remark(&failure.lines());
                    }
                }
                Ok(_) | Err(ReadlineError::Eof) if self.may_leave() => return Ok(()),
                Ok(_) | Err(ReadlineError::Eof) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn piped(&mut self) -> Outcome {
        let app = self.chat.app.clone();
        let mut lines = piped::lines();
        output::remark(&introduction(&app, &self.chat.target));
        output::remark(&self.chat.new_problems());
        while let Some(text) = interruptible(self.piped_line(&mut lines)).await? {
            let text = text?;
            // Piped input arrives at once, so the servers may still be starting.
            interruptible(app.servers.ready_for(&text)).await?;
            output::remark(&self.chat.new_problems());
            if commands::is_quit(&text) {
                break;
            }
            if !text.trim().is_empty() {
                self.submit(&text).await?;
                output::remark(&self.chat.new_problems());
            }
            output::listing(&self.updates());
        }
        while !self.chat.tasks.is_empty()
            && let Some(event) = interruptible(self.events.recv()).await?
        {
            output::listing(&self.updates_of(event));
        }
        // A task saves its report after it has ended, and the shutdown waits for that.
        app.shutdown().await;
        output::listing(&self.updates());
        Ok(())
    }

    async fn piped_line<T>(&mut self, lines: &mut Receiver<T>) -> Option<T> {
        loop {
            tokio::select! {
                line = lines.recv() => return line,
                Some(event) = self.events.recv() => output::listing(&self.updates_of(event)),
            }
        }
    }

    fn greet(&self) -> Outcome {
        if let Some(session) = self.chat.target.session() {
            self.show_recent_messages(session)?;
        }
        let options = self.chat.options()?;
        let model = options.model.map(|choice| choice.model).unwrap_or_default();
        output::note(&format!("{model} in {}. /help lists the commands.", options.folder));
        output::remark(&introduction(&self.chat.app, &self.chat.target));
        Ok(())
    }

    fn show_recent_messages(&self, session: &SessionId) -> Outcome {
        let view = self.chat.app.chats.open(session)?;
        output::note(&format!("Continuing \"{}\".", view.session.title));
        let messages = view.page.messages.iter().map(|saved| &saved.message);
        let spoken: Vec<_> = messages.filter(|it| messages::is_spoken(it)).collect();
        for message in &spoken[spoken.len().saturating_sub(RESUME_PREVIEW_MESSAGES)..] {
            output::remark(&messages::message(message, output::width()));
            output::say("");
        }
        Ok(())
    }

    fn updates(&mut self) -> Vec<Line> {
        let events: Vec<_> = std::iter::from_fn(|| self.events.try_recv().ok()).collect();
        events.into_iter().flat_map(|event| self.updates_of(event)).collect()
    }

    fn updates_of(&mut self, event: Event) -> Vec<Line> {
        let Event::Chat { session, event, .. } = event else { return Vec::new() };
        self.chat.track_tasks(&session, &event);
        match *event {
            ChatEvent::Saved { saved } => match saved.message {
                Message::Note { note: note @ Note::Background { .. } } => {
                    messages::note(&note, output::width())
                }
                _ => Vec::new(),
            },
            ChatEvent::Asked { ask } if self.chat.app.approvals.is_open(ask.id) => {
                let asker = chat_label(&self.chat.app, &session);
                let words =
                    format!("A question from {asker} waits. Enter on an empty line shows it.");
                vec![line(&words, CAUTION)]
            }
            _ => Vec::new(),
        }
    }

    fn may_leave(&mut self) -> bool {
        output::remark(&self.updates());
        if self.chat.tasks.is_empty() {
            return true;
        }
        output::say(&questions::leaving_warning(self.chat.tasks.len()));
        prompts::confirm("Leave anyway?").unwrap_or(false)
    }

    async fn submit(&mut self, text: &str) -> Outcome {
        let app = self.chat.app.clone();
        let target = self.chat.target.clone();
        if prompts::available() && app.needs_confirming(text) {
            output::say(questions::RELOAD_COSTS);
            if !prompts::confirm(questions::RELOAD)? {
                return Ok(());
            }
        }
        let mut events = app.subscribe();
        let mut result = interruptible(commands::submit(&app, target.clone(), text)).await??;
        if let InputResult::Resume(Some(session)) = &result {
            self.chat.enter(session);
            return self.greet();
        }
        if let InputResult::Engine(sent) = &mut result {
            if let (SendResult::NeedsArguments { prompt }, true) = (&**sent, prompts::available()) {
                let values = form::fill_in(&prompt.fields)?;
                **sent = interruptible(app.turns.send_prompt(target, &prompt.command, &values))
                    .await??;
            }
            self.chat.follow(sent)?;
            match &**sent {
                SendResult::Started { session } => {
                    let ending =
                        turn::follow(&app, session, &mut events, Streaming::Everything, |_| {});
                    let ending = ending.await;
                    output::remark(&self.chat.plan_hint(&ending));
                    return outcome_of(ending);
                }
                SendResult::Undone { text, .. } => self.draft.clone_from(text),
                SendResult::NewChat { clear: true } if prompts::available() => {
                    let _ = console::Term::stderr().clear_screen();
                }
                _ => {}
            }
        }
        show(&app, &result)
    }
}
