//! A process in a Daytona sandbox, as three pipes.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hermes_protocol::LogError;
use reqwest::Response;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::task::JoinSet;

use super::api::{Toolbox, body_of, text_in};
use crate::backend::Shell;
use crate::program::BOOT;

const PIPE_BYTES: usize = 256 * 1024;
const MAX_FAILURES: u64 = 5;

pub async fn start(toolbox: Arc<Toolbox>) -> Result<Shell, String> {
    let argv = ["sh", "-c", BOOT];
    let request = json!({"kind": "exec", "argv": argv, "stdin": "open", "keepLogs": "on_exit_ttl"});
    let id = text_in(&body_of(toolbox.post(&["processes"], request).await?).await?, "id")?;
    let [(stdin, input), (stdout, out), (stderr, err)] = [PIPE_BYTES; 3].map(duplex);
    let mut tasks = JoinSet::new();
    tasks.spawn(feed(toolbox.clone(), id.clone(), input));
    tasks.spawn(Log { out, err, cursor: None }.follow(toolbox, id));
    let stdin = Box::new(stdin);
    let stdout = Box::new(stdout);
    let stderr = Box::new(stderr);
    Ok(Shell { stdin, stdout, stderr, owner: Box::new(tasks) })
}

async fn feed(toolbox: Arc<Toolbox>, id: String, mut input: DuplexStream) {
    let path = ["processes", &id, "stdin"];
    let mut buffer = vec![0; PIPE_BYTES];
    while let Ok(size @ 1..) = input.read(&mut buffer).await {
        let data = STANDARD.encode(&buffer[..size]);
        let sent = toolbox.post(&path, json!({"data": data, "encoding": "base64"})).await;
        if sent.log_error("send input to a Daytona process").is_none() {
            // An end of input here would make a cut file look whole.
            let kill = json!({"signal": "SIGKILL"});
            let killed = toolbox.post(&["processes", &id, "signals"], kill).await;
            killed.log_error("kill a Daytona process");
            return;
        }
    }
    let closed = toolbox.post(&path, json!({"data": "", "eof": true})).await;
    closed.log_error("close the input of a Daytona process");
}

struct Log {
    out: DuplexStream,
    err: DuplexStream,
    cursor: Option<String>,
}

impl Log {
    /// A stream that breaks is resumed from its last cursor.
    async fn follow(mut self, toolbox: Arc<Toolbox>, id: String) {
        let mut failures = 0;
        let reason = loop {
            match toolbox.follow(&id, self.cursor.as_deref()).await {
                Ok(response) => match self.read(response).await {
                    Some(Ok(())) => return,
                    Some(Err(reason)) => break reason,
                    None => failures = 0,
                },
                Err(reason) if failures == MAX_FAILURES => break reason,
                Err(_) => failures += 1,
            }
            tokio::time::sleep(Duration::from_millis(250 << failures)).await;
        };
        let _ = self.err.write_all(reason.as_bytes()).await;
    }

    /// `None` if the stream stops before the log does.
    async fn read(&mut self, mut response: Response) -> Option<Result<(), String>> {
        let (mut held, mut event, mut id, mut data) =
            <(Vec<u8>, String, String, String)>::default();
        loop {
            held.extend(response.chunk().await.ok()??);
            while let Some(end) = held.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = held.drain(..=end).collect();
                let line = String::from_utf8_lossy(line.trim_ascii_end());
                match line.split_once(':').map(|(field, value)| (field, value.trim_start())) {
                    Some(("event", value)) => event = value.to_owned(),
                    Some(("id", value)) => id = value.to_owned(),
                    Some(("data", value)) => data.push_str(value),
                    None if line.is_empty() => {
                        let frame: Value = serde_json::from_str(&data).unwrap_or_default();
                        match event.as_str() {
                            "eof" => return Some(Ok(())),
                            // A warning says that output was dropped.
                            "error" | "warning" => {
                                return Some(Err(text_in(&frame, "message").unwrap_or(event)));
                            }
                            "log" => self.take(&frame, &id).await,
                            _ => {}
                        }
                        (event, data) = Default::default();
                    }
                    _ => {}
                }
            }
        }
    }

    async fn take(&mut self, frame: &Value, event_id: &str) {
        let bytes = STANDARD.decode(frame["data"].as_str().unwrap_or_default()).unwrap_or_default();
        let _ = match frame["channel"].as_str() {
            Some("stdout") => self.out.write_all(&bytes).await,
            Some("stderr") => self.err.write_all(&bytes).await,
            _ => Ok(()),
        };
        self.cursor = Some(frame["cursor"].as_str().unwrap_or(event_id).to_owned());
    }
}
