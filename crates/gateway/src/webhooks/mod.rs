//! The listener for `/webhooks/<name>`. It follows the config, and moves only when its address does.

mod configured;
mod connections;
mod requests;
mod routes;
mod signature;
mod template;

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use hermes_protocol::{EnqueueResult, Problem, ServiceState};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::Gateway;

const SERVICE: &str = "webhook";
const BIND_RETRY_DELAY: Duration = Duration::from_secs(5);
/// How long requests in progress may take to finish once the listener closes.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// A request that has passed the size, signature and rate checks.
pub struct Delivery {
    pub id: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct HttpReply(pub StatusCode, pub Value);

impl HttpReply {
    pub fn refusal(status: StatusCode, why: &str) -> Self {
        Self(status, json!({"error": why}))
    }
}

impl From<EnqueueResult> for HttpReply {
    fn from(admission: EnqueueResult) -> Self {
        match admission {
            EnqueueResult::Queued => Self(StatusCode::ACCEPTED, json!({"status": "accepted"})),
            EnqueueResult::Repeated => Self(StatusCode::OK, json!({"status": "duplicate"})),
            EnqueueResult::CapReached => {
                Self::refusal(StatusCode::TOO_MANY_REQUESTS, "the daily cap on runs is reached")
            }
        }
    }
}

type Address = (String, u16);
type Wanted = Result<Option<Address>, Problem>;

pub async fn serve(gateway: Gateway) {
    while !gateway.stop.is_cancelled() {
        let address = wanted(&gateway);
        let address_changed = async {
            let changed = gateway.until_changed(&address, || wanted(&gateway));
            gateway.stop.run_until_cancelled(changed).await;
        };
        match bind(&address).await {
            Ok(Some((listener, detail))) => {
                gateway.report(SERVICE, Some(ServiceState::Up { detail }));
                listen(&gateway, listener, address_changed).await;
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

async fn listen(gateway: &Gateway, listener: TcpListener, until: impl Future<Output = ()>) {
    let closing = gateway.stop.child_token();
    let server = connections::serve(listener, requests::router(gateway.clone()), closing.clone());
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
