//! A scratch home, and the loopback server of tests/support/oauth-server.mjs.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use hermes_oauth::{Account, Authorization, Http, Vault};
use hermes_protocol::{OAuthSettings, Problem, Secret, TokenStorage};
use reqwest::redirect::Policy;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use url::Url;

/// A program that speaks in lines of JSON, and ends when its stdin closes.
pub struct Program {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, lines }
    }

    pub fn script(name: &str, args: &[String]) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/support");
        Self::start(Command::new("node").arg(folder.join(name).canonicalize().unwrap()).args(args))
    }

    pub async fn tell(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    pub async fn hear(&mut self) -> Value {
        loop {
            let line = self.lines.next_line().await.unwrap().expect("the program has ended");
            if let Ok(value) = serde_json::from_str(&line) {
                return value;
            }
        }
    }

    pub async fn ask(&mut self, line: &str) -> Value {
        self.tell(line).await;
        self.hear().await
    }
}

pub struct Rig {
    pub home: TempDir,
    pub url: Url,
    pub origin: String,
    _server: Program,
}

impl Rig {
    pub async fn start(switches: Value) -> Self {
        let mut server = Program::script("oauth-server.mjs", &[switches.to_string()]);
        let hello = server.hear().await;
        Self {
            home: TempDir::new().unwrap(),
            url: hello["url"].as_str().unwrap().parse().unwrap(),
            origin: hello["origin"].as_str().unwrap().into(),
            _server: server,
        }
    }

    pub async fn signed_in(switches: Value) -> (Self, Account) {
        let rig = Self::start(switches).await;
        let account = rig.account();
        sign_in(&account, None).await.unwrap();
        (rig, account)
    }

    /// As a newly started program with no keychain would have it.
    pub fn account(&self) -> Account {
        self.account_with(OAuthSettings::default())
    }

    pub fn account_with(&self, settings: OAuthSettings) -> Account {
        let vault = Vault::with_keychain(self.home.path(), None, drop);
        Account::new(&vault, self.url.clone(), settings, http())
    }

    pub fn account_in(&self, vault: &Vault) -> Account {
        Account::new(vault, self.url.clone(), OAuthSettings::default(), http())
    }

    pub async fn set(&self, switches: Value) {
        self.control(json!({"set": switches})).await;
    }

    pub async fn run(&self, action: &str) {
        self.control(json!({"run": action})).await;
    }

    pub async fn seen(&self, kind: &str) -> Vec<Value> {
        self.control(json!({})).await[kind].as_array().unwrap().clone()
    }

    /// One field of each request of a kind.
    pub async fn sent(&self, kind: &str, field: &str) -> Value {
        self.seen(kind).await.iter().map(|request| request[field].clone()).collect()
    }

    async fn control(&self, order: Value) -> Value {
        let sent = client().post(format!("{}/control", self.origin)).json(&order).send();
        sent.await.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    /// The tool's text, or the server's challenge.
    pub async fn call(&self, tool: &str, token: &Secret) -> Result<String, String> {
        let call =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}});
        let sent = client().post(self.url.clone()).bearer_auth(token.expose()).json(&call).send();
        let response = sent.await.unwrap();
        if let Some(challenge) = response.headers().get("www-authenticate") {
            return Err(challenge.to_str().unwrap().into());
        }
        let reply: Value = response.json().await.unwrap();
        Ok(reply["result"]["content"][0]["text"].as_str().unwrap().into())
    }

    pub async fn assert_works(&self, token: &Secret) {
        assert_eq!(self.call("whoami", token).await.as_deref(), Ok("test-user (read)"));
    }

    pub fn records(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.home.path().join("sign-ins")).into_iter().flatten();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|end| end == "json")).collect()
    }

    pub fn saved(&self) -> String {
        self.records().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
    }

    pub fn file_place(&self) -> TokenStorage {
        TokenStorage::File { path: self.records()[0].display().to_string() }
    }
}

/// It keeps no connections, since each test has a runtime of its own.
pub fn client() -> reqwest::Client {
    static CLIENT: std::sync::LazyLock<reqwest::Client> = std::sync::LazyLock::new(|| {
        let builder = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
        builder.redirect(Policy::none()).build().unwrap()
    });
    CLIENT.clone()
}

pub fn http() -> Http {
    Arc::new(|url| {
        assert_eq!(url.host_str(), Some("127.0.0.1"), "tests talk to their own server only");
        Ok(client())
    })
}

/// Where the service sends a user who agrees.
pub async fn redirect_of(authorization: &Authorization) -> String {
    let response = client().get(authorization.link().url).send().await.unwrap();
    match response.headers().get("location") {
        Some(location) => location.to_str().unwrap().into(),
        None => panic!("the link was refused: {:?}", response.text().await),
    }
}

pub async fn visit(address: &str) -> (u16, String) {
    let response = client().get(address).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

pub async fn sign_in(account: &Account, challenge: Option<&str>) -> Result<TokenStorage, Problem> {
    let authorization = account.begin(challenge).await?;
    visit(&redirect_of(&authorization).await).await;
    authorization.finished().await
}

pub async fn token(account: &Account) -> Secret {
    account.token().await.unwrap().expect("a token")
}

/// The limit only ends a test that is stuck.
pub async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.expect("the condition to come");
}

/// A free port below the range that the system hands out, so no other test's socket takes it.
pub fn free_port(from: u16) -> u16 {
    (from..from + 100)
        .find(|&port| std::net::TcpListener::bind(("127.0.0.1", port)).is_ok())
        .unwrap()
}
