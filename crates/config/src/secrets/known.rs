//! Finds given secrets in a text, as they are and as common encoders write them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::hits::Hits;
use super::{dumps, encoded};

/// Of the secrets that are added together, shortest first, this much is known in every spelling.
/// The rest is known only as it is, since the spellings of a secret can be 30 times its size.
const SPELLED_BYTES: usize = 64 << 10;
/// The fastest searcher takes up to 1 KiB for each byte that it knows.
const FASTEST_UP_TO_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Known {
    /// Each spelling, with the length of its start that stays in sight.
    spellings: BTreeMap<Vec<u8>, usize>,
    plain: Needles,
    base64: Needles,
    hex: Needles,
}

impl Known {
    /// With more secrets. Each is hidden only where the text beside it stands right before it.
    pub fn with(&self, mut secrets: Vec<(&str, &str)>) -> Self {
        secrets.sort_by_key(|(_, secret)| secret.len());
        let (mut spellings, mut bytes) = (self.spellings.clone(), 0);
        let (mut base64, mut hex) = (self.base64.sorted.clone(), self.hex.sorted.clone());
        for (before, secret) in secrets {
            bytes += secret.len();
            let mut add = |before: &str, secret: &str| {
                spellings.insert([before, secret].concat().into(), before.len());
            };
            add(before, secret);
            if bytes > SPELLED_BYTES {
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

    pub fn search(&self, text: &str, hits: &mut Hits) {
        if self.spellings.is_empty() {
            return;
        }
        for found in self.plain.find(text.as_bytes()) {
            let shown = self.spellings[&text.as_bytes()[found.clone()]];
            // A weak value is only itself when it ends there.
            if shown == 0 || !text[found.end..].starts_with(char::is_alphanumeric) {
                hits.add(found.start + shown..found.end, found);
            }
        }
        if let Some(start) = self.plain.begun_in(text.as_bytes()) {
            hits.open_at(start);
        }
        encoded::search_base64(text, &self.base64, hits);
        encoded::search_hex(text, &self.hex, hits);
        dumps::search(text, &self.hex, hits);
    }

    /// For a text that will go on. What it ends in may turn out to be a line number, an offset or
    /// an escape, none of which breaks off a secret.
    pub fn search_unfinished(&self, text: &str, hits: &mut Hits) {
        self.search(text, hits);
        let line_start = text.rfind('\n').map_or(0, |at| at + 1);
        let end = match dumps::may_start_row(&text[line_start..]) {
            true => line_start,
            false => text.strip_suffix(['0', '\\']).unwrap_or(text).len(),
        };
        if end < text.len() && !self.spellings.is_empty() {
            self.search(&text[..end], hits);
            if end == line_start {
                hits.open_at(end);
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
    searcher: OnceLock<AhoCorasick>,
}

impl Needles {
    pub fn of(mut sorted: Vec<Vec<u8>>) -> Self {
        sorted.sort();
        sorted.dedup();
        let lengths = sorted.iter().map(Vec::len);
        let lengths = lengths.clone().min().unwrap_or(usize::MAX)..lengths.max().unwrap_or(0);
        Self { sorted, lengths, searcher: OnceLock::new() }
    }

    /// Overlapping ones too.
    pub fn find<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let build = || {
            let size: usize = self.sorted.iter().map(Vec::len).sum();
            let kind = (size > FASTEST_UP_TO_BYTES).then_some(AhoCorasickKind::NoncontiguousNFA);
            let searcher = AhoCorasick::builder().kind(kind).build(&self.sorted);
            searcher.expect("the size limits keep it far from 2^31 states")
        };
        let searcher =
            (bytes.len() >= self.lengths.start).then(|| self.searcher.get_or_init(build));
        searcher
            .into_iter()
            .flat_map(move |it| it.find_overlapping_iter(bytes))
            .map(|it| it.range())
    }

    /// The start of the longest end of `bytes` that a needle begins with.
    pub fn begun_in(&self, bytes: &[u8]) -> Option<usize> {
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
