//! The results and failures that the window shows.

use std::sync::Arc;

use hermes_app::{App, Database, Events};
use hermes_protocol::{Event, InboxSummary, Problem, Run};

use crate::runs::Runs;

pub struct Inbox {
    database: Arc<Database>,
    events: Events,
    runs: Runs,
}

impl Inbox {
    pub fn new(app: &App) -> Self {
        Self { database: app.database.clone(), events: app.events.clone(), runs: Runs::new(app) }
    }

    /// The last to end comes first. Each has its whole reply.
    pub fn list(&self, limit: u32) -> Result<Vec<Run>, Problem> {
        let runs = self.database.store()?.inbox(limit)?;
        Ok(runs.into_iter().map(|run| self.runs.with_reply(run)).collect())
    }

    pub fn summary(&self) -> Result<InboxSummary, Problem> {
        let store = self.database.store()?;
        Ok(InboxSummary { unread: store.unread_runs()?, newest: store.inbox(1)?.pop() })
    }

    /// With no `id`, all of them.
    pub fn mark_read(&self, id: Option<i64>) -> Result<(), Problem> {
        self.database.store()?.mark_runs_read(id)?;
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }

    /// It stays among the past runs.
    pub fn remove(&self, id: i64) -> Result<(), Problem> {
        self.database.store()?.remove_from_inbox(id)?;
        self.events.send(Event::AutomationsChanged);
        Ok(())
    }
}
