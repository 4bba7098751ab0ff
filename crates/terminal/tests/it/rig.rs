use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hermes_config::{Config, Home};
use hermes_platform::process::SearchPath;
use hermes_protocol::{
    BuiltIn, CallContext, CallId, CallView, Caller, Effect, Secret, SessionId, ToolOutput,
};
use hermes_secrets::Redactor;
use hermes_terminal::{Terminal, Terminals};
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;

/// A secret that the redactor knows, in letters that nothing else has.
pub const KEY: &str = "QQWWZZ-QQWWZZ-QQWWZZ-QQWWZZ";

/// The local terminal, in a folder of its own.
pub struct Rig {
    pub terminals: Terminals,
    pub terminal: Terminal,
    pub context: CallContext,
    screen: Arc<Screen>,
    _folder: TempDir,
}

#[derive(Default)]
struct Screen(Mutex<Vec<String>>);

impl Rig {
    pub fn new(config: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap();
        std::fs::write(folder.join("config.yaml"), config).unwrap();
        let config = Config::load_with_environment(&Home::at(&folder), []).unwrap();
        let redactor = Redactor::default();
        let screen = Arc::new(Screen::default());
        redactor.learn([Secret::new(KEY)]);
        let secrets = Arc::new(redactor.clone());
        let terminals = Terminals::new(&folder, redactor);
        let terminal =
            terminals.under(config.terminal().unwrap(), &SearchPath::inherited()).unwrap();
        let id = CallId("call".into());
        let session = SessionId("chat".into());
        let cancel = Default::default();
        let caller = screen.clone();
        let context = CallContext {
            id,
            session,
            folder,
            cancel,
            caller,
            secrets,
            confinement: None,
            was_approved: false,
            judged_paths: Vec::new(),
        };
        Self { terminals, terminal, context, screen, _folder: scratch }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.context.folder.join(name)
    }

    pub fn folder(&self) -> String {
        self.context.folder.display().to_string()
    }

    /// Each output that was shown so far.
    pub fn shown(&self) -> Vec<String> {
        self.screen.0.lock().clone()
    }

    /// Whether the process runs whose id is in the file `name`.
    pub fn is_alive(&self, name: &str) -> bool {
        let id = std::fs::read_to_string(self.path(name)).unwrap();
        let ps = std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output();
        ps.unwrap().stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
    }

    pub async fn run(&self, command: &str) -> String {
        self.call("terminal", serde_json::json!({"command": command})).await.text
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> ToolOutput {
        self.tool(tool).call(arguments.as_object().unwrap().clone(), &self.context).await
    }

    pub async fn effect(&self, tool: &str, arguments: Value) -> Effect {
        self.tool(tool)
            .effects(arguments.as_object().unwrap(), self.context.scope())
            .await
            .remove(0)
    }

    fn tool(&self, name: &str) -> Arc<dyn BuiltIn> {
        self.terminal.tools().into_iter().find(|it| it.name == name).unwrap().tool.unwrap()
    }
}

/// The limit only ends a test that is stuck.
pub async fn until(is_so: impl Fn() -> bool) {
    let waiting = async {
        while !is_so() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.expect("it never came true");
}

impl Caller for Screen {
    fn show(&self, view: CallView) {
        let CallView::Terminal { output, .. } = view else { panic!("not a terminal: {view:?}") };
        self.0.lock().push(output);
    }
}
