use hermes_protocol::{CheckpointId, MessageId, Rollback, SessionId, TurnDiff};
use tauri::State;

use super::{Reply, app};
use crate::engine::Engine;

#[tauri::command]
pub async fn review_diff(
    engine: State<'_, Engine>,
    session: SessionId,
    turn: CheckpointId,
) -> Reply<TurnDiff> {
    app(&engine)?.turn_diff(&session, turn).await
}

#[tauri::command]
pub async fn review_revert(
    engine: State<'_, Engine>,
    session: SessionId,
    turn: CheckpointId,
    path: Option<String>,
) -> Reply<Rollback> {
    app(&engine)?.revert(&session, turn, path).await
}

#[tauri::command]
pub async fn review_undo(
    engine: State<'_, Engine>,
    session: SessionId,
    rollback: CheckpointId,
) -> Reply<Rollback> {
    app(&engine)?.undo_rollback(&session, rollback).await
}

#[tauri::command]
pub async fn review_changed_since(
    engine: State<'_, Engine>,
    session: SessionId,
    message: MessageId,
) -> Reply<Vec<String>> {
    app(&engine)?.files_changed_since(&session, message).await
}

#[tauri::command]
pub async fn review_revert_since(
    engine: State<'_, Engine>,
    session: SessionId,
    message: MessageId,
) -> Reply<Rollback> {
    app(&engine)?.roll_back_since(&session, message).await
}
