//! The chat that a terminal is in, with its background tasks and warnings.

use hermes_app::App;
use hermes_protocol::{
    ChatEvent, ChatMode, ChatOptions, ChatTarget, Ending, Problem, SendResult, SessionId,
};

use super::new_chat;
use crate::arguments::ChatArguments;
use crate::text::{DIM, Line, line};
use crate::{Outcome, output};

pub struct Conversation {
    pub app: App,
    pub target: ChatTarget,
    /// The background tasks that are running.
    pub tasks: Vec<SessionId>,
    arguments: ChatArguments,
    problems: ProblemWatch,
}

impl Conversation {
    pub fn new(app: &App, target: ChatTarget, arguments: ChatArguments) -> Self {
        Self {
            app: app.clone(),
            target,
            tasks: Vec::new(),
            arguments,
            problems: ProblemWatch::default(),
        }
    }

    pub fn options(&self) -> Outcome<ChatOptions> {
        let mut options = self.app.database.options_of(&self.target)?;
        options.model = options.model.or_else(|| self.app.config.default_options().model);
        Ok(options)
    }

    /// Moves to the chat that `sent` leads to.
    pub fn follow(&mut self, sent: &SendResult) -> Outcome {
        self.target.follow(sent);
        match sent {
            SendResult::Background { session, .. } => self.tasks.push(session.clone()),
            SendResult::NewChat { .. } => self.target = new_chat(&self.app, &self.arguments)?,
            _ => {}
        }
        Ok(())
    }

    pub fn enter(&mut self, session: &SessionId) {
        self.target = ChatTarget::Existing { session: session.clone() };
    }

    pub fn track_tasks(&mut self, session: &SessionId, event: &ChatEvent) {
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

    pub fn new_problems(&mut self) -> Vec<Line> {
        self.problems.news(&self.app)
    }
}

/// Tells of each problem once. Servers and the config can change during a chat.
#[derive(Default)]
pub struct ProblemWatch(Vec<(String, Problem)>);

impl ProblemWatch {
    /// The problems that are new since the last call.
    pub fn news(&mut self, app: &App) -> Vec<Line> {
        let before = std::mem::replace(&mut self.0, app.problems());
        let new = self.0.iter().filter(|it| !before.contains(it));
        new.flat_map(|(subject, problem)| hermes_wording::warning(subject, problem)).collect()
    }
}

/// Names a chat other than the one on the screen.
pub fn chat_label(app: &App, session: &SessionId) -> String {
    match app.turns.background_prompt(session) {
        Some(prompt) => hermes_wording::turns::task(&prompt),
        None => format!("the chat \"{}\"", chat_title(app, session)),
    }
}

pub fn chat_title(app: &App, session: &SessionId) -> String {
    output::one_line(&app.database.session(session).map(|it| it.title).unwrap_or_default(), 40)
}
