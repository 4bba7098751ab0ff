//! Signed updates. `hermes_update` finds and downloads one, within limits that Tauri's updater
//! lacks. That updater then verifies it again, and installs it.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use hermes_platform::appimage;
use hermes_protocol::{LogError, Problem, Progress, UpdateOffer, blocking};
use hermes_update::{Download, Package, Privilege, Release, Source};
use serde_json::json;
use tauri::ipc::Channel;
use tauri::{AppHandle, Builder, Context, Manager, Window, WindowEvent, Wry};
use tauri_plugin_updater::UpdaterExt;
use tokio::sync::Mutex;

use crate::engine::{Engine, LatestTask};

/// Tauri holds this only in a build with a release address.
pub struct Updates {
    source: Source,
    found: Mutex<Option<(Release, Package)>>,
    downloaded: Mutex<Option<Download>>,
    downloading: LatestTask,
    is_installing: AtomicBool,
    restarts: AtomicBool,
}

pub fn add_to(builder: Builder<Wry>, context: &mut Context<Wry>) -> Builder<Wry> {
    let Some(source) = Source::of_this_build() else { return builder };
    let settings = json!({
        "pubkey": source.public_key,
        "requireSignedVersion": true,
        // Plain HTTP gets past `hermes_update` only on loopback.
        "dangerousInsecureTransportProtocol": source.address.starts_with("http:"),
    });
    context.config_mut().plugins.0.insert("updater".to_owned(), settings);
    let updates = Updates {
        source,
        found: Mutex::default(),
        downloaded: Mutex::default(),
        downloading: LatestTask::default(),
        is_installing: AtomicBool::new(false),
        restarts: AtomicBool::new(false),
    };
    let plugin = tauri_plugin_updater::Builder::new().build();
    builder.plugin(plugin).manage(updates).on_window_event(stay_open_while_installing)
}

pub fn are_offered(desktop: &AppHandle) -> bool {
    of(desktop).is_ok()
}

fn of(desktop: &AppHandle) -> Result<&Updates, Problem> {
    desktop.try_state::<Updates>().map(|it| it.inner()).ok_or(Problem::UpdateUnavailable)
}

pub async fn check(desktop: &AppHandle) -> Result<Option<UpdateOffer>, Problem> {
    let updates = of(desktop)?;
    let package = blocking(|| Package::of(&appimage::this_program().ok()?.0)).await;
    let package = package.ok_or(Problem::UpdateUnavailable)?;
    let release = updates.source.check(&package).await?;
    let offer = release.as_ref().map(Release::offer);
    *updates.found.lock().await = release.map(|release| (release, package));
    Ok(offer)
}

/// Downloads what the last check found, if it is still `version`. False means cancelled.
pub async fn download(
    desktop: &AppHandle,
    version: &str,
    progress: Channel<Progress>,
) -> Result<bool, Problem> {
    let updates = of(desktop)?;
    let found = updates.found.lock().await.clone();
    let found = found.filter(|(release, _)| release.version.to_string() == version);
    let (release, package) = found.ok_or(Problem::UpdateWithdrawn)?;
    let download = updates.source.download(release, package, |it| drop(progress.send(it)));
    let Some(download) = updates.downloading.run(download).await? else { return Ok(false) };
    *updates.downloaded.lock().await = Some(download);
    Ok(true)
}

pub fn cancel(desktop: &AppHandle) -> Result<(), Problem> {
    of(desktop).map(|updates| updates.downloading.cancel())
}

/// Installs the download and restarts. While a turn runs it does nothing and returns false,
/// unless the user has agreed to stop it.
pub async fn install(desktop: &AppHandle, stops_work: bool) -> Result<bool, Problem> {
    let updates = of(desktop)?;
    if !stops_work && desktop.state::<Engine>().app()?.live.has_running() {
        return Ok(false);
    }
    let download = updates.downloaded.lock().await.take().ok_or(Problem::UpdateWithdrawn)?;
    updates.is_installing.store(true, Ordering::SeqCst);
    let handle = desktop.clone();
    let installed = blocking(move || {
        handle.state::<Engine>().shut_down();
        replace_program(&handle, &download)
    });
    let installed = installed.await;
    updates.is_installing.store(false, Ordering::SeqCst);
    installed?;
    restart(desktop).map(|()| true)
}

fn replace_program(desktop: &AppHandle, download: &Download) -> Result<(), Problem> {
    // Tauri would run `dpkg -i`, which leaves the package broken if it needs a new library.
    if let Package::Deb { .. } = download.package {
        return download.install(Privilege::Polkit);
    }
    let Release { version, url, signature, .. } = &download.release;
    let release =
        json!({ "version": version.to_string(), "url": url.as_str(), "signature": signature });
    let install = || {
        // It wants an address, though it makes no request here. On Windows it would hide the
        // window before it starts the installer, and so hide a failure too.
        let builder = desktop.updater_builder().endpoints(vec![url.clone()])?.on_before_exit(|| ());
        let update = builder.build()?.restore_update(release)?;
        update.ok_or(tauri_plugin_updater::Error::ReleaseNotFound)?.install(&download.bytes)
    };
    install().map_err(|error| Problem::UpdateNotInstalled { detail: error.to_string() })
}

/// To end now could leave half a program.
fn stay_open_while_installing(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && window.state::<Updates>().is_installing.load(Ordering::SeqCst)
    {
        api.prevent_close();
    }
}

pub fn restart(desktop: &AppHandle) -> Result<(), Problem> {
    // Tauri's restart would hand on the paths of an AppImage's old mount.
    if cfg!(target_os = "linux") {
        of(desktop)?.restarts.store(true, Ordering::SeqCst);
        desktop.exit(0);
    } else {
        desktop.request_restart();
    }
    Ok(())
}

/// Call it as the program ends.
pub fn start_again_if_asked(desktop: &AppHandle) {
    if !of(desktop).is_ok_and(|updates| updates.restarts.load(Ordering::SeqCst)) {
        return;
    }
    let engine = desktop.state::<Engine>();
    let profile = engine.app().ok().and_then(|app| app.settings_view().profile);
    // This gives up the lock that allows only one window.
    desktop.cleanup_before_exit();
    let started = appimage::this_program().and_then(|(program, _)| {
        let mut command = Command::new(program);
        command.args(["--profile", profile.as_deref().unwrap_or("default")]);
        appimage::restore_user_environment(&mut command).spawn()
    });
    started.log_error("start the window again");
}
