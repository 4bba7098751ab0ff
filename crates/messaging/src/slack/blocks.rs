//! Messages as rich text, in which no character has a meaning: `mrkdwn` cannot escape its own marks.

use serde_json::{Value, json};

use crate::{Button, Run, Text};

const BUTTONS_PER_BLOCK: usize = 25;

pub fn of(text: &Text, buttons: &[Button]) -> Value {
    let part = |runs: &[Run]| {
        let kind = if runs[0].style.block { "rich_text_preformatted" } else { "rich_text_section" };
        json!({"type": kind, "elements": runs.iter().map(element).collect::<Vec<_>>()})
    };
    let parts = text.runs().chunk_by(|one, next| one.style.block == next.style.block).map(part);
    let mut blocks = vec![json!({"type": "rich_text", "elements": parts.collect::<Vec<_>>()})];
    for row in buttons.chunks(BUTTONS_PER_BLOCK) {
        let elements: Vec<Value> = row.iter().map(button).collect();
        blocks.push(json!({"type": "actions", "elements": elements}));
    }
    blocks.into()
}

/// Escapes the text of a notification, where `<!channel>` would notify everybody.
pub fn escaped(text: &str) -> String {
    html_escape::encode_text(text).into_owned()
}

fn element(Run { text, style }: &Run) -> Value {
    let mut element = match &style.link {
        Some(url) => json!({"type": "link", "url": url, "text": text}),
        None => json!({"type": "text", "text": text}),
    };
    let marks = [
        ("bold", style.bold),
        ("italic", style.italic),
        ("strike", style.struck),
        ("code", style.code),
    ];
    for (name, _) in marks.into_iter().filter(|(_, is_on)| *is_on) {
        element["style"][name] = true.into();
    }
    element
}

fn button(Button { label, value }: &Button) -> Value {
    let text = json!({"type": "plain_text", "text": label, "emoji": false});
    json!({"type": "button", "text": text, "action_id": value, "value": value})
}
