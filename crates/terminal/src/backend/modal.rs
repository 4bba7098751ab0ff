use std::sync::OnceLock;

use async_trait::async_trait;
use hermes_config::Container;
use hermes_platform::process::SearchPath;
use hermes_protocol::Need;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::client::{Client, words};
use super::{Backend, Shell, last_lines};
use crate::program::BOOT;

/// Modal has no public HTTP API for sandboxes, so this goes through its Python SDK.
const BRIDGE: &str = include_str!("../scripts/modal_bridge.py");

pub struct Modal {
    python: Client,
    container: Container,
    sandbox: OnceLock<String>,
}

impl Modal {
    /// The Python that the `modal` command belongs to, which may be a virtual environment's.
    pub fn find_python(env: &[(String, String)], path: &SearchPath) -> Result<Client, Need> {
        let missing = |program| Need::one_of(&[], &[program]);
        let command = Client::find(&["modal"], env, path).ok_or_else(|| missing("modal"))?.program;
        let command = command.canonicalize().unwrap_or(command);
        let beside = ["python3", "python.exe"].map(|name| command.with_file_name(name));
        let [unix, windows] = beside.each_ref().map(|python| python.to_string_lossy());
        let names = [&*unix, &*windows, "python3", "python"];
        Client::find(&names, env, path).ok_or_else(|| missing("python3"))
    }

    pub fn new(python: Client, container: Container) -> Self {
        Self { python, container, sandbox: OnceLock::new() }
    }
}

#[async_trait]
impl Backend for Modal {
    async fn open(&self) -> Result<Shell, String> {
        let Container { image, cpu, memory_mb, .. } = &self.container;
        let shell =
            self.python.shell(&words!["-c", BRIDGE, "open", BOOT, image, cpu, memory_mb])?;
        let mut stdout = BufReader::new(shell.stdout);
        let mut line = String::new();
        while stdout.read_line(&mut line).await.is_ok_and(|size| size > 0) {
            if let Some(id) = line.trim().strip_prefix("sandbox ") {
                let _ = self.sandbox.set(id.to_owned());
                return Ok(Shell { stdout: Box::new(stdout), ..shell });
            }
            line.clear();
        }
        Err(last_lines(shell.stderr).await)
    }

    async fn shell(&self) -> Result<Shell, String> {
        let sandbox = self.sandbox.get().ok_or("the sandbox is not open")?;
        self.python.shell(&words!["-c", BRIDGE, "shell", BOOT, sandbox])
    }

    async fn check(&self) -> Result<(), String> {
        self.python.check(&words!["-c", BRIDGE, "check"]).await
    }
}
