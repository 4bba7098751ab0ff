//! One owner-only file per server, which holds its grant or says that the keychain does.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hermes_platform::fs::{Access, create_private_folder, write_atomic};
use hermes_protocol::{Problem, TokenStorage};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::time::Instant;
use url::Url;

use crate::grant::Grant;

const FOLDER: &str = "sign-ins";
/// A file with this extension lists keychain items from an unfinished save. All but the one that
/// the record names are to be erased.
const PENDING_EXTENSION: &str = "unsettled";
/// Longer than a refresh can take, unless its process is stopped or waits at a keychain prompt.
const LOCK_TIMEOUT: Duration = Duration::from_secs(90);
const LOCK_POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// New with every write, so that other processes notice without asking the keychain.
    pub revision: String,
    /// New with every sign-in, which may be another user's. A refresh keeps it.
    #[serde(default)]
    pub sign_in: String,
    /// The end of its keychain item's name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub item: String,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kept_in", rename_all = "snake_case")]
pub enum Content {
    Keychain,
    File { grant: Box<Grant> },
}

impl Content {
    pub fn of(grant: &Grant, place: &TokenStorage) -> Self {
        match place {
            TokenStorage::Keychain => Self::Keychain,
            TokenStorage::File { .. } => Self::File { grant: Box::new(grant.clone()) },
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RecordFile {
    folder: PathBuf,
    /// A digest, because a server's address may hold a key.
    name: String,
}

/// Must be held to change a record, across all processes. Dropping it releases the lock.
pub struct Lock {
    _file: File,
}

impl RecordFile {
    pub fn new(home: &Path, server: &Url, account: Option<&str>) -> Self {
        let account = account.map(|name| format!("#{name}")).unwrap_or_default();
        let address = server[..url::Position::AfterQuery].to_owned() + &account;
        Self { folder: home.join(FOLDER), name: digest(address.as_bytes()) }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.name))
    }

    pub fn all_pending(home: &Path) -> Vec<Self> {
        let folder = home.join(FOLDER);
        let paths = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let notes = paths.filter(|path| path.extension().is_some_and(|it| it == PENDING_EXTENSION));
        notes
            .filter_map(|path| {
                Some(Self { folder: folder.clone(), name: path.file_stem()?.to_str()?.to_owned() })
            })
            .collect()
    }

    pub async fn pending_items(&self) -> Vec<String> {
        let note = tokio::fs::read(self.path().with_extension(PENDING_EXTENSION)).await;
        serde_json::from_slice(&note.unwrap_or_default()).unwrap_or_default()
    }

    pub async fn write_pending_items(&self, items: &[String]) -> Result<(), Problem> {
        let items = items.to_vec();
        self.change(self.path().with_extension(PENDING_EXTENSION), move |path| {
            let mut file = File::create(path)?;
            file.write_all(&serde_json::to_vec(&items)?)?;
            file.sync_all()
        })
        .await
    }

    pub async fn clear_pending_items(&self) -> Result<(), Problem> {
        self.remove_file(self.path().with_extension(PENDING_EXTENSION)).await
    }

    /// The end of the name of the record's keychain item.
    pub async fn item(&self) -> Result<String, Problem> {
        Ok(self.read().await?.map(|record| record.item).unwrap_or_default())
    }

    pub async fn keychain_name(&self) -> Result<String, Problem> {
        self.item_name(&self.item().await?).await
    }

    /// Differs between homes, so that a copied profile does not share a rotating token.
    pub async fn item_name(&self, item: &str) -> Result<String, Problem> {
        let folder = tokio::fs::canonicalize(&self.folder).await;
        let folder = folder.map_err(|error| unreadable(&self.folder, &error))?;
        Ok(format!("mcp-{}{item}", digest(folder.join(&self.name).as_os_str().as_encoded_bytes())))
    }

    /// A damaged record reads as none, so that the next sign-in replaces it.
    pub async fn read(&self) -> Result<Option<Record>, Problem> {
        match tokio::fs::read(self.path()).await {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).ok()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(&self.path(), &error)),
        }
    }

    /// `None` if nobody is signed in.
    pub fn sign_in_id(&self) -> Option<String> {
        Some(serde_json::from_slice::<Record>(&fs::read(self.path()).ok()?).ok()?.sign_in)
    }

    pub async fn write(&self, record: Record) -> Result<(), Problem> {
        let write =
            move |path: &Path| write_atomic(path, &serde_json::to_vec(&record)?, Access::OwnerOnly);
        self.change(self.path(), write).await
    }

    pub async fn remove(&self) -> Result<(), Problem> {
        self.remove_file(self.path()).await
    }

    async fn remove_file(&self, path: PathBuf) -> Result<(), Problem> {
        self.change(path, |path| match fs::remove_file(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
        .await
    }

    pub async fn lock(&self) -> Result<Lock, Problem> {
        let path = self.path().with_extension("lock");
        let open =
            |path: &Path| File::options().create(true).write(true).truncate(false).open(path);
        let file = self.change(path.clone(), open).await?;
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _file: file }),
                Err(TryLockError::Error(error)) => return Err(unwritable(&path, &error)),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                    return Err(unwritable(&path, &"another Hermes process is holding it"));
                }
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
            }
        }
    }

    async fn change<T: Send + 'static>(
        &self,
        path: PathBuf,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let folder = self.folder.clone();
        let target = path.clone();
        let outcome = tokio::task::spawn_blocking(move || {
            create_private_folder(&folder)?;
            work(&target)
        });
        let outcome = outcome.await.unwrap_or_else(|error| Err(error.into()));
        outcome.map_err(|error| Problem::unwritable(&path, &error))
    }
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    Problem::FileUnreadable { path: path.display().to_string(), detail: error.to_string() }
}

pub fn unwritable(path: &Path, cause: &impl ToString) -> Problem {
    Problem::FileUnwritable { path: path.display().to_string(), detail: cause.to_string() }
}
