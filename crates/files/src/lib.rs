//! The tools that read, change and search files.

mod changes;
mod disk;
mod patch;
mod path;
mod read;
mod search;
mod text;
mod write;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{Probed, Redact, ToolSpec};
use hermes_terminal::Workplace;
use serde_json::{Value, json};

pub use path::real_path;

use disk::Disk;

pub const TOOL_NAMES: [&str; 4] = ["read_file", "write_file", "patch", "search_files"];
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// What the file tools work with.
#[derive(Clone)]
pub struct Files {
    /// `None` for this machine.
    pub elsewhere: Option<Arc<dyn Workplace>>,
    pub secrets: Arc<dyn Redact>,
    /// A search goes into these only when it starts there.
    pub is_private: Arc<dyn Fn(&Path) -> bool + Send + Sync>,
    /// `file_read_max_chars`
    pub most_characters: usize,
}

impl Files {
    pub fn tools(self) -> Vec<Probed> {
        vec![
            Probed::ready(read::ReadFile(self.clone())),
            Probed::ready(changes::Changing::<write::WriteFile>::new(self.clone())),
            Probed::ready(changes::Changing::<patch::Patch>::new(self.clone())),
            Probed::ready(search::SearchFiles(self)),
        ]
    }

    fn disk<'a>(&'a self, place: hermes_protocol::Place<'a>) -> Disk<'a> {
        Disk { elsewhere: self.elsewhere.as_deref(), place }
    }
}

fn spec(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolSpec {
    let input_schema = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.to_owned(), description: description.to_owned(), input_schema }
}

/// `line`, or its beginning and how much is left out.
fn clipped(line: &str, most: usize) -> String {
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}… [{} more bytes]", &line[..end], line.len() - end),
        None => line.to_owned(),
    }
}
