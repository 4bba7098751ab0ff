//! The settings of the chat apps, under Hermes Agent's keys and variable names.

use hermes_protocol::{Platform, Secret};

use crate::keys::{Fields, Key, gateway as key};
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Config, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct ChatAppSettings {
    pub bot: Bot,
    /// The ids of the only users whose messages are read.
    pub users: Vec<String>,
    /// The chat for a delivery target that names none.
    pub home: Option<String>,
    /// The only groups whose messages are read. An empty list allows all.
    pub groups: Vec<String>,
    /// In a group, only messages that mention the bot are read.
    pub require_mention: bool,
}

/// What is needed to connect to the chat app.
#[derive(Clone, Debug, PartialEq)]
pub struct Bot {
    pub platform: Platform,
    pub token: Secret,
    /// Slack's second token, which only listening needs.
    pub app_token: Option<Secret>,
    pub base_url: Option<String>,
}

/// Why a message in a chat app is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    NoMention,
    UnlistedUser,
    UnlistedGroup,
}

impl ChatAppSettings {
    /// Whether a message is read. `group` is `None` for a direct message.
    pub fn allows(
        &self,
        user: &str,
        group: Option<&str>,
        is_addressed: bool,
    ) -> Result<(), Ignored> {
        let is_listed = |group| self.groups.is_empty() || self.groups.iter().any(|it| it == group);
        match group {
            Some(_) if self.require_mention && !is_addressed => Err(Ignored::NoMention),
            _ if !self.users.iter().any(|it| it == user) => Err(Ignored::UnlistedUser),
            Some(group) if !is_listed(group) => Err(Ignored::UnlistedGroup),
            _ => Ok(()),
        }
    }
}

impl Config {
    /// `None` without a token, or when it is switched off.
    pub fn chat_app(&self, platform: Platform) -> Option<Result<ChatAppSettings>> {
        Reader { snapshot: &self.snapshot, platform }.settings().transpose()
    }
}

/// The chat apps' tokens, including those that are only in the environment.
pub(crate) fn tokens(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let variables =
        |app: Platform| app.info().token_variables.iter().map(move |it| app.variable(it));
    let names = Platform::ALL.into_iter().flat_map(variables);
    names.filter_map(|name| snapshot.variables.filled(&name).map(str::to_owned))
}

struct Reader<'a> {
    snapshot: &'a Snapshot,
    platform: Platform,
}

impl Reader<'_> {
    fn settings(&self) -> Result<Option<ChatAppSettings>> {
        let platform = self.platform;
        if self.read(key::APP_ENABLED, None)? == Some(false) {
            return Ok(None);
        }
        let Some(token) = self.read(key::BOT_TOKEN, Some("BOT_TOKEN"))? else { return Ok(None) };
        let variable = |name: &str| self.snapshot.variables.filled(name).map(Value::text);
        let mut users = self.read(key::ALLOWED_USERS, Some("ALLOWED_USERS"))?.unwrap_or_default();
        let shared = variable("GATEWAY_ALLOWED_USERS").and_then(|it| key::ALLOWED_USERS.parse(&it));
        users.extend(shared.into_iter().flatten());
        users.retain(|id| id != "*");
        let groups_key = platform.info().groups_key;
        let groups = self.read_as(key::ALLOWED_GROUPS, groups_key, Some(groups_key))?;
        let app_token = variable(&platform.variable("APP_TOKEN"));
        Ok(Some(ChatAppSettings {
            bot: Bot {
                platform,
                token,
                app_token: app_token.and_then(|token| key::BOT_TOKEN.parse(&token)),
                base_url: self.read(key::APP_BASE_URL, None)?.flatten(),
            },
            users,
            home: self.read(key::HOME_CHANNEL, Some("HOME_CHANNEL"))?,
            groups: groups.unwrap_or_default(),
            require_mention: self
                .read(key::REQUIRE_MENTION, Some("REQUIRE_MENTION"))?
                .unwrap_or(platform.info().requires_mention),
        }))
    }

    fn read<T>(&self, key: &Key<T>, variable: Option<&str>) -> Result<Option<T>> {
        self.read_as(key, key.name(), variable)
    }

    /// Reads the app's variable with that ending, or else the first block that has the key.
    fn read_as<T>(&self, key: &Key<T>, name: &str, variable: Option<&str>) -> Result<Option<T>> {
        if let Some(name) = variable.map(|ending| self.platform.variable(ending))
            && let Some(text) = self.snapshot.variables.filled(&name)
        {
            return Fields::root(self.snapshot).convert(key, &name, &Value::text(text)).map(Some);
        }
        let paths = key::CHAT_APP.blocks.iter().map(|it| it.replace("APP", self.platform.key()));
        let mut blocks =
            paths.map(|path| Fields::at(self.snapshot, &Vec::from_iter(path.split('.'))));
        let found = blocks.find(|block| block.written.get(name).is_some_and(|it| !it.is_word("")));
        found.map(|block| block.read_as(key, name)).transpose()
    }
}
