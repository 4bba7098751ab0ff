//! The answers that Retry and Edit have replaced.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::MessageId;

/// A message of the user's that has been sent more than once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Versions {
    /// The one that is shown.
    pub message: MessageId,
    /// Oldest first, and `message` among them.
    pub all: Vec<MessageId>,
}
