//! What a running turn, or a call from the inspector, can reach of the engine.

mod requests;
mod side_requests;
mod vision;

use std::sync::Arc;

use async_trait::async_trait;
use derive_new::new;
use hermes_agent::{AuxiliaryRequest, Chat, Refund, ScriptLimits};
use hermes_config::keys::settings as key;
use hermes_mcp::Supervisor;
use hermes_model::Client;
use hermes_protocol::{
    Answer, CallId, Charge, ChatEvent, Endpoint, LogError, Media, Message, MessageId, ModelChoice,
    Note, PeriodAmounts, Pictures, Problem, Question, Redact, Reply, SampleRequest, SavedMessage,
    SessionId, ToolOutput, ToolRef, TurnPhase,
};
use hermes_secrets::Redactor;
use jiff::Timestamp;
use parking_lot::Mutex;

pub use self::requests::TurnModel;
use crate::masking::ReplyStreams;
use crate::media::RESULT_BYTES;
use crate::{
    Approvals, Budgets, ChatContexts, ChatMedia, ChatSecrets, Database, Events, LiveConfig,
    LiveTurns, Masking, Models, ToolCache, Transcripts,
};

/// The inspector's files, which belong to no chat.
const INSPECTOR_CACHE: &str = "inspector";

pub struct RunningChat {
    services: Arc<RunningChats>,
    session: SessionId,
    kind: ChatKind,
    /// Each notice is shown once, although every request of a turn may raise it.
    notices_given: Mutex<Vec<Problem>>,
    streams: Mutex<ReplyStreams>,
}

pub enum ChatKind {
    /// The model is there once a turn has one.
    Saved {
        model: Option<Arc<Client>>,
    },
    /// Work beside a saved chat's turns, where no question can be shown.
    Aside,
    Inspector,
}

/// The services that running chats use.
#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct RunningChats {
    approvals: Arc<Approvals>,
    budgets: Arc<Budgets>,
    config: Arc<LiveConfig>,
    contexts: Arc<ChatContexts>,
    database: Arc<Database>,
    events: Events,
    live: Arc<LiveTurns>,
    media: Arc<ChatMedia>,
    models: Arc<Models>,
    redactor: Redactor,
    secrets: Arc<ChatSecrets>,
    supervisor: Supervisor,
    tool_cache: Arc<ToolCache>,
    transcripts: Arc<Transcripts>,
}

impl RunningChats {
    pub(crate) fn open(self: &Arc<Self>, session: &SessionId, kind: ChatKind) -> RunningChat {
        RunningChat {
            services: self.clone(),
            session: session.clone(),
            kind,
            notices_given: Mutex::default(),
            streams: Mutex::default(),
        }
    }
}

impl RunningChat {
    /// The pieces of a reply are masked by [`ReplyStreams`].
    fn masked_event(&self, mut event: ChatEvent) -> ChatEvent {
        match &mut event {
            ChatEvent::Notice { problem }
            | ChatEvent::Phase { phase: TurnPhase::Retrying { problem, .. } } => {
                *problem = self.services.redactor.masked_problem(problem.clone());
            }
            ChatEvent::CallChanged { call } => {
                let secrets = self.services.secrets.mask_knowing(&self.session, &[]);
                secrets.mask_shown(&mut call.samples, &mut call.view);
                if let Some(progress) = &mut call.progress {
                    secrets.mask(&mut progress.message);
                }
            }
            _ => {}
        }
        event
    }

    fn cache_name(&self) -> String {
        match self.kind {
            ChatKind::Saved { .. } | ChatKind::Aside => {
                self.services.media.cache_name(&self.session)
            }
            ChatKind::Inspector => INSPECTOR_CACHE.to_owned(),
        }
    }

    pub fn own_model(&self) -> Result<(ModelChoice, Endpoint), Problem> {
        let chosen = match self.kind {
            ChatKind::Saved { .. } | ChatKind::Aside => {
                self.services.database.session(&self.session)?.options.model
            }
            ChatKind::Inspector => None,
        };
        self.services.config.model_for(chosen)
    }
}

#[async_trait]
impl Chat for RunningChat {
    fn save(&self, mut message: Message) -> Result<Message, Problem> {
        match &mut message {
            Message::Assistant(_) => {
                let rest = self.streams.lock().finish(&self.services.redactor);
                rest.into_iter().for_each(|event| self.services.live.emit(&self.session, event));
            }
            Message::Tool(result) => {
                let secrets = self.services.secrets.mask_knowing(&self.session, &[]);
                secrets.mask_shown(&mut result.samples, &mut result.view);
            }
            Message::User { .. } | Message::Note { .. } => {}
        }
        if let Message::Note { note: Note::Summary { text, .. } } = &mut message {
            text.push_str(&self.services.transcripts.open_todos(&self.session)?);
        }
        if let ChatKind::Inspector = self.kind {
            let message = self.services.redactor.masked_message(message);
            if let Message::Tool(result) = &message {
                result
                    .samples
                    .iter()
                    .for_each(|it| self.services.budgets.add_usage_by_hand(it.usage));
            }
            let created_at = Timestamp::now().as_millisecond();
            return self.services.live.save(&self.session, || {
                Ok(SavedMessage { id: MessageId(0), created_at, message })
            });
        }
        if message.kept_by_summary().is_some() {
            // A summary invalidates the prompt cache anyway, so refreshing the tools now costs
            // nothing.
            self.services.supervisor.refresh();
            self.services.tool_cache.clear();
        }
        self.services.transcripts.append(&self.session, message)
    }

    fn emit(&self, event: ChatEvent) {
        if let ChatEvent::Notice { problem } = &event {
            let mut given = self.notices_given.lock();
            if given.contains(problem) {
                return;
            }
            given.push(problem.clone());
        }
        let events = self.streams.lock().pass(event, &self.services.redactor);
        for event in events {
            self.services.live.emit(&self.session, self.masked_event(event));
        }
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        self.services
            .approvals
            .ask(&self.services.contexts.answering_for(&self.session), question)
            .await
    }

    fn is_steered(&self) -> bool {
        self.services.live.is_steered(&self.session)
    }

    fn note_resumable(&self, call: &CallId, how: &str) {
        if let ChatKind::Saved { .. } = self.kind {
            let store = self.services.database.store();
            let saved = store.and_then(|it| it.note_resumable(&self.session, call, how));
            saved.log_error("save the id of a server's task");
        }
    }

    fn result_mask(&self) -> Arc<dyn Redact> {
        self.services.secrets.mask_knowing(&self.session, &[])
    }

    fn script_limits(&self) -> ScriptLimits {
        let config = self.services.config.current();
        ScriptLimits {
            time: config.get(key::SCRIPT_TIMEOUT),
            calls: config.get(key::MAX_SCRIPT_CALLS),
        }
    }

    fn is_waived(&self, tool: &ToolRef) -> bool {
        self.services.approvals.is_waived(&self.session, tool)
    }

    fn book_if(
        &self,
        tool: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(PeriodAmounts) -> bool,
    ) -> Result<Option<Refund>, Problem> {
        self.services.budgets.book_if(
            &self.services.contexts.account_of(&self.session)?,
            tool,
            charge,
            accepts,
        )
    }

    async fn keep(&self, output: ToolOutput) -> (String, Vec<Media>) {
        let limit = match self.kind {
            ChatKind::Saved { .. } | ChatKind::Aside => RESULT_BYTES,
            ChatKind::Inspector => usize::MAX,
        };
        self.services.media.keep_output(self.cache_name(), output, limit).await
    }

    async fn pictures(&self, messages: &[Message]) -> Pictures {
        match &self.kind {
            ChatKind::Saved { model: Some(model) }
                if self.services.media.shows_pictures(&model.facts()) =>
            {
                self.services.media.pixels_for(messages).await
            }
            _ => Pictures::new(),
        }
    }

    async fn ask_auxiliary(&self, request: AuxiliaryRequest<'_>) -> Result<String, Problem> {
        self.ask_auxiliary_model(request).await
    }

    async fn window_for(&self, task: &str) -> Option<u64> {
        let config = self.services.config.current();
        let own = self.own_model().ok()?.0;
        let choice = config.model_for_task(task, &own).filter(|choice| *choice != own)?;
        let model = self
            .services
            .models
            .ready(config.endpoint(&choice.provider).ok()?, &choice.model)
            .await;
        config.context_length(&choice).or(model.context_length())
    }

    async fn sample(&self, request: SampleRequest) -> Result<Reply, String> {
        self.sample_for_server(request).await
    }
}
