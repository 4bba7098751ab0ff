use hermes_protocol::{DenyRules, HeldChange, Problem};
use tauri::State;

use super::{Reply, app};
use crate::engine::Engine;

#[tauri::command]
pub async fn rules_denied(engine: State<'_, Engine>) -> Reply<DenyRules> {
    app(&engine)?.deny_rules()
}

#[tauri::command]
pub async fn rules_set_denied(engine: State<'_, Engine>, rules: DenyRules) -> Reply<()> {
    app(&engine)?.set_deny_rules(&rules)
}

#[tauri::command]
pub async fn rules_confinement_problem(engine: State<'_, Engine>) -> Reply<Option<Problem>> {
    Ok(app(&engine)?.confinement_problem().await)
}

#[tauri::command]
pub async fn held_list(engine: State<'_, Engine>) -> Reply<Vec<HeldChange>> {
    app(&engine)?.held_changes()
}

#[tauri::command]
pub async fn held_settle(engine: State<'_, Engine>, id: i64, applies: bool) -> Reply<()> {
    app(&engine)?.settle_held(id, applies).await
}
