//! The sessions of the chats in Telegram and Slack. Each chat has one budget for good.

use std::path::Path;
use std::time::Duration;

use hermes_app::{App, ChatAddress};
use hermes_protocol::{ChatTarget, Problem, RunRules, SendResult, SessionId, slash_command};

/// This is short, because the chat's buttons are not handled during the wait.
const SERVERS_TIMEOUT: Duration = Duration::from_secs(10);

/// It needs the whole `App`, because a message from a chat app can be any slash command.
pub struct ChatLinks<'a>(&'a App);

impl<'a> ChatLinks<'a> {
    pub fn new(app: &'a App) -> Self {
        Self(app)
    }

    pub fn current_session(&self, address: &ChatAddress) -> Option<SessionId> {
        self.0.database.store().ok()?.linked_session(&address.to_string()).ok()?
    }

    /// Begins one if there is none, so that no command of the chat acts outside its budget.
    pub fn session_at(&self, address: &ChatAddress) -> Result<SessionId, Problem> {
        let store = self.0.database.store()?;
        let key = address.to_string();
        if let Some(session) = store.linked_session(&key)? {
            return Ok(session);
        }
        let options = self.0.chats.options_for_new_chat(self.0.config.default_options())?;
        self.0.tool_cache.clear();
        Ok(store.create_linked(&key, &key, &options)?.id)
    }

    /// Like [`App::send`], and follows the commands that leave the session.
    pub async fn send_from(
        &self,
        address: &ChatAddress,
        text: &str,
    ) -> Result<SendResult, Problem> {
        let store = self.0.database.store()?;
        let key = address.to_string();
        let session = self.session_at(address)?;
        if slash_command(text).is_none()
            && !text.is_empty()
            && self.0.database.session(&session)?.title == key
        {
            store.suggest_title(&session, text)?;
        }
        if slash_command(text).is_none() {
            self.wait_for_servers(&session).await?;
        }
        let sent = self.0.send(ChatTarget::Existing { session: session.clone() }, text).await?;
        match &sent {
            SendResult::NewChat { .. } => {
                self.0.turns.stop(&session);
                store.relink(&key, None)?;
            }
            SendResult::Branched { session } => store.relink(&key, Some(session))?,
            _ => {}
        }
        Ok(sent)
    }

    /// Goes on with a turn that an earlier gateway ended in.
    pub async fn resume(&self, session: &SessionId) -> Result<(), Problem> {
        self.wait_for_servers(session).await?;
        self.0.turns.resume(session)
    }

    async fn wait_for_servers(&self, session: &SessionId) -> Result<(), Problem> {
        let folder = self.0.database.session(session)?.options.folder;
        self.0.servers.make_ready(Path::new(&folder), &RunRules::default(), SERVERS_TIMEOUT).await;
        Ok(())
    }
}
