//! The secrets that a search has found in a text, and how the text is masked.

use std::ops::Range;

use hermes_protocol::MASK;

/// A stream never holds back more than this. The largest private keys in use are a little shorter.
const MAX_HELD_BYTES: usize = 16 << 10;

pub(super) struct Match {
    pub hidden: Range<usize>,
    /// The text by which it was recognised. Splitting a stream inside this range would miss the
    /// secret.
    pub context: Range<usize>,
}

#[derive(Default)]
pub(super) struct Matches {
    pub all: Vec<Match>,
    /// Where something starts that more text could turn into a secret.
    open: Option<usize>,
}

impl Matches {
    pub fn add(&mut self, hidden: Range<usize>, context: Range<usize>) {
        self.all.push(Match { hidden, context });
    }

    pub fn hold_from(&mut self, start: usize) {
        self.open = Some(self.open.map_or(start, |open| open.min(start)));
    }

    /// Each line of a secret gets a mask of its own, so that line numbers stay true.
    pub fn mask(mut self, text: &str) -> String {
        self.all.sort_by_key(|found| found.hidden.start);
        let mut ranges = self.all.into_iter().map(|found| found.hidden).peekable();
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        while let Some(Range { start, mut end }) = ranges.next() {
            // Overlapping secrets become one mask, so that no end of either shows.
            while let Some(next) = ranges.next_if(|next| next.start < end) {
                end = end.max(next.end);
            }
            masked.push_str(&text[done..start]);
            for line in text[start..end].split_inclusive('\n') {
                let content = line.trim_end_matches(['\r', '\n']);
                masked.extend([if content.is_empty() { "" } else { MASK }, &line[content.len()..]]);
            }
            done = end;
        }
        masked + &text[done..]
    }

    /// See [`hermes_protocol::Redact::settled`].
    pub fn settled(mut self, text: &str) -> usize {
        let mut cut = self.open.unwrap_or(text.len());
        self.all.sort_by_key(|found| found.context.start);
        for Match { context, .. } in self.all.iter().rev() {
            if context.start < cut && cut < context.end {
                cut = context.start;
            }
        }
        if text.len() - cut > MAX_HELD_BYTES { text.len() } else { text.floor_char_boundary(cut) }
    }
}

/// The lines of `text` with their offsets, each without the number that a reader, `cat -n` or
/// `grep -n` has put before it.
pub(super) fn bare_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        end += line.len();
        let bare = without_line_number(line).unwrap_or(line);
        (end - bare.len(), bare)
    })
}

fn without_line_number(line: &str) -> Option<&str> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_-./\\".contains(c);
    let path = &line[..line.find(|c| !is_in_path(c))?];
    let numbered = match line[path.len()..].strip_prefix(':') {
        Some(rest) if path.contains(['.', '/']) => rest,
        _ => line.trim_start_matches(' '),
    };
    let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = numbered.len() - rest.len();
    // `73:6b:2d` is three bytes.
    let is_hex = digits == 2 && rest.starts_with(':') && rest.as_bytes().get(3) == Some(&b':');
    rest.strip_prefix(['|', ':', '\t']).filter(|_| (1..=8).contains(&digits) && !is_hex)
}
