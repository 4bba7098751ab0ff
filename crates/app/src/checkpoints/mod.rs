//! Records what the agent's calls change on disk, so that the user can see it and take it back.

mod diff;
mod notes;
mod remote;
mod review;
mod selection;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use derive_new::new;
use hermes_checkpoints::{Call, Disk, Error, Expected, LocalDisk, Rules, Store};
use hermes_config::keys::settings as key;
use hermes_files::MAX_FILE_BYTES;
use hermes_platform::real_paths::real_path;
use hermes_protocol::{ChatContext, NoCheckpointReason, Problem, blocking};
use hermes_secrets::Redactor;
use hermes_terminal::Terminals;

use self::remote::RemoteDisk;
use crate::tasks::BlockingQueue;
use crate::{
    ActiveBackend, ChatContexts, ChatSecrets, Database, Events, LiveConfig, LiveTurns, Tasks,
    Transcripts,
};

pub use hermes_checkpoints::Survey;

pub use self::selection::ChangeSelector;

const FOLDER: &str = "checkpoints";
const MAX_ENTRIES: u64 = 200_000;
/// A server may only be listing such a folder, and its copy must not push real checkpoints out.
const MAX_OTHER_FOLDER_BYTES: u64 = 5 << 20;
/// Changes this long after a killed engine's last heartbeat still count as its commands' work.
const GRACE: Duration = Duration::from_millis(500);
/// See [`Rules::moment`].
const MOMENT: Duration = Duration::from_secs(1);

/// What a call may write to.
pub enum Scope {
    /// Anything in the working folder, as a command or a local server may.
    Folder(Expected),
    /// Anything in another folder, given by its real path.
    OtherFolder(PathBuf),
    /// These absolute paths alone, in the working folder or outside it.
    Files { paths: Vec<String>, is_local: bool },
}

impl Scope {
    /// What the chat's background processes have written since its last call.
    pub fn background() -> Self {
        Self::Folder(Expected { has_background: true, ..Expected::default() })
    }
}

/// The state before a call.
pub struct Recording {
    /// For `Scope::Files` it has only `unrecorded`: those of the paths that cannot be restored.
    pub before: Survey,
    checkpoints: Arc<Checkpoints>,
    call: Call,
    remote: Option<RemoteDisk>,
    rules: Rules,
}

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Checkpoints {
    backend: Arc<ActiveBackend>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    live: Arc<LiveTurns>,
    redactor: Redactor,
    secrets: Arc<ChatSecrets>,
    tasks: Tasks,
    terminals: Terminals,
    transcripts: Arc<Transcripts>,
    #[new(default)]
    store: OnceLock<Store>,
    /// Whether the last recording could not be saved.
    #[new(default)]
    has_failed: AtomicBool,
    #[new(default)]
    queue: BlockingQueue<1>,
}

impl Checkpoints {
    /// Why the working folder cannot be recorded. It may go by the last walk.
    pub(crate) async fn why_unavailable(
        self: &Arc<Self>,
        chat: &ChatContext,
    ) -> Option<NoCheckpointReason> {
        if !self.config.current().get(key::CHECKPOINTS_ENABLED) {
            return Some(NoCheckpointReason::SwitchedOff);
        }
        let checkpoints = self.clone();
        let chat = chat.clone();
        let prepare = move || {
            let folder = real_path(&chat.folder);
            let rules = checkpoints.rules(&chat.folder);
            let is_fresh = checkpoints.has_failed.load(Relaxed);
            let prepared =
                checkpoints.store().prepare(&chat.answering().0, &folder, &rules, is_fresh);
            checkpoints.track_failure(prepared)
        };
        self.in_queue(true, prepare).await.err()
    }

    /// A sub-agent's changes count as those of its parent's turn.
    pub(crate) async fn record(
        self: &Arc<Self>,
        chat: &ChatContext,
        scope: Scope,
    ) -> Result<Recording, NoCheckpointReason> {
        if !self.config.current().get(key::CHECKPOINTS_ENABLED) {
            return Err(NoCheckpointReason::SwitchedOff);
        }
        let remote = match scope {
            Scope::Files { is_local: false, .. } => {
                Some(RemoteDisk::of(self, chat).await.ok_or(NoCheckpointReason::Unwritable)?)
            }
            _ => None,
        };
        let checkpoints = self.clone();
        let chat = chat.clone();
        self.in_queue(remote.is_none(), move || {
            let mut rules = checkpoints.rules(&chat.folder);
            if matches!(scope, Scope::OtherFolder(_)) {
                rules.max_folder_bytes = rules.max_folder_bytes.min(MAX_OTHER_FOLDER_BYTES);
            }
            let begun = checkpoints.begin_call(&chat, scope, disk(&remote), &rules);
            let (call, before) = checkpoints.track_failure(begun)?;
            Ok(Recording { before, checkpoints, call, remote, rules })
        })
        .await
    }

    /// Work on another machine skips the queue, so that a slow link holds up no other chat.
    async fn in_queue<T: Send + 'static>(
        &self,
        is_local: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        if is_local { self.queue.run(work).await } else { blocking(work).await }
    }

    fn begin_call(
        &self,
        chat: &ChatContext,
        scope: Scope,
        disk: &dyn Disk,
        rules: &Rules,
    ) -> Result<(Call, Survey), Error> {
        let store = self.store();
        let owner = chat.answering();
        let folder = real_path(&chat.folder);
        let message = self.transcripts.last_message_id(owner);
        let turn = (owner.0.as_str(), store.current_turn(&owner.0, message)?);
        match scope {
            Scope::Folder(expected) => store.begin_in_folder(turn, &folder, rules, &expected),
            Scope::OtherFolder(other) => {
                store.begin_in_folder(turn, &other, rules, &Expected::default())
            }
            Scope::Files { paths, is_local } => {
                let paths = paths.into_iter().map(PathBuf::from).filter(|it| it.has_root());
                let paths: Vec<_> =
                    paths.map(|it| if is_local { real_path(&it) } else { it }).collect();
                store.begin_on_files(turn, &folder, disk, &paths, rules)
            }
        }
    }

    fn store(&self) -> &Store {
        self.store.get_or_init(|| Store::new(self.folder()))
    }

    fn folder(&self) -> PathBuf {
        self.config.home.path().join(FOLDER)
    }

    fn rules(&self, folder: &Path) -> Rules {
        let config = self.config.current();
        let max_file_bytes = config.get(key::CHECKPOINT_FILE_BYTES);
        Rules {
            max_file_bytes,
            max_named_file_bytes: max_file_bytes.max(MAX_FILE_BYTES as u64),
            // The rest is room for the changes.
            max_folder_bytes: config.get(key::CHECKPOINT_TOTAL_BYTES) / 5 * 4,
            max_entries: MAX_ENTRIES,
            grace: GRACE,
            moment: MOMENT,
            is_private: self.config.private_paths(folder),
            is_notable: Arc::new(hermes_policy::may_be_startup_file),
        }
    }

    /// Remembers a failure, so that the store is tested again before the next command runs.
    fn track_failure<T>(&self, result: Result<T, Error>) -> Result<T, NoCheckpointReason> {
        let result = result.map_err(|error| match error {
            Error::TooLarge => NoCheckpointReason::TooLarge,
            Error::Io(_) | Error::Database(_) => NoCheckpointReason::Unwritable,
        });
        self.has_failed.store(matches!(result, Err(NoCheckpointReason::Unwritable)), Relaxed);
        result
    }

    fn problem(&self, error: &Error) -> Problem {
        let detail = format!("{error} (in {})", self.folder().display());
        Problem::CheckpointFailed { detail }
    }
}

impl Recording {
    /// Saves what the call has changed, and returns the state after it. If that fails, the end of
    /// the turn tries again, and the state before the call is returned.
    pub async fn finish(self) -> Survey {
        let Self { before, checkpoints, call, remote, rules } = self;
        let queued = checkpoints.clone();
        let is_local = remote.is_none();
        let finish = move || {
            checkpoints.track_failure(checkpoints.store().finish(call, disk(&remote), &rules))
        };
        queued.in_queue(is_local, finish).await.unwrap_or(before)
    }
}

fn disk(remote: &Option<RemoteDisk>) -> &dyn Disk {
    match remote {
        Some(remote) => remote,
        None => &LocalDisk,
    }
}
