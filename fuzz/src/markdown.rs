//! A model's Markdown, in a terminal and in a chat app.

#[path = "../../crates/messaging/src/markdown.rs"]
mod chat_markdown;
#[path = "../../crates/messaging/src/text.rs"]
pub mod chat_text;
#[path = "../../crates/cli/src/text/context.rs"]
mod context;
#[path = "../../crates/cli/src/text/growing.rs"]
pub mod growing;
#[allow(clippy::module_inception, reason = "the other modules know it by this name")]
#[path = "../../crates/cli/src/text/markdown.rs"]
mod markdown;
#[path = "../../crates/cli/src/text/table.rs"]
mod table;
#[path = "../../crates/cli/src/text/wrap.rs"]
mod wrap;

use hermes_wording::text::*;

use self::chat_text::Text;
use self::growing::Growing;
use self::wrap::wrap;

/// A reply that is streamed shows the same words as a whole one, and cannot drive the terminal.
pub fn terminal(text: &str) -> bool {
    let width = 20 + text.len() % 60;
    let mut growing = Growing::new(width);
    let mut shown = Vec::new();
    let mut done = 0;
    while done < text.len() {
        let end = text.ceil_char_boundary(done + text.len() / 8 + 1);
        growing.push(&text[done..end]);
        done = end;
        shown.extend(growing.take_complete());
        growing.lay_out();
    }
    growing.unsettle();
    growing.lay_out();
    shown.extend_from_slice(growing.rows());
    let joined = |rows: &[Line]| rows.iter().map(Line::to_string).collect::<String>();
    assert!(!joined(&shown).contains(char::is_control));
    // A link that is defined later has been printed by then.
    if text.contains("]:") {
        return false;
    }
    let letters = |rows: &[Line]| joined(rows).replace(|it: char| !it.is_alphanumeric(), "");
    assert_eq!(letters(&shown), letters(&markdown::render(text, width)));
    !shown.is_empty()
}

/// Each message fits, and together they lose no word.
pub fn chat_app(source: &str) -> bool {
    let limit = 2 + source.len() % 200;
    let text = Text::markdown(source);
    for link in text.runs().iter().filter_map(|run| run.style.link.as_ref()) {
        assert!(["http://", "https://", "mailto:"].iter().any(|it| link.starts_with(it)), "{link}");
    }
    let pieces = text.split(limit);
    for piece in &pieces {
        assert!(piece.unstyled(limit).encode_utf16().count() <= limit && piece.runs().len() < 100);
        assert!(!piece.words().trim().is_empty());
    }
    let sent: String = pieces.iter().map(Text::words).collect();
    let printed = |words: String| words.replace(char::is_whitespace, "");
    assert_eq!(printed(sent), printed(text.words()));
    pieces.len() > 1
}
