//! An open connection, and how one request goes over it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{Problem, ToolOutcome, ToolOutput};
use parking_lot::Mutex;
use rmcp::service::{PeerRequestOptions, RequestHandle, RunningService};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::{Map, Value, json};
use tokio::sync::SetOnce;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::calls::{Call, Origin};
use super::handler::Handler;
use super::http::HttpError;
use super::session::Session;
use super::{GRACE_PERIOD, Handshake, Host, HttpClient, failure, skills, tasks, wire};
use crate::content::{items, string};
use crate::listing::Listing;

/// The error of a call that needs the user to visit a page first, in revision 2025-11-25.
const LINK_REQUIRED: i32 = -32042;
const MAX_LINKS: usize = 3;
const MAX_ROUNDS: usize = 32;
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// The pause before the next round, when a server returns only its state because it is not ready.
const ROUND_PAUSE: Duration = Duration::from_millis(250);

pub struct Connection {
    pub implementation: String,
    pub protocol_version: String,
    pub handshake: Handshake,
    pub has_resources: bool,
    pub has_prompts: bool,
    pub has_completions: bool,
    pub(super) has_skills: bool,
    pub(super) has_tasks: bool,
    pub(super) instructions: Option<String>,
    /// The HTML of its apps, by digest.
    pub(super) pages: Mutex<HashMap<String, String>>,
    pub(super) skills: Mutex<Vec<Value>>,
    pub(super) declares_tools: bool,
    pub(super) announces_tools: bool,
    pub(super) listing: Mutex<Arc<Listing>>,
    pub(super) peer: Peer<RoleClient>,
    pub(super) handler: Handler,
    pub host: Host,
    pub http: Option<HttpClient>,
    ended: Arc<SetOnce<Problem>>,
}

/// Why a request brought no result.
pub enum NoResult {
    /// The request was not sent.
    Unsent(Problem),
    /// The server rejected the request without acting on it.
    NotProcessed(Problem),
    /// The server answered with an error.
    Refused(String),
    /// It was sent, and what became of it is not known.
    Lost(Problem),
    TimedOut(Duration),
    /// Its task may still be running. The text says how to wait for it.
    Resumable(String),
    Stopped,
    StoppedUnsent,
}

impl Connection {
    pub(super) fn new(
        service: &RunningService<RoleClient, Handler>,
        session: &Session<'_>,
    ) -> Result<Self, Problem> {
        let info = service.peer_info().ok_or(Problem::ServerClosed)?;
        let name = info.server_info.as_ref().map(|it| format!("{} {}", it.name, it.version));
        let tools = info.capabilities.tools.as_ref();
        let extends =
            |id| info.capabilities.extensions.as_ref().is_some_and(|it| it.contains_key(id));
        Ok(Self {
            implementation: session.host.log.redact(name.as_ref().unwrap_or(&session.host.name)),
            protocol_version: info.protocol_version.to_string(),
            handshake: match session.handshake {
                Handshake::Discover if info.protocol_version.has_initialize() => {
                    Handshake::Initialize
                }
                handshake => handshake,
            },
            has_resources: info.capabilities.resources.is_some(),
            has_prompts: info.capabilities.prompts.is_some(),
            has_completions: info.capabilities.completions.is_some(),
            has_skills: extends(skills::EXTENSION),
            has_tasks: extends(tasks::EXTENSION),
            instructions: info.instructions.clone().filter(|it| !it.trim().is_empty()),
            pages: Mutex::default(),
            skills: Mutex::default(),
            declares_tools: tools.is_some(),
            announces_tools: tools.is_some_and(|tools| tools.list_changed == Some(true)),
            listing: Mutex::default(),
            peer: service.peer().clone(),
            handler: service.service().clone(),
            host: session.host.clone(),
            http: session.http.clone(),
            ended: session.ended.clone(),
        })
    }

    pub fn is_closed(&self) -> bool {
        self.peer.is_transport_closed()
    }

    /// Whether it has nothing to do and still answers nothing. Any answer counts, also an error.
    pub async fn is_frozen(&self) -> bool {
        // Some servers ignore a ping, which the stateless revision has dropped.
        for method in ["ping", "tools/list"] {
            let request = self.peer.send_request(wire::request(method, json!({})));
            if !self.handler.calls.is_empty() || timeout(PROBE_TIMEOUT, request).await.is_ok() {
                return false;
            }
        }
        self.handler.calls.is_empty()
    }

    /// Sends a request once, and answers the rounds of input that the server asks for.
    pub(super) async fn request(
        &self,
        method: &str,
        params: Value,
        origin: Origin<'_>,
    ) -> Result<Value, NoResult> {
        if self.is_closed() {
            return Err(NoResult::Unsent(self.cause_of_end().await));
        }
        let in_flight = self.handler.calls.begin(origin);
        let cancel = origin.context.map_or_else(CancellationToken::new, |it| it.cancel.clone());
        let call = &in_flight.call;
        let mut pending = None;
        let work = async {
            let result = match method {
                // This resumes a task, whose id the caller has.
                tasks::GET => json!({"task": params}),
                _ => self.rounds(method, params, call, &mut pending).await?,
            };
            match tasks::task_in(&result) {
                Some(task) => self.follow_task(task, call, &mut pending).await,
                None => Ok(result),
            }
        };
        let (reason, outcome) = tokio::select! {
            result = work => return result,
            limit = call.expired() => ("timed out", NoResult::TimedOut(limit)),
            () = cancel.cancelled() => match call.has_begun() {
                true => ("stopped by the user", NoResult::Stopped),
                false => return Err(NoResult::StoppedUnsent),
            },
        };
        self.host.log.note(&format!("Gave up on {method}: {reason}."));
        let task = call.task.lock().clone();
        if let Some(handle) = pending {
            in_flight.abandon();
            let _ = timeout(GRACE_PERIOD, handle.cancel(Some(reason.to_owned()))).await;
        }
        Err(match task {
            Some(id) => self.leave_task(&id, outcome).await,
            None => outcome,
        })
    }

    /// `pending` holds the unanswered round, so that the caller can cancel it.
    pub(super) async fn rounds(
        &self,
        method: &str,
        params: Value,
        call: &Arc<Call>,
        pending: &mut Option<RequestHandle<RoleClient>>,
    ) -> Result<Value, NoResult> {
        let mut next = params.clone();
        for round in 0..MAX_ROUNDS {
            let result = match self.round(method, next, call, pending).await {
                Ok(result) => result,
                Err(ServiceError::McpError(error)) if error.code.0 == LINK_REQUIRED => {
                    return Err(self.show_links(&error, call).await);
                }
                Err(error) => {
                    return Err(match self.no_result(error).await {
                        // The server has had the earlier rounds, and may have acted on them.
                        NoResult::Unsent(it) | NoResult::NotProcessed(it) if round > 0 => {
                            NoResult::Lost(it)
                        }
                        other => other,
                    });
                }
            };
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            next = params.clone();
            if let Some(state) = result.get("requestState").filter(|state| !state.is_null()) {
                next["requestState"] = state.clone();
            }
            let mut responses = Map::new();
            for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
                let answer = self.handler.answer(request, std::slice::from_ref(call)).await;
                let answer = answer.map_err(|ErrorData { message, .. }| {
                    NoResult::Refused(format!("It needs input that we did not give: {message}"))
                })?;
                responses.insert(key.clone(), answer);
            }
            match responses.is_empty() {
                true => sleep(ROUND_PAUSE).await,
                false => next["inputResponses"] = responses.into(),
            }
        }
        Err(NoResult::Refused(format!("The server asked for more input {MAX_ROUNDS} times.")))
    }

    async fn round(
        &self,
        method: &str,
        params: Value,
        call: &Call,
        pending: &mut Option<RequestHandle<RoleClient>>,
    ) -> Result<Value, ServiceError> {
        let handle = {
            let _sending = self.handler.calls.sending.lock().await;
            let options = PeerRequestOptions::no_options();
            let sent = self.peer.send_request_with_option(wire::request(method, params), options);
            let handle = pending.insert(sent.await?);
            call.begin_round(handle.id.clone(), handle.progress_token.clone());
            handle
        };
        let answer = (&mut handle.rx).await;
        *pending = None;
        // rmcp's typed results are all or nothing, so we read the JSON ourselves.
        Ok(wire::unwrapped(answer.map_err(|_| ServiceError::TransportClosed)??))
    }

    async fn show_links(&self, error: &ErrorData, call: &Arc<Call>) -> NoResult {
        let mut text = format!("Error {LINK_REQUIRED}: {}", error.message);
        let data = error.data.clone().unwrap_or_default();
        for link in items(&data["elicitations"]).iter().take(MAX_LINKS) {
            let (message, url) = (string(link, "message"), string(link, "url"));
            let asked = json!({"mode": "url", "message": message, "url": url});
            let answer = self.handler.elicit(&asked, std::slice::from_ref(call)).await;
            text += &match answer["action"] == "accept" {
                true => {
                    format!("\n{message} The user has opened {url}. Call again once they are done.")
                }
                false => format!("\n{message} The user has to open this link first: {url}"),
            };
        }
        NoResult::Refused(self.host.log.redact(&text))
    }

    async fn no_result(&self, error: ServiceError) -> NoResult {
        let log = &self.host.log;
        match error {
            ServiceError::TransportClosed => NoResult::Lost(self.cause_of_end().await),
            ServiceError::McpError(error) if failure::is_lost_stream(&error) => {
                self.http.iter().for_each(HttpClient::report_failure);
                NoResult::Lost(Problem::ServerClosed)
            }
            ServiceError::McpError(error) => {
                NoResult::Refused(log.redact(&format!("Error {}: {}", error.code.0, error.message)))
            }
            error => match failure::over_http(&error) {
                Some(HttpError::NotProcessed(
                    it @ (Problem::Unreachable { .. } | Problem::SignInServiceDown { .. }),
                )) => NoResult::Unsent(it.clone()),
                Some(HttpError::Lost(_)) | None => NoResult::Lost(failure::of_request(error, log)),
                Some(rejected) => NoResult::NotProcessed(rejected.problem().clone()),
            },
        }
    }

    async fn cause_of_end(&self) -> Problem {
        let cause = timeout(GRACE_PERIOD, self.ended.wait()).await.cloned();
        cause.unwrap_or_else(|_| Problem::ServerNotConnected { name: self.host.name.clone() })
    }
}

const MAY_HAVE_RUN: &str = "The outcome is unknown: the tool may or may not have run.";

impl NoResult {
    pub fn for_model(self) -> ToolOutput {
        let text = match self {
            Self::Unsent(problem) => return ToolOutput::unsent(ToolOutcome::Failed, problem),
            Self::StoppedUnsent => return ToolOutput::stopped_unsent(),
            Self::NotProcessed(problem) => format!("Not run: {problem}."),
            Self::Refused(text) => text,
            Self::Resumable(text) => return ToolOutput::text(ToolOutcome::Unknown, text),
            Self::Lost(problem) => format!("The call failed: {problem}\n{MAY_HAVE_RUN}"),
            Self::TimedOut(limit) => {
                format!("No answer came in {} s. {MAY_HAVE_RUN}", limit.as_secs_f64())
            }
            Self::Stopped => {
                let text = format!("The user stopped the call. {MAY_HAVE_RUN}");
                return ToolOutput::text(ToolOutcome::Stopped, text);
            }
        };
        ToolOutput::text(ToolOutcome::Failed, text)
    }
}

impl From<NoResult> for Problem {
    fn from(failure: NoResult) -> Self {
        match failure {
            NoResult::Unsent(problem)
            | NoResult::NotProcessed(problem)
            | NoResult::Lost(problem) => problem,
            NoResult::TimedOut(limit) => Self::ServerSlow { seconds: limit.as_secs() },
            other => Self::ServerRefused { detail: other.for_model().text },
        }
    }
}
