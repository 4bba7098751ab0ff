//! The one place that tells which encoding some bytes are in.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The detector is slow, and a longer sample does not improve its guess.
pub(super) const SAMPLE_BYTES: usize = 32 << 10;
const HEAD_BYTES: usize = 1024;
const CHUNK_BYTES: u64 = 64 << 10;

/// A few characters fit several East Asian code pages. The user's language says which to expect.
static COUNTRY: LazyLock<Option<&[u8]>> = LazyLock::new(|| {
    let locale = sys_locale::get_locale()?;
    let countries = [
        ("ja", "jp"),
        ("ko", "kr"),
        ("zh-TW", "tw"),
        ("zh-HK", "hk"),
        ("zh-Hant", "tw"),
        ("zh", "cn"),
    ];
    countries.iter().find(|it| locale.starts_with(it.0)).map(|it| it.1.as_bytes())
});

/// Holds little of `source` at a time. `None` stands for UTF-32, which is known by its mark.
pub fn encoding_of(source: impl Read) -> io::Result<Option<&'static Encoding>> {
    let mut source = BufReader::new(source);
    let mut chunk = Vec::new();
    source.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut chunk)?;
    if let [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] = chunk[..] {
        return Ok(None);
    }
    if let Some(encoding) = Encoding::for_bom(&chunk).map(|it| it.0).or_else(|| utf16_of(&chunk)) {
        return Ok(Some(encoding));
    }
    let mut sample = Vec::new();
    while !chunk.is_empty() && sample.len() < SAMPLE_BYTES {
        source.by_ref().take(CHUNK_BYTES).read_until(b'\n', &mut chunk)?;
        if !chunk.is_ascii() {
            sample.extend(sample_of(&chunk));
        }
        chunk.clear();
        source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    }
    Ok(Some(guess(&sample, true)))
}

/// The same for bytes in memory, of which most need no sample.
pub(super) fn encoding_in(bytes: &[u8]) -> Option<&'static Encoding> {
    let is_utf8 =
        !bytes[..bytes.len().min(HEAD_BYTES)].contains(&0) && str::from_utf8(bytes).is_ok();
    if is_utf8 { Some(UTF_8) } else { encoding_of(bytes).expect("memory can be read") }
}

/// UTF-16 without a mark has a zero beside its first characters, or beside most of its line feeds.
fn utf16_of(head: &[u8]) -> Option<&'static Encoding> {
    let units = head.as_chunks::<2>().0;
    let feeds = head.iter().filter(|byte| **byte == b'\n').count();
    let fits = |low: usize| {
        let is_narrow = |unit: &&[u8; 2]| unit[1 - low] == 0;
        let narrow_feeds = units.iter().filter(is_narrow).filter(|it| it[low] == b'\n').count();
        !units.contains(&[0, 0])
            && (units.iter().take_while(is_narrow).count() >= 4 || 2 * narrow_feeds > feeds)
    };
    [(UTF_16LE, 0), (UTF_16BE, 1)].into_iter().find(|it| fits(it.1)).map(|it| it.0)
}

/// Lines of pure ASCII say nothing about the encoding, so they stay out of the sample.
fn sample_of(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let telling = lines(bytes).filter(|line| !line.is_ascii());
    telling.flat_map(|line| &line[Encoding::ascii_valid_up_to(line).saturating_sub(100)..]).copied()
}

/// The detector rules UTF-8 out at its first damaged byte, but older text is never mostly UTF-8.
pub(super) fn guess(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let sample: Vec<u8> = sample_of(bytes).take(SAMPLE_BYTES).collect();
    let damaged: usize = sample.utf8_chunks().map(|it| it.invalid().len()).sum();
    if sample.iter().filter(|byte| !byte.is_ascii()).count() >= 5 * damaged {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, is_whole && sample.len() < SAMPLE_BYTES);
    detector.guess(*COUNTRY, Utf8Detection::Deny)
}

pub(super) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
}
