//! Keeps the start and the end of output that may be endless.

use std::sync::Arc;

use hermes_protocol::Redact;

/// This much of the end stays unmasked in memory, since it may be the start of a secret.
const OPEN_BYTES: usize = 16 << 10;

pub struct Excerpt {
    secrets: Arc<dyn Redact>,
    /// The text that is masked already, and will not change.
    settled: Ends,
    /// What follows `settled`, as it was printed.
    open: String,
}

#[derive(Clone, Default)]
struct Ends {
    head_bytes: usize,
    tail_bytes: usize,
    head: String,
    tail: String,
    left_out_bytes: usize,
    left_out_lines: usize,
}

impl Excerpt {
    pub fn new(secrets: Arc<dyn Redact>, head_bytes: usize, tail_bytes: usize) -> Self {
        let settled = Ends { head_bytes, tail_bytes, ..Ends::default() };
        Self { secrets, settled, open: String::new() }
    }

    /// A `\r` erases the unfinished line.
    pub fn push(&mut self, text: &str) {
        for (index, piece) in text.split('\r').enumerate() {
            if index > 0 {
                self.open.truncate(self.open.rfind('\n').map_or(0, |at| at + 1));
            }
            self.open.push_str(piece);
        }
        if self.open.len() > 8 * OPEN_BYTES {
            self.settle();
        }
    }

    /// Moves text from `open` to `settled`. It cuts only where masking the rest alone gives the
    /// same result, so that no secret is split.
    fn settle(&mut self) {
        let masked = self.secrets.redact(&self.open);
        let cut = (1..=4).find_map(|steps| {
            let at = self.open.floor_char_boundary(self.open.len() - steps * OPEN_BYTES);
            Some((at, masked.strip_suffix(&self.secrets.redact(&self.open[at..]))?))
        });
        let (at, before) = cut.unwrap_or((self.open.len(), &masked));
        self.settled.push(before);
        self.open.drain(..at);
    }

    /// Also returns the text that is held back while the command runs, because it may be the start
    /// of a secret.
    fn masked(&self, is_running: bool) -> (Ends, &str) {
        let length = if is_running { self.secrets.settled(&self.open) } else { self.open.len() };
        let mut ends = self.settled.clone();
        ends.push(&self.secrets.redact(&self.open[..length]));
        (ends, &self.open[length..])
    }

    /// Returns all that can be shown, and forgets it.
    pub fn take(&mut self, is_running: bool) -> String {
        let (ends, waiting) = self.masked(is_running);
        let open = waiting.to_owned();
        *self = Self { open, ..Self::new(self.secrets.clone(), ends.head_bytes, ends.tail_bytes) };
        match ends {
            Ends { left_out_bytes: 0, tail, .. } => tail,
            Ends { head, left_out_bytes, tail, .. } => {
                format!("{head}\n[… {left_out_bytes} bytes left out …]\n{tail}")
            }
        }
    }

    /// The number of lines before the kept end, and that end.
    pub fn tail(&self, is_running: bool) -> (usize, String) {
        let Ends { head, tail, left_out_lines, .. } = self.masked(is_running).0;
        (head.matches('\n').count() + left_out_lines, tail)
    }
}

impl Ends {
    fn push(&mut self, masked: &str) {
        self.tail.push_str(masked);
        let head_capacity = if self.left_out_bytes == 0 { self.head_bytes } else { 0 };
        if self.tail.len() <= head_capacity + self.tail_bytes {
            return;
        }
        let head_end = self.tail.floor_char_boundary(head_capacity);
        let tail_start = self.tail.ceil_char_boundary(self.tail.len() - self.tail_bytes);
        self.head.push_str(&self.tail[..head_end]);
        self.left_out_bytes += tail_start - head_end;
        self.left_out_lines += self.tail[head_end..tail_start].matches('\n').count();
        self.tail.drain(..tail_start);
    }
}

#[test]
fn a_secret_that_is_known_by_its_shape_is_masked_whole_when_it_comes_in_pieces() {
    struct Tokens;
    impl Redact for Tokens {
        fn redact(&self, text: &str) -> String {
            let words = text.split(' ').map(|it| if it.starts_with("tok_") { "*" } else { it });
            words.collect::<Vec<_>>().join(" ")
        }
    }
    let mut excerpt = Excerpt::new(Arc::new(Tokens), 0, 1 << 20);
    for round in 0..300 {
        excerpt.push(&format!("{} tok_AB", ".".repeat(1000 + round)));
        assert!(excerpt.tail(false).1.ends_with(". *"));
        excerpt.push("CD ");
    }
    let text = excerpt.take(false);
    assert_eq!((text.matches('*').count(), text.contains(char::is_alphabetic)), (300, false));
}
