//! Edits are placed in the text that the model has seen. So no error shows a secret, and whether
//! an edit fits says nothing about one.

use std::ops::Range;

use hermes_protocol::{MASK, Redact};

use crate::patch::Edits;
use crate::text::Text;

pub const TOUCHES_SECRET: &str = "This would change or delete a hidden secret. \
    Change only the text beside it, with mode replace.";

/// `place` gets the masked text.
pub fn edit(
    text: &Text,
    secrets: &dyn Redact,
    place: impl FnOnce(&str) -> Result<Edits, String>,
) -> Result<Text, String> {
    let plain = text.plain();
    let masked = secrets.redact(&plain);
    let edits = place(&masked)?;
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
    // A secret may be known by the text around it, and must not show once that has changed.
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
    let (mut in_plain, mut spans) = (in_masked, Vec::new());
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

/// The edit without the start and the end that it leaves as they are, which may hold a mask.
fn narrowed(text: &str, range: &Range<usize>, new: &str) -> (Range<usize>, String) {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(it, _)| it.len_utf8()).sum()
    }
    let old = &text[range.clone()];
    let start = shared(old.chars(), new.chars());
    let end = shared(old[start..].chars().rev(), new[start..].chars().rev());
    (range.start + start..range.end - end, new[start..new.len() - end].to_owned())
}
