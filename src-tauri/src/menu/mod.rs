//! The native menus, and what their items do.

mod diagnostics;
mod labels;
mod layout;

use std::sync::{Mutex, MutexGuard, PoisonError};

use hermes_protocol::{Language, LogError, Theme};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State, async_runtime};
use tauri_plugin_dialog::DialogExt;

use crate::{window, zoom};

pub mod id {
    // The page handles these, under the same names.
    pub const NEW_CHAT: &str = "newChat";
    pub const SEARCH: &str = "search";
    pub const SETTINGS: &str = "settings";
    pub const FIND: &str = "find";
    pub const SIDEBAR: &str = "sidebar";
    pub const NEXT_CHAT: &str = "nextChat";
    pub const PREVIOUS_CHAT: &str = "previousChat";
    pub const CHECK_FOR_UPDATES: &str = "checkForUpdates";

    pub const QUIT: &str = "quit";
    pub const ZOOM_IN: &str = "zoomIn";
    pub const ZOOM_OUT: &str = "zoomOut";
    pub const ACTUAL_SIZE: &str = "actualSize";
    pub const FULL_SCREEN: &str = "fullScreen";
    pub const KEYS: &str = "keys";
    pub const COPY_DIAGNOSTICS: &str = "copyDiagnostics";
}

struct MenuState {
    language: Language,
    theme: Option<Theme>,
    page: Option<Channel<String>>,
}

/// Until the page says which language it uses, the locale is the best guess.
pub fn show(desktop: &AppHandle) -> tauri::Result<()> {
    let language = match std::env::var("LANG").unwrap_or_default().get(..2) {
        Some("zh") => Language::Zh,
        Some("ja") => Language::Ja,
        _ => Language::En,
    };
    desktop.manage(Mutex::new(MenuState { language, theme: None, page: None }));
    desktop.set_menu(layout::build(desktop, language)?).map(drop)
}

/// Gives the menus the page's language and theme, and sends `page` the items that it handles.
pub fn attach(
    desktop: &AppHandle,
    language: Language,
    theme: Option<Theme>,
    page: Channel<String>,
) {
    let handle = desktop.clone();
    // The page has a button for each of its items, so the user is not told of a failure.
    let work = move || {
        update(&handle, language, theme, page).log_error("update the menus");
    };
    // On the main thread, the old menu bar and the new one are swapped between two frames.
    desktop.run_on_main_thread(work).log_error("update the menus");
}

fn update(
    desktop: &AppHandle,
    language: Language,
    theme: Option<Theme>,
    page: Channel<String>,
) -> tauri::Result<()> {
    let now = MenuState { language, theme, page: Some(page) };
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

pub fn run_item(desktop: &AppHandle, item: &str) {
    let Some(window) = desktop.get_webview_window(window::LABEL) else { return };
    let state = desktop.state();
    let language = lock(&state).language;
    let result = match item {
        id::QUIT => window.close(),
        id::ZOOM_IN => zoom::step(&window, 1),
        id::ZOOM_OUT => zoom::step(&window, -1),
        id::ACTUAL_SIZE => zoom::reset(&window),
        id::FULL_SCREEN => window.is_fullscreen().and_then(|it| window.set_fullscreen(!it)),
        id::KEYS => {
            let help =
                desktop.dialog().message(labels::translate(language, labels::KEYS_EXPLAINED));
            help.title(labels::translate(language, labels::KEYS)).parent(&window).show(drop);
            Ok(())
        }
        id::COPY_DIAGNOSTICS => {
            async_runtime::spawn(diagnostics::copy(window, language));
            Ok(())
        }
        id::NEW_CHAT
        | id::SEARCH
        | id::SETTINGS
        | id::FIND
        | id::SIDEBAR
        | id::NEXT_CHAT
        | id::PREVIOUS_CHAT
        | id::CHECK_FOR_UPDATES => tell_page(desktop, item),
        _ => Ok(()),
    };
    result.log_error("run a menu item");
}

pub fn tell_page(desktop: &AppHandle, item: &str) -> tauri::Result<()> {
    let page = lock(&desktop.state()).page.clone();
    page.map_or(Ok(()), |page| page.send(item.to_owned()))
}

fn lock<'a>(state: &State<'a, Mutex<MenuState>>) -> MutexGuard<'a, MenuState> {
    state.inner().lock().unwrap_or_else(PoisonError::into_inner)
}
