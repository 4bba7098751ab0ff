//! Telling secrets from ordinary values, and keeping them out of sight.

mod detect;
mod inventory;
mod mask;
mod redactor;

pub(crate) use detect::{Found, find_secrets, is_random, is_secret_name, without_scheme};
pub(crate) use inventory::inventory;
pub(crate) use mask::{mask, mask_text, refuse_mask, unmask, visit};
pub use redactor::Redactor;
