//! Takes up a message that an earlier gateway had received, and had not answered when it ended.

use hermes_automation::ChatLinks;
use hermes_messaging::{InboundMessage, Text};
use hermes_protocol::{
    Message, MessageId, Problem, Role, SessionId, ToolOutcome, on_one_line, shortened, tr,
};
use hermes_store::Unanswered;

use super::formatting;
use super::handler::ChatHandler;

/// The message itself may be what ends the gateway.
const MAX_RESTARTS: u32 = 3;
const QUOTED_CHARACTERS: usize = 60;

enum Outcome {
    Settled,
    Resumed,
    /// Going on might repeat something that has had its effect.
    InDoubt,
}

impl ChatHandler {
    pub(super) async fn take_up(&mut self, left: Unanswered<InboundMessage>) {
        let Unanswered { id, message, session, saved_as, parts_sent, restarts } = left;
        self.location = message.location.clone();
        let outcome = match (session, saved_as) {
            _ if restarts > MAX_RESTARTS => Ok(Outcome::InDoubt),
            (Some(session), Some(saved_as)) => self.go_on(&session, saved_as, parts_sent).await,
            // A command may have run, and leaves no trace of that in the chat.
            (Some(_), None) if message.text.trim().starts_with('/') => Ok(Outcome::InDoubt),
            _ => return self.handle_message(id, message).await,
        };
        match outcome {
            Ok(Outcome::Resumed) => return,
            Ok(Outcome::Settled) => {}
            Ok(Outcome::InDoubt) => self.say(|| in_doubt(&message)).await,
            Err(problem) => self.say(|| formatting::problem(&problem)).await,
        }
        self.record(|store| store.forget_inbound(id));
    }

    /// Sends the answer to the chat's message `asked`, or has the model go on with it.
    async fn go_on(
        &mut self,
        session: &SessionId,
        asked: MessageId,
        parts_sent: u32,
    ) -> Result<Outcome, Problem> {
        let app = self.app().clone();
        let store = app.database.store()?;
        store.lock(session).and_then(|_lock| app.chats.repair(session))?;
        let end = store.read_backwards(session, None, |it| it.id > asked)?.messages;
        // A person may have undone it, or gone on in the window. What they wrote there is private.
        let Some((_, after)) = end.split_first().filter(|(first, _)| first.id == asked) else {
            return Ok(Outcome::Settled);
        };
        let next = after.iter().position(|it| it.message.role() == Role::User);
        let turn = &after[..next.unwrap_or(after.len())];
        let last = turn.iter().rfind(|it| !matches!(it.message, Message::Note { .. }));
        if let Some(last) = last
            && let Message::Assistant(reply) = &last.message
            && reply.calls().next().is_none()
        {
            self.deliver_answer(session, last.id, &reply.text(), parts_sent).await;
            self.say(|| formatting::ending(&reply.ending, 0)).await;
            return Ok(Outcome::Settled);
        }
        let is_in_doubt = turn.iter().any(|saved| {
            matches!(&saved.message, Message::Tool(it)
                if matches!(it.outcome, ToolOutcome::Stopped | ToolOutcome::Unknown))
        });
        if is_in_doubt {
            return Ok(Outcome::InDoubt);
        }
        if next.is_some() {
            return Ok(Outcome::Settled);
        }
        ChatLinks::new(&app).resume(session).await?;
        self.last_shown = self.last_shown.max(asked);
        self.own_sessions.insert(session.clone());
        self.running.insert(session.clone());
        Ok(Outcome::Resumed)
    }
}

fn in_doubt(message: &InboundMessage) -> Text {
    let message = shortened(&on_one_line(&message.text), QUOTED_CHARACTERS);
    Text::plain(&tr!(
        "The gateway ended while it was handling “{message}”, which may have had effects. Send it again if you still need it.",
        message
    ))
}
