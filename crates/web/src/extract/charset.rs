//! Finds the encoding that a page declares, in its header or in its own tag.

use hermes_platform::text::{self, Encoding, UTF_8, WINDOWS_1252};

/// The standard says 1,024, and many pages are later than that.
const DECLARATION_BYTES: usize = 8192;

pub fn decode(bytes: &[u8], content_type: &str) -> String {
    let own = own_declaration(bytes);
    let is_utf8 = str::from_utf8(bytes).is_ok();
    // Many servers claim UTF-8 or Latin-1 whatever they send, so those two claims are checked.
    let header = label_after("charset", &content_type.to_lowercase()).filter(|it| match *it {
        it if it == UTF_8 => is_utf8,
        it if it == WINDOWS_1252 => own.is_none(),
        _ => true,
    });
    let declared = header.or(own).filter(|it| *it != WINDOWS_1252 || !is_utf8);
    text::decode(bytes, declared).text.into_owned()
}

fn own_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]).to_lowercase();
    let in_tag = |tag: &str| match tag.split('>').next()? {
        tag if tag.starts_with("meta") => label_after("charset", tag),
        tag if tag.starts_with("?xml") => label_after("encoding", tag),
        _ => None,
    };
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    head.split('<').skip(1).find_map(in_tag).map(Encoding::output_encoding)
}

fn label_after(name: &str, text: &str) -> Option<&'static Encoding> {
    let value = text.split_once(name)?.1.trim_start().strip_prefix('=')?;
    let label = value.split(['"', '\'', ';', ' ', '/']).find(|part| !part.is_empty())?;
    Encoding::for_label_no_replacement(label.as_bytes())
}
