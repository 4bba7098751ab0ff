//! What a running turn, or a call from the inspector, can reach of the engine.

use std::sync::Arc;

use async_trait::async_trait;
use hermes_agent::{Allowance, Chat, Errand, Refund};
use hermes_media::Kept;
use hermes_model::Client;
use hermes_protocol::{
    Amount, Answer, Attempt, Attendance, Block, Charge, ChatEvent, Ending, Endpoint, Event, Media,
    Message, MessageId, Model, ModelChoice, ModelRequest, Note, Pictures, Problem, Question, Reply,
    SampleRequest, SavedMessage, SessionId, Spans, ToolOutput, ToolRef, Usage, blocking,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::App;
use crate::masking::{ReplyStreams, mask_shown};
use crate::media::RESULT_BYTES;
use crate::models::ReadyModel;

/// The inspector's files, which belong to no chat.
const INSPECTOR_CACHE: &str = "inspector";

pub struct RunningChat {
    app: App,
    session: SessionId,
    kind: Kind,
    /// A turn makes many requests, and each would repeat them.
    notices_given: Mutex<Vec<Problem>>,
    streams: Mutex<ReplyStreams>,
}

pub enum Kind {
    /// The model is there once a turn has one.
    Saved {
        model: Option<Arc<Client>>,
    },
    /// Beside a saved chat, where no question could be shown.
    Aside,
    Inspector,
}

impl RunningChat {
    pub fn new(app: &App, session: &SessionId, kind: Kind) -> Self {
        let (notices_given, streams) = Default::default();
        Self { app: app.clone(), session: session.clone(), kind, notices_given, streams }
    }

    fn cache_name(&self) -> String {
        match self.kind {
            Kind::Saved { .. } | Kind::Aside => self.app.cache_name(&self.session),
            Kind::Inspector => INSPECTOR_CACHE.to_owned(),
        }
    }

    pub fn own_model(&self) -> Result<(ModelChoice, Endpoint), Problem> {
        let chosen = match self.kind {
            Kind::Saved { .. } | Kind::Aside => self.app.session(&self.session)?.options.model,
            Kind::Inspector => None,
        };
        self.app.model_for(chosen)
    }

    fn listed_cost(&self, choice: &ModelChoice, usage: &Usage) -> Option<Amount> {
        let config = self.app.config();
        let price = config.settings.model_prices.iter().find(|price| price.model == choice.model);
        price.map(|price| price.cost_of(usage))
    }

    /// The provider's own figure wins over `model_prices`.
    fn price(&self, reply: &mut Reply) {
        let Some(choice) = &reply.model else { return };
        if reply.usage.cost.is_some() {
            return;
        }
        let is_counted = reply.usage != Usage::default();
        reply.usage.cost = self.listed_cost(choice, &reply.usage).filter(|_| is_counted);
        let has_limit = !self.app.config().settings.preferences.chat_cost_limit.is_zero();
        if reply.usage.cost.is_none() && has_limit && reply.ending == Ending::Complete {
            let problem = Problem::ModelUnpriced { model: choice.model.clone() };
            self.emit(ChatEvent::Notice { problem });
        }
    }

    /// One whole reply beside the turns, which is never empty. Its cost counts as the chat's.
    pub(crate) async fn answer(
        &self,
        model: &ReadyModel,
        system: &str,
        messages: &[Message],
        pictures: &Pictures,
        most_retries: u32,
    ) -> Result<String, Problem> {
        let (app, mut retries) = (&self.app, 0);
        let reply = loop {
            let request = ModelRequest {
                system,
                messages,
                tools: &[],
                pictures,
                effort: None,
                max_output_tokens: None,
            };
            let Attempt { mut reply, retry } =
                model.client.reply(request, &|_| {}, &CancellationToken::new()).await;
            self.price(&mut reply);
            app.store()?.add_usage(&self.session, reply.usage)?;
            app.0.events.send(Event::SpendingChanged);
            match hermes_agent::wait_before(retry, retries).filter(|_| retries < most_retries) {
                Some(wait) if reply.ending != Ending::Complete => tokio::time::sleep(wait).await,
                _ => break reply,
            }
            retries += 1;
        };
        match (reply.text().trim(), reply.ending.clone()) {
            (_, Ending::Failed { problem }) => Err(app.masked(problem)),
            ("", _) => Err(Problem::ReplyEmpty),
            (text, Ending::Complete) => Ok(text.to_owned()),
            _ => Err(Problem::StreamCut { detail: "it reached the model's output limit".into() }),
        }
    }

    /// The request's messages with secrets masked, and its pictures on the last of the user's.
    async fn sample_messages(&self, request: &mut SampleRequest) -> Vec<Message> {
        let (cache, chat) = (self.app.0.cache.clone(), self.cache_name());
        let blobs = std::mem::take(&mut request.blobs);
        let block = move |blob| match cache.keep(&chat, &blob) {
            Ok(Kept::Media(media)) => {
                vec![Block::Text { text: format!("\nMEDIA:{}", media.path) }, Block::Picture(media)]
            }
            _ => vec![Block::Text { text: "\n[data that cannot be shown]".to_owned() }],
        };
        let pictures: Vec<Block> =
            blocking(move || blobs.into_iter().flat_map(block).collect()).await;
        let messages = request.messages.drain(..).map(|message| self.app.masked_message(message));
        let mut messages: Vec<Message> = messages.collect();
        // A server may put what it has read into its prompt.
        let secrets = self.app.secrets_with(&self.session, &[]);
        request.system = secrets.redact(&request.system);
        for message in &mut messages {
            match message {
                Message::User { blocks } | Message::Assistant(Reply { blocks, .. }) => {
                    for block in blocks {
                        if let Block::Text { text } = block {
                            *text = secrets.redact(text);
                        }
                    }
                }
                Message::Tool(result) => result.text = secrets.redact(&result.text),
                Message::Note { .. } => {}
            }
        }
        if let Some(Message::User { blocks }) =
            messages.iter_mut().rfind(|message| matches!(message, Message::User { .. }))
        {
            blocks.extend(pictures);
        }
        messages
    }
}

#[async_trait]
impl Chat for RunningChat {
    fn save(&self, mut message: Message) -> Result<Message, Problem> {
        match &mut message {
            Message::Assistant(reply) => {
                let rest = self.streams.lock().finish(&self.app.0.redactor);
                rest.into_iter().for_each(|event| self.app.0.live.emit(&self.session, event));
                self.price(reply);
            }
            Message::Tool(result) => {
                let secrets = self.app.secrets_with(&self.session, &[]);
                mask_shown(&mut result.samples, &mut result.view, &*secrets);
            }
            Message::User { .. } | Message::Note { .. } => {}
        }
        if let Message::Note { note: Note::Summary { text, .. } } = &mut message {
            text.push_str(&self.app.open_todos(&self.session)?);
        }
        let (live, message) = (&self.app.0.live, self.app.masked_message(message));
        if let Kind::Inspector = self.kind {
            if let Message::Tool(result) = &message {
                result.samples.iter().for_each(|it| *self.app.0.usage_by_hand.lock() += it.usage);
            }
            let created_at = Timestamp::now().as_millisecond();
            return live.save(&self.session, || {
                Ok(SavedMessage { id: MessageId(0), created_at, message })
            });
        }
        if message.kept_by_summary().is_some() {
            // The prompt cache is void anyway, so this is the moment to ask for tools afresh.
            self.app.0.supervisor.refresh();
            self.app.forget_probes();
        }
        let store = self.app.store()?;
        live.save(&self.session, || store.append(&self.session, message))
    }

    fn emit(&self, event: ChatEvent) {
        if let ChatEvent::Notice { problem } = &event {
            let mut given = self.notices_given.lock();
            if given.contains(problem) {
                return;
            }
            given.push(problem.clone());
        }
        let events = self.streams.lock().pass(event, &self.app.0.redactor);
        for event in events {
            self.app.0.live.emit(&self.session, self.app.masked_event(&self.session, event));
        }
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        self.app.put_question(&self.app.answering_for(&self.session), question).await
    }

    fn is_waived(&self, tool: &ToolRef) -> bool {
        self.app.waives(&self.session, tool)
    }

    fn book_if(
        &self,
        tool: &ToolRef,
        charge: &Charge,
        accepts: &mut dyn FnMut(Spans) -> bool,
    ) -> Result<Option<Refund>, Problem> {
        self.app.book_if(&self.app.account_of(&self.session)?, tool, charge, accepts)
    }

    fn allowance(&self) -> Result<Option<Allowance>, Problem> {
        let limit = self.app.config().settings.preferences.chat_cost_limit;
        if limit.is_zero() {
            return Ok(None);
        }
        let usage = self.app.usage_of(&self.app.account_of(&self.session)?)?;
        Ok(Some(Allowance { used: usage.cost.unwrap_or_default(), limit }))
    }

    async fn keep(&self, output: ToolOutput) -> (String, Vec<Media>) {
        let limit = match self.kind {
            Kind::Saved { .. } | Kind::Aside => RESULT_BYTES,
            Kind::Inspector => usize::MAX,
        };
        self.app.keep_output(self.cache_name(), output, limit).await
    }

    async fn pictures(&self, messages: &[Message]) -> Pictures {
        match &self.kind {
            Kind::Saved { model: Some(model) } if self.app.shows_pictures(&model.facts()) => {
                self.app.pixels_for(messages).await
            }
            _ => Pictures::new(),
        }
    }

    async fn run_errand(
        &self,
        Errand { task, system, prompt }: Errand<'_>,
    ) -> Result<String, Problem> {
        let app = &self.app;
        let choice = app.config().model_for_task(task, &self.own_model()?.0);
        let choice =
            choice.ok_or_else(|| Problem::KeyUnset { key: format!("auxiliary.{task}.enabled") })?;
        let (attendance, most_retries) = match self.kind {
            Kind::Aside => (Attendance::Unattended, 0),
            _ => (app.attendance_of(&self.session), app.config().settings.api_max_retries),
        };
        let guess =
            Usage { input_tokens: (system.len() + prompt.len()) as u64 / 4, ..Usage::default() };
        let likely = self.listed_cost(&choice, &guess).unwrap_or_default();
        hermes_agent::admit_request(self, attendance, Amount::ZERO, likely).await?;
        let (choice, endpoint) = app.model_for(Some(choice))?;
        let (model, messages) = (
            app.ready_model(endpoint, &choice.model).await,
            [app.masked_message(Message::user(prompt))],
        );
        self.answer(&model, system, &messages, &Pictures::new(), most_retries).await
    }

    async fn window_for(&self, task: &str) -> Option<u64> {
        let (config, own) = (self.app.config(), self.own_model().ok()?.0);
        let choice = config.model_for_task(task, &own).filter(|choice| *choice != own)?;
        let model =
            self.app.ready_model(config.endpoint(&choice.provider).ok()?, &choice.model).await;
        config.context_length(&choice).or(model.client.facts().context_length)
    }

    async fn sample(&self, mut request: SampleRequest) -> Result<Reply, String> {
        let app = &self.app;
        let (choice, endpoint) = self.own_model().map_err(|problem| problem.to_string())?;
        let name = request.model.take().unwrap_or(choice.model);
        if !request.allowed_models.is_empty() && !request.allowed_models.contains(&name) {
            return Err(format!("`sampling.allowed_models` does not list {name}"));
        }
        let model = app.ready_model(endpoint, &name).await;
        let messages = self.sample_messages(&mut request).await;
        request.tools.iter_mut().for_each(|tool| app.mask_tool(tool));
        let pictures = match app.shows_pictures(&model.client.facts()) {
            true => app.pixels_for(&messages).await,
            false => Pictures::new(),
        };
        let request = ModelRequest {
            system: &request.system,
            messages: &messages,
            tools: &request.tools,
            pictures: &pictures,
            effort: None,
            max_output_tokens: Some(request.max_tokens),
        };
        let mut reply = model.client.reply(request, &|_| {}, &CancellationToken::new()).await.reply;
        self.price(&mut reply);
        app.remember_model(&model);
        match reply.ending {
            // This goes to the server, which has no business with the provider's own words.
            Ending::Failed { problem } => {
                self.emit(ChatEvent::Notice { problem });
                Err("the model failed".to_owned())
            }
            _ => Ok(reply),
        }
    }
}
