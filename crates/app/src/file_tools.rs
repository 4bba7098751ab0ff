//! The file tools, where the terminal backend is.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hermes_files::{Files, Host, TOOL_NAMES};
use hermes_policy::PathFilter;
use hermes_protocol::{Probed, Problem, SessionId};

use crate::App;

impl App {
    pub(crate) async fn file_tools(&self) -> Vec<Probed> {
        let workplace = match self.workplace().await {
            Ok(workplace) => workplace,
            Err(need) => return TOOL_NAMES.map(|name| Probed::lacking(name, need.clone())).into(),
        };
        let files = Files {
            elsewhere: Some(workplace).filter(|it| !it.is_local()),
            host: Arc::new(FileHost(self.clone())),
            lock_path: self.0.options.home.root().join("locks/file-tools.lock"),
            max_characters: self.config().settings.hands.read_characters,
        };
        files.tools()
    }
}

struct FileHost(App);

impl Host for FileHost {
    fn private_paths(&self, folder: &Path) -> PathFilter {
        self.0.private_paths(folder)
    }

    fn add_read(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
        spans: &[Range<i64>],
    ) -> Result<(), Problem> {
        self.0.store()?.add_file_read(session, path, digest, spans)
    }

    fn read_spans(
        &self,
        session: &SessionId,
        path: &str,
        digest: &[u8],
    ) -> Result<Option<Vec<Range<i64>>>, Problem> {
        self.0.store()?.file_read_spans(session, path, digest)
    }

    fn files_read(&self, session: &SessionId, count: u32) -> Result<Vec<String>, Problem> {
        self.0.store()?.files_read(session, count)
    }
}
