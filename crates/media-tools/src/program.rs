//! Runs ffmpeg or a speech program in a scratch folder.

use std::path::Path;

use hermes_platform::process::{Child, Pipes, Program, SearchPath};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, sink};

/// Only this much of the start of stderr is kept.
const MAX_LOG_BYTES: u64 = 256 << 10;

pub struct ScratchFolder {
    folder: TempDir,
    path: SearchPath,
}

pub struct Finished {
    pub succeeded: bool,
    pub log: String,
}

impl ScratchFolder {
    pub fn new(path: &SearchPath) -> Result<Self, String> {
        let folder = tempfile::Builder::new().prefix("hermes-media-").tempdir();
        let folder =
            folder.map_err(|error| format!("No scratch folder could be made: {error}."))?;
        Ok(Self { folder, path: path.clone() })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Dropping the future ends the program. Text is passed on stdin, where `ps` does not show it.
    pub async fn run(
        &self,
        program: &Path,
        args: &[&str],
        input: &str,
    ) -> Result<Finished, String> {
        let command = program.to_string_lossy();
        let args: Vec<String> = args.iter().map(|it| (*it).to_owned()).collect();
        // Piper would otherwise read its input in the locale's encoding.
        let env = [("PYTHONUTF8".to_owned(), "1".to_owned())];
        let program = Program { command: &command, args: &args, env: &env, cwd: self.folder() };
        let (mut child, Pipes { mut stdin, mut stdout, mut stderr }) =
            Child::start(&program, &self.path).map_err(|problem| problem.to_string())?;
        let mut log = Vec::new();
        let _ = tokio::join!(
            async move { stdin.write_all(input.as_bytes()).await },
            async { copy(&mut stdout, &mut sink()).await },
            async {
                (&mut stderr).take(MAX_LOG_BYTES).read_to_end(&mut log).await?;
                copy(&mut stderr, &mut sink()).await
            },
        );
        let succeeded = child.exited().await == Some(0);
        Ok(Finished { succeeded, log: String::from_utf8_lossy(&log).into_owned() })
    }

    pub async fn read(&self, name: &str) -> Option<Vec<u8>> {
        tokio::fs::read(self.folder().join(name)).await.ok()
    }
}

impl Finished {
    pub fn last_log_line(&self) -> &str {
        self.log.trim().lines().next_back().unwrap_or("it gave no reason")
    }
}
