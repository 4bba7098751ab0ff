//! The routes of `config.yaml`.

use async_trait::async_trait;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use hermes_automation::{Fence, with_skills};
use hermes_config::WebhookRoute;
use hermes_protocol::{NewRun, RunOrigin};
use serde_json::{Value, json};

use super::template::{WHOLE_PAYLOAD, fill};
use super::{Delivery, HttpReply, Key, Route};
use crate::Gateway;

struct Configured {
    name: String,
    route: WebhookRoute,
}

pub fn route(gateway: &Gateway, name: &str) -> Option<Result<Box<dyn Route>, HttpReply>> {
    let routes = gateway.app.config.current().webhooks().routes;
    Some(match routes.into_iter().find(|(known, _)| known == name)? {
        (name, Ok(route)) => Ok(Box::new(Configured { name, route })),
        // The sender will retry, and by then the entry may have been fixed.
        (_, Err(_)) => {
            Err(HttpReply::refusal(StatusCode::SERVICE_UNAVAILABLE, "the route is not set up"))
        }
    })
}

#[async_trait]
impl Route for Configured {
    /// Senders differ in whether they decode a secret or take its text.
    fn keys(&self) -> Vec<Key> {
        let secret = self.route.secret.expose();
        let as_text = [Key::GitHub(secret.into()), Key::Standard(secret.into())];
        as_text.into_iter().chain(Key::standard(secret)).collect()
    }

    async fn receive(&self, gateway: &Gateway, delivery: Delivery) -> HttpReply {
        let Self { name, route } = self;
        let payload = payload_of(&delivery);
        let header = delivery.headers.get("x-github-event").and_then(|it| it.to_str().ok());
        let event = header.or(payload["event_type"].as_str()).or(payload["type"].as_str());
        let event = event.unwrap_or_default();
        let is_wanted = match &route.events[..] {
            // GitHub sends this when a hook is made.
            [] => header != Some("ping"),
            events => events.iter().any(|it| it == event),
        };
        if !is_wanted {
            return HttpReply(StatusCode::OK, json!({"status": "ignored"}));
        }
        let template = match route.prompt.as_str() {
            "" if route.deliver_only => format!("{{{WHOLE_PAYLOAD}}}"),
            "" => {
                format!("Summarize this delivery to the webhook '{name}'.\n\n{{{WHOLE_PAYLOAD}}}")
            }
            own => own.to_owned(),
        };
        let mut fence = Fence::new(&gateway.app.redactor);
        let prompt = if route.deliver_only {
            fill(&template, &payload, event, |data| fence.cut(data))
        } else {
            let filled = fill(&template, &payload, event, |data| fence.wrap(data));
            fence.explained(&with_skills(&filled, &route.skills))
        };
        let run = NewRun {
            origin: RunOrigin::Route { name: name.clone() },
            key: delivery.id,
            title: name.clone(),
            prompt,
            deliver: route.deliver.clone(),
            daily_cap: Some(route.daily_runs),
            deliver_only: route.deliver_only,
        };
        gateway.admit(run).await
    }
}

/// JSON, a form, or else plain text.
fn payload_of(Delivery { headers, body, .. }: &Delivery) -> Value {
    let kind = headers.get(CONTENT_TYPE).map(|it| it.as_bytes()).unwrap_or_default();
    serde_json::from_slice(body).unwrap_or_else(|_| {
        if !kind.starts_with(b"application/x-www-form-urlencoded") {
            return String::from_utf8_lossy(body).into();
        }
        let form: Value = url::form_urlencoded::parse(body).collect();
        // GitHub's default: the JSON in one field.
        form["payload"].as_str().and_then(|it| serde_json::from_str(it).ok()).unwrap_or(form)
    })
}
