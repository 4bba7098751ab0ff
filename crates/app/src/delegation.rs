//! `delegate_task`: sub-agents, each in a fresh chat on its parent's budget.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use hermes_protocol::{
    BuiltIn, CallContext, CallView, Effect, Ending, Message, Place, Problem, SessionId, Subtask,
    SubtaskState, ToolOutcome, ToolOutput, ToolSpec, arguments_as,
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::{Semaphore, oneshot};

use crate::App;
use crate::dispatch::check_size;
use crate::turns::Task;

const MOST_TASKS: usize = 20;
/// These speak to the user, or set up something that outlasts the task.
pub const WITHHELD_TOOLSETS: [&str; 7] =
    ["delegation", "clarify", "memory", "connections", "cronjob", "messaging", "events"];
const ROLE: &str = "You are a sub-agent. Do the task below by yourself: you cannot ask questions. \
    Your last reply is all that the agent who sent you will see, so end with what you did, what \
    you found and what is left.";

#[derive(Default)]
pub struct Subagents {
    /// Of those that run now.
    parents: Mutex<HashMap<SessionId, SessionId>>,
    /// By parent, so that several calls in one reply share `max_concurrent_children`.
    slots: Mutex<HashMap<SessionId, Weak<Semaphore>>>,
}

pub struct DelegateTask(pub App);

#[derive(Deserialize)]
struct Arguments {
    goal: Option<String>,
    context: Option<String>,
    tasks: Option<Vec<Assignment>>,
}

#[derive(Deserialize)]
struct Assignment {
    goal: String,
    context: Option<String>,
}

impl App {
    /// `None` unless it is a sub-agent that runs now.
    pub(crate) fn parent_of(&self, session: &SessionId) -> Option<SessionId> {
        self.0.subagents.parents.lock().get(session).cloned()
    }

    fn slots_of(&self, parent: &SessionId) -> Arc<Semaphore> {
        let fresh = Arc::new(Semaphore::new(self.config().settings.hands.children));
        let mut all = self.0.subagents.slots.lock();
        all.retain(|_, slots| slots.strong_count() > 0);
        let known = all.entry(parent.clone()).or_insert_with(|| Arc::downgrade(&fresh));
        known.upgrade().unwrap_or(fresh)
    }

    /// Its state at the end, and its report.
    async fn run_subagent(
        &self,
        task: &Assignment,
        context: &CallContext,
        begun: impl Fn(&SessionId),
    ) -> Result<(SubtaskState, String), Problem> {
        let mut prompt = format!("{ROLE}\n\n{}", task.goal);
        prompt.extend(task.context.iter().map(|it| format!("\n\nContext:\n{it}")));
        check_size(&prompt)?;
        let store = self.store()?;
        let child = store.create_subagent(&self.session(&context.session)?, &task.goal)?;
        let (id, parents) = (&child.id, &self.0.subagents.parents);
        let (done, mut ending) = oneshot::channel();
        parents.lock().insert(id.clone(), context.session.clone());
        let started =
            self.start(&child, Task::Subtask { done }, || self.save(id, Message::user(prompt)));
        started.inspect_err(|_| drop(parents.lock().remove(id)))?;
        begun(id);

        let seconds = self.config().settings.hands.child_seconds;
        let limit = Duration::from_secs(seconds.into());
        let ending = match context
            .cancel
            .run_until_cancelled(tokio::time::timeout(limit, &mut ending))
            .await
        {
            Some(Ok(ending)) => ending,
            _ => {
                self.stop(id);
                ending.await
            }
        };
        parents.lock().remove(id);
        self.0.terminals.hand_back(id, &context.session);
        let report = self.last_words(id)?;
        Ok(match ending.unwrap_or(Ending::Stopped) {
            Ending::Complete => (SubtaskState::Done, report),
            Ending::Truncated => {
                (SubtaskState::Done, format!("{report}\n[Cut off at the token limit.]"))
            }
            Ending::Stopped => (
                SubtaskState::Stopped,
                format!("[Stopped by the user, or after {seconds} s.]\n{report}"),
            ),
            Ending::Failed { problem } => {
                (SubtaskState::Failed, format!("[Failed: {problem}]\n{report}"))
            }
        })
    }
}

fn assignments(arguments: &Map<String, Value>) -> Result<Vec<Assignment>, String> {
    let Arguments { goal, context, tasks } = arguments_as(arguments)?;
    let single = || goal.into_iter().map(|goal| Assignment { goal, context: None }).collect();
    let mut tasks = tasks.filter(|it| !it.is_empty()).unwrap_or_else(single);
    if !(1..=MOST_TASKS).contains(&tasks.len()) || tasks.iter().any(|it| it.goal.trim().is_empty())
    {
        return Err(format!(
            "Not run: give a `goal`, or up to {MOST_TASKS} `tasks` with a goal each."
        ));
    }
    for task in &mut tasks {
        let both = context.iter().chain(&task.context).cloned();
        task.context = both.reduce(|shared, own| format!("{shared}\n\n{own}"));
    }
    Ok(tasks)
}

#[async_trait]
impl BuiltIn for DelegateTask {
    fn spec(&self) -> ToolSpec {
        let description = "Hands a `goal`, or several `tasks` at once, to sub-agents with your tools and \
            folder, and returns their reports. They know nothing of this chat but `context`.";
        let text = json!({"type": "string"});
        let task = json!({"type": "object", "properties": {"goal": text, "context": text}, "required": ["goal"]});
        let properties =
            json!({"goal": text, "context": text, "tasks": {"type": "array", "items": task}});
        ToolSpec {
            name: "delegate_task".into(),
            description: description.into(),
            input_schema: json!({"type": "object", "properties": properties}),
        }
    }

    /// So that several calls run side by side. A sub-agent's own calls pass the gate one by one.
    fn is_read_only(&self) -> bool {
        true
    }

    async fn effects(&self, _: &Map<String, Value>, _: Place<'_>) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let tasks = match assignments(&arguments) {
            Ok(tasks) => tasks,
            Err(why) => return ToolOutput::failed(why),
        };
        let waiting = |task: &Assignment| Subtask {
            goal: task.goal.clone(),
            session: None,
            state: SubtaskState::Waiting,
        };
        let (shown, slots) = (
            Mutex::new(Vec::from_iter(tasks.iter().map(waiting))),
            self.0.slots_of(&context.session),
        );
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
                    let ended = self.0.run_subagent(&tasks[index], context, begun).await;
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
        ToolOutput::text(outcome, reports.join("\n\n")).with_view(CallView::Subtasks { tasks })
    }
}
