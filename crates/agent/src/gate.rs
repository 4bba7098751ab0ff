//! The only way to a tool. The calls of one reply run side by side where that is safe.

use std::sync::Arc;

use futures::future::try_join_all;
use hermes_protocol::{
    CallView, Charge, ChatContext, ChatEvent, Ending, InnerCall, Invocation, Media, Message,
    Problem, Reply, RunningCall, ToolCall, ToolOutcome, ToolOutput, ToolPolicy, ToolResult, Trust,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::admission::{Admission, Admitted, SharedLimits};
use crate::caller::ChatCaller;
use crate::chat::{Chat, Refund};
use crate::toolbox::{ClearedCall, Toolbox};
use crate::{arguments, coercion, mistakes};

/// For a turn and for the inspector alike.
pub struct Gate<'a> {
    pub chat: Arc<dyn Chat>,
    pub tools: &'a dyn Toolbox,
    pub context: ChatContext,
    pub cancel: CancellationToken,
}

/// What has made a call.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The inspector, or a server's app.
    Alone,
    /// If the call is a script, the list gains the saved results of its calls.
    Reply(&'a Mutex<Vec<Message>>),
    Script(&'a InnerCall),
}

impl Gate<'_> {
    /// Makes one call, if the rules and the user let it. The result is not saved.
    pub async fn call(&self, call: Invocation) -> ToolResult {
        self.call_in(call, Origin::Alone, &SharedLimits::new(Vec::new(), self.cancel.clone())).await
    }

    /// Each result is saved as it comes; they are returned in call order, each script's after those of
    /// its own calls.
    pub async fn run_all(&self, reply: &Reply) -> Result<Vec<Message>, Problem> {
        let calls: Vec<&ToolCall> = reply.calls().collect();
        let policies: Vec<_> = calls
            .iter()
            .map(|call| {
                let tool = call.tool.as_ref()?;
                let mut policy = self.tools.policy(tool);
                policy.read_only |= calls.len() > 1 && self.tools.only_reads(call);
                Some((&tool.server, policy))
            })
            .collect();
        let finished: Vec<_> = calls.iter().map(|_| CancellationToken::new()).collect();
        let invocation_at = |index: usize| {
            let is_cut_off = reply.ending == Ending::Truncated && index + 1 == calls.len();
            invocation(calls[index], is_cut_off, self.tools)
        };
        let waits_for = |index: usize, earlier: usize| {
            // A script may call any tool, so it runs alone.
            calls[earlier].is_script()
                || calls[index].is_script()
                || matches!((&policies[earlier], &policies[index]), (Some((first_server, first)), Some((server, second)))
                if first_server == server && !may_overlap(first, second))
        };
        let waiting = (0..calls.len()).filter(|&index| (0..index).any(|it| waits_for(index, it)));
        let limits =
            SharedLimits::new(waiting.flat_map(invocation_at).collect(), self.cancel.clone());
        let run = async |index: usize| {
            for earlier in (0..index).filter(|&earlier| waits_for(index, earlier)) {
                finished[earlier].cancelled().await;
            }
            let inner_results = Mutex::new(Vec::new());
            let result = match invocation_at(index) {
                Ok(call) => self.call_in(call, Origin::Reply(&inner_results), &limits).await,
                Err(text) => ToolResult::bare(calls[index].id.clone(), ToolOutcome::Failed, text),
            };
            let saved = self.chat.save(Message::Tool(result));
            finished[index].cancel();
            saved.map(|saved| inner_results.into_inner().into_iter().chain([saved]))
        };
        Ok(try_join_all((0..calls.len()).map(run)).await?.into_iter().flatten().collect())
    }

    pub(crate) async fn call_in(
        &self,
        call: Invocation,
        origin: Origin<'_>,
        limits: &SharedLimits,
    ) -> ToolResult {
        let id = call.id.clone();
        let (outcome, text) =
            match limits.closed.run_until_cancelled(self.admit(&call, limits)).await {
                Some(Ok(Admission::Send(admitted))) => {
                    return self.send(call, origin, admitted).await;
                }
                Some(Ok(Admission::Hold(judged))) => {
                    (ToolOutcome::Denied, self.tools.hold(call, &self.context, judged))
                }
                Some(Err(text)) => (ToolOutcome::Denied, text),
                None if self.cancel.is_cancelled() => {
                    (ToolOutcome::Stopped, ToolOutput::stopped_unsent().text)
                }
                None => (ToolOutcome::Stopped, "Not run: the script had ended.".to_owned()),
            };
        ToolResult::bare(id, outcome, text)
    }

    async fn send(
        &self,
        call: Invocation,
        origin: Origin<'_>,
        admitted: Admitted<'_>,
    ) -> ToolResult {
        let Admitted { _slot, paid, judged, was_approved } = admitted;
        // The user may have pressed Stop just as they approved the call.
        if self.cancel.is_cancelled() {
            let ToolOutput { outcome, text, .. } = ToolOutput::stopped_unsent();
            return ToolResult {
                charge: settle(paid, false),
                ..ToolResult::bare(call.id.clone(), outcome, text)
            };
        }
        let running = RunningCall {
            call_id: call.id.clone(),
            started_at: Timestamp::now().as_millisecond(),
            progress: None,
            samples: Vec::new(),
            view: None,
            inner: if let Origin::Script(inner) = origin {
                Some(Box::new(inner.clone()))
            } else {
                None
            },
        };
        self.chat.emit(ChatEvent::CallStarted { call: running.clone() });
        let caller = Arc::new(ChatCaller {
            chat: self.chat.clone(),
            attendance: self.context.attendance,
            server: call.tool.server.clone(),
            call: Mutex::new(running),
            sampled_bytes: 0.into(),
        });
        let cleared = ClearedCall {
            chat: &self.context,
            judged: &judged,
            was_approved,
            cancel: self.cancel.clone(),
            caller: caller.clone(),
        };
        let call_id = call.id.clone();
        let began = Instant::now();
        let mut output = match origin {
            Origin::Reply(inner_results) if call.tool.is_script() => {
                self.run_script(call, inner_results).await
            }
            _ => self.tools.call(call, cleared).await,
        };
        let mut view = output.view.take();
        let outcome = output.outcome;
        let duration_ms = began.elapsed().as_millis().try_into().ok();
        let charge = settle(paid, output.was_sent);
        let (text, media) = match origin {
            Origin::Script(_) => {
                // A script's hundred calls must not open a hundred apps.
                view.take_if(|it| matches!(it, CallView::App { .. }));
                self.keep_whole(output).await
            }
            Origin::Alone | Origin::Reply(_) => self.chat.keep(output).await,
        };
        let samples = caller.call.lock().samples.clone();
        let source = judged.assessment.source;
        ToolResult {
            call_id,
            outcome,
            text,
            duration_ms,
            media,
            samples,
            charge,
            view,
            source,
            inner: None,
        }
    }

    /// As [`Chat::keep`], but the text is not shortened, and is the structured result if there is one.
    /// The toolbox has masked both.
    async fn keep_whole(&self, mut output: ToolOutput) -> (String, Vec<Media>) {
        let text = std::mem::take(&mut output.text);
        let structured = output.structured.take().filter(|_| output.outcome == ToolOutcome::Done);
        let (files, media) = self.chat.keep(output).await;
        let whole = match structured {
            Some(structured) => structured.to_string(),
            None if text.is_empty() || files.is_empty() => text + &files,
            None => format!("{text}\n{files}"),
        };
        (whole, media)
    }
}

/// Names the tool behind a call, which for a `tool_call` is the one that it stands for.
pub fn identify(call: &mut ToolCall, tools: &dyn Toolbox) {
    if let Some(real) = tools.call_within(call) {
        call.as_written = Some(Box::new(call.reword(real)));
    }
    call.tool = tools.find(&call.name);
    if let (Some(tool), Ok(arguments)) = (&call.tool, arguments::parse(&call.arguments)) {
        call.label = tools.label(tool, &arguments).map(Box::new);
    }
}

pub fn invocation(
    call: &ToolCall,
    is_cut_off: bool,
    tools: &dyn Toolbox,
) -> Result<Invocation, String> {
    if is_cut_off {
        return Err("Not run: your reply reached its token limit in the middle of this call. \
                        Send it again, shorter or in parts."
            .into());
    }
    let Some(tool) = &call.tool else {
        return Err(mistakes::unknown_tool(&call.name, &tools.names()));
    };
    let mut arguments = arguments::parse(&call.arguments)?;
    if let Some(spec) = tools.spec(&call.name) {
        coercion::coerce(&mut arguments, &spec.input_schema);
    }
    Ok(Invocation { id: call.id.clone(), tool: tool.clone(), arguments })
}

/// Refunds a call that was never sent, and returns the charge that remains.
fn settle(paid: Option<(Charge, Refund)>, was_sent: bool) -> Option<Charge> {
    let (charge, refund) = paid?;
    (was_sent || !refund()).then_some(charge)
}

/// Whether two calls to one server may run at once.
pub fn may_overlap(first: &ToolPolicy, second: &ToolPolicy) -> bool {
    first.parallel || (first.trust == Trust::Full && first.read_only && second.read_only)
}
