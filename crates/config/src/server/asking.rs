//! Which of a server's tools ask before each call.

use hermes_protocol::ToolView;

use super::fields::Fields;
use super::filter::{Patterns, read_patterns};
use crate::Result;

pub(crate) const ASK: &str = "ask";
pub(crate) const ASK_WRITES: &str = "ask_writes";
pub(crate) const ALWAYS_ALLOW: &str = "always_allow";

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
pub struct Asking {
    ask: Patterns,
    /// Covers the tools that the server adds later, too.
    writes: bool,
    /// Exact names: a yes is given to one tool.
    always_allowed: Vec<String>,
}

impl Asking {
    pub(super) fn read(fields: &Fields) -> Result<Self> {
        let tools = fields.get("tools")?;
        Ok(Self {
            ask: Patterns::new(read_patterns(&tools, ASK)?.unwrap_or_default()),
            writes: fields.switch(&format!("tools.{ASK_WRITES}"))?,
            always_allowed: read_patterns(&tools, ALWAYS_ALLOW)?.unwrap_or_default(),
        })
    }

    pub fn always_allowed(&self) -> &[String] {
        &self.always_allowed
    }

    /// The names in `tools.ask` that are no globs.
    pub fn named(&self) -> impl Iterator<Item = &String> {
        self.ask.names()
    }

    pub(super) fn covers(&self, tool: &str, read_only: bool) -> bool {
        self.ask.matches(tool) || (self.writes && !read_only)
    }

    pub(super) fn covers_writes(&self) -> bool {
        self.writes
    }

    pub(super) fn forget_rules(&mut self) {
        self.always_allowed.clear();
    }
}
