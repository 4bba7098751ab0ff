//! Sub-agents, each in a fresh chat on its parent's budget.

use std::sync::Arc;
use std::time::Duration;

use hermes_config::keys::settings as key;
use hermes_protocol::{CallContext, Ending, Message, Problem, SessionId, SubtaskState};
use tokio::sync::{Semaphore, oneshot};

use super::{Task, Turns};
use crate::check_size;

const ROLE: &str = "You are a sub-agent. Do the task below by yourself: you cannot ask questions. \
    Your last reply is all that the agent who sent you will see, so end with what you did, what \
    you found and what is left.";

impl Turns {
    /// One permit for each sub-agent that `parent` may run at a time.
    pub fn subagent_slots(&self, parent: &SessionId) -> Arc<Semaphore> {
        let fresh =
            Arc::new(Semaphore::new(self.config.current().get(key::MAX_SUBAGENTS) as usize));
        let mut all = self.subagent_slots.lock();
        all.retain(|_, slots| slots.strong_count() > 0);
        let known = all.entry(parent.clone()).or_insert_with(|| Arc::downgrade(&fresh));
        known.upgrade().unwrap_or(fresh)
    }

    /// Returns the sub-agent's state at the end, and its report.
    pub async fn run_subagent(
        self: &Arc<Self>,
        goal: &str,
        background: Option<&str>,
        context: &CallContext,
        begun: impl Fn(&SessionId),
    ) -> Result<(SubtaskState, String), Problem> {
        let mut prompt = format!("{ROLE}\n\n{goal}");
        prompt.extend(background.map(|it| format!("\n\nContext:\n{it}")));
        check_size(&prompt)?;
        let store = self.database.store()?;
        let child = store.create_subagent(&self.database.session(&context.session)?, goal)?;
        let id = &child.id;
        let (done, mut ending) = oneshot::channel();
        self.contexts.add_subagent(id, &context.session);
        let started = self.start(&child, Task::Subtask { done }, || {
            self.transcripts.save(id, Message::user(prompt))
        });
        started.inspect_err(|_| self.contexts.remove_subagent(id))?;
        begun(id);

        let seconds = self.config.current().get(key::SUBAGENT_TIMEOUT);
        let limit = Duration::from_secs(seconds.into());
        let ending = match context
            .cancel
            .run_until_cancelled(tokio::time::timeout(limit, &mut ending))
            .await
        {
            Some(Ok(ending)) => ending,
            _ => {
                self.stop(id);
                ending.await
            }
        };
        self.contexts.remove_subagent(id);
        self.terminals.hand_back(id, &context.session);
        let report = self.transcripts.last_reply_text(id)?;
        Ok(match ending.unwrap_or(Ending::Stopped) {
            Ending::Complete => (SubtaskState::Done, report),
            Ending::Truncated => {
                (SubtaskState::Done, format!("{report}\n[Cut off at the token limit.]"))
            }
            Ending::Stopped => (
                SubtaskState::Stopped,
                format!("[Stopped by the user, or after {seconds} s.]\n{report}"),
            ),
            Ending::Failed { problem } => {
                (SubtaskState::Failed, format!("[Failed: {problem}]\n{report}"))
            }
        })
    }
}
