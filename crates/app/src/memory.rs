//! What the agent keeps from one chat to the next: in Settings, and in a chat's system prompt.

mod tool;

use hermes_config::{MEMORY_SEPARATOR, MemoryFile};
use hermes_protocol::{Event, MemoryChange, MemoryTarget, MemoryView, Problem, SessionId};

use crate::App;
use crate::dispatch::check_size;

pub const TOOLSET: &str = "memory";

impl App {
    pub fn memories(&self) -> Vec<MemoryView> {
        MemoryTarget::ALL.map(|target| self.memory(target)).into()
    }

    /// All or nothing. It blocks while another process writes.
    pub fn change_memory(
        &self,
        target: MemoryTarget,
        changes: &[MemoryChange],
    ) -> Result<(), Problem> {
        for change in changes {
            if let MemoryChange::Add { content } | MemoryChange::Replace { content, .. } = change {
                check_size(content)?;
            }
        }
        self.0.options.home.ensure()?;
        self.memory_file(target).change(changes, &self.0.redactor)?;
        self.0.events.send(Event::MemoryChanged);
        Ok(())
    }

    /// The files as they were at the chat's first turn, so that its prompt keeps its bytes. A
    /// switch that has gone off since takes its part out all the same.
    pub(crate) fn remembered_in(
        &self,
        session: &SessionId,
        mut notify: impl FnMut(Problem),
    ) -> Result<String, Problem> {
        let frozen = self.store()?.frozen_memory(session, || {
            let on = self.memories().into_iter().filter(|memory| memory.enabled);
            let parts: Vec<_> = on.map(|it| (it.target, for_prompt(it, &mut notify))).collect();
            serde_json::json!(parts).to_string()
        })?;
        let parts: Vec<(MemoryTarget, String)> = serde_json::from_str(&frozen).unwrap_or_default();
        let on = parts.into_iter().filter(|(target, _)| self.is_memory_on(*target));
        Ok(self.without_secrets(&on.map(|(_, text)| text).collect::<String>()))
    }

    fn memory(&self, target: MemoryTarget) -> MemoryView {
        let file = self.memory_file(target);
        let (entries, problem) = match file.entries(&self.0.redactor) {
            Ok(entries) => (entries, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        MemoryView {
            target,
            path: file.path.display().to_string(),
            enabled: self.is_memory_on(target),
            used: MemoryFile::size_of(&entries),
            limit: file.limit,
            entries,
            problem,
        }
    }

    fn is_memory_on(&self, target: MemoryTarget) -> bool {
        self.is_toolset_on(TOOLSET) && self.memory_file(target).is_on
    }

    fn memory_file(&self, target: MemoryTarget) -> MemoryFile {
        self.config().memory_file(&self.0.options.home, target)
    }
}

fn for_prompt(memory: MemoryView, notify: &mut impl FnMut(Problem)) -> String {
    let MemoryView { target, path, entries, used, limit, problem, .. } = memory;
    let cut = (used > limit).then(|| Problem::InstructionsCut { path, characters: limit.into() });
    problem.into_iter().chain(cut).for_each(notify);
    let text: String = entries.join(MEMORY_SEPARATOR).chars().take(limit as usize).collect();
    if text.is_empty() {
        return text;
    }
    let name = if target == MemoryTarget::User { "user" } else { "memory" };
    format!("<memory target=\"{name}\">\n{}\n</memory>\n", text.replace("</memory", "< /memory"))
}
