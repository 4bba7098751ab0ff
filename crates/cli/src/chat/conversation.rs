//! Which chat a terminal is in, and what goes on around it.

use hermes_app::App;
use hermes_protocol::{
    ChatEvent, ChatMode, ChatOptions, ChatTarget, Ending, Problem, Sent, SessionId,
};

use super::new_chat;
use crate::arguments::ChatArguments;
use crate::text::{DIM, Line, line};
use crate::{Outcome, mcp, wording};

pub struct Conversation {
    pub app: App,
    pub target: ChatTarget,
    /// The background tasks that are running.
    pub tasks: Vec<SessionId>,
    arguments: ChatArguments,
    problems: Vec<(String, Problem)>,
}

impl Conversation {
    pub fn new(app: &App, target: ChatTarget, arguments: ChatArguments) -> Self {
        Self { app: app.clone(), target, tasks: Vec::new(), arguments, problems: Vec::new() }
    }

    pub fn options(&self) -> Outcome<ChatOptions> {
        let mut options = match &self.target {
            ChatTarget::New { options } => options.clone(),
            ChatTarget::Existing { session } => self.app.session(session)?.options,
        };
        options.model = options.model.or_else(|| self.app.default_options().model);
        Ok(options)
    }

    /// Moves to wherever `sent` leads.
    pub fn follow(&mut self, sent: &Sent) -> Outcome {
        match sent {
            Sent::Started { session } | Sent::Branched { session } => self.enter(session),
            Sent::Background { chat, session } => {
                self.enter(chat);
                self.tasks.push(session.clone());
            }
            Sent::NewChat { .. } => self.target = new_chat(&self.app, &self.arguments)?,
            Sent::Model { options, .. } | Sent::Mode { options }
                if self.target.session().is_none() =>
            {
                self.target = ChatTarget::New { options: options.clone() };
            }
            _ => {}
        }
        Ok(())
    }

    pub fn enter(&mut self, session: &SessionId) {
        self.target = ChatTarget::Existing { session: session.clone() };
    }

    pub fn notice(&mut self, session: &SessionId, event: &ChatEvent) {
        if matches!(event, ChatEvent::Ended { .. }) {
            self.tasks.retain(|task| task != session);
        }
    }

    /// How to go on after a turn that has ended in a plan.
    pub fn plan_hint(&self, ending: &Ending) -> Vec<Line> {
        let is_plan = self.options().is_ok_and(|it| it.mode == ChatMode::Plan);
        let hint = "To carry the plan out, type /mode auto (or /mode ask), then say \"go ahead\".";
        Vec::from_iter((is_plan && *ending == Ending::Complete).then(|| line(hint, DIM)))
    }

    /// Each problem once, when it appears, since servers and the config change under a chat.
    pub fn new_problems(&mut self) -> Vec<Line> {
        let before = std::mem::replace(&mut self.problems, mcp::problems(&self.app));
        let new = self.problems.iter().filter(|it| !before.contains(it));
        new.flat_map(|(subject, problem)| wording::warning(subject, problem)).collect()
    }
}

/// Who asks, when that is not the chat on the screen.
pub fn asker(app: &App, session: &SessionId) -> String {
    let title = app.session(session).map(|it| it.title).unwrap_or_default();
    match title.strip_prefix("↳ ") {
        Some(prompt) => wording::messages::task(prompt),
        None => format!("the chat \"{}\"", crate::output::one_line(&title, 40)),
    }
}
