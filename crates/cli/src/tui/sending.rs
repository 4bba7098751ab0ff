//! Sending what was typed, and following where it leads.

use hermes_protocol::Sent;

use super::panel::Action;
use super::questions::Strip;
use super::transcript::Transcript;
use super::{Pending, Tui, draw};
use crate::Outcome;
use crate::chat::commands::{self, Taken};
use crate::text::Line;
use crate::wording::{self, asks};

impl Tui {
    /// One line at a time, since each may change the chat that the next is for.
    pub(super) fn send_next(&mut self) {
        while self.pending.is_none()
            && self.strip.as_ref().is_none_or(|strip| strip.ask().is_some())
            && let Some(text) = self.outbox.pop_front()
        {
            if commands::is_quit(&text) {
                self.leave();
            } else if commands::needs_confirming(&self.chat.app, &text) {
                let yes = ("Reload", Action::Send(text));
                self.strip = Some(Strip::confirmation(asks::RELOAD, asks::RELOAD_COSTS, yes));
            } else {
                self.send(text);
            }
        }
    }

    pub(super) fn send(&mut self, text: String) {
        let (app, target) = (self.chat.app.clone(), self.chat.target.clone());
        self.begin(text.clone(), async move { commands::take(&app, target, &text).await });
    }

    pub(super) fn begin(
        &mut self,
        text: String,
        work: impl Future<Output = Outcome<Taken>> + 'static,
    ) {
        self.pending = Some(Pending { text, work: Box::pin(work) });
    }

    pub(super) fn finish(&mut self, outcome: Outcome<Taken>) {
        let text = self.pending.take().map(|pending| pending.text).unwrap_or_default();
        let said = outcome.and_then(|taken| match taken {
            Taken::Sent(sent) => self.follow(*sent),
            Taken::Listing(lines) | Taken::Remark(lines) => Ok(lines),
        });
        self.transcript.say(said.unwrap_or_else(|failure| {
            self.composer.give_back(&text);
            wording::failure(&failure)
        }));
        self.status.refresh(&self.chat);
    }

    fn follow(&mut self, sent: Sent) -> Outcome<Vec<Line>> {
        let before = self.chat.target.session().cloned();
        self.chat.follow(&sent)?;
        let now = self.chat.target.session().cloned();
        let mut said = wording::sent::sent(&self.chat.app, &sent);
        if before.is_none() && now.is_some() {
            let passed_on = self.status.yolo.remove(&None);
            self.status.yolo.extend(passed_on.map(|is_on| (now.clone(), is_on)));
        }
        if before != now {
            self.open();
        }
        match sent {
            Sent::NewChat { .. } => {
                self.transcript = Transcript::default();
                said.clear();
            }
            // The transcript has it as a note.
            Sent::RolledBack { .. } => said.clear(),
            Sent::Undone { text, .. } | Sent::UndoneWithChanges { text, .. } => {
                self.open();
                self.composer.give_back(&text);
            }
            Sent::Model { changed: true, .. } => self.measure_context(),
            Sent::NeedsArguments { prompt } => self.strip = Some(Strip::prompt(prompt)),
            Sent::Yolo { on } => drop(self.status.yolo.insert(now, on)),
            Sent::Help => {
                said.extend([Line::default()].into_iter().chain(draw::key_lines().skip(1)))
            }
            _ => {}
        }
        Ok(said)
    }

    pub(super) fn leave(&mut self) {
        match self.chat.tasks.len() {
            0 => self.is_leaving = true,
            tasks => {
                let (text, yes) = (asks::unfinished(tasks), ("Leave", Action::Quit));
                self.strip = Some(Strip::confirmation("Leave anyway?", &text, yes));
            }
        }
    }
}
