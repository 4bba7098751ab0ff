//! What a call would do, as plain facts. The rules that go with them are in the `policy` crate.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::CallView;

/// Paths are absolute, and `is_local` is false for those of a container or another machine.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Reads {
        paths: Vec<String>,
        is_local: bool,
    },
    /// Gives the model private content that no path names, such as earlier chats.
    Recalls,
    /// Gives the model the user's own words, such as a skill or an answer.
    Consults,
    /// `folder` is the working folder in the same place as the paths.
    Writes {
        paths: Vec<String>,
        /// Those of `paths` that exist, and would be replaced whole or deleted.
        replaced: Vec<String>,
        folder: String,
        is_local: bool,
        preview: Option<CallView>,
    },
    Runs(ShellCommand),
    /// Types into a running program, which may be a shell.
    Input {
        text: String,
        /// Whether that program runs confined, with no further access.
        is_confined: bool,
    },
    /// Gives the model content from a public site or a search service. `addresses` are the URLs
    /// that the model chose.
    Browses {
        addresses: Vec<String>,
    },
    /// Acts on the web page at `address`. `text` is empty for a click, or a key such as Enter.
    Types {
        text: String,
        address: String,
    },
    /// Sends a message to a chat in Telegram or Slack.
    Sends {
        text: String,
        /// Such as `telegram:123`.
        target: String,
        /// The chat that the user writes from, or their home channel.
        is_users_own: bool,
    },
    /// Sees or steers the user's screen.
    Screen {
        action: String,
    },
    /// Changes what later chats are told.
    Remembers {
        path: String,
        preview: Option<CallView>,
    },
    /// Sets up work that later runs unattended. The question shows all of `summary`.
    Automation {
        summary: String,
    },
    /// Adds or enables a server. The setup card asks the user, so the gate does not.
    Connects,
    /// Sends arguments to a server's tool.
    CallsServer {
        server: String,
        /// Every string in the arguments, since any may be a path or an address.
        texts: Vec<String>,
        /// Those of `texts` whose argument is named like a path.
        targets: Vec<String>,
        /// Those of `texts` that are web addresses, which the server may open.
        addresses: Vec<String>,
        /// The folders that the server may take a relative path from.
        folders: Vec<PathBuf>,
        /// Whether it runs on this machine.
        is_local: bool,
        /// The server claims this, and nothing checks it.
        is_read_only: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShellCommand {
    pub text: String,
    pub dialect: Dialect,
    /// Where it starts.
    pub folder: String,
    pub is_local: bool,
    /// The variables that the chat's earlier commands have left set.
    pub exports: Vec<(String, String)>,
    /// The names of the variables that a confined command set and the user has not been shown.
    pub unseen_exports: Vec<String>,
    /// The extra access that the model asks for.
    pub access: Access,
}

/// The language that a command is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Bash,
    PowerShell,
}

/// What a command gets beyond the usual confinement.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Access {
    pub network: bool,
    /// It may write in the working folder's repository, but not its hooks or config.
    pub git: bool,
    /// Other folders that it may write in.
    pub write: Vec<String>,
    /// Credential stores that it names, and may read.
    pub read: Vec<String>,
    /// It runs with the user's own rights, and the other fields are ignored.
    pub unconfined: bool,
}

impl Access {
    pub fn unconfined() -> Self {
        Self { unconfined: true, ..Self::default() }
    }

    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }
}

/// The paths of one confined command. It can read all others, and write to none of them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Confinement {
    pub write: Vec<PathBuf>,
    /// These may be inside a folder of `write`. Of two nested paths, the deeper one's rule wins.
    pub read_only: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    /// Paths that stay visible inside a hidden folder, or in the system's temporary folder.
    pub shown: Vec<PathBuf>,
    pub network: bool,
    /// Whether it sees other programs: their processes, sockets, devices and temporary files.
    pub shares_system: bool,
    /// Whether this is the default sandbox, with no extra access.
    pub is_usual: bool,
}

/// Where the content of a result came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// A file, a command or a server.
    #[default]
    Private,
    /// A public page or a search.
    Web,
    /// The user's own words.
    User,
    /// The chat itself, as with a checklist or a refusal.
    Chat,
}

impl Source {
    pub fn is_private(&self) -> bool {
        *self == Self::Private
    }
}
