//! Stores grants in the keychain if possible, and otherwise in an owner-only file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_protocol::{LogError, Problem, Secret, TokenStorage};
use oauth2::CsrfToken;
use parking_lot::Mutex;
use url::Url;

use crate::grant::{Grant, Tokens};
use crate::keychain::{Keychain, KeychainError, KeychainGate, SystemKeychain};
use crate::records::{self, Content, Lock, Record, RecordFile};

/// The sign-ins of one home folder. A process has one, and clones it.
#[derive(Clone)]
pub struct Vault(Arc<Shared>, Option<TrialGrants>);

/// The sign-ins made while trying an unsaved server. They exist only in memory.
type TrialGrants = Arc<Mutex<HashMap<RecordFile, Arc<SavedGrant>>>>;

struct Shared {
    home: PathBuf,
    keychain: KeychainGate,
    on_secret: Box<dyn Fn(Secret) + Send + Sync>,
    cache: Mutex<HashMap<RecordFile, Arc<SavedGrant>>>,
}

pub(crate) struct SavedGrant {
    pub grant: Grant,
    pub place: TokenStorage,
    revision: String,
    /// False if saving failed after a refresh, so that this is the only copy of a rotated token.
    is_stored: bool,
}

impl Vault {
    /// This does no I/O. `on_secret` is called with every token, code and client secret as soon as
    /// it is loaded or received.
    pub fn new(home: &Path, on_secret: impl Fn(Secret) + Send + Sync + 'static) -> Self {
        Self::with_keychain(home, Some(Arc::new(SystemKeychain)), on_secret)
    }

    /// Like [`Vault::new`], with another keychain than the system's, or with none.
    pub fn with_keychain(
        home: &Path,
        keychain: Option<Arc<dyn Keychain>>,
        on_secret: impl Fn(Secret) + Send + Sync + 'static,
    ) -> Self {
        let keychain = KeychainGate::new(keychain);
        let on_secret = Box::new(on_secret);
        let shared = Shared { home: home.to_owned(), keychain, on_secret, cache: Mutex::default() };
        Self(Arc::new(shared), None)
    }

    /// A view in which new sign-ins stay in memory. Saved ones are used and refreshed as ever.
    pub fn on_trial(&self) -> Self {
        Self(self.0.clone(), Some(TrialGrants::default()))
    }

    /// Lets the next use ask a locked keychain once more, and read the tokens again.
    pub fn retry(&self) {
        self.0.keychain.forget_refusal();
        self.0.cache.lock().retain(|_, saved_grant| !saved_grant.is_stored);
    }

    /// False when there is no keychain. Only writing shows that one is locked, so this writes an
    /// item and erases it.
    pub async fn check_keychain(&self) -> Result<bool, Problem> {
        const ITEM: &str = "check";
        let check = |keychain: &dyn Keychain| {
            keychain.write(ITEM, b"no secret").and_then(|()| keychain.erase(ITEM))
        };
        match self.0.keychain.ask(check).await {
            Ok(()) => Ok(true),
            Err(KeychainError::Absent) => Ok(false),
            Err(error) => Err(locked(error)),
        }
    }

    /// Changes with each sign-in to `server` and each sign-out, and is no secret.
    pub fn sign_in_id(&self, server: &Url, account: Option<&str>) -> Option<String> {
        self.slot(server, account).file.sign_in_id()
    }

    pub(crate) fn slot(&self, server: &Url, account: Option<&str>) -> Slot {
        self.slot_of(RecordFile::new(&self.0.home, server, account))
    }

    pub(crate) fn slot_of(&self, file: RecordFile) -> Slot {
        Slot { vault: self.0.clone(), trial: self.1.clone(), file }
    }

    pub(crate) fn home(&self) -> &Path {
        &self.0.home
    }
}

/// One server's part of the vault.
pub(crate) struct Slot {
    vault: Arc<Shared>,
    trial: Option<TrialGrants>,
    pub file: RecordFile,
}

impl Slot {
    pub fn keychain(&self) -> &KeychainGate {
        &self.vault.keychain
    }

    pub fn trial_grant(&self) -> Option<Arc<SavedGrant>> {
        self.trial.as_ref()?.lock().get(&self.file).cloned()
    }

    fn keep_in_trial(&self, trial: &TrialGrants, grant: Grant) -> TokenStorage {
        // Where it will be kept is not known yet, and a trial shows no place.
        let saved_grant = SavedGrant {
            grant,
            place: TokenStorage::Keychain,
            revision: String::new(),
            is_stored: false,
        };
        trial.lock().insert(self.file.clone(), Arc::new(saved_grant));
        TokenStorage::Keychain
    }

    pub fn report_secrets<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
            (self.vault.on_secret)(Secret::new(secret));
        }
    }

    /// Uses the cached grant, unless a process has changed the record.
    pub async fn load(&self) -> Result<Option<Arc<SavedGrant>>, Problem> {
        if let Some(trial_grant) = self.trial_grant() {
            return Ok(Some(trial_grant));
        }
        let Some(Record { revision, content, .. }) = self.file.read().await? else {
            return Ok(None);
        };
        if let Some(saved_grant) = self.cached().filter(|it| it.revision == revision) {
            return Ok(Some(saved_grant));
        }
        let (grant, place) = match content {
            Content::File { grant } => (Some(*grant), self.file_place()),
            Content::Keychain => (self.read_keychain().await?, TokenStorage::Keychain),
        };
        Ok(grant.map(|grant| {
            self.report_secrets(grant.secrets());
            self.remember(SavedGrant { grant, place, revision, is_stored: true })
        }))
    }

    pub async fn tokens(&self) -> Result<Option<Tokens>, Problem> {
        Ok(self.load().await?.and_then(|saved_grant| saved_grant.grant.tokens.clone()))
    }

    /// Bypasses the cache, since a process may have died between writing the keychain and the
    /// record.
    pub async fn reload(&self, _: &Lock) -> Result<Option<Arc<SavedGrant>>, Problem> {
        if self.cached().is_some_and(|saved_grant| saved_grant.is_stored) {
            self.vault.cache.lock().remove(&self.file);
        }
        self.load().await
    }

    /// Saves a new sign-in. The user is there, so a keychain that refused earlier is asked again.
    pub async fn save(&self, _: &Lock, grant: Grant) -> Result<TokenStorage, Problem> {
        if let Some(trial) = &self.trial {
            return Ok(self.keep_in_trial(trial, grant));
        }
        self.vault.keychain.forget_refusal();
        self.write_keychain_or_file(grant, CsrfToken::new_random().into_secret()).await
    }

    async fn write_keychain_or_file(
        &self,
        grant: Grant,
        sign_in: String,
    ) -> Result<TokenStorage, Problem> {
        let in_keychain = |record: Record| matches!(record.content, Content::Keychain);
        let was_in_keychain = self.file.read().await?.is_some_and(in_keychain);
        let name = self.file.keychain_name().await?;
        let secret = serde_json::to_vec(&grant)
            .map_err(|error| records::unwritable(&self.file.path(), &error))?;
        let written = self.vault.keychain.ask(move |keychain| keychain.write(&name, &secret)).await;
        if written.log_error("use the keychain, so the token goes to a file").is_some() {
            return self.write_record(grant, TokenStorage::Keychain, sign_in).await;
        }
        let place = self.write_record(grant, self.file_place(), sign_in).await?;
        if was_in_keychain {
            // The file has taken over, so an item that stays behind is never read.
            self.erase_keychain().await.log_error("erase an old token from the keychain");
        }
        Ok(place)
    }

    /// Saves what a refresh brought. A grant in a file stays there, since a session with no
    /// keychain may be using it.
    pub async fn update(&self, _: &Lock, earlier: &SavedGrant, grant: Grant) {
        if let Some(trial) = self.trial.as_ref().filter(|_| self.trial_grant().is_some()) {
            self.keep_in_trial(trial, grant);
            return;
        }
        let place = earlier.place.clone();
        let sign_in = self.file.sign_in_id().unwrap_or_default();
        let saved = match place {
            TokenStorage::Keychain => self.write_keychain_or_file(grant.clone(), sign_in).await,
            TokenStorage::File { .. } => {
                self.write_record(grant.clone(), place.clone(), sign_in).await
            }
        };
        if saved.log_error("save a refreshed token").is_none() {
            let revision = earlier.revision.clone();
            self.remember(SavedGrant { grant, place, revision, is_stored: false });
        }
    }

    pub async fn erase(&self, _: &Lock) -> Result<(), Problem> {
        if let Some(Record { content: Content::Keychain, .. }) = self.file.read().await? {
            self.erase_keychain().await?;
        }
        self.vault.cache.lock().remove(&self.file);
        self.file.remove().await
    }

    async fn write_record(
        &self,
        grant: Grant,
        place: TokenStorage,
        sign_in: String,
    ) -> Result<TokenStorage, Problem> {
        let content = Content::of(&grant, &place);
        let revision = CsrfToken::new_random().into_secret();
        let item = self.file.item().await?;
        self.file.write(Record { revision: revision.clone(), sign_in, item, content }).await?;
        self.remember(SavedGrant { grant, place: place.clone(), revision, is_stored: true });
        Ok(place)
    }

    async fn read_keychain(&self) -> Result<Option<Grant>, Problem> {
        let name = self.file.keychain_name().await?;
        match self.vault.keychain.ask(move |keychain| keychain.read(&name)).await {
            Ok(secret) => Ok(secret.and_then(|secret| serde_json::from_slice(&secret).ok())),
            // This session has no keychain. A retry would not help, but signing in again does.
            Err(KeychainError::Absent) => Ok(None),
            Err(error) => Err(locked(error)),
        }
    }

    async fn erase_keychain(&self) -> Result<(), Problem> {
        let name = self.file.keychain_name().await?;
        self.vault.keychain.ask(move |keychain| keychain.erase(&name)).await.map_err(locked)
    }

    fn cached(&self) -> Option<Arc<SavedGrant>> {
        self.vault.cache.lock().get(&self.file).cloned()
    }

    fn remember(&self, saved_grant: SavedGrant) -> Arc<SavedGrant> {
        let saved_grant = Arc::new(saved_grant);
        self.vault.cache.lock().insert(self.file.clone(), saved_grant.clone());
        saved_grant
    }

    pub fn file_place(&self) -> TokenStorage {
        TokenStorage::File { path: self.file.path().display().to_string() }
    }
}

fn locked(error: KeychainError) -> Problem {
    Problem::KeychainLocked { detail: error.to_string() }
}
