//! `hermes doctor`: what works, what does not, and how to mend it.

mod chat_apps;
mod sandbox;
mod terminal;
mod webhooks;

use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use futures::future::join_all;
use hermes_config::{Config, Launch, ServerConfig};
use hermes_mcp::Supervisor;
use hermes_platform::log::LogFile;
use hermes_platform::process::{Program, SearchPath};
use hermes_protocol::{Problem, Redact};
use hermes_secrets::Redactor;
use serde::Serialize;

use crate::{
    ActiveBackend, ChatApps, Database, LiveConfig, Masking, ModelTrial, Servers, Toolsets,
};

const RUNTIMES: [&str; 5] = ["node", "npx", "uv", "uvx", "git"];
const DIAGNOSTICS_LOG_LINES: usize = 200;
const IN_CONFIG: &str = "Correct it in config.yaml.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Worth knowing, with nothing wrong.
    Note,
    Skipped,
    Warning,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// `config`, `database`, `model`, `keychain`, `runtimes`, `terminal`, `servers`, `chat_apps` or
    /// `webhooks`.
    pub area: &'static str,
    pub subject: String,
    #[serde(rename = "status")]
    pub health: Health,
    pub message: String,
    /// Everything that is not `Ok` has one.
    pub fix: Option<String>,
}

/// An area, and a thing in it.
#[derive(Clone, Copy)]
struct Subject<'a>(&'static str, &'a str);

impl Subject<'_> {
    fn is(self, health: Health, message: impl ToString, fix: impl ToString) -> Finding {
        Finding { health, fix: Some(fix.to_string()), ..self.ok(message) }
    }

    fn ok(self, message: impl ToString) -> Finding {
        let subject = self.1.to_owned();
        let message = message.to_string();
        Finding { area: self.0, subject, health: Health::Ok, message, fix: None }
    }

    /// `fix` is for a problem that has no next step of its own.
    fn has(self, health: Health, problem: &Problem, fix: &str) -> Finding {
        self.is(health, problem, problem.next_step().as_deref().unwrap_or(fix))
    }

    fn offline(self) -> Finding {
        self.is(Health::Skipped, "not tried", "Run `hermes doctor` without `--offline`.")
    }
}

#[derive(new)]
#[allow(clippy::too_many_arguments)]
pub struct Doctor {
    backend: Arc<ActiveBackend>,
    chat_apps: Arc<ChatApps>,
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    model_trial: Arc<ModelTrial>,
    redactor: Redactor,
    servers: Arc<Servers>,
    supervisor: Supervisor,
    toolsets: Arc<Toolsets>,
}

impl Doctor {
    /// With `offline`, no request is sent and no server is started. Drop the future to cancel.
    pub async fn diagnose(&self, offline: bool) -> Vec<Finding> {
        let config = self.config.current();
        let path = self.supervisor.search_path().await;
        let enabled = || config.servers.iter().filter(|server| server.enabled);
        let servers = join_all(enabled().map(|server| self.check_server(server, path, offline)));
        let (model, keychain, servers) =
            tokio::join!(self.check_model(offline), self.check_keychain(), servers);
        let mut findings = [
            self.check_config(&config),
            self.check_database(),
            model,
            vec![keychain],
            RUNTIMES.map(|name| self.check_runtime(name, &config, path)).into(),
            sandbox::check(&config, path).await.into_iter().collect(),
            self.check_terminal(offline).await.into_iter().collect(),
            servers.concat(),
            self.check_chat_apps(offline).await,
            webhooks::check(&config),
        ]
        .concat();
        for finding in &mut findings {
            let texts = [&mut finding.subject, &mut finding.message];
            texts.into_iter().chain(&mut finding.fix).for_each(|text| self.redactor.mask(text));
        }
        findings
    }

    /// A masked text for a bug report: the version, the offline findings and the end of the log.
    pub async fn diagnostics(&self) -> String {
        let mut lines = vec![format!("Hermes {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"))];
        for Finding { area, subject, health, message, .. } in self.diagnose(true).await {
            lines.push(format!("{health:?}: {area}, {subject}: {message}"));
        }
        let log = LogFile::engine(self.config.home.path()).tail(DIAGNOSTICS_LOG_LINES);
        let log = log.unwrap_or_else(|error| format!("It could not be read: {error}"));
        self.redactor.redact(&format!("{}\n\nLog:\n{log}", lines.join("\n")))
    }

    fn check_config(&self, config: &Config) -> Vec<Finding> {
        let file = Subject("config", "config.yaml");
        let home = &self.config.home;
        let path = home.config_path();
        let mut findings = vec![match &self.config.problem() {
            Some(problem) => file.has(Health::Failed, problem, IN_CONFIG),
            None if path.exists() => file.ok(path.display()),
            None => {
                let message = format!("{} does not exist", path.display());
                file.is(Health::Note, message, "Run `hermes setup`.")
            }
        }];
        let warnings = self.toolsets.config_warnings();
        findings
            .extend(warnings.iter().map(|problem| file.has(Health::Warning, problem, IN_CONFIG)));
        let ignored = config.ignored_keys();
        if !ignored.is_empty() {
            let message = format!("these have no effect here: {}", ignored.join(", "));
            let fix = "Keep them if Hermes Agent uses this file too; otherwise remove them.";
            findings.push(Subject("config", "ignored keys").is(Health::Note, message, fix));
        }
        findings.extend(check_env_file(&home.env_path()));
        findings
    }

    fn check_database(&self) -> Vec<Finding> {
        let chats = Subject("database", "chats");
        let home = self.config.home.path();
        let usual = home.join("state.db");
        if !usual.exists() && !home.join("sessions.db").exists() {
            return vec![chats.ok("none are saved yet")];
        }
        let opened = self.database.store().and_then(|it| it.check().map(|()| it));
        let store = match opened {
            Ok(store) => store,
            Err(problem) => {
                return vec![chats.has(Health::Failed, &problem, "Move the file aside.")];
            }
        };
        let foreign = (store.path() != usual && usual.exists()).then(|| {
            let fix = "If it is Hermes Agent's, `hermes import-agent hermes` copies its chats.";
            Subject("database", "state.db").is(
                Health::Note,
                "it is not ours, and is left alone",
                fix,
            )
        });
        [chats.ok(store.path().display())].into_iter().chain(foreign).collect()
    }

    async fn check_model(&self, offline: bool) -> Vec<Finding> {
        const FIX: &str = "Run `hermes setup`.";
        let default = Subject("model", "default");
        if self.config.usable().is_err() {
            let message = "neither it nor a server was tried";
            return vec![default.is(Health::Skipped, message, "Mend config.yaml first.")];
        }
        let (choice, endpoint) = match self.config.model_for(None) {
            Ok(found) => found,
            Err(problem) => return vec![default.has(Health::Failed, &problem, FIX)],
        };
        let model = Subject("model", &choice.model);
        if offline {
            return vec![model.offline()];
        }
        match self.model_trial.send(&endpoint, &choice.model).await {
            Ok(check) => {
                let warnings = check.warnings.iter().map(|it| model.has(Health::Warning, it, FIX));
                let answers = model.ok(format!("answers, through '{}'", choice.provider));
                [answers].into_iter().chain(warnings).collect()
            }
            Err(problem) => vec![model.has(Health::Failed, &problem, FIX)],
        }
    }

    /// Never a failure: without it, a sign-in is kept in a file.
    async fn check_keychain(&self) -> Finding {
        let keychain = Subject("keychain", "sign-ins");
        match self.supervisor.check_keychain().await {
            Ok(true) => keychain.ok("the system's keychain takes them"),
            Ok(false) => keychain.is(
                Health::Note,
                "no keychain can be reached, so they go to files that only you can read",
                "To use one, sign in from a desktop session; on Linux, with GNOME Keyring or KWallet.",
            ),
            Err(problem) => keychain.has(Health::Warning, &problem, "Unlock it."),
        }
    }

    fn check_runtime(&self, name: &str, config: &Config, path: &SearchPath) -> Finding {
        let runtime = Subject("runtimes", name);
        let folder = self.config.default_folder();
        let problem = match path.find(&Program { command: name, args: &[], env: &[], cwd: &folder })
        {
            Ok(found) => return runtime.ok(found.display()),
            Err(problem) => problem,
        };
        let fix = match &problem {
            Problem::ProgramMissing { comes_with: Some(_), .. } => problem.next_step(),
            _ => None,
        };
        let fix = fix.unwrap_or_else(|| format!("Install {name}, and put it on the PATH."));
        let needy = config.servers.iter().filter(|it| it.enabled && needs(it, name, &folder));
        match needy.map(|it| format!("'{}'", it.name)).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => {
                runtime.is(Health::Note, "not found, and no enabled server needs it", fix)
            }
            names => runtime.is(Health::Failed, format!("not found, and needed by {names}"), fix),
        }
    }

    async fn check_server(
        &self,
        config: &ServerConfig,
        path: &SearchPath,
        offline: bool,
    ) -> Vec<Finding> {
        let server = Subject("servers", &config.name);
        let folder = self.config.default_folder();
        let checked = match offline {
            true => can_launch(config, &folder, path).map(|()| None),
            false => self.servers.check(&config.name).await.map(Some),
        };
        let (verdict, warnings) = match &checked {
            Ok(Some(check)) => {
                let message = format!("connects; tools: {}", check.tools.len());
                (server.ok(message), &check.warnings)
            }
            Ok(None) => (server.offline(), &config.warnings),
            Err(problem) => {
                let fix = format!("Check its entry, then run `hermes mcp test {}`.", config.name);
                (server.has(Health::Failed, problem, &fix), &config.warnings)
            }
        };
        let warnings = warnings.iter().map(|it| server.has(Health::Warning, it, IN_CONFIG));
        [verdict].into_iter().chain(warnings).collect()
    }
}

/// What can be known of an entry without starting it.
fn can_launch(server: &ServerConfig, folder: &Path, path: &SearchPath) -> Result<(), Problem> {
    match server.entry.as_ref().map_err(Clone::clone)?.launch(folder)? {
        Launch::Stdio { command, args, env, cwd } => {
            let cwd = folder.join(cwd.unwrap_or_default());
            path.find(&Program { command: &command, args: &args, env: &env, cwd: &cwd }).map(drop)
        }
        Launch::Http(_) => Ok(()),
    }
}

/// A server that has a `PATH` of its own, or a full path for its command, does not look in ours.
fn needs(server: &ServerConfig, runtime: &str, folder: &Path) -> bool {
    let launch = server.entry.as_ref().ok().and_then(|entry| entry.launch(folder).ok());
    let Some(Launch::Stdio { command, args, env, .. }) = launch else { return false };
    let command = command.trim_end_matches(".exe").trim_end_matches(".cmd");
    let is_needed = match runtime {
        "node" => ["node", "npx", "npm"].contains(&command),
        "git" => args.iter().any(|arg| arg.starts_with("git+") || arg == "mcp-server-git"),
        _ => command == runtime,
    };
    is_needed && !env.iter().any(|(name, _)| name.eq_ignore_ascii_case("PATH"))
}

#[cfg(unix)]
fn check_env_file(path: &Path) -> Option<Finding> {
    use std::os::unix::fs::PermissionsExt;

    let file = Subject("config", ".env");
    let mode = path.metadata().ok()?.permissions().mode();
    if mode & 0o077 == 0 {
        return Some(file.ok("only you can read it"));
    }
    let message =
        format!("it holds your keys, and is open to other users (mode {:o})", mode & 0o777);
    let quoted = path.display().to_string().replace('\'', r"'\''");
    Some(file.is(Health::Warning, message, format!("Run `chmod 600 '{quoted}'`.")))
}

/// On Windows a file has the rights of its folder, which is in the user's own profile.
#[cfg(not(unix))]
fn check_env_file(_: &Path) -> Option<Finding> {
    None
}
