//! Starting, running and stopping turns.

mod background;
mod goals;
mod informed_model;
mod messages;
mod subagents;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use derive_new::new;
use hermes_agent::{Chat, Gate, Limits, Turn};
use hermes_config::keys::settings as key;
use hermes_mcp::Supervisor;
use hermes_protocol::{
    AttachmentContent, Block, ChatEvent, ChatMode, Ending, LogError, Message, Problem, Reply,
    SESSION_SEARCH, Session, SessionId,
};
use hermes_secrets::Redactor;
use hermes_store::TurnLock;
use hermes_terminal::Terminals;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Semaphore, oneshot};
use tokio_util::sync::CancellationToken;

use self::informed_model::InformedModel;
use crate::attachments::OutgoingMessage;
use crate::running_chat::{ChatKind, TurnModel};
use crate::{
    Approvals, Attachments, ChatContexts, ChatMedia, Chats, Checkpoints, Database, Events,
    LiveConfig, LiveTurns, Memory, Models, RunningChats, SkillLibrary, Tasks, ToolCache, Toolboxes,
    Transcripts, memory, skills,
};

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

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Turns {
    approvals: Arc<Approvals>,
    attachments: Arc<Attachments>,
    chats: Arc<Chats>,
    checkpoints: Arc<Checkpoints>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    live: Arc<LiveTurns>,
    media: Arc<ChatMedia>,
    memory: Arc<Memory>,
    models: Arc<Models>,
    redactor: Redactor,
    running_chats: Arc<RunningChats>,
    skills: Arc<SkillLibrary>,
    supervisor: Supervisor,
    tasks: Tasks,
    terminals: Terminals,
    tool_cache: Arc<ToolCache>,
    toolboxes: Arc<Toolboxes>,
    transcripts: Arc<Transcripts>,
    /// By parent, so that several calls in one reply share `max_concurrent_children`.
    #[new(default)]
    subagent_slots: Mutex<HashMap<SessionId, Weak<Semaphore>>>,
    /// The prompt of each `/background` task that is running.
    #[new(default)]
    background_prompts: Mutex<HashMap<SessionId, String>>,
}

impl Turns {
    /// Runs a turn with no new message, after a failure or the iteration limit.
    pub fn resume(self: &Arc<Self>, session: &SessionId) -> Result<(), Problem> {
        self.start(&self.database.session(session)?, Task::Reply, || Ok(()))
    }

    pub fn stop(&self, session: &SessionId) {
        self.live.stop(session);
    }

    /// `prepare` runs under the chat's lock, once it is clear that a turn can start.
    pub fn start(
        self: &Arc<Self>,
        session: &Session,
        task: Task,
        prepare: impl FnOnce() -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let id = &session.id;
        self.config.model_for(self.chats.checked_options(session.options.clone())?.model)?;
        let lock = self.database.store()?.lock(&session.id)?;
        self.chats.repair(id)?;
        prepare()?;
        let cancel = self.live.begin(id)?;
        if let Task::Background { prompt, .. } = &task {
            self.background_prompts.lock().insert(id.clone(), prompt.clone());
        }
        self.tasks.spawn(self.clone().run_turns(id.clone(), task, lock, cancel));
        Ok(())
    }

    /// One turn, those that a goal asks for, and then one for each queued message.
    async fn run_turns(
        self: Arc<Self>,
        session: SessionId,
        task: Task,
        mut lock: TurnLock,
        cancel: CancellationToken,
    ) {
        tracing::info!("A turn starts in chat {session}");
        let mut queued = None;
        let mut compresses = matches!(task, Task::Compress);
        let ending = loop {
            let ending = match self.run_turn(&session, queued.take(), compresses, &cancel).await {
                Ok(ending) => ending,
                Err(problem) => self.end_early(&session, Ending::Failed { problem }),
            };
            if let Ending::Failed { problem } = &ending {
                // Only the code is logged, since a provider's error may quote the chat.
                tracing::warn!("A turn failed in chat {session}: {}", json!(problem)["code"]);
            }
            self.checkpoints.close_turn_record(&session).await;
            if !std::mem::take(&mut compresses)
                && self.continues_for_goal(&session, &ending, &cancel).await
            {
                continue;
            }
            let restage = |unsent| self.attachments.give_back(&session, unsent);
            let Some(next) = self.live.end(&session, ending.clone(), lock, restage) else {
                break ending;
            };
            (queued, lock) = (Some(next.0), next.1);
        };
        match task {
            // If the chat is gone, the task's own still has the report.
            Task::Background { chat, prompt } => {
                self.background_prompts.lock().remove(&session);
                self.report_back(session, ending, chat, prompt)
                    .await
                    .log_error("report a background task to its chat");
            }
            Task::Subtask { done } => drop(done.send(ending)),
            Task::Reply if ending == Ending::Complete => self.name_chat(&session),
            Task::Reply | Task::Compress => {}
        }
    }

    async fn run_turn(
        &self,
        session: &SessionId,
        queued: Option<OutgoingMessage>,
        compresses: bool,
        cancel: &CancellationToken,
    ) -> Result<Ending, Problem> {
        let store = self.database.store()?;
        if let Some(outgoing) = queued
            && let Err(problem) = self.deliver(session, &outgoing)
        {
            // The turn fails, and so the queue goes back to the composer.
            self.live.change_queue(session, |queue| queue.insert(0, outgoing));
            return Err(problem);
        }
        let options = self.chats.checked_options(store.session(session)?.options)?;
        let (choice, endpoint) = self.config.model_for(options.model)?;
        let folder = PathBuf::from(options.folder);
        let api = endpoint.api_mode;
        let is_subagent = self.contexts.parent_of(session).is_some();
        let prepare = async {
            let model = Arc::new(self.models.ready(endpoint, &choice.model).await);
            (model, self.toolboxes.for_turn(&folder, is_subagent).await)
        };
        let Some((model, tools)) = cancel.run_until_cancelled(prepare).await else {
            return Ok(self.end_early(session, Ending::Stopped));
        };
        let chat = Arc::new(
            self.running_chats.open(session, ChatKind::Saved { model: Some(model.client.clone()) }),
        );
        let transcript = self.transcripts.context_of(session)?;
        let facts = model.client.facts();
        let unseen = (ends_with_picture(&transcript) && !self.media.shows_pictures(&facts))
            .then_some(Problem::ModelSeesNoImages { model: choice.model.clone() });
        let window = self.config.current().context_length(&choice).or(model.context_length());
        let tools =
            tools.in_chat(session, options.servers_off, self.toolboxes.budget(Some(api), window));
        let starting = tools.starting();
        let not_ready = starting.into_iter().map(|name| Problem::ServerNotReady { name });
        for problem in
            self.models.context_warning(&model).into_iter().chain(unseen).chain(not_ready)
        {
            chat.emit(ChatEvent::Notice { problem });
        }

        let config = self.config.current();
        let notify = |problem| chat.emit(ChatEvent::Notice { problem });
        let mut prompt_parts = self.skills.prompt_parts(&folder, notify);
        prompt_parts.is_planning = options.mode == ChatMode::Plan;
        let keeps = self.toolboxes.toolset_filter(session);
        prompt_parts.can_search &= keeps(SESSION_SEARCH);
        prompt_parts.skills.retain(|_| keeps(skills::TOOLSET));
        if keeps(memory::TOOLSET) {
            prompt_parts.memory = self.memory.for_prompt(session, notify)?;
        }
        let today = self.config.now().strftime("%F (time zone %Q)").to_string();
        let prompt_parts = Mutex::new(prompt_parts);
        let write_system = || {
            let mut parts = prompt_parts.lock();
            parts.server_instructions = tools.instructions();
            // A run is told in its own messages, which also say when a server is back.
            if self.contexts.platform_of_run(session).is_none() {
                parts.unavailable = tools.unavailable();
            }
            hermes_agent::system_prompt(&folder, &today, &parts)
        };
        let system = write_system();
        let context = self.contexts.of(session, folder.clone());
        let cancel = cancel.clone();
        let turn_model = TurnModel::new(chat.clone(), model.clone());
        let turn_model = InformedModel::new(turn_model, chat.clone(), &tools, &write_system);
        let turn = Turn {
            gate: Gate { chat, tools: &tools, context, cancel },
            model: &turn_model,
            system: &system,
            effort: options.effort,
            limits: Limits {
                requests: match is_subagent {
                    true => config.get(key::SUBAGENT_MAX_REQUESTS),
                    false => config.settings.preferences.max_turns,
                },
                retries: config.get(key::API_MAX_RETRIES),
                window,
                compression: config.settings.compression,
            },
        };
        let mut ending =
            if compresses { turn.compress(&transcript).await } else { turn.run(transcript).await };
        while turn_model.must_ask_again() {
            ending = turn.run(self.transcripts.context_of(session)?).await;
        }
        self.models.remember_facts(&model);
        Ok(ending)
    }

    /// The ending still reaches the faces as an event if it cannot be saved.
    fn end_early(&self, session: &SessionId, ending: Ending) -> Ending {
        let message = Message::Assistant(Reply::bare(ending.clone()));
        self.transcripts.save(session, message).log_error("save the end of a turn");
        ending
    }

    /// Stops all turns. The messages that were queued go back to their chats' drafts.
    pub(crate) fn stop_all(&self) {
        for (session, unsent) in self.live.stop_all().into_iter().rev() {
            self.chats.return_to_draft(&session, &unsent.text).log_error("keep a queued message");
            self.attachments.give_back(&session, [unsent]);
        }
    }
}

fn ends_with_picture(transcript: &[Message]) -> bool {
    let Some(Message::User { blocks }) = transcript.last() else { return false };
    blocks.iter().any(|block| {
        matches!(block, Block::Attachment(it) if matches!(it.content, AttachmentContent::Picture { .. }))
    })
}
