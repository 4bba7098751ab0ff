//! Measures a PDF's packed streams first, since the PDF library unpacks them without a limit.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::read::DeflateDecoder;
use hayro_interpret::hayro_syntax::object::{Name, Object, Stream};
use hayro_interpret::hayro_syntax::{Filter, Pdf};
use memchr::memmem;

use super::{MAX_UNPACKED_BYTES, Refusal, holds};

/// The streams that are unpacked to open the file at all, found in its raw bytes.
pub fn check_index(bytes: &[u8]) -> Result<(), Refusal> {
    let mut budget = UnpackBudget(MAX_UNPACKED_BYTES);
    let mut previous = 0;
    for keyword in memmem::find_iter(bytes, b"stream") {
        let before = &bytes[previous..keyword];
        previous = keyword + b"stream".len();
        let dictionary = &before[memmem::rfind(before, b"obj").unwrap_or(0)..];
        if !before.ends_with(b"end")
            && (holds(dictionary, b"/ObjStm") || holds(dictionary, b"/XRef"))
        {
            budget.inflate(bytes[previous..].trim_ascii_start(), &mut io::sink())?;
        }
    }
    Ok(())
}

/// Every other stream but the pictures, which are never unpacked.
pub fn check_streams(pdf: &Pdf) -> Result<(), Refusal> {
    let mut budget = UnpackBudget(MAX_UNPACKED_BYTES);
    for object in pdf.objects() {
        if let Object::Stream(stream) = object
            && stream.dict().get::<Name<'_>>(b"Subtype").is_none_or(|kind| &*kind != b"Image")
        {
            budget.unpack(&stream)?;
        }
    }
    Ok(())
}

/// The bytes that may still be unpacked.
struct UnpackBudget(u64);

impl UnpackBudget {
    fn unpack(&mut self, stream: &Stream<'_>) -> Result<(), Refusal> {
        let mut data = stream.raw_data();
        let filters = stream.filters();
        for (index, filter) in filters.iter().enumerate() {
            data = Cow::Owned(match filter {
                Filter::Ascii85Decode => from_ascii85(&data),
                Filter::FlateDecode if index + 1 == filters.len() => {
                    return self.inflate(&data, &mut io::sink());
                }
                Filter::FlateDecode => {
                    let mut unpacked = Vec::new();
                    self.inflate(&data, &mut unpacked)?;
                    unpacked
                }
                // Rare filters are not run. Each stream is charged the most that its filter could
                // produce.
                _ => {
                    let ratios = filters[index..].iter().map(greatest_ratio);
                    let most = ratios.fold(data.len() as u64, u64::saturating_mul);
                    return Self(MAX_UNPACKED_BYTES).spend(most);
                }
            });
        }
        Ok(())
    }

    fn inflate(&mut self, data: &[u8], unpacked: &mut dyn io::Write) -> Result<(), Refusal> {
        let body = match data {
            [method, flags, body @ ..]
                if method & 0x0F == 8 && u16::from_be_bytes([*method, *flags]) % 31 == 0 =>
            {
                body
            }
            _ => data,
        };
        let mut decoder = DeflateDecoder::new(body).take(self.0 + 1);
        // A damaged stream counts as far as it goes.
        let _ = io::copy(&mut decoder, unpacked);
        self.spend(self.0 + 1 - decoder.limit())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Refusal> {
        self.0 = self.0.checked_sub(bytes).ok_or(Refusal::UnpacksTooLarge)?;
        Ok(())
    }
}

fn greatest_ratio(filter: &Filter) -> u64 {
    match filter {
        Filter::LzwDecode => 1365,
        Filter::FlateDecode => 1032,
        Filter::RunLengthDecode => 64,
        _ => 1,
    }
}

fn from_ascii85(text: &[u8]) -> Vec<u8> {
    let mut digits = Vec::new();
    for &byte in text.iter().take_while(|&&byte| byte != b'~') {
        match byte {
            b'z' => digits.extend([0; 5]),
            b'!'..=b'u' => digits.push(byte - b'!'),
            _ => {}
        }
    }
    digits.resize(digits.len().next_multiple_of(5), 84);
    let word = |group: &[u8]| {
        group.iter().fold(0_u32, |word, &digit| word.wrapping_mul(85).wrapping_add(digit.into()))
    };
    digits.chunks(5).flat_map(|group| word(group).to_be_bytes()).collect()
}
