//! The encoding of some bytes, and the pattern of a search in files.

#[path = "../../crates/files/src/search/pattern.rs"]
mod pattern;

use hermes_platform::text::{decode, encoding_of};

use self::pattern::Pattern;
use crate::{from_hex, parts};

/// A text, and any bytes in hex.
pub fn encoding(input: &str) -> bool {
    let [text, hex] = parts(input);
    // A zero is a sign of UTF-16, and a mark is not a part of the text.
    if !text.contains(['\0', '\u{feff}']) {
        assert_eq!(decode(text.as_bytes(), None).text, text);
    }
    let bytes = from_hex(hex);
    let decoded = decode(&bytes, None);
    // A long file is read in pieces, and must read as a short one does.
    let in_pieces = encoding_of(bytes.as_slice()).unwrap();
    assert!(in_pieces.is_none_or(|it| it == decoded.form.encoding));
    !decoded.is_lossy && !decoded.text.is_ascii()
}

/// A pattern, and a file in which `SS` is a secret. The quick tests skip no file that matches.
pub fn search_pattern(input: &str) -> bool {
    let [written, text] = parts(input);
    let Ok(pattern) = Pattern::new(written) else { return false };
    let masked = text.replace("SS", hermes_protocol::MASK);
    let matches = masked.lines().any(|line| pattern.exact.is_match(line));
    let holds = |word: &Vec<u8>| text.as_bytes().windows(word.len()).any(|it| it == word);
    assert!(!matches || pattern.may_match(text));
    assert!(!matches || pattern.literals.iter().all(|all| all.iter().any(holds)));
    matches
}
