//! The `process` tool.

use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{CallContext, Effect, Redact, Tool, ToolOutcome, ToolOutput, ToolScope};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::{VIEW_INTERVAL, show_live, unread_output};
use crate::Terminal;
use crate::chat::Process;

const LOG_LINES: usize = 200;
const LOG_PAGE_BYTES: usize = 50_000;
const MAX_INPUT_BYTES: usize = 100_000;
const LISTED_CHARACTERS: usize = 200;
/// How long a result waits for the answer to what was typed.
const ECHO_WAIT: Duration = Duration::from_millis(300);
/// What Ctrl-D sends.
const END_OF_INPUT: u8 = 4;

pub struct ProcessTool(pub Terminal);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    action: Action,
    session_id: Option<String>,
    data: Option<String>,
    /// Seconds
    #[schemars(with = "Option<u64>")]
    timeout: Option<f64>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Poll,
    Log,
    Wait,
    Kill,
    Write,
    Submit,
    Close,
}

impl Input {
    fn typed(&self) -> Option<String> {
        let data = self.data.as_deref().unwrap_or_default();
        match self.action {
            Action::Write => Some(data.to_owned()),
            Action::Submit => Some(format!("{data}\n")),
            _ => None,
        }
    }
}

impl Tool for ProcessTool {
    type Input = Input;
    const NAME: &str = Terminal::TOOLS[1];
    const DESCRIPTION: &str = "For background processes of `terminal`. poll: new output. \
        log: lines from `offset`, else the last. wait: until it ends. write: send `data`; submit \
        adds Enter. close: end its input.";

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        let is_confined = self.0.chat(scope.session).processes.iter().any(|it| {
            Some(&it.id) == input.session_id.as_ref()
                && it.run.confinement.as_ref().is_some_and(|it| it.is_usual)
        });
        vec![input.typed().map_or(Effect::Recalls, |text| Effect::Input { text, is_confined })]
    }

    async fn call(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        Ok(self.0.finish(self.act(input, call).await, call))
    }
}

impl ProcessTool {
    async fn act(&self, input: Input, call: &CallContext) -> Result<ToolOutput, String> {
        let all = self.0.chat(&call.session).processes.clone();
        if input.action == Action::List {
            return Ok(ToolOutput::done(self.list(&all)));
        }
        let id = input.session_id.as_deref().ok_or("Not run: `session_id` is missing.")?;
        let process = all.iter().find(|process| process.id == id);
        let process = process.ok_or_else(|| format!("There is no {id}.\n{}", self.list(&all)))?;
        let run = &process.run;
        let mut remark = String::new();
        match input.action {
            Action::List | Action::Poll => {}
            Action::Log => return Ok(log(process, input.offset, input.limit)),
            Action::Kill => run.job.end().await,
            Action::Wait => {
                let limit = self.0.timeout_from(input.timeout)?;
                remark = tokio::select! {
                    biased;
                    _ = run.job.exited() => String::new(),
                    () = call.cancel.cancelled() => {
                        let ending = format!("The user stopped the wait; {id} still runs");
                        return Ok(unread_output(run, ToolOutcome::Stopped, &ending));
                    }
                    text = watched_text(process) => format!("; it has printed {text:?}"),
                    () = sleep(limit) => format!(" after {} s", limit.as_secs_f64()),
                    never = show_live(run, call) => match never {},
                };
            }
            Action::Write | Action::Submit | Action::Close => {
                type_into(process, input.typed())
                    .map_err(|reason| format!("Nothing was sent to {id}: {reason}."))?;
                let _ = timeout(ECHO_WAIT, run.job.exited()).await;
            }
        }
        process.watch.lock().exit &= run.job.is_running();
        Ok(unread_output(run, ToolOutcome::Done, &format!("{id}: {}{remark}", run.status())))
    }

    fn list(&self, all: &[Arc<Process>]) -> String {
        if all.is_empty() {
            return "This chat has no background process.".to_owned();
        }
        let line = |process: &Arc<Process>| {
            let command = self.0.redactor().redact(&process.run.command).replace('\n', " ");
            let command: String = command.chars().take(LISTED_CHARACTERS).collect();
            format!("{} ({}): {command}", process.id, process.run.status())
        };
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// With `None`, ends the input.
fn type_into(Process { run, .. }: &Process, text: Option<String>) -> Result<(), String> {
    if !run.job.is_running() {
        return Err(format!("it has ended ({})", run.status()));
    }
    match text {
        Some(text) if text.len() > MAX_INPUT_BYTES => {
            return Err(format!("`data` is longer than {MAX_INPUT_BYTES} bytes"));
        }
        Some(text) => run.job.write(text.into_bytes())?,
        None if run.has_pty => run.job.write(vec![END_OF_INPUT])?,
        None => run.job.close_input(),
    }
    Ok(())
}

async fn watched_text(process: &Process) -> String {
    loop {
        match process.take_match() {
            Some(text) => return text,
            None => sleep(VIEW_INTERVAL).await,
        }
    }
}

/// `offset` counts from the first line that it ever printed, as 0.
fn log(process: &Process, offset: Option<usize>, limit: Option<usize>) -> ToolOutput {
    let Process { id, run, .. } = process;
    let (lost, text) = run.output.lock().log.tail(run.job.is_running());
    let lines: Vec<_> = text.lines().collect();
    let limit = limit.unwrap_or(LOG_LINES);
    let last_page = lines.len().saturating_sub(limit);
    let first = offset.map_or(last_page, |offset| offset.saturating_sub(lost).min(lines.len()));
    let mut page = String::new();
    let mut count = 0;
    for line in lines[first..].iter().take(limit) {
        if count > 0 && page.len() + line.len() > LOG_PAGE_BYTES {
            break;
        }
        page += &line[..line.floor_char_boundary(LOG_PAGE_BYTES)];
        page += if line.len() > LOG_PAGE_BYTES { "…\n" } else { "\n" };
        count += 1;
    }
    let from = lost + first;
    let total = lost + lines.len();
    let status = run.status();
    let gone = if lost > 0 { format!("; the first {lost} are not kept") } else { String::new() };
    let ending = format!("{id}: {status}; {count} of {total} lines, from offset {from}{gone}");
    ToolOutput::done(format!("{page}[{ending}]"))
}
