//! An app started from a dock or a menu lacks the `PATH` that nvm, Homebrew and the like set up.

use std::time::Duration;

use hermes_app::SearchPath;
use hermes_protocol::LogError;
use tauri::AppHandle;
use tauri_plugin_shell::ShellExt;
use tauri_plugin_shell::process::CommandEvent;

/// Start-up files can be slow, or wait for input that never comes.
const TIMEOUT: Duration = Duration::from_secs(10);
const MARKER: &str = "hermes-path-follows";

pub async fn search_path(desktop: &AppHandle) -> SearchPath {
    let inherited = SearchPath::inherited();
    match ask_login_shell(desktop).await {
        Some(path) => inherited.with_login_shell(&path),
        None => inherited,
    }
}

async fn ask_login_shell(desktop: &AppHandle) -> Option<String> {
    // Windows gives every program the user's PATH. A start from a terminal has it already, and an
    // interactive shell would take that terminal over.
    if cfg!(windows) || std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return None;
    }
    let shell = std::env::var("SHELL").unwrap_or_else(|_| "/bin/sh".to_owned());
    // `printenv` reads the same in every shell; fish would print `$PATH` with spaces.
    let script = format!("echo; echo {MARKER}; printenv PATH");
    let command = desktop.shell().command(shell).args(["-i", "-l", "-c", &script]);
    let command = command.env_clear().envs(hermes_platform::appimage::user_environment());
    let command = command.current_dir(hermes_app::user_home());
    let (mut events, child) = command.spawn().log_error("start the login shell")?;
    let read = async {
        let mut after_marker = false;
        while let Some(event) = events.recv().await {
            let CommandEvent::Stdout(line) = event else { continue };
            let line = String::from_utf8_lossy(&line).trim().to_owned();
            if after_marker {
                return Some(line);
            }
            after_marker = line == MARKER;
        }
        None
    };
    let path = tokio::time::timeout(TIMEOUT, read).await;
    // This fails if the shell has already ended.
    let _ = child.kill();
    path.log_error("read the PATH of the login shell")?
}
