use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use hermes_protocol::{MASK, Redact, Secret};
use parking_lot::RwLock;

use super::detect::is_distinctive;

/// Of the secrets of one [`Redactor::learn`], shortest first, this much is known in every spelling.
/// The rest is known only as it is, since the spellings of a secret can be 30 times its size.
const SPELLED_BYTES: usize = 64 << 10;
/// The fastest searcher takes up to 1 KiB for each byte that it knows.
const FASTEST_UP_TO_BYTES: usize = 16 << 10;

/// Masks every secret that it has ever been given: an old key may still be echoed by a server
/// that runs. Clones share what they know.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Known>>);

#[derive(Default)]
struct Known {
    spellings: BTreeSet<String>,
    searcher: Option<AhoCorasick>,
}

impl Redactor {
    /// Passes over values so short or common that masking them would damage ordinary text.
    pub fn learn(&self, secrets: impl IntoIterator<Item = Secret>) {
        let secrets = secrets.into_iter().map(|secret| secret.expose().trim().to_owned());
        let mut secrets: Vec<_> = secrets.filter(|secret| is_distinctive(secret)).collect();
        secrets.sort_by_key(String::len);
        let (mut new, mut bytes) = (Vec::new(), 0);
        for secret in secrets {
            bytes += secret.len();
            new.extend(if bytes <= SPELLED_BYTES { spellings(&secret) } else { vec![secret] });
        }
        let mut known = self.0.write();
        let before = known.spellings.len();
        known.spellings.extend(new);
        if known.spellings.len() > before {
            let size: usize = known.spellings.iter().map(String::len).sum();
            let kind = (size > FASTEST_UP_TO_BYTES).then_some(AhoCorasickKind::NoncontiguousNFA);
            let searcher = AhoCorasick::builder().kind(kind).build(&known.spellings);
            known.searcher = Some(searcher.expect("the size limits keep it far from 2^31 states"));
        }
    }
}

impl Redact for Redactor {
    fn redact(&self, text: &str) -> String {
        let Some(searcher) = self.0.read().searcher.clone() else { return text.to_owned() };
        // Overlapping secrets become one mask, so that no end of either shows.
        let mut hidden: Vec<Range<usize>> = Vec::new();
        for found in searcher.find_overlapping_iter(text) {
            let mut range = found.range();
            while let Some(earlier) = hidden.pop_if(|earlier| earlier.end > range.start) {
                range.start = range.start.min(earlier.start);
            }
            hidden.push(range);
        }
        let mut redacted = String::with_capacity(text.len());
        let mut done = 0;
        for range in hidden {
            redacted.push_str(&text[done..range.start]);
            redacted.push_str(MASK);
            done = range.end;
        }
        redacted + &text[done..]
    }
}

/// The value as it is, and as the common JSON and URL encoders write it.
fn spellings(value: &str) -> Vec<String> {
    let json = json_escaped(value);
    let component = percent_encoded(value, "-_.~");
    let mut spellings = vec![
        value.to_owned(),
        json_escaped(&json),
        json.replace('/', "\\/"),
        unicode_escaped(&json, |c| !c.is_ascii()),
        unicode_escaped(&json, |c| "<>&".contains(c)),
        json,
        component.replace("%20", "+"),
        lower_case_escapes(&component),
        component,
        percent_encoded(value, "-_.~/"),
        percent_encoded(value, "-_.~!*'()"),
        percent_encoded(value, "-_.~!*'();/?:@&=+$,#"),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
    ];
    // A log or a search takes a private key one line at a time.
    let lines = value.lines().map(str::trim).filter(|line| line.len() >= 16 && !line.contains(' '));
    spellings.extend(lines.map(str::to_owned));
    spellings
}

fn json_escaped(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn unicode_escaped(value: &str, escapes: fn(char) -> bool) -> String {
    let escape = |c: char| match escapes(c) {
        true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => c.to_string(),
    };
    value.chars().map(escape).collect()
}

fn percent_encoded(value: &str, kept: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    value.bytes().map(encode).collect()
}

fn lower_case_escapes(encoded: &str) -> String {
    let mut lowered = encoded.to_owned();
    for (at, _) in encoded.match_indices('%') {
        lowered[at..at + 3].make_ascii_lowercase();
    }
    lowered
}
