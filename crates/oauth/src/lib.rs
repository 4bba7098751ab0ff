//! Signs in to MCP servers with OAuth, and keeps the tokens.
//!
//! A process has one [`Vault`]. An [`Account`] gives the token for one server, and begins an
//! [`Authorization`] when the user must sign in. A [`ProviderAccount`] does the same for a
//! provider whose token several servers share. Nothing here opens a browser.

mod account;
mod address;
mod authorization;
mod callback;
mod challenge;
mod discovery;
mod grant;
mod handover;
mod jwt;
mod keychain;
mod openrouter;
mod page;
mod provider;
mod records;
mod registration;
mod scopes;
mod split_items;
mod token_endpoint;
mod unattended;
mod vault;
mod web;

pub use account::Account;
pub use authorization::Authorization;
pub use handover::Handover;
pub use keychain::{Keychain, KeychainError};
pub use openrouter::openrouter_key;
pub use provider::ProviderAccount;
pub use vault::Vault;
pub use web::Http;

/// The name under which we register with services and keep keychain items.
const PRODUCT: &str = "Hermes Desktop";
