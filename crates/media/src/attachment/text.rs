//! Plain text and CSV, in whichever encoding they were saved.

use hermes_platform::text::{Encoding, UTF_16BE, UTF_16LE, encoding_of};

/// Text may hold NUL bytes too, as a log does after a crash, but then few other control bytes.
pub fn is_binary(head: &[u8]) -> bool {
    if Encoding::for_bom(head).is_some() || memchr::memchr(0, head).is_none() {
        return false;
    }
    let is_control = |unit: u32| matches!(unit, 1..=7 | 14..=25 | 28..=31);
    let controls = match encoding_of(head) {
        Ok(None) => return false,
        Ok(Some(wide)) if [UTF_16LE, UTF_16BE].contains(&wide) => {
            let text = wide.decode_without_bom_handling(head).0;
            text.chars().filter(|it| is_control((*it).into()) || *it == '\u{fffd}').count()
        }
        _ => head.iter().filter(|byte| is_control((**byte).into())).count(),
    };
    controls > head.iter().filter(|byte| **byte != 0).count() / 100 + 1
}

/// The text, with `\n` for line ends.
pub fn read(bytes: &[u8]) -> String {
    let text = hermes_platform::text::decode(bytes, None).text.replace('\0', "");
    // Old programs end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1A}').replace("\r\r\n", "\n");
    text.replace("\r\n", "\n").replace('\r', "\n")
}
