//! The sessions of the chats in Telegram and Slack. Each chat has one budget for good.

use std::path::Path;
use std::time::Duration;

use hermes_config::Platform;
use hermes_protocol::{ChatTarget, Face, Problem, Sent, Session, SessionId, slash_command};

use crate::App;
use crate::sending::ChatAddress;

/// The chat's buttons wait meanwhile, too.
const SERVERS_WAIT: Duration = Duration::from_secs(10);

impl App {
    /// From now on, questions are answered in chat apps: no setup card opens, and no password is
    /// asked for.
    pub fn relay_to_chat_apps(&self) {
        *self.0.face.lock() = Face::ChatApp;
    }

    /// False for a message that the app has delivered before, also to an earlier process.
    pub fn is_first_hearing(&self, address: &ChatAddress, key: &str) -> Result<bool, Problem> {
        self.store()?.note_heard(&format!("{address}/{key}"))
    }

    pub fn current_session(&self, address: &ChatAddress) -> Option<SessionId> {
        self.store().ok()?.linked_session(&address.to_string()).ok()?
    }

    /// Begins one if there is none, so that no command of the chat acts outside its budget.
    pub fn session_at(&self, address: &ChatAddress) -> Result<SessionId, Problem> {
        let (store, key) = (self.store()?, address.to_string());
        if let Some(session) = store.linked_session(&key)? {
            return Ok(session);
        }
        let mut options = self.checked_options(self.default_options())?;
        options.model = Some(self.model_for(options.model)?.0);
        self.forget_probes();
        Ok(store.create_linked(&key, &key, &options)?.id)
    }

    /// Like [`App::send`], and follows the commands that leave the session.
    pub async fn send_from(&self, address: &ChatAddress, text: &str) -> Result<Sent, Problem> {
        let (store, key, session) = (self.store()?, address.to_string(), self.session_at(address)?);
        if slash_command(text).is_none() && !text.is_empty() && self.session(&session)?.title == key
        {
            store.suggest_title(&session, text)?;
        }
        if slash_command(text).is_none() {
            let folder = self.session(&session)?.options.folder;
            self.ready_servers(Path::new(&folder), SERVERS_WAIT).await;
        }
        let sent = self.send(ChatTarget::Existing { session: session.clone() }, text).await?;
        match &sent {
            Sent::NewChat { .. } => {
                self.stop(&session);
                store.relink(&key, None)?;
            }
            Sent::Branched { session } => store.relink(&key, Some(session))?,
            _ => {}
        }
        Ok(sent)
    }

    /// The chat whose budget a session spends from, as its tasks and sub-agents do.
    pub fn address_of(&self, session: &SessionId) -> Option<ChatAddress> {
        self.address_for(&self.session(session).ok()?)
    }

    pub(crate) fn address_for(&self, session: &Session) -> Option<ChatAddress> {
        let address = self.store().ok()?.address_of(&session.budget_id).ok()??;
        let (platform, chat) = address.split_once(':')?;
        Some(ChatAddress { platform: Platform::named(platform)?, chat: chat.to_owned() })
    }
}
