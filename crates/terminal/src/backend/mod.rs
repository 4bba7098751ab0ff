//! The ways to start a shell somewhere.

mod apptainer;
mod client;
mod daytona;
mod docker;
mod folders;
mod local;
mod modal;
mod recipe;
mod ssh;

use async_trait::async_trait;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};

pub use recipe::{Recipe, Traits};

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// The working folder in a container or a sandbox.
const WORKSPACE: &str = "/workspace";
const COMPLAINT_BYTES: usize = 16 * 1024;
const COMPLAINT_LINES: usize = 6;

/// One machine, container or sandbox. It is opened once.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Brings it up, with a first shell. It should go down when that shell's input closes.
    async fn open(&self) -> Result<Shell, String> {
        self.shell().await
    }

    async fn shell(&self) -> Result<Shell, String>;

    /// For a job that starts a confined command with the network.
    async fn scoped_shell(&self) -> Result<Shell, String> {
        self.shell().await
    }

    /// Removes what is left, also after an `open` that failed or was dropped.
    async fn close(&self) {}

    /// Whether it answers, without making anything.
    async fn check(&self) -> Result<(), String>;

    /// Adds the way out to what a failed first shell has said.
    fn explain(&self, complaint: String) -> String {
        complaint
    }
}

/// A `sh` that runs [`crate::program::BOOT`].
pub struct Shell {
    pub stdin: Writer,
    pub stdout: Reader,
    pub stderr: Reader,
    /// Dropping it lets go of the shell.
    pub owner: Box<dyn Send>,
}

/// Reads to the end, and returns the last lines.
pub async fn last_words(mut stream: Reader) -> String {
    let (mut said, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(size @ 1..) = stream.read(&mut buffer).await {
        said.extend(&buffer[..size]);
        said.drain(..said.len().saturating_sub(COMPLAINT_BYTES));
    }
    summary(&said)
}

pub fn summary(said: &[u8]) -> String {
    let said = String::from_utf8_lossy(said);
    let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return "its shell ended without a word".to_owned();
    }
    lines[lines.len().saturating_sub(COMPLAINT_LINES)..].join(" ")
}
