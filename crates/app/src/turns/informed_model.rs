//! Keeps a turn's model informed of servers that start during the turn.

use std::sync::Arc;

use async_trait::async_trait;
use hermes_agent::{Chat, Toolbox};
use hermes_protocol::{
    ChatEvent, Ending, Model, ModelAttempt, ModelEvent, ModelRequest, Problem, Retry,
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::running_chat::{RunningChat, TurnModel};
use crate::toolbox::ChatTools;

/// A turn may begin with remembered tools. An answer that was given without a call, and rests on a
/// list that then turns out wrong, is saved as failed, so that the model can be asked again.
pub struct InformedModel<'a> {
    model: TurnModel,
    chat: Arc<RunningChat>,
    tools: &'a ChatTools,
    /// Writes the system prompt, with what is known of the servers by then.
    write_system: &'a (dyn Fn() -> String + Sync),
    /// It takes the place of the turn's own, once that is out of date.
    corrected_system: Mutex<Option<Arc<str>>>,
    has_dropped_answer: Mutex<bool>,
}

impl<'a> InformedModel<'a> {
    pub fn new(
        model: TurnModel,
        chat: Arc<RunningChat>,
        tools: &'a ChatTools,
        write_system: &'a (dyn Fn() -> String + Sync),
    ) -> Self {
        let (corrected_system, has_dropped_answer) = Default::default();
        Self { model, chat, tools, write_system, corrected_system, has_dropped_answer }
    }

    /// Whether the turn has ended only because its last answer was dropped.
    pub fn must_ask_again(&self) -> bool {
        std::mem::take(&mut self.has_dropped_answer.lock())
    }

    /// Tells the user, and the next request. Returns the first change of tools, if there is one.
    fn pass_on_corrections(&self) -> Option<Problem> {
        let problems = self.tools.take_corrections()?;
        *self.corrected_system.lock() = Some((self.write_system)().into());
        for problem in problems.iter().cloned() {
            self.chat.emit(ChatEvent::Notice { problem });
        }
        problems.into_iter().next()
    }
}

#[async_trait]
impl Model for InformedModel<'_> {
    async fn reply(
        &self,
        request: ModelRequest<'_>,
        on_event: &(dyn Fn(ModelEvent) + Send + Sync),
        cancel: &CancellationToken,
    ) -> ModelAttempt {
        self.tools.note_request();
        self.pass_on_corrections();
        let corrected = self.corrected_system.lock().clone();
        let system = corrected.as_deref().unwrap_or(request.system);
        let mut attempt =
            self.model.reply(ModelRequest { system, ..request }, on_event, cancel).await;
        let reply = &mut attempt.reply;
        let is_answer = reply.ending == Ending::Complete && reply.calls().next().is_none();
        // A model may know a tool from the user, or from its chat, before it is on the list.
        if is_answer || reply.calls().any(|call| self.tools.find(&call.name).is_none()) {
            cancel.run_until_cancelled(self.tools.confirm_remembered()).await;
        }
        if let Some(problem) = self.pass_on_corrections().filter(|_| is_answer) {
            reply.ending = Ending::Failed { problem };
            attempt.retry = Retry::No;
            *self.has_dropped_answer.lock() = true;
        }
        attempt
    }
}
