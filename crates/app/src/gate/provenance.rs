//! Follows a chat's content back through its sub-agents and background tasks.

use hermes_policy::Provenance;
use hermes_protocol::{CallView, ChatContext, Message, Note, SessionId, ToolResult};

use super::Gatekeeper;

/// A task may send sub-agents, and they send none.
const MAX_DEPTH: usize = 3;

impl Gatekeeper {
    /// A sub-agent knows what its parent has told it, so it inherits all that the parent holds.
    pub(super) fn provenance_of(&self, chat: &ChatContext) -> Provenance {
        let mut provenance = Provenance::default();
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
        for saved in transcript {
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
