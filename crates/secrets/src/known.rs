//! Finds given secrets in a text, as they are and as common encoders write them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::matches::Matches;
use super::{dumps, encoded};

/// Of the secrets that are added together, shortest first, this many bytes are known in every
/// encoding. The rest are known only literally, since a secret's encodings can be 30 times its
/// size.
const MAX_ENCODED_BYTES: usize = 64 << 10;
/// The fastest searcher takes up to 1 KiB for each byte that it knows.
const MAX_DFA_BYTES: usize = 16 << 10;
/// Building it takes as long as it saves on this much text for each byte that it knows.
const DFA_BREAK_EVEN: usize = 200;

#[derive(Default)]
pub(super) struct KnownSecrets {
    /// Each form of a secret, with the length of its prefix that stays visible.
    spellings: BTreeMap<Vec<u8>, usize>,
    plain: Needles,
    base64: Needles,
    hex: Needles,
}

impl KnownSecrets {
    /// Returns a copy with more secrets. Each pair is a prefix, which may be empty, and the secret
    /// that is masked only after that prefix.
    pub fn with(&self, mut secrets: Vec<(&str, &str)>) -> Self {
        secrets.sort_by_key(|(_, secret)| secret.len());
        let mut spellings = self.spellings.clone();
        let mut bytes = 0;
        let mut base64 = self.base64.sorted.clone();
        let mut hex = self.hex.sorted.clone();
        for (before, secret) in secrets {
            bytes += secret.len();
            let mut add = |before: &str, secret: &str| {
                spellings.insert([before, secret].concat().into(), before.len());
            };
            add(before, secret);
            if bytes > MAX_ENCODED_BYTES {
                continue;
            }
            let mut in_files = vec![[before, secret].concat()];
            if before.is_empty() {
                escaped(secret).iter().for_each(|spelling| add("", spelling));
                // A log or a search takes a private key one line at a time.
                let lines = secret.lines().map(str::trim);
                let lines = lines.filter(|line| line.len() >= 16 && !line.contains(' '));
                in_files.extend(lines.inspect(|line| add("", line)).map(str::to_owned));
                in_files.push(json_escaped(secret));
                base64.extend(encoded::unwrapped(secret));
            } else {
                add(&json_escaped(before), &json_escaped(secret));
            }
            for text in in_files.iter().filter(|text| text.len() >= encoded::MIN_BYTES) {
                base64.extend(encoded::in_base64(text.as_bytes()));
                hex.push(encoded::in_hex(text.as_bytes()));
            }
        }
        let plain = Needles::of(spellings.keys().cloned().collect());
        Self { spellings, plain, base64: Needles::of(base64), hex: Needles::of(hex) }
    }

    pub fn has(&self, secret: &str) -> bool {
        self.spellings.contains_key(secret.as_bytes())
    }

    pub fn is_spelled_in(&self, text: &str) -> bool {
        self.plain.find(text.as_bytes()).next().is_some()
    }

    pub fn search(&self, text: &str, matches: &mut Matches) {
        if self.spellings.is_empty() {
            return;
        }
        for found in self.plain.find(text.as_bytes()) {
            let shown = self.spellings[&text.as_bytes()[found.clone()]];
            // A weak value matches only as a whole word.
            if shown == 0 || !text[found.end..].starts_with(char::is_alphanumeric) {
                matches.add(found.start + shown..found.end, found);
            }
        }
        if let Some(start) = self.plain.partial_match_at(text.as_bytes()) {
            matches.hold_from(start);
        }
        encoded::search_base64(text, &self.base64, matches);
        encoded::search_hex(text, &self.hex, matches);
        dumps::search(text, &self.hex, matches);
    }

    /// Searches a text that will continue. Its end may turn out to be a line number, an offset or
    /// an escape, none of which interrupts a secret.
    pub fn search_unfinished(&self, text: &str, matches: &mut Matches) {
        self.search(text, matches);
        let line_start = text.rfind('\n').map_or(0, |at| at + 1);
        let end = match dumps::may_start_row(&text[line_start..]) {
            true => line_start,
            false => text.strip_suffix(['0', '\\']).unwrap_or(text).len(),
        };
        if end < text.len() && !self.spellings.is_empty() {
            self.search(&text[..end], matches);
            if end == line_start {
                matches.hold_from(end);
            }
        }
    }
}

/// Byte strings to look for.
#[derive(Default)]
pub(super) struct Needles {
    sorted: Vec<Vec<u8>>,
    lengths: Range<usize>,
    /// Most processes never see a text that could hold an encoded secret.
    quick_to_build: OnceLock<AhoCorasick>,
    quick_to_run: OnceLock<AhoCorasick>,
    needle_bytes: usize,
    searched_bytes: AtomicUsize,
}

impl Needles {
    pub fn of(mut sorted: Vec<Vec<u8>>) -> Self {
        sorted.sort();
        sorted.dedup();
        let lengths = sorted.iter().map(Vec::len);
        let lengths = lengths.clone().min().unwrap_or(usize::MAX)..lengths.max().unwrap_or(0);
        let needle_bytes = sorted.iter().map(Vec::len).sum();
        Self { sorted, lengths, needle_bytes, ..Self::default() }
    }

    /// Both find the same. A short run searches too little to repay the building of the faster one.
    fn searcher_for(&self, bytes: &[u8]) -> &AhoCorasick {
        let searched = self.searched_bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        let is_repaid = searched.saturating_add(bytes.len()) / DFA_BREAK_EVEN > self.needle_bytes;
        let (slot, kind) = match is_repaid && self.needle_bytes <= MAX_DFA_BYTES {
            true => (&self.quick_to_run, None),
            false => (&self.quick_to_build, Some(AhoCorasickKind::NoncontiguousNFA)),
        };
        slot.get_or_init(|| {
            let searcher = AhoCorasick::builder().kind(kind).build(&self.sorted);
            searcher.expect("the size limits keep it far from 2^31 states")
        })
    }

    /// Finds all matches, including overlapping ones.
    pub fn find<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let searcher = (bytes.len() >= self.lengths.start).then(|| self.searcher_for(bytes));
        searcher
            .into_iter()
            .flat_map(move |it| it.find_overlapping_iter(bytes))
            .map(|it| it.range())
    }

    /// The start of the longest suffix of `bytes` that is a prefix of a needle.
    pub fn partial_match_at(&self, bytes: &[u8]) -> Option<usize> {
        (bytes.len().saturating_sub(self.lengths.end)..bytes.len()).find(|start| {
            let end = &bytes[*start..];
            let next = self.sorted.partition_point(|needle| needle.as_slice() < end);
            self.sorted.get(next).is_some_and(|needle| needle.starts_with(end))
        })
    }
}

/// The value as the common JSON and URL encoders write it.
fn escaped(value: &str) -> Vec<String> {
    let json = json_escaped(value);
    let component = percent_encoded(value, "-_.~");
    vec![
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
    ]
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
