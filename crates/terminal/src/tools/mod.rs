//! The `terminal` and `process` tools.

mod process;
mod shell_state;
mod terminal;
mod terminal_input;

use std::time::Duration;

use hermes_protocol::{CallContext, ToolOutcome, ToolOutput};

pub use process::ProcessTool;
pub use terminal::TerminalTool;

use crate::run::Run;
use crate::{Terminal, confined};

const VIEW_INTERVAL: Duration = Duration::from_millis(200);
const MAX_TIMEOUT: Duration = Duration::from_secs(3600);

impl Terminal {
    fn timeout_from(&self, seconds: Option<f64>) -> Result<Duration, String> {
        let Some(seconds) = seconds else { return Ok(self.settings.timeout) };
        let max_timeout = MAX_TIMEOUT.max(self.settings.timeout);
        let limit = Duration::try_from_secs_f64(seconds).ok();
        limit.filter(|limit| !limit.is_zero() && *limit <= max_timeout).ok_or_else(|| {
            let max_seconds = max_timeout.as_secs();
            format!("Not run: `timeout` is in seconds, above 0 and up to {max_seconds}.")
        })
    }

    /// Adds what has happened in the chat's terminal since the last result.
    fn finish(&self, result: Result<ToolOutput, String>, call: &CallContext) -> ToolOutput {
        let mut output = result.unwrap_or_else(ToolOutput::failed);
        for notice in self.chat(&call.session).take_notices() {
            output.text += &format!("\n[{notice}]");
        }
        output
    }
}

/// Shows the output as it comes, for as long as it is polled.
async fn show_live(run: &Run, call: &CallContext) -> std::convert::Infallible {
    let mut printed = run.printed.clone();
    loop {
        printed.mark_unchanged();
        call.caller.show(run.view());
        tokio::time::sleep(VIEW_INTERVAL).await;
        if printed.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

/// The output that the model has not seen yet, followed by `ending` in brackets.
fn unread_output(run: &Run, outcome: ToolOutcome, ending: &str) -> ToolOutput {
    let mut text = run.output.lock().unread.take(run.job.is_running());
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    let has_failed = run.exit_code().is_some_and(|code| code > 0);
    let hint =
        run.confinement.as_ref().and_then(|it| confined::hint(it, &run.command, &text, has_failed));
    let hint = hint.map(|it| format!("\n[{it}]")).unwrap_or_default();
    ToolOutput::text(outcome, format!("{text}[{ending}]{hint}")).with_view(run.view())
}
