//! One model at one endpoint.

use std::time::Duration;

use async_trait::async_trait;
use hermes_protocol::{
    ApiMode, Block, Ending, Endpoint, LocalModelHost, Model, ModelAttempt, ModelCapabilities,
    ModelChoice, ModelEvent, ModelRequest, Opaque, Problem, Reply, Retry, Usage,
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::address::{Address, HostKind};
use crate::body::{Body, RequestPlan};
use crate::connection::Connection;
use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::{self, FRESH_START, IdRule, Rules};
use crate::output_limit::{extra_limit, has_run_out, output_limit};
use crate::refusal::{Feature, Refusal};
use crate::schema::{self, Dialect, OfferedTool};
use crate::stream::{self, Decoder, with_idle_timeout};
use crate::vendor::Vendor;
use crate::{anthropic, chat, ollama, pictures, responses};

/// Hosted reasoning models can think for minutes before their first byte.
const HOSTED_IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// This allows a retry for each optional feature, and for schemas that are refused one by one.
const MAX_REFUSALS: usize = 32;

/// The longest reply of a model whose own limit is not known.
const ASSUMED_MAX_OUTPUT_TOKENS: u64 = 128_000;

type OnEvent<'a> = &'a (dyn Fn(ModelEvent) + Send + Sync);

/// The parts that differ between the APIs.
pub struct Api {
    pub path: &'static str,
    pub body: fn(&RequestPlan<'_>) -> Body,
    pub decoder: fn() -> Box<dyn Decoder>,
}

impl Api {
    pub fn of(mode: ApiMode) -> Self {
        match mode {
            ApiMode::ChatCompletions => chat::API,
            ApiMode::Responses => responses::API,
            ApiMode::AnthropicMessages => anthropic::API,
        }
    }
}

/// Makes one attempt for each call. It sends again by itself only to leave out a part of the
/// request that the model refused.
pub struct Client {
    endpoint: Endpoint,
    model: String,
    facts: Mutex<ModelCapabilities>,
}

impl Client {
    pub fn new(endpoint: Endpoint, model: String, facts: ModelCapabilities) -> Self {
        Self { endpoint, model, facts: Mutex::new(facts) }
    }

    /// The facts that it was given, with whatever it has learned since.
    pub fn facts(&self) -> ModelCapabilities {
        self.facts.lock().clone()
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice { provider: self.endpoint.provider.clone(), model: self.model.clone() }
    }

    /// The most tokens that a reply to `request` can have.
    pub fn longest_reply(&self, request: ModelRequest<'_>, input_tokens: u64) -> u64 {
        let facts = self.facts();
        let vendor = Address::of(&self.endpoint).ok().map(|address| address.vendor);
        let sent = vendor.and_then(|it| output_limit(&self.endpoint, request, it, &facts, &[]).0);
        let is_anthropic = self.endpoint.api_mode == ApiMode::AnthropicMessages;
        let given = sent.into_iter().chain(extra_limit(&self.endpoint)).min();
        let limits = [
            given.or(is_anthropic.then_some(anthropic::DEFAULT_OUTPUT_TOKENS)),
            facts.max_output_tokens,
        ];
        let limit = limits.into_iter().flatten().min().unwrap_or(ASSUMED_MAX_OUTPUT_TOKENS);
        limit.min(facts.context_length.map_or(limit, |size| size.saturating_sub(input_tokens)))
    }

    /// llama.cpp calls every reply to a Responses request complete, so its usage has to tell.
    fn is_cut_off_unsaid(&self, body: &Body, usage: &Usage) -> bool {
        let limit = body.output_limit().into_iter().chain(extra_limit(&self.endpoint)).min();
        self.endpoint.api_mode == ApiMode::Responses
            && has_run_out(usage, limit, &self.facts.lock())
    }

    /// Only Ollama's own API can be asked for a context size.
    fn speaks_ollama(&self) -> bool {
        self.endpoint.api_mode == ApiMode::ChatCompletions
            && self.facts.lock().host == Some(LocalModelHost::Ollama)
    }

    fn api(&self) -> Api {
        if self.speaks_ollama() { ollama::API } else { Api::of(self.endpoint.api_mode) }
    }

    fn url(&self, address: &Address, body: &Body) -> Url {
        let path = self.api().path;
        if self.speaks_ollama() {
            return address.native(path);
        }
        let mut url = address.api(path);
        if is_general_zai(address) && !body.features.contains(&Feature::GeneralAddress) {
            url.set_path(&url.path().replace("/api/paas/", "/api/coding/paas/"));
        }
        url
    }

    /// Opaque data goes back only through the same API, to the same server and model.
    fn origin(&self, address: &Address) -> String {
        let server = address.base.origin().ascii_serialization();
        format!("{} {server} {}", self.api().path, self.model)
    }

    /// A local model may take any time to load and to read the prompt; the user has Stop.
    fn idle_timeout(&self, address: &Address) -> Option<Duration> {
        let hosted = address.host_kind == HostKind::Internet && self.facts.lock().host.is_none();
        self.endpoint.stale_timeout.or(hosted.then_some(HOSTED_IDLE_TIMEOUT))
    }

    fn id_rule(&self) -> IdRule {
        let model = self.model.to_lowercase();
        match self.endpoint.api_mode {
            ApiMode::ChatCompletions if model.contains("kimi") => IdRule::AsWritten,
            ApiMode::ChatCompletions if model.contains("stral") => IdRule::NineCharacters,
            _ => IdRule::Plain,
        }
    }

    /// The local servers and xAI refuse a picture in a tool result, or silently drop it.
    fn takes_pictures_in_results(&self, address: &Address, facts: &ModelCapabilities) -> bool {
        self.endpoint.api_mode != ApiMode::ChatCompletions
            && facts.host.is_none()
            && address.vendor != Vendor::Xai
            && !Feature::PicturesInResults.is_refused(facts)
    }

    /// The body, and the tools that it offers.
    fn body<'a>(
        &self,
        request: ModelRequest<'a>,
        address: &Address,
        refusals: &[Refusal],
    ) -> (Body, Vec<OfferedTool<'a>>) {
        let mut facts = self.facts();
        refusals.iter().for_each(|refusal| refusal.record(&mut facts));
        let tools = if facts.takes_tools == Some(false) { &[] } else { request.tools };
        let tools =
            schema::offers(tools, Dialect::of(address.vendor, facts.host, &self.model), &facts);
        let shows = facts.sees_images != Some(false) && !refusals.contains(&Refusal::Picture);
        let origin = self.origin(address);
        let pictures = pictures::latest(request.messages, request.pictures, facts.max_pictures);
        let rules = Rules {
            origin: (!refusals.contains(&Refusal::Opaque)).then_some(origin.as_str()),
            ids: self.id_rule(),
            tools_offered: !tools.is_empty(),
            pictures: shows.then_some(&pictures),
            pictures_in_results: self.takes_pictures_in_results(address, &facts),
            user_after_results: !Feature::UserAfterResults.is_refused(&facts),
        };
        let (max_output_tokens, has_own_limit) =
            output_limit(&self.endpoint, request, address.vendor, &facts, refusals);
        let mut body = (self.api().body)(&RequestPlan {
            model: &self.model,
            vendor: address.vendor,
            facts: &facts,
            system: Some(request.system).filter(|system| !system.trim().is_empty()),
            turns: history::rewrite(request.messages, &rules),
            tools: &tools,
            asked_effort: request.effort,
            max_output_tokens,
            has_own_limit,
            extra_body: &self.endpoint.extra_body,
        });
        if is_general_zai(address) && !Feature::GeneralAddress.is_refused(&facts) {
            body.features.push(Feature::GeneralAddress);
        }
        (body, tools)
    }

    async fn exchange(
        &self,
        connection: &Connection,
        request: ModelRequest<'_>,
        refusals: &mut Vec<Refusal>,
        draft: &mut Draft<'_>,
        on_event: OnEvent<'_>,
    ) -> Result<Ending, Failure> {
        let address = &connection.address;
        let api = self.api();
        let idle_timeout = self.idle_timeout(address);
        loop {
            let (body, tools) = self.body(request, address, refusals);
            let bytes = match self.speaks_ollama() {
                true => body.to_bytes(&ollama::own_fields(&self.endpoint.extra_body)),
                false => body.to_bytes(&self.endpoint.extra_body),
            };
            let sending = connection.send(self.url(address, &body), Some(bytes));
            let outcome = match with_idle_timeout(idle_timeout, sending).await {
                Ok(response) => {
                    self.remember(refusals);
                    self.notices(request, refusals).map(ModelEvent::Notice).for_each(on_event);
                    stream::read(response, idle_timeout, &mut *(api.decoder)(), draft).await
                }
                Err(failure) => Err(failure),
            };
            let refusal = match &outcome {
                Err(Failure::Reported(error)) if draft.is_untouched() => {
                    Refusal::of(error, &body, &tools)
                }
                Ok(Ending::Complete) if self.is_cut_off_unsaid(&body, &draft.usage) => {
                    return Ok(Ending::Truncated);
                }
                _ => None,
            };
            match refusal {
                Some(refusal) if refusals.len() < MAX_REFUSALS => {
                    tracing::info!(
                        "The model {} refused {refusal:?}; sending again without it",
                        self.model
                    );
                    refusals.push(refusal);
                }
                _ => return outcome,
            }
        }
    }

    /// Tells the user what the model was not given.
    fn notices(
        &self,
        request: ModelRequest<'_>,
        refusals: &[Refusal],
    ) -> impl Iterator<Item = Problem> {
        let facts = self.facts();
        let model = || self.model.clone();
        let no_tools = facts.takes_tools == Some(false) && !request.tools.is_empty();
        let no_tools = no_tools.then(|| Problem::ModelTakesNoTools { model: model() });
        let pictures = match pictures::shown(request.messages, request.pictures).len() {
            0 => None,
            _ if facts.sees_images == Some(false) => {
                Some(Problem::ModelSeesNoImages { model: model() })
            }
            _ if refusals.contains(&Refusal::Picture) => Some(Problem::PictureRefused),
            count => (facts.max_pictures.filter(|most| *most < count))
                .map(|most| Problem::PicturesLeftOut { limit: most as u64 }),
        };
        no_tools.into_iter().chain(pictures)
    }

    /// A refusal is recorded only once the request has succeeded without the refused part.
    fn remember(&self, refusals: &[Refusal]) {
        let mut facts = self.facts.lock();
        refusals.iter().for_each(|refusal| refusal.record(&mut facts));
    }
}

fn is_general_zai(address: &Address) -> bool {
    address.vendor == Vendor::Zai && address.base.path().contains("/api/paas/")
}

#[async_trait]
impl Model for Client {
    async fn reply(
        &self,
        request: ModelRequest<'_>,
        on_event: &(dyn Fn(ModelEvent) + Send + Sync),
        cancel: &CancellationToken,
    ) -> ModelAttempt {
        let model = Some(self.choice());
        let connection = match Connection::to(&self.endpoint) {
            Ok(connection) => connection,
            Err(problem) => {
                let reply = Reply { model, ..Reply::bare(Ending::Failed { problem }) };
                return ModelAttempt { reply, retry: Retry::No };
            }
        };
        let origin = self.origin(&connection.address);
        let mut draft = Draft::new(&origin, on_event);
        let mut refusals = Vec::new();
        let exchange = self.exchange(&connection, request, &mut refusals, &mut draft, on_event);
        let outcome = tokio::select! {
            biased;
            () = cancel.cancelled() => Ok(Ending::Stopped),
            outcome = exchange => outcome,
        };
        let (ending, retry) = match outcome {
            Ok(ending) => (ending, Retry::No),
            Err(failure) => {
                let summary = failure.summary(&connection.secrets);
                tracing::warn!("A request to the model {} failed: {summary}", self.model);
                let (problem, retry) = failure.explain(Some(&self.model), &connection.secrets);
                tracing::debug!("The whole error: {problem}");
                (Ending::Failed { problem }, retry)
            }
        };
        let usage = draft.usage;
        let mut blocks = draft.into_blocks(&ending);
        let whole = matches!(ending, Ending::Complete | Ending::Truncated);
        if whole && !blocks.is_empty() && refusals.contains(&Refusal::Opaque) {
            blocks.push(Block::Opaque(Opaque { origin, data: FRESH_START.into() }));
        }
        ModelAttempt { reply: Reply { blocks, ending, usage, model }, retry }
    }
}

#[cfg(test)]
mod tests {
    use hermes_protocol::LocalModelHost;

    use super::*;

    #[test]
    fn only_hosted_models_have_a_silence_limit_by_default() {
        for (url, host, limit) in [
            ("https://models.example/v1", None, Some(HOSTED_IDLE_TIMEOUT)),
            ("https://models.example/v1", Some(LocalModelHost::Ollama), None),
            ("http://192.168.1.9:8080/v1", None, None),
        ] {
            let endpoint = Endpoint::new("custom", ApiMode::ChatCompletions, url);
            let address = Address::of(&endpoint).unwrap();
            let facts = ModelCapabilities { host, ..ModelCapabilities::default() };
            assert_eq!(Client::new(endpoint, "m".into(), facts).idle_timeout(&address), limit);
        }
    }
}
