//! A chat of many turns, typed at a terminal or piped in a line at a time.

use hermes_protocol::{ChatEvent, Event, Message, Note, Role, Sent, SessionId};
use tokio::sync::mpsc::{Receiver, UnboundedReceiver};

use super::commands::{self, Taken};
use super::conversation::{Conversation, asker};
use super::line_reader::{LineReader, Typed};
use super::{outcome_of, show};
use crate::text::{CAUTION, Line, line};
use crate::turn::{self, Streaming};
use crate::wording::{self, asks};
use crate::{Outcome, ask, form, interruptible, output, piped, prompts};

/// A chat that is resumed shows so many of its last messages.
const RECALLED_MESSAGES: usize = 4;

struct Classic {
    chat: Conversation,
    /// For what happens beside the turns. It is read between them.
    events: UnboundedReceiver<Event>,
    /// What the next prompt starts with.
    draft: String,
}

pub async fn run(chat: Conversation) -> Outcome {
    let mut classic = Classic { events: chat.app.subscribe(), chat, draft: String::new() };
    classic.chat.app.follow_config();
    classic.chat.app.start_servers();
    if prompts::available() { classic.typed().await } else { classic.piped().await }
}

impl Classic {
    async fn typed(&mut self) -> Outcome {
        let app = self.chat.app.clone();
        self.greet()?;
        let mut reader = LineReader::new(&app)?;
        loop {
            output::remark(&self.chat.new_problems());
            output::remark(&self.news());
            let folder = app.folder_of(&self.chat.target).unwrap_or_default();
            reader.prompt(&std::mem::take(&mut self.draft), folder);
            let typed = loop {
                tokio::select! {
                    biased;
                    typed = reader.typed() => break typed?,
                    Some(event) = self.events.recv() => {
                        reader.print_above(&[self.news_of(event), self.news()].concat());
                    }
                }
            };
            output::remark(&self.chat.new_problems());
            match typed {
                Typed::Dropped => {}
                // Only an empty line leads to them, so a message never lands in a question.
                Typed::Text(text) if text.trim().is_empty() => {
                    for (session, question) in app.open_asks() {
                        ask::put_for_another(&app, &session, &question).await;
                    }
                }
                Typed::Text(text) if !commands::is_quit(&text) => {
                    if let Err(failure) = self.take(&text).await {
                        output::remark(&wording::failure(&failure));
                    }
                }
                Typed::Text(_) | Typed::End if self.may_leave() => return Ok(()),
                Typed::Text(_) | Typed::End => {}
            }
        }
    }

    async fn piped(&mut self) -> Outcome {
        let (app, mut lines) = (self.chat.app.clone(), piped::lines());
        output::remark(&self.chat.new_problems());
        while let Some(text) = interruptible(self.piped_line(&mut lines)).await? {
            let text = text.map_err(|error| crate::Failure::Plain(error.to_string()))?;
            // A script gives the servers none of the time that typing does.
            interruptible(app.servers_settled()).await?;
            output::remark(&self.chat.new_problems());
            if commands::is_quit(&text) {
                break;
            }
            if !text.trim().is_empty() {
                self.take(&text).await?;
            }
            output::listing(&self.news());
        }
        while !self.chat.tasks.is_empty()
            && let Some(event) = interruptible(self.events.recv()).await?
        {
            output::listing(&self.news_of(event));
        }
        // A task reports after it has ended, and this waits for that.
        app.shutdown().await;
        output::listing(&self.news());
        Ok(())
    }

    async fn piped_line<T>(&mut self, lines: &mut Receiver<T>) -> Option<T> {
        loop {
            tokio::select! {
                line = lines.recv() => return line,
                Some(event) = self.events.recv() => output::listing(&self.news_of(event)),
            }
        }
    }

    fn greet(&self) -> Outcome {
        if let Some(session) = self.chat.target.session() {
            self.recall(session)?;
        }
        let options = self.chat.options()?;
        let model = options.model.map(|choice| choice.model).unwrap_or_default();
        output::note(&format!("{model} in {}. /help lists the commands.", options.folder));
        Ok(())
    }

    fn recall(&self, session: &SessionId) -> Outcome {
        let view = self.chat.app.open_chat(session)?;
        output::note(&format!("Continuing \"{}\".", view.session.title));
        let messages = view.page.messages.iter().map(|saved| &saved.message);
        let said: Vec<_> =
            messages.filter(|it| it.role() != Role::Tool && !it.text().is_empty()).collect();
        for message in &said[said.len().saturating_sub(RECALLED_MESSAGES)..] {
            output::remark(&wording::messages::message(message, output::width()));
            output::say("");
        }
        Ok(())
    }

    fn news(&mut self) -> Vec<Line> {
        let events: Vec<_> = std::iter::from_fn(|| self.events.try_recv().ok()).collect();
        events.into_iter().flat_map(|event| self.news_of(event)).collect()
    }

    fn news_of(&mut self, event: Event) -> Vec<Line> {
        let Event::Chat { session, event, .. } = event else { return Vec::new() };
        self.chat.notice(&session, &event);
        match *event {
            ChatEvent::Saved { saved } => match saved.message {
                Message::Note { note: note @ Note::Background { .. } } => {
                    wording::messages::note(&note, output::width())
                }
                _ => Vec::new(),
            },
            ChatEvent::Asked { ask } if self.chat.app.is_open(ask.id) => {
                let asker = asker(&self.chat.app, &session);
                let words =
                    format!("A question from {asker} waits. Enter on an empty line shows it.");
                vec![line(&words, CAUTION)]
            }
            _ => Vec::new(),
        }
    }

    fn may_leave(&mut self) -> bool {
        output::remark(&self.news());
        if self.chat.tasks.is_empty() {
            return true;
        }
        output::say(&asks::unfinished(self.chat.tasks.len()));
        prompts::confirm("Leave anyway?").unwrap_or(false)
    }

    async fn take(&mut self, text: &str) -> Outcome {
        let (app, target) = (self.chat.app.clone(), self.chat.target.clone());
        if prompts::available() && commands::needs_confirming(&app, text) {
            output::say(asks::RELOAD_COSTS);
            if !prompts::confirm(asks::RELOAD)? {
                return Ok(());
            }
        }
        let mut events = app.subscribe();
        let mut taken = interruptible(commands::take(&app, target.clone(), text)).await??;
        if let Taken::Sent(sent) = &mut taken {
            if let (Sent::NeedsArguments { prompt }, true) = (&**sent, prompts::available()) {
                let values = form::fill_in(&prompt.fields)?;
                **sent = interruptible(app.send_prompt(target, &prompt.command, &values)).await??;
            }
            self.chat.follow(sent)?;
            match &**sent {
                Sent::Started { session } => {
                    let ending = turn::follow(&app, session, &mut events, Streaming::Everything);
                    let ending = ending.await;
                    output::remark(&self.chat.plan_hint(&ending));
                    return outcome_of(ending);
                }
                Sent::Undone { text, .. } | Sent::UndoneWithChanges { text, .. } => {
                    self.draft.clone_from(text)
                }
                Sent::NewChat { clear: true } if prompts::available() => {
                    let _ = console::Term::stderr().clear_screen();
                }
                _ => {}
            }
        }
        show(&app, &taken)
    }
}
