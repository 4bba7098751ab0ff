//! Seeing what turns have changed, and taking it back.

use std::sync::Arc;

use hermes_checkpoints::Selection;
use hermes_protocol::{
    CheckpointId, MessageId, Problem, Rollback, SendResult, SessionId, TurnDiff, blocking,
};

use super::Checkpoints;
use super::selection::ChangeSelector;

impl Checkpoints {
    /// `turn` is the id in a `Note::Changes`. Fails with `NoChanges` once it has expired.
    pub async fn turn_diff(
        self: &Arc<Self>,
        id: &SessionId,
        turn: CheckpointId,
    ) -> Result<TurnDiff, Problem> {
        self.diff(id, ChangeSelector::Turn(turn, None)).await
    }

    /// Takes back a turn's changes, or those to the one file at the absolute `path`.
    pub async fn revert(
        self: &Arc<Self>,
        id: &SessionId,
        turn: CheckpointId,
        path: Option<String>,
    ) -> Result<Rollback, Problem> {
        self.roll_back(id, ChangeSelector::Turn(turn, path)).await
    }

    /// `rollback` is the id of a `Rollback`.
    pub async fn undo_rollback(
        self: &Arc<Self>,
        id: &SessionId,
        rollback: CheckpointId,
    ) -> Result<Rollback, Problem> {
        self.roll_back(id, ChangeSelector::Rollback(Some(rollback))).await
    }

    /// The names of the files that `roll_back_since` would take back.
    pub async fn files_changed_since(
        self: &Arc<Self>,
        id: &SessionId,
        message: MessageId,
    ) -> Result<Vec<String>, Problem> {
        let start = self.transcripts.exchange_start(id, message)?;
        self.changed_names(id, start.map_or(message, |it| it.id)).await
    }

    /// Takes back the changes of the exchange that holds `message`, and of all later ones.
    pub async fn roll_back_since(
        self: &Arc<Self>,
        id: &SessionId,
        message: MessageId,
    ) -> Result<Rollback, Problem> {
        let start = self.transcripts.exchange_start(id, message)?;
        self.roll_back(id, ChangeSelector::Since(start.map_or(message, |it| it.id))).await
    }

    /// Fails with `ChatBusy` while the chat has a turn running.
    pub(crate) async fn roll_back(
        self: &Arc<Self>,
        id: &SessionId,
        selector: ChangeSelector,
    ) -> Result<Rollback, Problem> {
        let history = self.history_of(id).await?;
        let lock = self.database.lock(id)?;
        let work = move || {
            let _lock = lock;
            history.checkpoints.transcripts.answer_abandoned_calls(&history.chat.session)?;
            history.checkpoints.report_interrupted_changes(&history.chat.session);
            let chosen = history.choose(&selector, false)?;
            let selection = Selection { turns: &chosen.turns, path: chosen.path.as_deref() };
            let rules = history.checkpoints.rules(&history.folder);
            let disk = super::disk(&history.remote);
            let report = history.ask(|it| it.roll_back(history.id(), &selection, disk, &rules))?;
            history.note_rollback(report, matches!(selector, ChangeSelector::Rollback(_)))
        };
        // As a tracked task it is finished even if the face stops waiting, or the program ends.
        let task = self.tasks.spawn(blocking(work));
        task.await.map_err(|error| Problem::CheckpointFailed { detail: error.to_string() })?
    }

    /// Adds the files that the undone exchanges have changed, and has the next `/rollback` take
    /// them back. The undo stands whatever happens here.
    pub(crate) async fn offer_rollback(
        self: &Arc<Self>,
        id: &SessionId,
        undone: SendResult,
    ) -> SendResult {
        let from = MessageId(self.transcripts.last_message_id(id) + 1);
        let files = self.changed_names(id, from).await.unwrap_or_default();
        let checkpoints = self.clone();
        let chat = id.clone();
        let offer = move || checkpoints.store().offer(&chat.0, from.0).is_ok();
        let is_offered = !files.is_empty() && blocking(offer).await;
        match undone {
            SendResult::Undone { exchanges, text, .. } if is_offered => {
                SendResult::Undone { exchanges, text, files }
            }
            other => other,
        }
    }

    async fn changed_names(
        self: &Arc<Self>,
        id: &SessionId,
        from: MessageId,
    ) -> Result<Vec<String>, Problem> {
        let history = self.history_of(id).await?;
        blocking(move || {
            let turns = match history.choose(&ChangeSelector::Since(from), false) {
                Err(Problem::NoChanges) => return Ok(Vec::new()),
                chosen => chosen?.turns,
            };
            let files = history.ask(|it| it.unreverted_files(&turns))?;
            let certain = files.iter().filter(|it| !it.is_uncertain);
            Ok(certain.map(|it| history.name(&it.path, it.is_local)).collect())
        })
        .await
    }
}
