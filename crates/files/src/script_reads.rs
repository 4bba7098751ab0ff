//! What scripts have read. The model has seen none of it, so it is kept apart from the chat's reads.

use std::collections::VecDeque;
use std::sync::Arc;

use hermes_protocol::{CallContext, CallId, SessionId};
use tokio::sync::Mutex;

use crate::reads::Span;

/// A chat runs one script at a time, so this is how many chats can run one at once.
const MAX_SCRIPTS: usize = 64;

/// The scripts that have read last come first. Clones share them.
#[derive(Clone, Default)]
pub struct ScriptReads(Arc<Mutex<VecDeque<Script>>>);

struct Script {
    session: SessionId,
    id: CallId,
    /// The newest read is the last.
    files: Vec<Read>,
}

struct Read {
    path: String,
    digest: [u8; 32],
    spans: Vec<Span>,
}

impl ScriptReads {
    pub(crate) async fn add(
        &self,
        session: &SessionId,
        id: CallId,
        path: &str,
        digest: [u8; 32],
        spans: Vec<Span>,
    ) {
        let mut scripts = self.0.lock().await;
        let last = scripts.iter().position(|it| it.session == *session);
        let same = last.and_then(|at| scripts.remove(at)).filter(|it| it.id == id);
        let mut files = same.map(|it| it.files).unwrap_or_default();
        files.push(Read { path: path.to_owned(), digest, spans });
        scripts.push_front(Script { session: session.clone(), id, files });
        scripts.truncate(MAX_SCRIPTS);
    }

    /// The parts of this version that the calling script has read.
    pub(crate) async fn spans(
        &self,
        call: &CallContext,
        path: &str,
        digest: [u8; 32],
    ) -> Vec<Span> {
        let scripts = self.0.lock().await;
        let reads = scripts.iter().filter(|it| it.has_made(call)).flat_map(|it| &it.files);
        let same = reads.filter(|it| it.path == path && it.digest == digest);
        same.flat_map(|it| it.spans.clone()).collect()
    }

    /// The files that the calling script has read, newest first.
    pub(crate) async fn files(&self, call: &CallContext, count: u32) -> Vec<String> {
        let scripts = self.0.lock().await;
        let reads = scripts.iter().filter(|it| it.has_made(call)).flat_map(|it| &it.files);
        reads.rev().take(count as usize).map(|it| it.path.clone()).collect()
    }
}

impl Script {
    fn has_made(&self, call: &CallContext) -> bool {
        self.session == call.session && call.caller.script().is_some_and(|id| id == self.id)
    }
}
