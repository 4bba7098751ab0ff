//! What a script has done so far, and whether it is over. Its thread and its holder share this.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;

use crate::{Call, Failure, Limits, MAX_ARGUMENT_BYTES, MAX_OUTPUT_BYTES, Step};

/// What is kept of an output that is too long: enough to see what went wrong.
const OVERFLOW_HEAD_BYTES: usize = 2000;

pub struct State {
    pub limits: Limits,
    /// Each step with the time that it took.
    steps: UnboundedSender<(Step, Duration)>,
    /// Nothing that the script does counts once this is set, so catching a stop gains it nothing.
    ending: OnceLock<Result<(), Failure>>,
    output: Mutex<String>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    /// Those since the last step.
    new: Vec<Call>,
    count: u32,
    argument_bytes: usize,
}

impl State {
    pub fn new(limits: Limits, steps: UnboundedSender<(Step, Duration)>) -> Self {
        let (ending, output, calls) = Default::default();
        Self { limits, steps, ending, output, calls }
    }

    /// The first ending holds, and is returned.
    pub fn end(&self, ending: Result<(), Failure>) -> Result<(), Failure> {
        let first = || {
            self.send(Step::Ended(ending.clone()), Duration::ZERO);
            ending
        };
        self.ending.get_or_init(first).clone()
    }

    pub fn stop(&self, failure: Failure) {
        self.end(Err(failure)).ok();
    }

    pub fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }

    pub fn print(&self, line: &str) {
        let mut output = self.output.lock();
        if self.has_ended() {
            return;
        }
        output.push_str(&line[..line.ceil_char_boundary(MAX_OUTPUT_BYTES + 1)]);
        if output.len() > MAX_OUTPUT_BYTES {
            // Only whole words are kept, since half of a secret would not be masked.
            let head = &output[..output.floor_char_boundary(OVERFLOW_HEAD_BYTES)];
            *output = format!("{}…", head.trim_end_matches(|it| !" \n\",".contains(it)));
            self.stop(Failure::Output);
        }
        output.push('\n');
    }

    pub fn output(&self) -> String {
        self.output.lock().trim_end().to_owned()
    }

    /// Returns the call's number.
    pub fn add_call(&self, name: String, arguments: String) -> u32 {
        let mut calls = self.calls.lock();
        calls.count = calls.count.saturating_add(1);
        calls.argument_bytes = calls.argument_bytes.saturating_add(name.len() + arguments.len());
        let number = calls.count;
        if number > self.limits.calls {
            self.stop(Failure::Calls(self.limits.calls));
        } else if calls.argument_bytes > MAX_ARGUMENT_BYTES {
            self.stop(Failure::Arguments);
        } else {
            calls.new.push(Call { number, name, arguments });
        }
        number
    }

    pub fn call_count(&self) -> u32 {
        self.calls.lock().count
    }

    /// Hands over the new calls.
    pub fn wait(&self, spent: Duration) {
        self.send(Step::Waiting(std::mem::take(&mut self.calls.lock().new)), spent);
    }

    fn send(&self, step: Step, spent: Duration) {
        // The holder may have dropped the script.
        self.steps.send((step, spent)).ok();
    }
}
