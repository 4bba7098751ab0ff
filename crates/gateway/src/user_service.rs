//! The gateway as a service of the user's own, which starts at login: a systemd unit, a launchd
//! agent, or a script in Windows' Startup folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use hermes_app::App;
use hermes_config::{Home, user_home};
use hermes_protocol::{Expected, LogError, Problem};
use sha2::{Digest, Sha256};
use tokio::process::Command;

use crate::control;

#[derive(Clone, Copy)]
enum System {
    Systemd,
    Launchd,
    Windows,
}

pub struct UserService {
    system: System,
    name: String,
    file: PathBuf,
}

/// Which of our two programs this process is. The service runs the same one.
#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Command,
    Window,
}

impl Program {
    /// The arguments that make it a gateway that has left its terminal.
    pub(crate) fn detached(self) -> &'static [&'static str] {
        match self {
            Self::Command => &["gateway", "run", "--detached"],
            Self::Window => &["--gateway"],
        }
    }

    fn as_service(self) -> &'static [&'static str] {
        match self {
            Self::Command => &["gateway", "run"],
            Self::Window => self.detached(),
        }
    }
}

/// What the service runs.
struct Launch {
    kind: Program,
    program: String,
    /// The argument that makes an AppImage run as the `hermes` command.
    first_argument: Option<&'static str>,
    profile: String,
    home: String,
    path: String,
}

/// Installs and starts the service, and returns the file that was written.
pub async fn install(app: &App, kind: Program) -> Result<PathBuf, Problem> {
    let home = &app.config.home;
    let service = UserService::of(home);
    let unwritable = |error| Problem::unwritable(&service.file, &error);
    let (program, first_argument) =
        hermes_platform::appimage::this_program().map_err(unwritable)?;
    let launch = Launch {
        kind,
        program: program.display().to_string(),
        first_argument,
        profile: home.profile().unwrap_or("default").to_owned(),
        home: home.path().display().to_string(),
        path: app.config.search_path().await.as_os_str().to_string_lossy().into_owned(),
    };
    if [&launch.program, &launch.home, &launch.path].iter().any(|it| it.contains(char::is_control))
    {
        return Err(Problem::InvalidValue { key: "PATH".into(), expected: Expected::Line });
    }
    let earlier = fs::read(&service.file).ok();
    fs::create_dir_all(service.file.parent().unwrap_or(Path::new(""))).map_err(unwritable)?;
    fs::write(&service.file, service.text(&launch)).map_err(unwritable)?;
    let was_running = app.database.gateway_state().pid.is_some();
    let started = async {
        service.enable(app).await?;
        control::stop(app).await?;
        service.start(app, kind).await?;
        control::until_up(app, None).await
    };
    let Err(problem) = started.await else { return Ok(service.file) };
    // A failure leaves all as it was.
    if earlier.is_none() {
        service.disable(app).await.log_error("disable the service");
    }
    earlier
        .map_or_else(|| fs::remove_file(&service.file), |it| fs::write(&service.file, it))
        .log_error("restore the service file");
    if was_running {
        control::start(app, kind).await.log_error("start the gateway again");
    }
    Err(problem)
}

pub fn is_installed(app: &App) -> bool {
    UserService::of(&app.config.home).is_installed()
}

/// Stops and removes the service, and returns the file that was removed.
pub async fn uninstall(app: &App) -> Result<Option<PathBuf>, Problem> {
    let service = UserService::of(&app.config.home);
    if !service.is_installed() {
        return Ok(None);
    }
    control::stop(app).await?;
    // The file must go even where the manager cannot be reached; without it nothing starts.
    service.disable(app).await.log_error("disable the service");
    fs::remove_file(&service.file).map_err(|error| Problem::unwritable(&service.file, &error))?;
    Ok(Some(service.file))
}

impl UserService {
    /// Each home has its own service, whose name differs from that of Hermes Agent's.
    pub fn of(home: &Home) -> Self {
        let hash = Sha256::digest(home.path().as_os_str().as_encoded_bytes());
        let suffix = hex::encode(&hash[..4]);
        let folder = |variable, usual| {
            let given = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
            given.unwrap_or_else(|| user_home().join(usual))
        };
        let (system, folder, extension) = match std::env::consts::OS {
            "macos" => (System::Launchd, user_home().join("Library/LaunchAgents"), "plist"),
            "windows" => {
                let startup = "Microsoft/Windows/Start Menu/Programs/Startup";
                (System::Windows, folder("APPDATA", "AppData/Roaming").join(startup), "cmd")
            }
            _ => {
                let units = folder("XDG_CONFIG_HOME", ".config").join("systemd/user");
                (System::Systemd, units, "service")
            }
        };
        let name = format!("hermes-desktop-gateway-{suffix}");
        Self { system, file: folder.join(format!("{name}.{extension}")), name }
    }

    fn is_installed(&self) -> bool {
        self.file.is_file()
    }

    /// On Windows no manager is involved, since the script only starts the program.
    pub fn is_managed(&self) -> bool {
        self.is_installed() && !matches!(self.system, System::Windows)
    }

    pub async fn start(&self, app: &App, kind: Program) -> Result<(), Problem> {
        match self.system {
            // Not `start`, which does nothing while the last process is still on its way out.
            System::Systemd => systemctl(app, &["restart", &self.name]).await,
            System::Launchd => run_manager(app, &["launchctl", "start", &self.name]).await,
            System::Windows => Box::pin(control::start(app, kind)).await.map(drop),
        }
    }

    async fn enable(&self, app: &App) -> Result<(), Problem> {
        match self.system {
            System::Systemd => {
                systemctl(app, &["daemon-reload"]).await?;
                systemctl(app, &["enable", &self.name]).await
            }
            System::Launchd => {
                control::stop(app).await?;
                let _not_loaded_yet = self.disable(app).await;
                run_manager(app, &["launchctl", "load", "-w", &self.file.to_string_lossy()]).await
            }
            System::Windows => Ok(()),
        }
    }

    async fn disable(&self, app: &App) -> Result<(), Problem> {
        match self.system {
            System::Systemd => systemctl(app, &["disable", &self.name]).await,
            System::Launchd => run_manager(app, &["launchctl", "remove", &self.name]).await,
            System::Windows => Ok(()),
        }
    }

    fn text(&self, launch: &Launch) -> String {
        let Launch { kind, program, first_argument, profile, home, path } = launch;
        match self.system {
            System::Systemd => {
                let escaped =
                    |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%");
                let [program, home, path] = [program, home, path].map(|it| escaped(it));
                let first_argument = first_argument.map(|it| format!(" {it}")).unwrap_or_default();
                let words = kind.as_service().join(" ");
                format!(
                    "[Unit]\nDescription=Hermes gateway\n\n[Service]\n\
                     ExecStart=\"{program}\"{first_argument} --profile {profile} {words}\n\
                     Environment=\"HERMES_HOME={home}\"\nEnvironment=\"PATH={path}\"\n\
                     Restart=on-failure\nRestartSec=10\nKillMode=mixed\n\n\
                     [Install]\nWantedBy=default.target\n"
                )
            }
            System::Launchd => {
                let string =
                    |text: &str| format!("<string>{}</string>", html_escape::encode_text(text));
                let words = [&[program.as_str(), "--profile", profile], kind.as_service()].concat();
                let words: String = words.into_iter().map(string).collect();
                let [label, home, path] = [&self.name, home, path].map(|it| string(it));
                format!(
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
                     <key>Label</key>{label}\n\
                     <key>ProgramArguments</key><array>{words}</array>\n\
                     <key>EnvironmentVariables</key>\
                     <dict><key>HERMES_HOME</key>{home}<key>PATH</key>{path}</dict>\n\
                     <key>RunAtLoad</key><true/>\n\
                     <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n\
                     </dict></plist>\n"
                )
            }
            System::Windows => {
                let [program, home] = [program, home].map(|it| it.replace('%', "%%"));
                let line = match kind {
                    Program::Command => format!("\"{program}\" --profile {profile} gateway start"),
                    Program::Window => {
                        format!("start \"\" \"{program}\" --profile {profile} --gateway")
                    }
                };
                format!("@echo off\r\nchcp 65001 >nul\r\nset \"HERMES_HOME={home}\"\r\n{line}\r\n")
            }
        }
    }
}

async fn systemctl(app: &App, words: &[&str]) -> Result<(), Problem> {
    run_manager(app, &[&["systemctl", "--user"], words].concat()).await
}

/// Passes on the whole environment, which a service manager needs to find the user's session.
async fn run_manager(app: &App, words: &[&str]) -> Result<(), Problem> {
    let mut command = Command::new(words[0]);
    hermes_platform::appimage::restore_user_environment(command.as_std_mut());
    command.args(&words[1..]).env("PATH", app.config.search_path().await.as_os_str());
    match command.stdin(Stdio::null()).output().await {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(Problem::InstallFailed {
            command: words.join(" "),
            exit_code: output.status.code(),
            output: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        }),
        Err(error) => Err(Problem::not_started(words[0], &error)),
    }
}
