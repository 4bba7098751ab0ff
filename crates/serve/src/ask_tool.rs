//! Carries a turn over the protocol. A question is a request of ours in the revisions that have
//! `initialize`. In the stateless one it ends the call, and the turn waits for the next.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{AskId, LogError};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, InputRequest, InputRequiredResult,
    ProgressNotificationParam, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::client::{Client, ToolError};
use crate::turn::{ClientTurn, Step};
use crate::{Context, response, typed};

/// Clients give up on a call that has been silent for long.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A stateless client does not say that it has given up, and a waiting turn locks its chat.
const MAX_PAUSE: Duration = Duration::from_secs(30 * 60);
const INPUT_KEY: &str = "question";

pub struct AskTool {
    client: Arc<Client>,
    input_ended: CancellationToken,
    /// By `requestState`, which is good for one use.
    paused: Arc<Mutex<HashMap<String, Paused>>>,
}

struct Paused {
    turn: ClientTurn,
    ask: AskId,
    arguments: Map<String, Value>,
}

impl AskTool {
    pub fn new(client: Arc<Client>, input_ended: CancellationToken) -> Self {
        Self { client, input_ended, paused: Arc::default() }
    }

    pub async fn call(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let stopped = || response(Err(ToolError("The turn was stopped.".into())));
        tokio::select! {
            biased;
            () = context.ct.cancelled() => stopped(),
            () = self.input_ended.cancelled() => stopped(),
            response = self.run(request, context) => response,
        }
    }

    async fn run(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let mut progress = Progress { context, count: 0, last: String::new() };
        let turn = if let Some(state) = request.request_state {
            let Paused { turn, ask, .. } = self.resume(&state, &arguments).await?;
            let result = request.input_responses.and_then(|mut all| all.remove(INPUT_KEY));
            turn.answer(ask, &result.unwrap_or_default());
            turn
        } else {
            self.stop_paused(&arguments).await;
            progress.report("Starting".into()).await;
            match progress.during(self.client.ask(&arguments)).await {
                Ok(turn) => turn,
                Err(error) => return response(Err(error)),
            }
        };
        self.follow(turn, arguments, progress).await
    }

    async fn follow(
        &self,
        mut turn: ClientTurn,
        arguments: Map<String, Value>,
        mut progress: Progress<'_>,
    ) -> Result<CallToolResponse, ErrorData> {
        let context = progress.context;
        let is_stateless = context.protocol_version().is_some_and(|it| !it.has_initialize());
        // A capability that names no mode means forms.
        let elicitation = context.client_capabilities().and_then(|it| it.elicitation);
        let can_elicit = elicitation.is_some_and(|it| it.form.is_some() || it.url.is_none());
        let mut open: HashMap<AskId, DropGuard> = HashMap::new();
        let mut results: JoinSet<Option<(AskId, Value)>> = JoinSet::new();
        loop {
            let step = tokio::select! {
                step = turn.next(can_elicit) => step,
                Some(result) = results.join_next() => {
                    result.into_iter().flatten().for_each(|(ask, result)| turn.answer(ask, &result));
                    continue;
                }
                () = sleep(HEARTBEAT) => Step::Progress(progress.last.clone()),
            };
            match step {
                Step::Progress(message) => progress.report(message).await,
                Step::Closed(ask) => drop(open.remove(&ask)),
                Step::Ended(outcome) => return response(outcome),
                Step::Elicit(ask, parameters) => {
                    match typed(json!({"method": "elicitation/create", "params": parameters})) {
                        Err(_) => turn.answer(ask, &Value::Null),
                        Ok(request) if is_stateless => {
                            return Ok(self.pause(Paused { turn, ask, arguments }, request).await);
                        }
                        Ok(request) => {
                            let closed = CancellationToken::new();
                            open.insert(ask, closed.clone().drop_guard());
                            // A task apart, which outlives this call to take its question back.
                            let result =
                                tokio::spawn(elicit(context.peer.clone(), request, closed));
                            results.spawn(async move { Some((ask, result.await.ok()?)) });
                        }
                    }
                }
            }
        }
    }

    async fn pause(&self, paused: Paused, request: ElicitRequest) -> CallToolResponse {
        // The random part keeps a state of an earlier process from answering another question.
        let state = format!("{}-{:016x}", paused.ask, RandomState::new().hash_one(paused.ask));
        self.paused.lock().await.insert(state.clone(), paused);
        let all = self.paused.clone();
        let expired = state.clone();
        tokio::spawn(async move {
            sleep(MAX_PAUSE).await;
            all.lock().await.remove(&expired);
        });
        let requests = [(INPUT_KEY.to_owned(), InputRequest::Elicitation(request))];
        InputRequiredResult::new(Some(requests.into()), Some(state)).into()
    }

    async fn resume(
        &self,
        state: &str,
        arguments: &Map<String, Value>,
    ) -> Result<Paused, ErrorData> {
        let mut paused = self.paused.lock().await;
        let is_same_call = paused.get(state).is_some_and(|it| it.arguments == *arguments);
        is_same_call.then(|| paused.remove(state)).flatten().ok_or_else(|| {
            let why = "This requestState is used, expired or another call's. Ask again without it.";
            ErrorData::invalid_params(why, None)
        })
    }

    /// A new prompt for a chat means that its open question will get no answer.
    async fn stop_paused(&self, arguments: &Map<String, Value>) {
        let Some(chat) = self.client.chat_named_in(arguments) else { return };
        let left = self.paused.lock().await.extract_if(|_, it| *it.turn.session() == chat).next();
        if let Some((_, paused)) = left {
            paused.turn.stop().await;
        }
    }
}

/// `Null` when the client gave no result.
async fn elicit(
    peer: Peer<RoleServer>,
    request: ElicitRequest,
    closed: CancellationToken,
) -> Value {
    let request = ServerRequest::ElicitRequest(request);
    let sent = peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await;
    let Ok(mut handle) = sent else { return Value::Null };
    match closed.run_until_cancelled(&mut handle.rx).await {
        Some(Ok(Ok(result))) => json!(result),
        Some(_) => Value::Null,
        None => {
            let reason = Some("The question is no longer open.".into());
            handle.cancel(reason).await.log_error("withdraw a question from the client");
            Value::Null
        }
    }
}

struct Progress<'a> {
    context: &'a Context,
    count: u32,
    last: String,
}

impl Progress<'_> {
    async fn report(&mut self, message: String) {
        let Some(token) = self.context.meta.get_progress_token() else { return };
        self.count += 1;
        let mut notification = ProgressNotificationParam::new(token, self.count.into());
        notification.message = Some(message.clone());
        self.last = message;
        self.context.peer.notify_progress(notification).await.log_error("send progress");
    }

    async fn during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                value = &mut work => return value,
                () = sleep(HEARTBEAT) => self.report(self.last.clone()).await,
            }
        }
    }
}
