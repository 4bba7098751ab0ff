//! Reads lines of any length in bounded memory.

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

const OUTLINE_BYTES: usize = 4096;

pub struct Lines<R> {
    reader: BufReader<R>,
    limit: usize,
    /// The line so far. It is kept here, so that a read can be cancelled.
    bytes: Vec<u8>,
    overflow: Option<Outline>,
}

pub struct Line {
    /// At most `limit` bytes of it.
    pub text: String,
    /// Set when the line was longer than that.
    pub overflow: Option<Outline>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R, limit: usize) -> Self {
        let reader = BufReader::with_capacity(64 * 1024, reader);
        Self { reader, limit, bytes: Vec::new(), overflow: None }
    }

    /// Whether the next line has arrived whole.
    pub fn has_line(&self) -> bool {
        self.reader.buffer().contains(&b'\n')
    }

    pub async fn next(&mut self) -> Option<Line> {
        let Self { bytes, overflow, .. } = self;
        loop {
            let available = self.reader.fill_buf().await.unwrap_or_default();
            if available.is_empty() && bytes.is_empty() {
                return None;
            }
            let end = available.iter().position(|byte| *byte == b'\n');
            let piece = &available[..end.unwrap_or(available.len())];
            let (kept, excess) = piece.split_at(piece.len().min(self.limit - bytes.len()));
            bytes.extend_from_slice(kept);
            if !excess.is_empty() {
                overflow.get_or_insert_with(|| Outline::of(bytes)).extend(excess);
            }
            let used = piece.len();
            let finished = end.is_some() || available.is_empty();
            self.reader.consume(used + usize::from(end.is_some()));
            if finished {
                let text = String::from_utf8(std::mem::take(bytes)).unwrap_or_else(|invalid| {
                    String::from_utf8_lossy(invalid.as_bytes()).into_owned()
                });
                return Some(Line { text, overflow: overflow.take() });
            }
        }
    }
}

/// The top level of a JSON object, with everything nested left out. It tells which request a
/// response belongs to when the response is too large or too broken to parse.
#[derive(Default)]
pub struct Outline {
    kept: Vec<u8>,
    depth: usize,
    state: ScanState,
}

#[derive(Default, Clone, Copy)]
enum ScanState {
    #[default]
    Structure,
    String,
    Escape,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(bytes);
        outline
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let before = self.depth;
            match (self.state, byte) {
                (ScanState::Structure, b'{' | b'[') => self.depth += 1,
                (ScanState::Structure, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (ScanState::Structure, b'"') | (ScanState::Escape, _) => {
                    self.state = ScanState::String
                }
                (ScanState::String, b'\\') => self.state = ScanState::Escape,
                (ScanState::String, b'"') => self.state = ScanState::Structure,
                _ => {}
            }
            let is_top = before.min(self.depth) <= 1 && before.max(self.depth) >= 1;
            if is_top && self.kept.len() < OUTLINE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    /// The id, if this was a response.
    pub fn response_id(&self) -> Option<Value> {
        let mut top: Value = serde_json::from_slice(&self.kept).ok()?;
        let is_response = top.get("result").is_some() || top.get("error").is_some();
        (is_response && top.get("jsonrpc").is_some()).then(|| top["id"].take())
    }
}
