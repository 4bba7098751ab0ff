use serde::Serialize;
use ts_rs::TS;

/// A newer version of Hermes.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct UpdateOffer {
    pub version: String,
    /// Plain text from the release's server. It may be empty.
    pub notes: String,
}
