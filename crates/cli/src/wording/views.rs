//! What a call of a built-in tool shows: a diff, a command's output, a checklist or sub-agents.

use hermes_protocol::{
    CallView, FileDiff, Subtask, SubtaskState, TodoItem, TodoStatus, Verbosity, visible,
};

use super::count;
use crate::output::one_line;
use crate::text::{ACCENT, BAD, BOLD, DIM, GOOD, Line, PLAIN, joined, line};

const DIFF_LINES: usize = 40;
const OUTPUT_LINES: usize = 12;

pub fn view(view: &CallView, verbosity: Verbosity) -> Vec<Line> {
    let most = |usual| if verbosity == Verbosity::Full { usize::MAX } else { usual };
    match view {
        _ if verbosity == Verbosity::Off => Vec::new(),
        CallView::Diff { files } => {
            files.iter().flat_map(|it| diff(it, most(DIFF_LINES))).collect()
        }
        CallView::Terminal { output, exit_code, .. } => {
            let mut said = tail(output, most(OUTPUT_LINES));
            let code = exit_code.filter(|code| *code != 0);
            said.extend(code.map(|code| line(&format!("  exit code {code}"), BAD)));
            said
        }
        CallView::Checklist { items } => items.iter().map(todo).collect(),
        CallView::Subtasks { tasks } => tasks.iter().map(subtask).collect(),
    }
}

pub fn diff(file: &FileDiff, most: usize) -> Vec<Line> {
    let (added, removed) = (format!(" +{}", file.added), format!(" -{}", file.removed));
    let path = format!("  {}", visible(&file.path));
    let mut said = vec![joined([(&path, BOLD), (&added, GOOD), (&removed, BAD)])];
    said.extend(file.hunks.lines().take(most).map(|text| {
        let style = match text.chars().next() {
            Some('+') => GOOD,
            Some('-') => BAD,
            Some('@') => ACCENT,
            _ => DIM,
        };
        line(&format!("  {text}"), style)
    }));
    match file.hunks.lines().count().saturating_sub(most) {
        _ if file.is_cut => said.push(line("  … the diff goes on", DIM)),
        0 => {}
        more => said.push(line(&format!("  … {}", count(more, "more line")), DIM)),
    }
    said
}

fn tail(output: &str, most: usize) -> Vec<Line> {
    let lines: Vec<_> = output.trim_end().lines().collect();
    let (earlier, last) = lines.split_at(lines.len().saturating_sub(most));
    let gap =
        (!earlier.is_empty()).then(|| format!("  … {}", count(earlier.len(), "earlier line")));
    let rows = last.iter().map(|text| joined([("  │ ", DIM), (text, PLAIN)]));
    gap.map(|gap| line(&gap, DIM)).into_iter().chain(rows).collect()
}

fn todo(item: &TodoItem) -> Line {
    let (mark, style) = match item.status {
        TodoStatus::Pending => (("  [ ] ", DIM), PLAIN),
        TodoStatus::InProgress => (("  [>] ", ACCENT), BOLD),
        TodoStatus::Completed => (("  [x] ", GOOD), DIM),
        TodoStatus::Cancelled => (("  [-] ", DIM), DIM.crossed_out()),
    };
    joined([mark, (&item.content, style)])
}

fn subtask(task: &Subtask) -> Line {
    let state = match task.state {
        SubtaskState::Waiting => ("  waiting  ", DIM),
        SubtaskState::Running => ("  running  ", ACCENT),
        SubtaskState::Done => ("  done     ", GOOD),
        SubtaskState::Failed => ("  failed   ", BAD),
        SubtaskState::Stopped => ("  stopped  ", DIM),
    };
    let chat = task.session.as_ref().map(|id| format!("  hermes -r {id}")).unwrap_or_default();
    joined([state, (&one_line(&task.goal, 60), PLAIN), (&chat, DIM)])
}

/// The part of a running call's view that has been printed, in a terminal that cannot redraw.
#[derive(Default)]
pub struct Printed {
    output: String,
    tasks: Vec<Subtask>,
}

impl Printed {
    /// What is new in `view`. A line of output waits until it is whole, or the call has ended.
    pub fn news(&mut self, view: &CallView, has_ended: bool) -> CallView {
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
