//! The tools that send to chat apps, and those that answer the approvals of a client's own turns.

use hermes_app::App;
use hermes_config::keys::settings as key;
use hermes_protocol::{Answer, Ask, Question, Redact, SessionId};
use serde_json::{Value, json};

use crate::client::{ToolError, ToolReply};
use crate::tools::Arguments;

pub fn channels(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let wanted = given.text("platform")?;
    let mut rows = Vec::new();
    for (address, kind) in app.chat_apps.configured_chats() {
        let platform = address.platform.key();
        let target = address.to_string();
        if wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(platform)) {
            let name = address.chat;
            rows.push(
                json!({"target": target, "platform": platform, "name": name, "chat_type": kind}),
            );
        }
    }
    Ok(json!({"count": rows.len(), "channels": rows}).into())
}

pub async fn send(app: &App, given: &Arguments<'_>) -> Result<ToolReply, ToolError> {
    let target = given.required("target")?;
    let message = given.required("message")?;
    app.chat_apps.send_to_configured(&target, &message).await?;
    Ok(json!({"success": true, "target": target}).into())
}

pub fn open_approvals(app: &App) -> ToolReply {
    let open = app.approvals.open_asks();
    let rows: Vec<Value> = open.iter().filter_map(|(id, ask)| approval(app, id, ask)).collect();
    json!({"count": rows.len(), "approvals": rows}).into()
}

pub fn approval(app: &App, session: &SessionId, ask: &Ask) -> Option<Value> {
    let Question::Approval { tool, arguments, reason, quote, .. } = &ask.question else {
        return None;
    };
    Some(json!({
        "id": ask.id.to_string(),
        "session_key": session,
        "server": (!tool.is_built_in()).then_some(&tool.server),
        "tool": tool.name,
        "arguments": app.redactor.redact(arguments),
        "reason": reason,
        "cost": quote.as_ref().map(|quote| hermes_wording::prices::sentences(quote).join(" ")),
    }))
}

/// The client's model makes the call, so it may approve only if `client_may_answer` is set.
pub fn may_allow(app: &App, question: &Question) -> bool {
    matches!(question, Question::Approval { reason, .. } if reason.can_be_waived())
        && app.config.current().get(key::CLIENT_MAY_ANSWER)
}

pub fn respond(app: &App, given: &Arguments) -> Result<ToolReply, ToolError> {
    let id = given.required("id")?;
    let decision = given.required("decision")?;
    let refused = |why: &str| Err(ToolError(why.to_owned()));
    let mut open = app.approvals.open_asks().into_iter().map(|(_, ask)| ask);
    let Some(ask) = open.find(|it| it.id.to_string() == id && it.question.is_approval()) else {
        return refused("No approval with this id is open. `permissions_list_open` lists them.");
    };
    let answer = match decision.as_str() {
        "deny" => Answer::NO,
        "allow-once" if may_allow(app, &ask.question) => Answer::AllowOnce,
        "allow-once" => return refused("Only the user may allow this call. You may deny it."),
        "allow-always" => return refused("No MCP client may give a yes that lasts."),
        _ => return refused("`decision` must be allow-once or deny."),
    };
    app.approvals.answer(ask.id, answer)?;
    Ok(json!({"resolved": true, "approval_id": id, "decision": decision}).into())
}
