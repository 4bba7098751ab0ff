//! Which of a server's tools ask before each call.

use hermes_protocol::ToolView;

use super::filter::Patterns;
use crate::Result;
use crate::keys::{Fields, server as key};

pub const ASK: &str = "ask";
pub const ASK_WRITES: &str = "ask_writes";
pub const ALWAYS_ALLOW: &str = "always_allow";

/// What a server says of one of its tools. A hint that it leaves out is false.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
}

impl From<&ToolView> for Hints {
    fn from(tool: &ToolView) -> Self {
        Self { read_only: tool.read_only, destructive: tool.destructive }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AskRules {
    ask: Patterns,
    /// Covers the tools that the server adds later, too.
    pub(super) writes: bool,
    /// These are exact names, since an approval is for one tool.
    pub(super) always_allowed: Vec<String>,
}

impl AskRules {
    pub(super) fn read(fields: &Fields) -> Result<Self> {
        Ok(Self {
            ask: Patterns::new(fields.read(key::ASK)?),
            writes: fields.read(key::ASK_WRITES)?,
            always_allowed: fields.read(key::ALWAYS_ALLOW)?,
        })
    }

    pub fn always_allowed(&self) -> &[String] {
        &self.always_allowed
    }

    /// The names in `tools.ask` that are not globs.
    pub fn named(&self) -> impl Iterator<Item = &String> {
        self.ask.names()
    }

    pub(super) fn covers(&self, tool: &str, read_only: bool) -> bool {
        self.ask.matches(tool) || (self.writes && !read_only)
    }
}
