//! The `terminal` section: where commands run, and with which variables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use hermes_protocol::{Problem, Secret};
use hermes_secrets::{find_secrets, is_secret_name, placeholder::is_variable_name};

use crate::keys::settings::{ENV_PASSTHROUGH, PERSISTENT_SHELL, TERMINAL_CWD, TERMINAL_TIMEOUT};
use crate::keys::{Fields, Key, tools as key};
use crate::known_secrets::known_secrets;
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Config, Result, expand_tilde};

const SECTION: &str = "terminal";
const SUDO_PASSWORD: &str = "SUDO_PASSWORD";

/// It has no `Debug`: its variables may hold secrets.
#[derive(Clone)]
pub struct TerminalSettings {
    pub backend: TerminalBackend,
    /// `terminal.shell` asks for it, also where there is a `sh`.
    pub wants_powershell: bool,
    pub timeout: Duration,
    /// The folder and the exported variables carry over from one command to the next.
    pub keeps_state: bool,
    /// This program's own environment, without what may be a secret.
    pub inherited: Vec<(String, String)>,
    /// The variables that the user has chosen to pass to every command.
    pub passed: Vec<(String, String)>,
    pub sudo_password: Option<Secret>,
}

#[derive(Clone, PartialEq)]
pub enum TerminalBackend {
    Local,
    Ssh(SshHost),
    Docker(Container, DockerOptions),
    Singularity(Container),
    /// The list holds the variables that Modal's SDK reads.
    Modal(Container, Vec<(String, String)>),
    Daytona(Container, DaytonaAccount),
}

#[derive(Clone, PartialEq)]
pub struct SshHost {
    /// Empty when none is set.
    pub host: String,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub key: Option<PathBuf>,
    pub folder: Option<String>,
}

/// A limit of zero means no limit.
#[derive(Clone, PartialEq)]
pub struct Container {
    pub image: String,
    pub cpu: f64,
    pub memory_mb: u32,
    pub disk_mb: u32,
    pub is_persistent: bool,
}

#[derive(Clone, PartialEq)]
pub struct DockerOptions {
    pub program: Option<PathBuf>,
    pub volumes: Vec<String>,
    pub extra_args: Vec<String>,
    pub has_network: bool,
    pub mounts_folder: bool,
}

#[derive(Clone, PartialEq)]
pub struct DaytonaAccount {
    pub key: Option<Secret>,
    pub url: Option<String>,
}

impl Config {
    /// Fails wherever a default would run commands in another place, or with fewer limits, than
    /// the user meant.
    pub fn terminal(&self) -> Result<TerminalSettings> {
        let layout_problem = self.warnings.iter().find(|warning| match warning {
            Problem::MisspelledKey { suggestion, .. } => {
                suggestion == SECTION || suggestion == key::BACKEND.name()
            }
            Problem::InvalidValue { key, .. } => key == SECTION,
            _ => false,
        });
        let mut reader = Reader::new(&self.snapshot);
        let backend = reader.backend();
        if let Some(problem) = layout_problem.or(reader.problems.first()) {
            return Err(problem.clone());
        }
        let mut passed = reader.variables(self.get(ENV_PASSTHROUGH));
        passed.extend(reader.passed);
        passed.retain(|(name, _)| name != SUDO_PASSWORD);
        let sudo_password = self.snapshot.variables.get(SUDO_PASSWORD);
        Ok(TerminalSettings {
            backend,
            wants_powershell: self.get(key::TERMINAL_SHELL) == "powershell",
            timeout: self.get(TERMINAL_TIMEOUT),
            keeps_state: self.get(PERSISTENT_SHELL),
            inherited: inherited(&self.snapshot),
            passed,
            sudo_password: sudo_password.filter(|it| !it.is_empty()).map(Secret::new),
        })
    }
}

/// The problems of the keys that the backend in use reads.
pub(crate) fn warnings(snapshot: &Snapshot) -> Vec<Problem> {
    let mut reader = Reader::new(snapshot);
    reader.backend();
    reader.problems
}

/// Whether `terminal.cwd` names a folder of this machine, and not one where the commands run.
pub(crate) fn is_local_folder(snapshot: &Snapshot, folder: &std::path::Path) -> bool {
    match Reader::new(snapshot).backend_name() {
        Ok("ssh") => false,
        Ok("local") | Err(_) => true,
        Ok(_) => folder.is_dir(),
    }
}

impl TerminalSettings {
    /// The values in these settings that must be masked, wherever they were set.
    pub fn secrets(&self) -> Vec<Secret> {
        let own = match &self.backend {
            TerminalBackend::Modal(_, variables) => &variables[..],
            _ => &[],
        };
        let named = self.passed.iter().chain(own).filter(|(name, _)| is_secret_name(name));
        let mut secrets: Vec<_> = named.map(|(_, value)| Secret::new(value)).collect();
        secrets.extend(self.sudo_password.clone());
        if let TerminalBackend::Daytona(_, account) = &self.backend {
            secrets.extend(account.key.clone());
        }
        secrets
    }
}

/// The user's editors would wait for somebody who cannot see them.
const OUR_VARIABLES: [&str; 5] = ["PATH", "EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"];

fn inherited(snapshot: &Snapshot) -> Vec<(String, String)> {
    let secrets = known_secrets(snapshot);
    let process = &snapshot.variables.process;
    let is_harmless = |name: &str, value: &str| {
        !is_secret_name(name)
            && find_secrets(name, value).is_empty()
            && secrets.iter().all(|secret| !value.contains(secret.expose()))
    };
    let mut passed: BTreeMap<_, _> = process.clone().into_iter().collect();
    passed.retain(|name: &String, value| {
        is_harmless(name, value) && OUR_VARIABLES.iter().all(|it| !name.eq_ignore_ascii_case(it))
    });
    // Git refuses to run if one of its numbered settings is missing, so a secret one is blanked.
    for (name, key) in process {
        let Some(number) = name.strip_prefix("GIT_CONFIG_KEY_") else { continue };
        let value_name = format!("GIT_CONFIG_VALUE_{number}");
        let is_kept = passed.contains_key(&value_name)
            && is_harmless("", key)
            && !is_secret_name(key)
            && !key.to_lowercase().ends_with(".extraheader");
        passed.insert(name.clone(), if is_kept { key.clone() } else { "hermes.withheld".into() });
        passed.extend((!is_kept).then(|| (value_name, "true".to_owned())));
    }
    passed.into_iter().collect()
}

/// Reads a backend's keys, and collects all their problems.
struct Reader<'a> {
    root: Fields<'a>,
    problems: Vec<Problem>,
    /// The variables that the backend's own keys give to commands.
    passed: Vec<(String, String)>,
}

impl<'a> Reader<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        Self { root: Fields::root(snapshot), problems: Vec::new(), passed: Vec::new() }
    }

    fn or_default<T: Default>(&mut self, read: Result<T>) -> T {
        read.map_err(|problem| self.problems.push(problem)).unwrap_or_default()
    }

    fn get<T: Default>(&mut self, key: &Key<T>) -> T {
        self.or_default(self.root.read(key))
    }

    /// Hermes Agent also takes these keys from a variable such as `TERMINAL_SSH_HOST`.
    fn key_or_variable<T>(&mut self, key: &Key<Option<T>>) -> Option<T> {
        self.get(key).or_else(|| {
            let text = self.root.variables.filled(&key.name().replace('.', "_").to_uppercase())?;
            self.or_default(self.root.convert(key, key.name(), &Value::text(text)))
        })
    }

    /// The variables with these names, as far as they are set.
    fn variables(&self, names: Vec<String>) -> Vec<(String, String)> {
        let names = names.into_iter().filter(|name| is_variable_name(name));
        names
            .filter_map(|name| self.root.variables.get(&name).map(|it| (name, it.into())))
            .collect()
    }

    fn backend_name(&self) -> Result<&'static str> {
        const VARIABLE: &str = "TERMINAL_ENV";
        match self.root.variables.filled(VARIABLE).filter(|_| !self.root.has(key::BACKEND)) {
            Some(word) => self.root.convert(key::BACKEND, VARIABLE, &Value::text(word)),
            None => self.root.read(key::BACKEND),
        }
    }

    /// The result must not be used if `problems` has any.
    fn backend(&mut self) -> TerminalBackend {
        let variables = self.root.variables;
        match self.or_default(self.backend_name()) {
            "ssh" => TerminalBackend::Ssh(SshHost {
                port: self.key_or_variable(key::SSH_PORT),
                host: self.key_or_variable(key::SSH_HOST).unwrap_or_default(),
                user: self.key_or_variable(key::SSH_USER),
                key: self.key_or_variable(key::SSH_KEY).map(|path| expand_tilde(&path)),
                folder: self.key_or_variable(TERMINAL_CWD).filter(|folder| folder != "auto"),
            }),
            name @ ("docker" | "podman") => {
                let forwarded = self.get(key::DOCKER_FORWARD_ENV);
                self.passed = [self.variables(forwarded), self.get(key::DOCKER_ENV)].concat();
                TerminalBackend::Docker(self.container(key::DOCKER_IMAGE), self.docker(name))
            }
            "singularity" | "apptainer" => {
                TerminalBackend::Singularity(self.container(key::SINGULARITY_IMAGE))
            }
            "modal" => {
                let all = variables.process.iter().chain(&variables.file);
                let own = all.filter(|(name, _)| name.starts_with("MODAL_"));
                let own = own.map(|(name, value)| (name.clone(), value.clone())).collect();
                TerminalBackend::Modal(self.container(key::MODAL_IMAGE), own)
            }
            "daytona" => {
                let account = DaytonaAccount {
                    key: variables.filled("DAYTONA_API_KEY").map(Secret::new),
                    url: variables.filled("DAYTONA_V2_API_URL").map(str::to_owned),
                };
                TerminalBackend::Daytona(self.container(key::DAYTONA_IMAGE), account)
            }
            _ => TerminalBackend::Local,
        }
    }

    fn container(&mut self, image_key: &Key<Option<String>>) -> Container {
        let image = self.key_or_variable(image_key).or(image_key.info.default.map(Into::into));
        Container {
            image: image.unwrap_or_default(),
            cpu: self.get(key::CONTAINER_CPU),
            memory_mb: self.get(key::CONTAINER_MEMORY),
            disk_mb: self.get(key::CONTAINER_DISK),
            is_persistent: self.get(key::CONTAINER_PERSISTENT),
        }
    }

    fn docker(&mut self, name: &str) -> DockerOptions {
        let by_name = (name == "podman").then(|| PathBuf::from(name));
        let volumes = self.get(key::DOCKER_VOLUMES);
        let program = self.key_or_variable(key::DOCKER_PROGRAM);
        DockerOptions {
            program: program.map(|path| expand_tilde(&path)).or(by_name),
            volumes: volumes.iter().map(|it| expand_tilde(it).to_string_lossy().into()).collect(),
            extra_args: self.get(key::DOCKER_EXTRA_ARGS),
            has_network: self.get(key::DOCKER_NETWORK),
            mounts_folder: self.get(key::DOCKER_MOUNT_CWD),
        }
    }
}
