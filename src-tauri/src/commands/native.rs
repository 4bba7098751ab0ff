//! The commands that need the desktop: dialogs, notifications and other programs.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use hermes_media::{HEAD_BYTES, Kind};
use hermes_platform::process::open_with_system;
use hermes_protocol::{LogError, Problem};
use tauri::AppHandle;
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_notification::NotificationExt;
use url::Url;

use crate::editor;

/// What the page passes to `logFailure`. Each completes "Could not …".
const PAGE_ACTIONS: &[&str] = &[
    "cancel a sign-in",
    "check for updates",
    "draw a part of the page",
    "read the checkpoints",
    "remember the window",
    "report the first screen",
    "save a draft",
    "send a notification",
];

fn open_failed(target: impl Display, reason: impl Display) -> Problem {
    Problem::OpenFailed { target: target.to_string(), detail: reason.to_string() }
}

/// The page holds chat text, so only a listed action and a one-word code reach the log.
pub fn log_failure(action: &str, code: &str) {
    let is_word = code.len() <= 40 && code.bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
    let code = if is_word { code } else { "unexpected" };
    let action = if PAGE_ACTIONS.contains(&action) { action } else { "finish a task in the page" };
    Err::<(), _>(code).log_error(action);
}

/// Links come from models and servers, so it refuses other schemes, which can start any program.
pub fn open_link(url: &str) -> Result<(), Problem> {
    let link = Url::parse(url).map_err(|error| open_failed(url, error))?;
    if !matches!(link.scheme(), "http" | "https" | "mailto") {
        return Err(open_failed(url, "only web and mail links are opened"));
    }
    open_with_system(link.as_str()).map_err(|error| open_failed(url, error))
}

/// The system picks a program by the file's type, so never pass it a path from the page.
pub fn open_path(path: &Path) -> Result<(), Problem> {
    open_with_system(path).map_err(|error| open_failed(path.display(), error))
}

pub fn open_in_editor(file: &Path) -> Result<(), Problem> {
    if !file.is_absolute() || !file.is_file() {
        return Err(open_failed(file.display(), "there is no such file"));
    }
    editor::open(file).map_err(|error| open_failed(file.display(), error))
}

/// Opens what a message names: a text file in the editor, and anything else in the file manager.
/// `written` is a path or a `file://` address.
pub fn open_mentioned(written: &str, folder: &Path) -> Result<(), Problem> {
    let path = hermes_media::path_of_dropped(written)
        .unwrap_or_else(|| folder.join(hermes_app::expand_tilde(written)));
    // Even looking at a Windows network path sends the user's credentials to its host.
    if path.to_string_lossy().replace('\\', "/").starts_with("//") {
        return Err(open_failed(written, "a network path is not opened"));
    }
    if path.is_dir() {
        return show_folder(&path);
    }
    let mut head = Vec::new();
    let is_read = path.is_file()
        && File::open(&path)
            .and_then(|it| it.take(HEAD_BYTES as u64).read_to_end(&mut head))
            .is_ok();
    match is_read && hermes_media::kind_of(&head) != Kind::Text {
        true => reveal_file(&path),
        false => open_in_editor(&path),
    }
}

pub fn show_folder(folder: &Path) -> Result<(), Problem> {
    editor::show_folder(folder).map_err(|error| open_failed(folder.display(), error))
}

pub fn reveal_file(file: &Path) -> Result<(), Problem> {
    // Not every desktop has a file manager that can select a file.
    tauri_plugin_opener::reveal_item_in_dir(file)
        .or_else(|_| open_path(file.parent().unwrap_or(file)))
}

pub async fn pick_folder(desktop: &AppHandle) -> Option<String> {
    let (sender, folder) = tokio::sync::oneshot::channel();
    desktop.dialog().file().pick_folder(|folder| drop(sender.send(folder)));
    Some(folder.await.ok()??.into_path().ok()?.display().to_string())
}

pub async fn pick_files(desktop: &AppHandle) -> Vec<String> {
    let (sender, files) = tokio::sync::oneshot::channel();
    desktop.dialog().file().pick_files(|files| drop(sender.send(files)));
    let files = files.await.ok().flatten().unwrap_or_default().into_iter();
    files.filter_map(|file| Some(file.into_path().ok()?.display().to_string())).collect()
}

pub fn notify(desktop: &AppHandle, title: &str, body: &str) {
    // Linux reads a notification's body as markup. Its title is plain text everywhere.
    let body = match cfg!(target_os = "linux") {
        true => body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => body.to_owned(),
    };
    // The sidebar shows the same news, so the user is not told of a failure.
    let notification = desktop.notification().builder().title(title).body(body);
    notification.show().log_error("show a notification");
}

/// Asks where to save `content`. Returns the path, or `None` if the user cancels.
pub async fn save_as(
    desktop: &AppHandle,
    name: &str,
    content: &[u8],
) -> Result<Option<String>, Problem> {
    let (sender, file) = tokio::sync::oneshot::channel();
    desktop.dialog().file().set_file_name(name).save_file(|file| drop(sender.send(file)));
    let Some(Ok(file)) = file.await.ok().flatten().map(|file| file.into_path()) else {
        return Ok(None);
    };
    let path = file.display().to_string();
    match tokio::fs::write(file, content).await {
        Ok(()) => Ok(Some(path)),
        Err(error) => Err(Problem::FileUnwritable { path, detail: error.to_string() }),
    }
}

pub async fn save_copy(desktop: &AppHandle, cached: &Path) -> Result<(), Problem> {
    let name = cached.file_name().unwrap_or_default().to_string_lossy();
    // `fs::copy` would keep the cache's owner-only permissions.
    let content = tokio::fs::read(cached).await.map_err(|_| Problem::MediaMissing)?;
    save_as(desktop, &name, &content).await.map(drop)
}
