use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::{
    Answer, Blob, CallId, CallView, Confinement, Field, FieldValues, Message, Permission, Problem,
    Question, RUN_SCRIPT, Redact, Reply, SessionId, ToolOutcome, ToolPricing,
};

/// A tool as its server names it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct ToolRef {
    pub server: String,
    pub name: String,
}

/// What the calls of Hermes' own tools are booked under, in place of a server's name.
pub const BUILT_IN_PAYEE: &str = "Built-in tools";

impl ToolRef {
    /// The name that its calls are booked under.
    pub fn payee(&self) -> &str {
        if self.is_built_in() { BUILT_IN_PAYEE } else { &self.server }
    }

    /// One of Hermes' own tools. They have the empty name for a server.
    pub fn built_in(name: &str) -> Self {
        Self { server: String::new(), name: name.to_owned() }
    }

    pub fn is_built_in(&self) -> bool {
        self.server.is_empty()
    }

    pub fn is_script(&self) -> bool {
        self.is_built_in() && self.name == RUN_SCRIPT
    }
}

/// A tool as the model sees it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToolSpec {
    /// Letters, digits and `_`; 64 characters at most.
    pub name: String,
    pub description: String,
    /// A JSON Schema for an object.
    pub input_schema: Value,
}

impl ToolSpec {
    pub fn estimated_tokens(&self) -> u64 {
        crate::tool_tokens(&self.name, &self.description, &self.input_schema.to_string())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    #[default]
    Full,
    Untrusted,
}

/// The current settings of one tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolPolicy {
    pub permission: Permission,
    pub trust: Trust,
    /// The server claims this, and nothing checks it.
    pub read_only: bool,
    /// The server has `supports_parallel_tool_calls`.
    pub parallel: bool,
    /// `None` for a free tool.
    pub tariff: Option<ToolPricing>,
}

impl ToolPolicy {
    /// The policy of a free tool that has no other settings.
    pub fn of(permission: Permission) -> Self {
        Self { permission, trust: Trust::Full, read_only: false, parallel: false, tariff: None }
    }
}

/// One call of one tool.
#[derive(Debug, Clone, PartialEq)]
pub struct Invocation {
    pub id: CallId,
    pub tool: ToolRef,
    pub arguments: Map<String, Value>,
}

/// Who makes a call, and how to stop it.
#[derive(Clone)]
pub struct CallContext {
    pub id: CallId,
    pub session: SessionId,
    pub folder: PathBuf,
    pub cancel: CancellationToken,
    pub caller: Arc<dyn Caller>,
    pub secrets: Arc<dyn Redact>,
    /// The sandbox that the gate chose for a command. With `None` it has the user's rights.
    pub confinement: Option<Confinement>,
    /// Whether the user saw this call and approved it.
    pub was_approved: bool,
    /// The paths that the gate checked. A tool stops if its path now resolves to another one.
    pub judged_paths: Vec<String>,
}

/// Lets a running call reach the chat that made it. By default nothing is shown or answered.
#[async_trait]
pub trait Caller: Send + Sync {
    /// The call of `run_script` that has made this one.
    fn script(&self) -> Option<CallId> {
        None
    }

    /// Whether a script reads the result, which then need not be short enough for a model.
    fn is_script(&self) -> bool {
        self.script().is_some()
    }

    fn progress(&self, _progress: Progress) {}

    /// Replaces what the running call shows.
    fn show(&self, _view: CallView) {}

    /// `None` if nobody is there.
    async fn ask(&self, _question: Question) -> Option<Answer> {
        None
    }

    /// The server goes on with this call as a task, which `how` tells a model to wait for.
    fn can_resume(&self, _how: &str) {}

    /// Shows the user a problem that does not fail the call.
    fn notice(&self, _problem: Problem) {}

    /// Valid values, or `None` if the person declines or nobody is there.
    async fn form(&self, _message: String, _fields: Vec<Field>) -> Option<FieldValues> {
        None
    }

    /// Asks the chat's model on the server's behalf.
    async fn sample(&self, _request: SampleRequest) -> Result<Reply, String> {
        Err("no turn is running".to_owned())
    }
}

/// The caller of a call that is made outside a turn.
pub struct Nobody;

impl Caller for Nobody {}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SampleRequest {
    pub system: String,
    pub messages: Vec<Message>,
    /// Pictures that came with the messages.
    pub blobs: Vec<Blob>,
    pub tools: Vec<ToolSpec>,
    pub max_tokens: u64,
    /// `sampling.model`, in place of the chat's.
    pub model: Option<String>,
    /// `sampling.allowed_models`; empty allows any.
    pub allowed_models: Vec<String>,
}

impl SampleRequest {
    /// In bytes, without its pictures, whose cost does not go by their size.
    pub fn size(&self) -> usize {
        let tools = self.tools.iter().map(|tool| tool.estimated_tokens() as usize * 4);
        let messages = serde_json::to_string(&self.messages).unwrap_or_default();
        self.system.len() + messages.len() + tools.sum::<usize>()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolOutput {
    pub outcome: ToolOutcome,
    pub text: String,
    /// Pictures, sounds and binary resources.
    pub blobs: Vec<Blob>,
    /// False only if the call was certainly never sent, and so costs nothing.
    pub was_sent: bool,
    pub view: Option<CallView>,
    /// A server's `structuredContent`, which a script gets in place of the text.
    pub structured: Option<Value>,
}

impl ToolOutput {
    pub fn text(outcome: ToolOutcome, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { outcome, text, blobs: Vec::new(), was_sent: true, view: None, structured: None }
    }

    pub fn done(text: impl Into<String>) -> Self {
        Self::text(ToolOutcome::Done, text)
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self::text(ToolOutcome::Failed, text)
    }

    pub fn with_view(self, view: CallView) -> Self {
        Self { view: Some(view), ..self }
    }

    pub fn unsent(outcome: ToolOutcome, why: impl std::fmt::Display) -> Self {
        Self { was_sent: false, ..Self::text(outcome, format!("Not run: {why}.")) }
    }

    pub fn stopped_unsent() -> Self {
        Self::unsent(ToolOutcome::Stopped, "the user stopped the turn")
    }
}
