use globset::{GlobBuilder, GlobSet};
use hermes_protocol::Expected;

use crate::keys::{Fields, read_names, server as key};
use crate::yaml::Value;
use crate::{Result, invalid};

/// `tools.include` and `tools.exclude`. The default allows every tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolFilter {
    include: Option<Patterns>,
    exclude: Patterns,
}

impl ToolFilter {
    /// `tool` is the server's own name for it. With an `include`, `exclude` is not consulted.
    pub fn allows(&self, tool: &str) -> bool {
        match &self.include {
            Some(include) => include.matches(tool),
            None => !self.exclude.matches(tool),
        }
    }

    /// True for `include: []`, which also rules out the resource and prompt tools that Hermes adds.
    pub fn allows_nothing(&self) -> bool {
        self.include.as_ref().is_some_and(|include| include.written.is_empty())
    }

    pub(super) fn nothing() -> Self {
        Self { include: Some(Patterns::default()), exclude: Patterns::default() }
    }

    pub(super) fn read(fields: &Fields) -> Result<Self> {
        let include = fields.optional(key::INCLUDE)?.map(Patterns::new);
        let exclude = Patterns::new(fields.read(key::EXCLUDE)?);
        Ok(Self { include, exclude })
    }
}

/// The list under `key` of an entry's `tools`; one name stands for a list of it.
pub fn read_patterns(tools: &Value, key: &str) -> Result<Option<Vec<String>>> {
    if tools.as_map().is_none() && !tools.is_null() {
        return Err(invalid("tools", Expected::Map));
    }
    let read =
        |value| read_names(value).ok_or_else(|| invalid(format!("tools.{key}"), Expected::List));
    tools.get(key).map(read).transpose()
}

/// Tool names and case-sensitive globs.
#[derive(Clone, Default)]
pub struct Patterns {
    written: Vec<String>,
    globs: GlobSet,
}

impl Patterns {
    pub fn new(written: Vec<String>) -> Self {
        let globs = written.iter().filter(|pattern| is_glob(pattern));
        let globs =
            globs.filter_map(|glob| GlobBuilder::new(glob).backslash_escape(false).build().ok());
        Self { globs: GlobSet::new(globs).unwrap_or_default(), written }
    }

    pub fn matches(&self, tool: &str) -> bool {
        self.written.iter().any(|name| name == tool) || self.globs.is_match(tool)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.written.iter().filter(|pattern| !is_glob(pattern))
    }
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

impl PartialEq for Patterns {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl std::fmt::Debug for Patterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.written.fmt(f)
    }
}
