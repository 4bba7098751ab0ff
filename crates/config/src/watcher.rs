//! Notices saves of `config.yaml` and `.env`.
//!
//! It watches folders, not files, since a save by rename replaces the file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use hermes_platform::fs::MAX_LINKS;
use hermes_protocol::LogError;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use crate::text_file::{read_bytes, unreadable};
use crate::{Home, Result};

/// How long the files must be left alone for a save to count as done.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// How long a file must stay empty or missing before that counts as a change.
const EMPTY_GRACE: Duration = Duration::from_secs(2);

/// Stops when it is dropped.
pub struct Watcher {
    signals: Sender<Signal>,
}

enum Signal {
    Touched,
    Stop,
}

type Contents = [Result<Vec<u8>>; 2];

impl Watcher {
    /// Calls `on_change`, on a thread of its own, once for each save that changed the bytes.
    pub fn start(home: &Home, on_change: impl Fn() + Send + 'static) -> Result<Self> {
        let failed = |error: &dyn std::error::Error| {
            unreadable(home.path(), format!("it cannot be watched for changes: {error}"))
        };
        let (signals, receiver) = channel();
        let mut watches = Watches::new(home, signals.clone()).map_err(|error| failed(&error))?;
        watches.renew().map_err(|error| failed(&error))?;
        let reported = watches.read();
        std::thread::Builder::new()
            .name("config-watcher".to_owned())
            .spawn(move || report_changes(watches, &receiver, reported, on_change))
            .map_err(|error| failed(&error))?;
        Ok(Self { signals })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // The thread is not joined: `on_change` may be waiting for a lock that the caller holds.
        let _ = self.signals.send(Signal::Stop);
    }
}

fn report_changes(
    mut watches: Watches,
    signals: &Receiver<Signal>,
    mut reported: Contents,
    on_change: impl Fn(),
) {
    while let Ok(Signal::Touched) = signals.recv() {
        let mut quiet = DEBOUNCE;
        let contents = loop {
            match signals.recv_timeout(quiet) {
                Ok(Signal::Touched) => quiet = DEBOUNCE,
                Err(RecvTimeoutError::Timeout) => {
                    // A folder that vanished meanwhile is caught by the watch on its parent.
                    watches.renew().log_error("watch the config for changes");
                    let contents = watches.read();
                    if quiet == EMPTY_GRACE || !has_emptied(&reported, &contents) {
                        break contents;
                    }
                    quiet = EMPTY_GRACE;
                }
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }
        };
        if contents != reported {
            reported = contents;
            on_change();
        }
    }
}

fn has_emptied(before: &Contents, now: &Contents) -> bool {
    let is_blank = |file: &Result<Vec<u8>>| !file.as_ref().is_ok_and(|bytes| !bytes.is_empty());
    before.iter().zip(now).any(|(before, now)| before != now && is_blank(now))
}

struct Watches {
    files: [PathBuf; 2],
    backend: RecommendedWatcher,
    folders: BTreeSet<PathBuf>,
    /// The paths whose events matter. Others, such as the database's, are ignored.
    relevant: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Watches {
    fn new(home: &Home, signals: Sender<Signal>) -> notify::Result<Self> {
        let relevant = Arc::new(Mutex::new(BTreeSet::new()));
        let shared = Arc::clone(&relevant);
        let handler = move |event: notify::Result<notify::Event>| {
            let matters = |event: notify::Event| {
                event.need_rescan() || event.paths.iter().any(|path| shared.lock().contains(path))
            };
            if event.map_or(true, matters) {
                let _ = signals.send(Signal::Touched);
            }
        };
        // Access events are left out, since our own reads would cause them.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let backend = RecommendedWatcher::new(handler, config)?;
        let files = [home.config_path(), home.env_path()];
        Ok(Self { files, backend, folders: BTreeSet::new(), relevant })
    }

    fn read(&self) -> Contents {
        self.files.each_ref().map(|file| read_bytes(file))
    }

    /// Follows the links afresh, since any of them may point elsewhere now.
    fn renew(&mut self) -> notify::Result<()> {
        let steps: Vec<PathBuf> = self.files.iter().flat_map(|file| steps_to(file)).collect();
        let folders: BTreeSet<PathBuf> =
            steps.iter().filter_map(|step| step.parent()).map(Path::to_owned).collect();
        *self.relevant.lock() = steps.into_iter().chain(folders.iter().cloned()).collect();
        for stale in self.folders.difference(&folders) {
            // The system has dropped the watch already if the folder is gone.
            let _ = self.backend.unwatch(stale);
        }
        self.folders = folders;
        let watch = |folder: &PathBuf| self.backend.watch(folder, RecursiveMode::NonRecursive);
        let outcomes: Vec<_> = self.folders.iter().map(watch).collect();
        // One working watch is enough: a link's folder may be unreadable, as a shared `/home` can
        // be.
        outcomes.into_iter().reduce(notify::Result::or).unwrap_or(Ok(()))
    }
}

/// Each link on the way to `file`, then the file itself or the first part of it that is missing.
fn steps_to(file: &Path) -> Vec<PathBuf> {
    let mut steps = Vec::new();
    let mut path = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    'links: while steps.len() < MAX_LINKS {
        let mut reached = PathBuf::new();
        let mut components = path.components();
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                reached.pop();
                continue;
            }
            reached.push(component);
            if let Ok(target) = fs::read_link(&reached) {
                steps.push(reached.clone());
                reached.pop();
                path = reached.join(target).join(components.as_path());
                continue 'links;
            }
            if matches!(component, Component::Normal(_)) && !reached.exists() {
                break;
            }
        }
        steps.push(reached);
        break;
    }
    steps
}
