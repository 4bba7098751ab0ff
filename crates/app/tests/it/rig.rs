//! The whole engine over a scratch home, with a scripted server and a model that obeys.

use std::fs;
use std::path::PathBuf;

use hermes_app::{App, Home, Options, SearchPath};
use hermes_protocol::*;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const SCRIPT: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/support/scripted-server.mjs");

pub struct Rig {
    pub app: App,
    model_url: String,
    scratch: TempDir,
}

impl Rig {
    /// The server is called `s`, and its entry has `keys` too.
    pub async fn new(keys: Value) -> Self {
        let rig = Self::open().await;
        rig.configure(keys);
        rig.app.servers.start_all();
        rig.app.servers.settled().await;
        rig
    }

    /// `more` is YAML for the config.
    pub async fn without_server(more: &str) -> Self {
        let rig = Self::open().await;
        rig.write_config(more);
        rig.app.servers.start_all();
        rig
    }

    async fn open() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let model_url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(answer(stream));
            }
        });
        let scratch = tempfile::tempdir().unwrap();
        let [home, folder] = ["home", "work"].map(|name| scratch.path().join(name));
        [&home, &folder].into_iter().for_each(|it| fs::create_dir(it).unwrap());
        let app = App::open(Options {
            home: Home::at(home),
            attendance: Attendance::Attended,
            folder,
            toolsets: hermes_tools::toolsets,
        });
        app.servers.set_search_path(SearchPath::inherited());
        Self { app, model_url, scratch }
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("work")
    }

    pub fn configure(&self, mut entry: Value) {
        let tools = ["cheap", "dear", "free", "fail", "crash"].map(|name| json!({"name": name}));
        let options = json!({"tools": tools, "journal": self.scratch.path().join("journal")});
        entry["command"] = json!("node");
        entry["args"] = json!([SCRIPT, options.to_string()]);
        self.write_config(&format!("mcp_servers:\n  s: {entry}"));
    }

    fn write_config(&self, more: &str) {
        let model = json!({"provider": "custom", "default": "m", "base_url": self.model_url,
                           "context_length": 200000});
        let config = format!("model: {model}\n{more}\n");
        fs::write(self.scratch.path().join("home/config.yaml"), config).unwrap();
        self.app.config.reload_servers().unwrap();
    }

    /// Has the model call these tools in one reply, each with `tag` as its argument.
    pub async fn send(&self, chat: Option<&SessionId>, tools: &[&str], tag: &str) -> SendResult {
        let tools: Vec<_> = tools.iter().map(|tool| format!("mcp__s__{tool}")).collect();
        self.order(chat, json!({"tools": tools, "arguments": {"tag": tag}})).await
    }

    /// Has the model call one of Hermes' own tools, and returns the chat.
    pub async fn call_own(
        &self,
        chat: Option<&SessionId>,
        tool: &str,
        arguments: Value,
    ) -> SessionId {
        match self.order(chat, json!({"tools": [tool], "arguments": arguments})).await {
            SendResult::Started { session } => session,
            other => panic!("{other:?}"),
        }
    }

    async fn order(&self, chat: Option<&SessionId>, order: Value) -> SendResult {
        let target = match chat {
            Some(session) => ChatTarget::Existing { session: session.clone() },
            None => ChatTarget::New { options: self.app.config.default_options() },
        };
        self.app.send(target, &order.to_string()).await.unwrap()
    }

    /// The tool and the tag of each call that the server has received.
    pub fn received(&self) -> Vec<(String, String)> {
        let journal = fs::read_to_string(self.scratch.path().join("journal")).unwrap();
        let entries = journal.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        entries
            .filter(|entry| entry["method"] == "tools/call")
            .map(|entry| {
                (text(&entry["params"]["name"]), text(&entry["params"]["arguments"]["tag"]))
            })
            .collect()
    }
}

async fn answer(stream: TcpStream) -> Option<()> {
    let (mut stream, mut line, mut length) = (BufReader::new(stream), String::new(), 0);
    while stream.read_line(&mut line).await.ok()? > 2 {
        if let Some(value) = line.to_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().ok()?;
        }
        line.clear();
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await.ok()?;
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let Some(last) = request["messages"].as_array().and_then(|all| all.last()) else {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nconnection: close\r\n\r\n").await.ok();
    };
    // After a stopped turn, two of the user's messages may be joined in one.
    let order = last["content"]
        .as_str()
        .filter(|_| last["role"] == "user")
        .and_then(|it| it.lines().last());
    let order: Value = order.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    let calls = order["tools"].as_array().into_iter().flatten().enumerate().map(|(index, tool)| {
        json!({"index": index, "function": {"name": tool, "arguments": order["arguments"].to_string()}})
    });
    let delta = json!({"content": "ok", "tool_calls": calls.collect::<Vec<_>>()});
    let chunk = json!({"choices": [{"delta": delta, "finish_reason": "stop"}]});
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
    stream.write_all(format!("{head}data: {chunk}\n\ndata: [DONE]\n\n").as_bytes()).await.ok()
}
