//! What a run's target is told.

use hermes_protocol::{Run, RunOrigin, RunState, tr};

/// The reply with which a model says that there is nothing to report.
pub const SILENT: &str = "[SILENT]";

/// `None` if nothing is to be sent. A silent reply hides no problem.
pub fn text_for_target(run: &Run) -> Option<String> {
    let Run { title, reply, .. } = run;
    let text = match &run.state {
        RunState::Failed { problem } => with_way_out(
            tr!("\"{title}\" failed: {cause}", title, cause = problem.translated().0),
            run,
        ),
        RunState::CutShort => with_way_out(
            tr!(
                "\"{title}\" was cut short when the gateway ended. Its last call may have had effects.",
                title
            ),
            run,
        ),
        RunState::Capped { limit } if matches!(run.origin, RunOrigin::Subscription { .. }) => tr!(
            "\"{title}\" has reached its daily cap of {limit} runs. Further events wait until midnight.",
            title,
            limit
        ),
        RunState::Capped { limit } => tr!(
            "\"{title}\" has reached its daily cap of {limit} runs. More are refused until midnight.",
            title,
            limit
        ),
        RunState::Done if is_silent(run) => return None,
        _ if reply.is_empty() || is_silent(run) => {
            tr!("\"{title}\" ended with nothing to say.", title)
        }
        _ => reply.clone(),
    };
    let Run { denied_calls, failed_calls, servers_down, .. } = run;
    let parts = [
        Some(text),
        (*denied_calls > 0).then(|| {
            tr!(
                "Tool calls denied, with nobody there to approve them: {denied_calls}",
                denied_calls
            )
        }),
        (*failed_calls > 0).then(|| tr!("Tool calls that failed: {failed_calls}", failed_calls)),
        (!servers_down.is_empty())
            .then(|| tr!("Servers that were down: {names}", names = servers_down.join(", "))),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join("\n\n"))
}

fn with_way_out(failure: String, run: &Run) -> String {
    if run.state.is_final_failure() {
        return failure;
    }
    let step = tr!(
        "To go on, choose Run again in the inbox, or run `hermes gateway retry {id}`.",
        id = run.id
    );
    format!("{failure}\n\n{step}")
}

/// The mark counts at the start of the model's reply, or as its last line. Inside a sentence, or in
/// a sender's own text, it is only a word.
fn is_silent(Run { reply, session, .. }: &Run) -> bool {
    let reply = reply.to_uppercase();
    let is_markup = |letter: char| letter.is_whitespace() || "*_`".contains(letter);
    let reply = reply.trim_matches(is_markup);
    let last_line = reply.lines().next_back().unwrap_or_default().trim_matches(is_markup);
    session.is_some() && (reply.starts_with(SILENT) || last_line == SILENT)
}
