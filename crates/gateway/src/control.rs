//! Starting and stopping the gateway from another process.

use std::io::{Read, Seek, SeekFrom};
use std::time::{Duration, Instant};

use hermes_app::App;
use hermes_platform::log::LogFile;
use hermes_protocol::Problem;
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::user_service::{Program, UserService};

const TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Returns its process id, also if it was running already. This very program becomes a
/// detached gateway; where a user service is installed, that is started instead.
pub async fn start(app: &App, kind: Program) -> Result<u32, Problem> {
    if let Some(pid) = app.database.gateway_state().pid {
        return Ok(pid);
    }
    app.settings_view().config_problem.map_or(Ok(()), Err)?;
    let home = &app.config.home;
    let service = UserService::of(home);
    if service.is_managed() {
        service.start(app, kind).await?;
        return until_up(app, None).await;
    }
    home.ensure()?;
    let failed = |error: std::io::Error| Problem::GatewayFailed { detail: error.to_string() };
    let log = LogFile::gateway(home.path());
    let file = log.open().map_err(failed)?;
    let logged = file.metadata().map_err(failed)?.len();
    let (program, first) = hermes_platform::appimage::this_program().map_err(failed)?;
    let mut command = Command::new(program);
    hermes_platform::appimage::restore_user_environment(command.as_std_mut()).args(first);
    command.args(["--profile", home.profile().unwrap_or("default")]).args(kind.detached());
    command.env("HERMES_HOME", home.path()).env("PATH", app.config.search_path().await.as_os_str());
    command.current_dir(home.path());
    let child = hermes_platform::process::start_detached(command, file).map_err(failed)?;
    until_up(app, Some(child)).await.map_err(|problem| {
        let mut detail = String::new();
        let read = std::fs::File::open(&log.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(logged))?;
            file.take(4096).read_to_string(&mut detail)
        });
        if read.is_ok_and(|size| size > 0) { Problem::GatewayFailed { detail } } else { problem }
    })
}

/// Installs or removes the user service. A gateway that runs goes on running.
pub async fn set_starts_at_login(app: &App, kind: Program, is_on: bool) -> Result<(), Problem> {
    if is_on {
        return crate::install(app, kind).await.map(drop);
    }
    let was_running = app.database.gateway_state().pid.is_some();
    crate::uninstall(app).await?;
    if was_running { start(app, kind).await.map(drop) } else { Ok(()) }
}

/// Returns whether one was running.
pub async fn stop(app: &App) -> Result<bool, Problem> {
    let Some(pid) = app.database.gateway_state().pid else { return Ok(false) };
    app.database.ask_gateway_to_stop()?;
    let started = Instant::now();
    while app.database.gateway_state().pid == Some(pid) {
        if started.elapsed() > TIMEOUT {
            return Err(Problem::GatewayStuck { pid, seconds: TIMEOUT.as_secs() });
        }
        sleep(POLL_INTERVAL).await;
    }
    Ok(true)
}

pub(crate) async fn until_up(app: &App, mut child: Option<Child>) -> Result<u32, Problem> {
    let started = Instant::now();
    let mut pid = None;
    while started.elapsed() < TIMEOUT {
        let has_exited = child.as_mut().is_some_and(|it| !matches!(it.try_wait(), Ok(None)));
        let state = app.database.gateway_state();
        pid = state.pid;
        // Wait for the webhook port too, since the caller may send a webhook next.
        let is_ready =
            !app.config.current().webhooks().enabled || state.services.contains_key("webhook");
        if (pid.is_some() && is_ready) || (pid.is_none() && has_exited) {
            break;
        }
        sleep(POLL_INTERVAL).await;
    }
    pid.ok_or(Problem::GatewayFailed { detail: String::new() })
}
