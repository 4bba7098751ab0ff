//! Tells other processes that a call is running, and after a kill, until when it ran.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, SystemTime};

use hermes_platform::fs::create_private_folder;
use hermes_protocol::LogError;

use crate::store::{Locked, open_private};

const HEARTBEAT: Duration = Duration::from_millis(100);

/// A locked file whose modification time is updated regularly.
pub struct Lease {
    file: Arc<Locked>,
    _stops_heartbeat: Sender<()>,
}

impl Lease {
    fn path(store: &Path, call: i64) -> PathBuf {
        store.join("calls").join(call.to_string())
    }

    pub fn take(store: &Path, call: i64) -> io::Result<Self> {
        create_private_folder(&store.join("calls"))?;
        let file = Arc::new(Locked(open_private(&Self::path(store, call))?));
        file.0.lock()?;
        let (sender, stop) = channel();
        let beating = file.clone();
        thread::Builder::new().name("checkpoint-lease".into()).spawn(move || {
            while stop.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = beating.0.set_modified(SystemTime::now());
            }
        })?;
        Ok(Self { file, _stops_heartbeat: sender })
    }

    /// When the call was last known to run. `None` while it still does.
    pub fn ended_at(store: &Path, call: i64) -> Option<SystemTime> {
        let Ok(file) = File::open(Self::path(store, call)).map(Locked) else {
            return Some(SystemTime::UNIX_EPOCH);
        };
        if let Err(TryLockError::WouldBlock) = file.0.try_lock() {
            return None;
        }
        Some(file.0.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.file.0.set_modified(SystemTime::now()).log_error("record when a call ended");
        let _ = self.file.0.unlock();
    }
}
