//! The tools that search, read and browse the web.

mod address;
mod api;
mod browser;
mod chord;
mod extract;
mod fetch;
mod guard;
mod search;
mod tool_host;

pub use address::{AddressKind, address_kind};
pub use api::{Api, RetryPolicy};
pub use browser::Browsers;
pub use chord::{Chord, Key};
pub use extract::WebExtract;
pub use fetch::{Download, download};
pub use guard::Guard;
pub use search::WebSearch;
pub use tool_host::{ToolHost, VisionRequest};
