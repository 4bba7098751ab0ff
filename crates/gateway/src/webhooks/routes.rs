//! What can be at `/webhooks/<name>`: a route of `config.yaml`, or a subscription to MCP Events.

use hermes_app::App;
use hermes_automation::{Receipt, Runs, Subscriptions};
use hermes_config::WebhookRoute;
use hermes_protocol::{DropReason, Problem, Secret};
use serde_json::json;

use super::signature::Key;
use super::{Delivery, HttpReply, configured};

pub enum Route {
    Configured { name: String, route: WebhookRoute },
    Subscription { id: String, secret: Secret },
}

impl Route {
    pub fn find(app: &App, name: &str) -> Result<Self, DropReason> {
        match app.config.current().webhooks().routes.into_iter().find(|(known, _)| known == name) {
            Some((name, Ok(route))) => Ok(Self::Configured { name, route }),
            Some((_, Err(_))) => Err(DropReason::RouteBroken),
            None => match Subscriptions::new(app).at_route(name) {
                Some((id, secret)) => Ok(Self::Subscription { id, secret }),
                None => Err(DropReason::UnknownRoute),
            },
        }
    }

    /// Any of them will do. GitHub's comes last, since it alone vouches for no id.
    pub fn keys(&self) -> Vec<Key> {
        match self {
            // Senders differ in whether they decode a secret or take its text.
            Self::Configured { route, .. } => {
                let secret = route.secret.expose();
                let as_text = [Key::Token(secret.into()), Key::Standard(secret.into())];
                let github = Key::GitHub(secret.into());
                as_text.into_iter().chain(Key::standard(secret)).chain([github]).collect()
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
                    None => DropReason::Unwanted.into(),
                }
            }
            Self::Subscription { id, .. } => {
                match Subscriptions::new(app).receive_event(id, &delivery.body)? {
                    Receipt::Challenge(it) => HttpReply::ok(json!({"challenge": it})),
                    Receipt::Noted => HttpReply::ok(json!({"status": "noted"})),
                    Receipt::Event(result) => result.into(),
                    Receipt::Refused(why) => HttpReply::refusal(DropReason::InvalidEvent, why),
                }
            }
        })
    }
}
