//! The operating system's keychain, with one call at a time.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::PRODUCT;
use crate::split_items::SplitItems;

/// A prompt may be on a screen that nobody is at, as with SSH to a desktop.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// `CRED_MAX_CREDENTIAL_BLOB_SIZE`
const MAX_WINDOWS_ITEM_BYTES: usize = 2560;

/// A store of named secrets. Its calls may block for as long as a prompt is on the screen.
pub trait Keychain: Send + Sync + 'static {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, KeychainError>;
    fn write(&self, name: &str, secret: &[u8]) -> Result<(), KeychainError>;
    fn erase(&self, name: &str) -> Result<(), KeychainError>;

    /// A longer secret is split over several items.
    fn max_item_bytes(&self) -> Option<usize> {
        None
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum KeychainError {
    #[error("it cannot be reached from this login session")]
    Absent,
    #[error("the secret does not fit in it")]
    TooLong,
    #[error("{0}")]
    Refused(String),
}

/// Keychain Services, the Windows Credential Manager, or the Secret Service.
pub struct SystemKeychain;

impl Keychain for SystemKeychain {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, KeychainError> {
        with_item(name, keyring::Entry::get_secret)
    }

    fn write(&self, name: &str, secret: &[u8]) -> Result<(), KeychainError> {
        with_item(name, |item| item.set_secret(secret))?.ok_or(KeychainError::Absent)
    }

    fn erase(&self, name: &str) -> Result<(), KeychainError> {
        with_item(name, keyring::Entry::delete_credential).map(drop)
    }

    fn max_item_bytes(&self) -> Option<usize> {
        cfg!(windows).then_some(MAX_WINDOWS_ITEM_BYTES)
    }
}

fn with_item<T>(
    name: &str,
    call: impl FnOnce(&keyring::Entry) -> keyring::Result<T>,
) -> Result<Option<T>, KeychainError> {
    match keyring::Entry::new(PRODUCT, name).and_then(|item| call(&item)) {
        Ok(value) => Ok(Some(value)),
        Err(keyring::Error::NoEntry) => Ok(None),
        Err(keyring::Error::NoDefaultStore) => Err(KeychainError::Absent),
        Err(keyring::Error::TooLong(..)) => Err(KeychainError::TooLong),
        Err(keyring::Error::NoStorageAccess(cause) | keyring::Error::PlatformFailure(cause)) => {
            Err(KeychainError::Refused(cause.to_string()))
        }
        Err(other) => Err(KeychainError::Refused(other.to_string())),
    }
}

/// Lets one call through at a time, and none after a refusal, so that many servers starting
/// together raise one prompt.
pub struct KeychainGate {
    keychain: Option<Arc<dyn Keychain>>,
    turn: Arc<tokio::sync::Mutex<()>>,
    refusal: Arc<Mutex<Option<KeychainError>>>,
}

impl KeychainGate {
    pub fn new(keychain: Option<Arc<dyn Keychain>>) -> Self {
        let keychain = keychain.map(|keychain| match keychain.max_item_bytes() {
            Some(max_bytes) => Arc::new(SplitItems { keychain, max_bytes }),
            None => keychain,
        });
        Self { keychain, turn: Arc::default(), refusal: Arc::default() }
    }

    pub fn forget_refusal(&self) {
        self.refusal.lock().take();
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Keychain) -> Result<T, KeychainError> + Send + 'static,
    ) -> Result<T, KeychainError> {
        self.check_refusal()?;
        tokio::time::timeout(ANSWER_TIMEOUT, self.ask_under_lock(call)).await.unwrap_or_else(|_| {
            let detail = format!("it has not answered in {} s", ANSWER_TIMEOUT.as_secs());
            Err(self.refusal.lock().insert(KeychainError::Refused(detail)).clone())
        })
    }

    fn check_refusal(&self) -> Result<(), KeychainError> {
        self.refusal.lock().clone().map_or(Ok(()), Err)
    }

    async fn ask_under_lock<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Keychain) -> Result<T, KeychainError> + Send + 'static,
    ) -> Result<T, KeychainError> {
        let keychain = self.keychain.clone().ok_or(KeychainError::Absent)?;
        let turn = self.turn.clone().lock_owned().await;
        self.check_refusal()?;
        let refusal = self.refusal.clone();
        let (sender, answer) = oneshot::channel();
        // Not the runtime's blocking pool: an unanswered prompt would keep the program from ending.
        let thread = std::thread::Builder::new().name("keychain".into()).spawn(move || {
            let outcome = call(&*keychain);
            if let Err(error @ KeychainError::Refused(_)) = &outcome {
                *refusal.lock() = Some(error.clone());
            }
            drop(turn);
            let _ = sender.send(outcome);
        });
        thread.map_err(|error| KeychainError::Refused(error.to_string()))?;
        answer.await.unwrap_or_else(|_| Err(KeychainError::Refused("it gave no answer".into())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_unanswered_prompt_counts_as_a_refusal() {
        // The calls below never use the keychain that they are handed.
        let gate = KeychainGate::new(Some(Arc::new(SystemKeychain)));
        let (answer, prompt) = std::sync::mpsc::channel();
        let refused = Err(KeychainError::Refused("it has not answered in 60 s".into()));

        assert_eq!(gate.ask(move |_| Ok(prompt.recv().is_ok())).await, refused);
        answer.send(()).unwrap();
        tokio::time::resume();
        assert_eq!(gate.ask(|_| Ok(true)).await, refused);

        gate.forget_refusal();
        assert_eq!(gate.ask(|_| Ok(true)).await, Ok(true));
    }
}
