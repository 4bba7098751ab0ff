//! Changes to `config.yaml` and `.env`.

mod caution;
mod commands;
mod editor;
mod form;
mod import;
mod imported_servers;
mod install;
mod journal;
mod keys;
mod oauth;
pub(crate) mod paste;
mod prices;
mod servers;
mod skills;
mod stash;
mod tools;
mod toolsets;
mod transaction;

pub use editor::Editor;
pub use install::Checklist;
pub(crate) use install::place_candidate;
pub use journal::Replacement;
pub(crate) use paste::is_known_key;
pub(crate) use servers::{check_name, secret_prefix, usable_name};
pub(crate) use stash::{forget_variables, stash, variable_name, variable_prefix};
