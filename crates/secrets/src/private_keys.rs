//! Finds private keys in PEM form: whole, cut at either end, with line numbers or inside JSON.

use std::ops::Range;
use std::sync::LazyLock;

use super::known::Needles;
use super::matches::Matches;
use super::tokens::run_of;

const BEGIN: &str = "-----BEGIN ";
const END: &str = "-----END ";
/// What stands in the first line of an OpenSSH, RSA, PKCS #8 or elliptic-curve key.
#[rustfmt::skip]
const OPENINGS: [&str; 6] = [
    "b3BlbnNzaC1rZXktdjE", "IBAAKCA", "IBADANBgkqhkiG9w0BAQEFAAS", "MHcCAQEEI", "MIGHAgEAMBMG",
    "MC4CAQAwBQYDK2V",
];
/// Between two lines of a key there may be a path and a line number, or the headers of its cipher.
const MAX_GAP: usize = 200;
const MIN_LINE: usize = 20;
const MAX_LABEL: usize = 40;

static MARKERS: LazyLock<Needles> = LazyLock::new(|| {
    Needles::of([BEGIN, END].iter().chain(&OPENINGS).map(|it| it.as_bytes().to_vec()).collect())
});

pub(super) fn search(text: &str, matches: &mut Matches) {
    // The lines of a key are short, so a marker deep inside a long run is other data.
    let digits_before = |at: usize| text[..at].bytes().rev().take(9).take_while(is_digit).count();
    let mut read_to = 0;
    for found in MARKERS.find(text.as_bytes()) {
        let label = run_of(&text[found.end..text.floor_char_boundary(found.end + MAX_LABEL)], " ");
        let is_private = label.contains("PRIVATE KEY");
        match &text[found.clone()] {
            END if is_private => {
                before_end(
                    text,
                    read_to.min(found.start)..found.start,
                    found.end + label.len(),
                    matches,
                );
            }
            BEGIN if is_private => after_start(text, found.start, found.end + label.len(), matches),
            BEGIN if found.end + label.len() == text.len() => matches.hold_from(found.start),
            BEGIN | END => {}
            _ => {
                let known =
                    matches.all.last().is_some_and(|last| last.context.contains(&found.start));
                let start = digits_before(found.start);
                let rest = text[found.end..].bytes().take(MIN_LINE).take_while(is_digit).count();
                if !known && start < 9 && (rest == MIN_LINE || found.end + rest == text.len()) {
                    after_start(text, found.start - start, found.start - start, matches);
                }
                continue;
            }
        }
        read_to = found.end;
    }
    let may_open = |at: &usize| text[*at..].starts_with('-') || digits_before(*at) < 9;
    if let Some(start) = MARKERS.partial_match_at(text.as_bytes()).filter(may_open) {
        matches.hold_from(start);
    }
}

fn after_start(text: &str, start: usize, body: usize, matches: &mut Matches) {
    let mut lines = Vec::new();
    let mut last_end = body;
    for run in runs(text, body..text.len()) {
        if run.start - last_end > MAX_GAP || text[last_end..run.start].contains(END.trim_end()) {
            break;
        }
        let is_cut_off = run.end == text.len() && !lines.is_empty();
        if is_key_line(text, &run) || (is_cut_off && run.start - last_end <= 2) {
            last_end = run.end;
            lines.push(run);
        }
    }
    let rest = &text[last_end..];
    let closed =
        rest.len() > 2 * MAX_GAP || rest.split_once(END).is_some_and(|it| it.1.contains('-'));
    if !closed {
        matches.hold_from(start);
    }
    lines.into_iter().for_each(|line| matches.add(line, start..last_end));
}

/// The last line of a key may be of any length.
fn before_end(text: &str, within: Range<usize>, label_end: usize, matches: &mut Matches) {
    let all: Vec<_> = runs(text, within.clone()).collect();
    let mut lines = Vec::new();
    let mut short = None;
    let mut next_start = within.end;
    for run in all.into_iter().rev() {
        if next_start - run.end > MAX_GAP {
            break;
        }
        if is_key_line(text, &run) {
            next_start = run.start;
            lines.push(run);
        } else if lines.is_empty() && short.is_none() && ends_line(&text[run.end..]) {
            short = Some(run);
        }
    }
    if !lines.is_empty() {
        lines.into_iter().chain(short).for_each(|line| matches.add(line, next_start..label_end));
    }
}

fn is_digit(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}

/// The runs of base64 digits. The letter of an escape such as `\n` is not a digit.
fn runs(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let bytes = &text.as_bytes()[..within.end];
    let mut at = within.start;
    std::iter::from_fn(move || {
        while !is_digit(bytes.get(at)?) {
            at += if matches!(bytes[at..], [b'\\', b'n' | b'r', ..]) { 2 } else { 1 };
        }
        let start = at;
        at += bytes[at..].iter().take_while(|byte| is_digit(byte)).count();
        Some(start..at)
    })
}

/// Whether a run is a line of a key, and not a path before a line number or a long identifier.
fn is_key_line(text: &str, run: &Range<usize>) -> bool {
    let line = &text[run.clone()];
    let capitals = line.bytes().filter(u8::is_ascii_uppercase).count();
    line.len() >= MIN_LINE && capitals * 5 >= line.len() && ends_line(&text[run.end..])
}

fn ends_line(rest: &str) -> bool {
    !rest.starts_with(['.', ':', '(', '_', '|', '\t'])
        && (!rest.starts_with('-') || rest.starts_with("--"))
}
