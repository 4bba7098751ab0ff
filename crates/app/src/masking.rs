//! Masks secrets in what comes from users, models and servers, before it is stored or shown.

use hermes_protocol::{
    AttachmentContent, Block, CallView, ChatEvent, Ending, Message, Note, Problem, Redact, Sample,
    ToolSpec, TurnPhase,
};
use serde_json::Value;

use crate::App;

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
                self.mask_samples(&mut result.samples);
                self.mask_view(&mut result.view);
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

    pub(crate) fn masked_event(&self, mut event: ChatEvent) -> ChatEvent {
        match &mut event {
            ChatEvent::Text { text } | ChatEvent::Reasoning { text } => self.mask(text),
            ChatEvent::Notice { problem }
            | ChatEvent::Phase { phase: TurnPhase::Retrying { problem, .. } } => {
                *problem = self.masked(problem.clone());
            }
            ChatEvent::CallChanged { call } => {
                self.mask_samples(&mut call.samples);
                self.mask_view(&mut call.view);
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

    fn mask_samples(&self, samples: &mut [Sample]) {
        for sample in samples {
            self.mask(&mut sample.prompt);
            self.mask(&mut sample.reply);
        }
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
