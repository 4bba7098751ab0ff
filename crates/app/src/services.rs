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
    Chats, Checkpoints, Database, Doctor, EditPreviews, Events, Gatekeeper, HeldChanges, Imports,
    Inspector, LiveConfig, LiveTurns, Memory, Mentions, ModelPicker, ModelTrial, Models, Options,
    Projects, Registry, RunningChats, Runtimes, Servers, Setups, SignIns, SkillLibrary, Tasks,
    ToolCache, Toolboxes, Toolsets, Transcripts, Turns, WindowMemory,
};

/// Declares [`Services`]. The handles come first. A row after them is `field: Type(arguments);`,
/// which calls `Type::new` with clones of the named handles and services.
macro_rules! services {
    (
        |$options:ident, $services:ident| { $($set_up:tt)* }
        handles: $($handle:ident: $handle_type:ty),+;
        $($field:ident: $service:ident($($argument:ident),*);)+
    ) => {
        pub struct Services {
            $(pub $handle: $handle_type,)+
            $(pub $field: Arc<$service>,)+
        }

        impl Services {
            pub(crate) fn new($options: &Options, $services: &Weak<Self>) -> Self {
                $($set_up)*
                $(let $field = Arc::new($service::new($($argument.clone()),*));)+
                Self { $($handle,)+ $($field,)+ }
            }
        }
    };
}

services! {
    |options, services| {
        let Options { home, attendance, folder: start_folder, toolsets } = options;
        let table: Arc<[_]> = toolsets().into();
        let events = Events::default();
        let redactor = Redactor::default();
        let supervisor = new_supervisor(home, &redactor, &events);
        let terminals = Terminals::new(home.path(), redactor.clone());
        let cache = Cache::new(home.path());
        let tasks = Tasks::current();
        let tool_cache = Arc::new(ToolCache::default());
    }
    handles: events: Events, redactor: Redactor, supervisor: Supervisor, terminals: Terminals,
        tasks: Tasks, tool_cache: Arc<ToolCache>;

    live: LiveTurns(events);
    database: Database(home, redactor, events);
    config: LiveConfig(home, start_folder, redactor, events, supervisor, tool_cache);
    projects: Projects(config, events);
    window_memory: WindowMemory(database);
    contexts: ChatContexts(database, attendance);
    transcripts: Transcripts(database, live, redactor);
    approvals: Approvals(config, contexts, database, events, live, redactor);
    budgets: Budgets(config, contexts, database, events, projects, supervisor);
    models: Models(config, database, redactor);
    model_picker: ModelPicker(config, database);
    servers: Servers(approvals, budgets, config, database, live, redactor, supervisor, tasks);
    sign_ins: SignIns(config, redactor, supervisor);
    registry: Registry(config, events);
    runtimes: Runtimes(config, supervisor);
    setups: Setups(
        approvals, attendance, config, events, projects, redactor, registry, servers, supervisor,
        tasks
    );
    secrets: ChatSecrets(config, contexts, database, redactor);
    media: ChatMedia(cache, config, database, redactor);
    attachments: Attachments(config, database, events, media, secrets, supervisor);
    mentions: Mentions(attachments, projects, servers, supervisor);
    backend: ActiveBackend(config, supervisor, terminals);
    checkpoints: Checkpoints(
        backend, config, contexts, database, events, live, redactor, secrets, tasks, terminals,
        transcripts
    );
    chats: Chats(
        attachments, cache, checkpoints, config, database, events, live, models, projects, redactor,
        supervisor, terminals, transcripts
    );
    memory: Memory(config, database, events, redactor);
    skills: SkillLibrary(config, events, projects, redactor, supervisor);
    imports: Imports(chats, config, database, events, redactor);
    chat_apps: ChatApps(config, database, media, redactor);
    toolsets: Toolsets(backend, config, events, tool_cache, table, services);
    held: HeldChanges(
        approvals, checkpoints, config, contexts, database, events, redactor, secrets, tasks,
        terminals, toolsets
    );
    gate: Gatekeeper(
        approvals, backend, checkpoints, config, contexts, database, held, memory, secrets,
        supervisor, terminals
    );
    toolboxes: Toolboxes(
        chat_apps, config, contexts, database, gate, held, models, projects, secrets, skills,
        supervisor, toolsets
    );
    edit_previews: EditPreviews(contexts, database, live, secrets, toolboxes);
    model_trial: ModelTrial(config, models, redactor, toolboxes);
    running_chats: RunningChats(
        approvals, budgets, config, contexts, database, events, live, media, models, redactor,
        secrets, supervisor, tool_cache, transcripts
    );
    turns: Turns(
        approvals, attachments, chats, checkpoints, config, contexts, database, events, live, media,
        memory, models, redactor, running_chats, skills, supervisor, tasks, terminals, tool_cache,
        toolboxes, transcripts
    );
    inspector: Inspector(
        contexts, database, live, servers, supervisor, tasks, toolboxes, running_chats
    );
    doctor: Doctor(
        backend, chat_apps, config, database, model_trial, redactor, servers, supervisor, toolsets
    );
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
