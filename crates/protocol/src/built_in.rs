//! Hermes' own tools.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{
    CallContext, CallView, Effect, Problem, Redact, SessionId, ToolOutcome, ToolOutput, ToolSpec,
};

#[async_trait]
pub trait BuiltIn: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// Read-only calls of one reply run side by side. All others go in order.
    fn is_read_only(&self) -> bool;

    /// What the gate must know of this call. It changes nothing. A call with no effect touches
    /// only its own chat, or has arguments with which it can only fail.
    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect>;

    /// Whether the turn takes up the servers' tools afresh after this call.
    fn changes_servers(&self, _arguments: &Map<String, Value>) -> bool {
        false
    }

    /// Returns promptly once `context.cancel` fires.
    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput;
}

/// What a tool needs of its chat to find its files, and to show them.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub session: &'a SessionId,
    pub folder: &'a Path,
    /// Masks what this chat may not see. Use it before a text is cut or numbered.
    pub secrets: &'a Arc<dyn Redact>,
}

impl CallContext {
    pub fn place(&self) -> Place<'_> {
        Place { session: &self.session, folder: &self.folder, secrets: &self.secrets }
    }
}

/// What a look for one tool's key, program or service has found.
#[derive(Clone)]
pub struct Probed {
    pub name: String,
    pub tool: Result<Arc<dyn BuiltIn>, Need>,
}

impl Probed {
    pub fn ready(tool: impl BuiltIn + 'static) -> Self {
        Self { name: tool.spec().name, tool: Ok(Arc::new(tool)) }
    }

    pub fn lacking(name: &str, need: Need) -> Self {
        Self { name: name.to_owned(), tool: Err(need) }
    }
}

/// Why a tool is not offered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Need {
    /// Any one of these variables in `.env` or of these programs. One list may be empty.
    OneOf { variables: Vec<String>, programs: Vec<String> },
    /// A key of `config.yaml` is missing, or holds something that cannot be used.
    Setting { key: String, detail: String },
    /// It is there, but does not answer or cannot be used.
    Service { name: String, detail: String },
    /// There is no skill to load.
    Skill,
}

impl Need {
    pub fn one_of(variables: &[&str], programs: &[&str]) -> Self {
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        Self::OneOf { variables: owned(variables), programs: owned(programs) }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OneOf { variables, programs } => {
                let ways = [(variables, "in .env"), (programs, "installed")].into_iter();
                let ways = ways.filter(|(names, _)| !names.is_empty());
                let ways = ways.map(|(names, how)| format!("{} {how}", names.join(" or ")));
                write!(f, "needs {}", ways.collect::<Vec<_>>().join(", or "))
            }
            Self::Setting { key, detail } => write!(f, "needs `{key}` in config.yaml: {detail}"),
            Self::Service { name, detail } => write!(f, "{name} is not available: {detail}"),
            Self::Skill => f.write_str("needs a skill that is switched on"),
        }
    }
}

/// A row of `hermes tools` and of the Tools tab.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolsetView {
    pub name: String,
    /// The window words it itself, by `name`.
    pub description: String,
    pub enabled: bool,
    /// `terminal.backend`, for the toolsets that work there.
    pub backend: Option<String>,
    pub tools: Vec<BuiltInView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BuiltInView {
    pub name: String,
    pub need: Option<Need>,
}

/// A call's arguments as a struct, or what to tell the model.
pub fn arguments_as<T: DeserializeOwned>(arguments: &Map<String, Value>) -> Result<T, String> {
    T::deserialize(arguments).map_err(|error| format!("Not run: bad arguments: {error}."))
}

/// What to tell the model of a problem: its cause, and the way out.
pub fn explained(problem: Problem) -> String {
    format!("{problem}. {}", problem.next_step().unwrap_or_default()).trim_end().to_owned()
}

impl ToolOutput {
    pub fn done(text: impl Into<String>) -> Self {
        Self::text(ToolOutcome::Done, text)
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self::text(ToolOutcome::Failed, text)
    }

    pub fn with_view(self, view: CallView) -> Self {
        Self { view: Some(view), ..self }
    }
}

impl CallContext {
    /// Drops `work` on Stop, or when `limit` has passed. Its error is a failure for the model.
    pub async fn within(
        &self,
        limit: std::time::Duration,
        work: impl Future<Output = Result<ToolOutput, String>>,
    ) -> ToolOutput {
        match self.cancel.run_until_cancelled(tokio::time::timeout(limit, work)).await {
            Some(Ok(output)) => output.unwrap_or_else(ToolOutput::failed),
            Some(Err(_)) => ToolOutput::failed(format!("Timed out after {} s.", limit.as_secs())),
            None => ToolOutput::text(ToolOutcome::Stopped, "The user stopped this call."),
        }
    }
}
