//! Takes the lines of one page from a long text file, and holds little else of it at a time. The
//! page is the same as if [`Content`](crate::content::Content) had read the whole file.

use std::io::{self, Read, Seek};

use hermes_media::{Kind, kind_of, may_be_notebook};
use hermes_platform::text::{Encoding, encoding_of};
use sha2::{Digest, Sha256};

use crate::disk::MAX_BYTES;
use crate::masked::{MARGIN_BYTES, line_start, next_line};
use crate::page::{Lines, MAX_SOURCE_BYTES};
use crate::text::{LineEnds, without_crlf};

const CHUNK_BYTES: u64 = 64 << 10;
/// What a file's end or a line's end may turn out to drop.
const UNDECIDED: [char; 2] = ['\r', CTRL_Z];
const CTRL_Z: char = '\u{1a}';

pub struct Excerpt {
    /// Of the whole file.
    pub digest: [u8; 32],
    window: Window,
}

enum Pass {
    Done(Excerpt),
    /// Only the whole file can tell, so the pass is made again.
    LinesEndWithCr,
    NeedsWholeFile,
}

impl Excerpt {
    /// The page starts at `first_line`, counted from 1. `None` if the file may be more than plain
    /// text, or is too large.
    pub fn of(mut file: impl Read + Seek, first_line: usize) -> io::Result<Option<Self>> {
        file.rewind()?;
        let Some(encoding) = encoding_of(file.by_ref().take(MAX_BYTES as u64))? else {
            return Ok(None);
        };
        let mut lines_end_with_cr = false;
        loop {
            file.rewind()?;
            match pass(&mut file, encoding, lines_end_with_cr, first_line)? {
                Pass::Done(excerpt) => return Ok(Some(excerpt)),
                Pass::NeedsWholeFile => return Ok(None),
                Pass::LinesEndWithCr => lines_end_with_cr = true,
            }
        }
    }

    pub fn lines(&self) -> Lines<'_> {
        let Window { text, skipped, feeds, has_open_line, .. } = &self.window;
        Lines { text, skipped: *skipped, total: feeds + usize::from(*has_open_line) }
    }
}

fn pass(
    file: &mut impl Read,
    encoding: &'static Encoding,
    lines_end_with_cr: bool,
    first_line: usize,
) -> io::Result<Pass> {
    let mut hasher = Sha256::new();
    let mut decoder = encoding.new_decoder();
    let mut text = String::new();
    let mut window = Window { first_line, ..Window::default() };
    let mut line_ends = LineEnds::default();
    let mut pending = String::new();
    let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
    let mut size = 0;
    loop {
        chunk.clear();
        let is_start = size == 0;
        size += file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        hasher.update(&chunk);
        text.clear();
        text.reserve(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        // With that much room, it takes the whole chunk.
        let _ = decoder.decode_to_string(&chunk, &mut text, chunk.is_empty());
        if size > MAX_BYTES || is_start && !is_plain_text(&chunk, &text) {
            return Ok(Pass::NeedsWholeFile);
        }
        let held = pending.len();
        text.split('\0').for_each(|part| pending.push_str(part));
        let decided = match pending[held..].trim_end_matches(UNDECIDED).len() {
            _ if chunk.is_empty() => pending.trim_end_matches(CTRL_Z).len(),
            0 => 0,
            length => held + length,
        };
        line_ends.count(&pending[..decided]);
        let plain = without_crlf(&pending[..decided]);
        window.push(&if lines_end_with_cr { plain.replace('\r', "\n") } else { plain });
        pending.drain(..decided);
        if chunk.is_empty() {
            break;
        }
    }
    Ok(match line_ends.most_common() {
        "\r" if !lines_end_with_cr => Pass::LinesEndWithCr,
        _ => Pass::Done(Excerpt { digest: hasher.finalize().into(), window }),
    })
}

/// A PDF with something before its header is known only by its end.
fn is_plain_text(head: &[u8], text: &str) -> bool {
    let with_pdf_end = [head, b"%%EOF"].concat();
    kind_of(&with_pdf_end) == Kind::Text && !may_be_notebook(text)
}

/// Keeps the lines that a page can reach, and the margin on each side that masking needs.
#[derive(Default)]
struct Window {
    first_line: usize,
    text: String,
    /// The lines before `text`.
    skipped: usize,
    /// The page starts no later than this place in `text`.
    start: Option<usize>,
    is_full: bool,
    feeds: usize,
    has_open_line: bool,
}

impl Window {
    fn push(&mut self, more: &str) {
        if more.is_empty() {
            return;
        }
        let feeds = count_feeds(more);
        self.feeds += feeds;
        self.has_open_line = !more.ends_with('\n');
        if self.is_full {
            return;
        }
        self.text.push_str(more);
        let text = &self.text;
        match self.start {
            _ if feeds == 0 => {}
            None if self.feeds + 1 >= self.first_line => self.start = Some(text.len()),
            None => {
                let margin = line_start(text, text.len()).saturating_sub(MARGIN_BYTES);
                let needless = line_start(text, margin);
                self.skipped += count_feeds(&text[..needless]);
                self.text.drain(..needless);
            }
            Some(start) => {
                let end = next_line(text, start + MAX_SOURCE_BYTES);
                self.is_full = next_line(text, end + MARGIN_BYTES) < text.len();
            }
        }
    }
}

fn count_feeds(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[test]
fn a_page_of_an_excerpt_is_the_page_of_the_whole_file() {
    use hermes_platform::text::{Form, UTF_8, UTF_16LE, WINDOWS_1252};
    use hermes_protocol::{MASK, Redact};

    use crate::content::Content;
    use crate::page::Page;

    // It spans lines, so a page may begin or end within it.
    const SECRET: &str = "BEGIN\nhidden\nEND";
    struct Known;
    impl Redact for Known {
        fn redact(&self, text: &str) -> String {
            text.replace(SECRET, &format!("{MASK}\n\n"))
        }
    }
    let gbk = Encoding::for_label(b"gbk").unwrap();
    let forms = [
        (UTF_8, false, "Zoë 東京 🙂"),
        (UTF_8, true, "Zoë 東京 🙂"),
        (UTF_16LE, true, "Zoë 東京 🙂"),
        (gbk, false, "本季度的收入比去年同期增长了"),
        (WINDOWS_1252, false, "the “Größe” of a café"),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..20 {
        let (encoding, has_bom, foreign) = forms[round % 5];
        let line_end = ["\n", "\r\n", "\r", "\r\r\n"][round % 4];
        let mut text = "A plain beginning\n".repeat(random.usize(500..6000));
        let long = "long ".repeat(20_000);
        while text.len() < 700_000 {
            text += match random.u16(..4000) {
                0 => &long,
                1..20 => ["\0", "\r", "\u{1a}"][random.usize(..3)],
                20..2000 => "\n",
                2000..3000 => SECRET,
                _ => foreign,
            };
        }
        let text = text.replace('\n', line_end) + ["", "\r", "\u{1a}\u{1a}"][round % 3];
        let bytes = Form { encoding, has_bom }.encode(&text).unwrap();
        let content = Content::of(&bytes).unwrap();
        let whole = Lines::whole(&content.text);
        for offset in [1, random.usize(1..whole.total), whole.total + round % 2] {
            let excerpt = Excerpt::of(io::Cursor::new(&bytes), offset).unwrap().unwrap();
            let window = serde_json::from_value(serde_json::json!({"offset": offset})).unwrap();
            let [ours, expected] = [excerpt.lines(), whole].map(|lines| {
                Page::of(lines, &Known, window, 100_000).map(|it| (it.text, it.spans))
            });
            assert!(ours == expected, "round {round}, offset {offset}");
            assert!(!ours.is_ok_and(|(text, _)| text.contains("hidden")));
            assert_eq!(excerpt.digest, crate::reads::digest(&bytes));
        }
    }
    let lines = "a line\n".repeat(400_000);
    let excerpt = Excerpt::of(io::Cursor::new(&lines), 200_000).unwrap().unwrap();
    assert!(excerpt.lines().text.len() < 600_000);
    for start in ["{\"cells\": [", "junk %PDF-1.4", "PK\u{3}\u{4}"] {
        assert!(Excerpt::of(io::Cursor::new(format!("{start}{lines}")), 1).unwrap().is_none());
    }
}
