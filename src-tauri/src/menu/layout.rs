//! Which item goes where, and its shortcut.

use hermes_protocol::Language;
use tauri::menu::{
    AboutMetadata, HELP_SUBMENU_ID, Menu, MenuItem, PredefinedMenuItem, SubmenuBuilder,
    WINDOW_SUBMENU_ID,
};
use tauri::{AppHandle, Wry};

use super::id;
use super::words::{self, Words};

const ON_MACOS: bool = cfg!(target_os = "macos");

pub fn build(desktop: &AppHandle, language: Language) -> tauri::Result<Menu<Wry>> {
    let say = |text: Words| words::say(language, text);
    let title = |text: Words| words::title(language, text);
    let item = |id: &str, text: Words, keys: &str| {
        MenuItem::with_id(desktop, id, say(text), true, Some(keys))
    };
    let settings = item(id::SETTINGS, words::SETTINGS, "CmdOrCtrl+,")?;
    let quit = item(id::QUIT, words::QUIT, "CmdOrCtrl+Q")?;
    let facts = AboutMetadata {
        name: Some("Hermes".to_owned()),
        version: Some(desktop.package_info().version.to_string()),
        comments: Some(say(words::DESCRIPTION).to_owned()),
        icon: desktop.default_window_icon().cloned(),
        ..AboutMetadata::default()
    };
    let about = PredefinedMenuItem::about(desktop, Some(say(words::ABOUT)), Some(facts))?;

    let file = SubmenuBuilder::new(desktop, title(words::FILE))
        .item(&item(id::NEW_CHAT, words::NEW_CHAT, "CmdOrCtrl+N")?)
        .item(&item(id::SEARCH, words::SEARCH, "CmdOrCtrl+K")?);
    // On macOS the clipboard's keys work only through these items.
    let edit = SubmenuBuilder::new(desktop, title(words::EDIT))
        .undo_with_text(say(words::UNDO))
        .redo_with_text(say(words::REDO))
        .separator()
        .cut_with_text(say(words::CUT))
        .copy_with_text(say(words::COPY))
        .paste_with_text(say(words::PASTE))
        .select_all_with_text(say(words::SELECT_ALL))
        .build()?;
    let full_screen_keys = if ON_MACOS { "Ctrl+Cmd+F" } else { "F11" };
    let view = SubmenuBuilder::new(desktop, title(words::VIEW))
        .item(&item(id::ZOOM_IN, words::ZOOM_IN, "CmdOrCtrl+=")?)
        .item(&item(id::ZOOM_OUT, words::ZOOM_OUT, "CmdOrCtrl+-")?)
        .item(&item(id::ACTUAL_SIZE, words::ACTUAL_SIZE, "CmdOrCtrl+0")?)
        .separator()
        .item(&item(id::FULL_SCREEN, words::FULL_SCREEN, full_screen_keys)?)
        .build()?;
    let help = SubmenuBuilder::with_id(desktop, HELP_SUBMENU_ID, title(words::HELP)).item(&item(
        id::KEYS,
        words::KEYS,
        "F1",
    )?);

    if !ON_MACOS {
        let file = file.separator().item(&settings).separator().item(&quit).build()?;
        return Menu::with_items(desktop, &[&file, &edit, &view, &help.item(&about).build()?]);
    }
    let own = SubmenuBuilder::new(desktop, "Hermes")
        .item(&about)
        .separator()
        .item(&settings)
        .separator()
        .services_with_text(say(words::SERVICES))
        .separator()
        .hide_with_text(say(words::HIDE))
        .hide_others_with_text(say(words::HIDE_OTHERS))
        .separator()
        .item(&quit)
        .build()?;
    let window = SubmenuBuilder::with_id(desktop, WINDOW_SUBMENU_ID, title(words::WINDOW))
        .minimize_with_text(say(words::MINIMIZE))
        .close_window_with_text(say(words::CLOSE))
        .build()?;
    Menu::with_items(desktop, &[&own, &file.build()?, &edit, &view, &window, &help.build()?])
}
