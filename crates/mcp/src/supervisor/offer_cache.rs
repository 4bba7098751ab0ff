//! What a server offers while it sleeps or starts, and the file that keeps that for the next start.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_config::{Launch, ServerConfig};
use hermes_platform::fs::{Access, write_atomic};
use hermes_protocol::{GrantType, LogError, PromptCommand, Secret};
use serde::{Deserialize, Serialize};

use crate::connection::{Connection, Host, Target};
use crate::listing::Listing;
use crate::log::ServerLog;
use crate::names::{digest_of, file_name};

/// A server has a file for each folder that it has run in, and for each form of its entry.
const MAX_FILES_OF_SERVER: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub struct CachedOffers {
    pub listing: Arc<Listing>,
    pub has_resources: bool,
    pub prompts: Vec<PromptCommand>,
    /// How many starts in a row have found another list than the one that was saved.
    #[serde(default)]
    pub misses: u8,
}

impl CachedOffers {
    pub fn of(connection: &Connection, prompts: Vec<PromptCommand>) -> Self {
        Self {
            listing: connection.listing(),
            has_resources: connection.has_resources,
            prompts,
            misses: 0,
        }
    }
}

/// If this file is missing or damaged, the server is simply waited for, to list its tools.
pub struct OfferCacheFile {
    path: PathBuf,
    server: String,
    home: PathBuf,
    log: Arc<ServerLog>,
}

impl OfferCacheFile {
    /// The file name covers everything that could change the server's tools. A lazy server's leaves
    /// out the current folder, or a command would start it in each new one.
    pub fn of(target: &Target, config: &ServerConfig, host: &Host) -> Self {
        let launch = match &target.launch {
            Launch::Stdio { command, args, env, cwd } => format!("{:?}", (command, args, env, cwd)),
            Launch::Http(remote) => {
                let oauth = &remote.oauth_if_asked;
                let subject = oauth.subject_token.as_ref().map(Secret::expose);
                // With the other grants, the entry itself says who signs in.
                let sign_in = (oauth.grant == GrantType::AuthorizationCode)
                    .then(|| host.vault.sign_in_id(&remote.url, oauth.account.as_deref()));
                format!(
                    "{} {:?}",
                    remote.url,
                    (&remote.headers, &remote.tls, oauth, subject, sign_in)
                )
            }
        };
        let provider = host.provider_account(target).ok().flatten().map(|it| it.sign_in_id());
        let is_lazy = config.entry.as_ref().is_ok_and(|entry| entry.lifecycle.lazy);
        let place = (&config.project, (!is_lazy).then_some(&target.folder), &target.sandbox);
        let asked = (&target.capabilities, target.protocol, &target.provider_token, provider);
        // A list is saved as this version has checked and cleaned it.
        let version = env!("CARGO_PKG_VERSION");
        let digest = digest_of(&format!("{version} {launch} {place:?} {asked:?}"));
        let name = format!("{}-{}.json", file_name(&host.name), &digest[..24]);
        let path = folder_in(&host.home).join(name);
        Self { path, server: host.name.clone(), home: host.home.clone(), log: host.log.clone() }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.path == other.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&self) -> Option<CachedOffers> {
        let text = fs::read_to_string(&self.path).ok()?;
        // A value may have become a secret since the file was written.
        if self.log.redactor.is_spelled_in(&text) {
            self.remove();
            return None;
        }
        let offers: CachedOffers = serde_json::from_str(&text).ok()?;
        let mut schemas = offers.listing.tools.iter().map(|tool| tool.input_schema.as_str());
        let is_whole = schemas.all(|it| it.starts_with('{'));
        is_whole.then_some(offers)
    }

    /// If `prompts` is `None`, the prompts in the file are kept.
    pub fn write(&self, connection: &Connection, prompts: Option<Vec<PromptCommand>>) {
        let kept = || Some(connection.has_prompts.then(|| self.read())??.prompts);
        self.save(CachedOffers::of(connection, prompts.or_else(kept).unwrap_or_default()));
    }

    pub fn save(&self, mut offers: CachedOffers) {
        let Listing { tools, instructions, .. } = Arc::make_mut(&mut offers.listing);
        for tool in tools.iter_mut().chain(instructions) {
            tool.definition = tool.definition.as_ref().map(|it| it.digest_only());
        }
        let Ok(text) = serde_json::to_string(&offers) else { return };
        // Texts are masked already, but names and keys cannot be.
        if self.log.redact(&text) != text {
            return self.remove();
        }
        if !self.exists() {
            remove_files(&self.home, &self.server, MAX_FILES_OF_SERVER - 1);
        }
        fs::create_dir_all(folder_in(&self.home))
            .and_then(|()| write_atomic(&self.path, text.as_bytes(), Access::OwnerOnly))
            .log_error("cache a server's tools");
    }

    pub fn remove(&self) {
        let _may_be_missing = fs::remove_file(&self.path);
    }
}

/// Removes all but the newest `kept` files of a server.
pub fn remove_files(home: &Path, server: &str, kept: usize) {
    let prefix = file_name(server);
    let files = fs::read_dir(folder_in(home)).into_iter().flatten().flatten();
    let mut own: Vec<_> =
        files.filter(|it| it.file_name().to_string_lossy().starts_with(&prefix)).collect();
    own.sort_by_cached_key(|it| it.metadata().and_then(|it| it.modified()).ok());
    for file in own.iter().rev().skip(kept) {
        let _may_be_missing = fs::remove_file(file.path());
    }
}

fn folder_in(home: &Path) -> PathBuf {
    home.join("cache").join("tools")
}
