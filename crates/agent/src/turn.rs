use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use hermes_protocol::{
    Block, CallId, ChatEvent, Compression, Effort, Ending, Message, Model, ModelAttempt,
    ModelEvent, ModelRequest, Problem, Reply, Retry, Role, TurnPhase, Usage,
};
use jiff::Timestamp;
use parking_lot::Mutex;

use crate::compression::{Compressor, DEFAULT_WINDOW, Trigger};
use crate::context::{context_of, from_hermes, is_sent};
use crate::gate::{Gate, identify};
use crate::repeats::{Repeats, STOPPED_AT, TOLD_AT};
use crate::{mistakes, size};

/// A provider that asks for a longer wait gets no retry; the user decides.
const MAX_WAIT: Duration = Duration::from_secs(120);

/// How often one turn shrinks its context because the provider has refused it as too long.
const MAX_REFUSALS: u32 = 3;
/// How often in a row a model is told that its reply was empty, or held a call as text.
const MAX_CORRECTIONS: u32 = 2;
/// The rest of the window is for the reply.
const MAX_CONTEXT_SHARE: f64 = 0.85;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Requests to the model in one turn, retries not counted.
    pub requests: u32,
    /// Further attempts after each failed request.
    pub retries: u32,
    /// The model's context size, if it is known.
    pub window: Option<u64>,
    pub compression: Compression,
}

/// What a turn learns about its context on the way.
struct ContextBudget {
    window: Option<u64>,
    refusals: u32,
    /// Whether a summary has failed. It is then not tried, and paid for, before each further
    /// request.
    has_failed: bool,
}

pub struct Turn<'a> {
    pub gate: Gate<'a>,
    pub model: &'a dyn Model,
    pub system: &'a str,
    pub effort: Option<Effort>,
    pub limits: Limits,
}

impl Turn<'_> {
    /// Goes on from `transcript` until the model stops calling tools, or the user steers. The
    /// ending is also that of the last saved reply, unless saving is what failed.
    pub async fn run(&self, transcript: Vec<Message>) -> Ending {
        self.converse(transcript).await.unwrap_or_else(|problem| Ending::Failed { problem })
    }

    /// `/compress`. It saves nothing but the summary.
    pub async fn compress(&self, transcript: &[Message]) -> Ending {
        let compressor = self.compressor(self.limits.window.unwrap_or(DEFAULT_WINDOW));
        match self
            .gate
            .cancel
            .run_until_cancelled(compressor.compress(transcript, Trigger::Demanded))
            .await
        {
            Some(Ok(_)) => Ending::Complete,
            Some(Err(problem)) => Ending::Failed { problem },
            None => Ending::Stopped,
        }
    }

    /// `transcript` gains each message that is saved, since a summary counts those before it.
    async fn converse(&self, mut transcript: Vec<Message>) -> Result<Ending, Problem> {
        let mut budget =
            ContextBudget { window: self.limits.window, refusals: 0, has_failed: false };
        let mut repeats = Repeats::default();
        let mut warning = None;
        for _ in 0..self.limits.requests {
            let mut reply =
                self.fitting_reply(&mut transcript, &mut budget, warning.take()).await?;
            self.identify_calls(&mut reply, &transcript);
            let saved = self.gate.chat.save(Message::Assistant(reply))?;
            let Message::Assistant(reply) = &saved else { unreachable!("saving keeps the role") };
            if reply.calls().next().is_none() {
                return Ok(reply.ending.clone());
            }
            self.enter(TurnPhase::CallingTools);
            let results = self.gate.run_all(reply).await?;
            if self.gate.cancel.is_cancelled() {
                return self.end_with(Ending::Stopped);
            }
            // The message begins a turn of its own, which has these results before it.
            if self.gate.chat.is_steered() {
                return Ok(Ending::Complete);
            }
            let own_results = results.iter().filter_map(|message| match message {
                Message::Tool(result) if result.inner.is_none() => Some(result),
                _ => None,
            });
            match repeats.count(reply.calls().zip(own_results)) {
                Some((tool, times @ STOPPED_AT..)) => {
                    let problem = Problem::CallRepeated { tool: tool.to_owned(), times };
                    return self.end_with(Ending::Failed { problem });
                }
                Some((tool, times @ TOLD_AT..)) => {
                    warning = Some(from_hermes(&format!(
                        "you have called {tool} {times} times in the same way, with the same result. \
                         Do something else, or say what is in the way. To poll, wait between calls."
                    )));
                }
                _ => {}
            }
            transcript.push(saved);
            transcript.extend(results);
            for (path, text) in self.gate.tools.instructions_met() {
                let note =
                    Message::Note { note: hermes_protocol::Note::Instructions { path, text } };
                if !crate::context::unsummarized(&transcript).1.contains(&&note) {
                    transcript.push(self.gate.chat.save(note)?);
                }
            }
            self.gate.cancel.run_until_cancelled(self.gate.tools.renew()).await;
        }
        let problem = Problem::IterationLimit { limit: self.limits.requests };
        self.end_with(Ending::Failed { problem })
    }

    /// Compresses before the request if that is due, and after it if the provider says so. A
    /// `warning` goes with this request alone.
    async fn fitting_reply(
        &self,
        transcript: &mut Vec<Message>,
        budget: &mut ContextBudget,
        warning: Option<Message>,
    ) -> Result<Reply, Problem> {
        if let Some(problem) = self.oversized_message(transcript) {
            return Ok(Reply::bare(Ending::Failed { problem }));
        }
        let mut context = self.fitted_context(transcript, budget, Trigger::Full).await;
        loop {
            let reply = self.reply_to(&context, warning.as_slice(), transcript).await?;
            let is_too_long =
                matches!(reply.ending, Ending::Failed { problem: Problem::ContextExceeded { .. } });
            if !is_too_long || !self.limits.compression.enabled || budget.refusals == MAX_REFUSALS {
                return Ok(reply);
            }
            // The refusal shows that the real window is smaller than this request.
            let refused = self.fixed_tokens() + size::of_messages(&context);
            budget.window = Some(budget.window.unwrap_or(u64::MAX).min(refused * 3 / 4));
            budget.refusals += 1;
            let smaller = self.fitted_context(transcript, budget, Trigger::Demanded).await;
            if smaller == context && !self.gate.cancel.is_cancelled() {
                return Ok(reply);
            }
            context = smaller;
        }
    }

    /// No summary can make room for such a message, and some providers would silently cut it. Our
    /// guess is high, so the provider decides where it is close.
    fn oversized_message(&self, transcript: &[Message]) -> Option<Problem> {
        let window = self.limits.window.filter(|_| self.limits.compression.enabled)?;
        let last = transcript.iter().rfind(|message| is_sent(message))?;
        let is_oversized = last.role() == Role::User && size::of_message(last) > window * 3 / 2;
        is_oversized.then_some(Problem::MessageExceedsWindow { window })
    }

    async fn fitted_context(
        &self,
        transcript: &mut Vec<Message>,
        budget: &mut ContextBudget,
        trigger: Trigger,
    ) -> Vec<Message> {
        let mut context = context_of(transcript);
        let Some(window) = budget.window.filter(|_| self.limits.compression.enabled) else {
            return context;
        };
        let compressor = self.compressor(window);
        if !budget.has_failed
            && (trigger == Trigger::Demanded || compressor.is_due(transcript, &context))
        {
            match self
                .gate
                .cancel
                .run_until_cancelled(compressor.compress(transcript, trigger))
                .await
            {
                Some(Ok(summary)) => {
                    transcript.push(summary);
                    context = context_of(transcript);
                }
                Some(Err(Problem::NothingToCompress)) | None => {}
                Some(Err(problem)) => {
                    budget.has_failed = true;
                    self.gate.chat.emit(ChatEvent::Notice { problem });
                }
            }
        }
        // If the fixed part alone fills the window, shortening cannot help, so the provider
        // decides.
        if let Some(left) =
            ((window as f64 * MAX_CONTEXT_SHARE) as u64).checked_sub(compressor.fixed_tokens)
        {
            size::shorten_results(&mut context, left);
        }
        context
    }

    fn compressor(&self, window: u64) -> Compressor<'_> {
        Compressor {
            chat: &*self.gate.chat,
            settings: self.limits.compression,
            window,
            fixed_tokens: self.fixed_tokens(),
        }
    }

    fn fixed_tokens(&self) -> u64 {
        size::of_fixed_part(self.system, &self.gate.tools.specs())
    }

    /// Only the request is repeated, never a tool call: a failed reply holds none.
    async fn reply_to(
        &self,
        context: &[Message],
        warning: &[Message],
        transcript: &mut Vec<Message>,
    ) -> Result<Reply, Problem> {
        let mut messages = Cow::Borrowed(context);
        warning.iter().for_each(|it| messages.to_mut().push(it.clone()));
        let (mut retries, mut corrections) = (0, 0);
        loop {
            let ModelAttempt { mut reply, retry } = self.attempt(&messages).await;
            if let Some((problem, correction)) =
                mistakes::in_reply(&reply, &self.gate.tools.names())
            {
                let as_written = Message::Assistant(reply.clone());
                reply.ending = Ending::Failed { problem: problem.clone() };
                if corrections == MAX_CORRECTIONS {
                    return Ok(reply);
                }
                corrections += 1;
                messages.to_mut().extend([as_written, from_hermes(&correction)]);
                transcript.push(self.gate.chat.save(Message::Assistant(reply))?);
                let at = Timestamp::now().as_millisecond();
                self.enter(TurnPhase::Retrying {
                    attempt: corrections,
                    of: MAX_CORRECTIONS,
                    at,
                    problem,
                });
                continue;
            }
            let wait = wait_before(retry, retries).filter(|_| retries < self.limits.retries);
            let (Ending::Failed { problem }, Some(wait)) = (reply.ending.clone(), wait) else {
                return Ok(reply);
            };
            if !reply.blocks.is_empty() || reply.usage != Usage::default() {
                transcript.push(self.gate.chat.save(Message::Assistant(reply))?);
            }
            retries += 1;
            let at = Timestamp::now().as_millisecond() + wait.as_millis() as i64;
            self.enter(TurnPhase::Retrying {
                attempt: retries,
                of: self.limits.retries,
                at,
                problem,
            });
            if self.gate.cancel.run_until_cancelled(tokio::time::sleep(wait)).await.is_none() {
                return Ok(Reply::bare(Ending::Stopped));
            }
        }
    }

    async fn attempt(&self, messages: &[Message]) -> ModelAttempt {
        let pictures = self.gate.chat.pictures(messages).await;
        self.enter(TurnPhase::Waiting { since: Timestamp::now().as_millisecond() });
        let request = ModelRequest {
            system: self.system,
            messages,
            tools: &self.gate.tools.specs(),
            pictures: &pictures,
            effort: self.effort,
            max_output_tokens: None,
        };
        let reached = Mutex::new(None);
        let reach = |phase: TurnPhase| {
            if reached.lock().replace(phase.clone()).as_ref() != Some(&phase) {
                self.enter(phase);
            }
        };
        let on_event = |event: ModelEvent| match event {
            ModelEvent::Text(text) => {
                reach(TurnPhase::Replying);
                self.gate.chat.emit(ChatEvent::Text { text });
            }
            ModelEvent::Reasoning(text) => {
                reach(TurnPhase::Replying);
                self.gate.chat.emit(ChatEvent::Reasoning { text });
            }
            ModelEvent::CallBegun => reach(TurnPhase::WritingCall),
            ModelEvent::Notice(problem) => self.gate.chat.emit(ChatEvent::Notice { problem }),
        };
        self.model.reply(request, &on_event, &self.gate.cancel).await
    }

    /// Names the tool behind each call, and renames ids that the provider has used before.
    fn identify_calls(&self, reply: &mut Reply, earlier: &[Message]) {
        let mut taken: HashSet<CallId> = earlier
            .iter()
            .filter_map(|message| match message {
                Message::Tool(result) => Some(result.call_id.clone()),
                _ => None,
            })
            .collect();
        for block in &mut reply.blocks {
            let Block::ToolCall(call) = block else { continue };
            identify(call, self.gate.tools);
            while call.id.0.is_empty() || !taken.insert(call.id.clone()) {
                call.id = CallId(format!("call_{:016x}", fastrand::u64(..)));
            }
        }
    }

    fn end_with(&self, ending: Ending) -> Result<Ending, Problem> {
        self.gate.chat.save(Message::Assistant(Reply::bare(ending.clone())))?;
        Ok(ending)
    }

    fn enter(&self, phase: TurnPhase) {
        self.gate.chat.emit(ChatEvent::Phase { phase });
    }
}

/// `None` if the request is not to be repeated.
pub fn wait_before(retry: Retry, retries_made: u32) -> Option<Duration> {
    match retry {
        Retry::No => None,
        Retry::After(wait) => (wait <= MAX_WAIT).then_some(wait),
        Retry::WithBackoff => {
            let seconds = f64::from(1 << retries_made.min(5));
            Some(Duration::from_secs_f64(seconds * (0.75 + fastrand::f64() / 2.0)))
        }
    }
}
