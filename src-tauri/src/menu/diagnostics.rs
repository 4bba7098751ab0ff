//! Help's "Copy Diagnostics". It does not go through the page, so it works when the page does not.

use hermes_protocol::{Language, LogError};
use tauri::{Manager, WebviewWindow};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

use super::labels::{self, translate};
use crate::engine::Engine;

pub async fn copy(window: WebviewWindow, language: Language) {
    let version = &window.package_info().version;
    let text = match window.state::<Engine>().app() {
        Ok(app) => app.doctor.diagnostics().await,
        Err(problem) => format!("Hermes {version} could not start: {problem}"),
    };
    let parent = window.clone();
    let copy_and_confirm = move || {
        let dialog = match set_clipboard(&text) {
            Ok(()) => (parent.dialog().message(translate(language, labels::COPIED_EXPLAINED)))
                .title(translate(language, labels::COPIED)),
            Err(reason) => (parent.dialog().message(reason).kind(MessageDialogKind::Error))
                .title(translate(language, labels::NOT_COPIED)),
        };
        dialog.parent(&parent).show(drop);
    };
    window.run_on_main_thread(copy_and_confirm).log_error("copy the diagnostics");
}

/// GTK is already loaded, and reaches the clipboard of both X11 and Wayland.
#[cfg(target_os = "linux")]
fn set_clipboard(text: &str) -> Result<(), String> {
    gtk::Clipboard::get(&gtk::gdk::SELECTION_CLIPBOARD).set_text(text);
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn set_clipboard(text: &str) -> Result<(), String> {
    let copied = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_text(text));
    copied.map_err(|error| error.to_string())
}
