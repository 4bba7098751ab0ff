//! Every use case of Hermes, and its one event stream. A face calls a method of [`App`] and draws
//! the result; it holds no rules of its own.

mod approvals;
mod archive;
mod attachments;
mod automations;
mod background;
mod budgets;
mod catalog;
mod chat_context;
mod chat_links;
mod chat_secrets;
mod chats;
mod checkpoints;
mod clarify;
mod connections;
mod delegation;
mod deny_rules;
mod dispatch;
mod doctor;
mod events;
mod file_tools;
mod gate;
mod goals;
mod held;
mod history;
mod imports;
mod inspector;
mod ledger;
mod live;
mod masking;
mod media;
mod memory;
mod models;
mod provider_sign_in;
mod questions;
mod running;
mod search;
mod send_message;
mod sending;
mod senses;
mod servers;
mod serving;
mod settings;
mod setup;
mod sight;
mod sign_in;
mod skills;
mod slash;
mod subscriptions;
mod terminal;
mod todo;
mod tool_cost;
mod tool_search;
mod toolbox;
mod toolsets;
mod trust;
mod turns;
mod versions;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use hermes_config::{Catalog, Editor, Redactor, Watcher};
use hermes_mcp::{Change, Supervisor};
use hermes_media::Cache;
use hermes_protocol::{Attendance, Event, Face, Problem, Usage};
use hermes_store::{StampWatcher, Store};
use hermes_terminal::Terminals;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::task::TaskTracker;

pub use hermes_config::{Home, is_install_link, user_home};
pub use hermes_mcp::{SignInAttempt, form};
pub use hermes_process::SearchPath;

pub use self::automations::{ClaimedRun, Fence, GatewayClaim, RunReport, with_skills};
pub use self::doctor::{Finding, Health};
pub use self::sending::ChatAddress;
pub use self::serving::{Served, ServedTurn, Serving, Step, Unserved};
pub use self::subscriptions::{Receipt, Upkeep};

use self::approvals::Waivers;
use self::attachments::Stage;
use self::automations::Automated;
use self::chat_secrets::ChatSecrets;
use self::checkpoints::Checkpoints;
use self::delegation::Subagents;
use self::events::Events;
use self::gate::Watches;
use self::ledger::Totals;
use self::live::LiveTurns;
use self::models::KnownModels;
use self::sending::Messengers;
use self::senses::Senses;
use self::settings::ConfigState;
use self::setup::Setups;
use self::toolsets::Probes;

pub struct Options {
    pub home: Home,
    pub attendance: Attendance,
    /// The working folder of servers and of new chats, unless `terminal.cwd` names one. The window
    /// makes one for each chat instead.
    pub folder: PathBuf,
}

/// A handle to the engine.
#[derive(Clone)]
pub struct App(Arc<Engine>);

struct Engine {
    options: Options,
    config: Mutex<ConfigState>,
    editor: Editor,
    redactor: Redactor,
    events: Events,
    supervisor: Supervisor,
    store: Mutex<Option<Arc<Store>>>,
    cache: Cache,
    terminals: Terminals,
    senses: Senses,
    stage: Stage,
    models: KnownModels,
    messengers: Messengers,
    live: LiveTurns,
    totals: Totals,
    /// What servers have had the model do during calls by hand, which save no message.
    usage_by_hand: Mutex<Usage>,
    waivers: Waivers,
    watches: Watches,
    chat_secrets: ChatSecrets,
    checkpoints: Checkpoints,
    subagents: Subagents,
    automated: Automated,
    catalog: OnceLock<Catalog>,
    setups: Setups,
    probes: Probes,
    /// The face of this process's chats, but for the gateway's runs and the inspector.
    face: Mutex<Face>,
    turns: TaskTracker,
    runtime: Handle,
    config_watcher: Mutex<Option<Watcher>>,
    chats_watcher: Mutex<Option<StampWatcher>>,
}

impl App {
    /// Reads the config, and starts nothing. Must be called inside a tokio runtime.
    pub fn open(options: Options) -> Self {
        let events = Events::default();
        let redactor = Redactor::default();
        let server_events = events.clone();
        let (home, learner) = (options.home.path(), redactor.clone());
        let learn = move |secret| learner.learn([secret]);
        let supervisor = Supervisor::new(home, Arc::new(redactor.clone()), learn, move |change| {
            server_events.send(match change {
                Change::Servers => Event::ServersChanged,
                Change::Traffic { server } => Event::ServerTrafficChanged { server },
                Change::Log { server } => Event::ServerLogChanged { server },
            });
        });
        let app = Self(Arc::new(Engine {
            config: Mutex::default(),
            editor: Editor::new(options.home.clone()),
            cache: Cache::new(home),
            terminals: Terminals::new(home, redactor.clone()),
            senses: Senses::default(),
            stage: Stage::default(),
            options,
            redactor,
            live: LiveTurns::new(events.clone()),
            totals: Totals::default(),
            usage_by_hand: Mutex::default(),
            waivers: Waivers::default(),
            watches: Watches::default(),
            chat_secrets: ChatSecrets::default(),
            checkpoints: Checkpoints::default(),
            subagents: Subagents::default(),
            automated: Automated::default(),
            catalog: OnceLock::new(),
            setups: Setups::default(),
            probes: Probes::default(),
            face: Mutex::new(Face::Own),
            events,
            supervisor,
            store: Mutex::default(),
            models: KnownModels::default(),
            messengers: Messengers::default(),
            turns: TaskTracker::new(),
            runtime: Handle::current(),
            config_watcher: Mutex::default(),
            chats_watcher: Mutex::default(),
        }));
        app.0.config.lock().unsettled = app.0.editor.settle().err();
        app.watch_tools();
        app.reread_config();
        app.tidy_in_background();
        app
    }

    /// Every event from now on, in order, until the receiver is dropped.
    pub fn subscribe(&self) -> UnboundedReceiver<Event> {
        self.0.events.subscribe()
    }

    /// Follows edits of `config.yaml` and `.env` from now on. If it cannot, that is a warning.
    pub fn follow_config(&self) {
        let engine = Arc::downgrade(&self.0);
        let on_change = move || {
            if let Some(engine) = Weak::upgrade(&engine) {
                Self(engine).reread_config();
            }
        };
        let home = &self.0.options.home;
        match home.ensure().and_then(|()| Watcher::start(home, on_change)) {
            Ok(watcher) => *self.0.config_watcher.lock() = Some(watcher),
            Err(problem) => self.0.config.lock().unwatched = Some(problem),
        }
        // An edit may have come between the first read and the watcher's start.
        self.reread_config();
    }

    /// Sends the events of chats, spending and automations for what other processes save, too.
    pub fn follow_chats(&self) -> Result<(), Problem> {
        let events = self.0.events.clone();
        let watcher = self.store()?.watch(move || {
            events.send(Event::ChatsChanged);
            events.send(Event::SpendingChanged);
            events.send(Event::AutomationsChanged);
            events.send(Event::HeldChanged);
        })?;
        *self.0.chats_watcher.lock() = Some(watcher);
        Ok(())
    }

    /// Stops the turns, saving what they have, and then ends every server and command.
    pub async fn shutdown(&self) {
        for (session, unsent) in self.0.live.stop_all().into_iter().rev() {
            let _ = self.return_to_draft(&session, &unsent.text);
        }
        self.close_setups();
        self.0.turns.close();
        self.0.turns.wait().await;
        self.forget_probes();
        tokio::join!(
            self.0.senses.shutdown(),
            self.0.supervisor.shutdown(),
            self.0.terminals.shutdown()
        );
        self.end_watches().await;
    }

    /// Opened at first use, so that managing servers neither needs nor creates a database.
    fn store(&self) -> Result<Arc<Store>, Problem> {
        let mut slot = self.0.store.lock();
        if let Some(store) = &*slot {
            return Ok(store.clone());
        }
        let home = &self.0.options.home;
        home.ensure()?;
        let store = Store::open(home.path(), Arc::new(self.0.redactor.clone()))?;
        Ok(slot.insert(Arc::new(store)).clone())
    }
}
