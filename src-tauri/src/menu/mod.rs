//! The native menus, and what their items do.

mod layout;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

use hermes_protocol::{Language, Theme};
use tauri::ipc::Channel;
use tauri::menu::MenuEvent;
use tauri::{AppHandle, Manager, State};
use tauri_plugin_dialog::DialogExt;

use crate::{window, zoom};

mod id {
    // The page answers these three, under the same names.
    pub const NEW_CHAT: &str = "newChat";
    pub const SEARCH: &str = "search";
    pub const SETTINGS: &str = "settings";

    pub const QUIT: &str = "quit";
    pub const ZOOM_IN: &str = "zoomIn";
    pub const ZOOM_OUT: &str = "zoomOut";
    pub const ACTUAL_SIZE: &str = "actualSize";
    pub const FULL_SCREEN: &str = "fullScreen";
    pub const KEYS: &str = "keys";
}

struct Shown {
    language: Language,
    theme: Option<Theme>,
    page: Option<Channel<String>>,
}

/// Until the page says which language it speaks, the locale is the best guess.
pub fn show(desktop: &AppHandle) -> tauri::Result<()> {
    let language = match std::env::var("LANG").unwrap_or_default().get(..2) {
        Some("zh") => Language::Zh,
        Some("ja") => Language::Ja,
        _ => Language::En,
    };
    desktop.manage(Mutex::new(Shown { language, theme: None, page: None }));
    desktop.set_menu(layout::build(desktop, language)?).map(drop)
}

/// Gives the menus the page's language and theme, and sends it the items that are its own.
pub fn attach(
    desktop: &AppHandle,
    language: Language,
    theme: Option<Theme>,
    page: Channel<String>,
) -> tauri::Result<()> {
    let now = Shown { language, theme, page: Some(page) };
    let before = std::mem::replace(&mut *lock(&desktop.state()), now);
    if before.theme != theme {
        desktop.set_theme(theme.map(|theme| match theme {
            Theme::Light => tauri::Theme::Light,
            Theme::Dark => tauri::Theme::Dark,
        }));
    }
    if before.language != language {
        desktop.set_menu(layout::build(desktop, language)?)?;
    }
    Ok(())
}

pub fn answer(desktop: &AppHandle, event: MenuEvent) {
    let Some(window) = desktop.get_webview_window(window::LABEL) else { return };
    let shown = desktop.state();
    let _ = match event.id().as_ref() {
        id::QUIT => window.close(),
        id::ZOOM_IN => zoom::step(&window, 1),
        id::ZOOM_OUT => zoom::step(&window, -1),
        id::ACTUAL_SIZE => zoom::reset(&window),
        id::FULL_SCREEN => window.is_fullscreen().and_then(|it| window.set_fullscreen(!it)),
        id::KEYS => {
            let language = lock(&shown).language;
            let help = desktop.dialog().message(words::say(language, words::KEYS_EXPLAINED));
            help.title(words::say(language, words::KEYS)).parent(&window).show(drop);
            Ok(())
        }
        own @ (id::NEW_CHAT | id::SEARCH | id::SETTINGS) => {
            let page = lock(&shown).page.clone();
            page.map_or(Ok(()), |page| page.send(own.to_owned()))
        }
        _ => Ok(()),
    };
}

fn lock<'a>(shown: &State<'a, Mutex<Shown>>) -> MutexGuard<'a, Shown> {
    shown.inner().lock().unwrap_or_else(PoisonError::into_inner)
}
