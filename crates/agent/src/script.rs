//! Takes the calls of a `run_script` through the gate. Each is saved as a result of its own, which
//! no model is sent.

use std::collections::{HashMap, VecDeque};

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use hermes_protocol::{
    CallId, InnerCall, Invocation, Message, Problem, Redact, ScriptInput, Source, ToolCall,
    ToolOutcome, ToolOutput, ToolPolicy, ToolResult, arguments_as, without_invisible_in_result,
    without_lone_surrogates,
};
use hermes_script::{Call, Script, Step};
use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::admission::{SharedLimits, arguments_text};
use crate::gate::{Gate, Origin, identify, invocation, may_overlap};
use crate::repeats::{Repeats, STOPPED_AT};
use crate::size::head_and_tail;

/// What the chat keeps of a result, for the user to look at. The script gets all of it.
const SAVED_BYTES: usize = 4000;
/// More is kept of a web result, since the addresses in it may be opened without a question.
const SAVED_WEB_BYTES: usize = 100_000;

/// A call that a script has made, before it comes to the gate.
struct Queued {
    number: u32,
    /// Calls that the script makes without waiting in between share this, as those of a reply do.
    round: u32,
    inner: InnerCall,
    invocation: Result<Invocation, String>,
    /// The earlier calls that it must not overlap.
    after: Vec<CancellationToken>,
    finished: DropGuard,
}

struct Finished {
    number: u32,
    round: u32,
    /// As it was saved.
    result: ToolResult,
    whole_text: String,
    /// Dropping it lets the calls go on that wait for this one.
    finished: DropGuard,
}

/// The unfinished calls of each server, in the order in which the script has made them.
type Order = HashMap<String, Vec<(ToolPolicy, CancellationToken)>>;

/// Holds a script to the rule against repeated calls.
#[derive(Default)]
struct Rounds {
    repeats: Repeats,
    /// The size of each unfinished round, and its results so far.
    open: HashMap<u32, (usize, Vec<ToolResult>)>,
}

impl Gate<'_> {
    /// `saved` gains the result of each of the script's calls. The future is boxed because the gate
    /// calls itself through it.
    pub(crate) fn run_script<'a>(
        &'a self,
        call: Invocation,
        saved: &'a Mutex<Vec<Message>>,
    ) -> BoxFuture<'a, ToolOutput> {
        Box::pin(async move {
            let code = match arguments_as(&call.arguments) {
                Ok(ScriptInput { code }) => code,
                Err(why) => return ToolOutput { was_sent: false, ..ToolOutput::failed(why) },
            };
            let mut script = Script::start(code, self.tools.names(), self.chat.script_limits());
            let mut results = Vec::new();
            let ending = self.serve_script(&mut script, &call.id, &mut results).await;
            let (outcome, last_words) = match ending {
                Ok(()) => (ToolOutcome::Done, String::new()),
                Err(words) if self.cancel.is_cancelled() => (ToolOutcome::Stopped, words),
                Err(words) => (ToolOutcome::Failed, words),
            };
            let is_flawless = outcome == ToolOutcome::Done
                && results.iter().all(|it| it.outcome == ToolOutcome::Done);
            let tally = if is_flawless { String::new() } else { tally(&results) };
            let parts = [last_words, script.output(), tally];
            let mut text = Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("\n");
            if text.is_empty() {
                text = "(The script printed and returned nothing.)".to_owned();
            }
            saved.lock().extend(results.into_iter().map(Message::Tool));
            // A script can decode what a result held in a form that was not recognized.
            ToolOutput::text(
                outcome,
                self.chat.result_mask().redact(&without_invisible_in_result(&text)),
            )
        })
    }

    /// Returns once no call is under way. An error says why the script has not run to its end.
    async fn serve_script(
        &self,
        script: &mut Script,
        id: &CallId,
        results: &mut Vec<ToolResult>,
    ) -> Result<(), String> {
        let limits = SharedLimits::new(Vec::new(), self.cancel.child_token());
        let mut order = Order::new();
        let mut rounds = Rounds::default();
        let mut running = FuturesUnordered::new();
        // A call stays unfinished until the script has seen its result, so that an error which
        // ends the script also keeps the next call from being sent.
        let mut unseen = VecDeque::new();
        let ending = loop {
            tokio::select! {
                biased;
                () = self.cancel.cancelled() => break Err("The user stopped the script.".to_owned()),
                step = script.next() => {
                    let calls = match step {
                        Step::Waiting(calls) => calls,
                        Step::Ended(ending) => break ending.map_err(|it| it.to_string()),
                    };
                    unseen.pop_front();
                    let Some(round) = calls.first().map(|it| it.number) else { continue };
                    rounds.open.insert(round, (calls.len(), Vec::new()));
                    let secrets = self.chat.result_mask();
                    for call in calls {
                        let queued = self.queue(masked(call, &*secrets), id, round, &mut order, &limits);
                        running.push(self.run_inner(queued, &limits));
                    }
                }
                Some(finished) = running.next() => match finished {
                    Ok(Some(Finished { number, round, result, whole_text, finished })) => {
                        unseen.push_back(finished);
                        results.push(result.clone());
                        let is_done = result.outcome == ToolOutcome::Done;
                        if let Err(words) = rounds.add(round, result) {
                            break Err(words);
                        }
                        script.answer(number, if is_done { Ok(whole_text) } else { Err(whole_text) });
                    }
                    Ok(None) => {}
                    Err(problem) => break Err(format!("The script was stopped: {problem}.")),
                },
            }
        };
        // A call that has been sent is waited for, so that the chat records what it has done.
        script.stop();
        limits.closed.cancel();
        drop(unseen);
        while let Some(finished) = running.next().await {
            results.extend(finished.ok().flatten().map(|it| it.result));
        }
        ending
    }

    fn queue(
        &self,
        Call { number, name, arguments }: Call,
        script: &CallId,
        round: u32,
        order: &mut Order,
        limits: &SharedLimits,
    ) -> Queued {
        let mut call = ToolCall {
            id: CallId(format!("{script}.{number}")),
            name,
            arguments,
            tool: None,
            opaque: None,
            as_written: None,
            label: None,
        };
        identify(&mut call, self.tools);
        call.as_written = None;
        let invocation = invocation(&call, false, self.tools);
        let finished = CancellationToken::new();
        let mut after = Vec::new();
        if let Ok(invocation) = &invocation {
            // The rules on outgoing data look for addresses in this text, so none may hide in escapes.
            call.arguments = arguments_text(invocation);
            let mut policy = self.tools.policy(&invocation.tool);
            policy.read_only |= self.tools.only_reads(&call);
            let earlier = order.entry(invocation.tool.server.clone()).or_default();
            earlier.retain(|(_, finished)| !finished.is_cancelled());
            let blocking = earlier.iter().filter(|(first, _)| !may_overlap(first, &policy));
            after.extend(blocking.map(|(_, finished)| finished.clone()));
            earlier.push((policy, finished.clone()));
            if !after.is_empty() {
                limits.add_waiting(invocation.clone());
            }
        }
        let inner = InnerCall { script: script.clone(), call };
        Queued { number, round, inner, invocation, after, finished: finished.drop_guard() }
    }

    /// `None` for a call that was still waiting when the script ended.
    async fn run_inner(
        &self,
        Queued { number, round, inner, invocation, after, finished }: Queued,
        limits: &SharedLimits,
    ) -> Result<Option<Finished>, Problem> {
        for earlier in after {
            earlier.cancelled().await;
        }
        let mut result = match invocation {
            _ if limits.closed.is_cancelled() => return Ok(None),
            Ok(call) => self.call_in(call, Origin::Script(&inner), limits).await,
            Err(text) => ToolResult::bare(inner.call.id.clone(), ToolOutcome::Failed, text),
        };
        let kept = if result.source == Source::Web { SAVED_WEB_BYTES } else { SAVED_BYTES };
        let whole_text = std::mem::take(&mut result.text);
        result.text = head_and_tail(&whole_text, kept);
        result.inner = Some(Box::new(inner));
        // It is on disk before the script has it, so the next call is judged knowing where it is from.
        let Message::Tool(result) = self.chat.save(Message::Tool(result))? else {
            unreachable!("saving keeps the role")
        };
        Ok(Some(Finished { number, round, result, whole_text, finished }))
    }
}

/// A script can decode a secret of the project too, and none may be sent or saved.
fn masked(Call { number, name, arguments }: Call, secrets: &dyn Redact) -> Call {
    let arguments = secrets.redact(&without_lone_surrogates(&arguments));
    Call { number, name: secrets.redact(&name), arguments }
}

impl Rounds {
    fn add(&mut self, round: u32, result: ToolResult) -> Result<(), String> {
        let Some((size, results)) = self.open.get_mut(&round) else { return Ok(()) };
        results.push(result);
        if results.len() < *size {
            return Ok(());
        }
        let results = self.open.remove(&round).unwrap_or_default().1;
        let pairs = results.iter().filter_map(|it| Some((&it.inner.as_ref()?.call, it)));
        match self.repeats.count(pairs) {
            Some((tool, times @ STOPPED_AT..)) => Err(format!(
                "The script was stopped: it called {tool} {times} times in the same way, with the \
                 same result. Keep a result in a variable to use it again."
            )),
            _ => Ok(()),
        }
    }
}

/// Tells the model how far a script has come, without any of its results. Empty if it made no call.
pub fn tally<'a>(results: impl IntoIterator<Item = &'a ToolResult>) -> String {
    let mut counts: Vec<((&str, &str), usize)> = Vec::new();
    for result in results {
        let Some(InnerCall { call, .. }) = result.inner.as_deref() else { continue };
        let name = if call.tool.is_some() { call.name.as_str() } else { "unknown tools" };
        let outcome = match result.outcome {
            ToolOutcome::Done => "done",
            ToolOutcome::Denied => "refused",
            ToolOutcome::Failed => "failed",
            ToolOutcome::Stopped | ToolOutcome::Unknown => "stopped",
        };
        match counts.iter_mut().find(|(key, _)| *key == (name, outcome)) {
            Some((_, count)) => *count += 1,
            None => counts.push(((name, outcome), 1)),
        }
    }
    let words = counts.iter().map(|((name, outcome), count)| format!("{name}: {count} {outcome}"));
    match Vec::from_iter(words).join("; ") {
        words if words.is_empty() => words,
        words => format!("[The script's calls: {words}.]"),
    }
}
