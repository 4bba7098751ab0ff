//! The listener for `/webhooks/<name>`. It follows the config, and moves only when its address does.

mod configured;
mod connections;
mod requests;
mod signature;
mod template;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use hermes_automation::Runs;
use hermes_protocol::{EnqueueResult, NewRun, Problem, ServiceState};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

pub use self::signature::Key;
use crate::Gateway;

const SERVICE: &str = "webhook";
const BIND_RETRY_DELAY: Duration = Duration::from_secs(5);
/// How long requests in progress may take to finish once the listener closes.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// A receiver of deliveries. It gets only those that have passed the size, signature and rate
/// checks.
#[async_trait]
pub trait Route: Send + Sync {
    /// A signature by any of them will do.
    fn keys(&self) -> Vec<Key>;

    async fn receive(&self, gateway: &Gateway, delivery: Delivery) -> HttpReply;
}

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

/// An error is the answer for a route that cannot take anything just now.
fn find_route(gateway: &Gateway, name: &str) -> Option<Result<Box<dyn Route>, HttpReply>> {
    configured::route(gateway, name).or_else(|| crate::events::route(gateway, name))
}

impl Gateway {
    /// The answer comes only once the run is on disk.
    pub async fn admit(&self, run: NewRun) -> HttpReply {
        let app = self.app.clone();
        match tokio::task::spawn_blocking(move || Runs::new(&app).queue(run)).await {
            Ok(Ok(admission)) => admission.into(),
            failed => self.save_failed(failed.ok().and_then(Result::err)),
        }
    }

    pub fn save_failed(&self, problem: Option<Problem>) -> HttpReply {
        if let Some(problem) = problem {
            self.log(format!("a delivery was refused: {problem}"));
        }
        HttpReply::refusal(StatusCode::SERVICE_UNAVAILABLE, "it could not be saved")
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
    let mut changes = gateway.config_changes();
    while !gateway.stop.is_cancelled() {
        let wanted = wanted(&gateway);
        let address_changed = until_address_changes(&gateway, &wanted, &mut changes);
        match bind(&wanted).await {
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

async fn until_address_changes(gateway: &Gateway, now: &Wanted, changes: &mut watch::Receiver<()>) {
    let address_changed =
        async { while changes.changed().await.is_ok() && wanted(gateway) == *now {} };
    gateway.stop.run_until_cancelled(address_changed).await;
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
    let router = requests::router(Arc::new(requests::RequestState::new(gateway.clone())));
    let server = connections::serve(listener, router, closing.clone());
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
