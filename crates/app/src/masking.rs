//! Masks secrets in what comes from users, models and servers, before it is stored or shown.

use hermes_config::MaskedStream;
use hermes_protocol::{
    AttachmentContent, Block, CallView, ChatEvent, Ending, Message, Note, Problem, Redact, Sample,
    SessionId, ToolSpec, TurnPhase,
};
use serde_json::Value;

use crate::App;

/// The reply that a model is streaming. A key may be cut anywhere between two of its pieces.
#[derive(Default)]
pub struct ReplyStreams {
    reasoning: MaskedStream,
    text: MaskedStream,
}

impl ReplyStreams {
    /// The events to show in the place of `event`.
    pub fn pass(&mut self, event: ChatEvent, secrets: &dyn Redact) -> Vec<ChatEvent> {
        let (reasoning, text) = (&mut self.reasoning, &mut self.text);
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

/// What a call shows beside its result.
pub fn mask_shown(samples: &mut [Sample], view: &mut Option<CallView>, secrets: &dyn Redact) {
    let sampled = samples.iter_mut().flat_map(|sample| [&mut sample.prompt, &mut sample.reply]);
    let shown = view.iter_mut().flat_map(CallView::texts_mut);
    sampled.chain(shown).for_each(|text| *text = secrets.redact(text));
}

impl App {
    pub(crate) fn masked_message(&self, mut message: Message) -> Message {
        match &mut message {
            Message::User { blocks } => self.mask_blocks(blocks),
            Message::Assistant(reply) => {
                self.mask_blocks(&mut reply.blocks);
                if let Ending::Failed { problem } = &mut reply.ending {
                    *problem = self.masked(problem.clone());
                }
            }
            Message::Tool(result) => {
                self.mask(&mut result.text);
                mask_shown(&mut result.samples, &mut result.view, &self.0.redactor);
            }
            Message::Note { note } => match note {
                Note::Summary { text, .. }
                | Note::Background { text, .. }
                | Note::GoalCheck { reason: text, .. } => self.mask(text),
                Note::Changes { .. } | Note::Rollback { .. } => {}
            },
        }
        message
    }

    /// The pieces of a reply are masked by [`ReplyStreams`].
    pub(crate) fn masked_event(&self, session: &SessionId, mut event: ChatEvent) -> ChatEvent {
        match &mut event {
            ChatEvent::Notice { problem }
            | ChatEvent::Phase { phase: TurnPhase::Retrying { problem, .. } } => {
                *problem = self.masked(problem.clone());
            }
            ChatEvent::CallChanged { call } => {
                let secrets = self.secrets_with(session, &[]);
                mask_shown(&mut call.samples, &mut call.view, &*secrets);
                if let Some(progress) = &mut call.progress {
                    progress.message = secrets.redact(&progress.message);
                }
            }
            _ => {}
        }
        event
    }

    pub(crate) fn masked(&self, problem: Problem) -> Problem {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(&problem) else { return problem };
        for (_, value) in fields.iter_mut().filter(|(name, _)| *name != "code") {
            if let Value::String(text) = value {
                self.mask(text);
            }
        }
        serde_json::from_value(Value::Object(fields)).unwrap_or(problem)
    }

    pub(crate) fn mask_tool(&self, tool: &mut ToolSpec) {
        self.mask(&mut tool.description);
        let schema = self.0.redactor.redact(&tool.input_schema.to_string());
        tool.input_schema = serde_json::from_str(&schema).unwrap_or_default();
    }

    pub(crate) fn mask_view(&self, view: &mut Option<CallView>) {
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

    /// For text that a face keeps itself, such as its input history.
    pub fn without_secrets(&self, text: &str) -> String {
        self.0.redactor.redact(text)
    }

    pub(crate) fn mask(&self, text: &mut String) {
        *text = self.0.redactor.redact(text);
    }
}
