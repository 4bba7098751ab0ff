//! The listener for `/webhooks/<name>`. It follows the config, and moves only when its address does.

mod configured;
mod connections;
mod drops;
mod requests;
mod routes;
mod signature;
mod template;

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use hermes_protocol::{DropReason, EnqueueResult, Problem, ServiceState};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use self::drops::DropCounter;
use self::signature::DeliveryId;
use crate::Gateway;

const SERVICE: &str = "webhook";
const BIND_RETRY_DELAY: Duration = Duration::from_secs(5);
/// How long requests in progress may take to finish once the listener closes.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// A request that has passed the checks of its size and its signature.
pub struct Delivery {
    pub id: DeliveryId,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct HttpReply {
    pub status: StatusCode,
    pub body: Value,
    /// Why the delivery started no run.
    pub dropped: Option<DropReason>,
}

impl HttpReply {
    pub fn ok(body: Value) -> Self {
        Self { status: StatusCode::OK, body, dropped: None }
    }

    /// A refusal in words of its own.
    pub fn refusal(reason: DropReason, why: &str) -> Self {
        Self { body: json!({"error": why}), ..reason.into() }
    }
}

impl From<DropReason> for HttpReply {
    fn from(reason: DropReason) -> Self {
        let status = match reason {
            DropReason::Unwanted | DropReason::Duplicate => StatusCode::OK,
            DropReason::BadSignature | DropReason::Stale => StatusCode::UNAUTHORIZED,
            DropReason::UnknownRoute => StatusCode::NOT_FOUND,
            DropReason::Incomplete => StatusCode::REQUEST_TIMEOUT,
            DropReason::Replay => StatusCode::CONFLICT,
            // In the MCP Events draft, 410 means that the delivery must not be retried.
            DropReason::InvalidEvent => StatusCode::GONE,
            DropReason::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            DropReason::DailyCap | DropReason::QueueFull => StatusCode::TOO_MANY_REQUESTS,
            // The sender will retry, and by then the cause may have been mended.
            DropReason::RouteBroken | DropReason::NotSaved => StatusCode::SERVICE_UNAVAILABLE,
        };
        let body = match reason {
            DropReason::Unwanted => json!({"status": "ignored"}),
            DropReason::Duplicate => json!({"status": "duplicate"}),
            _ => json!({"error": reason.to_string()}),
        };
        Self { status, body, dropped: Some(reason) }
    }
}

impl From<EnqueueResult> for HttpReply {
    fn from(result: EnqueueResult) -> Self {
        match result {
            EnqueueResult::Queued => {
                Self { status: StatusCode::ACCEPTED, ..Self::ok(json!({"status": "accepted"})) }
            }
            EnqueueResult::Dropped(reason) => reason.into(),
        }
    }
}

type Address = (String, u16);
type Wanted = Result<Option<Address>, Problem>;

pub async fn serve(gateway: Gateway) {
    let drops = Arc::new(DropCounter::default());
    tokio::select! {
        () = follow_address(&gateway, &drops) => drops.save(&gateway),
        () = drops.keep_saving(&gateway) => {}
    }
}

async fn follow_address(gateway: &Gateway, drops: &Arc<DropCounter>) {
    while !gateway.stop.is_cancelled() {
        let address = wanted(gateway);
        let address_changed = async {
            let changed = gateway.until_changed(&address, || wanted(gateway));
            gateway.stop.run_until_cancelled(changed).await;
        };
        match bind(&address).await {
            Ok(Some((listener, detail))) => {
                gateway.report(SERVICE, Some(ServiceState::Up { detail }));
                listen(gateway, drops, listener, address_changed).await;
            }
            closed => {
                gateway.report_failure(SERVICE, closed.err());
                let _ = tokio::time::timeout(BIND_RETRY_DELAY, address_changed).await;
            }
        }
    }
}

fn wanted(gateway: &Gateway) -> Wanted {
    let settings = gateway.app.config.current().webhooks();
    settings.problem.map_or(Ok(settings.enabled.then_some((settings.host, settings.port))), Err)
}

async fn bind(wanted: &Wanted) -> Result<Option<(TcpListener, String)>, Problem> {
    let Some((host, port)) = wanted.clone()? else { return Ok(None) };
    let failed = |error: std::io::Error| Problem::ListenFailed {
        address: format!("{host}:{port}"),
        detail: error.to_string(),
    };
    let listener = TcpListener::bind((host.as_str(), port)).await.map_err(failed)?;
    let url = format!("http://{}", listener.local_addr().map_err(failed)?);
    Ok(Some((listener, url)))
}

async fn listen(
    gateway: &Gateway,
    drops: &Arc<DropCounter>,
    listener: TcpListener,
    until: impl Future<Output = ()>,
) {
    let closing = gateway.stop.child_token();
    let router = requests::router(gateway.clone(), drops.clone());
    let server = connections::serve(listener, router, drops, closing.clone());
    let overdue = async {
        until.await;
        closing.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        () = server => {}
        () = overdue => {}
    }
}
