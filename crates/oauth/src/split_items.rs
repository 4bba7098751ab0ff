//! Stores a secret that is too long for one keychain item in several. Windows allows 2,560 bytes,
//! and many services' tokens are longer.
//!
//! The item under the secret's own name then says where the parts are. New parts go beside the old
//! ones, so that a write which is cut short leaves the old secret whole.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::keychain::{Keychain, KeychainError};

const SETS: [char; 2] = ['a', 'b'];
/// Another process may replace the secret while its parts are being read.
const READ_ATTEMPTS: usize = 3;

pub struct SplitItems {
    pub keychain: Arc<dyn Keychain>,
    pub max_bytes: usize,
}

#[derive(Serialize, Deserialize)]
struct Head {
    set: char,
    parts: usize,
    sha256: String,
}

fn part_name(name: &str, set: char, index: usize) -> String {
    format!("{name}.{set}{index}")
}

impl SplitItems {
    /// The last part goes first, so that those which a failure leaves can still be found.
    fn erase_set(&self, name: &str, set: char) -> Result<(), KeychainError> {
        let mut count = 0;
        while self.keychain.read(&part_name(name, set, count))?.is_some() {
            count += 1;
        }
        (0..count).rev().try_for_each(|index| self.keychain.erase(&part_name(name, set, index)))
    }
}

impl Keychain for SplitItems {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, KeychainError> {
        for _ in 0..READ_ATTEMPTS {
            let Some(item) = self.keychain.read(name)? else { break };
            let Ok(Head { set, parts, sha256 }) = serde_json::from_slice(&item) else {
                return Ok(Some(item));
            };
            let mut secret = Vec::new();
            for index in 0..parts {
                let Some(part) = self.keychain.read(&part_name(name, set, index))? else { break };
                secret.extend(part);
            }
            if hex::encode(Sha256::digest(&secret)) == sha256 {
                return Ok(Some(secret));
            }
        }
        Ok(None)
    }

    fn write(&self, name: &str, secret: &[u8]) -> Result<(), KeychainError> {
        let head =
            self.keychain.read(name)?.and_then(|it| serde_json::from_slice::<Head>(&it).ok());
        let [first, second] = SETS;
        let is_in_first = head.is_some_and(|it| it.set == first);
        let (old, new) = if is_in_first { (first, second) } else { (second, first) };
        self.erase_set(name, new)?;
        if secret.len() <= self.max_bytes {
            self.keychain.write(name, secret)?;
        } else {
            let parts = secret.chunks(self.max_bytes);
            let sha256 = hex::encode(Sha256::digest(secret));
            let head = serde_json::json!(Head { set: new, parts: parts.len(), sha256 });
            for (index, part) in parts.enumerate() {
                self.keychain.write(&part_name(name, new, index), part)?;
            }
            self.keychain.write(name, head.to_string().as_bytes())?;
        }
        self.erase_set(name, old)
    }

    fn erase(&self, name: &str) -> Result<(), KeychainError> {
        SETS.into_iter().try_for_each(|set| self.erase_set(name, set))?;
        self.keychain.erase(name)
    }
}
