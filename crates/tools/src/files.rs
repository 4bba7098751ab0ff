//! The file tools, where the terminal backend is.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hermes_app::{App, Database, LiveConfig};
use hermes_config::keys::settings as key;
use hermes_files::{Files, Host, TOOL_NAMES};
use hermes_policy::PathFilter;
use hermes_protocol::{Probed, Problem, SessionId};
use hermes_terminal::ScriptRunner;

pub async fn probe(app: App) -> Vec<Probed> {
    let remote = match app.backend.remote().await {
        Ok(remote) => remote.map(|terminal| Arc::new(terminal) as Arc<dyn ScriptRunner>),
        Err(need) => return TOOL_NAMES.map(|name| Probed::lacking(name, need.clone())).into(),
    };
    let files = Files {
        remote,
        host: Arc::new(FileHost { config: app.config.clone(), database: app.database.clone() }),
        script_reads: Default::default(),
        own_texts: Default::default(),
        buffers: app.contexts.buffers.get().cloned(),
        lock_path: app.config.home.root().join("locks/file-tools.lock"),
        max_characters: app.config.current().get(key::FILE_READ_MAX_CHARS) as usize,
    };
    files.tools()
}

struct FileHost {
    config: Arc<LiveConfig>,
    database: Arc<Database>,
}

impl Host for FileHost {
    fn private_paths(&self, folder: &Path) -> PathFilter {
        self.config.private_paths(folder)
    }

    fn add_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem> {
        self.database.store()?.add_file_read(session, path, digest, spans)
    }

    fn read_spans(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem> {
        self.database.store()?.file_read_spans(session, path, digest)
    }

    fn files_read(&self, session: &SessionId, count: u32) -> Result<Vec<String>, Problem> {
        self.database.store()?.files_read(session, count)
    }
}
