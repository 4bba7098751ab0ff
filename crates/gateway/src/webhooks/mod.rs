//! The listener for `/webhooks/<name>`. It follows the config, and moves only when its address does.

mod configured;
mod connections;
mod intake;
mod signature;
mod template;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode};
use hermes_protocol::{Admission, NewRun, Problem, ServiceState};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

pub use self::signature::Key;
use crate::Gateway;

const SERVICE: &str = "webhook";
const RETRY: Duration = Duration::from_secs(5);
/// For the deliveries that are being answered when the listener closes.
const GRACE: Duration = Duration::from_secs(2);

/// It is handed only what has passed the checks of size, signature and rate.
#[async_trait]
pub trait Route: Send + Sync {
    /// A signature by any of them will do.
    fn keys(&self) -> Vec<Key>;

    async fn receive(&self, gateway: &Gateway, delivery: Delivery) -> Answer;
}

pub struct Delivery {
    pub id: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Answer(pub StatusCode, pub Value);

impl Answer {
    pub fn refusal(status: StatusCode, why: &str) -> Self {
        Self(status, json!({"error": why}))
    }
}

/// An error is the answer for a route that cannot take anything just now.
fn find_route(gateway: &Gateway, name: &str) -> Option<Result<Box<dyn Route>, Answer>> {
    configured::route(gateway, name).or_else(|| crate::events::route(gateway, name))
}

impl Gateway {
    /// The answer comes only once the run is on disk.
    pub async fn admit(&self, run: NewRun) -> Answer {
        let app = self.app.clone();
        match tokio::task::spawn_blocking(move || app.queue_run(run)).await {
            Ok(Ok(admission)) => admission.into(),
            unsaved => self.unsaved(unsaved.ok().and_then(Result::err)),
        }
    }

    pub fn unsaved(&self, problem: Option<Problem>) -> Answer {
        if let Some(problem) = problem {
            self.log(format!("a delivery was refused: {problem}"));
        }
        Answer::refusal(StatusCode::SERVICE_UNAVAILABLE, "it could not be saved")
    }
}

impl From<Admission> for Answer {
    fn from(admission: Admission) -> Self {
        match admission {
            Admission::Queued => Self(StatusCode::ACCEPTED, json!({"status": "accepted"})),
            Admission::Repeated => Self(StatusCode::OK, json!({"status": "duplicate"})),
            Admission::CapReached => {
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
        let moved = until_moved(&gateway, &wanted, &mut changes);
        match bind(&wanted).await {
            Ok(Some((listener, detail))) => {
                gateway.report(SERVICE, Some(ServiceState::Up { detail }));
                listen(&gateway, listener, moved).await;
            }
            closed => {
                gateway.report_failure(SERVICE, closed.err());
                let _ = tokio::time::timeout(RETRY, moved).await;
            }
        }
    }
}

fn wanted(gateway: &Gateway) -> Wanted {
    let settings = gateway.app.config().webhooks();
    settings.problem.map_or(Ok(settings.enabled.then_some((settings.host, settings.port))), Err)
}

async fn until_moved(gateway: &Gateway, now: &Wanted, changes: &mut watch::Receiver<()>) {
    let moved = async { while changes.changed().await.is_ok() && wanted(gateway) == *now {} };
    gateway.stop.run_until_cancelled(moved).await;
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
    let router = intake::router(Arc::new(intake::Intake::new(gateway.clone())));
    let server = connections::serve(listener, router, closing.clone());
    let overdue = async {
        until.await;
        closing.cancel();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = server => {}
        () = overdue => {}
    }
}
