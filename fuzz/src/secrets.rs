//! Finding and masking secrets.

use hermes_protocol::{MASK, Redact, Secret};
use hermes_secrets::{Redactor, mask_prose, mask_text};

use crate::parts;

/// Two secrets, and the text around them.
pub fn redactor(input: &str) -> bool {
    let [one, other, around] = parts(input);
    let redactor = Redactor::default();
    redactor.learn([Secret::new(one), Secret::new(other)]);
    let is_known =
        |secret: &&str| !secret.contains(|c| MASK.contains(c)) && redactor.redact(secret) == MASK;
    let known: Vec<_> = [one.trim(), other.trim()].into_iter().filter(is_known).collect();
    let masked = redactor.redact(&[around, one, other, around, one].concat());
    assert!(known.iter().all(|secret| !masked.contains(secret)), "{masked}");
    !known.is_empty()
}

/// A key and its value.
pub fn finder(input: &str) -> bool {
    let [name, text] = parts(input);
    let masked = [mask_text(name, text), mask_prose(text, &Redactor::default())];
    for masked in masked.iter().filter(|_| !text.contains(|c| MASK.contains(c))) {
        let mut rest = text;
        for kept in masked.split(MASK) {
            rest = rest.split_once(kept).expect("what is not masked stays as it was").1;
        }
    }
    masked.iter().all(|it| it != text)
}
