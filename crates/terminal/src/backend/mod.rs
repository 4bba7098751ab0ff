//! The ways to start a shell somewhere.

mod apptainer;
mod client;
mod daytona;
mod docker;
mod factory;
mod folders;
mod local;
mod modal;
mod ssh;

use async_trait::async_trait;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};

pub(crate) use client::{Client, words};
pub use factory::{BackendFactory, BackendInfo};

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// The working folder in a container or a sandbox.
const WORKSPACE: &str = "/workspace";
const MAX_ERROR_BYTES: usize = 16 * 1024;
const MAX_ERROR_LINES: usize = 6;

/// One machine, container or sandbox. It is opened once.
#[async_trait]
pub trait Backend: Send + Sync {
    /// Starts the machine and its first shell. The machine should stop when that shell's input
    /// closes.
    async fn open(&self) -> Result<Shell, String> {
        self.shell().await
    }

    async fn shell(&self) -> Result<Shell, String>;

    /// A shell for a confined command that has network access.
    async fn scoped_shell(&self) -> Result<Shell, String> {
        self.shell().await
    }

    /// Removes what is left, also after an `open` that failed or was dropped.
    async fn close(&self) {}

    /// Checks that the backend answers, and creates nothing.
    async fn check(&self) -> Result<(), String>;

    /// Adds a next step to the error of a first shell that failed.
    fn explain(&self, error_text: String) -> String {
        error_text
    }
}

/// A `sh` that runs [`crate::program::BOOT`].
pub struct Shell {
    pub stdin: Writer,
    pub stdout: Reader,
    pub stderr: Reader,
    /// Dropping it releases the shell.
    pub owner: Box<dyn Send>,
}

/// Reads to the end, and returns the last lines.
pub async fn last_lines(mut stream: Reader) -> String {
    let mut printed = Vec::new();
    let mut buffer = [0; 4096];
    while let Ok(size @ 1..) = stream.read(&mut buffer).await {
        printed.extend(&buffer[..size]);
        printed.drain(..printed.len().saturating_sub(MAX_ERROR_BYTES));
    }
    summary(&printed)
}

pub fn summary(printed: &[u8]) -> String {
    let printed = String::from_utf8_lossy(printed);
    let lines: Vec<_> = printed.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        return "its shell ended without a word".to_owned();
    }
    lines[lines.len().saturating_sub(MAX_ERROR_LINES)..].join(" ")
}
