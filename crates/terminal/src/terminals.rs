//! Every chat's terminal, and the sites that they share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use hermes_config::{Redactor, TerminalBackend, TerminalSettings};
use hermes_process::SearchPath;
use hermes_protocol::{Need, Place, Probed, Problem, SessionId};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use tokio_util::task::TaskTracker;

use crate::backend::Recipe;
use crate::chat::{Chat, ShellState};
use crate::run::Run;
use crate::site::Site;
use crate::tools::{ProcessTool, TerminalTool};

const STARTED_AFRESH: &str = "The earlier connection or sandbox had ended, so this is a new one. \
    Its processes are gone, and so are a container's files outside a kept /workspace.";

/// Lasts as long as the engine.
#[derive(Clone)]
pub struct Terminals(Arc<Shared>);

struct Shared {
    home: PathBuf,
    redactor: Redactor,
    chats: Mutex<HashMap<SessionId, Chat>>,
    sites: Mutex<Vec<(SiteKey, Weak<Site>)>>,
    tasks: TaskTracker,
    /// A sandbox has been tried, and has worked.
    can_confine: AtomicBool,
}

/// Chats in one folder share a container, as they would share that folder.
type SiteKey = (TerminalBackend, Option<PathBuf>);

/// The terminals under one set of settings.
#[derive(Clone)]
pub struct Terminal {
    all: Terminals,
    pub(crate) settings: Arc<TerminalSettings>,
    pub(crate) recipe: Arc<Recipe>,
    pub(crate) path: SearchPath,
}

impl Terminals {
    /// Starts nothing. `home` is where containers keep their files.
    pub fn new(home: &Path, redactor: Redactor) -> Self {
        let (chats, sites, tasks, can_confine) = Default::default();
        Self(Arc::new(Shared { home: home.to_owned(), redactor, chats, sites, tasks, can_confine }))
    }

    /// Looks for the backend's program or key, and starts nothing.
    pub fn under(&self, settings: TerminalSettings, path: &SearchPath) -> Result<Terminal, Need> {
        self.0.redactor.learn(settings.secrets());
        let recipe = Arc::new(Recipe::find(&settings, path, &self.0.home)?);
        Ok(Terminal { all: self.clone(), settings: Arc::new(settings), recipe, path: path.clone() })
    }

    /// Why commands cannot be confined on this machine. After a failure it tries again, since the
    /// user may have mended that.
    pub async fn confinement_problem(&self, path: &SearchPath) -> Option<Problem> {
        if self.0.can_confine.load(Ordering::Relaxed) {
            return None;
        }
        let problem = crate::confined::try_out(path).await.err();
        self.0.can_confine.store(problem.is_none(), Ordering::Relaxed);
        problem
    }

    pub fn has_background(&self, session: &SessionId) -> bool {
        self.0.chats.lock().get(session).is_some_and(Chat::has_background)
    }

    /// Whether something of the chat's has run in the background since this was last asked.
    pub fn take_had_background(&self, session: &SessionId) -> bool {
        self.0.chats.lock().get_mut(session).is_some_and(Chat::take_had_background)
    }

    /// Whether a command that nobody was asked about still runs.
    pub fn runs_unasked(&self, session: &SessionId) -> bool {
        let is_unasked = |run: &Run| run.confinement.as_ref().is_some_and(|it| it.is_usual);
        self.0.chats.lock().get(session).is_some_and(|chat| chat.lingering().any(is_unasked))
    }

    /// Ends the chat's processes, and its site if no other chat uses that.
    pub fn forget(&self, session: &SessionId) {
        self.0.chats.lock().remove(session);
    }

    /// Ends a sub-agent's processes. The files that it has made in a container stay for its parent.
    pub fn hand_back(&self, subagent: &SessionId, parent: &SessionId) {
        let mut chats = self.0.chats.lock();
        if let Some(site) = chats.remove(subagent).and_then(|chat| chat.site) {
            chats.entry(parent.clone()).or_default().site.get_or_insert(site);
        }
    }

    pub async fn shutdown(&self) {
        self.0.chats.lock().clear();
        let sites = std::mem::take(&mut *self.0.sites.lock());
        sites.iter().filter_map(|(_, site)| site.upgrade()).for_each(|site| site.close());
        self.0.tasks.close();
        self.0.tasks.wait().await;
    }
}

impl Terminal {
    pub const TOOLS: [&str; 2] = ["terminal", "process"];

    pub fn tools(&self) -> Vec<Probed> {
        vec![Probed::ready(TerminalTool(self.clone())), Probed::ready(ProcessTool(self.clone()))]
    }

    /// The backend, as `terminal.backend` names it.
    pub fn name(&self) -> &'static str {
        self.recipe.traits.name
    }

    /// Whether the backend answers. It makes no container and no sandbox.
    pub async fn check(&self) -> Result<(), String> {
        self.recipe.backend(&self.all.0.home).check().await
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.all.0.redactor
    }

    pub(crate) fn chat(&self, session: &SessionId) -> MappedMutexGuard<'_, Chat> {
        MutexGuard::map(self.all.0.chats.lock(), |chats| chats.entry(session.clone()).or_default())
    }

    pub(crate) fn shell(&self, place: Place<'_>) -> MappedMutexGuard<'_, ShellState> {
        let origin = (self.settings.backend.clone(), place.folder.to_owned());
        MappedMutexGuard::map(self.chat(place.session), |chat| {
            chat.shell.take_if(|shell| shell.origin != origin || !self.settings.keeps_state);
            let (folder, exports, unseen) = Default::default();
            chat.shell.get_or_insert(ShellState { origin, folder, exports, unseen })
        })
    }

    /// Starts opening the site, unless it is open.
    pub(crate) fn site(&self, place: Place<'_>) -> Arc<Site> {
        let traits = &self.recipe.traits;
        let key = (self.settings.backend.clone(), traits.is_container.then(|| place.folder.into()));
        let mut sites = self.all.0.sites.lock();
        sites.retain(|(_, site)| site.upgrade().is_some_and(|site| site.is_usable()));
        let open = sites.iter().find(|(known, _)| *known == key).and_then(|it| it.1.upgrade());
        let site = open.unwrap_or_else(|| {
            let backend = self.recipe.backend(place.folder);
            let site = Arc::new(Site::open(backend, traits.clone(), &self.all.0.tasks));
            sites.push((key, Arc::downgrade(&site)));
            site
        });
        drop(sites);
        let mut chat = self.chat(place.session);
        if chat.site.replace(site.clone()).is_some_and(|old| old.has_opened() && !old.is_usable()) {
            chat.news.push(STARTED_AFRESH.to_owned());
        }
        site
    }
}
