use hermes_protocol::{MediaId, Problem};
use tauri::{AppHandle, State};

use super::app::save_as;
use super::{Reply, app};
use crate::engine::Engine;

#[tauri::command]
pub async fn media_save(desktop: AppHandle, engine: State<'_, Engine>, id: MediaId) -> Reply<()> {
    let (source, _) = app(&engine)?.media_file(&id)?;
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    // Not a copy, which would keep the cache's owner-only mode.
    let content = tokio::fs::read(&source).await.map_err(|_| Problem::MediaMissing)?;
    save_as(&desktop, &name, &content).await.map(drop)
}

#[tauri::command]
pub async fn media_reveal(engine: State<'_, Engine>, id: MediaId) -> Reply<()> {
    let (path, _) = app(&engine)?.media_file(&id)?;
    let folder = path.parent().unwrap_or(&path).display().to_string();
    // Not every desktop has a file manager that can select a file.
    let shown = tauri_plugin_opener::reveal_item_in_dir(&path)
        .or_else(|_| hermes_process::open_with_system(&folder));
    shown.map_err(|error| Problem::OpenFailed { target: folder, detail: error.to_string() })
}
