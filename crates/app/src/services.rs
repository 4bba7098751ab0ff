//! All services, and what each of them is handed. A service can use only those above it.

use std::sync::{Arc, Weak};

use hermes_config::Home;
use hermes_mcp::{Change, Supervisor};
use hermes_media::Cache;
use hermes_protocol::Event;
use hermes_secrets::Redactor;
use hermes_terminal::Terminals;

use crate::{
    ActiveBackend, Approvals, Attachments, Budgets, ChatApps, ChatContexts, ChatMedia, ChatSecrets,
    Chats, Checkpoints, Database, Doctor, Events, Gatekeeper, HeldChanges, Imports, Inspector,
    LiveConfig, LiveTurns, Memory, Models, Options, RunningChats, Servers, Setups, SignIns,
    SkillLibrary, Tasks, ToolCache, Toolboxes, Toolsets, Transcripts, Turns,
};

/// Builds a service from clones of the named handles.
macro_rules! service {
    ($service:ident: $($handle:ident),*) => {
        Arc::new($service::new($($handle.clone()),*))
    };
}

pub struct Services {
    pub events: Events,
    pub redactor: Redactor,
    pub supervisor: Supervisor,
    pub terminals: Terminals,
    pub live: Arc<LiveTurns>,
    pub tool_cache: Arc<ToolCache>,
    pub tasks: Tasks,
    pub database: Arc<Database>,
    pub config: Arc<LiveConfig>,
    pub contexts: Arc<ChatContexts>,
    pub transcripts: Arc<Transcripts>,
    pub approvals: Arc<Approvals>,
    pub budgets: Arc<Budgets>,
    pub models: Arc<Models>,
    pub servers: Arc<Servers>,
    pub sign_ins: Arc<SignIns>,
    pub setups: Arc<Setups>,
    pub secrets: Arc<ChatSecrets>,
    pub media: Arc<ChatMedia>,
    pub attachments: Arc<Attachments>,
    pub backend: Arc<ActiveBackend>,
    pub checkpoints: Arc<Checkpoints>,
    pub chats: Arc<Chats>,
    pub memory: Arc<Memory>,
    pub skills: Arc<SkillLibrary>,
    pub imports: Arc<Imports>,
    pub chat_apps: Arc<ChatApps>,
    pub toolsets: Arc<Toolsets>,
    pub held: Arc<HeldChanges>,
    pub toolboxes: Arc<Toolboxes>,
    pub running_chats: Arc<RunningChats>,
    pub turns: Arc<Turns>,
    pub inspector: Arc<Inspector>,
    pub doctor: Arc<Doctor>,
}

impl Services {
    pub(crate) fn new(options: &Options, services: &Weak<Self>) -> Self {
        let Options { home, attendance, folder: start_folder, toolsets } = options;
        let table: Arc<[_]> = toolsets().into();
        let events = Events::default();
        let redactor = Redactor::default();
        let supervisor = new_supervisor(home, &redactor, &events);
        let terminals = Terminals::new(home.path(), redactor.clone());
        let cache = Cache::new(home.path());
        let tasks = Tasks::current();
        let tool_cache = Arc::new(ToolCache::default());
        let live = service!(LiveTurns: events);
        let database = service!(Database: home, redactor, events);
        let config = service!(LiveConfig:
            home, start_folder, redactor, events, supervisor, tool_cache
        );
        let contexts = service!(ChatContexts: database, attendance);
        let transcripts = service!(Transcripts: database, live, redactor);
        let approvals = service!(Approvals: config, contexts, database, events, live, redactor);
        let budgets = service!(Budgets: config, contexts, database, events, supervisor);
        let models = service!(Models: config, database, redactor);
        let servers = service!(Servers:
            approvals, budgets, config, database, live, redactor, supervisor, tasks
        );
        let sign_ins = service!(SignIns: config, redactor, supervisor);
        let setups = service!(Setups:
            approvals, attendance, config, events, redactor, servers, supervisor, tasks
        );
        let secrets = service!(ChatSecrets: config, contexts, database, redactor);
        let media = service!(ChatMedia: cache, config, database, redactor);
        let attachments = service!(Attachments: config, events, media, secrets, supervisor);
        let backend = service!(ActiveBackend: config, supervisor, terminals);
        let checkpoints = service!(Checkpoints:
            backend, config, contexts, database, events, live, redactor, secrets, tasks,
            terminals, transcripts
        );
        let chats = service!(Chats:
            attachments, cache, checkpoints, config, database, events, live, models, redactor,
            supervisor, terminals, transcripts
        );
        let memory = service!(Memory: config, database, events, redactor);
        let skills = service!(SkillLibrary: config, events, redactor);
        let imports = service!(Imports: chats, config, database, events, redactor);
        let chat_apps = service!(ChatApps: config, database, media, redactor);
        let toolsets = service!(Toolsets: backend, config, events, tool_cache, table, services);
        let held = service!(HeldChanges:
            approvals, checkpoints, config, contexts, database, events, redactor, secrets, tasks,
            terminals, toolsets
        );
        let gate = service!(Gatekeeper:
            approvals, backend, checkpoints, config, database, held, secrets, supervisor,
            terminals
        );
        let toolboxes = service!(Toolboxes:
            chat_apps, config, contexts, database, gate, held, models, secrets, supervisor,
            toolsets
        );
        let running_chats = service!(RunningChats:
            approvals, budgets, config, contexts, database, events, live, media, models, redactor,
            secrets, supervisor, tool_cache, transcripts
        );
        let turns = service!(Turns:
            approvals, attachments, chats, checkpoints, config, contexts, database, events, live,
            media, memory, models, redactor, running_chats, skills, supervisor, tasks, terminals,
            tool_cache, toolboxes, transcripts
        );
        let inspector = service!(Inspector:
            contexts, live, servers, supervisor, tasks, toolboxes, running_chats
        );
        let doctor = service!(Doctor:
            backend, config, database, redactor, servers, supervisor, toolsets
        );
        Self {
            events,
            redactor,
            supervisor,
            terminals,
            live,
            tool_cache,
            tasks,
            database,
            config,
            contexts,
            transcripts,
            approvals,
            budgets,
            models,
            servers,
            sign_ins,
            setups,
            secrets,
            media,
            attachments,
            backend,
            checkpoints,
            chats,
            memory,
            skills,
            imports,
            chat_apps,
            toolsets,
            held,
            toolboxes,
            running_chats,
            turns,
            inspector,
            doctor,
        }
    }
}

fn new_supervisor(home: &Home, redactor: &Redactor, events: &Events) -> Supervisor {
    let learner = redactor.clone();
    let learn = move |secret| learner.learn([secret]);
    let events = events.clone();
    Supervisor::new(home.path(), Arc::new(redactor.clone()), learn, move |change| {
        events.send(match change {
            Change::Servers => Event::ServersChanged,
            Change::Traffic { server } => Event::ServerTrafficChanged { server },
            Change::Log { server } => Event::ServerLogChanged { server },
        });
    })
}
