//! Records what the agent's calls change on disk, so that the user can see it and take it back.

mod diff;
mod notes;
mod remote;
mod review;
mod selection;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hermes_checkpoints::{Call, Disk, Error, LocalDisk, Rules, Store};
use hermes_files::{MAX_FILE_BYTES, real_path};
use hermes_protocol::{ChatContext, NoCheckpoint, Problem, blocking};

pub use hermes_checkpoints::Survey;

use self::remote::RemoteDisk;
pub use self::selection::Extent;
use crate::App;

const FOLDER: &str = "checkpoints";
const MAX_ENTRIES: u64 = 200_000;
/// A killed engine's last sign of life is a little old, and its children outlive it by a moment.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Checkpoints {
    store: OnceLock<Store>,
    /// The last recording could not be saved.
    has_failed: AtomicBool,
    /// The store serves one call at a time. The others wait here, where that takes no thread.
    queue: tokio::sync::Mutex<()>,
}

/// What a call may write to.
pub enum Scope {
    /// Anything in the working folder, as a command or a local server may.
    Folder {
        /// A background process of the chat has run since the last call, so what has changed
        /// since then is the agent's doing too.
        has_background: bool,
    },
    /// These absolute paths alone, in the working folder or outside it.
    Files { paths: Vec<String>, is_local: bool },
}

/// The state before a call.
pub struct Recording {
    /// For `Scope::Files` it has only `unrecorded`: those of the paths that cannot be restored.
    pub before: Survey,
    app: App,
    call: Call,
    remote: Option<RemoteDisk>,
    rules: Rules,
}

impl App {
    /// Why the working folder cannot be recorded. It may go by the last walk.
    pub(crate) async fn checkpoint_lack(&self, chat: &ChatContext) -> Option<NoCheckpoint> {
        if !self.config().settings.checkpoints.enabled {
            return Some(NoCheckpoint::SwitchedOff);
        }
        let (app, chat) = (self.clone(), chat.clone());
        let prepare = move || {
            let (folder, rules) = (real_path(&chat.folder), app.checkpoint_rules(&chat.folder));
            let is_fresh = app.0.checkpoints.has_failed.load(Relaxed);
            app.noting(app.checkpoints().prepare(&chat.answering().0, &folder, &rules, is_fresh))
        };
        self.in_queue(true, prepare).await.err()
    }

    /// A sub-agent's changes count as those of its parent's turn.
    pub(crate) async fn record(
        &self,
        chat: &ChatContext,
        scope: Scope,
    ) -> Result<Recording, NoCheckpoint> {
        if !self.config().settings.checkpoints.enabled {
            return Err(NoCheckpoint::SwitchedOff);
        }
        let remote = match scope {
            Scope::Files { is_local: false, .. } => {
                Some(RemoteDisk::of(self, chat).await.ok_or(NoCheckpoint::Unwritable)?)
            }
            _ => None,
        };
        let (app, chat) = (self.clone(), chat.clone());
        self.in_queue(remote.is_none(), move || {
            let rules = app.checkpoint_rules(&chat.folder);
            let (call, before) = app.noting(app.begin_call(&chat, scope, disk(&remote), &rules))?;
            Ok(Recording { before, app, call, remote, rules })
        })
        .await
    }

    /// Work on another machine goes past the queue, so that a slow link holds no other chat up.
    async fn in_queue<T: Send + 'static>(
        &self,
        is_local: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let _place = if is_local { Some(self.0.checkpoints.queue.lock().await) } else { None };
        blocking(work).await
    }

    fn begin_call(
        &self,
        chat: &ChatContext,
        scope: Scope,
        disk: &dyn Disk,
        rules: &Rules,
    ) -> Result<(Call, Survey), Error> {
        let (store, owner, folder) =
            (self.checkpoints(), chat.answering(), real_path(&chat.folder));
        let message = self.last_message(owner);
        let turn = (owner.0.as_str(), store.current_turn(&owner.0, message)?);
        match scope {
            Scope::Folder { has_background } => {
                store.begin_in_folder(turn, &folder, rules, has_background)
            }
            Scope::Files { paths, is_local } => {
                let paths = paths.into_iter().map(PathBuf::from).filter(|it| it.has_root());
                let paths: Vec<_> =
                    paths.map(|it| if is_local { real_path(&it) } else { it }).collect();
                store.begin_on_files(turn, &folder, disk, &paths, rules)
            }
        }
    }

    /// The id of the chat's last message, or 0.
    fn last_message(&self, session: &hermes_protocol::SessionId) -> i64 {
        let end = self.store().and_then(|store| store.backwards(session, None, |_| false));
        end.ok().and_then(|mut it| it.messages.pop()).map_or(0, |saved| saved.id.0)
    }

    fn checkpoints(&self) -> &Store {
        self.0.checkpoints.store.get_or_init(|| Store::new(self.checkpoint_folder()))
    }

    fn checkpoint_folder(&self) -> PathBuf {
        self.0.options.home.path().join(FOLDER)
    }

    fn checkpoint_rules(&self, folder: &Path) -> Rules {
        let config = self.config();
        let max_file_bytes = config.settings.checkpoints.max_file_bytes;
        Rules {
            max_file_bytes,
            max_named_file_bytes: max_file_bytes.max(MAX_FILE_BYTES as u64),
            // The rest is room for the changes.
            max_folder_bytes: config.settings.checkpoints.max_total_bytes / 5 * 4,
            max_entries: MAX_ENTRIES,
            grace: GRACE,
            is_private: self.private_paths(folder),
            is_notable: Arc::new(hermes_policy::may_be_obeyed),
        }
    }

    /// Remembers a failure, so that the next command finds out beforehand whether it lasts.
    fn noting<T>(&self, result: Result<T, Error>) -> Result<T, NoCheckpoint> {
        let result = result.map_err(|error| match error {
            Error::TooLarge => NoCheckpoint::TooLarge,
            Error::Io(_) | Error::Database(_) => NoCheckpoint::Unwritable,
        });
        self.0
            .checkpoints
            .has_failed
            .store(matches!(result, Err(NoCheckpoint::Unwritable)), Relaxed);
        result
    }

    fn checkpoint_problem(&self, error: &Error) -> Problem {
        let detail = format!("{error} (in {})", self.checkpoint_folder().display());
        Problem::CheckpointFailed { detail }
    }
}

impl Recording {
    /// Saves what the call has changed, and returns the state after it. If that fails, the end of
    /// the turn tries again, and the state before the call is returned.
    pub async fn finish(self) -> Survey {
        let Self { before, app, call, remote, rules } = self;
        let (queued, is_local) = (app.clone(), remote.is_none());
        let finish = move || app.noting(app.checkpoints().finish(call, disk(&remote), &rules));
        queued.in_queue(is_local, finish).await.unwrap_or(before)
    }
}

fn disk(remote: &Option<RemoteDisk>) -> &dyn Disk {
    match remote {
        Some(remote) => remote,
        None => &LocalDisk,
    }
}
