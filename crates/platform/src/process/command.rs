//! A command that is run to its end, for what it prints and how it exits.

use std::time::Duration;

use hermes_protocol::Problem;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::process::{Child, Pipes, Program, Sandbox, SearchPath};

/// A longer line arrives in pieces.
const MAX_LINE_BYTES: u64 = 16 * 1024;
/// How long to wait for the last lines, when a leftover process keeps the pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

/// Returns the exit code. What the command leaves running is ended, as it is when the future is
/// dropped.
pub async fn run_to_end(
    program: &Program<'_>,
    path: &SearchPath,
    on_line: &(dyn Fn(&str) + Sync),
) -> Result<Option<i32>, Problem> {
    run_to_end_in(None, program, path, on_line).await
}

pub async fn run_to_end_in(
    sandbox: Option<&Sandbox>,
    program: &Program<'_>,
    path: &SearchPath,
    on_line: &(dyn Fn(&str) + Sync),
) -> Result<Option<i32>, Problem> {
    let (mut child, Pipes { stdin, stdout, stderr }) = Child::start_in(sandbox, program, path)?;
    drop(stdin);
    let mut output = std::pin::pin!(async {
        tokio::join!(read_lines(stdout, on_line), read_lines(stderr, on_line))
    });
    Ok(tokio::select! {
        _ = &mut output => child.exited().await,
        code = child.exited() => {
            let _ = tokio::time::timeout(DRAIN_TIMEOUT, output).await;
            code
        }
    })
}

async fn read_lines(pipe: impl AsyncRead + Unpin, on_line: &(dyn Fn(&str) + Sync)) {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    while (&mut pipe)
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .await
        .is_ok_and(|size| size > 0)
    {
        // A progress bar redraws itself after each carriage return.
        on_line(String::from_utf8_lossy(&line).trim_end().rsplit('\r').next().unwrap_or_default());
        line.clear();
    }
}
