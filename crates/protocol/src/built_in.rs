//! Hermes' own tools.

use std::fmt;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{CallContext, Effect, Problem, Redact, SessionId, ToolOutcome, ToolOutput, ToolSpec};

/// One of Hermes' own tools. The model's arguments are parsed into `Input` before the tool sees them.
pub trait Tool: Send + Sync {
    /// The schema is derived from this type. A field's doc comment is sent to the model.
    type Input: DeserializeOwned + JsonSchema + Send + Sync;

    const NAME: &str;
    const DESCRIPTION: &str;
    /// Read-only calls of one reply run side by side. All others run in order.
    const IS_READ_ONLY: bool = false;
    /// With a timeout, the call is dropped when it passes or when the user presses Stop. Without
    /// one, the call itself must return promptly once `context.cancel` fires.
    const TIMEOUT: Option<Duration> = None;

    /// Edits the description or the schema, for a tool whose text depends on settings.
    fn adjust_spec(&self, _spec: &mut ToolSpec) {}

    /// Tells the gate what the call would do, and changes nothing. A call with no effects touches
    /// only its own chat, or can only fail.
    fn effects(
        &self,
        input: &Self::Input,
        scope: ToolScope<'_>,
    ) -> impl Future<Output = Vec<Effect>> + Send;

    /// Whether this call only reads, although the tool can also write.
    fn only_reads(&self, _input: &Self::Input) -> bool {
        false
    }

    /// Whether the turn must reload the servers' tools after this call.
    fn changes_servers(&self, _input: &Self::Input) -> bool {
        false
    }

    /// An error is sent to the model as the text of a failed call.
    fn call(
        &self,
        input: Self::Input,
        context: &CallContext,
    ) -> impl Future<Output = Result<ToolOutput, String>> + Send;
}

/// A [`Tool`] that takes JSON arguments, so that different tools fit in one list. Implement `Tool`.
#[async_trait]
pub trait BuiltIn: Send + Sync {
    fn name(&self) -> String;

    fn spec(&self) -> ToolSpec;

    fn is_read_only(&self) -> bool;

    fn only_reads(&self, _arguments: &Map<String, Value>) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, scope: ToolScope<'_>) -> Vec<Effect>;

    fn changes_servers(&self, arguments: &Map<String, Value>) -> bool;

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput;
}

#[async_trait]
impl<T: Tool> BuiltIn for T {
    fn name(&self) -> String {
        T::NAME.to_owned()
    }

    fn spec(&self) -> ToolSpec {
        let mut spec = ToolSpec::new::<T::Input>(T::NAME, T::DESCRIPTION);
        self.adjust_spec(&mut spec);
        spec
    }

    fn is_read_only(&self) -> bool {
        T::IS_READ_ONLY
    }

    fn only_reads(&self, arguments: &Map<String, Value>) -> bool {
        arguments_as(arguments).is_ok_and(|input| Tool::only_reads(self, &input))
    }

    async fn effects(&self, arguments: &Map<String, Value>, scope: ToolScope<'_>) -> Vec<Effect> {
        // Bad arguments have no effects, because `call` refuses them before the tool runs.
        let Ok(input) = arguments_as(arguments) else { return Vec::new() };
        Tool::effects(self, &input, scope).await
    }

    fn changes_servers(&self, arguments: &Map<String, Value>) -> bool {
        arguments_as(arguments).is_ok_and(|input| Tool::changes_servers(self, &input))
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let input = match arguments_as(&arguments) {
            Ok(input) => input,
            Err(why) => return ToolOutput { was_sent: false, ..ToolOutput::failed(why) },
        };
        // The box keeps `within` from being compiled once for each tool.
        let work: Pin<Box<dyn Future<Output = Result<ToolOutput, String>> + Send + '_>> =
            Box::pin(Tool::call(self, input, context));
        match T::TIMEOUT {
            Some(timeout) => context.within(timeout, work).await,
            None => work.await.unwrap_or_else(ToolOutput::failed),
        }
    }
}

/// The parts of a chat that a tool needs to resolve paths and to show files.
#[derive(Clone, Copy)]
pub struct ToolScope<'a> {
    pub session: &'a SessionId,
    pub folder: &'a Path,
    /// Masks what this chat may not see. Use it before a text is cut or numbered.
    pub secrets: &'a Arc<dyn Redact>,
}

impl CallContext {
    pub fn scope(&self) -> ToolScope<'_> {
        ToolScope { session: &self.session, folder: &self.folder, secrets: &self.secrets }
    }

    /// Drops `work` on Stop, or when `limit` has passed. An error becomes a failed output.
    pub async fn within(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<ToolOutput, String>>,
    ) -> ToolOutput {
        match self.cancel.run_until_cancelled(tokio::time::timeout(limit, work)).await {
            Some(Ok(output)) => output.unwrap_or_else(ToolOutput::failed),
            Some(Err(_)) => ToolOutput::failed(format!("Timed out after {} s.", limit.as_secs())),
            None => ToolOutput::text(ToolOutcome::Stopped, "The user stopped this call."),
        }
    }
}

/// A tool that is ready to use, or the key, program or service that it lacks.
#[derive(Clone)]
pub struct Probed {
    pub name: String,
    pub tool: Result<Arc<dyn BuiltIn>, Need>,
}

impl Probed {
    pub fn ready(tool: impl BuiltIn + 'static) -> Self {
        Self { name: tool.name(), tool: Ok(Arc::new(tool)) }
    }

    pub fn lacking(name: &str, need: Need) -> Self {
        Self { name: name.to_owned(), tool: Err(need) }
    }
}

/// Why a tool is not offered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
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
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolsetView {
    pub name: String,
    /// In English. The window shows its own translation, which it finds by `name`.
    pub description: String,
    pub enabled: bool,
    /// `terminal.backend`, for the toolsets that work there.
    pub backend: Option<String>,
    pub tools: Vec<BuiltInView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BuiltInView {
    pub name: String,
    pub need: Option<Need>,
}

/// Parses a call's arguments. The error is the text for the model.
pub fn arguments_as<T: DeserializeOwned>(arguments: &Map<String, Value>) -> Result<T, String> {
    T::deserialize(arguments).map_err(|error| format!("Not run: bad arguments: {error}."))
}

/// Words a problem for the model, with its cause and the next step.
pub fn explained(problem: Problem) -> String {
    problem.followed_by(problem.next_step())
}
