//! Moving between the answers that Retry and Edit have kept.

use hermes_protocol::{ChatEvent, MessageId, Problem, SessionId, Versions};

use crate::App;

impl App {
    pub fn versions(&self, id: &SessionId) -> Result<Vec<Versions>, Problem> {
        self.store()?.versions(id)
    }

    /// Shows the version that holds `message`, with all that followed from it, and the model goes
    /// on from there. Returns false if it was in no hidden version.
    pub fn show_version(&self, id: &SessionId, message: MessageId) -> Result<bool, Problem> {
        let store = self.store()?;
        if !store.is_in_hidden_version(id, message)? {
            return Ok(false);
        }
        let _lock = store.lock(&store.session(id)?.conversation_id)?;
        self.repair(id)?;
        store.show_version(id, message)?;
        self.0.live.emit(id, ChatEvent::Changed);
        Ok(true)
    }
}
