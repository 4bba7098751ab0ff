//! Takes one call through the gate: its questions, its place among the parallel ones, its booking.

use hermes_protocol::{Answer, AskReason, Charge, Place, Question, Quote, ToolCall, ToolRef};
use serde_json::{Map, Value};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use crate::calls::Calls;
use crate::chat::Refund;
use crate::gate::{Approval, Decision, Refusal, Standing, decide};

const MAX_PARALLEL: usize = 8;

/// What the calls of one reply share.
pub struct Lanes {
    slots: Semaphore,
    /// Paid calls ask one at a time, so that each question has the total that is true.
    paid_question: Mutex<()>,
}

pub struct Admitted<'a> {
    pub _slot: SemaphorePermit<'a>,
    pub paid: Option<(Charge, Refund)>,
}

enum Verdict {
    Send(Option<(Charge, Refund)>),
    Ask(AskReason, Option<Quote>),
}

impl Lanes {
    pub fn new() -> Self {
        Self { slots: Semaphore::new(MAX_PARALLEL), paid_question: Mutex::new(()) }
    }
}

impl Calls<'_> {
    /// The gate speaks last, after every wait, so that it goes by the policy and the totals of that
    /// moment. An error is what the model is told.
    pub(crate) async fn admit<'l>(
        &self,
        call: &ToolCall,
        tool: &ToolRef,
        arguments: &Map<String, Value>,
        lanes: &'l Lanes,
    ) -> Result<Admitted<'l>, String> {
        let (mut approval, mut has_the_floor) = (Approval::NotAsked, None);
        let secrets = &self.chat.secrets().await;
        let place = Place { session: &self.session, folder: &self.folder, secrets };
        let concern = self.tools.concern(tool, arguments, place).await.map(Box::new);
        loop {
            let slot = lanes.slots.acquire().await.expect("the semaphore is never closed");
            let (reason, quote) =
                match self.judge(tool, concern.as_ref().map(|it| it.reason), &approval)? {
                    Verdict::Send(paid) => return Ok(Admitted { _slot: slot, paid }),
                    Verdict::Ask(reason, quote) => (reason, quote),
                };
            drop(slot);
            if quote.is_some() && has_the_floor.is_none() {
                has_the_floor = Some(lanes.paid_question.lock().await);
                continue;
            }
            let question = Question::Approval {
                call_id: call.id.clone(),
                tool: tool.clone(),
                // What would be sent, which is not always what the model wrote.
                arguments: Value::Object(arguments.clone()).to_string(),
                reason,
                quote: quote.clone().map(Box::new),
                concern: concern.clone(),
            };
            approval = match self.chat.ask(question).await {
                Some(Answer::AllowOnce | Answer::AllowForChat | Answer::AllowAlways) => {
                    Approval::Given(quote)
                }
                Some(Answer::Deny { reason }) => Approval::Refused(Refusal::UserSaidNo {
                    reason: reason.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
                }),
                Some(_) | None => Approval::Refused(Refusal::NotAnswered),
            };
        }
    }

    /// For a paid call, deciding and booking are one step.
    fn judge(
        &self,
        tool: &ToolRef,
        concern: Option<AskReason>,
        approval: &Approval,
    ) -> Result<Verdict, String> {
        let policy = self.tools.policy(tool);
        let standing =
            Standing { attendance: self.attendance, is_waived: self.chat.is_waived(tool), concern };
        let (mut quote, mut paid) = (None, None);
        if let Some(tariff) = &policy.tariff {
            let charge = Charge { amount: tariff.price.high, unit: tariff.unit.clone() };
            let booked = self.chat.book_if(tool, &charge, &mut |used| {
                let quote = quote.insert(Quote::new(&tool.server, tariff, used));
                decide(&policy, Some(quote), standing, approval) == Decision::Allow
            });
            let unbooked = |problem| format!("Not run: its cost could not be booked: {problem}.");
            paid = booked.map_err(unbooked)?.map(|refund| (charge, refund));
        }
        match decide(&policy, quote.as_ref(), standing, approval) {
            Decision::Allow => Ok(Verdict::Send(paid)),
            Decision::Ask(reason) => Ok(Verdict::Ask(reason, quote)),
            Decision::Deny(refusal) => Err(refusal.for_model()),
        }
    }
}
