//! Tells a chat what its turns have changed and what was taken back, and keeps the store in bounds.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use hermes_checkpoints::{Classifier, Report, Retention, TurnId};
use hermes_config::keys::settings as key;
use hermes_protocol::{
    ChatEvent, CheckpointId, Event, LogError, Message, Note, Problem, Redact, Rollback,
    RollbackOutcome, RolledBackFile, SessionId, TurnChanges, blocking,
};

use super::diff::line_counts;
use super::selection::History;
use super::{Checkpoints, Scope};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// More changes than this in one build folder are a build's, and count as one.
const MAX_COUNTED_OUTPUTS: usize = 10;

impl Checkpoints {
    /// Ends a turn's record with a note. For a turn that wrote nothing it opens nothing.
    pub(crate) async fn close_turn_record(self: &Arc<Self>, session: &SessionId) {
        let has_written = self.store().has_unreported(&session.0);
        if has_written {
            let history = self.history_of(session).await;
            // A background process may have written since the turn's last call.
            if let (Ok(history), true) = (&history, self.terminals.has_background(session))
                && history.remote.is_none()
                && let Ok(it) = self.record(&history.chat, Scope::background()).await
            {
                it.finish().await;
            }
            self.notify_failure(session, blocking(move || history?.report()).await);
        }
        if has_written || self.is_tidying_due() {
            let checkpoints = self.clone();
            self.tasks.spawn(blocking(move || checkpoints.tidy()));
        }
    }

    /// Saves the notes that a killed process left unsaved. The caller holds the chat's lock.
    pub(crate) fn report_interrupted_changes(self: &Arc<Self>, session: &SessionId) {
        if self.store().has_unreported(&session.0) {
            self.notify_failure(session, self.local_history(session).and_then(|it| it.report()));
        }
    }

    fn notify_failure(&self, session: &SessionId, result: Result<(), Problem>) {
        if let Err(problem) = result {
            self.live.emit(session, ChatEvent::Notice { problem });
        }
    }

    /// Drops the checkpoints of deleted chats, and those past the limits. If that fails, the next
    /// turn that writes tries again.
    pub(crate) fn tidy(&self) {
        if !self.store().exists() {
            return;
        }
        let config = self.config.current();
        let limits = Retention {
            max_turns: config.get(key::MAX_CHECKPOINTS),
            max_bytes: config.get(key::CHECKPOINT_TOTAL_BYTES),
            max_age: DAY * config.get(key::CHECKPOINT_DAYS),
        };
        let is_gone = |chat: &str| {
            matches!(
                self.database.session(&SessionId(chat.to_owned())),
                Err(Problem::ChatUnknown { .. })
            )
        };
        self.store().tidy(&limits, |chat| !is_gone(chat)).log_error("drop old checkpoints");
    }

    /// Checkpoints expire also while nothing is written.
    fn is_tidying_due(&self) -> bool {
        self.store().time_since_tidy().is_some_and(|it| it > DAY)
    }
}

impl History {
    /// Saves a note for each turn and rollback that the chat has not been told of.
    fn report(&self) -> Result<(), Problem> {
        self.recover()?;
        let turns = self.ask(|it| it.turns(self.id()))?;
        for turn in turns.iter().rev().filter(|it| !it.is_reported && !it.is_pending) {
            match turn.message {
                Some(_) => self.note_changes(turn.id)?,
                None => {
                    let report = self.ask(|it| it.report_of(turn.id))?;
                    self.note_rollback(report, turn.undoes.is_some())?;
                }
            }
        }
        self.ask(|it| it.mark_reported(self.id(), None))
    }

    fn note_changes(&self, turn: TurnId) -> Result<(), Problem> {
        let mut changes = TurnChanges { id: CheckpointId(turn), ..TurnChanges::default() };
        let files = self.ask(|it| it.changed_files(&[turn]))?;
        let (classifier, mut groups) = (Classifier::new(&self.folder), HashMap::<_, Vec<_>>::new());
        for file in files.iter().filter(|it| !it.is_uncertain) {
            groups.entry(classifier.output_folder(&file.path)).or_default().push(file);
        }
        for (output_folder, files) in groups {
            if output_folder.is_some() && files.len() > MAX_COUNTED_OUTPUTS {
                changes.files += 1;
                continue;
            }
            changes.files += files.len() as u32;
            // Without both versions, nobody knows how many lines have changed.
            for file in files.iter().filter(|it| it.before.reason().or(it.after.reason()).is_none())
            {
                let (added, removed) = line_counts(&self.ask(|it| it.versions(file))?);
                changes.added = changes.added.saturating_add(added);
                changes.removed = changes.removed.saturating_add(removed);
            }
        }
        if changes.files > 0 {
            self.checkpoints
                .transcripts
                .save(&self.chat.session, Message::Note { note: Note::Changes { changes } })?;
        }
        self.ask(|it| it.mark_reported(self.id(), Some(turn)))
    }

    pub fn note_rollback(&self, report: Report, is_undo: bool) -> Result<Rollback, Problem> {
        let files = report.files.into_iter().map(|file| RolledBackFile {
            name: self.name(&file.path, file.is_local),
            outcome: match file.outcome {
                RollbackOutcome::Failed { detail } => {
                    RollbackOutcome::Failed { detail: self.checkpoints.redactor.redact(&detail) }
                }
                other => other,
            },
        });
        let mut rollback =
            Rollback { id: CheckpointId(report.id), is_undo, files: files.collect() };
        rollback
            .files
            .sort_by_key(|it| (it.outcome.is_whole(), it.outcome != RollbackOutcome::Merged));
        let note = Note::Rollback { rollback: rollback.clone() };
        self.checkpoints.transcripts.save(&self.chat.session, Message::Note { note })?;
        self.checkpoints.events.send(Event::ChatsChanged);
        self.ask(|it| it.mark_reported(self.id(), Some(report.id)))?;
        Ok(rollback)
    }
}
