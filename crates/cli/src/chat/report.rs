//! What `--json` and `--stream-json` print.

use hermes_app::App;
use hermes_protocol::{
    ChatEvent, ChatTarget, Message, SessionId, ToolCall, ToolOutcome, ToolResult, Usage,
};
use serde_json::{Value, json};

use crate::{Failure, Outcome, output};

#[derive(Default)]
pub struct Report {
    /// The text of the last reply.
    pub answer: String,
    pub structured: Option<Value>,
    streams: bool,
    session: Option<SessionId>,
    calls: Vec<(ToolCall, Option<ToolResult>)>,
    /// What a continued chat had used before this run.
    earlier: Usage,
}

impl Report {
    pub fn new(streams: bool) -> Self {
        Self { streams, ..Self::default() }
    }

    pub fn begin(&mut self, app: &App, target: &ChatTarget) {
        self.session = target.session().cloned();
        self.earlier = self.usage_of_chat(app);
    }

    pub fn observe(&mut self, session: &SessionId, event: &ChatEvent) {
        self.session.get_or_insert_with(|| session.clone());
        if self.streams {
            output::json_line(&json!(event));
        }
        let ChatEvent::Saved { saved } = event else { return };
        match &saved.message {
            Message::Assistant(reply) => {
                self.answer = reply.text().trim_end().to_owned();
                self.calls.extend(reply.calls().map(|call| (call.clone(), None)));
            }
            Message::Tool(result) => {
                self.calls.extend(result.inner.iter().map(|inner| (inner.call.clone(), None)));
                let call = self.calls.iter_mut().rfind(|(call, _)| call.id == result.call_id);
                call.into_iter().for_each(|(_, slot)| *slot = Some(result.clone()));
            }
            Message::User { .. } | Message::Note { .. } => {}
        }
    }

    pub fn print(&self, app: &App, outcome: &Outcome) {
        let (now, before) = (self.usage_of_chat(app), self.earlier);
        let since = |count: fn(&Usage) -> u64| count(&now).saturating_sub(count(&before));
        let (status, error) = match outcome {
            Ok(()) => ("complete", None),
            Err(Failure::Interrupted) => ("stopped", None),
            Err(Failure::Problem(problem)) => ("failed", Some(problem.to_string())),
            Err(Failure::Plain(words)) => ("failed", Some(words.clone())),
        };
        let calls: Vec<_> =
            self.calls.iter().map(|(call, result)| row(call, result.as_ref())).collect();
        let is_denied = |row: &&Value| row["outcome"] == json!(ToolOutcome::Denied);
        output::json_line(&json!({
            "kind": "result",
            "session": self.session,
            "status": status,
            "error": error,
            "answer": self.answer,
            "structured": self.structured,
            "calls": calls,
            "denied": calls.iter().filter(is_denied).collect::<Vec<_>>(),
            "usage": {
                "input_tokens": since(|it| it.input_tokens),
                "output_tokens": since(|it| it.output_tokens),
                "cache_read_tokens": since(|it| it.cache_read_tokens),
                "cache_write_tokens": since(|it| it.cache_write_tokens),
                "reasoning_tokens": since(|it| it.reasoning_tokens),
            },
            "cost": now.cost.map(|it| it.less(before.cost.unwrap_or_default())),
        }));
    }

    /// With that of its sub-agents.
    fn usage_of_chat(&self, app: &App) -> Usage {
        let budget = self.session.as_ref().and_then(|it| app.budgets.of_chat(Some(it)).ok());
        budget.map(|it| it.usage).unwrap_or_default()
    }
}

fn row(call: &ToolCall, result: Option<&ToolResult>) -> Value {
    let tool = call.tool.as_ref();
    let mut row = json!({
        "name": call.name,
        "server": tool.filter(|it| !it.is_built_in()).map(|it| &it.server),
        "tool": tool.map(|it| &it.name),
        "arguments": serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments)),
        "outcome": result.map_or(ToolOutcome::Unknown, |it| it.outcome),
        "result": result.map(|it| &it.text),
        "charge": result.map(|it| &it.charge),
    });
    if call.is_script() {
        row["id"] = json!(call.id);
    }
    if let Some(inner) = result.and_then(|it| it.inner.as_ref()) {
        row["script"] = json!(inner.script);
    }
    row
}
