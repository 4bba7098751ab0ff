//! What a connection has learned that the next one, in any process, should know.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_config::Launch;
use serde::{Deserialize, Serialize};

use super::{Target, Way};
use crate::names::digest_of;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    /// The way that worked, if it was not the one that is tried first anyway.
    pub way: Option<Way>,
    /// The last `WWW-Authenticate`, which names the scopes that the next sign-in must ask for.
    pub challenge: Option<String>,
}

/// A cache: a file that is missing or damaged only costs a second attempt.
#[derive(Clone)]
pub struct NotesFile(PathBuf);

impl NotesFile {
    pub fn of(target: &Target, home: &Path) -> Self {
        let identity = match &target.launch {
            Launch::Stdio { command, args, .. } => format!("{command} {args:?}"),
            Launch::Http(remote) => format!("{} {}", remote.url, remote.sse),
        };
        let digest = digest_of(&format!("{identity} {:?}", target.protocol));
        Self(home.join("cache").join("connections").join(format!("{}.json", &digest[..24])))
    }

    pub fn read(&self) -> Notes {
        let text = fs::read(&self.0).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    pub fn change(&self, change: impl FnOnce(&mut Notes)) {
        let before = self.read();
        let mut notes = before.clone();
        change(&mut notes);
        if let (true, Some(folder)) = (notes != before, self.0.parent()) {
            let text = serde_json::to_vec(&notes).unwrap_or_default();
            let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&self.0, text));
        }
    }
}
