use hermes_protocol::{
    Caution, LogLine, Permission, ReloadReport, ServerCheck, ServerDraft, ServerInput, ServerList,
    ToolReview,
};
use tauri::State;

use super::{Reply, app};
use crate::engine::Engine;

#[tauri::command]
pub async fn mcp_list(engine: State<'_, Engine>) -> Reply<ServerList> {
    Ok(app(&engine)?.servers())
}

#[tauri::command]
pub async fn mcp_draft(engine: State<'_, Engine>, name: String) -> Reply<ServerDraft> {
    app(&engine)?.server_draft(&name)
}

#[tauri::command]
pub async fn mcp_text(engine: State<'_, Engine>, name: String) -> Reply<String> {
    app(&engine)?.server_text(&name)
}

#[tauri::command]
pub async fn mcp_save(
    engine: State<'_, Engine>,
    input: ServerInput,
    replacing: Option<String>,
) -> Reply<Vec<String>> {
    app(&engine)?.save_servers(&input, replacing.as_deref())
}

#[tauri::command]
pub async fn mcp_test_input(
    engine: State<'_, Engine>,
    input: ServerInput,
    replacing: Option<String>,
) -> Reply<Option<Vec<ServerCheck>>> {
    let check = app(&engine)?.check_input(&input, replacing.as_deref());
    engine.server_test.run(check).await.transpose()
}

#[tauri::command]
pub async fn mcp_test(engine: State<'_, Engine>, name: String) -> Reply<Option<ServerCheck>> {
    engine.server_test.run(app(&engine)?.check_server(&name)).await.transpose()
}

#[tauri::command]
pub async fn mcp_cancel_test(engine: State<'_, Engine>) -> Reply<()> {
    engine.server_test.cancel();
    Ok(())
}

#[tauri::command]
pub async fn mcp_remove(engine: State<'_, Engine>, name: String) -> Reply<()> {
    app(&engine)?.remove_server(&name).await
}

#[tauri::command]
pub async fn mcp_set_enabled(engine: State<'_, Engine>, name: String, enabled: bool) -> Reply<()> {
    app(&engine)?.set_server_enabled(&name, enabled)
}

#[tauri::command]
pub async fn mcp_set_tools_enabled(
    engine: State<'_, Engine>,
    name: String,
    tools: Vec<String>,
    enabled: bool,
) -> Reply<()> {
    app(&engine)?.set_tools_enabled(&name, &tools, enabled)
}

#[tauri::command]
pub async fn mcp_set_permission(
    engine: State<'_, Engine>,
    name: String,
    tools: Vec<String>,
    permission: Permission,
) -> Reply<()> {
    app(&engine)?.set_permission(&name, &tools, permission)
}

#[tauri::command]
pub async fn mcp_review(engine: State<'_, Engine>, name: String) -> Reply<ToolReview> {
    app(&engine)?.review_tools(&name).await
}

#[tauri::command]
pub async fn mcp_accept_tools(
    engine: State<'_, Engine>,
    name: String,
    ids: Vec<String>,
) -> Reply<()> {
    app(&engine)?.accept_tools(&name, &ids)
}

#[tauri::command]
pub async fn mcp_add_caution(
    engine: State<'_, Engine>,
    name: String,
    caution: Caution,
) -> Reply<()> {
    app(&engine)?.add_caution(&name, caution)
}

#[tauri::command]
pub async fn mcp_restart(engine: State<'_, Engine>, name: String) -> Reply<()> {
    app(&engine)?.restart_server(&name)
}

#[tauri::command]
pub async fn mcp_keep_waiting(engine: State<'_, Engine>, name: String) -> Reply<()> {
    app(&engine)?.keep_waiting_for(&name)
}

#[tauri::command]
pub async fn mcp_stop_now(engine: State<'_, Engine>, name: String) -> Reply<()> {
    app(&engine)?.stop_server_now(&name)
}

#[tauri::command]
pub async fn mcp_reload(engine: State<'_, Engine>) -> Reply<ReloadReport> {
    app(&engine)?.reload_servers()
}

#[tauri::command]
pub async fn mcp_log(engine: State<'_, Engine>, name: String) -> Reply<Vec<LogLine>> {
    Ok(app(&engine)?.server_log(&name))
}

#[tauri::command]
pub async fn mcp_add_sandbox_folder(
    engine: State<'_, Engine>,
    name: String,
    path: String,
) -> Reply<()> {
    app(&engine)?.add_sandbox_folder(&name, &path)
}
