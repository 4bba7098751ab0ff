use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// One transcript, such as `20250225_143052_a1b2c3`.
    SessionId(String)
}
id! {
    /// The account that a session's spending is booked to.
    BudgetId(String)
}
id! {
    /// Grows with every saved message.
    MessageId(i64)
}
id! {
    /// Pairs a tool call with its result. Unique in a session.
    CallId(String)
}
id! {
    /// A question that waits for a person.
    AskId(u64)
}
id! {
    /// A file in the media cache, as `<chat>/<file name>`.
    MediaId(String)
}
id! {
    /// An attachment that has not been sent yet.
    AttachmentId(u64)
}
id! {
    /// A setup card that is open.
    SetupId(u64)
}

impl Copy for SetupId {}
impl Copy for AttachmentId {}
impl Copy for MessageId {}
impl Copy for AskId {}
