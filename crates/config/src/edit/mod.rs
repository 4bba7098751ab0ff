//! Changes to `config.yaml` and `.env`.

mod caution;
mod commands;
mod editor;
mod form;
mod journal;
mod keys;
mod oauth;
pub mod paste;
mod prices;
mod secret_variables;
pub mod servers;
pub mod tools;
mod toolsets;
mod transaction;

pub use caution::add_caution;
pub use editor::Editor;
pub use journal::Replacement;
pub(crate) use secret_variables::remove_unused_variables;
pub use secret_variables::{store_secrets, variable_name, variable_prefix};
pub use servers::{check_name, secret_prefix, usable_name};
pub use transaction::Files;
