//! How a model names and looks for tools.

#[path = "../../crates/agent/src/mistakes.rs"]
mod mistakes;
#[path = "../../crates/tool-search/src/terms.rs"]
mod terms;

use hermes_protocol::{Block, Ending, Problem, Reply};

use self::terms::Terms;
use crate::parts;

/// A tool's name, and a reply.
pub fn written_call(input: &str) -> bool {
    let [name, text] = parts(input);
    let tools = [name.to_owned()];
    let is_call = |text: String, tools: &[String]| {
        let reply = Reply { blocks: vec![Block::Text { text }], ..Reply::bare(Ending::Complete) };
        matches!(mistakes::in_reply(&reply, tools), Some((Problem::CallWrittenAsText, _)))
    };
    assert!(!is_call(text.into(), &[]));
    // This is the way out that the correction names.
    assert!(text.contains("```") || !is_call(format!("Like this:\n```\n{text}\n```"), &tools));
    assert!(name.is_empty() || mistakes::unknown_tool(&format!("_{name}"), &tools).ends_with('?'));
    is_call(text.into(), &tools)
}

/// Two texts. Neither changes the terms of the other.
pub fn search_terms(input: &str) -> bool {
    let [one, other] = parts(input);
    let both = format!("{one}\n{other}");
    let [one, other, all] = [one, other, &both].map(Terms::of);
    assert_eq!([one.words, other.words].concat(), all.words);
    assert_eq!([one.translations, other.translations].concat(), all.translations);
    assert!(terms::query_words(&both).iter().all(|word| !word.stems.is_empty()));
    assert!(terms::topic_words(&both).all(|(_, word)| !word.is_empty()));
    !all.translations.is_empty()
}
