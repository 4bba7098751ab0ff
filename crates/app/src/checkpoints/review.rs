//! Seeing what turns have changed, and taking it back.

use hermes_checkpoints::Selection;
use hermes_protocol::{
    CheckpointId, MessageId, Problem, Role, Rollback, Sent, SessionId, TurnDiff, blocking,
};

use super::Extent;
use crate::App;

impl App {
    /// `turn` is the id in a `Note::Changes`. Fails with `NoChanges` once it has expired.
    pub async fn turn_diff(&self, id: &SessionId, turn: CheckpointId) -> Result<TurnDiff, Problem> {
        self.diff(id, Extent::Turn(turn, None)).await
    }

    /// Takes back a turn's changes, or those to the one file at the absolute `path`.
    pub async fn revert(
        &self,
        id: &SessionId,
        turn: CheckpointId,
        path: Option<String>,
    ) -> Result<Rollback, Problem> {
        self.roll_back(id, Extent::Turn(turn, path)).await
    }

    /// `rollback` is the id of a `Rollback`.
    pub async fn undo_rollback(
        &self,
        id: &SessionId,
        rollback: CheckpointId,
    ) -> Result<Rollback, Problem> {
        self.roll_back(id, Extent::Rollback(Some(rollback))).await
    }

    /// The names of the files that `roll_back_since` would take back.
    pub async fn files_changed_since(
        &self,
        id: &SessionId,
        message: MessageId,
    ) -> Result<Vec<String>, Problem> {
        self.changed_names(id, self.exchange_start(id, message)?).await
    }

    /// Takes back the changes of the exchange that holds `message`, and of all later ones.
    pub async fn roll_back_since(
        &self,
        id: &SessionId,
        message: MessageId,
    ) -> Result<Rollback, Problem> {
        self.roll_back(id, Extent::Since(self.exchange_start(id, message)?)).await
    }

    /// Fails with `ChatBusy` while the chat has a turn running.
    pub(crate) async fn roll_back(
        &self,
        id: &SessionId,
        extent: Extent,
    ) -> Result<Rollback, Problem> {
        let history = self.history_of(id).await?;
        let lock = self.store()?.lock(&self.session(id)?.conversation_id)?;
        let work = move || {
            let _lock = lock;
            history.app.repair(&history.chat.session)?;
            let chosen = history.choose(&extent, false)?;
            let selection = Selection { turns: &chosen.turns, path: chosen.path.as_deref() };
            let rules = history.app.checkpoint_rules(&history.folder);
            let disk = super::disk(&history.remote);
            let report = history.ask(|it| it.roll_back(history.id(), &selection, disk, &rules))?;
            history.note_rollback(report, matches!(extent, Extent::Rollback(_)))
        };
        // As a tracked task it is finished even if the face stops waiting, or the program ends.
        let task = self.0.turns.spawn_on(blocking(work), &self.0.runtime);
        task.await.map_err(|error| Problem::CheckpointFailed { detail: error.to_string() })?
    }

    /// Adds the files that the undone exchanges have changed, and has the next `/rollback` take
    /// them back. The undo stands whatever happens here.
    pub(crate) async fn offer_rollback(&self, id: &SessionId, undone: Sent) -> Sent {
        let from = MessageId(self.last_message(id) + 1);
        let files = self.changed_names(id, from).await.unwrap_or_default();
        let (app, chat) = (self.clone(), id.clone());
        let offer = move || app.checkpoints().offer(&chat.0, from.0).is_ok();
        let is_offered = !files.is_empty() && blocking(offer).await;
        match undone {
            Sent::Undone { exchanges, text } if is_offered => {
                Sent::UndoneWithChanges { exchanges, text, files }
            }
            other => other,
        }
    }

    async fn changed_names(&self, id: &SessionId, from: MessageId) -> Result<Vec<String>, Problem> {
        let history = self.history_of(id).await?;
        blocking(move || {
            let turns = match history.choose(&Extent::Since(from), false) {
                Err(Problem::NoChanges) => return Ok(Vec::new()),
                chosen => chosen?.turns,
            };
            let files = history.ask(|it| it.unreverted_files(&turns))?;
            let certain = files.iter().filter(|it| !it.is_uncertain);
            Ok(certain.map(|it| history.name(&it.path, it.is_local)).collect())
        })
        .await
    }

    fn exchange_start(&self, id: &SessionId, message: MessageId) -> Result<MessageId, Problem> {
        let before = Some(MessageId(message.0.saturating_add(1)));
        let exchange = self.store()?.backwards(id, before, |it| it.message.role() != Role::User)?;
        Ok(exchange.messages.into_iter().next().map_or(message, |first| first.id))
    }
}
