//! Follows a chat's content back through its sub-agents and background tasks.

use hermes_policy::Provenance;
use hermes_protocol::{CallView, ChatContext, Message, Note, SessionId, ToolResult};

use super::Gatekeeper;

/// A task may send sub-agents, and they send none.
const MAX_DEPTH: usize = 3;
/// A longer message has most likely been pasted from a document.
const MAX_TYPED_BYTES: usize = 1000;

impl Gatekeeper {
    /// A sub-agent knows what its parent has told it, so it inherits all that the parent holds.
    pub(super) fn provenance_of(&self, chat: &ChatContext) -> Provenance {
        let mut provenance = Provenance::default();
        if !self.memory.for_prompt(chat.answering(), drop).is_ok_and(|it| it.is_empty()) {
            provenance.add_personal();
        }
        self.trace(&mut provenance, chat.answering(), true, 0);
        if chat.parent.is_some() {
            self.trace(&mut provenance, &chat.session, false, 1);
        }
        provenance
    }

    fn trace(
        &self,
        provenance: &mut Provenance,
        session: &SessionId,
        is_users: bool,
        depth: usize,
    ) {
        let transcript = self.database.store().and_then(|store| store.transcript(session));
        let Some(transcript) = transcript.ok().filter(|it| !it.is_empty() && depth <= MAX_DEPTH)
        else {
            return provenance.add_unknown();
        };
        let secrets = self.secrets.mask_knowing(session, &[]);
        let is_pasted = |text: &str| text.len() > MAX_TYPED_BYTES || secrets.redact(text) != text;
        for saved in transcript {
            let is_typed = is_users && matches!(saved.message, Message::User { .. });
            if is_typed && is_pasted(&saved.message.text()) {
                provenance.add_personal();
            }
            provenance.add(&saved.message, is_users);
            match &saved.message {
                Message::Tool(ToolResult { view: Some(CallView::Subtasks { tasks }), .. }) => {
                    let children = tasks.iter().filter_map(|task| task.session.as_ref());
                    children.for_each(|child| self.trace(provenance, child, false, depth + 1));
                }
                Message::Note { note: Note::Background { session, .. } } => {
                    self.trace(provenance, session, true, depth + 1);
                }
                _ => {}
            }
        }
    }
}
