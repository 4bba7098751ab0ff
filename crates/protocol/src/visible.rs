/// Runs of spaces up to this length are ordinary layout.
const MAX_PLAIN_SPACES: usize = 3;
const MAX_PLAIN_INDENT: usize = 24;

/// `text` on one line, with each character that shows nothing, or that moves others, spelled out.
/// A run is written once, with its length: `⟨space ×400⟩`.
pub fn visible(text: &str) -> String {
    let mut shown = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter != ' ' && !is_hidden(letter) {
            shown.push(letter);
            continue;
        }
        let count = 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count();
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        shown.push_str(&match letter {
            ' ' if count <= MAX_PLAIN_SPACES => " ".repeat(count),
            ' ' => format!("⟨space{times}⟩"),
            '\n' => format!("⟨line break{times}⟩"),
            '\t' => format!("⟨tab{times}⟩"),
            other => format!("⟨U+{:04X}{times}⟩", other as u32),
        });
    }
    shown
}

/// Like [`visible`], for a script: it keeps single line breaks, and indentation that hides nothing.
pub fn visible_lines(text: &str) -> Vec<String> {
    let mut shown = Vec::new();
    let mut lines = text.split_terminator('\n').peekable();
    while let Some(line) = lines.next() {
        let words = line.trim_start_matches(' ');
        let indent = line.len() - words.len();
        let blanks = std::iter::from_fn(|| lines.next_if_eq(&"")).count();
        shown.push(match indent {
            0..=MAX_PLAIN_INDENT if !words.is_empty() => " ".repeat(indent) + &visible(words),
            _ => visible(line),
        });
        shown.extend(match blanks {
            0 => None,
            1 => Some(String::new()),
            _ => Some(visible(&"\n".repeat(blanks))),
        });
    }
    shown
}

/// The one definition of a hidden character, from which the page's is generated: controls,
/// whitespace, direction marks, joiners, fillers, variation selectors and tags.
pub fn is_hidden(letter: char) -> bool {
    letter.is_control()
        || letter.is_whitespace()
        || matches!(letter as u32,
            0xad | 0x34f | 0x61c | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x180b..=0x180f
            | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x2800 | 0x3164
            | 0xfe00..=0xfe0f | 0xfeff | 0xffa0 | 0xfff0..=0xfffb | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}
