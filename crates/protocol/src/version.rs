//! The answers that Retry and Edit have replaced.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::MessageId;

/// A message of the user's that has been sent more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Versions {
    pub message: MessageId,
    /// The one that is shown, counted from 1.
    pub number: u32,
    pub count: u32,
}
