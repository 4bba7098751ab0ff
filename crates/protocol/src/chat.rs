use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Ask, BudgetId, CallId, CallView, ChatMode, Effort, InnerCall, MessageId, ModelChoice, Problem,
    Progress, SamplingRecord, SavedMessage, SendResult, SessionId, Usage,
};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Session {
    pub id: SessionId,
    /// Always equal to `id`. Exported chats have this field.
    pub conversation_id: SessionId,
    pub budget_id: BudgetId,
    pub title: String,
    pub options: ChatOptions,
    /// Milliseconds since the Unix epoch.
    pub created_at: i64,
    pub updated_at: i64,
    /// The sum over all its replies.
    pub usage: Usage,
    pub pinned: bool,
    pub goal: Option<Goal>,
}

/// `/goal`: the agent goes on by itself until this is judged met.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Goal {
    pub text: String,
    /// A stop, a failure and `goals.max_turns` pause it too.
    pub paused: bool,
    /// The turns since it was set or resumed.
    pub turns: u32,
    pub max_turns: u32,
}

/// Which chats to list. The default is all of them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatFilter {
    /// Plain text, anywhere in the title.
    pub title: String,
    /// The working folder, exactly.
    pub folder: Option<String>,
}

/// What each chat remembers for itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatOptions {
    pub folder: String,
    /// `None` follows the config's default.
    pub model: Option<ModelChoice>,
    pub effort: Option<Effort>,
    /// The servers that are switched off for this chat alone.
    #[serde(default)]
    pub servers_off: Vec<String>,
    #[serde(default)]
    pub mode: ChatMode,
}

/// What tools add to each request of a chat, in estimated tokens.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolCost {
    pub tokens: u64,
    /// What it would be with no tool search. `None` while the model gets every tool.
    pub tokens_without_search: Option<u64>,
    pub built_in_tools: usize,
    pub built_in_tokens: u64,
    /// Every server that is enabled.
    pub servers: Vec<ServerToolCost>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ServerToolCost {
    pub name: String,
    pub tools: usize,
    /// The tokens of its whole tool list.
    pub tokens: u64,
}

/// A row of the chat list.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChatSummary {
    pub id: SessionId,
    pub title: String,
    pub updated_at: i64,
    pub folder: String,
    pub project: Option<crate::ProjectRef>,
    pub pinned: bool,
    pub activity: ChatActivity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChatActivity {
    Idle,
    Running,
    /// A question waits for the user.
    Asking,
}

/// Everything needed to draw a chat, as of event number `seq`.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChatView {
    pub session: Session,
    pub page: MessagePage,
    pub turn: Option<LiveTurn>,
    pub draft: String,
    /// The working folder is gone; no turn starts until another is chosen.
    pub folder_missing: bool,
    pub context_length: Option<u64>,
    pub seq: u64,
}

/// The state of a chat that has no message yet.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct BlankChat {
    pub options: ChatOptions,
    pub draft: String,
}

/// Messages, oldest first. A call and its result are always on the same page.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct MessagePage {
    pub messages: Vec<SavedMessage>,
    pub has_earlier: bool,
}

/// A message of the user's that has been sent more than once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Versions {
    /// The one that is shown.
    pub message: MessageId,
    /// Oldest first, and `message` among them.
    pub all: Vec<MessageId>,
}

/// The part of a running turn that is not on disk.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct LiveTurn {
    pub phase: TurnPhase,
    /// The reply so far. Both are emptied when the reply is saved.
    pub text: String,
    pub reasoning: String,
    /// Calls that were sent and have no result yet.
    pub running: Vec<RunningCall>,
    pub asks: Vec<Ask>,
    /// Messages that were typed during the turn and follow it.
    pub queued: Vec<QueuedMessage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct QueuedMessage {
    pub id: u64,
    /// Its text, or else the names of its files.
    pub text: String,
    /// It goes in at the turn's next step, and can no longer be taken back.
    pub steers: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TurnPhase {
    #[default]
    Starting,
    /// The request is out and nothing has come back. `since` is in epoch milliseconds.
    Waiting {
        since: i64,
    },
    Replying,
    WritingCall,
    CallingTools,
    Compressing,
    JudgingGoal,
    /// The next attempt starts at `at`, in epoch milliseconds.
    Retrying {
        attempt: u32,
        of: u32,
        at: i64,
        problem: Problem,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RunningCall {
    pub call_id: CallId,
    pub started_at: i64,
    pub progress: Option<Progress>,
    pub samples: Vec<SamplingRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub view: Option<CallView>,
    /// Set if a script made the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub inner: Option<Box<InnerCall>>,
}

/// Where text is sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChatTarget {
    New { options: ChatOptions },
    Existing { session: SessionId },
}

impl ChatTarget {
    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Existing { session } => Some(session),
            Self::New { .. } => None,
        }
    }

    /// Moves to the chat that `result` leads to. After `NewChat` the face picks the options itself.
    pub fn follow(&mut self, result: &SendResult) {
        match result {
            SendResult::Started { session }
            | SendResult::Branched { session }
            | SendResult::Background { chat: session, .. } => {
                *self = Self::Existing { session: session.clone() };
            }
            SendResult::Model { options, .. } | SendResult::Mode { options }
                if self.session().is_none() =>
            {
                *self = Self::New { options: options.clone() };
            }
            _ => {}
        }
    }
}

impl ChatOptions {
    /// Switches to `model`. With no `provider`, the current one stays.
    pub fn choose_model(&mut self, provider: Option<&str>, model: &str) -> Result<(), Problem> {
        let current = self.model.as_ref().map(|choice| choice.provider.as_str());
        let provider = provider.or(current).ok_or(Problem::NoModel)?.to_owned();
        self.model = Some(ModelChoice { provider, model: model.to_owned() });
        Ok(())
    }
}
