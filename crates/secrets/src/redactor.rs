use std::sync::Arc;

use hermes_protocol::{Redact, Secret};
use parking_lot::RwLock;

use super::detect::is_distinctive;
use super::known::KnownSecrets;
use super::matches::Matches;

/// Masks every secret that it has ever been given: an old key may still be echoed by a server
/// that runs. Clones share what they know.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Arc<KnownSecrets>>>);

impl Redactor {
    /// Skips values so short or common that masking them would damage ordinary text.
    pub fn learn(&self, secrets: impl IntoIterator<Item = Secret>) {
        let secrets: Vec<Secret> = secrets.into_iter().collect();
        let mut known = self.0.write();
        let values = secrets.iter().map(|secret| secret.expose().trim());
        let new = values.filter(|value| is_distinctive(value) && !known.has(value));
        let new: Vec<_> = new.map(|value| ("", value)).collect();
        if !new.is_empty() {
            *known = Arc::new(known.with(new));
        }
    }

    /// Whether `text` holds a secret as it is, or escaped for JSON or a URL. This takes a tenth of
    /// the time of masking, which also finds base64 and hex.
    pub fn is_spelled_in(&self, text: &str) -> bool {
        self.known().is_spelled_in(text)
    }

    pub(super) fn known(&self) -> Arc<KnownSecrets> {
        self.0.read().clone()
    }
}

impl Redact for Redactor {
    fn redact(&self, text: &str) -> String {
        let mut matches = Matches::default();
        self.known().search(text, &mut matches);
        matches.mask(text)
    }

    fn settled(&self, text: &str) -> usize {
        let mut matches = Matches::default();
        self.known().search_unfinished(text, &mut matches);
        matches.settled(text)
    }
}
