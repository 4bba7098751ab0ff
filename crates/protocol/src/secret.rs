use std::fmt;

use serde::Deserialize;
use ts_rs::TS;

/// The text that replaces a secret wherever text is shown, stored or sent to a model.
pub const MASK: &str = "••••••••";

/// A value that can come in from a face but never go out: it has no `Serialize` and no `Display`.
#[derive(Clone, PartialEq, Eq, Deserialize, TS)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Replaces every known secret value with [`MASK`].
pub trait Redact: Send + Sync {
    fn redact(&self, text: &str) -> String;

    /// For streamed text: the length of the prefix that is masked the same way whatever follows.
    /// The rest may be the start of a secret, and should wait for the next piece.
    fn settled(&self, text: &str) -> usize {
        text.len()
    }
}

/// Masks nothing.
pub struct NoSecrets;

impl Redact for NoSecrets {
    fn redact(&self, text: &str) -> String {
        text.to_owned()
    }
}
