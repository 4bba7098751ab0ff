//! Tries an entry, saved or not.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hermes_config::ServerConfig;
use hermes_protocol::{Problem, ServerCheck};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::offer_cache::OfferCacheFile;
use super::run::{Phase, overdue};
use super::server::resolve_target;
use super::sleep::Lease;
use super::view::tool_views;
use super::{State, Supervisor};
use crate::connection::{self, Connection, Host, Target};
use crate::listing::Listing;
use crate::pins::PinStatus;

/// A connection made for one check. Dropping the guard ends the task.
type TemporaryRun = (DropGuard, JoinHandle<Result<(), Problem>>);

impl Supervisor {
    /// Lists the server's tools. Dropping the future ends whatever it started.
    pub async fn check(
        &self,
        config: &ServerConfig,
        folder: &Path,
    ) -> Result<ServerCheck, Problem> {
        let host = self.host_to_try(&config.name);
        Ok(self.check_as(&host, config, folder, Duration::ZERO).await?.0)
    }

    /// Checks the entry that is in use, which may be older than the config file.
    pub async fn check_saved(&self, name: &str, folder: &Path) -> Result<ServerCheck, Problem> {
        let config = self.0.state.lock().server(name)?.config.clone();
        self.check(&config, folder).await
    }

    /// Whether the servers' tokens can go to the system's keychain.
    pub async fn check_keychain(&self) -> Result<bool, Problem> {
        self.0.vault.check_keychain().await
    }

    /// It waits for `min_wait` even if the entry's `connect_timeout` is shorter.
    pub(super) async fn check_as(
        &self,
        host: &Host,
        config: &ServerConfig,
        folder: &Path,
        min_wait: Duration,
    ) -> Result<(ServerCheck, Arc<Listing>), Problem> {
        let began = Instant::now();
        let home_folder = self.0.state.lock().requirements.home_folder.clone();
        let target = resolve_target(config, folder, &home_folder)?;
        let entry = config.entry.as_ref().map_err(Clone::clone)?;
        let limit = entry.connect_timeout.max(min_wait);
        let pins = self.saved_pins(config);
        let mut host = host.clone();
        if pins.is_none() {
            host.on_listed = Arc::new(|listing| listing);
        }
        let attempt = async {
            let running = self.running_connection(&config.name, &target).await?;
            let (connection, own) = match &running {
                Some((connection, _lease)) => {
                    connection.list_tools().await?;
                    (connection.clone(), None)
                }
                None => self.connect_once(host.clone(), &target).await?,
            };
            let file = OfferCacheFile::of(&target, config, &host);
            if entry.lifecycle.lazy || file.exists() {
                file.write(&connection, None);
            }
            let listing = connection.listing();
            let pin_status =
                pins.as_ref().map_or(PinStatus::UNPINNED, |pins| pins.pin_status(entry));
            let mut warnings = config.warnings.clone();
            warnings.extend(listing.warnings_for(&config.name, entry));
            warnings.extend(pins.iter().flat_map(|pins| pins.warnings(&listing, entry)));
            let check = ServerCheck {
                name: config.name.clone(),
                implementation: connection.implementation.clone(),
                protocol_version: connection.protocol_version.clone(),
                duration_ms: began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
                tools: tool_views(config, &listing, &pin_status, &self.0.state.lock().names()),
                warnings,
            };
            Ok(((check, listing), own))
        };
        let (check, own) = timeout(limit, attempt).await.unwrap_or_else(|_| {
            let problem = overdue(&target, limit);
            host.log.note(&problem.to_string());
            Err(problem)
        })?;
        // The real server may start next and need the same port or lock, so this one must be gone.
        if let Some((stop, task)) = own {
            drop(stop);
            let _ = task.await;
        }
        Ok(check)
    }

    /// Reuses the running connection, since a second process could fail merely because the first
    /// exists.
    async fn running_connection(
        &self,
        name: &str,
        target: &Target,
    ) -> Result<Option<(Arc<Connection>, Lease)>, Problem> {
        let desired = Ok(target.clone());
        let run_if = |state: &State, fits: fn(&Phase) -> bool| {
            let run = state.server(name).ok()?.run_for(&desired)?;
            fits(&run.phase).then_some(run.id)
        };
        let is_starting = |phase: &Phase| matches!(phase, Phase::Connecting | Phase::Overdue(_));
        let is_usable = |phase: &Phase| matches!(phase, Phase::Connected(_) | Phase::Asleep(_));
        self.wait_until(|state| run_if(state, is_starting).is_none()).await;
        let usable = run_if(&self.0.state.lock(), is_usable);
        let Some(run) = usable else { return Ok(None) };
        // The check has a time limit of its own.
        let (connection, lease) = self.wake_and_connect(name, run, Duration::MAX).await?;
        Ok(Some((connection, lease.without_use())))
    }

    async fn connect_once(
        &self,
        host: Host,
        target: &Target,
    ) -> Result<(Arc<Connection>, Option<TemporaryRun>), Problem> {
        let stop = CancellationToken::new();
        let guard = stop.clone().drop_guard();
        let (connected, mut connections) = mpsc::unbounded_channel();
        let target = target.clone();
        let serve = async move {
            let on_connected = move |connection| drop(connected.send(connection));
            connection::serve(&target, &host, &stop, &on_connected).await
        };
        let task = self.0.tasks.spawn_on(serve, &self.0.runtime);
        match connections.recv().await {
            Some(connection) => Ok((connection, Some((guard, task)))),
            None => Err(match task.await {
                Ok(Err(problem)) => problem,
                _ => Problem::ServerClosed,
            }),
        }
    }
}
