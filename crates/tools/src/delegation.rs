//! `delegate_task`: sub-agents, each in a fresh chat on its parent's budget.

use std::sync::Arc;

use futures::future::join_all;
use hermes_app::{App, Turns};
use hermes_protocol::{
    CallContext, CallView, Effect, Probed, SessionId, Subtask, SubtaskState, Tool, ToolOutcome,
    ToolOutput, ToolScope,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_TASKS: usize = 20;

pub async fn probe(app: App) -> Vec<Probed> {
    vec![Probed::ready(DelegateTask(app.turns.clone()))]
}

struct DelegateTask(Arc<Turns>);

#[derive(Deserialize, JsonSchema)]
struct Input {
    goal: Option<String>,
    context: Option<String>,
    tasks: Option<Vec<Assignment>>,
}

#[derive(Deserialize, JsonSchema)]
struct Assignment {
    goal: String,
    context: Option<String>,
}

fn assignments(Input { goal, context, tasks }: Input) -> Result<Vec<Assignment>, String> {
    let single = || goal.into_iter().map(|goal| Assignment { goal, context: None }).collect();
    let mut tasks = tasks.filter(|it| !it.is_empty()).unwrap_or_else(single);
    if !(1..=MAX_TASKS).contains(&tasks.len()) || tasks.iter().any(|it| it.goal.trim().is_empty()) {
        return Err(format!(
            "Not run: give a `goal`, or up to {MAX_TASKS} `tasks` with a goal each."
        ));
    }
    for task in &mut tasks {
        let both = context.iter().chain(&task.context).cloned();
        task.context = both.reduce(|shared, own| format!("{shared}\n\n{own}"));
    }
    Ok(tasks)
}

impl Tool for DelegateTask {
    type Input = Input;

    const NAME: &str = "delegate_task";
    const DESCRIPTION: &str = "Hands a `goal`, or parallel `tasks`, to sub-agents with your tools \
        and folder, and returns their reports. They know only `context` of this chat.";
    /// This lets several calls run side by side. A sub-agent's own calls pass the gate one by one.
    const IS_READ_ONLY: bool = true;

    async fn effects(&self, _: &Input, _: ToolScope<'_>) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let tasks = assignments(input)?;
        let waiting = |task: &Assignment| Subtask {
            goal: task.goal.clone(),
            session: None,
            state: SubtaskState::Waiting,
        };
        let shown = Mutex::new(Vec::from_iter(tasks.iter().map(waiting)));
        let slots = self.0.subagent_slots(&context.session);
        let show = |index: usize, state, session: Option<&SessionId>| {
            let mut shown = shown.lock();
            shown[index].state = state;
            shown[index].session = session.cloned().or(shown[index].session.take());
            context.caller.show(CallView::Subtasks { tasks: shown.clone() });
        };
        let run = async |index: usize| {
            let begun = |id: &SessionId| show(index, SubtaskState::Running, Some(id));
            let (state, report) = match context.cancel.run_until_cancelled(slots.acquire()).await {
                Some(_slot) => {
                    let Assignment { goal, context: background } = &tasks[index];
                    let ended =
                        self.0.run_subagent(goal, background.as_deref(), context, begun).await;
                    ended.unwrap_or_else(|problem| {
                        (SubtaskState::Failed, format!("[Failed: {problem}]"))
                    })
                }
                None => (SubtaskState::Stopped, "[Not started.]".to_owned()),
            };
            show(index, state, None);
            if tasks.len() == 1 { report } else { format!("## Task {}\n{report}", index + 1) }
        };
        let reports = join_all((0..tasks.len()).map(run)).await;
        let tasks = shown.into_inner();
        let outcome = match tasks.iter().any(|it| it.state == SubtaskState::Done) {
            _ if context.cancel.is_cancelled() => ToolOutcome::Stopped,
            true => ToolOutcome::Done,
            false => ToolOutcome::Failed,
        };
        Ok(ToolOutput::text(outcome, reports.join("\n\n")).with_view(CallView::Subtasks { tasks }))
    }
}
