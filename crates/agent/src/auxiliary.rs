//! Two small jobs for a model beside the turns: judging a goal, and naming a chat.

use hermes_protocol::{GoalVerdict, Message, Problem, Role};
use serde_json::Value;

use crate::chat::{AuxiliaryRequest, Chat};
use crate::context::as_plain_text;
use crate::size::head_and_tail;

const WORK_BYTES: usize = 6000;
const EXCHANGE_BYTES: usize = 2000;
const REASON_CHARACTERS: usize = 500;

const JUDGE: &str = "You judge whether an assistant has met the user's goal. Go by what its work \
    shows, not by what it promises. Reply with JSON alone: {\"verdict\": \"met\", \"not_yet\" or \
    \"needs_user\", \"reason\": one sentence, in the goal's language, on what is done or missing}. \
    Say needs_user when it cannot go on without the user's answer or approval.";
const NAMER: &str = "You name a conversation. Reply with its title alone: three to six words in the \
    user's language, with no quotes and no full stop.";

/// `messages` ends with the turn to judge.
pub async fn judge_goal(
    chat: &dyn Chat,
    goal: &str,
    messages: &[Message],
) -> Result<(GoalVerdict, String), Problem> {
    let turn = messages.iter().rposition(|it| it.role() == Role::User).unwrap_or(0);
    let work = as_plain_text(&Vec::from_iter(&messages[turn..]));
    let work = &work[work.ceil_char_boundary(work.len().saturating_sub(WORK_BYTES))..];
    let prompt = format!(
        "<goal>\n{}\n</goal>\n\n<latest_work>\n{work}\n</latest_work>",
        head_and_tail(goal, WORK_BYTES)
    );
    let reply =
        chat.ask_auxiliary(AuxiliaryRequest { task: "goal_judge", system: JUDGE, prompt }).await;
    let detail =
        reply.as_ref().map_or_else(Problem::to_string, |_| "the model gave no verdict".into());
    reply.ok().and_then(|reply| verdict_in(&reply)).ok_or(Problem::GoalUnjudged { detail })
}

/// Models put their JSON in fences, or after a sentence.
fn verdict_in(reply: &str) -> Option<(GoalVerdict, String)> {
    let object = reply.get(reply.find('{')?..=reply.rfind('}')?)?;
    let object: Value = serde_json::from_str(object).ok()?;
    let verdict = match object["verdict"].as_str()?.to_lowercase().replace([' ', '-'], "_").as_str()
    {
        "met" => GoalVerdict::Met,
        "not_yet" | "not_met" => GoalVerdict::NotYet,
        "needs_user" => GoalVerdict::NeedsUser,
        _ => return None,
    };
    Some((
        verdict,
        object["reason"].as_str().unwrap_or_default().chars().take(REASON_CHARACTERS).collect(),
    ))
}

pub async fn title_for(chat: &dyn Chat, messages: &[Message]) -> Option<String> {
    let said: Vec<&Message> = messages.iter().filter(|it| it.role() != Role::Tool).collect();
    let prompt = head_and_tail(&as_plain_text(&said), EXCHANGE_BYTES);
    let reply = chat
        .ask_auxiliary(AuxiliaryRequest { task: "title_generation", system: NAMER, prompt })
        .await
        .ok()?;
    let line = reply.lines().next()?.trim_start_matches("Title:");
    let title = line.trim_matches(|it: char| it.is_whitespace() || "\"'“”「」*#`.。".contains(it));
    // A long reply means that a small model has answered the message instead of naming it.
    (!title.is_empty() && title.chars().count() <= 80).then(|| title.to_owned())
}
