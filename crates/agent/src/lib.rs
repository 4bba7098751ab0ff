//! The turn loop and the gate that every tool call passes.

mod admission;
mod arguments;
mod auxiliary;
mod caller;
mod chat;
mod coercion;
mod compression;
mod context;
mod gate;
mod mistakes;
mod prompt;
mod prompt_values;
mod repeats;
mod script;
mod size;
mod toolbox;
mod turn;

pub use arguments::parse as parse_arguments;
pub use auxiliary::{judge_goal, title_for};
pub use chat::{AuxiliaryRequest, Chat, Refund};
pub use context::answers_for_abandoned_calls;
pub use gate::Gate;
pub use hermes_script::Limits as ScriptLimits;
pub use prompt::{PromptParts, system_prompt};
pub use prompt_values::prompt_values;
pub use size::of_request as request_tokens;
pub use toolbox::{ClearedCall, Judged, Toolbox};
pub use turn::{Limits, Turn, wait_before};
