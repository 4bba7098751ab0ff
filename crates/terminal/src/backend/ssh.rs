use std::sync::OnceLock;

use async_trait::async_trait;
use hermes_config::SshHost;
use hermes_protocol::LogError;
use tempfile::TempDir;

use super::client::{Client, words};
use super::{Backend, Shell};
use crate::program::BOOT;

/// These override `~/.ssh/config`, which decides everything else.
const OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "ConnectTimeout=15",
    "ServerAliveInterval=15",
    "ClearAllForwardings=yes",
    "ControlPersist=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "LogLevel=ERROR",
];

pub struct Ssh {
    client: Client,
    host: SshHost,
    /// Holds the socket of the first shell's connection, which the others share.
    control: OnceLock<TempDir>,
}

impl Ssh {
    pub fn new(client: Client, host: SshHost) -> Self {
        Self { client, host, control: OnceLock::new() }
    }

    fn arguments(&self, is_master: bool, command: &str) -> Vec<String> {
        let SshHost { host, user, port, key, .. } = &self.host;
        let mut arguments = words!["-T", "-e", "none"];
        arguments.extend(OPTIONS.iter().flat_map(|option| words!["-o", option]));
        arguments.extend(user.iter().flat_map(|user| words!["-l", user]));
        arguments.extend(port.iter().flat_map(|port| words!["-p", port]));
        arguments.extend(key.iter().flat_map(|key| words!["-i", key.display()]));
        if let Some(control) = self.control.get() {
            let socket = control.path().join("s").to_string_lossy().replace('%', "%%");
            let role = if is_master { "ControlMaster=yes" } else { "ControlMaster=no" };
            arguments.extend(words!["-S", socket, "-o", role]);
        }
        arguments.extend(words!["--", host, format!("exec sh -c '{command}'")]);
        arguments
    }
}

#[async_trait]
impl Backend for Ssh {
    async fn open(&self) -> Result<Shell, String> {
        // Windows' OpenSSH cannot share a connection. A socket's path has about 100 bytes.
        if cfg!(unix) {
            let folder = tempfile::Builder::new().prefix(".hermes-ssh-").tempdir_in("/tmp");
            let _ = self.control.set(folder.map_err(|error| error.to_string())?);
        }
        self.client.shell(&self.arguments(true, BOOT))
    }

    async fn shell(&self) -> Result<Shell, String> {
        self.client.shell(&self.arguments(false, BOOT))
    }

    async fn close(&self) {
        if let Some(control) = self.control.get() {
            std::fs::remove_dir_all(control).log_error("remove the SSH control socket");
        }
    }

    async fn check(&self) -> Result<(), String> {
        let checked = self.client.check(&self.arguments(false, ":")).await;
        checked.map_err(|error_text| self.explain(error_text))
    }

    fn explain(&self, error_text: String) -> String {
        let port = self.host.port.map(|port| format!("-p {port} ")).unwrap_or_default();
        if error_text.contains("Host key verification failed") {
            let command = format!("ssh {port}{}", self.host.host);
            format!("{error_text} The user must check the key, by running `{command}` themselves.")
        } else if error_text.contains("Permission denied (") {
            format!("{error_text} It needs a key: in an agent, or named by `terminal.ssh_key`.")
        } else {
            error_text
        }
    }
}
