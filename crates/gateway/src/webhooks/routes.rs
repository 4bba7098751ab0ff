//! What can be at `/webhooks/<name>`: a route of `config.yaml`, or a subscription to MCP Events.

use axum::http::StatusCode;
use hermes_app::App;
use hermes_automation::{Receipt, Runs, Subscriptions};
use hermes_config::WebhookRoute;
use hermes_protocol::{Problem, Secret};
use serde_json::json;

use super::signature::Key;
use super::{Delivery, HttpReply, configured};

pub enum Route {
    Configured { name: String, route: WebhookRoute },
    Subscription { id: String, secret: Secret },
}

impl Route {
    pub fn find(app: &App, name: &str) -> Result<Self, HttpReply> {
        match app.config.current().webhooks().routes.into_iter().find(|(known, _)| known == name) {
            Some((name, Ok(route))) => Ok(Self::Configured { name, route }),
            // The sender will retry, and by then the entry may have been fixed.
            Some((_, Err(_))) => {
                Err(HttpReply::refusal(StatusCode::SERVICE_UNAVAILABLE, "the route is not set up"))
            }
            None => match Subscriptions::new(app).at_route(name) {
                Some((id, secret)) => Ok(Self::Subscription { id, secret }),
                None => Err(HttpReply::refusal(StatusCode::NOT_FOUND, "there is no such route")),
            },
        }
    }

    /// A signature by any of them will do.
    pub fn keys(&self) -> Vec<Key> {
        match self {
            // Senders differ in whether they decode a secret or take its text.
            Self::Configured { route, .. } => {
                let secret = route.secret.expose();
                let as_text = [Key::GitHub(secret.into()), Key::Standard(secret.into())];
                as_text.into_iter().chain(Key::standard(secret)).collect()
            }
            Self::Subscription { secret, .. } => Vec::from_iter(Key::standard(secret.expose())),
        }
    }

    /// Blocks until the run is on disk.
    pub fn receive(&self, app: &App, delivery: Delivery) -> Result<HttpReply, Problem> {
        Ok(match self {
            Self::Configured { name, route } => {
                match configured::run_for(app, name, route, delivery) {
                    Some(run) => Runs::new(app).queue(run)?.into(),
                    None => HttpReply(StatusCode::OK, json!({"status": "ignored"})),
                }
            }
            Self::Subscription { id, .. } => {
                match Subscriptions::new(app).receive_event(id, &delivery.body)? {
                    Receipt::Challenge(it) => HttpReply(StatusCode::OK, json!({"challenge": it})),
                    Receipt::Noted => HttpReply(StatusCode::OK, json!({"status": "noted"})),
                    Receipt::Event(result) => result.into(),
                    // In the MCP Events draft, 410 means that the delivery must not be retried.
                    Receipt::Refused(why) => HttpReply::refusal(StatusCode::GONE, why),
                }
            }
        })
    }
}
