//! Some servers leave a model's reasoning in the text, between `<think>` tags. Only a tag that
//! opens the reply counts, so that a reply may talk about the tags.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default, Clone, Copy, PartialEq)]
enum Stage {
    #[default]
    Start,
    Inside,
    JustClosed,
    Text,
}

#[derive(Default, Debug, PartialEq)]
pub struct SplitText {
    pub reasoning: String,
    pub text: String,
}

#[derive(Default)]
pub struct ThinkTags {
    stage: Stage,
    /// Text that is held back because it may be the start of a tag.
    held: String,
}

impl ThinkTags {
    pub fn push(&mut self, piece: &str) -> SplitText {
        let mut split = SplitText::default();
        self.held.push_str(piece);
        if self.stage == Stage::Start {
            let start = self.held.trim_start();
            if let Some(rest) = start.strip_prefix(OPEN) {
                (self.held, self.stage) = (rest.to_owned(), Stage::Inside);
            } else if !OPEN.starts_with(start) {
                self.stage = Stage::Text;
            }
        }
        if self.stage == Stage::Inside {
            if let Some((reasoning, rest)) = self.held.split_once(CLOSE) {
                split.reasoning = reasoning.to_owned();
                (self.held, self.stage) = (rest.to_owned(), Stage::JustClosed);
            } else {
                let tag = self.held.rfind('<').filter(|at| CLOSE.starts_with(&self.held[*at..]));
                split.reasoning = self.held.drain(..tag.unwrap_or(self.held.len())).collect();
            }
        }
        if self.stage == Stage::JustClosed {
            self.held = self.held.trim_start().to_owned();
            if !self.held.is_empty() {
                self.stage = Stage::Text;
            }
        }
        if self.stage == Stage::Text {
            split.text = std::mem::take(&mut self.held);
        }
        split
    }

    /// What is still held when the reply ends.
    pub fn finish(&mut self) -> SplitText {
        let held = std::mem::take(&mut self.held);
        match self.stage {
            Stage::Inside => SplitText { reasoning: held, ..SplitText::default() },
            _ if held.trim().is_empty() => SplitText::default(),
            _ => SplitText { text: held, ..SplitText::default() },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_found_however_the_text_is_split() {
        for (whole, reasoning, text) in [
            ("\n<think>a < b 語</think>\n\nYes.", "a < b 語", "Yes."),
            ("<think>cut off </thi", "cut off </thi", ""),
            ("Write <think>x</think>.", "", "Write <think>x</think>."),
            ("<think>a</think>b<think>c</think>", "a", "b<think>c</think>"),
            ("  <thing>", "", "  <thing>"),
            ("<thi", "", "<thi"),
        ] {
            let chars: Vec<char> = whole.chars().collect();
            for step in 1..=chars.len() {
                let mut tags = ThinkTags::default();
                let mut parts: Vec<_> =
                    chars.chunks(step).map(|piece| tags.push(&String::from_iter(piece))).collect();
                parts.push(tags.finish());
                let found: (String, String) =
                    parts.into_iter().map(|part| (part.reasoning, part.text)).collect();
                assert_eq!(found, (reasoning.into(), text.into()), "{whole} by {step}");
            }
        }
    }
}
