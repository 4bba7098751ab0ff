//! The tools that read, change and search files.

mod changes;
mod content;
mod copied;
mod disk;
mod local;
mod lock;
mod masked;
mod near_name;
mod page;
mod patch;
mod path;
mod read;
mod reads;
mod search;
mod text;
mod write;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{CallContext, Probed, Problem, SessionId};
use hermes_terminal::Workplace;

pub use disk::MAX_BYTES as MAX_FILE_BYTES;
pub use path::real_path;

use disk::Disk;

pub const TOOL_NAMES: [&str; 4] = ["read_file", "write_file", "patch", "search_files"];
const TIME_LIMIT: Duration = Duration::from_secs(120);

type PathFilter = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

/// What the file tools work with.
#[derive(Clone)]
pub struct Files {
    /// `None` for this machine.
    pub elsewhere: Option<Arc<dyn Workplace>>,
    pub host: Arc<dyn Host>,
    /// The processes of one user take turns to write by locking this file.
    pub lock_path: PathBuf,
    /// `file_read_max_chars`
    pub max_characters: usize,
}

/// The rules and the memory that the file tools get from the engine. Every method may block.
pub trait Host: Send + Sync {
    /// Holds for the real paths that a search from a chat in `folder` must skip.
    fn private_paths(&self, folder: &Path) -> PathFilter;

    /// Forgets what the chat has read of other versions of the file.
    fn add_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem>;

    /// In the order of their starts. `None` if the chat has read another version of the file.
    fn read_spans(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem>;

    /// The latest first.
    fn files_read(&self, session: &SessionId, count: u32) -> Result<Vec<String>, Problem>;
}

impl Files {
    pub fn tools(self) -> Vec<Probed> {
        vec![
            Probed::ready(read::ReadFile::new(self.clone())),
            Probed::ready(changes::Changing::<write::WriteFile>::new(self.clone())),
            Probed::ready(changes::Changing::<patch::Patch>::new(self.clone())),
            Probed::ready(search::SearchFiles(self)),
        ]
    }

    fn disk<'a>(&'a self, place: hermes_protocol::Place<'a>) -> Disk<'a> {
        Disk { elsewhere: self.elsewhere.as_deref(), place, judged: None }
    }

    fn disk_of_call<'a>(&'a self, context: &'a CallContext) -> Disk<'a> {
        Disk { judged: Some(&context.judged_paths), ..self.disk(context.place()) }
    }
}
