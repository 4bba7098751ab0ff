//! Work that runs while nobody watches. Any process may edit jobs, subscribe and queue runs; the
//! gateway carries them out. All state is in the store, so each type here is cheap to make.

mod chat_links;
mod fence;
mod gateway_claim;
mod inbox;
mod jobs;
mod outbox;
mod overview;
mod report;
pub mod retries;
mod runner;
mod runs;
pub mod schedule;
mod subscriptions;

use jiff::Timestamp;

pub use self::chat_links::ChatLinks;
pub use self::fence::Fence;
pub use self::gateway_claim::GatewayClaim;
pub use self::inbox::Inbox;
pub use self::jobs::Jobs;
pub use self::outbox::{Outbox, SendOutcome};
pub use self::overview::overview;
pub use self::runner::{RunReport, Runner};
pub use self::runs::{ClaimedRun, Runs};
pub use self::subscriptions::{Receipt, SubscribeInput, Subscriptions, Upkeep, approval_summary};

/// The line that makes a run load these skills.
pub fn with_skills(prompt: &str, skills: &[String]) -> String {
    match skills {
        [] => prompt.to_owned(),
        _ => format!("{prompt}\n\nFirst read these skills: {}.", skills.join(", ")),
    }
}

/// In milliseconds since 1970, as all times here are.
pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}
