//! Connects to MCP servers and keeps them in step with the config.

mod apps;
mod connection;
mod content;
pub mod form;
mod label;
mod listing;
mod log;
mod names;
mod pins;
mod supervisor;
mod utility;

pub use apps::app_html;
pub use connection::sandbox_to_install;
pub use content::Content;
pub use names::model_names;
pub use supervisor::{Change, SignInAttempt, Supervisor, TOOL_HAS_CHANGED, Trial, TurnTools};
pub use utility::Utility;
