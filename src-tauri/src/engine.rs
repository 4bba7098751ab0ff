use std::sync::{Arc, Mutex};
use std::time::Duration;

use hermes_app::{App, Home, Options, SearchPath};
use hermes_protocol::{Attendance, Event, LogError, Problem};
use tauri::ipc::Channel;
use tauri::{AppHandle, async_runtime};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::app_frames::AppFrames;
use crate::sign_in::SignIn;
use crate::{links, login_shell};

/// How long the servers' start waits for a page that is slow to draw, or never does.
const PAGE_DRAW_TIMEOUT: Duration = Duration::from_secs(4);

/// The engine, and the work that the page has under way in it.
pub struct Engine {
    /// If the engine cannot start, the window still opens, to say why.
    app: Result<App, Problem>,
    /// Notified once the page has drawn its first screen, and loaded what every chat needs.
    pub page_drawn: Arc<Notify>,
    event_forwarding: LatestTask,
    pub server_test: LatestTask,
    pub model_check: LatestTask,
    pub sign_in: SignIn,
    pub app_frames: AppFrames,
}

impl Engine {
    pub fn start(desktop: &AppHandle, profile: Option<&str>) -> Self {
        let app = open(profile);
        let page_drawn = Arc::new(Notify::new());
        if let Ok(app) = app.clone() {
            let desktop = desktop.clone();
            let page_drawn = page_drawn.clone();
            async_runtime::spawn(async move {
                // Servers wait for the search path, so holding it back leaves the CPU to the page.
                let drawn = tokio::time::timeout(PAGE_DRAW_TIMEOUT, page_drawn.notified());
                let (path, _) = tokio::join!(login_shell::search_path(&desktop), drawn);
                app.servers.set_search_path(path);
                links::register(&desktop);
            });
        }
        Self {
            app,
            page_drawn,
            event_forwarding: LatestTask::default(),
            server_test: LatestTask::default(),
            model_check: LatestTask::default(),
            sign_in: SignIn::default(),
            app_frames: AppFrames::default(),
        }
    }

    pub fn app(&self) -> Result<&App, Problem> {
        self.app.as_ref().map_err(Problem::clone)
    }

    pub fn forward_events(&self, app: &App, page: Channel<Event>) {
        let mut events = app.subscribe();
        async_runtime::spawn(self.event_forwarding.run(async move {
            while let Some(event) = events.recv().await {
                page.send(event).log_error("send an event to the page");
            }
            Ok(())
        }));
    }

    pub fn shut_down(&self) {
        self.server_test.cancel();
        if let Ok(app) = &self.app {
            async_runtime::block_on(app.shutdown());
            app.chats.remove_empty_chat_folders();
        }
    }
}

/// Runs this program as the gateway, so that the window needs no `hermes` command beside it.
pub fn run_gateway(profile: Option<&str>) -> ! {
    let ended = async_runtime::block_on(async {
        let app = App::open(options(profile)?);
        app.servers.set_search_path(SearchPath::inherited());
        hermes_gateway::run(&app, true).await
    });
    std::process::exit(ended.inspect_err(|problem| eprintln!("{problem}")).is_err().into())
}

fn options(profile: Option<&str>) -> Result<Options, Problem> {
    // A dock starts programs in `/`, which is no use as a working folder.
    let folder = hermes_app::user_home();
    Ok(Options {
        home: Home::locate(profile)?,
        attendance: Attendance::Attended,
        folder,
        toolsets: hermes_tools::toolsets,
    })
}

fn open(profile: Option<&str>) -> Result<App, Problem> {
    let runtime = async_runtime::handle();
    let _entered = runtime.inner().enter();
    let app = App::open(options(profile)?);
    app.config.follow();
    app.servers.start_all();
    // A broken database is reported by the chat commands, and the MCP tab works without it.
    app.database.follow().log_error("watch the chats");
    Ok(app)
}

/// Work that runs one at a time: starting it again cancels the earlier run.
#[derive(Default)]
pub struct LatestTask(Mutex<CancellationToken>);

impl LatestTask {
    /// Resolves with `Ok(None)` when cancelled.
    pub fn run<T, F: Future<Output = Result<T, Problem>>>(
        &self,
        work: F,
    ) -> impl Future<Output = Result<Option<T>, Problem>> + use<T, F> {
        let token = CancellationToken::new();
        self.replace(token.clone());
        async move { token.run_until_cancelled(work).await.transpose() }
    }

    pub fn cancel(&self) {
        self.replace(CancellationToken::new());
    }

    fn replace(&self, next: CancellationToken) {
        let mut current = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        std::mem::replace(&mut *current, next).cancel();
    }
}
