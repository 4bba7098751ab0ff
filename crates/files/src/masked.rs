//! A file's text with its secrets masked. Edits are matched against that text, so neither an error
//! nor a successful match reveals a secret.

use std::ops::Range;

use hermes_protocol::{MASK, Redact};

use crate::patch::Edits;
use crate::text::Text;

pub const TOUCHES_SECRET: &str = "This would change or delete a hidden secret. \
    Change only the text beside it, with mode replace.";

/// This is larger than any private key.
pub const MARGIN_BYTES: usize = 32 << 10;

/// Whole lines of a text, masked together with what is around them, since a secret may span lines.
/// Masking all of a long file would take far longer than reading it. Masks keep line feeds.
pub fn lines(text: &str, range: Range<usize>, secrets: &dyn Redact) -> String {
    let start = line_start(text, range.start.saturating_sub(MARGIN_BYTES));
    let masked = secrets.redact(&text[start..next_line(text, range.end + MARGIN_BYTES)]);
    let before = count_lines(&text[start..range.start]);
    let wanted = count_lines(&text[range]);
    masked.split_inclusive('\n').skip(before).take(wanted).collect()
}

pub fn count_lines(text: &str) -> usize {
    let feeds = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    feeds + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// Where the line after the one at `at` starts, or the end of the text.
pub fn next_line(text: &str, at: usize) -> usize {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    memchr::memchr(b'\n', rest).map_or(text.len(), |length| at + length + 1)
}

/// Applies the edits that `find_edits` finds in the masked text to the real text.
pub fn edit(
    text: &Text,
    secrets: &dyn Redact,
    find_edits: impl FnOnce(&str) -> Result<Edits, String>,
) -> Result<Text, String> {
    let plain = text.plain();
    let masked = secrets.redact(&plain);
    let edits = find_edits(&masked)?;
    if masked == plain {
        return Ok(text.with_edits(&edits));
    }
    let hidden = hidden_spans(&plain, &masked).ok_or(TOUCHES_SECRET)?;
    let edits: Edits = edits.iter().map(|(range, new)| narrowed(&masked, range, new)).collect();
    let in_plain = |(range, new): &(Range<usize>, String)| {
        let before = hidden.partition_point(|(mask, _)| mask.end <= range.start);
        if hidden.get(before).is_some_and(|(mask, _)| mask.start < range.end) {
            return Err(TOUCHES_SECRET);
        }
        let (from, to) = hidden[..before].last().map_or((0, 0), |(mask, end)| (mask.end, *end));
        Ok((range.start - from + to..range.end - from + to, new.clone()))
    };
    let edited = text.with_edits(&edits.iter().map(in_plain).collect::<Result<Edits, _>>()?);
    // Some secrets are recognized by the text around them, and an edit there must not unmask them.
    let expected = Text::new(&masked).with_edits(&edits).plain();
    let shown = secrets.redact(&edited.plain());
    match shown == expected || shown == secrets.redact(&expected) {
        true => Ok(edited),
        false => Err("This would uncover or damage a hidden secret next to it.".to_owned()),
    }
}

/// Each mask, and where the secret that it stands for ends in `plain`.
fn hidden_spans(plain: &str, masked: &str) -> Option<Vec<(Range<usize>, usize)>> {
    let mut pieces = masked.split(MASK).peekable();
    let mut in_masked = pieces.next()?.len();
    let mut in_plain = in_masked;
    let mut spans = Vec::new();
    while let Some(piece) = pieces.next() {
        let rest = plain.get(in_plain..)?;
        let first = rest.chars().next()?.len_utf8();
        let length = match pieces.peek() {
            None => rest.strip_suffix(piece)?.len(),
            Some(_) if rest.starts_with(MASK) => MASK.len(),
            Some(_) => first + rest[first..].find(piece)?,
        };
        // A file may hold the mask's characters as they are.
        if &rest[..length] != MASK {
            spans.push((in_masked..in_masked + MASK.len(), in_plain + length));
        }
        in_masked += MASK.len() + piece.len();
        in_plain += length + piece.len();
    }
    Some(spans)
}

/// Trims the unchanged start and end from an edit, since they may hold a mask.
fn narrowed(text: &str, range: &Range<usize>, new: &str) -> (Range<usize>, String) {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(it, _)| it.len_utf8()).sum()
    }
    let old = &text[range.clone()];
    let start = shared(old.chars(), new.chars());
    let end = shared(old[start..].chars().rev(), new[start..].chars().rev());
    (range.start + start..range.end - end, new[start..new.len() - end].to_owned())
}

#[test]
fn an_edit_is_refused_or_keeps_every_secret_and_gives_the_text_that_was_meant() {
    // The second holds text that also stands between masks, which can mislead the alignment.
    const SECRETS: [&str; 2] = ["QQQQ", "W,W\nW"];
    struct Known;
    impl Redact for Known {
        fn redact(&self, text: &str) -> String {
            SECRETS.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
        }
    }
    let mut random = fastrand::Rng::with_seed(7);
    let mut applied = 0;
    for _ in 0..3000 {
        let words = ["a", "é", ",", "\n", SECRETS[0], SECRETS[1], MASK];
        let plain: String = (0..8).map(|_| words[random.usize(..words.len())]).collect();
        let shown = Known.redact(&plain);
        let mut ends = [0; 2].map(|_| shown.floor_char_boundary(random.usize(..=shown.len())));
        ends.sort();
        let edits = vec![(ends[0]..ends[1], "new".to_owned())];
        let saved = Text::new(&plain.replace('\n', "\r\n"));
        let Ok(edited) = edit(&saved, &Known, |_| Ok(edits.clone())) else { continue };
        let meant = format!("{}new{}", &shown[..ends[0]], &shown[ends[1]..]);
        assert_eq!(Known.redact(&edited.plain()), meant, "{plain:?}");
        for secret in SECRETS {
            let count = |text: &str| text.matches(secret).count();
            assert_eq!(count(&edited.plain()), count(&plain), "{plain:?} {edits:?}");
        }
        applied += 1;
    }
    assert!(applied > 300, "{applied}");
}
