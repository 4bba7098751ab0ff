use std::sync::Arc;

use async_trait::async_trait;
use hermes_config::TerminalBackend;
use hermes_protocol::ToolScope;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::Terminal;
use crate::job::{Job, JobResult, JobSpec};
use crate::program::Program;

/// Runs scripts where a chat's files are, for the file tools and checkpoints. An error is text for
/// the model.
#[async_trait]
pub trait ScriptRunner: Send + Sync {
    fn is_local(&self) -> bool;

    /// The chat's working folder there. A `cd` in the shell does not move it.
    async fn folder(&self, scope: ToolScope<'_>) -> Result<String, String>;

    /// Runs a POSIX `sh` script in that folder, with `arguments` as `$1` and on. Output past
    /// `max_bytes` is an error. Dropping the future ends the script.
    async fn script(
        &self,
        scope: ToolScope<'_>,
        script: &str,
        arguments: &[&str],
        input: &[u8],
        max_bytes: usize,
    ) -> Result<Finished, String>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finished {
    pub exit_code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[async_trait]
impl ScriptRunner for Terminal {
    fn is_local(&self) -> bool {
        self.settings.backend == TerminalBackend::Local
    }

    async fn folder(&self, scope: ToolScope<'_>) -> Result<String, String> {
        let info = &self.factory.info;
        if self.is_local() {
            Ok(scope.folder.to_string_lossy().into_owned())
        } else if info.is_container {
            Ok(info.folder.clone())
        } else {
            Ok(self.machine(scope).paths().await?.folder.clone())
        }
    }

    async fn script(
        &self,
        scope: ToolScope<'_>,
        script: &str,
        arguments: &[&str],
        input: &[u8],
        max_bytes: usize,
    ) -> Result<Finished, String> {
        let folder = self.folder(scope).await?;
        let machine = self.machine(scope);
        let run = Program::default().code(r#"hermes_run() { hermes_exec "$hermes_sh" -c "#);
        let words = ["sh"].iter().chain(arguments);
        let run = words.fold(run.word(script), |run, word| run.code(" ").word(word));
        let run = run.code(" 2>\"$HERMES_JOB.first\"; }\n");

        let stdout = Arc::new(Mutex::new(Vec::new()));
        let overflow = CancellationToken::new();
        let filled = stdout.clone();
        let overflowed = overflow.clone();
        let sink = move |bytes: &[u8]| match &mut *filled.lock() {
            filled if filled.len() + bytes.len() > max_bytes => overflowed.cancel(),
            filled => filled.extend(bytes),
        };
        let (job, _) =
            Job::start(machine.clone(), machine.paths().await?, &folder, JobSpec::new(run), sink);
        // If this fails, the job's result says why.
        let _ = job.write(input.to_vec());
        job.close_input();
        let report = overflow.run_until_cancelled(job.exited()).await;
        match report.filter(|_| !overflow.is_cancelled()) {
            None => Err(format!("The output is longer than {max_bytes} bytes.")),
            Some(JobResult::Exited { code, files: [stderr, _], .. }) => Ok(Finished {
                exit_code: Some(*code),
                stdout: std::mem::take(&mut *stdout.lock()),
                stderr: String::from_utf8_lossy(stderr).into_owned(),
            }),
            Some(JobResult::NoFolder) => Err(format!("The folder {folder} does not exist.")),
            Some(JobResult::Broken(reason)) => Err(format!("The outcome is unknown: {reason}")),
            Some(JobResult::Ended) => Err("It was ended from outside.".to_owned()),
        }
    }
}
