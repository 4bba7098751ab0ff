use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Ask, AskId, Ending, Problem, RunningCall, SavedMessage, SessionId, TurnPhase};

/// The engine's one event stream. A `…Changed` event carries no state: ask the engine again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    SettingsChanged,
    ServersChanged,
    ServerLogChanged {
        server: String,
    },
    ServerTrafficChanged {
        server: String,
    },
    /// A setup card has opened, moved on or closed, or an install link was refused.
    SetupsChanged,
    SkillsChanged,
    MemoryChanged,
    /// Jobs, subscriptions, runs or the gateway, here or in another process.
    AutomationsChanged,
    /// Something was booked, here or in another process.
    SpendingChanged,
    /// The rules that last only while the program runs.
    RulesChanged,
    /// The changes that wait for the user's yes, here or in another process.
    HeldChanged,
    /// The attachments that wait in some composer.
    AttachmentsChanged,
    /// Files were dropped on the window, which knows the chat that they are for.
    FilesDropped {
        paths: Vec<String>,
    },
    /// The chat list changed, here or in another process.
    ChatsChanged,
    /// `seq` grows with every chat event. Skip those that a `ChatView` already covers.
    Chat {
        session: SessionId,
        seq: u64,
        event: Box<ChatEvent>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChatEvent {
    /// The first one after `Ended` begins a turn.
    Phase {
        phase: TurnPhase,
    },
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// A reply replaces the streamed text; a result ends its running call.
    Saved {
        saved: SavedMessage,
    },
    CallStarted {
        call: RunningCall,
    },
    /// New progress, or a use of the model. It replaces the running call with that id.
    CallChanged {
        call: RunningCall,
    },
    Asked {
        ask: Ask,
    },
    AskClosed {
        id: AskId,
    },
    Queued {
        queued: Vec<String>,
    },
    /// Its title or its goal has changed, or messages were taken back: open the chat again.
    Changed,
    /// Something that the user should know, which does not end the turn.
    Notice {
        problem: Problem,
    },
    /// `unsent` holds the queued messages of a turn that did not complete, for the draft.
    Ended {
        ending: Ending,
        unsent: Vec<String>,
    },
}
