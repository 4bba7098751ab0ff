//! Which item goes where, and its shortcut.

use hermes_protocol::Language;
use tauri::menu::{
    AboutMetadata, HELP_SUBMENU_ID, Menu, MenuItem, PredefinedMenuItem, SubmenuBuilder,
    WINDOW_SUBMENU_ID,
};
use tauri::{AppHandle, Wry};

use super::id;
use super::labels::{self, Label};
use crate::updates;

const ON_MACOS: bool = cfg!(target_os = "macos");

pub fn build(desktop: &AppHandle, language: Language) -> tauri::Result<Menu<Wry>> {
    let translate = |text: Label| labels::translate(language, text);
    let title = |text: Label| labels::title(language, text);
    let item = |id: &str, text: Label, keys: &str| {
        MenuItem::with_id(desktop, id, translate(text), true, Some(keys))
    };
    let settings = item(id::SETTINGS, labels::SETTINGS, "CmdOrCtrl+,")?;
    let quit = item(id::QUIT, labels::QUIT, "CmdOrCtrl+Q")?;
    let metadata = AboutMetadata {
        name: Some("Hermes".to_owned()),
        version: Some(desktop.package_info().version.to_string()),
        comments: Some(translate(labels::DESCRIPTION).to_owned()),
        icon: desktop.default_window_icon().cloned(),
        ..AboutMetadata::default()
    };
    let about = PredefinedMenuItem::about(desktop, Some(translate(labels::ABOUT)), Some(metadata))?;

    let file = SubmenuBuilder::new(desktop, title(labels::FILE))
        .item(&item(id::NEW_CHAT, labels::NEW_CHAT, "CmdOrCtrl+N")?)
        .item(&item(id::SEARCH, labels::SEARCH, "CmdOrCtrl+K")?);
    // On macOS the clipboard's keys work only through these items.
    let edit = SubmenuBuilder::new(desktop, title(labels::EDIT))
        .undo_with_text(translate(labels::UNDO))
        .redo_with_text(translate(labels::REDO))
        .separator()
        .cut_with_text(translate(labels::CUT))
        .copy_with_text(translate(labels::COPY))
        .paste_with_text(translate(labels::PASTE))
        .select_all_with_text(translate(labels::SELECT_ALL))
        .separator()
        .item(&item(id::FIND, labels::FIND, "CmdOrCtrl+F")?)
        .build()?;
    let full_screen_keys = if ON_MACOS { "Ctrl+Cmd+F" } else { "F11" };
    let view = SubmenuBuilder::new(desktop, title(labels::VIEW))
        .item(&item(id::ZOOM_IN, labels::ZOOM_IN, "CmdOrCtrl+=")?)
        .item(&item(id::ZOOM_OUT, labels::ZOOM_OUT, "CmdOrCtrl+-")?)
        .item(&item(id::ACTUAL_SIZE, labels::ACTUAL_SIZE, "CmdOrCtrl+0")?)
        .separator()
        .item(&item(id::SIDEBAR, labels::SIDEBAR, "CmdOrCtrl+B")?)
        .item(&item(id::NEXT_CHAT, labels::NEXT_CHAT, "CmdOrCtrl+]")?)
        .item(&item(id::PREVIOUS_CHAT, labels::PREVIOUS_CHAT, "CmdOrCtrl+[")?)
        .separator()
        .item(&item(id::FULL_SCREEN, labels::FULL_SCREEN, full_screen_keys)?)
        .build()?;
    let help = SubmenuBuilder::with_id(desktop, HELP_SUBMENU_ID, title(labels::HELP)).item(&item(
        id::KEYS,
        labels::KEYS,
        "F1",
    )?);
    let help = help.text(id::COPY_DIAGNOSTICS, translate(labels::COPY_DIAGNOSTICS));
    let with_updates = |menu| match updates::are_offered(desktop) {
        true => {
            SubmenuBuilder::text(menu, id::CHECK_FOR_UPDATES, translate(labels::CHECK_FOR_UPDATES))
        }
        false => menu,
    };

    if !ON_MACOS {
        let file = file.separator().item(&settings).separator().item(&quit).build()?;
        let help = with_updates(help).item(&about).build()?;
        return Menu::with_items(desktop, &[&file, &edit, &view, &help]);
    }
    let app_menu = with_updates(SubmenuBuilder::new(desktop, "Hermes").item(&about))
        .separator()
        .item(&settings)
        .separator()
        .services_with_text(translate(labels::SERVICES))
        .separator()
        .hide_with_text(translate(labels::HIDE))
        .hide_others_with_text(translate(labels::HIDE_OTHERS))
        .separator()
        .item(&quit)
        .build()?;
    let window = SubmenuBuilder::with_id(desktop, WINDOW_SUBMENU_ID, title(labels::WINDOW))
        .minimize_with_text(translate(labels::MINIMIZE))
        .close_window_with_text(translate(labels::CLOSE))
        .build()?;
    Menu::with_items(desktop, &[&app_menu, &file.build()?, &edit, &view, &window, &help.build()?])
}
