//! Masks secrets in what comes from users, models and servers, before it is stored or shown.

use hermes_protocol::{
    AttachmentContent, Block, CallView, ChatEvent, Ending, Message, Note, Problem, Redact,
    SamplingRecord, ToolSpec, TurnPhase, without_invisible_in_result,
};
use hermes_secrets::MaskedStream;
use serde_json::Value;

/// The reply that a model is streaming. A key may be cut anywhere between two of its pieces.
#[derive(Default)]
pub struct ReplyStreams {
    reasoning: MaskedStream,
    text: MaskedStream,
}

impl ReplyStreams {
    /// The events to show in the place of `event`.
    pub fn pass(&mut self, event: ChatEvent, secrets: &dyn Redact) -> Vec<ChatEvent> {
        let reasoning = &mut self.reasoning;
        let text = &mut self.text;
        let mut events = match &event {
            ChatEvent::Text { text: piece } => {
                return pieces(reasoning.pause(), text.push(piece, secrets));
            }
            ChatEvent::Reasoning { text: piece } => {
                let before = pieces(String::new(), text.pause());
                return [before, pieces(reasoning.push(piece, secrets), String::new())].concat();
            }
            ChatEvent::Phase { phase: TurnPhase::WritingCall } => {
                pieces(reasoning.pause(), text.pause())
            }
            ChatEvent::Phase { phase } if *phase != TurnPhase::Replying => self.finish(secrets),
            _ => Vec::new(),
        };
        events.push(event);
        events
    }

    /// What was held back, now that nothing follows it.
    pub fn finish(&mut self, secrets: &dyn Redact) -> Vec<ChatEvent> {
        pieces(self.reasoning.finish(secrets), self.text.finish(secrets))
    }
}

fn pieces(reasoning: String, text: String) -> Vec<ChatEvent> {
    let reasoning = (!reasoning.is_empty()).then_some(ChatEvent::Reasoning { text: reasoning });
    reasoning.into_iter().chain((!text.is_empty()).then_some(ChatEvent::Text { text })).collect()
}

/// Masks the secrets in each kind of value that is stored, shown or sent.
pub trait Masking: Redact {
    fn masked_message(&self, mut message: Message) -> Message {
        match &mut message {
            Message::User { blocks } => self.mask_blocks(blocks),
            Message::Assistant(reply) => {
                self.mask_blocks(&mut reply.blocks);
                if let Ending::Failed { problem } = &mut reply.ending {
                    *problem = self.masked_problem(problem.clone());
                }
            }
            Message::Tool(result) => {
                self.mask(&mut result.text);
                result.inner.iter_mut().for_each(|inner| self.mask(&mut inner.call.arguments));
                self.mask_shown(&mut result.samples, &mut result.view);
            }
            Message::Note { note } => match note {
                Note::Summary { text, skills, .. } => {
                    skills.iter_mut().chain([text]).for_each(|text| self.mask(text));
                }
                Note::Background { text, .. }
                | Note::Instructions { text, .. }
                | Note::GoalCheck { reason: text, .. } => self.mask(text),
                Note::Changes { .. } | Note::Rollback { .. } => {}
            },
        }
        message
    }

    fn masked_problem(&self, problem: Problem) -> Problem {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(&problem) else { return problem };
        for (_, value) in fields.iter_mut().filter(|(name, _)| *name != "code") {
            if let Value::String(text) = value {
                self.mask(text);
            }
        }
        serde_json::from_value(Value::Object(fields)).unwrap_or(problem)
    }

    fn mask_tool(&self, tool: &mut ToolSpec) {
        self.mask(&mut tool.description);
        let schema = self.redact(&tool.input_schema.to_string());
        tool.input_schema = serde_json::from_str(&schema).unwrap_or_default();
    }

    /// Each text is masked as it reads, and then the whole, where a key can tell what its value is.
    /// `None` if that leaves no JSON.
    fn masked_json(&self, mut value: Value) -> Option<Value> {
        let mut pending = vec![&mut value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => *text = self.redact(&without_invisible_in_result(text)),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                _ => {}
            }
        }
        serde_json::from_str(&self.redact(&value.to_string())).ok()
    }

    /// What a call shows beside its result.
    fn mask_shown(&self, samples: &mut [SamplingRecord], view: &mut Option<CallView>) {
        let sampled = samples.iter_mut().flat_map(|sample| [&mut sample.prompt, &mut sample.reply]);
        sampled.for_each(|text| self.mask(text));
        self.mask_view(view);
    }

    fn mask_view(&self, view: &mut Option<CallView>) {
        view.iter_mut().flat_map(CallView::texts_mut).for_each(|text| self.mask(text));
    }

    fn mask_blocks(&self, blocks: &mut [Block]) {
        for block in blocks {
            match block {
                Block::Text { text } | Block::Reasoning { text } => self.mask(text),
                Block::ToolCall(call) => {
                    self.mask(&mut call.arguments);
                    call.as_written.iter_mut().for_each(|words| self.mask(&mut words.arguments));
                }
                Block::Attachment(attachment) => {
                    self.mask(&mut attachment.location);
                    if let AttachmentContent::Text { text } = &mut attachment.content {
                        self.mask(text);
                    }
                }
                Block::Opaque(_) | Block::Picture(_) => {}
            }
        }
    }

    fn mask(&self, text: &mut String) {
        *text = self.redact(text);
    }
}

impl<T: Redact + ?Sized> Masking for T {}
