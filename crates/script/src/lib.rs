//! Runs a model's JavaScript in QuickJS, on a thread that lasts as long as the script. The script has
//! no files, network, timers or modules. It hands its calls to whoever holds the [`Script`].

mod engine;
mod memory;
mod state;

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, timeout_at};

use crate::state::State;

const MAX_MEMORY_BYTES: usize = 256 << 20;
const MAX_OUTPUT_BYTES: usize = 50_000;
/// For all calls together, since each one's arguments are saved with the chat.
const MAX_ARGUMENT_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How long its own code may run. Waiting for a call does not count.
    pub time: Duration,
    pub calls: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// Counts from 1.
    pub number: u32,
    pub name: String,
    /// JSON text.
    pub arguments: String,
}

#[derive(Debug, PartialEq)]
pub enum Step {
    /// It can do no more until a call is answered. These are the calls since the last step.
    Waiting(Vec<Call>),
    Ended(Result<(), Failure>),
}

/// Why a script has not run to its end, in words for the model.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("The script failed: {0}")]
    Threw(String),
    #[error(
        "The script was stopped: its own code ran for more than {} s (code_execution.timeout). \
         Look for a loop that never ends.",
        .0.as_secs_f64()
    )]
    Time(Duration),
    #[error(
        "The script was stopped: it needed more than {} MiB of memory. Keep less data at once.",
        MAX_MEMORY_BYTES >> 20
    )]
    Memory,
    #[error(
        "The script was stopped: it tried to make more than {0} calls \
         (code_execution.max_tool_calls). Look for a loop that never ends, or split the work."
    )]
    Calls(u32),
    #[error(
        "The script was stopped: the arguments of its calls came to more than {} MiB. Send less, \
         or split the work.",
        MAX_ARGUMENT_BYTES >> 20
    )]
    Arguments,
    #[error(
        "The script was stopped: it printed and returned more than {MAX_OUTPUT_BYTES} bytes. \
         Filter or total the data in the script."
    )]
    Output,
    #[error("The script was stopped: it awaits a promise that nothing will ever settle.")]
    NeverSettles,
    #[error("The script could not run: {0}.")]
    Engine(String),
}

struct Answer {
    number: u32,
    is_error: bool,
    text: String,
}

/// A running script. Dropping it stops the script.
pub struct Script {
    state: Arc<State>,
    steps: UnboundedReceiver<(Step, Duration)>,
    answers: mpsc::Sender<Answer>,
    /// The script takes one answer in each step.
    backlog: VecDeque<Answer>,
    time_left: Duration,
    /// Set while the script's code runs.
    deadline: Option<Instant>,
}

impl Script {
    /// `code` is the body of an async function. `tools` are the names that `Object.keys(tools)` lists.
    pub fn start(code: String, tools: Vec<String>, limits: Limits) -> Self {
        let (step_sender, steps) = unbounded_channel();
        let (answers, answer_receiver) = mpsc::channel();
        let state = Arc::new(State::new(limits, step_sender));
        engine::spawn(code, tools, state.clone(), answer_receiver);
        let deadline = Some(Instant::now() + limits.time);
        Self { state, steps, answers, backlog: VecDeque::new(), time_left: limits.time, deadline }
    }

    /// One step follows the start, and one each answer. This may be dropped and called again.
    ///
    /// The clock is watched here and not in the engine, which cannot interrupt all of its own functions.
    pub async fn next(&mut self) -> Step {
        let deadline = match self.deadline {
            Some(deadline) => deadline,
            None => {
                let Some(answer) = self.backlog.pop_front() else {
                    return std::future::pending().await;
                };
                // If the thread has ended, its last step is on the way.
                self.answers.send(answer).ok();
                *self.deadline.insert(Instant::now() + self.time_left)
            }
        };
        let Ok(Some((step, spent))) = timeout_at(deadline, self.steps.recv()).await else {
            return Step::Ended(self.state.end(Err(Failure::Time(self.state.limits.time))));
        };
        self.deadline = None;
        self.time_left = self.time_left.saturating_sub(spent);
        step
    }

    /// Settles a call's promise. A text that is a JSON object or array arrives parsed.
    pub fn answer(&mut self, number: u32, result: Result<String, String>) {
        let is_error = result.is_err();
        let (Ok(mut text) | Err(mut text)) = result;
        let waiting: usize = self.backlog.iter().map(|it| it.text.len()).sum();
        if waiting + text.len() > MAX_MEMORY_BYTES {
            self.state.stop(Failure::Memory);
            text = String::new();
        }
        self.backlog.push_back(Answer { number, is_error, text });
    }

    pub fn stop(&self) {
        self.state.stop(Failure::Engine("it was stopped from outside".to_owned()));
    }

    /// What it has printed so far, and then what it has returned.
    pub fn output(&self) -> String {
        self.state.output()
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.stop();
    }
}
