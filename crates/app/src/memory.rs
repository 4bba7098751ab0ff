//! What the agent keeps from one chat to the next: in Settings, and in a chat's system prompt.

use std::sync::Arc;

use derive_new::new;
use hermes_library::{MEMORY_SEPARATOR, MemoryFile};
use hermes_protocol::{Event, MemoryChange, MemoryTarget, MemoryView, Problem, Redact, SessionId};
use hermes_secrets::Redactor;

use crate::{Database, Events, LiveConfig, check_size};

pub const TOOLSET: &str = "memory";

#[derive(new)]
pub struct Memory {
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    events: Events,
    redactor: Redactor,
}

impl Memory {
    pub fn list(&self) -> Vec<MemoryView> {
        MemoryTarget::ALL.map(|target| self.view(target)).into()
    }

    /// All or nothing. It blocks while another process writes.
    pub fn change(&self, target: MemoryTarget, changes: &[MemoryChange]) -> Result<(), Problem> {
        for change in changes {
            if let MemoryChange::Add { content } | MemoryChange::Replace { content, .. } = change {
                check_size(content)?;
            }
        }
        self.config.home.ensure()?;
        self.file(target).change(changes, &self.redactor)?;
        self.events.send(Event::MemoryChanged);
        Ok(())
    }

    /// The files as they were at the chat's first turn, so that its prompt keeps its bytes. A
    /// switch that has gone off since takes its part out all the same.
    pub(crate) fn for_prompt(
        &self,
        session: &SessionId,
        mut notify: impl FnMut(Problem),
    ) -> Result<String, Problem> {
        let frozen = self.database.store()?.frozen_memory(session, || {
            let on = self.list().into_iter().filter(|memory| memory.enabled);
            let parts: Vec<_> = on.map(|it| (it.target, prompt_part(it, &mut notify))).collect();
            serde_json::json!(parts).to_string()
        })?;
        let parts: Vec<(MemoryTarget, String)> = serde_json::from_str(&frozen).unwrap_or_default();
        let on = parts.into_iter().filter(|(target, _)| self.is_on(*target));
        Ok(self.redactor.redact(&on.map(|(_, text)| text).collect::<String>()))
    }

    pub fn view(&self, target: MemoryTarget) -> MemoryView {
        let file = self.file(target);
        let (entries, problem) = match file.entries(&self.redactor) {
            Ok(entries) => (entries, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        MemoryView {
            target,
            path: file.path.display().to_string(),
            enabled: self.is_on(target),
            used: MemoryFile::size_of(&entries),
            limit: file.limit,
            entries,
            problem,
        }
    }

    pub fn is_on(&self, target: MemoryTarget) -> bool {
        self.config.is_toolset_on(TOOLSET) && self.file(target).is_on
    }

    pub fn file(&self, target: MemoryTarget) -> MemoryFile {
        hermes_library::MemoryFile::new(&self.config.current(), &self.config.home, target)
    }

    /// The entries before and after these changes. Nothing is saved.
    pub fn plan(
        &self,
        target: MemoryTarget,
        changes: &[MemoryChange],
    ) -> Result<(Vec<String>, Vec<String>), Problem> {
        self.file(target).plan(changes, &self.redactor)
    }
}

fn prompt_part(memory: MemoryView, notify: &mut impl FnMut(Problem)) -> String {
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
