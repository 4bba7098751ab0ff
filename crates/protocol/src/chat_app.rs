//! The table of chat apps. The config, the gateway, delivery targets and tools all go by it.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    Telegram,
    Slack,
}

pub struct PlatformInfo {
    pub name: &'static str,
    /// The name in a delivery target, in `config.yaml`, and at the start of its variables.
    pub key: &'static str,
    /// The config key that lists the groups in which the bot listens.
    pub groups_key: &'static str,
    /// The endings of the variables that hold its tokens.
    pub token_variables: &'static [&'static str],
    /// The default of `require_mention`.
    pub requires_mention: bool,
    /// How a slash command is typed there.
    pub spell_command: fn(&str) -> String,
}

impl Platform {
    pub const ALL: [Self; 2] = [Self::Telegram, Self::Slack];

    pub const fn info(self) -> PlatformInfo {
        match self {
            Self::Telegram => PlatformInfo {
                name: "Telegram",
                key: "telegram",
                groups_key: "allowed_chats",
                token_variables: &["BOT_TOKEN"],
                requires_mention: false,
                // Telegram ends a command at a dash.
                spell_command: |command| command.replace('-', "_"),
            },
            Self::Slack => PlatformInfo {
                name: "Slack",
                key: "slack",
                groups_key: "allowed_channels",
                token_variables: &["BOT_TOKEN", "APP_TOKEN"],
                requires_mention: true,
                // Slack keeps the slash for its own commands.
                spell_command: |command| command.replace('/', "!"),
            },
        }
    }

    pub const fn key(self) -> &'static str {
        self.info().key
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.key().eq_ignore_ascii_case(key.trim()))
    }

    /// For Slack, `BOT_TOKEN` gives `SLACK_BOT_TOKEN`.
    pub fn variable(self, ending: &str) -> String {
        format!("{}_{ending}", self.key()).to_uppercase()
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.info().name)
    }
}
