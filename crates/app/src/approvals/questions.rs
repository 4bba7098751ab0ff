//! Asking the user a running call's question.

use std::time::Duration;

use hermes_config::keys::settings as key;
use hermes_protocol::{Answer, Question, SessionId};

use super::Approvals;
use crate::Masking;

impl Approvals {
    /// Returns `None` if the question times out.
    pub(crate) async fn ask(&self, session: &SessionId, mut question: Question) -> Option<Answer> {
        // A preview holds lines of a file, which no model or mask has seen yet.
        if let Question::Approval { concern: Some(concern), .. } = &mut question {
            self.redactor.mask(&mut concern.subject);
            self.redactor.mask_view(&mut concern.preview);
        }
        let config = self.config.current();
        let seconds = match question {
            Question::Clarify { .. } => config.get(key::CLARIFY_TIMEOUT),
            _ if question.is_approval() => config.settings.preferences.approval_timeout,
            _ => 0,
        };
        let timeout = (seconds > 0).then(|| Duration::from_secs(seconds.into()));
        let answer = self.live.ask(session, question, timeout).await;
        if let Some(Answer::Password { password }) = &answer {
            self.redactor.learn([password.clone()]);
        }
        answer
    }
}
