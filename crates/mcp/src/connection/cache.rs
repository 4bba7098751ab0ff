//! A cache of how a server connected, for the next connection in any process.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_config::Launch;
use hermes_protocol::LogError;
use serde::{Deserialize, Serialize};

use super::{Handshake, Target};
use crate::names::digest_of;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ConnectionCache {
    /// The handshake that worked, unless it is the one that is tried first anyway.
    #[serde(rename = "way")]
    pub handshake: Option<Handshake>,
    /// The last `WWW-Authenticate`, which names the scopes that the next sign-in must ask for.
    pub challenge: Option<String>,
}

/// If this file is missing or damaged, connecting only takes one more attempt.
pub struct ConnectionCacheFile(PathBuf);

impl ConnectionCacheFile {
    pub fn of(target: &Target, home: &Path) -> Self {
        let identity = match &target.launch {
            Launch::Stdio { command, args, .. } => format!("{command} {args:?}"),
            Launch::Http(remote) => format!("{} {}", remote.url, remote.sse),
        };
        let digest = digest_of(&format!("{identity} {:?}", target.protocol));
        Self(home.join("cache").join("connections").join(format!("{}.json", &digest[..24])))
    }

    pub fn read(&self) -> ConnectionCache {
        let text = fs::read(&self.0).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    pub fn change(&self, change: impl FnOnce(&mut ConnectionCache)) {
        let before = self.read();
        let mut cache = before.clone();
        change(&mut cache);
        if let (true, Some(folder)) = (cache != before, self.0.parent()) {
            let text = serde_json::to_vec(&cache).unwrap_or_default();
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&self.0, text))
                .log_error("cache how a server connects");
        }
    }
}
