//! The tools that one turn holds.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::join_all;
use hermes_config::{Launch, ServerEntry, expand_tilde, user_home};
use hermes_protocol::{
    CallContext, CallLabel, Effect, OfferedTool, Permission, Problem, ToolOutcome, ToolOutput,
    ToolPolicy, ToolRef, ToolSpec, is_loopback, without_invisible_in_result,
};
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::argument_texts::ArgumentTexts;
use super::run::{Phase, Run, RunId};
use super::server::Server;
use super::view::named_tools;
use super::{State, Supervisor};
use crate::connection::Origin;
use crate::listing::{Listing, ServerTool};
use crate::pins::Pins;

pub const TOOL_HAS_CHANGED: &str = "the tool has changed since it was offered. Read its definition again, and call it if it still fits";

/// How long a turn waits for a server that starts only for its folder, or for a changed tool list.
const READY_TIMEOUT: Duration = Duration::from_secs(5);

/// Keeps its servers running, whatever the config says, until it is dropped.
pub struct TurnTools {
    supervisor: Supervisor,
    snapshot: ToolSnapshot,
    is_outdated: AtomicBool,
    serves_app: AtomicBool,
}

/// What a turn would get at this moment.
struct ToolSnapshot {
    /// By the name that a model sees: each tool, and its place in its server's listing.
    offered: BTreeMap<String, (ToolRef, usize)>,
    held: HashMap<String, HeldServer>,
    starting: Vec<String>,
}

impl ToolSnapshot {
    fn tool_at(&self, (real, place): &(ToolRef, usize)) -> &ServerTool {
        &self.held[&real.server].listing.tools[*place]
    }

    fn offer(&self, name: &str, place: &(ToolRef, usize)) -> OfferedTool {
        let tool = self.tool_at(place);
        OfferedTool {
            name: name.to_owned(),
            description: tool.description.clone(),
            input_schema: tool.input_schema.clone(),
            real: place.0.clone(),
        }
    }

    fn offers(&self, wanted: impl Fn(&str) -> bool) -> Vec<OfferedTool> {
        let offered = self.offered.iter().filter(|(_, (real, _))| wanted(&real.server));
        offered.map(|(name, place)| self.offer(name, place)).collect()
    }
}

struct HeldServer {
    run: RunId,
    listing: Arc<Listing>,
    entry: ServerEntry,
    pins: Arc<Pins>,
    /// The server was still starting, and `listing` is from an earlier run.
    is_remembered: bool,
}

impl HeldServer {
    /// The gate approved the tool with the digest `admitted`. A server that has just started, or
    /// has announced a change, may now describe it differently.
    fn refusal_since(
        &self,
        admitted: Option<String>,
        tool: &ServerTool,
        entry: &ServerEntry,
    ) -> Option<ToolOutput> {
        if let Some(problem) = self.pins.withheld(tool, entry) {
            return Some(ToolOutput::unsent(ToolOutcome::Denied, problem));
        }
        let admitted = admitted.or_else(|| Some(tool.definition.as_ref()?.digest.clone()));
        let has_changed =
            self.pins.digest_seen(&tool.name).is_some_and(|now| Some(now) != admitted);
        let why = "the tool has just changed. Call it again, and the user will be asked";
        (has_changed && self.pins.permission(tool, entry) != Permission::Allow)
            .then(|| ToolOutput::unsent(ToolOutcome::Denied, why))
    }
}

impl Supervisor {
    /// The tools that are connected, asleep or remembered now. Any other server that is still
    /// starting is not waited for, unless this very turn is what started it.
    pub async fn tools_for_turn(&self, folder: &Path) -> TurnTools {
        let is_new = !self.0.state.lock().requirements.folders.iter().any(|known| known == folder);
        self.prepare(folder);
        if is_new {
            let ready = |state: &State| {
                let starts_now = |it: &&Server| it.uses_folder() || it.config.project.is_some();
                let mut runs = state.servers.iter().filter(starts_now).flat_map(|it| &it.runs);
                runs.all(Run::has_known_offers)
            };
            let _ = timeout(READY_TIMEOUT, self.wait_until(ready)).await;
        }
        let connections = self.connections_for(folder);
        let refreshes = connections.iter().map(|connection| connection.caught_up());
        let _ = timeout(READY_TIMEOUT, join_all(refreshes)).await;
        self.hold(folder)
    }

    /// The tools that a turn would get, in its order. It starts nothing and holds nothing.
    pub fn offered_in(&self, folder: &Path) -> Vec<OfferedTool> {
        let snapshot = Self::gather(&self.0.state.lock(), folder);
        snapshot.offers(|_| true)
    }

    fn gather(state: &State, folder: &Path) -> ToolSnapshot {
        let mut offered = BTreeMap::new();
        let mut held = HashMap::new();
        let mut starting = Vec::new();
        let names = state.names();
        for server in state.servers.iter().filter(|it| it.is_wanted() && it.config.serves(folder)) {
            let name = &server.config.name;
            let Ok(entry) = &server.config.entry else { continue };
            let run = server.run_for(&server.target_for(folder, &state.requirements));
            let Some((run, listing)) = run.and_then(|run| Some((run, run.listing()?))) else {
                if run.is_none_or(|run| {
                    matches!(run.phase, Phase::Connecting | Phase::Reconnecting(_))
                }) {
                    starting.push(name.clone());
                }
                continue;
            };
            let pins = server.host.pins.clone();
            let pin_status = pins.pin_status(server.policy.as_ref().unwrap_or(entry));
            for (place, (model_name, tool)) in named_tools(name, &listing, &names).enumerate() {
                if tool.is_on(entry) && !tool.is_hidden_from_model && !pin_status.withholds(tool) {
                    let real = ToolRef { server: name.clone(), name: tool.name.clone() };
                    offered.entry(model_name).or_insert((real, place));
                }
            }
            let is_remembered = run.offers_remembered();
            let server =
                HeldServer { run: run.id, listing, entry: entry.clone(), pins, is_remembered };
            held.insert(name.clone(), server);
        }
        ToolSnapshot { offered, held, starting }
    }

    fn hold(&self, folder: &Path) -> TurnTools {
        let state = &mut *self.0.state.lock();
        let snapshot = Self::gather(state, folder);
        count_turns(state, &snapshot.held, |turns| turns + 1);
        TurnTools {
            supervisor: self.clone(),
            snapshot,
            is_outdated: AtomicBool::new(false),
            serves_app: AtomicBool::new(false),
        }
    }
}

fn count_turns(state: &mut State, held: &HashMap<String, HeldServer>, step: fn(usize) -> usize) {
    for server in &mut state.servers {
        let Some(held) = held.get(&server.config.name) else { continue };
        for run in server.runs.iter_mut().filter(|run| run.id == held.run) {
            run.turns = step(run.turns);
        }
    }
}

impl TurnTools {
    /// The servers that this turn goes without because they are not up yet.
    pub fn starting(&self) -> &[String] {
        &self.snapshot.starting
    }

    /// Each server's name and its instructions, unless they wait for a review.
    pub fn instructions(&self) -> BTreeMap<String, String> {
        let of_server = |(name, held): (&String, &HeldServer)| {
            let told = held.listing.instructions.as_ref()?;
            let entry = self.entry_now(name, held);
            (told.is_on(&entry) && !held.pins.pin_status(&entry).withholds(told))
                .then(|| (name.clone(), told.description.clone()))
        };
        self.snapshot.held.iter().filter_map(of_server).collect()
    }

    /// Whether the server lets its own app call this tool.
    pub fn is_for_apps(&self, tool: &ToolRef) -> bool {
        let known =
            self.snapshot.held.get(&tool.server).and_then(|held| held.listing.tool(&tool.name));
        known.is_some_and(|it| !it.is_hidden_from_apps)
    }

    /// Makes these the tools of an app, whose outputs hold the whole result.
    pub fn serve_app(&self) {
        self.serves_app.store(true, Ordering::Relaxed);
    }

    /// Any tool of a held server, offered or not, so that the gate can say why it is refused.
    pub fn input_schema(&self, tool: &ToolRef) -> Result<Value, Problem> {
        let ToolRef { server, name } = tool.clone();
        let Some(held) = self.snapshot.held.get(&server) else {
            return Err(Problem::ServerNotConnected { name: server });
        };
        let known = held.listing.tool(&name).ok_or(Problem::ToolUnknown { server, tool: name })?;
        match held.pins.withheld(known, &self.entry_now(&tool.server, held)) {
            Some(problem) => Err(problem),
            None => Ok(known.input_schema.parsed()),
        }
    }

    /// The shape of the tool's structured result, fit for a model to read.
    pub fn output_schema(&self, tool: &ToolRef) -> Option<Value> {
        let known = self.snapshot.held.get(&tool.server)?.listing.tool(&tool.name)?;
        let mut schema = known.definition.as_ref()?.output_schema()?;
        hermes_protocol::strip_invisible(&mut schema);
        Some(schema)
    }

    /// What a call would do, as far as we can tell from outside. `folder` is the chat's.
    pub fn effect(&self, tool: &ToolRef, arguments: &Map<String, Value>, folder: &Path) -> Effect {
        let held = self.snapshot.held.get(&tool.server);
        let mut folders = vec![folder.to_owned(), user_home()];
        let is_local = match held.map(|held| held.entry.launch(folder)) {
            Some(Ok(Launch::Http(remote))) => is_loopback(&remote.url),
            Some(Ok(Launch::Stdio { args, cwd, .. })) => {
                // A file server resolves a relative path against a folder in its arguments.
                let paths = args.iter().map(|it| expand_tilde(it));
                folders.extend(paths.filter(|it| it.is_absolute() && it.is_dir()));
                folders.extend(cwd);
                true
            }
            _ => true,
        };
        folders.sort();
        folders.dedup();
        let ArgumentTexts { texts, targets, addresses } = ArgumentTexts::of(arguments);
        let is_read_only = self.policy(tool).read_only;
        let server = tool.server.clone();
        // This is how the user lets unattended work give a tool any address.
        let is_always_allowed = held.is_some_and(|held| {
            self.entry_now(&server, held).asking.always_allowed().contains(&tool.name)
        });
        let addresses = if is_always_allowed { Vec::new() } else { addresses };
        Effect::CallsServer { server, texts, targets, addresses, folders, is_local, is_read_only }
    }

    pub fn label(&self, tool: &ToolRef, arguments: &Map<String, Value>) -> Option<CallLabel> {
        let listing = &self.snapshot.held.get(&tool.server)?.listing;
        Some(listing.label(listing.tool(&tool.name)?, arguments))
    }

    /// Whether a server has woken up or started with other tools than those in this set.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed) || !self.misremembered().is_empty()
    }

    fn remembered(&self) -> impl Iterator<Item = (&String, &HeldServer)> {
        self.snapshot.held.iter().filter(|(_, held)| held.is_remembered)
    }

    /// The servers whose remembered offers have turned out wrong, or that have not come up.
    pub fn misremembered(&self) -> Vec<String> {
        let is_wrong = |(_, held): &(&String, &HeldServer)| {
            let now = self.supervisor.0.state.lock().run(held.run).and_then(|it| it.1.listing());
            now.is_none_or(|now| !now.is_same_as(&held.listing))
        };
        self.remembered().filter(is_wrong).map(|(name, _)| name.clone()).collect()
    }

    /// Whether the turn is to wait for its servers before it ends, or says that a tool is missing.
    pub fn must_confirm(&self) -> bool {
        self.supervisor.0.confirms_offers.load(Ordering::Relaxed)
    }

    /// Waits until each of the `wanted` servers whose tools were remembered has listed them, failed
    /// or passed its `connect_timeout`.
    pub async fn confirm(&self, wanted: impl Fn(&str) -> bool) {
        let runs = self.remembered().filter(|(name, _)| wanted(name)).map(|(_, held)| held.run);
        let runs: Vec<RunId> = runs.collect();
        let confirm = async |id: RunId| {
            let Supervisor(shared) = &self.supervisor;
            shared.state.lock().run(id).iter().for_each(|(_, run)| run.hurry());
            let has_started =
                |state: &State| !state.run(id).is_some_and(|it| it.1.offers_remembered());
            self.supervisor.wait_until(has_started).await;
            let connection = shared.state.lock().run(id).and_then(|it| it.1.connection().cloned());
            if let Some(connection) = connection {
                let _ = timeout(READY_TIMEOUT, connection.caught_up()).await;
            }
        };
        join_all(runs.into_iter().map(confirm)).await;
    }

    /// Whether a model gets the same tools of `server` from both sets.
    pub fn offers_same_as(&self, other: &Self, server: &str) -> bool {
        let [own, others] = [self, other].map(|Self { snapshot, .. }| {
            let of_server = snapshot.offered.values().filter(|(real, _)| real.server == server);
            of_server.map(|it| snapshot.tool_at(it).identity())
        });
        own.eq(others)
    }

    /// The remembered tools that `newer` describes in another way.
    pub fn changed_in(&self, newer: &Self) -> Vec<ToolRef> {
        let has_changed = |(name, old): &(&String, &(ToolRef, usize))| {
            self.snapshot.held[&old.0.server].is_remembered
                && newer.snapshot.offered.get(*name).is_some_and(|new| {
                    self.snapshot.tool_at(old).identity() != newer.snapshot.tool_at(new).identity()
                })
        };
        self.snapshot
            .offered
            .iter()
            .filter(has_changed)
            .map(|(_, (real, _))| real.clone())
            .collect()
    }

    pub fn holds(&self, server: &str) -> bool {
        self.snapshot.held.contains_key(server)
    }

    fn entry_now(&self, server: &str, held: &HeldServer) -> ServerEntry {
        let state = self.supervisor.0.state.lock();
        let current = state.server(server).ok().and_then(|server| server.policy.as_ref());
        current.unwrap_or(&held.entry).clone()
    }

    /// Each call parses all schemas.
    pub fn specs(&self) -> Arc<[ToolSpec]> {
        self.offered(|_| true).iter().map(OfferedTool::spec).collect()
    }

    /// The tools of the `wanted` servers, in the order of their names.
    pub fn offered(&self, wanted: impl Fn(&str) -> bool) -> Vec<OfferedTool> {
        self.snapshot.offers(wanted)
    }

    pub fn names(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let offered = self.snapshot.offered.iter().filter(|(_, (real, _))| wanted(&real.server));
        offered.map(|(name, _)| name.clone()).collect()
    }

    pub fn find(&self, name: &str) -> Option<ToolRef> {
        self.snapshot.offered.get(name).map(|(real, _)| real.clone())
    }

    pub fn spec(&self, name: &str) -> Option<ToolSpec> {
        Some(self.snapshot.offer(name, self.snapshot.offered.get(name)?).spec())
    }

    pub fn policy(&self, tool: &ToolRef) -> ToolPolicy {
        let held = self.snapshot.held.get(&tool.server);
        let Some((held, known)) = held.and_then(|it| Some((it, it.listing.tool(&tool.name)?)))
        else {
            return ToolPolicy::of(Permission::Off);
        };
        let entry = self.entry_now(&tool.server, held);
        ToolPolicy {
            permission: held.pins.permission(known, &entry),
            trust: entry.trust,
            read_only: known.read_only,
            parallel: entry.parallel,
            tariff: entry.budget.tariff(&tool.name),
        }
    }

    /// Sends the call. Only the gate's caller may use this.
    pub async fn call(
        &self,
        tool: &ToolRef,
        arguments: Map<String, Value>,
        context: &CallContext,
    ) -> ToolOutput {
        let output = self.send(tool, arguments, context).await;
        // Errors quote the server too.
        ToolOutput { text: without_invisible_in_result(&output.text), ..output }
    }

    async fn send(
        &self,
        tool: &ToolRef,
        arguments: Map<String, Value>,
        context: &CallContext,
    ) -> ToolOutput {
        let Some(held) = self.snapshot.held.get(&tool.server) else {
            let not_connected = Problem::ServerNotConnected { name: tool.server.clone() };
            return ToolOutput::unsent(ToolOutcome::Failed, not_connected);
        };
        let entry = self.entry_now(&tool.server, held);
        let admitted = held.pins.digest_seen(&tool.name);
        let connection =
            self.supervisor.wake_and_connect(&tool.server, held.run, entry.connect_timeout);
        let (connection, _lease) = match context.cancel.run_until_cancelled(connection).await {
            Some(Ok(connection)) => connection,
            Some(Err(problem)) => return ToolOutput::unsent(ToolOutcome::Failed, problem),
            None => return ToolOutput::stopped_unsent(),
        };
        let known = held.listing.tool(&tool.name);
        if let Some(known) = known
            && (entry.pin_tools || entry.asks_by_itself(&known.name, known.hints()))
        {
            let caught_up = timeout(READY_TIMEOUT, connection.caught_up());
            if context.cancel.run_until_cancelled(caught_up).await.is_none() {
                return ToolOutput::stopped_unsent();
            }
            if let Some(refusal) =
                held.refusal_since(admitted, known, &self.entry_now(&tool.server, held))
            {
                self.is_outdated.fetch_or(entry.lifecycle.may_sleep(), Ordering::Relaxed);
                return refusal;
            }
        }
        if held.is_remembered || held.entry.lifecycle.may_sleep() || entry.lifecycle.may_sleep() {
            let _ = timeout(READY_TIMEOUT, connection.caught_up()).await;
            let real = connection.listing();
            if !real.is_same_as(&held.listing) {
                self.is_outdated.store(true, Ordering::Relaxed);
            }
            // The arguments and the approval were meant for the tool as it was offered.
            let why = match real.tool(&tool.name) {
                None => Some("its server no longer has this tool"),
                Some(now) if Some(now.identity()) == known.map(ServerTool::identity) => None,
                Some(_) => Some(TOOL_HAS_CHANGED),
            };
            if let Some(why) = why {
                return ToolOutput::unsent(ToolOutcome::Failed, why);
            }
        }
        let unlisted = ServerTool { name: tool.name.clone(), ..ServerTool::default() };
        let is_from_app = self.serves_app.load(Ordering::Relaxed);
        let origin = Origin { context: Some(context), entry: &entry };
        connection.call(known.unwrap_or(&unlisted), arguments, is_from_app, origin).await
    }
}

impl Drop for TurnTools {
    fn drop(&mut self) {
        self.supervisor.update(|state| count_turns(state, &self.snapshot.held, |turns| turns - 1));
    }
}
