//! Turns bytes into text, and back. `chardetng` guesses the encoding, and `encoding_rs` decodes.

mod detect;
mod stream;

use std::borrow::Cow;

pub use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use detect::encoding_of;
pub use stream::StreamDecoder;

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

/// A byte-order mark decides, then `declared`, and then [`encoding_of`].
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Decoded<'a> {
    let Some(encoding) = declared.or_else(|| detect::encoding_in(bytes)) else {
        return from_utf32(bytes);
    };
    let (encoding, bom_bytes) = Encoding::for_bom(bytes).unwrap_or((encoding, 0));
    let (text, is_lossy) = encoding.decode_without_bom_handling(&bytes[bom_bytes..]);
    Decoded { text, form: Form { encoding, has_bom: bom_bytes > 0 }, is_lossy }
}

/// `encoding_rs` lacks UTF-32, so a new text for such a file is saved as UTF-8.
fn from_utf32(bytes: &[u8]) -> Decoded<'static> {
    let number = if bytes.starts_with(&[0, 0]) { u32::from_be_bytes } else { u32::from_le_bytes };
    let letters = bytes.as_chunks().0.iter().map(|unit| char::from_u32(number(*unit)));
    let is_lossy = letters.clone().any(|it| it.is_none());
    let letters = letters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER));
    Decoded {
        text: letters.skip_while(|it| *it == '\u{feff}').collect(),
        form: Form::UTF_8,
        is_lossy,
    }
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
            (UTF_16LE, false, "Zoë,東京 🙂"),
            (UTF_16BE, false, "本季度的收入比去年同期增长了\n"),
            (UTF_8, false, "one\0two\0six\0"),
            (UTF_8, false, "a crash\n\0\0\0\0Zoë"),
            (UTF_8, false, "abc\n\0commit\nZoë\n\0"),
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
    fn a_damaged_byte_costs_utf8_only_its_own_character() {
        let text = "Größe: 東京の天気は晴れです\n";
        for (at, letter) in text.char_indices() {
            let mut bytes = Vec::from(text);
            bytes[at] = 0xff;
            let rest = text[..at].to_owned() + &text[at + letter.len_utf8()..];
            assert_eq!(decode(&bytes, None).text.replace('\u{fffd}', ""), rest);
        }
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
