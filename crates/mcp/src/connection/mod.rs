//! The whole life of one connection: start, handshake, calls, end.

mod cache;
mod calls;
mod events;
mod failure;
mod features;
mod handler;
mod http;
mod inputs;
mod lines;
mod list_page;
mod printed;
mod requests;
mod sampling;
mod sandbox;
mod session;
mod skills;
mod stdio;
mod tasks;
mod wire;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hermes_config::{Grants, Launch, Protocol};
use hermes_oauth::{ProviderAccount, Vault};
use hermes_platform::process::{Program, SearchPath, installed_runtimes};
use hermes_protocol::{Problem, ProviderToken};
use serde::{Deserialize, Serialize};
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use self::cache::ConnectionCacheFile;
pub use self::calls::Origin;
use self::failure::Failure;
pub use self::http::{HttpClient, for_providers};
pub use self::requests::Connection;
pub use self::sandbox::{sandbox_folder, sandbox_to_install};
use self::session::Session;
use crate::listing::Listing;
use crate::log::ServerLog;
use crate::pins::Pins;
use crate::supervisor::OnChange;

/// How long to wait for a step that is optional: a cancel notice, a goodbye or an exit code.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// With these, a server that is not confined can open a window, as a browser does.
const DISPLAY_VARIABLES: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

/// Everything that identifies a connection. If it is unchanged, the server needs no restart.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub launch: Launch,
    /// Where a stdio server runs, unless its `cwd` says otherwise.
    pub folder: PathBuf,
    /// `None` for a server that is not confined.
    pub sandbox: Option<Grants>,
    pub protocol: Protocol,
    pub keepalive: Duration,
    pub capabilities: Capabilities,
    pub provider_token: Option<ProviderToken>,
}

/// What the server is told that it may ask of us.
#[derive(Debug, Clone, PartialEq)]
pub struct Capabilities {
    pub root: Option<PathBuf>,
    pub elicitation: bool,
    pub opens_links: bool,
    pub sampling: bool,
    pub sampling_tools: bool,
}

/// Called with each tool list, before anybody else can see it. Returns it, or its equal.
pub type OnListed = Arc<dyn Fn(Arc<Listing>) -> Arc<Listing> + Send + Sync>;

/// What a connection needs from the program around it.
#[derive(Clone)]
pub struct Host {
    pub name: String,
    pub log: Arc<ServerLog>,
    pub home: PathBuf,
    pub vault: Vault,
    pub search_path: Arc<SetOnce<SearchPath>>,
    pub pins: Arc<Pins>,
    pub on_listed: OnListed,
    /// Cancelled when this program ends.
    pub ending: CancellationToken,
    /// Called when the tool list or the state of the sign-in changes.
    pub on_change: OnChange,
}

impl Host {
    pub fn provider_account(&self, target: &Target) -> Result<Option<ProviderAccount>, Problem> {
        let account = |ProviderToken { provider, scopes, .. }: &ProviderToken| {
            ProviderAccount::new(&self.vault, provider, scopes, for_providers())
        };
        target.provider_token.as_ref().map(account).transpose()
    }

    /// The variable in which a stdio server gets its provider's token.
    async fn token_variable(&self, target: &Target) -> Result<Option<(String, String)>, Problem> {
        let name = target.provider_token.as_ref().and_then(|token| token.env_var.clone());
        let Some((name, account)) = name.zip(self.provider_account(target)?) else {
            return Ok(None);
        };
        Ok(Some((name, account.lasting_token().await?.expose().to_owned())))
    }
}

/// Gives up on a server's answer after `limit`.
pub async fn within<T>(
    limit: Duration,
    request: impl Future<Output = Result<T, Problem>>,
) -> Result<T, Problem> {
    let slow = Problem::ServerSlow { seconds: limit.as_secs() };
    tokio::time::timeout(limit, request).await.unwrap_or(Err(slow))
}

/// One way to open a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handshake {
    Initialize,
    Discover,
    /// `initialize`, over the old HTTP+SSE transport.
    Sse,
}

/// Runs a connection until `stop` fires (`Ok`) or it fails. No process is left when this returns.
pub async fn serve(
    target: &Target,
    host: &Host,
    stop: &CancellationToken,
    on_connected: &(dyn Fn(Arc<Connection>) + Send + Sync),
) -> Result<(), Problem> {
    let result = try_handshakes(target, host, stop, on_connected).await;
    match &result {
        Ok(()) => host.log.note("Stopped."),
        Err(problem) => host.log.note_problem("", problem),
    }
    result
}

async fn try_handshakes(
    target: &Target,
    host: &Host,
    stop: &CancellationToken,
    on_connected: &(dyn Fn(Arc<Connection>) + Send + Sync),
) -> Result<(), Problem> {
    let cache = ConnectionCacheFile::of(target, &host.home);
    let usual = default_handshakes(target);
    let mut handshakes = usual.clone();
    let known = cache.read().handshake;
    handshakes.sort_by_key(|handshake| Some(*handshake) != known);
    if handshakes[0] == Handshake::Discover && matches!(target.launch, Launch::Stdio { .. }) {
        // A server that starts slowly may ignore `discover` and then refuse `initialize`, so
        // `discover` gets a second try.
        handshakes.push(Handshake::Discover);
    }
    let mut first_refusal = None;
    for (index, handshake) in handshakes.iter().enumerate() {
        let remember = |connection: Arc<Connection>| {
            cache.change(|cache| {
                cache.handshake =
                    Some(connection.handshake).filter(|handshake| *handshake != usual[0])
            });
            on_connected(connection);
        };
        let session = Session {
            target,
            host,
            stop,
            handshake: *handshake,
            http: match &target.launch {
                Launch::Http(remote) => Some(HttpClient::new(remote, target, host)?),
                Launch::Stdio { .. } => None,
            },
            may_fall_back: handshakes[index..].contains(&Handshake::Initialize),
            on_connected: &remember,
            connected: Default::default(),
            ended: Arc::default(),
        };
        let Err(failure) = attempt(&session).await else { return Ok(()) };
        match failure {
            _ if session.has_connected() => return Err(session.end_with(failure.into_problem())),
            Failure::Refused(problem) => drop(first_refusal.get_or_insert(problem)),
            // Some older servers exit at a first message that is not `initialize`.
            Failure::Other(Problem::ServerExited { .. })
                if *handshake == Handshake::Discover && session.may_fall_back => {}
            Failure::Other(problem) if failure::needs_sign_in(&problem) => return Err(problem),
            Failure::Other(problem) => return Err(first_refusal.unwrap_or(problem)),
        }
    }
    Err(first_refusal.unwrap_or(Problem::ServerClosed))
}

fn default_handshakes(target: &Target) -> Vec<Handshake> {
    let mut handshakes = match target.protocol {
        Protocol::Auto => vec![Handshake::Initialize, Handshake::Discover],
        Protocol::Stateless => vec![Handshake::Discover, Handshake::Initialize],
        Protocol::Legacy => vec![Handshake::Initialize],
    };
    match &target.launch {
        Launch::Http(remote) if remote.sse => return vec![Handshake::Sse],
        Launch::Http(_) => handshakes.push(Handshake::Sse),
        Launch::Stdio { .. } => {}
    }
    handshakes
}

async fn attempt(session: &Session<'_>) -> Result<(), Failure> {
    match (&session.target.launch, &session.http) {
        (Launch::Stdio { command, args, env, cwd }, _) => {
            let path = session.stop.run_until_cancelled(session.host.search_path.wait()).await;
            let Some(path) = path else { return Ok(()) };
            let token = session.host.token_variable(session.target);
            let Some(token) = session.stop.run_until_cancelled(token).await else { return Ok(()) };
            let display = DISPLAY_VARIABLES.iter().filter(|_| session.target.sandbox.is_none());
            let display =
                display.filter_map(|it| Some(((*it).to_owned(), std::env::var(it).ok()?)));
            let own = env.iter().cloned().chain(token.map_err(Failure::Other)?);
            let env = &Vec::from_iter(display.chain(own));
            let path = &path.followed_by(installed_runtimes(&session.host.home));
            let folder = &session.target.folder;
            let cwd = cwd.as_ref().map_or(folder.clone(), |cwd| folder.join(cwd));
            stdio::serve(&Program { command, args, env, cwd: &cwd }, path, session).await
        }
        (_, Some(client)) if session.handshake == Handshake::Sse => {
            match session.stop.run_until_cancelled(http::sse::open(client)).await {
                Some(transport) => session.run(transport.map_err(Failure::from)?).await,
                None => Ok(()),
            }
        }
        (_, Some(client)) => session.run(http::streamable::transport(client)).await,
        (Launch::Http(_), None) => unreachable!("a session over HTTP has a client"),
    }
}
