//! Finds, verifies and installs a signed release, for the window and the command alike. The
//! manifest, the key and the signatures are those of Tauri's updater.

mod encoding;
mod fetch;
mod install;
mod package;
mod release;
mod signature;
mod source;

pub use self::install::{APT_INSTALL, Download, Privilege};
pub use self::package::Package;
pub use self::release::Release;
pub use self::source::Source;

pub const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");
