//! Which of Hermes' own tools there are, and which of them can work just now.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use derive_new::new;
use futures::future::{BoxFuture, join_all};
use hermes_config::{is_near, nearest};
use hermes_protocol::{BuiltIn, BuiltInView, Event, Probed, Problem, ToolsetView};
use parking_lot::Mutex;

use crate::{ActiveBackend, App, Events, LiveConfig, Services};

type Probe = Box<dyn Fn(App) -> BoxFuture<'static, Vec<Probed>> + Send + Sync>;
type Shutdown = Box<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// A row of the table in the `tools` crate.
pub struct Toolset {
    name: &'static str,
    description: &'static str,
    probe: Probe,
    shutdown: Option<Shutdown>,
    is_on_backend: bool,
    is_cached: bool,
    is_for_subagents: bool,
    needs_servers: bool,
}

impl Toolset {
    /// `probe` looks for the keys and programs that the tools need, and starts nothing that lasts.
    /// It hands each tool the services that it uses.
    pub fn new<F: Future<Output = Vec<Probed>> + Send + 'static>(
        name: &'static str,
        description: &'static str,
        probe: impl Fn(App) -> F + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            description,
            probe: Box::new(move |app| Box::pin(probe(app))),
            shutdown: None,
            is_on_backend: false,
            is_cached: true,
            is_for_subagents: true,
            needs_servers: false,
        }
    }

    /// Its tools work where `terminal.backend` says.
    pub fn on_backend(self) -> Self {
        Self { is_on_backend: true, ..self }
    }

    /// It is probed again for each turn.
    pub fn uncached(self) -> Self {
        Self { is_cached: false, ..self }
    }

    /// Sub-agents do not get it, since it speaks to the user or sets up something that lasts.
    pub fn not_for_subagents(self) -> Self {
        Self { is_for_subagents: false, ..self }
    }

    /// It is offered only while some MCP server is switched on.
    pub fn only_with_servers(self) -> Self {
        Self { needs_servers: true, ..self }
    }

    /// `shutdown` runs when the program ends.
    pub fn on_shutdown<F: Future<Output = ()> + Send + 'static>(
        self,
        shutdown: impl Fn() -> F + Send + Sync + 'static,
    ) -> Self {
        Self { shutdown: Some(Box::new(move || Box::pin(shutdown()))), ..self }
    }
}

/// What the probes have found, by toolset. It holds until a reload, a new chat or a compression.
#[derive(Default)]
pub struct ToolCache(Mutex<HashMap<&'static str, Vec<Probed>>>);

impl ToolCache {
    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

#[derive(new)]
pub struct Toolsets {
    backend: Arc<ActiveBackend>,
    config: Arc<LiveConfig>,
    events: Events,
    tool_cache: Arc<ToolCache>,
    table: Arc<[Toolset]>,
    /// For the probes. It is weak, so that the engine is dropped at exit and closes its database.
    services: Weak<Services>,
}

impl Toolsets {
    pub(crate) async fn shutdown(&self) {
        self.tool_cache.clear();
        join_all(self.table.iter().flat_map(|it| &it.shutdown).map(|shutdown| shutdown())).await;
    }

    /// The config's own warnings, and each typo in `disabled_toolsets`, which leaves on what was
    /// meant to be off. Names that are not near one of ours may be Hermes Agent's, or a server's.
    pub fn config_warnings(&self) -> Vec<Problem> {
        let config = self.config.current();
        let typo = |name: String| {
            let mut known = self.table.iter().map(|toolset| toolset.name);
            let suggestion = Some(known.find(|it| *it != name && is_near(&name, it))?.to_owned());
            config.server(&name).is_none().then_some(Problem::ToolsetUnknown { name, suggestion })
        };
        let typos = config.disabled_toolsets().into_iter().filter_map(typo);
        self.config.warnings().into_iter().chain(typos).collect()
    }

    pub async fn list(&self) -> Vec<ToolsetView> {
        let view = async |toolset: &Toolset| {
            let tools = self.probed(toolset).await.into_iter();
            ToolsetView {
                name: toolset.name.to_owned(),
                description: toolset.description.to_owned(),
                enabled: self.config.is_toolset_on(toolset.name),
                backend: toolset.is_on_backend.then(|| self.backend.name()).flatten(),
                tools: tools.map(|it| BuiltInView { name: it.name, need: it.tool.err() }).collect(),
            }
        };
        join_all(self.table.iter().map(view)).await
    }

    /// Each toolset with whether it is to be on. All or nothing.
    pub fn switch(&self, wanted: &[(String, bool)]) -> Result<(), Problem> {
        let known = || self.table.iter().map(|toolset| toolset.name);
        if let Some((name, _)) = wanted.iter().find(|(name, _)| known().all(|it| it != name)) {
            let suggestion = nearest(name, known()).map(str::to_owned);
            return Err(Problem::ToolsetUnknown { name: name.clone(), suggestion });
        }
        let wanted: Vec<_> = wanted.iter().map(|(name, is_on)| (name.as_str(), *is_on)).collect();
        self.config.edit(|editor| editor.switch_toolsets(&wanted))
    }

    /// For when the user has installed what a tool needs.
    pub fn probe_again(&self) {
        self.tool_cache.clear();
        self.events.send(Event::SettingsChanged);
    }

    pub(crate) fn uses_backend(&self) -> bool {
        self.table.iter().any(|it| it.is_on_backend && self.config.is_toolset_on(it.name))
    }

    /// Each tool that can work, with the name of its toolset.
    pub(crate) async fn built_in_tools(
        &self,
        is_for_subagent: bool,
    ) -> Vec<(&'static str, Arc<dyn BuiltIn>)> {
        let allowed = self.table.iter().filter(|it| it.is_for_subagents || !is_for_subagent);
        let has_servers = self.config.current().servers.iter().any(|it| it.enabled);
        let allowed = allowed.filter(|it| has_servers || !it.needs_servers);
        let on: Vec<_> = allowed.filter(|it| self.config.is_toolset_on(it.name)).collect();
        let found = join_all(on.iter().map(|toolset| self.probed(toolset))).await;
        let mut tools = Vec::new();
        for (toolset, found) in on.into_iter().zip(found) {
            tools.extend(found.into_iter().filter_map(|it| Some((toolset.name, it.tool.ok()?))));
        }
        tools
    }

    async fn probed(&self, toolset: &Toolset) -> Vec<Probed> {
        if let Some(known) = self.tool_cache.0.lock().get(toolset.name) {
            return known.clone();
        }
        let Some(services) = self.services.upgrade() else { return Vec::new() };
        let found = (toolset.probe)(App(services)).await;
        if toolset.is_cached {
            self.tool_cache.0.lock().insert(toolset.name, found.clone());
        }
        found
    }
}
