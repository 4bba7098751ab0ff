//! Decodes what a program prints, as it comes.

use super::detect::{SAMPLE_BYTES, guess, lines};
use super::{Encoding, decode};

/// One command can print UTF-8 and an older encoding in turn, so each line is judged by itself.
/// The lines that are not UTF-8 are taken to share one encoding.
#[derive(Default)]
pub struct StreamDecoder {
    /// The first bytes of a character that the next read completes.
    pending: Vec<u8>,
    /// The first lines that were not UTF-8, from which the encoding is guessed.
    sample: Vec<u8>,
    guessed: Option<&'static Encoding>,
}

impl StreamDecoder {
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        let mut all = std::mem::take(&mut self.pending);
        all.extend(bytes);
        if let Ok(text) = str::from_utf8(&all) {
            return text.to_owned();
        }
        if self.sample.len() < SAMPLE_BYTES {
            let legacy = lines(&all).filter(|line| utf8_prefix(line).is_none());
            let sample: Vec<u8> = self.sample.iter().chain(legacy.flatten()).copied().collect();
            self.guessed = Some(guess(&sample, false));
        }
        let mut text = String::new();
        for line in lines(&all) {
            let used = match utf8_prefix(line) {
                Some(start) => {
                    text.push_str(start);
                    start.len()
                }
                None => self.push_legacy(line, &mut text),
            };
            self.pending = line[used..].to_vec();
        }
        text
    }

    /// Returns how many bytes it has used. The rest is a character that the next read completes.
    fn push_legacy(&mut self, line: &[u8], text: &mut String) -> usize {
        let max_pending = if matches!(line.last(), Some(b'\n' | b'\r')) { 0 } else { 3 };
        let mut ends = (line.len().saturating_sub(max_pending)..=line.len()).rev();
        let end = ends.find(|end| !decode(&line[..*end], self.guessed).is_lossy);
        let used = &line[..end.unwrap_or(line.len())];
        text.push_str(&decode(used, self.guessed).text);
        if self.sample.len() < SAMPLE_BYTES {
            self.sample.extend(used);
        }
        used.len()
    }
}

/// Returns the line if it is UTF-8, leaving out an incomplete last character.
fn utf8_prefix(line: &[u8]) -> Option<&str> {
    match str::from_utf8(line) {
        Ok(text) => Some(text),
        Err(error) if error.error_len().is_some() => None,
        Err(error) => str::from_utf8(&line[..error.valid_up_to()]).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gbk_log_between_lines_of_utf8_is_readable_however_it_is_cut() {
        let log = "错误：无法连接到数据库服务器，请检查网络设置\n".repeat(40);
        let printed = ["开始\n".as_bytes(), &encoding_rs::GBK.encode(&log).0, "完成".as_bytes()];
        let printed = printed.concat();
        for size in [101, 256, 1001, 65_536] {
            let mut decoder = StreamDecoder::default();
            let text: String = printed.chunks(size).map(|chunk| decoder.feed(chunk)).collect();
            assert_eq!(text, format!("开始\n{log}完成"), "{size}");
        }
    }
}
