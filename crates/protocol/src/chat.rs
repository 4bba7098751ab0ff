use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Ask, BudgetId, CallId, CallView, ChatBudget, ChatMode, ConversationId, Effort, HeldChange,
    MessageId, ModelChoice, Problem, Progress, PromptCommand, ReloadReport, Role, Rollback, Sample,
    SavedMessage, ServerView, SessionId, ToolsetView, TurnDiff, Usage, Verbosity,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Session {
    pub id: SessionId,
    pub conversation_id: ConversationId,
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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCost {
    pub tokens: u64,
    /// What it would be with no tool search. `None` while the model gets every tool.
    pub tokens_without_search: Option<u64>,
    pub built_in_tools: usize,
    pub built_in_tokens: u64,
    /// Every server that is enabled.
    pub servers: Vec<ServerToolCost>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerToolCost {
    pub name: String,
    pub tools: usize,
    /// Those of its whole list.
    pub tokens: u64,
}

/// A row of the chat list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatSummary {
    pub id: SessionId,
    pub title: String,
    pub updated_at: i64,
    pub folder: String,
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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BlankChat {
    pub options: ChatOptions,
    pub draft: String,
}

/// Messages, oldest first. A page never parts a call from its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct MessagePage {
    pub messages: Vec<SavedMessage>,
    pub has_earlier: bool,
}

/// The part of a running turn that is not on disk.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct LiveTurn {
    pub phase: TurnPhase,
    /// The reply so far. Both are emptied when the reply is saved.
    pub text: String,
    pub reasoning: String,
    /// Calls that were sent and have no result yet.
    pub running: Vec<RunningCall>,
    pub asks: Vec<Ask>,
    /// Messages that were typed during the turn and follow it.
    pub queued: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RunningCall {
    pub call_id: CallId,
    pub started_at: i64,
    pub progress: Option<Progress>,
    pub samples: Vec<Sample>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub view: Option<CallView>,
}

/// What became of text that the user sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Sent {
    /// A turn runs: for a message, `/compress`, or `/goal`.
    Started {
        session: SessionId,
    },
    Queued,
    /// The text was `/reload-mcp`.
    Reloaded {
        report: ReloadReport,
    },
    /// The face shows a blank chat. For `/clear`, a terminal clears its screen first.
    NewChat {
        clear: bool,
    },
    /// `text` is the earliest message that was taken back, for the composer.
    Undone {
        exchanges: u32,
        text: String,
    },
    /// The same, when those exchanges have changed `files`. The next `/rollback` restores them.
    UndoneWithChanges {
        exchanges: u32,
        text: String,
        files: Vec<String>,
    },
    /// The text was `/diff`.
    Diff {
        diff: TurnDiff,
    },
    /// The text was `/rollback`. The chat has it as a note too.
    RolledBack {
        rollback: Rollback,
    },
    Title {
        title: String,
    },
    /// What the user and the model have said, oldest first.
    History {
        lines: Vec<HistoryLine>,
    },
    /// The face goes on in the new chat.
    Branched {
        session: SessionId,
    },
    /// The goal as it is now.
    Goal {
        goal: Option<Goal>,
    },
    /// The task is a chat of its own, which may ask. Its report is saved in `chat` as a note. A
    /// chat that had not begun has now.
    Background {
        chat: SessionId,
        session: SessionId,
    },
    Tools {
        toolsets: Vec<ToolsetView>,
        servers: Vec<ServerView>,
    },
    Verbose {
        level: Verbosity,
    },
    /// For a chat that has not begun, the face keeps `options`. With `changed` false, the text was
    /// `/model` alone, and the face may offer a choice.
    Model {
        options: ChatOptions,
        changed: bool,
    },
    Help,
    /// The text was `/budget`.
    Budget {
        budget: ChatBudget,
    },
    /// The text was `/yolo`, which switches.
    Yolo {
        on: bool,
    },
    /// The text was `/mode`. For a chat that has not begun, the face keeps `options`.
    Mode {
        options: ChatOptions,
    },
    /// The text was `/reveal`. `names` are the files or variables that this chat may now see.
    Revealed {
        names: Vec<String>,
    },
    /// The text was `/held`. These are the changes that still wait.
    Held {
        changes: Vec<HeldChange>,
    },
    /// The text named a prompt without all its arguments: the face asks for them in a form.
    NeedsArguments {
        prompt: PromptCommand,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct HistoryLine {
    pub id: MessageId,
    pub role: Role,
    /// The beginning, on one line.
    pub text: String,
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
}
