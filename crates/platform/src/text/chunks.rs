//! Decodes a file that is too large to hold, as [`super::decode`] would.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, UTF_8};

use super::{Encoding, SAMPLE_BYTES, guess, sample_of};

const CHUNK_BYTES: usize = 64 << 10;

/// The encoding of a text that has no byte-order mark and is not UTF-8.
pub fn guess_encoding(source: impl Read) -> io::Result<&'static Encoding> {
    let mut source = BufReader::new(source);
    let mut sample = Vec::new();
    let mut chunk = Vec::new();
    while sample.len() < SAMPLE_BYTES {
        chunk.clear();
        if source.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)? == 0 {
            break;
        }
        source.by_ref().take(CHUNK_BYTES as u64).read_until(b'\n', &mut chunk)?;
        sample.extend(sample_of(&chunk));
    }
    Ok(guess(&sample, true))
}

/// Decodes bytes that may be cut anywhere. A byte-order mark wins over the encoding that is given.
pub struct ChunkDecoder {
    decoder: Decoder,
    text: String,
    /// Whether some bytes were invalid, and became U+FFFD.
    pub is_lossy: bool,
}

impl ChunkDecoder {
    /// `None` stands for UTF-8.
    pub fn new(encoding: Option<&'static Encoding>) -> Self {
        let decoder = encoding.unwrap_or(UTF_8).new_decoder();
        Self { decoder, text: String::new(), is_lossy: false }
    }

    /// An empty chunk is the end.
    pub fn feed(&mut self, chunk: &[u8]) -> &str {
        self.text.clear();
        self.text.reserve(self.decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        self.is_lossy |= self.decoder.decode_to_string(chunk, &mut self.text, chunk.is_empty()).2;
        &self.text
    }
}
