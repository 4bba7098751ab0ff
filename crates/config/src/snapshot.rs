use std::fmt;
use std::path::Path;

use hermes_protocol::Expected;

use crate::text_file::{SyntaxError, TextFile, unreadable};
use crate::variables::Variables;
use crate::yaml::{Document, Value};
use crate::{Result, invalid};

const SERVER_LIMIT: usize = 1000;

/// What `config.yaml` and the variables say at one moment, before any of it is interpreted.
#[derive(Clone, Default, PartialEq)]
pub struct Snapshot {
    pub root: Value,
    pub variables: Variables,
}

impl Snapshot {
    /// Call this before filling any placeholder. `path` is that of `config.yaml`.
    pub fn check_size(&self, path: &Path) -> Result<()> {
        if self.root.get("mcp_servers").is_some_and(|it| it.entries().count() > SERVER_LIMIT) {
            let cause = format!("it has more than the limit of {SERVER_LIMIT} servers");
            return Err(unreadable(path, cause));
        }
        self.variables.check_expansion(self.root.scalars()).map_err(|cause| unreadable(path, cause))
    }

    /// Writes a list. Refuses a section that is not a map, since what it holds would be lost.
    pub fn set_list(&mut self, path: &[&str], items: &[String]) -> Result<()> {
        if path.len() > 1 && self.root.get(path[0]).is_some_and(|it| it.as_map().is_none()) {
            return Err(invalid(path[0], Expected::Map));
        }
        *self.root.slot_at(path) = Value::texts(items);
        Ok(())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

pub(crate) fn parse_config(file: &TextFile) -> Result<Document> {
    let document = Document::parse(&file.text).map_err(|error| file.problem(error))?;
    if document.value.as_map().is_none() && !document.value.is_null() {
        let detail = "the file must be made of `key: value` lines";
        return Err(file.problem(SyntaxError::new(document.start(), detail)));
    }
    Ok(document)
}
