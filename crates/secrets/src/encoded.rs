//! Finds known secrets in base64 and hex, however that is wrapped or spaced. The text is reduced
//! to its digits, and those are searched for the secrets' own encodings.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::known::Needles;
use super::matches::{Matches, bare_lines};

/// The encoding of anything shorter would turn up by chance.
pub(super) const MIN_BYTES: usize = 6;
/// This many digits in a row are encoded data, not a word or a number.
const MIN_DATA_DIGITS: usize = 16;
/// This many digits do not match the start of a secret by chance.
const MIN_PREFIX_DIGITS: usize = 4;

/// For each of the three alignments that `bytes` can have in a longer text, the base64 digits that
/// depend only on `bytes`.
pub(super) fn in_base64(bytes: &[u8]) -> [Vec<u8>; 3] {
    [0, 1, 2].map(|shift| {
        let digits = STANDARD_NO_PAD.encode([&[0; 2][..shift], bytes].concat()).into_bytes();
        digits[(shift * 8).div_ceil(6)..(shift + bytes.len()) * 8 / 6].to_vec()
    })
}

pub(super) fn in_hex(bytes: &[u8]) -> Vec<u8> {
    let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

/// Most keys consist of base64 digits, so the same search finds one that is itself wrapped.
pub(super) fn unwrapped(secret: &str) -> Option<Vec<u8>> {
    let digits: Option<Vec<u8>> = secret.bytes().map(base64_digit).collect();
    digits.filter(|digits| digits.len() >= MIN_DATA_DIGITS)
}

fn base64_digit(byte: u8) -> Option<u8> {
    match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => Some(byte),
        _ => None,
    }
}

pub(super) fn search_base64(text: &str, needles: &Needles, matches: &mut Matches) {
    let gap = |rest: &[u8]| match rest {
        // The second is a soft hyphen, which a server's result may keep.
        [b'\\', b'n' | b'r', ..] | [0xc2, 0xad, ..] => 2,
        [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
        _ => 0,
    };
    let digits = Digits::read(text, needles, matches, gap, base64_digit);
    // Spaces are gaps here, so a line of prose has many digits too.
    let last_run = digits.pieces.last().map_or(0, |piece| piece.source.len());
    digits.finish(last_run, matches);
}

pub(super) fn search_hex(text: &str, needles: &Needles, matches: &mut Matches) {
    let gap = |rest: &[u8]| match rest {
        [b'0', b'x' | b'X', ..] | [b'\\', b'x' | b'n' | b'r', ..] => 2,
        [b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' | b'-' | b'%', ..] => 1,
        _ => 0,
    };
    let digit = |byte: u8| byte.is_ascii_hexdigit().then(|| byte.to_ascii_lowercase());
    let digits = Digits::read(text, needles, matches, gap, digit);
    let count = digits.count();
    digits.finish(count, matches);
}

/// The digits read since the last character that was neither a digit nor a gap.
pub(super) struct Digits<'a> {
    text: &'a str,
    needles: &'a Needles,
    digits: Vec<u8>,
    pieces: Vec<Piece>,
}

struct Piece {
    /// The index of its first digit.
    first: usize,
    source: Range<usize>,
    /// A row of a dump is hidden as a whole, since it shows each byte twice.
    is_row: bool,
}

impl<'a> Digits<'a> {
    pub fn new(text: &'a str, needles: &'a Needles) -> Self {
        Self { text, needles, digits: Vec::new(), pieces: Vec::new() }
    }

    /// `gap` gives the length of what may stand between two digits.
    fn read(
        text: &'a str,
        needles: &'a Needles,
        matches: &mut Matches,
        gap: impl Fn(&[u8]) -> usize,
        digit: impl Fn(u8) -> Option<u8>,
    ) -> Self {
        let mut digits = Self::new(text, needles);
        let bytes = text.as_bytes();
        for (mut at, line) in bare_lines(text) {
            let end = at + line.len();
            while at < end {
                let skipped = gap(&bytes[at..end]);
                if skipped == 0 {
                    match digit(bytes[at]) {
                        Some(digit) => digits.add(digit, at),
                        None => digits.end_run(matches),
                    }
                }
                at += skipped.max(1);
            }
        }
        digits
    }

    fn add(&mut self, digit: u8, at: usize) {
        let first = self.digits.len();
        match self.pieces.last_mut() {
            Some(piece) if piece.source.end == at => piece.source.end += 1,
            _ => self.pieces.push(Piece { first, source: at..at + 1, is_row: false }),
        }
        self.digits.push(digit);
    }

    pub fn add_row(&mut self, bytes: &[u8], source: Range<usize>) {
        self.pieces.push(Piece { first: self.digits.len(), source, is_row: true });
        self.digits.extend(in_hex(bytes));
    }

    pub fn count(&self) -> usize {
        self.digits.len()
    }

    pub fn end_run(&mut self, matches: &mut Matches) {
        if self.digits.len() >= MIN_BYTES {
            for found in self.needles.find(&self.digits) {
                let (sources, context) = self.sources(found);
                sources.into_iter().for_each(|source| matches.add(source, context.clone()));
            }
        }
        self.digits.clear();
        self.pieces.clear();
    }

    /// Call this at the end of the text. `data_digits` is the length of its last run of digits. A
    /// finished line of prose is not held back just because its last letter starts an encoded
    /// secret.
    pub fn finish(mut self, data_digits: usize, matches: &mut Matches) {
        if let Some(start) = self.needles.partial_match_at(&self.digits)
            && (!self.text.ends_with('\n')
                || self.digits.len() - start >= MIN_PREFIX_DIGITS
                || data_digits >= MIN_DATA_DIGITS)
        {
            matches.hold_from(self.sources(start..self.digits.len()).1.start);
        }
        self.end_run(matches);
    }

    /// The positions of these digits in the text: one range for each line, and one that covers them
    /// all.
    fn sources(&self, digits: Range<usize>) -> (Vec<Range<usize>>, Range<usize>) {
        let from = self.pieces.partition_point(|piece| piece.first <= digits.start) - 1;
        let mut sources: Vec<Range<usize>> = Vec::new();
        for piece in self.pieces[from..].iter().take_while(|piece| piece.first < digits.end) {
            let Range { mut start, mut end } = piece.source;
            if !piece.is_row {
                end = end.min(start + digits.end - piece.first);
                start += digits.start.saturating_sub(piece.first);
            }
            match sources.last_mut() {
                Some(last) if !self.text[last.end..start].contains('\n') => last.end = end,
                _ => sources.push(start..end),
            }
        }
        let Range { mut start, .. } = sources[0];
        if self.pieces[from].is_row {
            start = self.text[..start].rfind('\n').map_or(0, |at| at + 1);
        }
        let context = start..sources[sources.len() - 1].end;
        (sources, context)
    }
}
