//! Sending to a chat in Telegram or Slack, from any process.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use hermes_config::ChatAppSettings;
use hermes_messaging::{ChatLocation, Messenger, Text, Upload};
use hermes_protocol::{MediaId, Platform, Problem, Redact, Session, SessionId, is_chat_target};
use hermes_secrets::Redactor;
use parking_lot::Mutex;

use crate::{ChatMedia, Database, LiveConfig, Masking};

const MEDIA_MARK: &str = "MEDIA:";
const MAX_FILES: usize = 10;

/// A chat in a chat app, written as `telegram:12345`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ChatAddress {
    pub platform: Platform,
    pub chat: String,
}

impl fmt::Display for ChatAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.platform.key(), self.chat)
    }
}

#[derive(new)]
pub struct ChatApps {
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    media: Arc<ChatMedia>,
    redactor: Redactor,
    /// One for each app, so that all senders of a process share its rate limits.
    #[new(default)]
    messengers: Mutex<HashMap<Platform, Arc<Messenger>>>,
}

impl ChatApps {
    /// `target` is `platform:CHAT`, `platform:CHAT:THREAD`, or a platform alone for its home
    /// channel. `text` is Markdown, and the cached files that it names are attached.
    pub async fn send_to(&self, target: &str, text: &str) -> Result<(), Problem> {
        self.send_rest_to(target, text, 0, &|_| {}).await
    }

    /// Like [`Self::send_to`], with the last two arguments of [`Messenger::send_rest`].
    pub async fn send_rest_to(
        &self,
        target: &str,
        text: &str,
        parts_sent: u32,
        on_sent: &(dyn Fn(u32) + Sync),
    ) -> Result<(), Problem> {
        let (address, thread) = self.locate(target)?;
        let messenger = self.messenger(address.platform)?;
        let (text, files) = self.prepare_message(text).await;
        if files.is_empty() && text.words().trim().is_empty() {
            return Err(Problem::MessageEmpty);
        }
        let to = ChatLocation { chat: address.chat, thread };
        messenger.send_rest(&to, &text, &files, parts_sent, on_sent).await
    }

    /// Masked, with each `MEDIA:` path in the cache taken out as a file. Any other path stays text.
    pub async fn prepare_message(&self, markdown: &str) -> (Text, Vec<Upload>) {
        let mut kept = String::new();
        let mut files = Vec::<Upload>::new();
        for line in self.redactor.redact(markdown).split_inclusive('\n') {
            let mut parts = line.split(MEDIA_MARK);
            kept.extend(parts.next());
            for part in parts {
                match self.cached_file(part).await.filter(|_| files.len() < MAX_FILES) {
                    Some((file, mut rest)) => {
                        if kept.ends_with('`') && rest.starts_with('`') {
                            kept.pop();
                            rest = &rest[1..];
                        }
                        kept.push_str(rest);
                        files.retain(|other| other.name != file.name);
                        files.push(file);
                    }
                    None => kept.extend([MEDIA_MARK, part]),
                }
            }
        }
        (Text::markdown(&kept), files)
    }

    /// The picture or sound whose path `text` begins with, and the rest of the text.
    async fn cached_file<'a>(&self, text: &'a str) -> Option<(Upload, &'a str)> {
        let text = text.trim_start_matches(' ');
        let named = |(dot, _): (usize, &str)| {
            let rest = text[dot + 1..].trim_start_matches(|it: char| it.is_ascii_alphanumeric());
            let written = Path::new(&text[..text.len() - rest.len()]);
            let chat = written.parent()?.file_name()?;
            let name = written.file_name()?.to_str()?;
            let (path, kind) =
                self.media.file(&MediaId(format!("{}/{name}", chat.display()))).ok()?;
            (path == written).then(|| (path, name.to_owned(), kind.starts_with("image/"), rest))
        };
        // A folder's name may hold dots and spaces, so the path may end at any of the first dots.
        let (path, name, is_picture, rest) = text.match_indices('.').take(16).find_map(named)?;
        Some((Upload { name, is_picture, bytes: tokio::fs::read(path).await.ok()? }, rest))
    }

    pub fn settings_of(&self, platform: Platform) -> Result<ChatAppSettings, Problem> {
        self.config.usable()?.chat_app(platform).unwrap_or_else(|| {
            let variable = platform.variable("BOT_TOKEN");
            Err(Problem::ChatAppUnset { platform: platform.to_string(), variable })
        })
    }

    pub fn messenger(&self, platform: Platform) -> Result<Arc<Messenger>, Problem> {
        let bot = self.settings_of(platform)?.bot;
        let mut known = self.messengers.lock();
        if let Some(messenger) = known.get(&platform).filter(|it| it.bot == bot) {
            return Ok(messenger.clone());
        }
        let messenger = Arc::new(Messenger::new(&bot)?);
        known.insert(platform, messenger.clone());
        Ok(messenger)
    }

    /// Why a result would not reach `target`, as far as the config says.
    pub fn delivery_problem(&self, target: &str) -> Option<Problem> {
        is_chat_target(target)
            .then(|| self.locate(target).err())?
            .map(|it| self.redactor.masked_problem(it))
    }

    /// The chat that a target means, and the thread in it.
    pub fn locate(&self, target: &str) -> Result<(ChatAddress, Option<String>), Problem> {
        let unknown = || Problem::ChatNotConfigured { target: target.to_owned() };
        let mut parts = target.splitn(3, ':').map(str::trim);
        let platform = parts.next().and_then(Platform::named).ok_or_else(unknown)?;
        let home = self.settings_of(platform)?.home;
        let chat = parts.next().filter(|it| !it.is_empty()).map(str::to_owned).or(home);
        let no_home = || Problem::VariableUnset { name: platform.variable("HOME_CHANNEL") };
        let thread = parts.next().filter(|it| !it.is_empty()).map(str::to_owned);
        Ok((ChatAddress { platform, chat: chat.ok_or_else(no_home)? }, thread))
    }

    /// The chats that a model or an MCP client may write to, each with what it is.
    pub fn configured_chats(&self) -> Vec<(ChatAddress, &'static str)> {
        let mut all: Vec<(ChatAddress, &str)> = Vec::new();
        for platform in Platform::ALL {
            let Ok(ChatAppSettings { home, users, groups, .. }) = self.settings_of(platform) else {
                continue;
            };
            for (chats, kind) in [(Vec::from_iter(home), "home"), (users, "dm"), (groups, "group")]
            {
                for address in chats.into_iter().map(|chat| ChatAddress { platform, chat }) {
                    if all.iter().all(|(other, _)| *other != address) {
                        all.push((address, kind));
                    }
                }
            }
        }
        all
    }

    /// For text from a model or an MCP client, which must reach no stranger.
    pub async fn send_to_configured(&self, target: &str, text: &str) -> Result<(), Problem> {
        const LIMIT_KIB: usize = 32;
        let (address, _) = self.locate(target)?;
        if self.configured_chats().iter().all(|(known, _)| *known != address) {
            return Err(Problem::ChatNotConfigured { target: target.to_owned() });
        }
        if text.len() > LIMIT_KIB << 10 {
            return Err(Problem::MessageTooLarge { limit_kib: LIMIT_KIB as u64 });
        }
        self.send_to(target, text).await
    }

    /// The chat whose budget a session spends from, as its tasks and sub-agents do.
    pub fn address_of(&self, session: &SessionId) -> Option<ChatAddress> {
        self.address_for(&self.database.session(session).ok()?)
    }

    pub fn address_for(&self, session: &Session) -> Option<ChatAddress> {
        let address = self.database.store().ok()?.address_of(&session.budget_id).ok()??;
        let (platform, chat) = address.split_once(':')?;
        Some(ChatAddress { platform: Platform::named(platform)?, chat: chat.to_owned() })
    }
}
