//! Records what changes in a folder, and rolls it back.
//!
//! The store keeps an index of each working folder, and the content of its files by hash. A walk
//! compares the folder with its index. The differences belong to the calls that were open at the
//! time, and to the user if there was none. A rollback is stored as one more turn, so that it is
//! its own journal and can be taken back like any other.

mod apply;
mod attribution;
mod build_folders;
mod calls;
mod changes;
mod diff;
mod disk;
mod index;
mod lease;
mod merge;
mod moves;
mod retention;
mod rollback;
mod snapshot;
mod state;
mod store;
mod turns;
mod user_edits;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use hermes_protocol::RollbackOutcome as Outcome;

pub use self::build_folders::Classifier;
pub use self::calls::Call;
pub use self::diff::{ChangedFile, Version};
pub use self::disk::{Disk, Found, LocalDisk};
pub use self::retention::Retention;
pub use self::rollback::{Report, ReportedFile, Selection};
pub use self::state::{Reason, State};
pub use self::store::Store;
pub use self::turns::{Turn, TurnId};
pub use self::user_edits::Expected;

pub type PathFilter = Arc<dyn Fn(&Path) -> bool + Send + Sync>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the folder is too large")]
    TooLarge,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}

/// What is recorded of a folder.
#[derive(Clone)]
pub struct Rules {
    pub max_file_bytes: u64,
    /// For a file that a call names, in place of `max_file_bytes`. It is no smaller than that.
    pub max_named_file_bytes: u64,
    pub max_folder_bytes: u64,
    pub max_entries: u64,
    /// A call that was cut short may have gone on writing for this long.
    pub grace: Duration,
    /// A write this close to the start or the end of a call, or to many other writes, is taken for
    /// a program's.
    pub moment: Duration,
    /// Takes absolute paths. A path that it matches is never read.
    pub is_private: PathFilter,
    /// Takes paths relative to the working folder, and chooses `Survey::notable`.
    pub is_notable: PathFilter,
}

/// What the walk of the working folder has found. All paths are absolute.
#[derive(Debug, Clone, Default)]
pub struct Survey {
    /// The files and links for which `Rules::is_notable` holds.
    pub notable: Vec<PathBuf>,
    /// What no rollback could restore: every `.git`, what is too large, private or unreadable,
    /// and files with a hard link elsewhere. A folder stands for all that is in it. Build folders
    /// are not listed, nor is a large file that holds only the chat's own work.
    pub unrecorded: Vec<PathBuf>,
}
