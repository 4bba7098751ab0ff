//! Moves a sign-in from a trial into the real vault, as part of a save that may be cut short.
//!
//! The new token gets a keychain item of its own, so that replacing one file, the record, is all
//! it takes to go from the old token to the new. A note names both items beforehand, and whichever
//! the record does not name afterwards is erased, now or at the next start.

use std::path::PathBuf;

use hermes_protocol::{LogError, Problem, TokenStorage};
use oauth2::CsrfToken;
use url::Url;

use crate::keychain::KeychainError;
use crate::records::{self, Content, Lock, Record, RecordFile};
use crate::vault::{Slot, Vault};

/// The caller writes `record` to `path` or does not, and then calls [`Handover::finish`].
pub struct Handover {
    pub path: PathBuf,
    pub record: Vec<u8>,
    pub place: TokenStorage,
    slot: Slot,
    lock: Lock,
}

impl Vault {
    /// `None` if this trial has not signed in to `server`.
    pub async fn hand_over(
        &self,
        server: &Url,
        account: Option<&str>,
    ) -> Result<Option<Handover>, Problem> {
        let slot = self.slot(server, account);
        let Some(trial_grant) = slot.trial_grant() else { return Ok(None) };
        let file = &slot.file;
        let lock = file.lock().await?;
        let path = file.path();
        let unwritable = |error: serde_json::Error| records::unwritable(&path, &error);
        let item = format!("-{}", CsrfToken::new_random_len(6).into_secret());
        let old = file.read().await?.filter(|old| matches!(old.content, Content::Keychain));
        let mut items = file.pending_items().await;
        items.extend(old.map(|old| old.item).into_iter().chain([item.clone()]));
        file.write_pending_items(&items).await?;

        let name = file.item_name(&item).await?;
        let secret = serde_json::to_vec(&trial_grant.grant).map_err(unwritable)?;
        slot.keychain().forget_refusal();
        let written = slot.keychain().ask(move |keychain| keychain.write(&name, &secret)).await;
        let place = if written.is_ok() { TokenStorage::Keychain } else { slot.file_place() };
        let content = Content::of(&trial_grant.grant, &place);
        let revision = CsrfToken::new_random().into_secret();
        let record = Record { sign_in: revision.clone(), revision, item, content };
        let record = serde_json::to_vec(&record).map_err(unwritable)?;
        Ok(Some(Handover { path, record, place, slot, lock }))
    }

    /// Erases the items that a crash left over. `settle_files` must undo or finish a save that was
    /// cut short: until then, a record may still change.
    pub async fn tidy(&self, settle_files: impl Fn() -> Result<(), Problem>) {
        for file in RecordFile::all_pending(self.home()) {
            let slot = self.slot_of(file);
            if let Ok(lock) = slot.file.lock().await
                && settle_files().is_ok()
            {
                erase_unused(&slot, &lock).await;
            }
        }
    }
}

impl Handover {
    /// Call this once the record will no longer change.
    pub async fn finish(self) {
        erase_unused(&self.slot, &self.lock).await;
    }
}

/// After a failure the list of pending items stays, so that the next start tries again.
async fn erase_unused(slot: &Slot, _: &Lock) -> Option<()> {
    let record = slot.file.read().await.ok()?;
    let in_use = record.filter(|it| matches!(it.content, Content::Keychain)).map(|it| it.item);
    for item in slot.file.pending_items().await.iter().filter(|it| Some(*it) != in_use.as_ref()) {
        let name = slot.file.item_name(item).await.ok()?;
        if let Err(KeychainError::Refused(_)) = slot.keychain().ask(move |it| it.erase(&name)).await
        {
            return None;
        }
    }
    slot.file.clear_pending_items().await.log_error("finish saving a sign-in")
}
