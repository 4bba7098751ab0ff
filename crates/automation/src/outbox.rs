//! Sending the results that wait for a chat app.

use std::sync::Arc;

use hermes_app::{App, ChatApps, Database, Masking};
use hermes_protocol::{LogError, Problem};
use hermes_secrets::Redactor;
use hermes_store::OutboxItem;

pub enum SendOutcome {
    /// Nothing waits for this target.
    Empty,
    Sent(OutboxItem),
    /// The chat app will never take it. It has left the outbox, and its run is in the inbox.
    Refused(OutboxItem, Problem),
    /// It stays first in line.
    Held(Problem),
}

pub struct Outbox {
    chat_apps: Arc<ChatApps>,
    database: Arc<Database>,
    redactor: Redactor,
}

impl Outbox {
    pub fn new(app: &App) -> Self {
        Self {
            chat_apps: app.chat_apps.clone(),
            database: app.database.clone(),
            redactor: app.redactor.clone(),
        }
    }

    pub fn targets(&self) -> Result<Vec<String>, Problem> {
        self.database.store()?.outbox_targets()
    }

    /// Tries the oldest result for `target`. A short outage is no news, so the user hears of one
    /// only if it `has_lasted`.
    pub async fn send_next(&self, target: &str, has_lasted: bool) -> Result<SendOutcome, Problem> {
        let store = self.database.store()?;
        let Some(item) = store.next_in_outbox(target)? else { return Ok(SendOutcome::Empty) };
        let on_sent = |parts| {
            store.note_parts_sent(item.id, parts).log_error("record a sent message");
        };
        let sent = self.chat_apps.send_rest_to(target, &item.text, item.parts_sent, &on_sent).await;
        Ok(match sent.map_err(|problem| self.redactor.masked_problem(problem)) {
            Ok(()) => {
                store.leave_outbox(&item, None)?;
                SendOutcome::Sent(item)
            }
            Err(problem @ (Problem::ChatAppFailed { .. } | Problem::MessageEmpty)) => {
                store.leave_outbox(&item, Some(&problem))?;
                SendOutcome::Refused(item, problem)
            }
            // The app is up, so it is this message that fails, and it must not hold up the others.
            Err(problem @ Problem::ChatAppDown { .. })
                if has_lasted && self.is_up(target).await =>
            {
                store.leave_outbox(&item, Some(&problem))?;
                SendOutcome::Refused(item, problem)
            }
            // An outage ends, and a token or a setting can be mended.
            Err(problem) => {
                store.note_target_down(
                    target,
                    &problem,
                    has_lasted || !problem.is_chat_app_outage(),
                )?;
                SendOutcome::Held(problem)
            }
        })
    }

    async fn is_up(&self, target: &str) -> bool {
        let account = async {
            let (address, _) = self.chat_apps.locate(target)?;
            self.chat_apps.messenger(address.platform)?.app.account().await
        };
        account.await.is_ok()
    }
}
