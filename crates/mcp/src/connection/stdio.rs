//! A server that is our child, spoken to in lines of JSON.

use std::io;
use std::sync::Arc;

use hermes_platform::process::{Child, Program, Sandbox, SearchPath};
use hermes_protocol::{LogSource, Problem};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::sync::mpsc::error::TrySendError;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::failure::Failure;
use super::lines::{Line, Lines};
use super::printed::Printed;
use super::session::Session;
use super::{GRACE_PERIOD, wire};
use crate::log::ServerLog;

const MAX_STDERR_LINE_BYTES: usize = 64 * 1024;
/// A server that goes on asking, and never reads the answers, would otherwise fill our memory.
const MAX_UNREAD_MESSAGES: usize = 1024;

pub async fn serve(
    program: &Program<'_>,
    path: &SearchPath,
    session: &Session<'_>,
) -> Result<(), Failure> {
    let log = &session.host.log;
    let sandbox = match &session.target.sandbox {
        Some(grants) => {
            let ready = session.host.sandbox(grants, program, path);
            let Some(ready) = session.stop.run_until_cancelled(ready).await else { return Ok(()) };
            Some(ready?)
        }
        None => None,
    };
    let (mut child, pipes) = Child::start_in(sandbox.as_ref(), program, path)?;
    log.note(&format!("Started {}.", program.command));

    let printed = Arc::new(Printed::new(log, LogSource::Stderr));
    let (outgoing, to_write) = mpsc::channel(MAX_UNREAD_MESSAGES);
    let (read, incoming) = mpsc::channel(16);
    let stderr = spawn(read_stderr(pipes.stderr, printed.clone()));
    let _stdout = spawn(read_stdout(pipes.stdout, log.clone(), read));
    let _stdin = spawn(write_stdin(pipes.stdin, to_write));

    let mut run = Box::pin(session.run(Pipes { outgoing: Some(outgoing), incoming }));
    let exit_code = tokio::select! {
        result = &mut run => {
            drop(run);
            let exit = match result == Err(Problem::ServerClosed.into()) {
                true => timeout(GRACE_PERIOD, child.exited()).await.ok(),
                false => None,
            };
            if session.has_connected() { child.end().await } else { child.interrupt().await }
            // A held line must come before the note that the server has stopped.
            printed.write(true);
            let Some(code) = exit else { return result };
            code
        }
        code = child.exited() => {
            // Its children may keep the pipes open. Ending them lets its last output be read.
            child.interrupt().await;
            let _ = timeout(GRACE_PERIOD, run).await;
            code
        }
    };
    if session.stop.is_cancelled() {
        return Ok(());
    }
    let _ = timeout(GRACE_PERIOD, stderr).await;
    let stderr = printed.last_lines();
    let unstarted = sandbox.and_then(|sandbox| {
        let hidden = || session.host.hidden_folder(&sandbox, program);
        Sandbox::failure_in(&stderr).or_else(|| hidden().filter(|_| !session.has_connected()))
    });
    Err(unstarted.unwrap_or(Problem::ServerExited { exit_code, stderr }).into())
}

fn spawn(task: impl Future<Output = ()> + Send + 'static) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(task))
}

struct Pipes {
    outgoing: Option<mpsc::Sender<Vec<u8>>>,
    incoming: mpsc::Receiver<ServerJsonRpcMessage>,
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let queued = serde_json::to_vec(&message).map_err(io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            match self.outgoing.as_ref().map(|outgoing| outgoing.try_send(line)) {
                Some(Ok(())) => Ok(()),
                Some(Err(TrySendError::Full(_))) => {
                    Err(io::Error::other("the server has stopped reading its input"))
                }
                _ => Err(io::ErrorKind::BrokenPipe.into()),
            }
        });
        std::future::ready(queued)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.outgoing = None;
        Ok(())
    }
}

async fn write_stdin(mut stdin: ChildStdin, mut lines: mpsc::Receiver<Vec<u8>>) {
    while let Some(line) = lines.recv().await {
        if stdin.write_all(&line).await.is_err() || stdin.flush().await.is_err() {
            return;
        }
    }
}

async fn read_stderr(stderr: ChildStderr, printed: Arc<Printed>) {
    let mut lines = Lines::new(stderr, MAX_STDERR_LINE_BYTES);
    while let Some(line) = printed.next_line(&mut lines).await {
        printed.add(&line.text);
    }
}

async fn read_stdout(
    stdout: ChildStdout,
    log: Arc<ServerLog>,
    messages: mpsc::Sender<ServerJsonRpcMessage>,
) {
    let mut lines = Lines::new(stdout, wire::MAX_MESSAGE_BYTES);
    let printed = Printed::new(&log, LogSource::Stdout);
    while let Some(line) = printed.next_line(&mut lines).await {
        for message in messages_in(&line, &log, &printed) {
            // With nobody listening the pipe is still drained, so that the server can exit.
            let _ = messages.send(message).await;
        }
    }
}

fn messages_in(line: &Line, log: &ServerLog, printed: &Printed) -> Vec<ServerJsonRpcMessage> {
    if let Some(outline) = &line.overflow {
        log.note(&wire::too_large().to_string());
        return wire::in_place_of_oversized(outline).into_iter().collect();
    }
    // A prompt or a progress bar with no line end runs into the message after it.
    let start = line.text.find('{').filter(|_| !line.text.starts_with("[{")).unwrap_or(0);
    let messages = wire::messages_in(&line.text[start..]);
    let noise = if messages.is_empty() { &line.text } else { &line.text[..start] };
    let noise = noise.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    if !noise.is_empty() {
        printed.add(noise);
    }
    messages
}
