//! Telling secrets from ordinary values, and keeping them out of sight.

mod detect;
mod dumps;
mod encoded;
mod files;
mod hits;
mod inventory;
mod known;
mod mask;
mod patterns;
mod private_keys;
mod redactor;
mod result_mask;
mod stream;
mod tokens;

pub(crate) use detect::{Found, find_secrets, is_random, is_secret_name, without_scheme};
pub use files::{FileSecret, SecretFile};
pub(crate) use inventory::inventory;
pub(crate) use mask::{mask, mask_text, refuse_mask, unmask, visit};
pub use redactor::Redactor;
pub use result_mask::ResultMask;
pub use stream::MaskedStream;
