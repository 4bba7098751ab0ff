//! Runs the tool calls of one reply: side by side where that is safe, and each through the gate.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use futures::future::try_join_all;
use hermes_protocol::{
    Attendance, CallContext, Charge, ChatEvent, Ending, Message, Problem, Reply, RunningCall,
    SessionId, ToolCall, ToolOutcome, ToolOutput, ToolPolicy, ToolRef, ToolResult, Toolbox, Trust,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::admission::{Admitted, Lanes};
use crate::chat::{Chat, Refund};
use crate::line::Line;
use crate::{arguments, coercion};

/// The only way to a tool, for a turn and for the inspector alike.
pub struct Calls<'a> {
    pub chat: Arc<dyn Chat>,
    pub tools: &'a dyn Toolbox,
    pub attendance: Attendance,
    pub session: SessionId,
    pub folder: PathBuf,
    pub cancel: CancellationToken,
}

impl Calls<'_> {
    /// Each result is saved as it comes; they are returned in call order.
    pub async fn run_all(&self, reply: &Reply) -> Result<Vec<Message>, Problem> {
        let calls: Vec<&ToolCall> = reply.calls().collect();
        let policies: Vec<_> = calls
            .iter()
            .map(|call| call.tool.as_ref().map(|tool| (&tool.server, self.tools.policy(tool))))
            .collect();
        let finished: Vec<_> = calls.iter().map(|_| CancellationToken::new()).collect();
        let lanes = Lanes::new();
        let run = async |index: usize| {
            for earlier in 0..index {
                if let (Some((first_server, first)), Some((server, second))) =
                    (&policies[earlier], &policies[index])
                    && first_server == server
                    && !may_overlap(first, second)
                {
                    finished[earlier].cancelled().await;
                }
            }
            let is_cut_off = reply.ending == Ending::Truncated && index + 1 == calls.len();
            let result = self.run_one(calls[index], is_cut_off, &lanes).await;
            let saved = self.chat.save(Message::Tool(result));
            finished[index].cancel();
            saved
        };
        try_join_all((0..calls.len()).map(run)).await
    }

    async fn run_one(&self, call: &ToolCall, is_cut_off: bool, lanes: &Lanes) -> ToolResult {
        let unsent = |outcome, text: String| ToolResult::bare(call.id.clone(), outcome, text);
        let (tool, arguments) = match readable(call, is_cut_off, self.tools) {
            Ok(parts) => parts,
            Err(text) => return unsent(ToolOutcome::Failed, text),
        };
        match self.cancel.run_until_cancelled(self.admit(call, tool, &arguments, lanes)).await {
            Some(Ok(admitted)) => self.send(call, tool, arguments, admitted).await,
            Some(Err(text)) => unsent(ToolOutcome::Denied, text),
            None => unsent(ToolOutcome::Stopped, ToolOutput::stopped_unsent().text),
        }
    }

    async fn send(
        &self,
        call: &ToolCall,
        tool: &ToolRef,
        arguments: Map<String, Value>,
        Admitted { _slot, paid }: Admitted<'_>,
    ) -> ToolResult {
        // Stop may have come together with the yes.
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
        };
        self.chat.emit(ChatEvent::CallStarted { call: running.clone() });
        let line = Arc::new(Line {
            chat: self.chat.clone(),
            attendance: self.attendance,
            server: tool.server.clone(),
            call: Mutex::new(running),
        });
        let context = CallContext {
            id: call.id.clone(),
            session: self.session.clone(),
            folder: self.folder.clone(),
            cancel: self.cancel.clone(),
            caller: line.clone(),
            secrets: self.chat.secrets().await,
            confinement: None,
            was_approved: false,
        };
        let began = Instant::now();
        let mut output = self.tools.call(tool, arguments, &context).await;
        output.text = self.chat.secrets().await.redact(&output.text);
        let view = output.view.take();
        let (outcome, duration_ms) = (output.outcome, began.elapsed().as_millis().try_into().ok());
        let charge = settle(paid, output.was_sent);
        let (text, media) = self.chat.keep(output).await;
        let samples = line.call.lock().samples.clone();
        ToolResult {
            call_id: call.id.clone(),
            outcome,
            text,
            duration_ms,
            media,
            samples,
            charge,
            view,
            source: Default::default(),
        }
    }
}

fn readable<'c>(
    call: &'c ToolCall,
    is_cut_off: bool,
    tools: &dyn Toolbox,
) -> Result<(&'c ToolRef, Map<String, Value>), String> {
    if is_cut_off {
        return Err("Not run: your reply reached its token limit in the middle of this call. \
                        Send it again, shorter or in parts."
            .into());
    }
    let Some(tool) = &call.tool else {
        return Err(format!("Not run: no tool named {} is available.", call.name));
    };
    let mut arguments = arguments::parse(&call.arguments)?;
    if let Some(spec) = tools.spec(&call.name) {
        coercion::coerce(&mut arguments, &spec.input_schema);
    }
    Ok((tool, arguments))
}

/// What stays booked.
fn settle(paid: Option<(Charge, Refund)>, was_sent: bool) -> Option<Charge> {
    let (charge, refund) = paid?;
    (was_sent || !refund()).then_some(charge)
}

/// Whether two calls to one server may run at once.
fn may_overlap(first: &ToolPolicy, second: &ToolPolicy) -> bool {
    first.parallel || (first.trust == Trust::Full && first.read_only && second.read_only)
}
