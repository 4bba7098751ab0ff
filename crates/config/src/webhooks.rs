//! The webhook listener and its routes, under `platforms.webhook`.

use hermes_protocol::{Expected, LOG_TARGET, Problem, Secret, check_target, is_chat_target};

use crate::keys::{self, Fields, gateway as key};
use crate::snapshot::Snapshot;
use crate::spelling::{misspelled, misspellings};
use crate::yaml::Value;
use crate::{Config, Result, invalid};

const WEBHOOK: [&str; 2] = ["platforms", "webhook"];
const EXTRA: [&str; 3] = ["platforms", "webhook", "extra"];
/// To Hermes Agent this means "check no signature". Here it would be a publicly known secret.
const NO_SECRET: &str = "INSECURE_NO_AUTH";

#[derive(Clone, Debug, PartialEq)]
pub struct WebhookSettings {
    pub enabled: bool,
    pub host: String,
    pub port: u16,
    pub public_url: Option<String>,
    /// Runs that each route or subscription starts in a minute.
    pub rate_limit: u32,
    pub max_body_bytes: usize,
    /// In file order. A bad route does not affect the others.
    pub routes: Vec<(String, Result<WebhookRoute>)>,
    /// If there is a problem, nothing listens, since a default might allow more than the user
    /// meant.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WebhookRoute {
    pub secret: Secret,
    pub prompt: String,
    /// An empty list accepts all events.
    pub events: Vec<String>,
    pub skills: Vec<String>,
    /// The only servers that its runs get.
    pub servers: Vec<String>,
    pub deliver: String,
    pub deliver_only: bool,
    pub daily_runs: u32,
}

impl Config {
    pub fn webhooks(&self) -> WebhookSettings {
        let extra = Fields::at(&self.snapshot, &EXTRA);
        let enabled = Fields::root(&self.snapshot).read(key::WEBHOOKS_ENABLED);
        // A shared secret that cannot be read fails only the routes that use it.
        let secret_problem = extra.read(key::SHARED_SECRET).err();
        let bad_value = extra.problems(key::WEBHOOK).find(|it| Some(it) != secret_problem.as_ref());
        let problem = check_layout(&self.snapshot).and(enabled.clone()).err().or(bad_value);
        let routes = problem.map_or_else(|| read_routes(&self.snapshot, &extra), Err);
        let host = extra.get(key::HOST).or(key::HOST.info.default.map(Into::into));
        WebhookSettings {
            enabled: enabled == Ok(true),
            host: host.unwrap_or_default().trim_matches(['[', ']']).to_owned(),
            port: extra.get(key::PORT) as u16,
            public_url: extra.get(key::PUBLIC_URL),
            rate_limit: extra.get(key::RATE_LIMIT),
            max_body_bytes: extra.get(key::MAX_BODY_BYTES) as usize,
            problem: routes.as_ref().err().cloned(),
            routes: routes.unwrap_or_default(),
        }
    }
}

impl WebhookSettings {
    /// The address that senders post to for this route.
    pub fn url_of(&self, route: &str) -> String {
        let Self { host, port, .. } = self;
        let base = match &self.public_url {
            Some(url) => url.trim_end_matches('/').to_owned(),
            None if host.contains(':') => format!("http://[{host}]:{port}"),
            None => format!("http://{host}:{port}"),
        };
        format!("{base}/webhooks/{route}")
    }
}

fn check_layout(snapshot: &Snapshot) -> Result<()> {
    let Some(block) = snapshot.root.at(&WEBHOOK) else { return Ok(()) };
    check_spelling(block, &WEBHOOK)?;
    // A key that has lost its place under `extra` would otherwise be ignored in silence.
    if let Some(name) = keys::children(&EXTRA).iter().find(|name| block.get(name).is_some()) {
        let under = |path: &[&str]| format!("{}.{name}", path.join("."));
        return Err(misspelled(under(&WEBHOOK), under(&EXTRA)));
    }
    block.get("extra").map_or(Ok(()), |extra| check_spelling(extra, &EXTRA))
}

fn check_spelling(block: &Value, path: &[&str]) -> Result<()> {
    block.as_map().ok_or_else(|| invalid(path.join("."), Expected::Map))?;
    let found = misspellings(block, &(path.join(".") + "."), &keys::children(path), &[]);
    found.into_iter().next().map_or(Ok(()), Err)
}

fn read_routes(snapshot: &Snapshot, extra: &Fields) -> Result<Vec<(String, Result<WebhookRoute>)>> {
    let routes = extra.block("routes")?.written.entries();
    Ok(routes.map(|(name, _)| (name.clone(), read_route(snapshot, name, extra))).collect())
}

fn read_route(snapshot: &Snapshot, name: &str, extra: &Fields) -> Result<WebhookRoute> {
    let path = [&EXTRA[..], &["routes", name]].concat();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    if !(1..=64).contains(&name.len()) || !name.chars().all(is_plain) {
        return Err(invalid(path.join("."), Expected::Name));
    }
    let route = Fields::at(snapshot, &path);
    check_spelling(route.written, &path)?;
    // Ignoring a key such as `filters` would start runs that the user has ruled out.
    let known = keys::children(&path);
    if let Some((key, _)) = route.written.entries().find(|(key, _)| !known.contains(&key.as_str()))
    {
        return Err(Problem::UnknownKey { key: route.full_name(key) });
    }
    let secret = match route.read(key::ROUTE_SECRET)? {
        None => extra.read(key::SHARED_SECRET)?,
        own => own,
    };
    let mut deliver = route.read(key::DELIVER)?.unwrap_or_else(|| LOG_TARGET.into());
    if is_chat_target(&deliver)
        && !deliver.contains(':')
        && let Some(chat) = route.read(key::DELIVER_CHAT)?
    {
        deliver = format!("{deliver}:{chat}");
        check_target(&deliver)?;
    }
    let unset = || Problem::KeyUnset { key: route.full_name(key::ROUTE_SECRET.name()) };
    Ok(WebhookRoute {
        secret: Secret::new(secret.filter(|it| it != NO_SECRET).ok_or_else(unset)?),
        prompt: route.read(key::ROUTE_PROMPT)?.unwrap_or_default(),
        events: route.read(key::ROUTE_EVENTS)?,
        skills: route.read(key::ROUTE_SKILLS)?,
        servers: route.read(key::ROUTE_SERVERS)?,
        deliver,
        deliver_only: route.read(key::DELIVER_ONLY)?,
        daily_runs: route.read(key::ROUTE_DAILY_RUNS)?,
    })
}
