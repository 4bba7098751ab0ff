//! The only way to a model: each request is reserved against the limits, sent, and booked.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hermes_agent::Chat;
use hermes_protocol::{
    Answer, Attendance, Block, Ending, LogError, Model, ModelAttempt, ModelEvent, ModelRequest,
    Problem, Question, Reply, Retry,
};
use parking_lot::Mutex;
use scopeguard::ScopeGuard;
use tokio_util::sync::CancellationToken;

use super::{ChatKind, RunningChat};
use crate::budgets::Reservation;
use crate::models::ReadyModel;

/// The request that is waited for may be another process's.
const MARGIN_POLL_INTERVAL: Duration = Duration::from_millis(100);

type OnEvent<'a> = &'a (dyn Fn(ModelEvent) + Send + Sync);

/// A turn's model, and those of `fallback_providers` behind it.
pub struct TurnModel {
    chat: Arc<RunningChat>,
    own: Arc<ReadyModel>,
    /// The model that answers now, and how many fallbacks have been taken to get to it.
    current: Mutex<(Arc<ReadyModel>, usize)>,
}

impl RunningChat {
    /// A limit that keeps it from being sent is the reply's ending.
    pub(super) async fn request(
        &self,
        model: &ReadyModel,
        request: ModelRequest<'_>,
        on_event: OnEvent<'_>,
        cancel: &CancellationToken,
    ) -> ModelAttempt {
        let ending = match cancel.run_until_cancelled(self.reserve(model, &request)).await {
            Some(Ok(reserved)) => {
                return self.send(&reserved, model, request, on_event, cancel).await;
            }
            Some(Err(problem)) => Ending::Failed { problem },
            None => Ending::Stopped,
        };
        ModelAttempt { reply: Reply::bare(ending), retry: Retry::No }
    }

    /// Asks the user if a limit is in the way.
    pub(super) async fn reserve(
        &self,
        model: &ReadyModel,
        request: &ModelRequest<'_>,
    ) -> Result<Reservation, Problem> {
        let tokens = hermes_agent::request_tokens(request);
        let reserve = |is_allowed| async move {
            let budgets = &self.services.budgets;
            loop {
                match budgets.reserve(&self.session, model, (*request, tokens), is_allowed)? {
                    Some(reservation) => return Ok::<_, Problem>(reservation),
                    None => tokio::time::sleep(MARGIN_POLL_INTERVAL).await,
                }
            }
        };
        let problem = match reserve(false).await {
            Err(problem) if problem.is_model_limit() => problem,
            outcome => return outcome,
        };
        let can_ask = !matches!(self.kind, ChatKind::Aside)
            && self.services.contexts.attendance_of(&self.session) == Attendance::Attended;
        let question = Question::ModelLimit { problem: problem.clone() };
        match can_ask && self.ask(question).await == Some(Answer::AllowOnce) {
            true => reserve(true).await,
            false => Err(problem),
        }
    }

    pub(super) async fn send(
        &self,
        reservation: &Reservation,
        model: &ReadyModel,
        request: ModelRequest<'_>,
        on_event: OnEvent<'_>,
        cancel: &CancellationToken,
    ) -> ModelAttempt {
        let settle = |reply: &mut Reply| {
            let settled = self.services.budgets.settle(reservation, model, reply);
            settled.log_error("book the cost of a request");
        };
        // A time limit or Stop may drop this future, and the provider still bills the prompt.
        let if_dropped = scopeguard::guard((), |()| settle(&mut Reply::bare(Ending::Stopped)));
        let cap = reservation.cap.as_ref();
        let max_output_tokens = cap.map(|it| it.0).or(request.max_output_tokens);
        let request = ModelRequest { max_output_tokens, ..request };
        let mut attempt = model.client.reply(request, on_event, cancel).await;
        ScopeGuard::into_inner(if_dropped);
        let reply = &mut attempt.reply;
        settle(reply);
        // After a call that was cut off the turn goes on, and its next request meets the limit.
        if let Some((_, limit)) = cap
            && reply.ending == Ending::Truncated
            && reply.calls().next().is_none()
        {
            reply.blocks.retain(|block| !matches!(block, Block::Opaque(_)));
            reply.ending = Ending::Failed { problem: limit.clone() };
        }
        attempt
    }
}

impl TurnModel {
    pub(crate) fn new(chat: Arc<RunningChat>, own: Arc<ReadyModel>) -> Self {
        Self { chat, current: Mutex::new((own.clone(), 0)), own }
    }
}

#[async_trait]
impl Model for TurnModel {
    async fn reply(
        &self,
        request: ModelRequest<'_>,
        on_event: &(dyn Fn(ModelEvent) + Send + Sync),
        cancel: &CancellationToken,
    ) -> ModelAttempt {
        let services = &self.chat.services;
        let mut first_failure = None;
        loop {
            let (model, taken) = self.current.lock().clone();
            let attempt = self.chat.request(&model, request, on_event, cancel).await;
            if taken > 0 {
                services.models.remember_facts(&model);
            }
            let has_failed = matches!(attempt.reply.ending, Ending::Failed { .. })
                && attempt.reply.blocks.is_empty();
            // A fallback that is set up wrongly must not make an outage worse.
            if !(has_failed && (first_failure.is_some() || is_outage(&attempt.reply.ending))) {
                return attempt;
            }
            let failure = first_failure.get_or_insert(attempt);
            let Some((endpoint, name)) =
                services.config.current().fallbacks().into_iter().nth(taken)
            else {
                // All are down, so a retry begins with the chat's own again.
                *self.current.lock() = (self.own.clone(), 0);
                return failure.clone();
            };
            services.redactor.learn(endpoint.api_key.clone());
            let fallback = format!("{name} ({})", endpoint.provider);
            on_event(ModelEvent::Notice(Problem::FellBack {
                provider: model.client.choice().provider,
                fallback,
            }));
            let next = services.models.ready(endpoint, &name).await;
            *self.current.lock() = (Arc::new(next), taken + 1);
        }
    }
}

/// Whether the provider could not answer at all, for a reason that is not the request's.
fn is_outage(ending: &Ending) -> bool {
    let Ending::Failed { problem } = ending else { return false };
    matches!(
        problem,
        Problem::Unreachable { .. }
            | Problem::RateLimited { .. }
            | Problem::OutOfCredit { .. }
            | Problem::ModelSilent { .. }
            | Problem::StreamCut { .. }
            | Problem::ModelFailed { status: Some(408 | 500..), .. }
    )
}
