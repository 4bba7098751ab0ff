//! Turns bytes into text, and back. `chardetng` guesses the encoding, and `encoding_rs` decodes.

mod chunks;
mod stream;

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use chunks::{ChunkDecoder, guess_encoding};
pub use stream::StreamDecoder;

/// The detector is slow, and a longer sample does not improve its guess.
const SAMPLE_BYTES: usize = 32 << 10;

pub struct Decoded<'a> {
    /// The text, without its byte-order mark.
    pub text: Cow<'a, str>,
    pub form: Form,
    /// Whether some bytes were invalid in that encoding, and became U+FFFD.
    pub is_lossy: bool,
}

/// How a text is saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

/// A byte-order mark decides, then `declared`. Other bytes are UTF-8 if they are valid as that,
/// and else in the encoding that the detector guesses.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Decoded<'a> {
    let detected = || if str::from_utf8(bytes).is_ok() { UTF_8 } else { guess(bytes, true) };
    let (encoding, bom_bytes) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (declared.unwrap_or_else(detected), 0));
    let (text, is_lossy) = encoding.decode_without_bom_handling(&bytes[bom_bytes..]);
    Decoded { text, form: Form { encoding, has_bom: bom_bytes > 0 }, is_lossy }
}

/// Lines of pure ASCII say nothing about the encoding, so they stay out of the sample.
fn sample_of(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let telling = lines(bytes).filter(|line| !line.is_ascii());
    telling.flat_map(|line| &line[Encoding::ascii_valid_up_to(line).saturating_sub(100)..]).copied()
}

fn guess(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let sample: Vec<u8> = sample_of(bytes).take(SAMPLE_BYTES).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, is_whole && sample.len() < SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Deny)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
}

impl Form {
    pub const UTF_8: Self = Self { encoding: UTF_8, has_bom: false };

    /// `None` if the encoding lacks a character of the text.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_bom { format!("\u{feff}{text}").into() } else { Cow::from(text) };
        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, is_lossy) = self.encoding.encode(&text);
        (!is_lossy).then(|| bytes.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251};

    use super::*;

    #[test]
    fn text_comes_back_in_the_form_that_it_was_saved_in() {
        let cases = [
            (UTF_8, false, "Zoë,東京 🙂"),
            (UTF_8, true, "Zoë,東京 🙂"),
            (UTF_16LE, true, "Zoë,東京 🙂"),
            (UTF_16BE, true, "Zoë,東京 🙂"),
            (GBK, false, "本季度的收入比去年同期增长了百分之十二"),
            (SHIFT_JIS, false, "今期の売上は前年より十二パーセント増えました"),
            (EUC_JP, false, "こんにちは"),
            (EUC_KR, false, "안녕하세요"),
            (BIG5, false, "會議記錄"),
            (WINDOWS_1250, false, "Příliš žluťoučký"),
            (WINDOWS_1251, false, "Привет, мир"),
            (WINDOWS_1252, false, "It’s the “Größe” of a café, for €5"),
        ];
        for (encoding, has_bom, text) in cases {
            let form = Form { encoding, has_bom };
            let bytes = form.encode(text).unwrap();
            let decoded = decode(&bytes, None);
            assert_eq!((&*decoded.text, decoded.form, decoded.is_lossy), (text, form, false));
        }
        assert_eq!(Form { encoding: WINDOWS_1252, has_bom: false }.encode("東"), None);
    }

    #[test]
    fn accents_far_apart_are_judged_together() {
        let text = format!("Novák\n{}Příliš žluťoučký\n", "1,Miller\n".repeat(60_000));
        assert_eq!(decode(&WINDOWS_1250.encode(&text).0, None).form.encoding, WINDOWS_1250);
    }

    #[test]
    fn a_first_accent_far_into_a_file_is_read_right() {
        for row in ["1,Miller\r\n", "1,Miller;"] {
            let bytes = [row.repeat(60_000).as_bytes(), b"2,M\xfcller"].concat();
            assert!(decode(&bytes, None).text.ends_with("2,Müller"));
        }
    }
}
