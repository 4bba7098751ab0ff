//! JSON as editors and READMEs have it, with comments and trailing commas.

/// Blanks out comments, trailing commas and odd white space, keeping every offset.
pub fn strict_json(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut at = 0;
    let mut comma = None;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let blank = match first {
            '/' if rest.starts_with("//") => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ if first.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(first) => {
                first.len_utf8()
            }
            _ => 0,
        };
        if blank > 0 {
            bytes[at..at + blank].fill(b' ');
            at += blank;
            continue;
        }
        if let (Some(comma), '}' | ']') = (comma, first) {
            bytes[comma] = b' ';
        }
        comma = (first == ',').then_some(at);
        at += if first == '"' { string_length(rest) } else { first.len_utf8() };
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// Blanks out JSON's `//` and `/* */` comments and odd white space, keeping every offset.
/// It spares the `//` of an unquoted address, since the text may be YAML.
pub(crate) fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    let last_close = text.rfind("*/").unwrap_or(0);
    while let Some(first) = rest.chars().next() {
        let after_word = plain.ends_with(|c: char| c.is_alphanumeric() || ":/".contains(c));
        let blank = match first {
            '/' if rest.starts_with("//") && !after_word => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") && !after_word && plain.len() < last_close => {
                rest.find("*/").map_or(0, |at| at + 2)
            }
            '\t' | '\u{a0}' | '\u{3000}' => first.len_utf8(),
            _ => 0,
        };
        let length = match first {
            _ if blank > 0 => blank,
            '"' => string_length(rest),
            _ => first.len_utf8(),
        };
        if blank > 0 {
            plain.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            plain.push_str(&rest[..length]);
        }
        rest = &rest[length..];
    }
    plain
}

/// The length of the JSON string that opens `text`, with its quotes.
fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let end = text.char_indices().skip(1).find(|(_, c)| {
        let closes = *c == '"' && !escaped;
        escaped = *c == '\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}
