use std::path::Path;
use std::time::Duration;

use hermes_protocol::{Permission, Problem, ProviderToken, SandboxDraft, Transport, Trust};

use super::budget::{BUDGET_KEYS, COSTS, LIMITS, UNIT, read_limit, read_prices, read_unit};
use super::fields::{Fields, read_choice};
use super::launch::{Launch, Template, read_args, read_pairs, read_text};
use super::lifecycle::{IDLE_TIMEOUT, LAZY, LIFECYCLE, Lifecycle, MAX_LIFETIME, read_span};
use super::oauth::{read_auth, read_env_var, read_oauth, read_provider_token};
use super::remote::read_identity;
use super::sandbox::{self, Grants, SANDBOX, read_sandbox};
use super::warnings::{ignored_keys, loosens, misspelled_keys, stray_limit};
use super::{Asking, Budget, ClientCert, Elicitation, Hints, Sampling, ToolFilter, Verify};
use crate::Result;
use crate::placeholder::{Variables, names_folder};
use crate::snapshot::Snapshot;
use crate::yaml::Value;

const SHORTEST_KEEPALIVE: Duration = Duration::from_secs(5);
pub(crate) const PIN_TOOLS: &str = "pin_tools";

/// One entry of `mcp_servers`. Its problems name keys from the entry down, as `tools.include`.
#[derive(Clone, Debug, PartialEq)]
pub struct ServerConfig {
    pub name: String,
    /// An `enabled` that cannot be read leaves this true and fails `entry`: the row shows the
    /// cause, and nothing runs.
    pub enabled: bool,
    pub entry: Result<ServerEntry>,
    pub warnings: Vec<Problem>,
}

/// Two entries differ when a variable that they name does.
#[derive(Clone, PartialEq)]
pub struct ServerEntry {
    pub timeout: Duration,
    pub connect_timeout: Duration,
    pub trust: Trust,
    /// There is no `trust` key, so a tool that is marked destructive asks.
    pub asks_before_destructive: bool,
    /// A tool that changes or appears is withheld until the user accepts it.
    pub pin_tools: bool,
    pub parallel: bool,
    pub filter: ToolFilter,
    pub asking: Asking,
    pub budget: Budget,
    pub protocol: Protocol,
    /// The server is told the chat's working folder.
    pub roots: bool,
    /// The agent may subscribe to its events.
    pub events: bool,
    /// `tools.resources`
    pub resources: bool,
    /// `tools.prompts`
    pub prompts: bool,
    pub keepalive: Duration,
    pub lifecycle: Lifecycle,
    pub sampling: Sampling,
    pub elicitation: Elicitation,
    /// `oauth.provider`: the server is given the user's token for that provider.
    pub provider_token: Option<ProviderToken>,
    pub(super) template: Template,
    pub(super) sandbox: Option<SandboxDraft>,
    variables: Variables,
}

/// Which revisions of MCP to try.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Auto,
    /// `server/discover` first.
    Stateless,
    /// `initialize` only.
    Legacy,
}

impl ServerConfig {
    pub(crate) fn read(name: &str, written: &Value, snapshot: &Snapshot) -> Self {
        let fields = Fields { written, variables: &snapshot.variables };
        let mut warnings = misspelled_keys(written);
        let slip = warnings.iter().position(loosens).map(|at| warnings.remove(at));
        let slip = slip.or_else(|| stray_limit(written));
        warnings.extend(ignored_keys(written).into_iter().filter(|_| slip.is_none()));
        if written.word("url").is_some() && Verify::read(&fields) == Ok(Verify::Off) {
            warnings.push(Problem::TlsUnchecked);
        }
        let trust = fields.get("trust").and_then(|value| read_trust(&value));
        let trust = trust.unwrap_or_else(|problem| {
            warnings.push(problem);
            Trust::Untrusted
        });
        let enabled = fields.switch("enabled");
        let entry = match slip.or(enabled.clone().err()) {
            Some(problem) => Err(problem),
            None => ServerEntry::read(&fields, trust, snapshot),
        };
        warnings.extend(entry.iter().flat_map(|entry| entry.budget.warnings()));
        Self { name: name.to_owned(), enabled: enabled.unwrap_or(true), entry, warnings }
    }
}

impl ServerEntry {
    fn read(fields: &Fields, trust: Trust, snapshot: &Snapshot) -> Result<Self> {
        let template = Template::read(fields)?;
        let sandbox = read_sandbox(fields.written, fields.variables)?;
        Ok(Self {
            timeout: fields.seconds("timeout")?,
            connect_timeout: fields.seconds("connect_timeout")?,
            trust,
            asks_before_destructive: fields.given("trust") == Ok(None),
            pin_tools: read_pin_tools(fields)?.unwrap_or(trust == Trust::Untrusted),
            parallel: fields.switch("supports_parallel_tool_calls")?,
            filter: ToolFilter::read(&fields.get("tools")?)?,
            asking: Asking::read(fields)?,
            budget: Budget::read(fields)?,
            protocol: read_protocol(fields)?,
            roots: fields.switch("roots")?,
            events: fields.switch("events")?,
            resources: fields.switch("tools.resources")?,
            prompts: fields.switch("tools.prompts")?,
            keepalive: read_keepalive(fields)?,
            lifecycle: Lifecycle::read(fields)?,
            sampling: Sampling::read(fields)?,
            elicitation: Elicitation::read(fields)?,
            provider_token: read_provider_token(fields, snapshot)?,
            variables: fields.variables.named_in(template.texts().chain(paths_of(&sandbox))),
            sandbox,
            template,
        })
    }

    /// For a tool that is on. A read-only hint earns nothing on a server that is not trusted: the
    /// hint comes from that server.
    pub fn permission(&self, tool: &str, hints: Hints) -> Permission {
        let asks = self.asks_by_itself(tool, hints);
        match asks && !self.asking.always_allowed().iter().any(|name| name == tool) {
            true => Permission::Ask,
            false => Permission::Allow,
        }
    }

    /// Whether it would ask, were it not for `tools.always_allow`.
    pub fn asks_by_itself(&self, tool: &str, hints: Hints) -> bool {
        self.trust == Trust::Untrusted
            || self.asking.covers(tool, hints.read_only)
            || (self.asks_before_destructive && hints.destructive)
    }

    /// Makes this a safe stand-in for an edit that cannot be read, which may have been meant to
    /// restrict the server. Where it was about money, no yes could be given a true price.
    pub fn distrust(&mut self, cause: &Problem) {
        self.trust = Trust::Untrusted;
        self.pin_tools = true;
        self.asking.forget_rules();
        if let Problem::InvalidValue { key, .. }
        | Problem::UnknownKey { key }
        | Problem::MisspelledKey { suggestion: key, .. } = cause
            && (matches!(cause, Problem::UnknownKey { .. })
                || BUDGET_KEYS.iter().any(|known| key.contains(known)))
        {
            self.filter = ToolFilter::nothing();
        }
    }

    pub fn transport(&self) -> Transport {
        match &self.template {
            Template::Stdio { .. } => Transport::Stdio,
            Template::Http(remote) if remote.sse => Transport::Sse,
            Template::Http(_) => Transport::Http,
        }
    }

    /// The command line or the URL as written, with secrets masked.
    pub fn target(&self) -> String {
        self.template.target()
    }

    /// Whether the chat's folder reaches the server, through a placeholder or as its root.
    pub fn uses_folder(&self) -> bool {
        self.roots || self.template.texts().chain(paths_of(&self.sandbox)).any(names_folder)
    }

    /// What to start or connect to, for a chat that works in `folder`.
    pub fn launch(&self, folder: &Path) -> Result<Launch> {
        self.template.resolve(&self.variables, folder)
    }

    pub fn is_confined(&self) -> bool {
        self.sandbox.is_some()
    }

    /// `None` for a server that is not confined.
    pub fn grants(&self, folder: &Path) -> Result<Option<Grants>> {
        self.sandbox.as_ref().map(|it| sandbox::resolve(it, &self.variables, folder)).transpose()
    }
}

impl std::fmt::Debug for ServerEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ServerEntry")
            .field("target", &self.target())
            .field("timeout", &self.timeout)
            .field("connect_timeout", &self.connect_timeout)
            .field("trust", &self.trust)
            .field("asks_before_destructive", &self.asks_before_destructive)
            .field("pin_tools", &self.pin_tools)
            .field("sandbox", &self.sandbox)
            .field("parallel", &self.parallel)
            .field("filter", &self.filter)
            .field("asking", &self.asking)
            .field("budget", &self.budget)
            .field("protocol", &self.protocol)
            .field("roots", &self.roots)
            .field("events", &self.events)
            .field("resources", &self.resources)
            .field("prompts", &self.prompts)
            .field("keepalive", &self.keepalive)
            .field("lifecycle", &self.lifecycle)
            .field("sampling", &self.sampling)
            .field("elicitation", &self.elicitation)
            .finish_non_exhaustive()
    }
}

/// Whether one key of an entry can be read, whatever the state of the others.
pub(crate) fn check_key(written: &Value, key: &str, variables: &Variables) -> Result<()> {
    let fields = Fields { written, variables };
    let checked = match key {
        "enabled" | "roots" | "supports_parallel_tool_calls" => fields.switch(key).map(drop),
        "events" => fields.switch(key).map(drop),
        "timeout" | "connect_timeout" => fields.seconds(key).map(drop),
        "trust" => fields.get(key).and_then(|value| read_trust(&value)).map(drop),
        "tools" => fields.get(key).and_then(|tools| {
            ToolFilter::read(&tools)?;
            Asking::read(&fields)?;
            fields.switch("tools.resources").and(fields.switch("tools.prompts")).map(drop)
        }),
        PIN_TOOLS => read_pin_tools(&fields).map(drop),
        SANDBOX => read_sandbox(written, variables).map(drop),
        COSTS => read_prices(&fields).map(drop),
        UNIT => read_unit(&fields).map(drop),
        key if LIMITS.contains(&key) => read_limit(&fields, key).map(drop),
        "protocol" => read_protocol(&fields).map(drop),
        "keepalive_interval" => read_keepalive(&fields).map(drop),
        LAZY => fields.switch(key).map(drop),
        IDLE_TIMEOUT | MAX_LIFETIME => read_span(&fields, key).map(drop),
        LIFECYCLE => {
            read_span(&fields, IDLE_TIMEOUT).and(read_span(&fields, MAX_LIFETIME)).map(drop)
        }
        "sampling" => Sampling::read(&fields).map(drop),
        "elicitation" => Elicitation::read(&fields).map(drop),
        "ssl_verify" => Verify::read(&fields).map(drop),
        "client_cert" | "client_key" => ClientCert::read(&fields).map(drop),
        "identity_header" => read_identity(&fields).map(drop),
        "auth" => fields.get(key).and_then(|value| read_auth(&value)).map(drop),
        "oauth" => read_oauth(&fields).and(read_env_var(&fields)).map(drop),
        "command" | "cwd" | "url" => read_text(written, key).map(drop),
        "args" => read_args(written).map(drop),
        "env" | "headers" => read_pairs(written, key).map(drop),
        _ => Ok(()),
    };
    match checked {
        // What is missing can be set next.
        Err(Problem::VariableUnset { .. } | Problem::KeyUnset { .. }) => Ok(()),
        other => other,
    }
}

pub(crate) fn read_trust(value: &Value) -> Result<Trust> {
    read_choice("trust", value, &[("full", Trust::Full), ("untrusted", Trust::Untrusted)])
}

fn read_pin_tools(fields: &Fields) -> Result<Option<bool>> {
    fields.given(PIN_TOOLS)?.map(|_| fields.switch(PIN_TOOLS)).transpose()
}

fn paths_of(sandbox: &Option<SandboxDraft>) -> impl Iterator<Item = &str> {
    sandbox.iter().flat_map(|it| it.read.iter().chain(&it.write)).map(String::as_str)
}

fn read_protocol(fields: &Fields) -> Result<Protocol> {
    use Protocol::{Auto, Legacy, Stateless};
    fields.choice("protocol", &[("auto", Auto), ("stateless", Stateless), ("legacy", Legacy)])
}

fn read_keepalive(fields: &Fields) -> Result<Duration> {
    const KEY: &str = "keepalive_interval";
    if fields.get(KEY)?.as_number() == Some(0.0) {
        return Ok(SHORTEST_KEEPALIVE);
    }
    Ok(fields.seconds(KEY)?.max(SHORTEST_KEEPALIVE))
}
