//! Starting, steering and ending turns.

use std::path::PathBuf;
use std::sync::Arc;

use hermes_agent::{Chat, Gate, Limits, Turn};
use hermes_protocol::{
    AttachmentContent, Block, ChatEvent, ChatOptions, ChatTarget, Ending, Endpoint, Message,
    ModelChoice, Problem, Reply, SESSION_SEARCH, Session, SessionId,
};
use hermes_store::TurnLock;
use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::attachments::Outgoing;
use crate::delegation::WITHHELD_TOOLSETS;
use crate::running::{Kind, RunningChat};
use crate::{App, memory, skills};

/// What a chat is run for.
pub enum Task {
    Reply,
    Compress,
    /// A reply that is reported to `chat`.
    Background {
        chat: SessionId,
        prompt: String,
    },
    /// A sub-agent's reply.
    Subtask {
        done: oneshot::Sender<Ending>,
    },
}

impl App {
    /// Runs a turn with no new message, after a failure or the iteration limit.
    pub fn resume(&self, session: &SessionId) -> Result<(), Problem> {
        self.start(&self.session(session)?, Task::Reply, || Ok(()))
    }

    pub fn stop(&self, session: &SessionId) {
        self.0.live.stop(session);
    }

    /// `prepare` runs under the conversation's lock, once it is clear that a turn can start.
    pub(crate) fn start(
        &self,
        session: &Session,
        task: Task,
        prepare: impl FnOnce() -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let id = &session.id;
        self.model_for(self.checked_options(session.options.clone())?.model)?;
        let lock = self.store()?.lock(&session.conversation_id)?;
        self.repair(id)?;
        prepare()?;
        let cancel = self.0.live.begin(id)?;
        self.0
            .turns
            .spawn_on(self.clone().run_turns(id.clone(), task, lock, cancel), &self.0.runtime);
        Ok(())
    }

    /// One turn, those that a goal asks for, and then one for each queued message.
    async fn run_turns(
        self,
        session: SessionId,
        task: Task,
        mut lock: TurnLock,
        cancel: CancellationToken,
    ) {
        let (mut queued, mut compresses) = (None, matches!(task, Task::Compress));
        let ending = loop {
            let ending = match self.run_turn(&session, queued.take(), compresses, &cancel).await {
                Ok(ending) => ending,
                Err(problem) => self.end_early(&session, Ending::Failed { problem }),
            };
            self.close_turn_record(&session).await;
            if !std::mem::take(&mut compresses)
                && self.pursues_goal(&session, &ending, &cancel).await
            {
                continue;
            }
            let restage = |unsent| self.restage(&session, unsent);
            let Some(next) = self.0.live.end(&session, ending.clone(), lock, restage) else {
                break ending;
            };
            (queued, lock) = (Some(next.0), next.1);
        };
        match task {
            // If the chat is gone, the task's own still has the report.
            Task::Background { chat, prompt } => {
                drop(self.report_back(session, ending, chat, prompt).await)
            }
            Task::Subtask { done } => drop(done.send(ending)),
            Task::Reply if ending == Ending::Complete => self.name_chat(&session),
            Task::Reply | Task::Compress => {}
        }
    }

    /// The messages that a model's context is made from. A secret may have become known since.
    pub(crate) fn context_of(&self, session: &SessionId) -> Result<Vec<Message>, Problem> {
        let saved = self.store()?.context(session)?.into_iter();
        Ok(saved.map(|saved| self.masked_message(saved.message)).collect())
    }

    async fn run_turn(
        &self,
        session: &SessionId,
        queued: Option<Outgoing>,
        compresses: bool,
        cancel: &CancellationToken,
    ) -> Result<Ending, Problem> {
        let store = self.store()?;
        if let Some(outgoing) = queued
            && let Err(problem) = self.deliver(session, &outgoing)
        {
            // The turn fails, and so the queue goes back to the composer.
            self.0.live.change_queue(session, |queue| queue.insert(0, outgoing));
            return Err(problem);
        }
        let options = self.checked_options(store.session(session)?.options)?;
        let (choice, endpoint) = self.model_for(options.model)?;
        let (folder, api) = (PathBuf::from(options.folder), endpoint.api_mode);
        let prepare = async {
            let model = self.ready_model(endpoint, &choice.model).await;
            (model, self.tools_for_turn(&folder).await)
        };
        let Some((model, mut tools)) = cancel.run_until_cancelled(prepare).await else {
            return Ok(self.end_early(session, Ending::Stopped));
        };
        let is_subagent = self.answering_for(session) != *session;
        if is_subagent {
            tools.withhold(&WITHHELD_TOOLSETS);
        }
        let chat = Arc::new(RunningChat::new(
            self,
            session,
            Kind::Saved { model: Some(model.client.clone()) },
        ));
        let transcript = self.context_of(session)?;
        let facts = model.client.facts();
        let unseen = (ends_with_picture(&transcript) && !self.shows_pictures(&facts))
            .then_some(Problem::ModelSeesNoImages { model: choice.model.clone() });
        let window = self.config().context_length(&choice).or(facts.context_length);
        let tools =
            tools.in_chat(session, options.servers_off, self.room_for_tools(Some(api), window));
        let starting = tools.starting();
        let not_ready = starting.into_iter().map(|name| Problem::ServerNotReady { name });
        for problem in self.context_warning(&model).into_iter().chain(unseen).chain(not_ready) {
            chat.emit(ChatEvent::Notice { problem });
        }

        let config = self.config();
        let notify = |problem| chat.emit(ChatEvent::Notice { problem });
        let mut briefing = self.briefing(&folder, notify);
        briefing.is_planning = options.mode == hermes_protocol::ChatMode::Plan;
        briefing.can_search &= self.keeps_toolset(session, SESSION_SEARCH);
        briefing.skills.retain(|_| self.keeps_toolset(session, skills::TOOLSET));
        if self.keeps_toolset(session, memory::TOOLSET) {
            briefing.memory = self.remembered_in(session, notify)?;
        }
        let today = Timestamp::now().to_zoned_datetime(self.time_zone()).date().to_string();
        let system = hermes_agent::system_prompt(&folder, &today, &briefing);
        let (context, cancel) = (self.chat_context(session, folder), cancel.clone());
        let turn = Turn {
            gate: Gate { chat, tools: &tools, context, cancel },
            model: &*model.client,
            system: &system,
            effort: options.effort,
            limits: Limits {
                requests: match is_subagent {
                    true => config.settings.hands.child_requests,
                    false => config.settings.preferences.max_turns,
                },
                retries: config.settings.api_max_retries,
                window,
                compression: config.settings.compression,
            },
        };
        let ending =
            if compresses { turn.compress(&transcript).await } else { turn.run(transcript).await };
        self.remember_model(&model);
        Ok(ending)
    }

    /// The ending still reaches the faces as an event if it cannot be saved.
    fn end_early(&self, session: &SessionId, ending: Ending) -> Ending {
        let _ = self.save(session, Message::Assistant(Reply::bare(ending.clone())));
        ending
    }

    /// Answers the calls that a crash left open, and notes what they have changed on disk. The
    /// caller holds the conversation's lock.
    pub(crate) fn repair(&self, session: &SessionId) -> Result<(), Problem> {
        let mut answers = self.abandoned_calls(session)?.into_iter();
        answers.try_for_each(|result| self.save(session, Message::Tool(result)))?;
        self.report_interrupted_changes(session);
        Ok(())
    }

    pub(crate) fn save(&self, session: &SessionId, message: Message) -> Result<(), Problem> {
        RunningChat::new(self, session, Kind::Saved { model: None }).save(message).map(drop)
    }

    /// `chosen`, or else the default model.
    pub(crate) fn model_for(
        &self,
        chosen: Option<ModelChoice>,
    ) -> Result<(ModelChoice, Endpoint), Problem> {
        let config = self.usable_config()?;
        let choice = chosen.or_else(|| config.default_model()).ok_or(Problem::NoModel)?;
        let endpoint = config.endpoint(&choice.provider)?;
        Ok((choice, endpoint))
    }

    pub fn folder_of(&self, target: &ChatTarget) -> Result<PathBuf, Problem> {
        Ok(PathBuf::from(self.options_of(target)?.folder))
    }

    pub(crate) fn options_of(&self, target: &ChatTarget) -> Result<ChatOptions, Problem> {
        match target {
            ChatTarget::New { options } => Ok(options.clone()),
            ChatTarget::Existing { session } => Ok(self.session(session)?.options),
        }
    }
}

fn ends_with_picture(transcript: &[Message]) -> bool {
    let Some(Message::User { blocks }) = transcript.last() else { return false };
    blocks.iter().any(|block| {
        matches!(block, Block::Attachment(it) if matches!(it.content, AttachmentContent::Picture { .. }))
    })
}
