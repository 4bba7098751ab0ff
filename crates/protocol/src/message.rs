//! The transcript. These types are stored as JSON, so a change here needs a migration.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Amount, Attachment, CallId, CallView, Charge, InnerCall, Media, MessageId, ModelChoice,
    Problem, Rollback, SessionId, Source, ToolRef, TurnChanges,
};

/// A message that is on disk.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SavedMessage {
    pub id: MessageId,
    /// Milliseconds since the Unix epoch.
    pub created_at: i64,
    pub message: Message,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        blocks: Vec<Block>,
    },
    Assistant(Reply),
    Tool(ToolResult),
    /// Written by Hermes. A model gets it as a user's message, or not at all.
    Note {
        note: Note,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
    Tool,
    Note,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Note {
    /// For the model, it replaces all earlier messages except the last `kept`. Other summaries do
    /// not count towards `kept`. `skills` are the texts of those that the replaced messages had loaded.
    Summary {
        text: String,
        kept: u32,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[ts(skip)]
        skills: Vec<String>,
    },
    /// The report of a `/background` task.
    Background { session: SessionId, prompt: String, text: String, ending: Ending },
    /// How a turn was judged against the chat's goal.
    GoalCheck { goal: String, verdict: GoalVerdict, reason: String },
    /// What the turn before it has changed on disk.
    Changes { changes: TurnChanges },
    /// The instructions of a subfolder in which the agent has begun to work.
    Instructions { path: String, text: String },
    /// The user has taken files back.
    Rollback { rollback: Rollback },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GoalVerdict {
    Met,
    /// Another turn follows.
    NotYet,
    /// This verdict and the next pause the goal.
    NeedsUser,
    OutOfTurns,
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { blocks: vec![Block::Text { text: text.into() }] }
    }

    pub fn role(&self) -> Role {
        match self {
            Self::User { .. } => Role::User,
            Self::Assistant(_) => Role::Assistant,
            Self::Tool(_) => Role::Tool,
            Self::Note { .. } => Role::Note,
        }
    }

    /// How many earlier messages it keeps, if it is a summary.
    pub fn kept_by_summary(&self) -> Option<usize> {
        match self {
            Self::Note { note: Note::Summary { kept, .. } } => Some(*kept as usize),
            _ => None,
        }
    }

    /// Whether it is a note of what has happened on disk, which may follow a turn's last reply.
    pub fn is_file_note(&self) -> bool {
        matches!(self, Self::Note { note: Note::Changes { .. } | Note::Rollback { .. } })
    }

    /// The call, if this is the result of one that a script has made.
    pub fn inner_call(&self) -> Option<&InnerCall> {
        if let Self::Tool(result) = self { result.inner.as_deref() } else { None }
    }

    /// The words of the message, without reasoning or calls.
    pub fn text(&self) -> String {
        match self {
            Self::User { blocks } | Self::Assistant(Reply { blocks, .. }) => text_of(blocks),
            Self::Tool(result) => result.text.clone(),
            Self::Note { note } => match note {
                Note::Summary { text, .. } | Note::Background { text, .. } => text.clone(),
                Note::GoalCheck { reason, .. } => reason.clone(),
                Note::Instructions { path, .. } => path.clone(),
                Note::Changes { changes } => changes.to_string(),
                Note::Rollback { rollback } => rollback.to_string(),
            },
        }
    }
}

/// What one request to a model brought back, whole or in part.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub blocks: Vec<Block>,
    pub ending: Ending,
    pub usage: Usage,
    /// `None` when the turn failed before it had a model.
    pub model: Option<ModelChoice>,
}

impl Reply {
    /// A reply that only records how a turn ended.
    pub fn bare(ending: Ending) -> Self {
        Self { blocks: Vec::new(), ending, usage: Usage::default(), model: None }
    }

    pub fn text(&self) -> String {
        text_of(&self.blocks)
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match block {
        Block::Text { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    ToolCall(ToolCall),
    Opaque(Opaque),
    /// Only in a user's message. A model gets it as text, and as a `Picture` if it is one.
    Attachment(Attachment),
    /// Only in a request, where it is sent if `ModelRequest::pictures` has its pixels.
    Picture(Media),
}

/// Data that only its provider can read and wants back, such as a thinking signature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Opaque {
    /// Names the provider that may be sent this. The client that wrote it chooses the format.
    pub origin: String,
    pub data: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    pub id: CallId,
    /// The name that the model used, or that it gave to `tool_call`.
    pub name: String,
    /// JSON text as the model wrote it. It stays text so that no number loses a digit.
    pub arguments: String,
    /// The tool behind the name, if there was one.
    pub tool: Option<ToolRef>,
    pub opaque: Option<Opaque>,
    /// If the model made this call through `tool_call`, the original wrapper call. The model is
    /// sent the wrapper, and everything else sees the unwrapped call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub as_written: Option<Box<CallText>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub label: Option<Box<CallLabel>>,
}

/// How a person is told of a call of a server's tool. It is saved, since the server may be removed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CallLabel {
    /// The title that the server gives the tool.
    pub title: Option<String>,
    /// The name of the argument that says most about this call.
    pub argument: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct CallText {
    pub name: String,
    pub arguments: String,
}

impl ToolCall {
    /// Replaces the name and arguments, and returns the old ones.
    pub fn reword(&mut self, words: CallText) -> CallText {
        CallText {
            name: std::mem::replace(&mut self.name, words.name),
            arguments: std::mem::replace(&mut self.arguments, words.arguments),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolResult {
    pub call_id: CallId,
    pub outcome: ToolOutcome,
    /// What the model is told.
    pub text: String,
    /// `None` when the call was never sent.
    pub duration_ms: Option<u64>,
    /// `text` names each by its path. Those in `ModelRequest::pictures` are sent as pixels too.
    #[serde(default)]
    pub media: Vec<Media>,
    /// The requests that the server made to the model during the call.
    #[serde(default)]
    pub samples: Vec<SamplingRecord>,
    /// What was booked for it.
    #[serde(default)]
    pub charge: Option<Charge>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub view: Option<CallView>,
    #[serde(default, skip_serializing_if = "Source::is_private")]
    #[ts(as = "Option<Source>", optional)]
    pub source: Source,
    /// Set if a script made the call. No model is sent such a result, and a long one is shortened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub inner: Option<Box<InnerCall>>,
}

impl ToolResult {
    /// The result of a call that was never sent, or never came back.
    pub fn bare(call_id: CallId, outcome: ToolOutcome, text: impl Into<String>) -> Self {
        Self {
            call_id,
            outcome,
            text: text.into(),
            duration_ms: None,
            media: Vec::new(),
            samples: Vec::new(),
            charge: None,
            view: None,
            source: if outcome == ToolOutcome::Done { Source::Private } else { Source::Chat },
            inner: None,
        }
    }
}

/// One use of the model by a server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SamplingRecord {
    pub model: String,
    /// The server's last message.
    pub prompt: String,
    /// Empty while the model is still at work.
    pub reply: String,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolOutcome {
    Done,
    /// The tool reported an error, or the call failed on the way.
    Failed,
    /// The gate or the user said no.
    Denied,
    /// The user stopped the turn.
    Stopped,
    /// The program ended before the result was saved, so the tool may or may not have run.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    Complete,
    /// The model reached its output limit.
    Truncated,
    /// The user stopped the turn.
    Stopped,
    /// The blocks are whatever arrived before the failure. They are shown, and never sent again.
    Failed {
        problem: Problem,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// The whole prompt, cached tokens included.
    pub input_tokens: u64,
    /// The whole reply, reasoning included.
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub reasoning_tokens: u64,
    /// US dollars, as the provider reported them or as the prices give them.
    #[serde(default)]
    pub cost: Option<Amount>,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.reasoning_tokens = self.reasoning_tokens.saturating_add(other.reasoning_tokens);
        self.cost = self.cost.into_iter().chain(other.cost).reduce(std::ops::Add::add);
    }
}
