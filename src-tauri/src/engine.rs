use std::sync::{Arc, Mutex};
use std::time::Duration;

use hermes_app::{App, Home, Options, SearchPath, SignInAttempt};
use hermes_protocol::{Attendance, Problem};
use tauri::{AppHandle, async_runtime};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::login_shell;

/// How long servers wait for a page that is slow to draw, or never does.
const PAGE_HEAD_START: Duration = Duration::from_secs(4);

pub struct Engine {
    /// The window opens even when the engine cannot, to say why.
    pub app: Result<App, Problem>,
    /// Told once the page has drawn its first screen, and loaded what every chat needs.
    pub drawn: Arc<Notify>,
    pub subscription: Latest,
    pub server_test: Latest,
    pub model_check: Latest,
    /// The server that is being signed in to.
    pub sign_in: tokio::sync::Mutex<Option<(String, Arc<SignInAttempt>)>>,
    pub sign_in_work: Latest,
}

impl Engine {
    pub fn start(desktop: &AppHandle, profile: Option<&str>) -> Self {
        let app = open(profile);
        let drawn = Arc::new(Notify::new());
        if let Ok(app) = app.clone() {
            let (desktop, drawn) = (desktop.clone(), drawn.clone());
            async_runtime::spawn(async move {
                // No server starts before it has the path, so they leave the processor to the page.
                let head_start = tokio::time::timeout(PAGE_HEAD_START, drawn.notified());
                let (path, _) = tokio::join!(login_shell::search_path(&desktop), head_start);
                app.set_search_path(path);
            });
        }
        Self {
            app,
            drawn,
            subscription: Latest::default(),
            server_test: Latest::default(),
            model_check: Latest::default(),
            sign_in: tokio::sync::Mutex::default(),
            sign_in_work: Latest::default(),
        }
    }

    pub fn shut_down(&self) {
        self.server_test.cancel();
        if let Ok(app) = &self.app {
            async_runtime::block_on(app.shutdown());
            app.remove_empty_chat_folders();
        }
    }
}

/// So that the window needs no `hermes` command beside it.
pub fn be_gateway(profile: Option<&str>) -> ! {
    let ended = async_runtime::block_on(async {
        let app = App::open(options(profile)?);
        app.set_search_path(SearchPath::inherited());
        hermes_gateway::run(&app, true).await
    });
    std::process::exit(ended.inspect_err(|problem| eprintln!("{problem}")).is_err().into())
}

fn options(profile: Option<&str>) -> Result<Options, Problem> {
    // A dock starts programs in `/`.
    let folder = hermes_app::user_home();
    Ok(Options { home: Home::locate(profile)?, attendance: Attendance::Attended, folder })
}

fn open(profile: Option<&str>) -> Result<App, Problem> {
    let runtime = async_runtime::handle();
    let _inside = runtime.inner().enter();
    let app = App::open(options(profile)?);
    app.follow_config();
    app.start_servers();
    // A broken database is reported by the chat commands, and the MCP tab works without it.
    let _ = app.follow_chats();
    Ok(app)
}

/// Work of which the page wants one at a time: starting it again cancels the earlier run.
#[derive(Default)]
pub struct Latest(Mutex<CancellationToken>);

impl Latest {
    /// Resolves with `None` when cancelled.
    pub fn run<F: Future>(&self, work: F) -> impl Future<Output = Option<F::Output>> + use<F> {
        self.cancel().run_until_cancelled_owned(work)
    }

    /// Returns the token for the next run.
    pub fn cancel(&self) -> CancellationToken {
        let mut current = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        std::mem::take(&mut *current).cancel();
        current.clone()
    }
}
