use std::path::Path;

use hermes_process::open_with_system;
use hermes_protocol::{Event, Language, Problem, Theme};
use tauri::ipc::Channel;
use tauri::{AppHandle, State, async_runtime};
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_notification::NotificationExt;
use url::Url;

use super::{Reply, app};
use crate::editor;
use crate::engine::Engine;

#[tauri::command]
pub async fn app_subscribe(engine: State<'_, Engine>, channel: Channel<Event>) -> Reply<()> {
    let mut events = app(&engine)?.subscribe();
    async_runtime::spawn(engine.subscription.run(async move {
        while let Some(event) = events.recv().await {
            let _ = channel.send(event);
        }
    }));
    Ok(())
}

#[tauri::command]
pub async fn app_drawn(engine: State<'_, Engine>) -> Reply<()> {
    engine.drawn.notify_one();
    Ok(())
}

/// Links come from models and servers, and other schemes can start any program.
#[tauri::command]
pub async fn app_open_link(url: String) -> Reply<()> {
    let failed = |detail: String| Problem::OpenFailed { target: url.clone(), detail };
    let link = Url::parse(&url).map_err(|error| failed(error.to_string()))?;
    if !matches!(link.scheme(), "http" | "https" | "mailto") {
        return Err(failed("only web and mail links are opened".into()));
    }
    open_with_system(link.as_str()).map_err(|error| failed(error.to_string()))
}

#[tauri::command]
pub async fn app_open_config(engine: State<'_, Engine>) -> Reply<()> {
    let target = app(&engine)?.config_file()?.display().to_string();
    let opened = open_with_system(&target);
    opened.map_err(|error| Problem::OpenFailed { target, detail: error.to_string() })
}

#[tauri::command]
pub async fn app_open_in_editor(path: String) -> Reply<()> {
    let opened = match Path::new(&path) {
        file if file.is_absolute() && file.is_file() => editor::open(file),
        _ => Err(std::io::Error::other("there is no such file")),
    };
    opened.map_err(|error| Problem::OpenFailed { target: path, detail: error.to_string() })
}

#[tauri::command]
pub async fn app_show_folder(path: String) -> Reply<()> {
    let shown = editor::show_folder(Path::new(&path));
    shown.map_err(|error| Problem::OpenFailed { target: path, detail: error.to_string() })
}

#[tauri::command]
pub async fn app_pick_folder(desktop: AppHandle) -> Option<String> {
    let (picked, folder) = tokio::sync::oneshot::channel();
    desktop.dialog().file().pick_folder(|folder| drop(picked.send(folder)));
    Some(folder.await.ok()??.into_path().ok()?.display().to_string())
}

#[tauri::command]
pub async fn app_pick_files(desktop: AppHandle) -> Vec<String> {
    let (picked, files) = tokio::sync::oneshot::channel();
    desktop.dialog().file().pick_files(|files| drop(picked.send(files)));
    let files = files.await.ok().flatten().unwrap_or_default().into_iter();
    files.filter_map(|file| Some(file.into_path().ok()?.display().to_string())).collect()
}

/// Not `async`: on the main thread the old bar and the new are swapped between two frames.
#[tauri::command]
pub fn app_attach_menu(
    desktop: AppHandle,
    language: Language,
    theme: Option<Theme>,
    channel: Channel<String>,
) {
    // The page has a button for all that it answers, so it can do without the menu.
    let _ = crate::menu::attach(&desktop, language, theme, channel);
}

/// The title goes in the summary, which is plain text everywhere. Linux reads a body as markup.
#[tauri::command]
pub async fn app_notify(desktop: AppHandle, title: String, body: String) {
    let body = match cfg!(target_os = "linux") {
        true => body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => body,
    };
    // The sidebar says the same, so a desktop with no notifications loses nothing.
    let _ = desktop.notification().builder().title(title).body(body).show();
}

/// Asks where to put `content`. Returns the path, or `None` if the user cancels.
pub async fn save_as(desktop: &AppHandle, name: &str, content: &[u8]) -> Reply<Option<String>> {
    let (picked, file) = tokio::sync::oneshot::channel();
    desktop.dialog().file().set_file_name(name).save_file(|file| drop(picked.send(file)));
    let Some(Ok(file)) = file.await.ok().flatten().map(|it| it.into_path()) else {
        return Ok(None);
    };
    let path = file.display().to_string();
    match tokio::fs::write(file, content).await {
        Ok(()) => Ok(Some(path)),
        Err(error) => Err(Problem::FileUnwritable { path, detail: error.to_string() }),
    }
}
