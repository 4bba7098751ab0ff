//! The `terminal` section: where commands run, and with which variables.

use std::path::PathBuf;
use std::time::Duration;

use hermes_protocol::{Expected, Problem, Secret};

use crate::dotenv::is_variable_name;
use crate::secrets::{find_secrets, inventory, is_secret_name};
use crate::server::read_names;
use crate::settings::{Reader, whole_number};
use crate::snapshot::Snapshot;
use crate::yaml::Value;
use crate::{Config, Result, expand_tilde, invalid};

const SECTION: &str = "terminal";
const IMAGE: &str = "nikolaik/python-nodejs:python3.11-nodejs20";
const SUDO_PASSWORD: &str = "SUDO_PASSWORD";

pub(crate) const DEFAULTS: &[([&str; 2], &str)] = &[
    ([SECTION, "backend"], "local"),
    ([SECTION, "timeout"], "180"),
    ([SECTION, "env_passthrough"], ""),
    ([SECTION, "persistent_shell"], "true"),
    ([SECTION, "container_cpu"], "1"),
    ([SECTION, "container_memory"], "5120"),
    ([SECTION, "container_disk"], "51200"),
    ([SECTION, "container_persistent"], "true"),
    ([SECTION, "docker_program"], ""),
    ([SECTION, "docker_image"], IMAGE),
    ([SECTION, "docker_volumes"], ""),
    ([SECTION, "docker_env"], ""),
    ([SECTION, "docker_forward_env"], ""),
    ([SECTION, "docker_extra_args"], ""),
    ([SECTION, "docker_network"], "true"),
    ([SECTION, "docker_mount_cwd_to_workspace"], "false"),
    ([SECTION, "singularity_image"], IMAGE),
    ([SECTION, "modal_image"], IMAGE),
    ([SECTION, "daytona_image"], IMAGE),
    ([SECTION, "ssh_host"], ""),
    ([SECTION, "ssh_user"], ""),
    ([SECTION, "ssh_port"], ""),
    ([SECTION, "ssh_key"], ""),
];

/// It has no `Debug`: its variables may hold secrets.
#[derive(Clone)]
pub struct TerminalSettings {
    pub backend: TerminalBackend,
    pub timeout: Duration,
    /// The folder and the exported variables carry over from one command to the next.
    pub keeps_state: bool,
    /// This program's own environment, without what may be a secret.
    pub inherited: Vec<(String, String)>,
    /// What the user wants every command to get.
    pub passed: Vec<(String, String)>,
    pub sudo_password: Option<Secret>,
}

#[derive(Clone, PartialEq)]
pub enum TerminalBackend {
    Local,
    Ssh(SshHost),
    Docker(Container, DockerOptions),
    Singularity(Container),
    /// With the variables that its SDK reads.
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

/// A limit of zero is none.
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
        let slip = self.warnings.iter().find(|warning| match warning {
            Problem::MisspelledKey { suggestion, .. } => {
                suggestion == SECTION || suggestion == "terminal.backend"
            }
            Problem::InvalidValue { key, .. } => key == SECTION,
            _ => false,
        });
        match slip {
            Some(slip) => Err(slip.clone()),
            None => read(&self.snapshot, &mut Vec::new())
                .map(|read| TerminalSettings { inherited: inherited(&self.snapshot), ..read }),
        }
    }
}

pub(crate) fn warnings(snapshot: &Snapshot) -> Vec<Problem> {
    let mut warnings = Vec::new();
    let _ = read(snapshot, &mut warnings);
    warnings
}

/// Whether `terminal.cwd` names a folder of this machine, and not one where the commands run.
pub(crate) fn is_folder_here(snapshot: &Snapshot, folder: &std::path::Path) -> bool {
    match Keys::of(snapshot).backend().as_deref() {
        Some("ssh") => false,
        Some("local") | None => true,
        Some(_) => folder.is_dir(),
    }
}

fn read(snapshot: &Snapshot, warnings: &mut Vec<Problem>) -> Result<TerminalSettings> {
    let mut common = Keys::of(snapshot);
    let seconds = |value: &Value| whole_number(value).filter(|seconds| *seconds > 0);
    let timeout = Duration::from_secs(common.get("timeout", Expected::Seconds, seconds).into());
    let keeps_state = common.switch("persistent_shell");
    let mut passed = common.variables("env_passthrough");
    warnings.extend(common.0.warnings);

    let mut keys = Keys::of(snapshot);
    let Some(name) = keys.backend() else {
        warnings.extend(keys.0.warnings.clone());
        return Err(keys.0.warnings.remove(0));
    };
    let variables = &snapshot.variables;
    let backend = match name.as_str() {
        "ssh" => TerminalBackend::Ssh(keys.ssh()),
        "docker" | "podman" => {
            passed.extend(keys.variables("docker_forward_env"));
            passed.extend(keys.get("docker_env", Expected::Map, pairs));
            TerminalBackend::Docker(keys.container("docker_image"), keys.docker(&name))
        }
        "singularity" | "apptainer" => {
            TerminalBackend::Singularity(keys.container("singularity_image"))
        }
        "modal" => {
            let all = variables.process.iter().chain(&variables.file);
            let own = all.filter(|(name, _)| name.starts_with("MODAL_"));
            let own = own.map(|(name, value)| (name.clone(), value.clone())).collect();
            TerminalBackend::Modal(keys.container("modal_image"), own)
        }
        "daytona" => {
            let key = variables.filled("DAYTONA_API_KEY").map(Secret::new);
            let url = variables.filled("DAYTONA_V2_API_URL").map(str::to_owned);
            TerminalBackend::Daytona(keys.container("daytona_image"), DaytonaAccount { key, url })
        }
        _ => TerminalBackend::Local,
    };
    warnings.extend(keys.0.warnings.clone());
    if let Some(problem) = keys.0.warnings.into_iter().next() {
        return Err(problem);
    }
    passed.retain(|(name, _)| name != SUDO_PASSWORD);
    let sudo_password = variables.get(SUDO_PASSWORD).filter(|it| !it.is_empty()).map(Secret::new);
    let inherited = Vec::new();
    Ok(TerminalSettings { backend, timeout, keeps_state, inherited, passed, sudo_password })
}

impl TerminalSettings {
    /// Those of its values that must be masked, wherever they were set.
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

fn inherited(snapshot: &Snapshot) -> Vec<(String, String)> {
    let (secrets, process) = (inventory(snapshot), &snapshot.variables.process);
    let is_harmless = |(name, value): &(&String, &String)| {
        !is_secret_name(name)
            && find_secrets(name, value).is_empty()
            && secrets.iter().all(|secret| !value.contains(secret.expose()))
            && !name.eq_ignore_ascii_case("PATH")
    };
    process.iter().filter(is_harmless).map(|(name, value)| (name.clone(), value.clone())).collect()
}

struct Keys<'a>(Reader<'a>);

impl<'a> Keys<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        Self(Reader { snapshot, warnings: Vec::new() })
    }

    fn get<T: Default>(
        &mut self,
        key: &str,
        expected: Expected,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> T {
        self.0.read([SECTION, key], expected, convert)
    }

    fn switch(&mut self, key: &str) -> bool {
        self.get(key, Expected::Boolean, Value::as_bool)
    }

    /// Hermes Agent also takes the key from a variable such as `TERMINAL_SSH_HOST`.
    fn word(&mut self, key: &str) -> Option<String> {
        let text = |value: &Value| Some(value.as_str()?.trim().to_owned());
        let word = self.get(key, Expected::Text, text);
        let variable = format!("TERMINAL_{}", key.to_uppercase());
        let or_variable = || self.0.snapshot.variables.filled(&variable).map(str::to_owned);
        Some(word).filter(|word| !word.is_empty()).or_else(or_variable)
    }

    fn refuse(&mut self, key: &str, expected: Expected) {
        self.0.warnings.push(invalid(format!("{SECTION}.{key}"), expected));
    }

    /// With `None`, there is a warning.
    fn backend(&mut self) -> Option<String> {
        const NAMES: [&str; 8] =
            ["local", "ssh", "docker", "podman", "singularity", "apptainer", "modal", "daytona"];
        let known = |value: &Value| NAMES.into_iter().find(|name| value.is_word(name));
        let Snapshot { root, variables } = self.0.snapshot;
        let unwritten = root.at(&[SECTION, "backend"]).is_none();
        let name = match variables.filled("TERMINAL_ENV").filter(|_| unwritten) {
            Some(word) => known(&Value::text(word)).or_else(|| {
                self.0.warnings.push(invalid("TERMINAL_ENV", Expected::Choice));
                None
            }),
            None => self.0.read_or_none([SECTION, "backend"], Expected::Choice, known),
        };
        name.map(str::to_owned)
    }

    /// The variables that a list names, as far as they are set.
    fn variables(&mut self, key: &str) -> Vec<(String, String)> {
        let names = self.get(key, Expected::List, read_names).into_iter();
        let variables = &self.0.snapshot.variables;
        let names = names.filter(|name| is_variable_name(name));
        names.filter_map(|name| variables.get(&name).map(|it| (name, it.to_owned()))).collect()
    }

    fn ssh(&mut self) -> SshHost {
        let port = self.word("ssh_port").map(|word| word.parse().ok().filter(|port| *port > 0));
        if port == Some(None) {
            self.refuse("ssh_port", Expected::WholeNumber);
        }
        SshHost {
            host: self.word("ssh_host").unwrap_or_default(),
            user: self.word("ssh_user"),
            port: port.flatten(),
            key: self.word("ssh_key").map(|path| expand_tilde(&path)),
            folder: self.word("cwd").filter(|folder| folder != "auto"),
        }
    }

    fn container(&mut self, image_key: &str) -> Container {
        let image = self.word(image_key).unwrap_or_else(|| IMAGE.to_owned());
        if image.starts_with('-') {
            self.refuse(image_key, Expected::Name);
        }
        let cores = |value: &Value| value.as_number().filter(|cores| *cores >= 0.0);
        Container {
            image,
            cpu: self.get("container_cpu", Expected::Amount, cores),
            memory_mb: self.get("container_memory", Expected::WholeNumber, whole_number),
            disk_mb: self.get("container_disk", Expected::WholeNumber, whole_number),
            is_persistent: self.switch("container_persistent"),
        }
    }

    fn docker(&mut self, name: &str) -> DockerOptions {
        let by_name = (name == "podman").then(|| PathBuf::from(name));
        let volumes = self.get("docker_volumes", Expected::List, words);
        DockerOptions {
            program: self.word("docker_program").map(|path| expand_tilde(&path)).or(by_name),
            volumes: volumes.iter().map(|it| expand_tilde(it).to_string_lossy().into()).collect(),
            extra_args: self.get("docker_extra_args", Expected::List, words),
            has_network: self.switch("docker_network"),
            mounts_folder: self.switch("docker_mount_cwd_to_workspace"),
        }
    }
}

fn words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::List(items) => items.iter().map(|item| item.as_str().map(Into::into)).collect(),
        one => shell_words::split(one.as_str()?).ok(),
    }
}

fn pairs(value: &Value) -> Option<Vec<(String, String)>> {
    if value.is_word("") || *value == Value::List(Vec::new()) {
        return Some(Vec::new());
    }
    let pair = |(name, value): (&String, &Value)| {
        Some((name.clone(), value.as_str()?.to_owned())).filter(|_| is_variable_name(name))
    };
    value.as_map()?.iter().map(pair).collect()
}
