//! Keeps grants: in the keychain where it can, else in an owner-only file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_protocol::{Problem, Secret, TokenPlace};
use oauth2::CsrfToken;
use parking_lot::Mutex;
use url::Url;

use crate::grant::Grant;
use crate::keychain::{Gate, Keychain, KeychainError, SystemKeychain};
use crate::records::{self, Content, Lock, Record, RecordFile};

/// The sign-ins of one home folder. A process has one, and clones it.
#[derive(Clone)]
pub struct Vault(Arc<Shared>, Option<Held>);

/// The sign-ins that a trial has made, which are nowhere else.
type Held = Arc<Mutex<HashMap<RecordFile, Arc<Kept>>>>;

struct Shared {
    home: PathBuf,
    keychain: Gate,
    on_secret: Box<dyn Fn(Secret) + Send + Sync>,
    cache: Mutex<HashMap<RecordFile, Arc<Kept>>>,
}

pub(crate) struct Kept {
    pub grant: Grant,
    pub place: TokenPlace,
    revision: String,
    source: Source,
}

#[derive(PartialEq)]
enum Source {
    Stored,
    /// Saving failed after a refresh, so this is the only copy of a rotated token.
    MemoryOnly,
}

impl Vault {
    /// Touches nothing yet. `on_secret` hears of every token, code and client secret as soon as it
    /// is loaded or received.
    pub fn new(home: &Path, on_secret: impl Fn(Secret) + Send + Sync + 'static) -> Self {
        Self::with_keychain(home, Some(Arc::new(SystemKeychain)), on_secret)
    }

    /// Like [`Vault::new`], with another keychain than the system's, or with none.
    pub fn with_keychain(
        home: &Path,
        keychain: Option<Arc<dyn Keychain>>,
        on_secret: impl Fn(Secret) + Send + Sync + 'static,
    ) -> Self {
        Self(
            Arc::new(Shared {
                home: home.to_owned(),
                keychain: Gate::new(keychain),
                on_secret: Box::new(on_secret),
                cache: Mutex::default(),
            }),
            None,
        )
    }

    /// A view in which new sign-ins stay in memory. Saved ones are used and refreshed as ever.
    pub fn on_trial(&self) -> Self {
        Self(self.0.clone(), Some(Held::default()))
    }

    /// Lets the next use ask a locked keychain once more, and read the tokens again.
    pub fn retry(&self) {
        self.0.keychain.forget_refusal();
        self.0.cache.lock().retain(|_, kept| kept.source == Source::MemoryOnly);
    }

    /// False when there is no keychain. Only writing shows that one is locked, so this writes an
    /// item and erases it.
    pub async fn check_keychain(&self) -> Result<bool, Problem> {
        const ITEM: &str = "check";
        let checked = self
            .0
            .keychain
            .ask(|keychain| keychain.write(ITEM, b"no secret").and_then(|()| keychain.erase(ITEM)));
        match checked.await {
            Ok(()) => Ok(true),
            Err(KeychainError::Absent) => Ok(false),
            Err(error) => Err(locked(error)),
        }
    }

    pub(crate) fn slot(&self, server: &Url) -> Slot {
        self.slot_of(RecordFile::new(&self.0.home, server))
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
    trial: Option<Held>,
    pub file: RecordFile,
}

impl Slot {
    pub fn keychain(&self) -> &Gate {
        &self.vault.keychain
    }

    pub fn held(&self) -> Option<Arc<Kept>> {
        self.trial.as_ref()?.lock().get(&self.file).cloned()
    }

    fn hold(&self, trial: &Held, grant: Grant) -> TokenPlace {
        // Where it will be kept is not known yet, and a trial shows no place.
        let kept = Kept {
            grant,
            place: TokenPlace::Keychain,
            revision: String::new(),
            source: Source::MemoryOnly,
        };
        trial.lock().insert(self.file.clone(), Arc::new(kept));
        TokenPlace::Keychain
    }

    pub fn announce<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
            (self.vault.on_secret)(Secret::new(secret));
        }
    }

    pub async fn lock(&self) -> Result<Lock, Problem> {
        self.file.lock().await
    }

    /// Comes from memory, unless a process has changed the record.
    pub async fn load(&self) -> Result<Option<Arc<Kept>>, Problem> {
        if let Some(held) = self.held() {
            return Ok(Some(held));
        }
        let Some(Record { revision, content, .. }) = self.file.read().await? else {
            return Ok(None);
        };
        if let Some(kept) = self.cached().filter(|kept| kept.revision == revision) {
            return Ok(Some(kept));
        }
        let (grant, place) = match content {
            Content::File { grant } => (Some(*grant), self.file_place()),
            Content::Keychain => (self.read_keychain().await?, TokenPlace::Keychain),
        };
        Ok(grant.map(|grant| {
            self.announce(grant.secrets());
            self.remember(Kept { grant, place, revision, source: Source::Stored })
        }))
    }

    /// Goes past the cache: a process may have died between writing the keychain and the record.
    pub async fn reload(&self, _: &Lock) -> Result<Option<Arc<Kept>>, Problem> {
        if self.cached().is_some_and(|kept| kept.source == Source::Stored) {
            self.vault.cache.lock().remove(&self.file);
        }
        self.load().await
    }

    /// Saves a new sign-in. The user is there, so a keychain that refused earlier is asked again.
    pub async fn save(&self, _: &Lock, grant: Grant) -> Result<TokenPlace, Problem> {
        if let Some(trial) = &self.trial {
            return Ok(self.hold(trial, grant));
        }
        self.vault.keychain.forget_refusal();
        self.write_keychain_or_file(grant).await
    }

    async fn write_keychain_or_file(&self, grant: Grant) -> Result<TokenPlace, Problem> {
        let in_keychain = |record: Record| matches!(record.content, Content::Keychain);
        let was_in_keychain = self.file.read().await?.is_some_and(in_keychain);
        let name = self.file.keychain_name().await?;
        let secret = serde_json::to_vec(&grant)
            .map_err(|error| records::unwritable(&self.file.path(), &error))?;
        if self.vault.keychain.ask(move |keychain| keychain.write(&name, &secret)).await.is_ok() {
            return self.write_record(grant, TokenPlace::Keychain).await;
        }
        let place = self.write_record(grant, self.file_place()).await?;
        if was_in_keychain {
            // The file has taken over, so an item that stays behind is never read.
            let _ = self.erase_keychain().await;
        }
        Ok(place)
    }

    /// Saves what a refresh brought. A grant in a file stays there, since a session with no
    /// keychain may be using it.
    pub async fn update(&self, _: &Lock, earlier: &Kept, grant: Grant) {
        if let Some(trial) = self.trial.as_ref().filter(|_| self.held().is_some()) {
            self.hold(trial, grant);
            return;
        }
        let place = earlier.place.clone();
        let saved = match place {
            TokenPlace::Keychain => self.write_keychain_or_file(grant.clone()).await,
            TokenPlace::File { .. } => self.write_record(grant.clone(), place.clone()).await,
        };
        if saved.is_err() {
            let revision = earlier.revision.clone();
            self.remember(Kept { grant, place, revision, source: Source::MemoryOnly });
        }
    }

    pub async fn erase(&self, _: &Lock) -> Result<(), Problem> {
        if let Some(Record { content: Content::Keychain, .. }) = self.file.read().await? {
            self.erase_keychain().await?;
        }
        self.vault.cache.lock().remove(&self.file);
        self.file.remove().await
    }

    async fn write_record(&self, grant: Grant, place: TokenPlace) -> Result<TokenPlace, Problem> {
        let content = match place {
            TokenPlace::Keychain => Content::Keychain,
            TokenPlace::File { .. } => Content::File { grant: Box::new(grant.clone()) },
        };
        let revision = CsrfToken::new_random().into_secret();
        self.file
            .write(Record { revision: revision.clone(), item: self.file.item().await?, content })
            .await?;
        Ok(self.remember(Kept { grant, place, revision, source: Source::Stored }).place.clone())
    }

    async fn read_keychain(&self) -> Result<Option<Grant>, Problem> {
        let name = self.file.keychain_name().await?;
        match self.vault.keychain.ask(move |keychain| keychain.read(&name)).await {
            Ok(secret) => Ok(secret.and_then(|secret| serde_json::from_slice(&secret).ok())),
            // No retry would help, but signing in from here does.
            Err(KeychainError::Absent) => Ok(None),
            Err(error) => Err(locked(error)),
        }
    }

    async fn erase_keychain(&self) -> Result<(), Problem> {
        let name = self.file.keychain_name().await?;
        self.vault.keychain.ask(move |keychain| keychain.erase(&name)).await.map_err(locked)
    }

    fn cached(&self) -> Option<Arc<Kept>> {
        self.vault.cache.lock().get(&self.file).cloned()
    }

    fn remember(&self, kept: Kept) -> Arc<Kept> {
        let kept = Arc::new(kept);
        self.vault.cache.lock().insert(self.file.clone(), kept.clone());
        kept
    }

    pub fn file_place(&self) -> TokenPlace {
        TokenPlace::File { path: self.file.path().display().to_string() }
    }
}

fn locked(error: KeychainError) -> Problem {
    Problem::KeychainLocked { detail: error.to_string() }
}
