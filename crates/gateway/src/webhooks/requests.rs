//! The checks that each request passes before a route sees it: size, signature, and then rate, so
//! that forged requests do not use up the rate limit.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures::StreamExt;
use hermes_protocol::try_blocking;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::timeout;

use super::routes::Route;
use super::{Delivery, HttpReply, signature};
use crate::Gateway;

const MINUTE: Duration = Duration::from_secs(60);
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

struct RequestState {
    gateway: Gateway,
    /// By route, the deliveries of the last minute.
    recent: Mutex<HashMap<String, VecDeque<Instant>>>,
}

pub fn router(gateway: Gateway) -> Router {
    Router::new()
        .route("/webhooks/{name}", post(handle_delivery))
        .route("/health", get(async || HttpReply(StatusCode::OK, json!({"status": "ok"}))))
        .with_state(Arc::new(RequestState { gateway, recent: Mutex::default() }))
}

async fn handle_delivery(
    State(state): State<Arc<RequestState>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<HttpReply, Response> {
    let gateway = &state.gateway;
    let settings = gateway.app.config.current().webhooks();
    let refusal = |status, why| HttpReply::refusal(status, why).into_response();
    let body = read(body, settings.max_body_bytes).await.map_err(HttpReply::into_response)?;
    let route = Route::find(&gateway.app, &name).map_err(HttpReply::into_response)?;
    let id = signature::verify(&route.keys(), &headers, &body, Timestamp::now().as_second())
        .map_err(|why| refusal(StatusCode::UNAUTHORIZED, why))?;
    if let Some(wait) = state.rate_limit_delay(name, settings.rate_limit) {
        let retry = [(RETRY_AFTER, (wait.as_secs() + 1).to_string())];
        let refusal = refusal(StatusCode::TOO_MANY_REQUESTS, "too many deliveries in a minute");
        return Err((retry, refusal).into_response());
    }
    let app = gateway.app.clone();
    let delivery = Delivery { id, headers, body };
    let receive = move || route.receive(&app, delivery).map_err(|problem| problem.to_string());
    try_blocking(receive).await.map_err(|why| {
        gateway.log(format!("a delivery was refused: {why}"));
        refusal(StatusCode::SERVICE_UNAVAILABLE, "it could not be saved")
    })
}

async fn read(body: Body, limit: usize) -> Result<Bytes, HttpReply> {
    let mut is_over = body.size_hint().lower() > limit as u64;
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    let reading = async {
        while !is_over && let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk.ok()?);
            is_over = bytes.len() > limit;
        }
        Some(())
    };
    if timeout(READ_TIMEOUT, reading).await.ok().flatten().is_none() {
        let why = "the body did not arrive whole";
        return Err(HttpReply::refusal(StatusCode::REQUEST_TIMEOUT, why));
    }
    if is_over {
        // A sender that is cut off while it writes sees a reset, and never the answer.
        let drain = async move { while let Some(Ok(_)) = chunks.next().await {} };
        tokio::spawn(timeout(DRAIN_TIMEOUT, drain));
        let why = format!("the body is over the limit of {limit} bytes");
        return Err(HttpReply::refusal(StatusCode::PAYLOAD_TOO_LARGE, &why));
    }
    Ok(bytes.into())
}

impl RequestState {
    /// `None` if this delivery is within the rate, and then it is counted.
    fn rate_limit_delay(&self, route: String, limit: u32) -> Option<Duration> {
        let mut recent = self.recent.lock();
        let times = recent.entry(route).or_default();
        while times.pop_front_if(|at| at.elapsed() >= MINUTE).is_some() {}
        if times.len() >= limit as usize {
            return times.front().map(|oldest| MINUTE.saturating_sub(oldest.elapsed()));
        }
        times.push_back(Instant::now());
        None
    }
}

impl IntoResponse for HttpReply {
    fn into_response(self) -> Response {
        (self.0, [(CONTENT_TYPE, "application/json")], self.1.to_string()).into_response()
    }
}
