//! Which of Hermes' own tools there are, and which of them can work just now.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use hermes_config::{Config, DESKTOP_PLATFORM, TerminalBackend, is_near, nearest};
use hermes_protocol::{BuiltIn, BuiltInView, Event, Probed, Problem, SESSION_SEARCH, ToolsetView};
use parking_lot::Mutex;

use crate::automations::CronJob;
use crate::clarify::Clarify;
use crate::connections::ManageConnections;
use crate::delegation::DelegateTask;
use crate::todo::Todo;
use crate::{App, memory, skills};

/// Looks for keys and programs, and starts nothing that lasts.
type Probe = for<'a> fn(&'a App) -> BoxFuture<'a, Vec<Probed>>;

struct Toolset {
    name: &'static str,
    description: &'static str,
    probe: Probe,
    /// It works where `terminal.backend` says.
    is_on_backend: bool,
    is_cached: bool,
}

impl Toolset {
    const fn new(name: &'static str, description: &'static str, probe: Probe) -> Self {
        Self { name, description, probe, is_on_backend: false, is_cached: true }
    }

    const fn on_backend(self) -> Self {
        Self { is_on_backend: true, ..self }
    }

    const fn uncached(self) -> Self {
        Self { is_cached: false, ..self }
    }
}

/// In the order that a model gets them.
const TOOLSETS: &[Toolset] = &[
    Toolset::new("terminal", "Run shell commands", |app| Box::pin(app.terminal_tools()))
        .on_backend(),
    Toolset::new("file", "Read, write, patch and search files", |app| Box::pin(app.file_tools()))
        .on_backend(),
    Toolset::new("delegation", "Hand tasks to sub-agents that work in parallel", |app| {
        Box::pin(async { vec![Probed::ready(DelegateTask(app.clone()))] })
    }),
    Toolset::new("connections", "Add MCP servers from the catalog", |app| {
        Box::pin(async { vec![Probed::ready(ManageConnections(app.clone()))] })
    }),
    Toolset::new("messaging", "Send to your Telegram and Slack chats", |app| {
        Box::pin(async { crate::send_message::probe(app) })
    }),
    Toolset::new("events", "Subscribe to MCP servers' events (experimental)", |app| {
        Box::pin(async { crate::subscriptions::probe(app) })
    }),
    Toolset::new("cronjob", "Schedule jobs for the gateway", |app| {
        Box::pin(async { vec![Probed::ready(CronJob::new(app))] })
    }),
    Toolset::new(SESSION_SEARCH, "Search past chats", |app| {
        Box::pin(async { vec![app.search_tool()] })
    }),
    Toolset::new(memory::TOOLSET, "Remember facts from one chat to the next", |app| {
        Box::pin(async { vec![app.memory_tool()] })
    }),
    Toolset::new("web", "Search the web, and read pages and PDFs", |app| {
        Box::pin(async { app.web_tools() })
    }),
    Toolset::new("browser", "Drive Chrome or Chromium, in a profile of its own", |app| {
        Box::pin(app.browser_tools())
    }),
    Toolset::new("computer_use", "See your screen, and click and type on it", |app| {
        Box::pin(async { vec![app.computer_tool()] })
    }),
    Toolset::new("vision", "Answer questions about a picture", |app| {
        Box::pin(async { vec![app.vision_tool()] })
    }),
    Toolset::new("video", "Answer questions about a video, from its frames", |app| {
        Box::pin(async { vec![app.video_tool().await] })
    }),
    Toolset::new("image_gen", "Make a picture from a description", |app| {
        Box::pin(async { vec![app.image_tool()] })
    }),
    Toolset::new("tts", "Turn text into speech", |app| {
        Box::pin(async { vec![app.speech_tool().await] })
    }),
    Toolset::new("todo", "Keep a checklist of its work", |app| {
        Box::pin(async { vec![Probed::ready(Todo(app.clone()))] })
    }),
    Toolset::new("clarify", "Ask you a question, with choices", |_| {
        Box::pin(async { vec![Probed::ready(Clarify)] })
    }),
    // The system prompt lists the skills afresh for each turn, so their tool must keep up.
    Toolset::new(skills::TOOLSET, "Load your skills", |app| {
        Box::pin(async { vec![app.skill_tool()] })
    })
    .uncached(),
];

/// A slip leaves on what was meant to be off. Other names may be Hermes Agent's, or a server's.
pub fn misspelled_toolsets(config: &Config) -> Vec<Problem> {
    let known = || TOOLSETS.iter().map(|toolset| toolset.name);
    let slip = |name: String| {
        let near = known().find(|it| *it != name && is_near(&name, it))?;
        let suggestion = Some(near.to_owned());
        config.server(&name).is_none().then_some(Problem::ToolsetUnknown { name, suggestion })
    };
    config.disabled_toolsets().into_iter().filter_map(slip).collect()
}

/// What was found, by toolset. It stands until a reload, a new chat or a compression.
#[derive(Default)]
pub struct Probes(Mutex<HashMap<&'static str, Vec<Probed>>>);

impl App {
    pub async fn toolsets(&self) -> Vec<ToolsetView> {
        let view = async |toolset: &Toolset| {
            let tools = self.probed(toolset).await.into_iter();
            ToolsetView {
                name: toolset.name.to_owned(),
                description: toolset.description.to_owned(),
                enabled: self.is_toolset_on(toolset.name),
                backend: toolset.is_on_backend.then(|| self.backend_name()).flatten(),
                tools: tools.map(|it| BuiltInView { name: it.name, need: it.tool.err() }).collect(),
            }
        };
        join_all(TOOLSETS.iter().map(view)).await
    }

    /// Each toolset with whether it is to be on. All or nothing.
    pub fn switch_toolsets(&self, wanted: &[(String, bool)]) -> Result<(), Problem> {
        let known = || TOOLSETS.iter().map(|toolset| toolset.name);
        if let Some((name, _)) = wanted.iter().find(|(name, _)| known().all(|it| it != name)) {
            let suggestion = nearest(name, known()).map(str::to_owned);
            return Err(Problem::ToolsetUnknown { name: name.clone(), suggestion });
        }
        let wanted: Vec<_> = wanted.iter().map(|(name, is_on)| (name.as_str(), *is_on)).collect();
        self.edit(|editor| editor.switch_toolsets(&wanted))
    }

    /// Why every toolset is off, whatever its switch.
    pub fn toolset_problem(&self) -> Option<Problem> {
        self.config().toolset_problem(DESKTOP_PLATFORM)
    }

    /// For when the user has installed what a tool needs.
    pub fn probe_again(&self) {
        self.forget_probes();
        self.0.events.send(Event::SettingsChanged);
    }

    pub(crate) fn uses_backend(&self) -> bool {
        TOOLSETS.iter().any(|it| it.is_on_backend && self.is_toolset_on(it.name))
    }

    pub(crate) fn is_toolset_on(&self, toolset: &str) -> bool {
        self.config().is_toolset_on(DESKTOP_PLATFORM, toolset)
    }

    /// `None` when the settings cannot be used, which the tools' need then says.
    fn backend_name(&self) -> Option<String> {
        let name = match self.config().terminal().ok()?.backend {
            TerminalBackend::Local => "local",
            TerminalBackend::Ssh(_) => "ssh",
            TerminalBackend::Docker(..) => "docker",
            TerminalBackend::Singularity(_) => "singularity",
            TerminalBackend::Modal(..) => "modal",
            TerminalBackend::Daytona(..) => "daytona",
        };
        Some(name.to_owned())
    }

    /// Each tool that can work, with the name of its toolset.
    pub(crate) async fn built_in_tools(&self) -> Vec<(&'static str, Arc<dyn BuiltIn>)> {
        let on: Vec<_> = TOOLSETS.iter().filter(|it| self.is_toolset_on(it.name)).collect();
        let found = join_all(on.iter().map(|toolset| self.probed(toolset))).await;
        let mut tools = Vec::new();
        for (toolset, found) in on.into_iter().zip(found) {
            tools.extend(found.into_iter().filter_map(|it| Some((toolset.name, it.tool.ok()?))));
        }
        tools
    }

    pub(crate) fn forget_probes(&self) {
        self.0.probes.0.lock().clear();
    }

    async fn probed(&self, toolset: &Toolset) -> Vec<Probed> {
        if let Some(known) = self.0.probes.0.lock().get(toolset.name) {
            return known.clone();
        }
        let found = (toolset.probe)(self).await;
        if toolset.is_cached {
            self.0.probes.0.lock().insert(toolset.name, found.clone());
        }
        found
    }
}
