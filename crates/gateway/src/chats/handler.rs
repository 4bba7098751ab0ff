//! Handles one chat's messages, button presses and turn events, one at a time.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use hermes_app::{App, ChatAddress};
use hermes_automation::ChatLinks;
use hermes_messaging::{ButtonPress, ChatLocation, InboundMessage, Messenger, Text, Upload};
use hermes_protocol::{
    Ask, ChatEvent, Ending, LogError, Message, MessageId, Note, Problem, Redact, SavedMessage,
    SendResult, SessionId, SlashCommand, slash_command, tr,
};
use hermes_store::{InboundId, Store, Unanswered};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::formatting;
use super::questions::PostedQuestion;
use crate::Gateway;

pub const STOP: &str = "/stop";
/// What Telegram sends when a user opens the bot.
const START: &str = "/start";
/// Telegram shows the typing indicator for five seconds.
const TYPING_PERIOD: Duration = Duration::from_millis(4500);
const BEST_EFFORT_TIMEOUT: Duration = Duration::from_secs(3);

pub enum ChatInput {
    Message(InboundId, InboundMessage),
    Unanswered(Unanswered<InboundMessage>),
    ButtonPress(ButtonPress),
    Event(SessionId, Box<ChatEvent>),
}

pub struct ChatHandler {
    pub(super) gateway: Gateway,
    address: ChatAddress,
    /// Where a user last wrote, which is where replies go.
    pub(super) location: ChatLocation,
    /// The thread of the last message that went to the model.
    last_thread: Option<String>,
    /// The sessions whose replies are posted here, unlike those of tasks and sub-agents.
    pub(super) own_sessions: HashSet<SessionId>,
    pub(super) running: HashSet<SessionId>,
    /// The newest message of those sessions that has been dealt with.
    pub(super) last_shown: MessageId,
    /// One question shows at a time, so that a typed answer has one meaning.
    pub(super) shown: Option<PostedQuestion>,
    pub(super) waiting: VecDeque<Ask>,
}

impl ChatHandler {
    pub fn new(gateway: Gateway, address: ChatAddress, location: ChatLocation) -> Self {
        let (last_thread, own_sessions, running, shown, waiting) = Default::default();
        let last_shown = MessageId(0);
        Self {
            gateway,
            address,
            location,
            last_thread,
            own_sessions,
            running,
            last_shown,
            shown,
            waiting,
        }
    }

    pub async fn run(mut self, inputs: UnboundedReceiver<ChatInput>) {
        self.gateway.stop.clone().run_until_cancelled(self.event_loop(inputs)).await;
        if !self.running.is_empty() {
            let notice =
                self.say(|| Text::plain(tr!("The gateway is stopping, so this turn ends here.")));
            timeout(BEST_EFFORT_TIMEOUT, notice).await.log_error("say that the gateway stops");
            self.running.iter().for_each(|session| self.forget_answered(session, false));
        }
    }

    async fn event_loop(&mut self, mut inputs: UnboundedReceiver<ChatInput>) {
        let mut typing = interval(TYPING_PERIOD);
        typing.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let is_working = !self.running.is_empty() && self.shown.is_none();
            tokio::select! {
                biased;
                input = inputs.recv() => match input {
                    Some(ChatInput::Message(id, message)) => self.handle_message(id, message).await,
                    Some(ChatInput::Unanswered(left)) => self.take_up(left).await,
                    Some(ChatInput::ButtonPress(press)) => self.press(press).await,
                    Some(ChatInput::Event(session, event)) => self.follow(session, *event).await,
                    None => return,
                },
                _ = typing.tick(), if is_working => {
                    if let Ok(messenger) = self.messenger() {
                        let typing = messenger.app.show_typing(&self.location);
                        let _ = timeout(BEST_EFFORT_TIMEOUT, typing).await;
                    }
                }
            }
            self.show_next().await;
        }
    }

    pub(super) async fn handle_message(&mut self, id: InboundId, message: InboundMessage) {
        self.location = message.location.clone();
        let text = message.text.trim();
        let command = slash_command(text).map(|(info, _)| info.command);
        if text.eq_ignore_ascii_case(STOP) {
            self.running.iter().for_each(|session| self.app().turns.stop(session));
            if self.running.is_empty() {
                self.say(|| Text::plain(tr!("Nothing is running."))).await;
            }
        } else if command == Some(SlashCommand::Help) || text.split(' ').next() == Some(START) {
            self.say(|| formatting::help(self.address.platform)).await;
        } else if command.is_some()
            || !message.files.is_empty()
            || !self.answer_with_text(text).await
        {
            let sent = self.send(id, &message).await;
            if !matches!(sent, Ok(SendResult::Queued)) {
                self.record(|store| store.forget_inbound_unless_saved(id));
            }
            return self
                .say(|| match sent {
                    Ok(SendResult::Queued) if self.shown.is_some() => Text::plain(tr!(
                        "Queued. The question above waits for a button, or for /stop."
                    )),
                    Ok(sent) => formatting::result(self.app(), &sent),
                    Err(problem) => formatting::problem(&problem),
                })
                .await;
        }
        self.record(|store| store.forget_inbound(id));
    }

    /// Notes how far a message has come. If that fails, the answer still goes out.
    pub(super) fn record(&self, change: impl FnOnce(&Store) -> Result<(), Problem>) {
        let recorded = self.app().database.store().and_then(|store| change(&store));
        recorded.unwrap_or_else(|problem| self.log(&problem));
    }

    fn forget_answered(&self, session: &SessionId, with_queued: bool) {
        self.record(|store| store.forget_answered_inbound(session, self.last_shown, with_queued));
    }

    /// What `message` replies to. A thread's first message is given once, on entering the thread.
    async fn quoted_by(&mut self, message: &InboundMessage) -> Option<String> {
        let thread = &message.location.thread;
        let has_entered = std::mem::replace(&mut self.last_thread, thread.clone()) != *thread;
        if message.quoted.is_some() || !has_entered || thread.as_ref()? == &message.key {
            return message.quoted.clone();
        }
        let start = async { self.messenger()?.app.thread_start(&message.location).await };
        start.await.inspect_err(|problem| self.log(problem)).ok()?
    }

    async fn send(
        &mut self,
        id: InboundId,
        message: &InboundMessage,
    ) -> Result<SendResult, Problem> {
        let session = ChatLinks::new(self.app()).session_at(&self.address)?;
        self.own_sessions.insert(session.clone());
        let mut text = message.text.trim().to_owned();
        if slash_command(&text).is_none()
            && let Some(quoted) = self.quoted_by(message).await
        {
            text += &format!("\n\nIn reply to:\n> {}", quoted.replace('\n', "\n> "));
        }
        let app = self.app();
        let chat = Some(&session);
        // Nobody here could see or remove the files of a message that failed.
        for left in app.attachments.list(chat) {
            app.attachments.detach(chat, left.id);
        }
        for file in &message.files {
            let attached = async {
                let bytes = self.messenger()?.app.download(file).await?;
                app.attachments.attach_bytes(chat, file.name.clone(), bytes).await
            };
            match attached.await {
                Ok(()) => {}
                Err(problem) if text.is_empty() && message.files.len() == 1 => return Err(problem),
                // The rest of the message still goes on, and both sides hear what is missing.
                Err(problem) => {
                    self.say(|| formatting::problem(&problem)).await;
                    text += &format!(
                        "\n\n[The file {} came with this, and could not be read.]",
                        file.name
                    );
                }
            }
        }
        let steers = slash_command(&text).is_some_and(|(it, _)| it.command == SlashCommand::Steer);
        app.database.store()?.hand_over_inbound(id, &session, steers)?;
        let sent = ChatLinks::new(app).send_from(&self.address, text.trim()).await?;
        if let SendResult::Started { session } = &sent {
            self.running.insert(session.clone());
        }
        Ok(sent)
    }

    async fn follow(&mut self, session: SessionId, event: ChatEvent) {
        let is_own = self.own_sessions.contains(&session);
        match event {
            ChatEvent::Phase { .. } => drop(self.running.insert(session)),
            ChatEvent::Asked { ask } => self.waiting.push_back(ask),
            ChatEvent::AskClosed { id } => self.withdraw(id).await,
            ChatEvent::Saved { saved } if is_own => {
                let id = saved.id;
                let is_answer = matches!(&saved.message, Message::Assistant(it)
                    if it.ending == Ending::Complete && it.calls().next().is_none());
                self.show(&session, saved).await;
                self.last_shown = id;
                if is_answer {
                    self.forget_answered(&session, false);
                }
            }
            ChatEvent::Notice { problem } if is_own => {
                self.say(|| formatting::problem(&problem)).await;
            }
            ChatEvent::Ended { ending, unsent } => {
                self.running.remove(&session);
                if is_own {
                    self.say(|| formatting::ending(&ending, unsent.len())).await;
                    let goes_on = matches!(ending, Ending::Complete | Ending::Truncated);
                    self.forget_answered(&session, !goes_on || !unsent.is_empty());
                }
            }
            _ => {}
        }
    }

    async fn show(&self, session: &SessionId, saved: SavedMessage) {
        match saved.message {
            Message::Assistant(reply) if reply.calls().next().is_none() => {
                self.deliver_answer(session, saved.id, &reply.text(), 0).await;
            }
            Message::Assistant(reply) => {
                let (text, files) = self.app().chat_apps.prepare_message(&reply.text()).await;
                let verbosity = self.app().config.current().settings.preferences.verbosity;
                let is_whole = reply.ending == Ending::Complete;
                let calls = reply.calls().filter(|_| is_whole);
                let text =
                    calls.fold(text, |text, call| formatting::with_call(text, call, verbosity));
                self.deliver(text, &files).await;
            }
            Message::Note { note: Note::Background { prompt, text, ending, .. } } => {
                let (report, files) = self.app().chat_apps.prepare_message(&text).await;
                let heading = self.speak(|| formatting::report_heading(&prompt));
                self.deliver(heading.then(report), &files).await;
                self.say(|| formatting::ending(&ending, 0)).await;
            }
            Message::Note { note } => self.say(|| formatting::note(&note)).await,
            Message::User { .. } | Message::Tool(_) => {}
        }
    }

    /// A blank text sends nothing.
    pub(super) async fn say(&self, write: impl FnOnce() -> Text) {
        self.deliver(self.speak(write), &[]).await;
    }

    /// Runs `write` in the user's language.
    pub(super) fn speak<T>(&self, write: impl FnOnce() -> T) -> T {
        self.app().config.language().speak(write)
    }

    async fn deliver(&self, text: Text, files: &[Upload]) {
        let text = self.masked(text);
        let sent = async { self.messenger()?.send(&self.location, &text, files).await };
        if let Err(problem) = sent.await {
            self.report_unsent(&problem).await;
        }
    }

    /// Sends what comes after `parts_sent`. What an outage keeps from the chat goes to the outbox.
    pub(super) async fn deliver_answer(
        &self,
        session: &SessionId,
        answer: MessageId,
        markdown: &str,
        parts_sent: u32,
    ) {
        let thread = self.location.thread.as_ref().map(|it| format!(":{it}")).unwrap_or_default();
        let target = format!("{}{thread}", self.address);
        // Earlier answers that wait there come first.
        if let Ok(store) = self.app().database.store()
            && store.next_in_outbox(&target).is_ok_and(|first| first.is_some())
            && store.add_to_outbox(&target, markdown, parts_sent).is_ok()
        {
            return;
        }
        let parts = AtomicU32::new(parts_sent);
        let on_sent = |count| {
            parts.store(count, Ordering::Relaxed);
            self.record(|store| store.note_answer_parts(session, answer, count));
        };
        match self.app().chat_apps.send_rest_to(&target, markdown, parts_sent, &on_sent).await {
            Ok(()) | Err(Problem::MessageEmpty) => {}
            Err(problem) if problem.is_chat_app_outage() => {
                let parts = parts.load(Ordering::Relaxed);
                let store = self.app().database.store();
                let kept = store.and_then(|store| store.add_to_outbox(&target, markdown, parts));
                self.log(&kept.err().unwrap_or(problem));
            }
            Err(problem) => self.report_unsent(&problem).await,
        }
    }

    async fn report_unsent(&self, problem: &Problem) {
        self.log(problem);
        if let (Problem::ChatAppFailed { .. }, Ok(messenger)) = (problem, self.messenger()) {
            let apology = Text::plain(&self.speak(|| {
                tr!("⚠ Some of this reply was not sent: {cause}", cause = problem.translated().0)
            }));
            messenger.send(&self.location, &apology, &[]).await.log_error("report an unsent reply");
        }
    }

    pub(super) fn masked(&self, text: Text) -> Text {
        text.map(|words| self.app().redactor.redact(words))
    }

    pub(super) fn log(&self, problem: &Problem) {
        self.gateway.log(format!("{}: {problem}", self.address));
    }

    pub(super) fn app(&self) -> &App {
        &self.gateway.app
    }

    pub(super) fn messenger(&self) -> Result<Arc<Messenger>, Problem> {
        self.app().chat_apps.messenger(self.address.platform)
    }
}
