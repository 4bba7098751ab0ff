use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Access, Amount, AskId, CallId, CallView, Field, FieldValues, NoCheckpoint, Problem, Quote,
    Secret, SetupId, ToolRef,
};

/// A question that waits in the engine until a face answers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Ask {
    pub id: AskId,
    pub question: Question,
    /// When `approvals.timeout` denies it, in epoch milliseconds.
    pub expires_at: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    /// May this call run? `arguments` is the JSON that would be sent.
    Approval {
        call_id: CallId,
        tool: ToolRef,
        arguments: String,
        reason: AskReason,
        /// `None` for a free tool.
        quote: Option<Box<Quote>>,
        /// What this very call would do, if that is why it asks.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        concern: Option<Box<Concern>>,
    },
    /// May the model be sent one more request, although the chat is at `agent.chat_cost_limit`?
    /// Both figures are US dollars.
    ModelLimit { used: Amount, limit: Amount },
    /// A server asks the user, in the middle of a call. No setting ever answers this.
    Form { call_id: CallId, server: String, message: String, fields: Vec<Field> },
    /// The agent has opened a setup card. The question ends with the card; a denial closes it.
    Setup { call_id: CallId, setup: SetupId, title: String },
    /// `sudo` wants the user's password, to run `command`. Only our own faces are put this.
    Password { call_id: CallId, command: String },
    /// The model asks. The answer is one of `choices`, or the user's own words.
    Clarify { call_id: CallId, question: String, choices: Vec<String> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AskReason {
    Untrusted,
    SetToAsk,
    /// It takes two answers only: allow once, and deny.
    OverLimit,
    /// A shell command that is neither read-only nor allowed.
    Command,
    /// Typing into a running program.
    Input,
    /// A write outside the working folder.
    OutsideFolder,
    /// A write to a file that tells other programs what to run, such as `.git/config`.
    StartupFile,
    /// Seeing or steering the screen.
    Screen,
    /// Hermes' own config, secrets or rules. It asks in every mode.
    Protected,
    /// Work that will run with nobody there. It asks in every mode.
    Automation,
    /// Keys or logins, such as `~/.ssh`. It asks in every mode.
    Credentials,
    /// A change to files, in `manual` mode or in a chat that asks before edits.
    Edit,
    /// Replacing or deleting a file, in a chat that works in the user's home folder.
    Replace,
    /// A command has made files that other programs run or obey. A no deletes them.
    Created,
    /// Opening an address that the model has composed, in a chat that holds private content. A yes
    /// covers its host for the rest of the chat.
    Address,
    /// Typing into a web page in such a chat. A yes covers its host too.
    Typing,
    /// A message from such a chat to a new place. A yes covers that place.
    Message,
}

impl AskReason {
    /// Whether `/yolo` and `approvals.mode: off` answer it.
    pub fn can_be_waived(self) -> bool {
        !matches!(self, Self::OverLimit | Self::Protected | Self::Automation | Self::Credentials)
    }

    /// Whether it is about data that leaves, which asks once for each destination.
    pub fn is_outbound(self) -> bool {
        matches!(self, Self::Address | Self::Typing | Self::Message)
    }
}

/// Why one call needs a yes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Concern {
    pub reason: AskReason,
    /// The whole command, the paths a line each, or the action.
    pub subject: String,
    /// Where a command starts.
    pub folder: Option<String>,
    pub risks: Vec<Risk>,
    /// What a lasting yes would allow: kinds of command such as `npm test`, folders, hosts or
    /// chats. With none, only this call can be allowed.
    pub scopes: Vec<String>,
    /// A yes to this call is the one after which smart mode stops asking about these kinds.
    pub will_learn: Vec<String>,
    pub preview: Option<CallView>,
    /// For a command on this machine: what it gets beyond the usual confinement.
    pub access: Option<Access>,
    /// Variables that earlier commands have set and that this one gets, each as `NAME=value`.
    pub exports: Vec<String>,
    /// Why commands cannot be confined on this machine.
    pub no_confinement: Option<Problem>,
    /// Why its changes could not be rolled back.
    pub no_checkpoint: Option<NoCheckpoint>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Destructive,
    Privileged,
    /// What it would run cannot be told from its text.
    Opaque,
}

impl Concern {
    pub fn new(reason: AskReason, subject: String) -> Self {
        Self {
            reason,
            subject,
            folder: None,
            risks: Vec::new(),
            scopes: Vec::new(),
            will_learn: Vec::new(),
            preview: None,
            access: None,
            exports: Vec::new(),
            no_confinement: None,
            no_checkpoint: None,
        }
    }
}

/// It may hold a password, and so has no `Serialize`.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    AllowOnce,
    AllowForChat,
    AllowAlways,
    /// Fills in a form.
    Submit {
        values: FieldValues,
    },
    Password {
        password: Secret,
    },
    Text {
        text: String,
    },
    /// The model is told the reason for denying a call.
    Deny {
        #[serde(default)]
        #[ts(optional)]
        reason: Option<String>,
    },
}

/// Whether a person is there to answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attendance {
    Attended,
    Unattended,
}

impl Answer {
    pub const NO: Self = Self::Deny { reason: None };
}

impl Question {
    pub fn takes(&self, answer: &Answer) -> bool {
        match (self, answer) {
            (_, Answer::Deny { .. })
            | (Self::Form { .. }, Answer::Submit { .. })
            | (Self::Password { .. }, Answer::Password { .. })
            | (Self::Approval { .. } | Self::ModelLimit { .. }, Answer::AllowOnce) => true,
            (Self::Clarify { .. }, Answer::Text { text }) => !text.trim().is_empty(),
            (Self::Approval { concern: Some(concern), .. }, Answer::AllowForChat) => {
                !concern.scopes.is_empty() && !concern.reason.is_outbound()
            }
            (Self::Approval { concern: Some(concern), .. }, Answer::AllowAlways) => {
                concern.reason == AskReason::Command && !concern.scopes.is_empty()
            }
            (Self::Approval { reason, .. }, Answer::AllowForChat | Answer::AllowAlways) => {
                *reason != AskReason::OverLimit
            }
            _ => false,
        }
    }

    /// Whether `approvals.timeout` applies.
    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::ModelLimit { .. })
    }
}
