//! The tools that read, change and search files.

mod changes;
mod content;
mod copied_marks;
mod disk;
mod excerpt;
mod local;
mod lock;
mod look_alike_names;
mod masked;
mod page;
mod patch;
mod read;
mod reads;
mod script_reads;
mod search;
mod text;
mod write;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{CallContext, EditorBuffers, Probed, Problem, SessionId};
use hermes_terminal::ScriptRunner;

pub use changes::diff_of;
pub use disk::MAX_BYTES as MAX_FILE_BYTES;
use hermes_platform::real_paths::real_path;

pub use script_reads::ScriptReads;

use disk::Disk;

pub const TOOL_NAMES: [&str; 4] = ["read_file", "write_file", "patch", "search_files"];
const TIMEOUT: Duration = Duration::from_secs(120);

type PathFilter = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

/// The settings and services that the file tools share.
#[derive(Clone)]
pub struct Files {
    /// The terminal backend that holds the files, or `None` for this machine.
    pub remote: Option<Arc<dyn ScriptRunner>>,
    pub host: Arc<dyn Host>,
    pub script_reads: ScriptReads,
    /// The digest of each file that the model has written whole. It knows any secret in that text.
    pub own_texts: Arc<tokio::sync::Mutex<HashMap<String, [u8; 32]>>>,
    /// Set while an editor drives the chats.
    pub buffers: Option<Arc<dyn EditorBuffers>>,
    /// The processes of one user take turns to write by locking this file.
    pub lock_path: PathBuf,
    /// `file_read_max_chars`
    pub max_characters: usize,
}

/// What the file tools need from the engine: the private paths, and a record of what each chat has
/// read. Every method may block.
pub trait Host: Send + Sync {
    /// Matches the real paths that a search from a chat in `folder` must skip.
    fn private_paths(&self, folder: &Path) -> PathFilter;

    /// Records a read, and forgets what the chat has read of other versions of the file.
    fn add_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem>;

    /// The parts that the chat has read, sorted by start. `None` if it read another version of the
    /// file.
    fn read_spans(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem>;

    /// The files that the chat has read, newest first.
    fn files_read(&self, session: &SessionId, count: u32) -> Result<Vec<String>, Problem>;
}

impl Files {
    pub fn tools(self) -> Vec<Probed> {
        vec![
            Probed::ready(read::ReadFile::new(self.clone())),
            Probed::ready(changes::ChangeTool::<write::WriteFile>::new(self.clone())),
            Probed::ready(changes::ChangeTool::<patch::Patch>::new(self.clone())),
            Probed::ready(search::SearchFiles(self)),
        ]
    }

    fn disk<'a>(&'a self, scope: hermes_protocol::ToolScope<'a>) -> Disk<'a> {
        Disk {
            remote: self.remote.as_deref(),
            buffers: self.buffers.as_deref(),
            scope,
            approved_paths: None,
        }
    }

    fn disk_for_call<'a>(&'a self, context: &'a CallContext) -> Disk<'a> {
        Disk { approved_paths: Some(&context.judged_paths), ..self.disk(context.scope()) }
    }
}
