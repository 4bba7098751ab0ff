//! Tells secrets from ordinary values, and masks them in texts and streams. It does no I/O.

mod detect;
mod dumps;
mod encoded;
mod files;
mod known;
mod matches;
mod patterns;
pub mod placeholder;
mod private_keys;
mod redactor;
mod result_mask;
mod stream;
mod text;
mod tokens;
mod url_paths;

pub use detect::{
    CERT_PASSWORD, CLIENT_SECRET, FoundSecret, find_secrets, is_distinctive, is_path,
    is_plain_address, is_secret_name, without_scheme,
};
pub use files::{FileSecret, SecretFile};
pub use redactor::Redactor;
pub use result_mask::ResultMask;
pub use stream::MaskedStream;
pub use text::{mask_prose, mask_text};
