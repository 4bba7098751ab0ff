//! `run_script`, whose JavaScript calls other tools.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CallId, ToolCall};

pub const RUN_SCRIPT: &str = "run_script";

#[derive(Deserialize, JsonSchema)]
pub struct ScriptInput {
    pub code: String,
}

/// A call that a script has made. No reply holds it, so it comes with its start and with its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct InnerCall {
    /// The call of `run_script`. The id of `call` is this one, a dot and a number.
    pub script: CallId,
    pub call: ToolCall,
}

impl ToolCall {
    pub fn is_script(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.is_script())
    }

    /// The code, if this is a call of `run_script`.
    pub fn script_code(&self) -> Option<String> {
        let arguments = Some(&self.arguments).filter(|_| self.is_script())?;
        serde_json::from_str(arguments).ok().map(|ScriptInput { code }| code)
    }
}
