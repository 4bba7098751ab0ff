//! Takes one call through the gate: its questions, its place among the parallel ones, its booking.

use std::collections::HashMap;

use hermes_policy::{Approval, Assessment, CallFacts, Decision, Refusal, decide};
use hermes_protocol::{Answer, CallId, Charge, Invocation, MASK, PriceQuote, Question, ToolRef};
use serde_json::Value;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::chat::{Chat, Refund};
use crate::gate::Gate;
use crate::toolbox::Judged;

const MAX_PARALLEL: usize = 8;
/// Nobody reads a longer list before saying yes to all of it.
const MAX_SIMILAR: usize = 19;

/// What the calls of one reply share, or those of one script.
pub struct SharedLimits {
    /// Once this is cancelled, no more of the calls are sent.
    pub closed: CancellationToken,
    slots: Semaphore,
    /// Paid calls ask one at a time, so that each question shows the current total.
    paid_question: Mutex<()>,
    /// The calls that wait for an earlier one, and have not come to the gate yet.
    waiting: parking_lot::Mutex<Vec<Invocation>>,
    /// What the user has said of a call while answering an earlier one.
    answered_ahead: parking_lot::Mutex<HashMap<CallId, Answer>>,
}

pub enum Admission<'a> {
    Send(Admitted<'a>),
    Hold(Judged),
}

pub struct Admitted<'a> {
    pub _slot: SemaphorePermit<'a>,
    pub paid: Option<(Charge, Refund)>,
    pub judged: Judged,
    pub was_approved: bool,
}

struct Verdict {
    decision: Decision,
    quote: Option<PriceQuote>,
    paid: Option<(Charge, Refund)>,
}

impl SharedLimits {
    pub fn new(calls: Vec<Invocation>, closed: CancellationToken) -> Self {
        Self {
            closed,
            slots: Semaphore::new(MAX_PARALLEL),
            paid_question: Mutex::new(()),
            waiting: calls.into(),
            answered_ahead: Default::default(),
        }
    }

    pub fn add_waiting(&self, call: Invocation) {
        self.waiting.lock().push(call);
    }

    /// Shows the user the later calls of the same tool too, and keeps an answer that covers them.
    /// `question` is made from their arguments.
    async fn ask_with_similar(
        &self,
        chat: &dyn Chat,
        call: &Invocation,
        question: impl FnOnce(Vec<String>) -> Question,
    ) -> Option<Answer> {
        if let Some(answer) = self.answered_ahead.lock().remove(&call.id) {
            return Some(answer);
        }
        let (ids, arguments): (Vec<_>, Vec<_>) = (self.waiting.lock().iter())
            .filter(|it| it.tool == call.tool)
            .take(MAX_SIMILAR)
            .map(|it| (it.id.clone(), arguments_text(it)))
            .unzip();
        let answer = chat.ask(question(arguments)).await?;
        if let Answer::ForSimilar { .. } = answer {
            self.answered_ahead.lock().extend(ids.into_iter().map(|id| (id, answer.clone())));
        }
        Some(answer)
    }
}

/// What would be sent, which is not always what the model wrote.
pub fn arguments_text(call: &Invocation) -> String {
    Value::Object(call.arguments.clone()).to_string()
}

impl Gate<'_> {
    /// The decision is made again after every wait, so that it uses the policy and the totals of
    /// that moment. An error is what the model is told.
    pub(crate) async fn admit<'l>(
        &self,
        call: &Invocation,
        limits: &'l SharedLimits,
    ) -> Result<Admission<'l>, String> {
        limits.waiting.lock().retain(|it| it.id != call.id);
        let arguments = arguments_text(call);
        if arguments.contains(MASK) {
            return Err(Refusal::HoldsMask.for_model());
        }
        let mut approval = Approval::NotAsked;
        let mut question_lock = None;
        let judged = self.tools.judge(call, &self.context).await.map_err(|it| it.for_model())?;
        loop {
            let slot = limits.slots.acquire().await.expect("the semaphore is never closed");
            let Verdict { decision, quote, paid } =
                self.decide(&call.tool, &judged.assessment, &approval)?;
            let reason = match decision {
                Decision::Allow => {
                    let was_approved = matches!(approval, Approval::Given(_));
                    return Ok(Admission::Send(Admitted {
                        _slot: slot,
                        paid,
                        judged,
                        was_approved,
                    }));
                }
                Decision::Hold => return Ok(Admission::Hold(judged)),
                Decision::Deny(refusal) => return Err(refusal.for_model()),
                Decision::Ask(reason) => reason,
            };
            drop(slot);
            if quote.is_some() && question_lock.is_none() {
                question_lock = Some(limits.paid_question.lock().await);
                continue;
            }
            let question = |similar| Question::Approval {
                call_id: call.id.clone(),
                tool: call.tool.clone(),
                arguments: arguments.clone(),
                reason,
                quote: quote.clone().map(Box::new),
                concern: judged.assessment.concern.clone().map(Box::new),
                label: self.tools.label(&call.tool, &call.arguments).map(Box::new),
                similar,
            };
            // A price or a concern belongs to one call, so an answer to another never covers it.
            let answer = match quote.is_none() && judged.assessment.concern.is_none() {
                true => limits.ask_with_similar(&*self.chat, call, question).await,
                false => self.chat.ask(question(Vec::new())).await,
            };
            approval = match answer {
                Some(
                    Answer::AllowOnce
                    | Answer::AllowForChat
                    | Answer::AllowAlways
                    | Answer::ForSimilar { allows: true, .. },
                ) => Approval::Given(quote),
                Some(Answer::Deny { reason } | Answer::ForSimilar { reason, .. }) => {
                    Approval::Refused(Refusal::UserSaidNo {
                        reason: reason.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
                    })
                }
                Some(_) | None => Approval::Refused(Refusal::NotAnswered),
            };
        }
    }

    /// For a paid call, deciding and booking are one step.
    fn decide(
        &self,
        tool: &ToolRef,
        assessment: &Assessment,
        approval: &Approval,
    ) -> Result<Verdict, String> {
        let policy = self.tools.policy(tool);
        let standing = CallFacts {
            attendance: self.context.attendance,
            is_waived: self.chat.is_waived(tool),
            concern: assessment.concern.as_ref().map(|it| it.reason),
            is_held: assessment.is_held,
        };
        let mut quote = None;
        let mut paid = None;
        if let Some(tariff) = &policy.tariff {
            let charge = Charge { amount: tariff.price.high, unit: tariff.unit.clone() };
            let booked = self.chat.book_if(tool, &charge, &mut |used| {
                let quote = quote.insert(PriceQuote::new(tool.payee(), tariff, used));
                decide(&policy, Some(quote), standing, approval) == Decision::Allow
            });
            let unbooked = |problem| format!("Not run: its cost could not be booked: {problem}.");
            paid = booked.map_err(unbooked)?.map(|refund| (charge, refund));
        }
        Ok(Verdict { decision: decide(&policy, quote.as_ref(), standing, approval), quote, paid })
    }
}
