//! Cuts a stream into the parts between marks.

use crate::program::random_id;

pub struct MarkSplitter {
    mark: Vec<u8>,
    /// The end of the stream so far, where it may be the start of a mark.
    held: Vec<u8>,
    seen: usize,
}

impl MarkSplitter {
    /// A mark starts with a byte that normal text lacks, so that a prompt is never held back.
    pub fn new_mark() -> String {
        format!("\u{1e}{}{}", random_id(), random_id())
    }

    pub fn new(mark: &str) -> Self {
        Self { mark: mark.into(), held: Vec::new(), seen: 0 }
    }

    pub fn seen(&self) -> usize {
        self.seen
    }

    /// Calls `take` with each piece, and the number of marks before it.
    pub fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(usize, &[u8])) {
        self.held.extend(bytes);
        let mut done = 0;
        let mut from = 0;
        let mut end = self.held.len();
        while let Some(found) = self.held[from..].iter().position(|byte| *byte == self.mark[0]) {
            let at = from + found;
            let rest = &self.held[at..];
            if rest.starts_with(&self.mark) {
                take(self.seen, &self.held[done..at]);
                self.seen += 1;
                (done, from) = (at + self.mark.len(), at + self.mark.len());
            } else if self.mark.starts_with(rest) {
                end = at;
                break;
            } else {
                from = at + 1;
            }
        }
        take(self.seen, &self.held[done..end]);
        self.held.drain(..end);
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::plain_text::seeded())]

    #[test]
    fn parts_survive_any_chunking(
        parts in proptest::collection::vec("[a\u{1e}m]{0,6}\\.", 1..5),
        size in 1..9usize,
    ) {
        let mut marks = MarkSplitter::new("\u{1e}mmx");
        let mut found = vec![Vec::<u8>::new(); parts.len()];
        for chunk in parts.join("\u{1e}mmx").as_bytes().chunks(size) {
            marks.feed(chunk, |part, bytes| found[part].extend(bytes));
        }
        assert_eq!(found, parts.into_iter().map(String::into_bytes).collect::<Vec<_>>());
    }
}
