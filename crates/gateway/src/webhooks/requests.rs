//! The checks that each request passes before a route sees it: its route, size and signature.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use futures::StreamExt;
use hermes_protocol::{DropReason, try_blocking};
use jiff::Timestamp;
use serde_json::json;
use tokio::time::timeout;

use super::connections::{Progress, Stage};
use super::drops::DropCounter;
use super::routes::Route;
use super::{Delivery, HttpReply, signature};
use crate::Gateway;

const READ_TIMEOUT: Duration = Duration::from_secs(30);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

pub fn router(gateway: Gateway, drops: Arc<DropCounter>) -> Router {
    Router::new()
        .route("/webhooks/{name}", post(handle_delivery))
        .route("/health", get(async || HttpReply::ok(json!({"status": "ok"}))))
        .with_state((gateway, drops))
}

async fn handle_delivery(
    State((gateway, drops)): State<(Gateway, Arc<DropCounter>)>,
    Extension(progress): Extension<Progress>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> HttpReply {
    progress.enter(Stage::Receiving(Instant::now()));
    let reply = match Route::find(&gateway.app, &name) {
        Ok(route) => {
            let reply = receive(&gateway, route, headers, body, &progress).await;
            progress.enter(Stage::Receiving(Instant::now()));
            reply.unwrap_or_else(|refusal| refusal)
        }
        Err(reason) => {
            drain(body.into_data_stream());
            progress.enter(Stage::Refused);
            reason.into()
        }
    };
    match reply.dropped {
        Some(reason @ DropReason::UnknownRoute) => drops.add("", reason),
        Some(reason) => drops.add(&name, reason),
        None => {}
    }
    reply
}

async fn receive(
    gateway: &Gateway,
    route: Route,
    headers: HeaderMap,
    body: Body,
    progress: &Progress,
) -> Result<HttpReply, HttpReply> {
    let body = read(body, gateway.app.config.current().webhooks().max_body_bytes).await?;
    let id = signature::verify(&route.keys(), &headers, &body, Timestamp::now().as_second())?;
    progress.enter(Stage::Saving);
    let app = gateway.app.clone();
    let delivery = Delivery { id, headers, body };
    let receive = move || route.receive(&app, delivery).map_err(|problem| problem.to_string());
    try_blocking(receive).await.map_err(|why| {
        gateway.log(format!("a delivery was refused: {why}"));
        DropReason::NotSaved.into()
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
    timeout(READ_TIMEOUT, reading).await.ok().flatten().ok_or(DropReason::Incomplete)?;
    if is_over {
        drain(chunks);
        let why = format!("the body is over the limit of {limit} bytes");
        return Err(HttpReply::refusal(DropReason::TooLarge, &why));
    }
    Ok(bytes.into())
}

/// A sender that is cut off while it writes sees a reset, and never the answer.
fn drain(mut chunks: BodyDataStream) {
    tokio::spawn(timeout(
        DRAIN_TIMEOUT,
        async move { while let Some(Ok(_)) = chunks.next().await {} },
    ));
}

impl IntoResponse for HttpReply {
    fn into_response(self) -> Response {
        (self.status, [(CONTENT_TYPE, "application/json")], self.body.to_string()).into_response()
    }
}
