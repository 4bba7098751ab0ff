use hermes_protocol::LogError;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, DragDropEvent, Manager, WebviewWindowBuilder, Window, WindowEvent};
use url::Url;

use crate::engine::Engine;
use crate::{menu, placement, zoom};

pub const LABEL: &str = "main";

pub fn open(desktop: &AppHandle) -> tauri::Result<()> {
    let config = desktop.config();
    let dev_server = config.build.dev_url.clone().filter(|_| tauri::is_dev());
    let handle = desktop.clone();
    let window = WebviewWindowBuilder::from_config(desktop, &config.app.windows[0])?
        .visible(false)
        // WebView2 would reload at F5 and print at Ctrl+P.
        .browser_accelerator_keys(false)
        // Linux and macOS ask this about frames too.
        .on_navigation(move |url| {
            is_our_page(url, dev_server.as_ref()) || handle.state::<Engine>().app_frames.serves(url)
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .build()?;
    #[cfg(unix)]
    crate::link_hints::switch_off(&window)?;
    // The web view's own process is starting meanwhile.
    menu::show(desktop)?;
    placement::restore(&window);
    zoom::restore(&window).log_error("restore the zoom");
    window.show()
}

pub fn forward_dropped_files(window: &Window, event: &WindowEvent) {
    if let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event
        && let Ok(app) = window.state::<Engine>().app()
    {
        let paths = paths.iter().map(|path| path.display().to_string()).collect();
        app.attachments.files_dropped(app.setups.open_bundles_among(paths));
    }
}

fn is_our_page(url: &Url, dev_server: Option<&Url>) -> bool {
    let address = (url.scheme(), url.host_str(), url.port());
    match dev_server {
        Some(server) => url.origin() == server.origin(),
        None if cfg!(windows) => address == ("http", Some("tauri.localhost"), None),
        None => address == ("tauri", Some("localhost"), None),
    }
}

/// Exits with a clear message if there is no display, as over SSH. GTK would panic instead.
#[cfg(target_os = "linux")]
pub fn require_display() {
    if gtk::init().is_err() {
        eprintln!(
            "The window cannot open: neither DISPLAY nor WAYLAND_DISPLAY names a display that \
             answers. Start it from your desktop, or chat in this terminal with `hermes --tui`."
        );
        std::process::exit(1);
    }
}
