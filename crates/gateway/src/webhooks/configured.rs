//! Turns a delivery to a route of `config.yaml` into a run.

use axum::http::header::CONTENT_TYPE;
use hermes_app::App;
use hermes_automation::{Fence, with_skills};
use hermes_config::WebhookRoute;
use hermes_protocol::{NewRun, RunOrigin};
use serde_json::Value;

use super::Delivery;
use super::signature::header;
use super::template::{WHOLE_PAYLOAD, fill};

/// `None` for an event that the route does not want.
pub fn run_for(app: &App, name: &str, route: &WebhookRoute, delivery: Delivery) -> Option<NewRun> {
    let payload = payload_of(&delivery);
    let header = |name| header(&delivery.headers, name);
    // GitLab names an event twice, as `Merge Request Hook` and as `merge_request`.
    let names = match header("x-github-event") {
        Some(name) => vec![name],
        None => {
            let in_payload = ["event_type", "type", "object_kind"].map(|key| payload[key].as_str());
            header("x-gitlab-event").into_iter().chain(in_payload.into_iter().flatten()).collect()
        }
    };
    let event = names.first().copied().unwrap_or_default();
    let is_wanted = match &route.events[..] {
        // GitHub sends this when a hook is made.
        [] => header("x-github-event") != Some("ping"),
        events => events.iter().any(|it| names.contains(&it.as_str())),
    };
    if !is_wanted {
        return None;
    }
    let template = match route.prompt.as_str() {
        "" if route.deliver_only => format!("{{{WHOLE_PAYLOAD}}}"),
        "" => {
            format!("Summarize this delivery to the webhook '{name}'.\n\n{{{WHOLE_PAYLOAD}}}")
        }
        own => own.to_owned(),
    };
    let mut fence = Fence::new(&app.redactor);
    let prompt = if route.deliver_only {
        fill(&template, &payload, event, |data| fence.cut(data))
    } else {
        let filled = fill(&template, &payload, event, |data| fence.wrap(data));
        fence.explained(&with_skills(&filled, &route.skills))
    };
    Some(NewRun {
        origin: RunOrigin::Route { name: name.to_owned() },
        key: delivery.id.key.clone(),
        unsigned_id: delivery.id.unsigned.clone(),
        is_undated: delivery.id.is_undated,
        title: name.to_owned(),
        prompt,
        deliver: route.deliver.clone(),
        daily_cap: Some(route.daily_runs),
        deliver_only: route.deliver_only,
    })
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
