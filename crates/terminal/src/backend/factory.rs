//! Builds a backend from the settings.

use std::path::Path;
use std::sync::Arc;

use hermes_config::{TerminalBackend, TerminalSettings};
use hermes_platform::process::SearchPath;
use hermes_protocol::Need;

use super::apptainer::Apptainer;
use super::client::Client;
use super::daytona::{Account, Daytona};
use super::docker::Docker;
use super::folders::Folders;
use super::local::Local;
use super::modal::Modal;
use super::ssh::Ssh;
use super::{Backend, WORKSPACE};
use crate::powershell::PowerShell;

type Make = dyn Fn(&Path) -> Arc<dyn Backend> + Send + Sync;

pub struct BackendFactory {
    pub info: BackendInfo,
    /// Set if commands run in it, and not in a `sh`.
    pub powershell: Option<PowerShell>,
    make: Box<Make>,
}

#[derive(Clone)]
pub struct BackendInfo {
    pub name: &'static str,
    /// Follows "Run a bash command" in the tool's description.
    pub location_text: String,
    /// The folder that the first shell changes to.
    pub folder: String,
    /// A container is made for one chat folder, and never gets the user's password.
    pub is_container: bool,
    pub is_metered: bool,
}

impl BackendInfo {
    fn machine(name: &'static str, location_text: String, folder: &str) -> Self {
        Self { name, location_text, folder: folder.into(), is_container: false, is_metered: false }
    }

    fn container(name: &'static str) -> Self {
        let location_text =
            format!(" in a Linux container, where the working folder is {WORKSPACE}");
        Self { is_container: true, ..Self::machine(name, location_text, WORKSPACE) }
    }

    fn cloud(name: &'static str) -> Self {
        Self { is_metered: true, ..Self::container(name) }
    }
}

impl BackendFactory {
    pub fn find(settings: &TerminalSettings, path: &SearchPath, home: &Path) -> Result<Self, Need> {
        let env = &settings.inherited;
        let home = home.to_owned();
        let folders = move |chat: &Path| Folders { home: home.clone(), chat: chat.to_owned() };
        let client =
            |names: &[&str]| Client::find(names, env, path).ok_or_else(|| Need::one_of(&[], names));
        Ok(match settings.backend.clone() {
            TerminalBackend::Local => Self::local(settings, path)?,
            TerminalBackend::Ssh(host) => {
                if host.host.is_empty() {
                    let key = "terminal.ssh_host".into();
                    let detail = "the machine to use".into();
                    return Err(Need::Setting { key, detail });
                }
                let folder = host.folder.as_deref().filter(|it| *it != "~").unwrap_or(".");
                let folder =
                    folder.strip_prefix("~/").map_or(folder.into(), |it| format!("./{it}"));
                let location_text =
                    format!(" on {} over SSH, not on the user's computer", host.host);
                let ssh = client(&["ssh"])?;
                Self::new(BackendInfo::machine("ssh", location_text, &folder), move |_| {
                    Ssh::new(ssh.clone(), host.clone())
                })
            }
            TerminalBackend::Docker(container, options) => {
                let docker = match &options.program {
                    Some(program) => client(&[&program.to_string_lossy()])?,
                    None => client(&["docker", "podman"])?,
                };
                Self::new(BackendInfo::container("docker"), move |folder| {
                    Docker::new(docker.clone(), container.clone(), options.clone(), folders(folder))
                })
            }
            TerminalBackend::Singularity(container) => {
                let apptainer = client(&["apptainer", "singularity"])?;
                Self::new(BackendInfo::container("singularity"), move |folder| {
                    Apptainer::new(apptainer.clone(), container.clone(), folders(folder))
                })
            }
            TerminalBackend::Modal(container, variables) => {
                let python = Modal::find_python(&[env.clone(), variables].concat(), path)?;
                Self::new(BackendInfo::cloud("modal"), move |_| {
                    Modal::new(python.clone(), container.clone())
                })
            }
            TerminalBackend::Daytona(container, account) => {
                let account = Account::new(account)?;
                Self::new(BackendInfo::cloud("daytona"), move |_| {
                    Daytona::new(account.clone(), container.clone())
                })
            }
        })
    }

    fn local(settings: &TerminalSettings, path: &SearchPath) -> Result<Self, Need> {
        let info = BackendInfo::machine("local", String::new(), ".");
        // Python would write to a pipe in the system's code page, and fail on other characters.
        let python = cfg!(windows).then(|| ("PYTHONIOENCODING".to_owned(), "utf-8".to_owned()));
        let env: Vec<_> = python.into_iter().chain(settings.inherited.clone()).collect();
        if let Some(local) = Local::find(&env, path).filter(|_| !settings.wants_powershell) {
            return Ok(Self::new(info, move |_| local.clone()));
        }
        if cfg!(unix) && !settings.wants_powershell {
            return Err(Need::one_of(&[], &["sh"]));
        }
        let found =
            PowerShell::find(&env, path).ok_or_else(|| Need::one_of(&[], &["PowerShell"]))?;
        Ok(Self { powershell: Some(found.clone()), ..Self::new(info, move |_| found.clone()) })
    }

    fn new<B: Backend + 'static>(
        info: BackendInfo,
        make: impl Fn(&Path) -> B + Send + Sync + 'static,
    ) -> Self {
        Self { info, powershell: None, make: Box::new(move |folder| Arc::new(make(folder))) }
    }

    /// Makes a new backend for the chats in `folder`.
    pub fn backend(&self, folder: &Path) -> Arc<dyn Backend> {
        (self.make)(folder)
    }
}
