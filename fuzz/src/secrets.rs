//! Finding and masking secrets.

use std::sync::LazyLock;

use hermes_protocol::{MASK, Redact, Secret};
use hermes_secrets::{MaskedStream, Redactor, ResultMask, SecretFile, mask_prose, mask_text};

use crate::parts;

const KEY: &str = "Zq8vT3xW1nB7mK4pL9dF2hJ6sR0cY5gA8uE3iO7w";

static MASKER: LazyLock<ResultMask> = LazyLock::new(|| {
    let own = Redactor::default();
    own.learn([Secret::new(KEY)]);
    ResultMask::new(own, &[], &[])
});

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

/// A `.env` file, to which a key is added.
pub fn file(text: &str) -> bool {
    let text = format!("{text}\nAPI_TOKEN={KEY}\n");
    let secrets = SecretFile::Env.find_secrets(&text, hermes_config::dotenv::values);
    let masked = ResultMask::new(Redactor::default(), &secrets, &[]).redact(&text);
    assert!(!masked.contains(KEY), "{masked}");
    assert_eq!(masked.lines().count(), text.lines().count(), "line numbers must stay true");
    secrets.len() > 1
}

/// The texts before and after a secret in each of its forms. Neither keeps it from being masked.
pub fn in_result(input: &str) -> bool {
    let [before, after] = parts(input);
    let label = "PRIVATE KEY-----";
    let line = "QUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVphYmNkZWZnaGlqa2xtbm9wcXJzdHV2";
    let hook = "x7Kq2mZp9Lw4Rt8Vb3Nc6Hd1";
    // The bytes before it move it along the rows.
    let bytes = [&before.as_bytes()[..before.len().min(20)], KEY.as_bytes()].concat();
    let row = |(at, row): (usize, &[u8])| {
        let groups: Vec<_> = row.chunks(2).map(hex::encode).collect();
        format!("{:08x}: {}\n", at * 16, groups.join(" "))
    };
    let rows: Vec<_> = bytes.chunks(16).enumerate().map(row).collect();
    for (form, hidden) in [
        (format!("-----BEGIN {label}\n{line}\n-----END {label}"), line),
        (format!("https://hooks.example.com/services/{hook}"), hook),
        (rows.concat(), rows[rows.len() - 2].trim_end()),
    ] {
        let masked = MASKER.redact(&format!("{before}\n{form}\n{after}"));
        let is_typed = before.contains(hidden) || after.contains(hidden);
        assert!(is_typed || !masked.contains(hidden), "{masked}");
    }
    true
}

/// A text in pieces shows nothing that is masked in the whole one. `§` stands for a key.
pub fn stream(input: &str) -> bool {
    let text = input.replace('§', KEY);
    let mut stream = MaskedStream::default();
    let letters: Vec<char> = text.chars().collect();
    let pieces = letters.chunks(letters.len() / 16 + 1).map(String::from_iter);
    let shown: String = pieces.map(|piece| stream.push(&piece, &*MASKER)).collect();
    let whole = MASKER.redact(&text);
    let shown = shown + &stream.finish(&*MASKER);
    let mut rest = whole.as_str();
    for kept in shown.split(MASK).filter(|_| !text.contains(|c| MASK.contains(c))) {
        // Up to eight digits of a private key's header come before what gives it away.
        let is_digit = |it: &u8| it.is_ascii_alphanumeric() || b"+/=".contains(it);
        let kept = &kept[..kept.len() - kept.bytes().rev().take(8).take_while(is_digit).count()];
        rest = rest.split_once(kept).unwrap_or_else(|| panic!("{shown:?}\n{whole:?}")).1;
    }
    whole != text
}
