//! The bottom line.

use std::path::Path;

use hermes_protocol::{ChatBudget, ChatMode, Goal, LogError, Message, Note, Verbosity};
use hermes_wording::count;
use ratatui::style::Style;

use super::transcript::Transcript;
use crate::chat::conversation::Conversation;
use crate::text::{ACCENT, BAD, CAUTION, DIM, Line, PLAIN, cut, joined, span};

/// From this share of the context on, the figure stands out.
const FULL_PERCENT: u64 = 80;

/// What was last read from the engine, so that a key costs no query.
#[derive(Default)]
pub struct Status {
    pub title: String,
    pub model: String,
    pub folder: String,
    pub verbosity: Verbosity,
    pub context_length: Option<u64>,
    pub attached: Vec<String>,
    is_yolo: bool,
    mode: ChatMode,
    goal: Option<Goal>,
    budget: Option<ChatBudget>,
}

impl Status {
    pub fn refresh(&mut self, chat: &Conversation) {
        let app = &chat.app;
        let id = chat.target.session();
        if let Ok(options) = chat.options() {
            self.model = options.model.map(|it| it.model).unwrap_or_default();
            self.folder = folder_name(&options.folder);
            self.mode = options.mode;
        }
        let session = id.and_then(|id| app.database.session(id).log_error("read the chat"));
        (self.title, self.goal) = session.map(|it| (it.title, it.goal)).unwrap_or_default();
        self.is_yolo = app.approvals.is_yolo(id);
        self.budget = app.budgets.of_chat(id).log_error("read the chat's budget");
        self.verbosity = app.settings_view().preferences.verbosity;
        self.attached = app.attachments.list(id).into_iter().map(|it| it.name).collect();
    }

    pub fn draw(&self, chat: &Conversation, transcript: &Transcript, width: usize) -> Line {
        let mut parts: Vec<(String, Style)> = Vec::new();
        if self.is_yolo {
            parts.push(("yolo".into(), BAD.bold()));
        }
        if self.mode != ChatMode::Auto {
            parts.push((format!("{} mode", self.mode.name()), ACCENT));
        }
        if let Some(Goal { paused, turns, max_turns, .. }) = &self.goal {
            let state = if *paused { "paused".into() } else { format!("{turns}/{max_turns}") };
            parts.push((format!("goal {state}"), ACCENT));
        }
        if !chat.tasks.is_empty() {
            parts.push((count(chat.tasks.len(), "task"), ACCENT));
        }
        if let Some(ChatBudget { meters, usage, model_limit }) = &self.budget {
            for meter in meters.iter().filter(|meter| !meter.used.chat.is_zero()) {
                let used = meter.used.chat;
                let limit = meter.limits.chat;
                parts.push(match limit.is_zero() {
                    true => (meter.unit.count(used), DIM),
                    false => {
                        let style = if used >= limit { CAUTION } else { DIM };
                        (format!("{used}/{}", meter.unit.count(limit)), style)
                    }
                });
            }
            let limit =
                if model_limit.is_zero() { String::new() } else { format!("/${model_limit}") };
            parts.extend(usage.cost.map(|cost| (format!("${cost}{limit}"), DIM)));
        }
        parts.extend(context_used(transcript).map(|used| match self.context_length {
            Some(length) => {
                let percent = used.saturating_mul(100) / length.max(1);
                (format!("context {percent}%"), if percent >= FULL_PERCENT { CAUTION } else { DIM })
            }
            None => (format!("{used} tokens"), DIM),
        }));
        let spans = parts.iter().flat_map(|(text, style)| [span(" · ", DIM), span(text, *style)]);
        let right: Line = spans.skip(1).collect();
        let left = joined([(&self.model, PLAIN), (" · ", DIM), (&self.folder, DIM)]);
        let mut line = cut(&left, width.saturating_sub(right.width() + 2));
        line.push_span(" ".repeat(width.saturating_sub(line.width() + right.width())));
        line.spans.extend(right.spans);
        line
    }
}

/// As of the last reply. After a summary it is not known until the next.
fn context_used(transcript: &Transcript) -> Option<u64> {
    transcript.messages().rev().find_map(|saved| match &saved.message {
        Message::Assistant(reply) if reply.usage.input_tokens > 0 => {
            Some(Some(reply.usage.input_tokens.saturating_add(reply.usage.output_tokens)))
        }
        Message::Note { note: Note::Summary { .. } } => Some(None),
        _ => None,
    })?
}

pub fn folder_name(folder: &str) -> String {
    Path::new(folder).file_name().map_or(folder.into(), |name| name.to_string_lossy().into())
}
