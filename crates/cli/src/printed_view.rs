//! Tracks what the line chat has printed of a running call, since it cannot redraw it.

use hermes_protocol::{CallView, Subtask};

#[derive(Default)]
pub struct PrintedView {
    output: String,
    tasks: Vec<Subtask>,
}

impl PrintedView {
    /// The part of `view` that has not been printed. A line of output is held until it is complete,
    /// or the call has ended.
    pub fn updates(&mut self, view: &CallView, has_ended: bool) -> CallView {
        match view {
            CallView::Terminal { command, output, exit_code } => {
                let end = output.rfind('\n').map_or(0, |at| at + 1);
                let whole = if has_ended { output } else { &output[..end] };
                let output = whole[overlap(&self.output, whole)..].to_owned();
                self.output = whole.to_owned();
                let exit_code = exit_code.filter(|_| has_ended);
                CallView::Terminal { command: command.clone(), output, exit_code }
            }
            CallView::Subtasks { tasks } => {
                let before = std::mem::replace(&mut self.tasks, tasks.clone());
                let changed =
                    tasks.iter().enumerate().filter(|(at, it)| before.get(*at) != Some(it));
                CallView::Subtasks { tasks: changed.map(|(_, it)| it.clone()).collect() }
            }
            other => other.clone(),
        }
    }
}

/// How many bytes at the start of `now` are the end of `before`. Both are tails of one output.
fn overlap(before: &str, now: &str) -> usize {
    if before.strip_suffix('\n').is_some_and(|before| before.ends_with(now)) {
        return now.len();
    }
    let mut line_ends = now.rmatch_indices('\n').map(|(at, _)| at + 1);
    line_ends.find(|end| before.ends_with(&now[..*end])).unwrap_or(0)
}
