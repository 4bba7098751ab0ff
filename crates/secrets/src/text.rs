//! Masks what looks like a secret in one value of a config, or in prose.

use hermes_protocol::{MASK, Redact};

use super::detect::{find_secrets, is_random};

/// `name` is the key that the text stands under.
pub fn mask_text(name: &str, text: &str) -> String {
    let mut masked = text.to_owned();
    for found in find_secrets(name, text).into_iter().rev() {
        masked.replace_range(found.range, MASK);
    }
    masked
}

/// Masks the secrets in `known`, and then values that are almost certainly secrets.
pub fn mask_prose(text: &str, known: &dyn Redact) -> String {
    let mut masked = known.redact(text);
    let words = masked.replace(['`', '(', ')', '*'], " ").replace(". ", "  ").replace(".\n", " \n");
    for found in find_secrets("", words.trim_end_matches('.')).into_iter().rev() {
        // In prose, `Key: be brief` has the form of a secret too.
        if is_random(&words[found.range.clone()]) {
            masked.replace_range(found.range, MASK);
        }
    }
    masked
}
