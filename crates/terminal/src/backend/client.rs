//! A program of this machine that a backend works through.

use std::path::{Path, PathBuf};
use std::time::Duration;

use hermes_platform::process::{Child, Pipes, Program, SearchPath};
use hermes_protocol::Problem;

use super::{Shell, last_lines};

const CHECK_TIMEOUT: Duration = Duration::from_secs(30);

type Start = fn(&Program<'_>, &SearchPath) -> Result<(Child, Pipes), Problem>;

#[derive(Clone)]
pub struct Client {
    pub program: PathBuf,
    pub env: Vec<(String, String)>,
    pub path: SearchPath,
}

/// `words!["run", name]`
macro_rules! words {
    ($($word:expr),* $(,)?) => { Vec::from([$($word.to_string()),*]) };
}
pub(crate) use words;

impl Client {
    /// The first of `names` that is installed.
    pub fn find(names: &[&str], env: &[(String, String)], path: &SearchPath) -> Option<Self> {
        let find =
            |command| path.find(&Program { command, args: &[], env: &[], cwd: root_folder() });
        let program = names.iter().find_map(|name| find(name).ok().filter(|it| it.is_file()))?;
        Some(Self { program, env: env.to_vec(), path: path.clone() })
    }

    pub fn shell(&self, args: &[String]) -> Result<Shell, String> {
        self.shell_by(Child::start, args)
    }

    pub fn shell_by(&self, start: Start, args: &[String]) -> Result<Shell, String> {
        let (child, Pipes { stdin, stdout, stderr }) = self.start(args, start)?;
        let stdin = Box::new(stdin);
        let stdout = Box::new(stdout);
        let stderr = Box::new(stderr);
        Ok(Shell { stdin, stdout, stderr, owner: Box::new(child) })
    }

    /// Runs the program until it exits. The error is the end of its stderr.
    pub async fn run(&self, args: &[String]) -> Result<(), String> {
        let (mut child, Pipes { stdin, stdout, stderr }) = self.start(args, Child::start)?;
        drop(stdin);
        // These are tasks, since a daemon that the program starts may never close the pipes.
        tokio::spawn(last_lines(Box::new(stdout)));
        let printed = tokio::spawn(last_lines(Box::new(stderr)));
        if child.exited().await == Some(0) {
            return Ok(());
        }
        drop(child);
        let printed = tokio::time::timeout(CHECK_TIMEOUT, printed).await;
        Err(printed.ok().and_then(Result::ok).unwrap_or_else(|| "it failed".to_owned()))
    }

    pub async fn check(&self, args: &[String]) -> Result<(), String> {
        let answer = tokio::time::timeout(CHECK_TIMEOUT, self.run(args)).await;
        answer.unwrap_or_else(|_| Err(format!("no answer in {} s", CHECK_TIMEOUT.as_secs())))
    }

    fn start(&self, args: &[String], start: Start) -> Result<(Child, Pipes), String> {
        let command = &self.program.to_string_lossy();
        let program = Program { command, args, env: &self.env, cwd: root_folder() };
        start(&program, &self.path).map_err(|problem| problem.to_string())
    }
}

/// A folder that always exists, and that holds no chat's files.
fn root_folder() -> &'static Path {
    Path::new(std::path::MAIN_SEPARATOR_STR)
}
