//! `hermes://` links, and the second launch that brings one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use hermes_app::Home;
use hermes_protocol::LogError;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, Wry, async_runtime};
use tauri_plugin_deep_link::DeepLinkExt;

use crate::engine::Engine;
use crate::link_handler;

/// Each home folder has one window. The plugin tells instances apart by the app's identifier on
/// Windows and macOS, so there it is left out for a profile named by `-p`.
pub fn single_instance(profile: Option<&str>) -> Option<TauriPlugin<Wry>> {
    if profile.is_some() && !cfg!(target_os = "linux") {
        return None;
    }
    let mut home = DefaultHasher::new();
    Home::locate(profile).ok()?.path().hash(&mut home);
    let builder = tauri_plugin_single_instance::Builder::new()
        .dbus_id(format!("dev.hermes_desktop.home{:x}", home.finish()))
        .callback(|desktop, arguments, folder| {
            match &arguments[..] {
                [_, .., file] if is_file(file) => {
                    open(desktop, [Path::new(&folder).join(file).display().to_string()]);
                }
                // The deep-link plugin takes a link only as the sole argument.
                [_, _, .., link] => open(desktop, [link.clone()]),
                _ => {}
            }
            raise(desktop);
        });
    Some(builder.build())
}

/// Opens the link that started this program, and later ones. `argument` is a link on
/// this program's own command line.
pub fn listen(desktop: &AppHandle, argument: Option<String>) {
    let links = desktop.deep_link();
    let handle = desktop.clone();
    links.on_open_url(move |event| open(&handle, event.urls().into_iter().map(String::from)));
    let at_launch = links.get_current().ok().flatten().and_then(|urls| urls.into_iter().next());
    let argument = argument.map(|it| match std::path::absolute(&it) {
        Ok(path) if is_file(&it) => path.display().to_string(),
        _ => it,
    });
    open(desktop, at_launch.map(String::from).or(argument));
}

/// It runs several programs, so call it once the page has drawn.
pub fn register(desktop: &AppHandle) {
    if cfg!(target_os = "linux")
        && let Ok(folder) = desktop.path().data_dir()
    {
        async_runtime::spawn_blocking(move || {
            link_handler::register(&folder).log_error("register hermes:// links")
        });
    }
}

fn open(desktop: &AppHandle, links: impl IntoIterator<Item = String>) {
    let Some(engine) = desktop.try_state::<Engine>() else { return };
    let Ok(app) = engine.app() else { return };
    let (files, links): (Vec<_>, _) = links.into_iter().partition(|it| is_file(it));
    app.setups.open_bundles_among(files);
    for link in links.into_iter().filter(|link| link.contains(':')) {
        app.setups.open_link(&link);
        raise(desktop);
    }
}

/// A web page can send a link, and must not name a file on this machine with it.
fn is_file(argument: &str) -> bool {
    // A Windows drive reads as a scheme of one letter.
    let is_link = url::Url::parse(argument).is_ok_and(|it| it.scheme().len() > 1);
    hermes_app::is_bundle(argument) && !is_link
}

fn raise(desktop: &AppHandle) {
    for window in desktop.webview_windows().values() {
        window.unminimize().log_error("restore the window");
        window.set_focus().log_error("focus the window");
    }
}
