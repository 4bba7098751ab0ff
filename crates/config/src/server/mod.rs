//! The entries of `mcp_servers`.

mod asking;
mod budget;
mod entry;
mod fields;
mod filter;
mod launch;
mod lifecycle;
mod oauth;
mod remote;
mod requests;
mod sandbox;
mod summary;
mod tls;
mod warnings;

pub(crate) use asking::{ALWAYS_ALLOW, ASK, ASK_WRITES};
pub use asking::{Asking, Hints};
pub use budget::Budget;
pub(crate) use budget::{BUDGET_KEYS, COSTS, LIMITS, UNIT, read_range};
pub(crate) use entry::{PIN_TOOLS, check_key, read_trust};
pub use entry::{Protocol, ServerConfig, ServerEntry};
pub(crate) use fields::{Fields, default_value, list_in_text, read_names};
pub use filter::ToolFilter;
pub(crate) use filter::{Patterns, read_patterns};
pub use launch::Launch;
pub(crate) use launch::{check_header, parse_url, read_args};
pub use lifecycle::Lifecycle;
pub(crate) use lifecycle::{IDLE_TIMEOUT, LAZY, LIFECYCLE, MAX_LIFETIME};
pub(crate) use oauth::{read_auth, read_oauth, read_scopes};
pub(crate) use remote::REMOTE_KEYS;
pub use remote::Remote;
pub use requests::{Elicitation, Sampling};
pub use sandbox::Grants;
pub(crate) use sandbox::{SANDBOX, sandbox_block, sandbox_draft};
pub use tls::{ClientCert, Tls, Verify};
pub(crate) use warnings::ENTRY_KEYS;
