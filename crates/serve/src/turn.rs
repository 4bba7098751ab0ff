//! A turn as a client sees it.

use hermes_app::{App, Masking};
use hermes_protocol::{
    Answer, AskId, ChatEvent, Ending, Event, Message, SessionId, ToolCall, ToolOutcome, TurnPhase,
};
use serde_json::{Value, json};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::client::{ToolError, ToolReply};
use crate::{messaging, questions};

/// Dropping it stops the turn.
pub struct ClientTurn {
    app: App,
    session: SessionId,
    events: UnboundedReceiver<Event>,
    _slot: OwnedSemaphorePermit,
    has_ended: bool,
    answer: String,
    calls: Vec<ToolCall>,
    /// What the user would have seen beside the answer.
    notices: Vec<String>,
}

pub enum Step {
    Progress(String),
    /// With the parameters of `elicitation/create`.
    Elicit(AskId, Value),
    /// The question waits no longer.
    Closed(AskId),
    Ended(Result<ToolReply, ToolError>),
}

impl ClientTurn {
    pub(super) fn new(
        app: App,
        session: SessionId,
        events: UnboundedReceiver<Event>,
        slot: OwnedSemaphorePermit,
    ) -> Self {
        let (answer, calls, notices) = Default::default();
        Self { app, session, events, _slot: slot, has_ended: false, answer, calls, notices }
    }

    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// Denies on the way what the client cannot or may not answer. Dropping the future loses
    /// nothing.
    pub async fn next(&mut self, can_elicit: bool) -> Step {
        loop {
            let event = match self.events.recv().await {
                Some(Event::Chat { session, event, .. }) if session == self.session => *event,
                Some(_) => continue,
                None => return self.end(Ending::Stopped),
            };
            if let Some(step) = self.step_for(event, can_elicit) {
                return step;
            }
        }
    }

    /// Takes the result of an elicitation, or `Null` for one that failed.
    pub fn answer(&self, ask: AskId, result: &Value) {
        let open = self.app.live.question(ask).filter(|(session, _)| *session == self.session);
        let Some((_, question)) = open else { return };
        if self.app.approvals.answer(ask, questions::answer_in(result, &question)).is_err() {
            self.app.live.answer(ask, Answer::NO);
        }
    }

    /// Returns when the chat is free again.
    pub async fn stop(mut self) {
        while !self.has_ended {
            self.app.turns.stop(&self.session);
            self.next(false).await;
        }
    }

    fn step_for(&mut self, event: ChatEvent, can_elicit: bool) -> Option<Step> {
        let mut progress = match event {
            ChatEvent::Ended { ending, .. } => return Some(self.end(ending)),
            ChatEvent::AskClosed { id } => return Some(Step::Closed(id)),
            ChatEvent::Asked { ask }
                if !can_elicit && messaging::may_allow(&self.app, &ask.question) =>
            {
                format!("Approval {} waits for permissions_respond", ask.id)
            }
            ChatEvent::Asked { ask } if self.app.approvals.is_open(ask.id) => {
                let elicitation = questions::elicitation_for(&ask.question, can_elicit);
                let asked = elicitation.map_err(|denial| self.app.live.answer(ask.id, denial));
                return asked.ok().map(|parameters| Step::Elicit(ask.id, parameters));
            }
            ChatEvent::Saved { saved } => {
                self.note(saved.message);
                return None;
            }
            ChatEvent::Notice { problem } => {
                self.notices.push(problem.to_string());
                return None;
            }
            ChatEvent::CallStarted { call } => {
                self.calls.extend(call.inner.map(|inner| inner.call));
                format!("Running {}", self.calls.iter().find(|it| it.id == call.call_id)?.name)
            }
            ChatEvent::CallChanged { call } => {
                let name = &self.calls.iter().find(|it| it.id == call.call_id)?.name;
                let progress = call.progress?;
                let total = progress.total.map(|total| format!("/{total}")).unwrap_or_default();
                format!("{name}: {}{total} {}", progress.done, progress.message)
            }
            ChatEvent::Phase { phase } => match phase {
                TurnPhase::Waiting { .. } => "Waiting for the model".to_owned(),
                TurnPhase::Replying => "Writing the answer".to_owned(),
                TurnPhase::Compressing => "Summarizing the chat".to_owned(),
                TurnPhase::Retrying { attempt, of, problem, .. } => {
                    format!("Retry {attempt} of {of}: {problem}")
                }
                _ => return None,
            },
            _ => return None,
        };
        self.app.redactor.mask(&mut progress);
        Some(Step::Progress(progress))
    }

    fn note(&mut self, message: Message) {
        match message {
            Message::Assistant(reply) => {
                (self.answer, self.calls) = (reply.text(), reply.calls().cloned().collect());
            }
            Message::Tool(result) if result.outcome == ToolOutcome::Denied => {
                let inner = result.inner.as_ref().map(|inner| &inner.call);
                let call = inner.or(self.calls.iter().find(|it| it.id == result.call_id));
                self.notices.extend(call.map(|call| format!("{}: {}", call.name, result.text)));
            }
            _ => {}
        }
    }

    fn end(&mut self, ending: Ending) -> Step {
        self.has_ended = true;
        let failed = |why: &str| Err(ToolError(format!("{why}\nsession_key: {}", self.session)));
        Step::Ended(match ending {
            Ending::Stopped => failed("The turn was stopped."),
            Ending::Failed { problem } => {
                failed(&ToolError::from(self.app.redactor.masked_problem(problem)).0)
            }
            Ending::Complete | Ending::Truncated => Ok(json!({
                "session_key": self.session,
                "answer": self.answer,
                "truncated": ending == Ending::Truncated,
                "notices": self.notices,
            })
            .into()),
        })
    }
}

impl Drop for ClientTurn {
    fn drop(&mut self) {
        if !self.has_ended {
            self.app.turns.stop(&self.session);
        }
    }
}
