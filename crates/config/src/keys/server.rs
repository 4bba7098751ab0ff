//! The keys of an entry of `mcp_servers`.

use std::collections::BTreeMap;
use std::time::Duration;

use hermes_protocol::{Amount, Expected, GrantType, Price, SandboxDraft, Trust, Unit};

use super::kind::*;
use super::{Field, Key, Table};
use crate::server::{budget, launch, remote, sandbox, tls};
use crate::yaml::Value;
use crate::{ClientCert, Protocol, Result, Verify, invalid};

const MIN_KEEPALIVE: Duration = Duration::from_secs(5);

keys! {
    SERVER = Table::under(&["mcp_servers.NAME"]);

    /// The program of a stdio server. Without `args` it may be a command line, such as `npx -y pkg`,
    /// unless the whole text is a path
    COMMAND: Option<String> = "command", TEXT.raw();
    /// A list, or one string of shell-style words or JSON
    ARGS: Vec<String> = "args", Kind::new(Expected::List, launch::parse_args).raw(), default "[]";
    /// Variables for the program
    ENV: Vec<(String, String)> = "env", PAIRS, default "{}";
    /// The program's working folder
    CWD: Option<String> = "cwd", TEXT.raw();
    /// The address of a remote server. See [Remote servers](#remote-servers)
    SERVER_URL: Option<String> = "url", Kind::custom(Expected::Url, launch::read_url).raw();
    /// `false` means no process, no connection and no tools
    ENABLED: bool = "enabled", SWITCH, default "true";
    /// Seconds that a tool call may go without an answer or a report of progress
    TIMEOUT: Duration = "timeout", SECONDS, default "300";
    /// Seconds after which progress no longer extends a call
    MAX_TIMEOUT: Duration = "max_timeout", SECONDS, default "3600";
    /// Seconds to start and connect
    CONNECT_TIMEOUT: Duration = "connect_timeout", SECONDS, default "60";
    /// Seconds between pings to a remote server; less than 5 counts as 5
    KEEPALIVE_INTERVAL: Duration = "keepalive_interval",
        Kind::new(Expected::Seconds, |it| Some(seconds_or_zero(it)?.max(MIN_KEEPALIVE))),
        default "180";
    /// Starts at the first call. See [Servers that sleep](many-servers.md#servers-that-sleep)
    LAZY: bool = "lazy", SWITCH, default "false";
    /// Stops this long after its last call; `0` is never
    IDLE_TIMEOUT: Option<Duration> = "idle_timeout_seconds" | "lifecycle.idle_timeout_seconds",
        SECONDS_OR_NEVER, default "0";
    /// Stops this long after it has connected; `0` is never
    MAX_LIFETIME: Option<Duration> = "max_lifetime_seconds" | "lifecycle.max_lifetime_seconds",
        SECONDS_OR_NEVER, default "0";
    /// `auto` finds the server's revision of MCP; `stateless` tries `server/discover` first;
    /// `legacy` uses only `initialize`
    PROTOCOL: Protocol = "protocol",
        Kind::choice("auto, stateless or legacy", protocol), default "auto";
    /// Tells the server the chat's working folder. The filesystem server then uses it in place of
    /// the folders in its `args`
    ROOTS: bool = "roots", SWITCH, default "false";
    /// Lets the agent subscribe to the server's [events](mcp-events.md). Experimental
    EVENTS: bool = "events", SWITCH, default "false";
    /// `untrusted` makes every call ask. Writing `full` lets tools that are marked destructive run
    /// without asking
    TRUST: Trust = "trust", Kind::choice("full or untrusted", trust), default "full";
    /// Withholds a tool that changes or appears. On by default if the server is untrusted. See
    /// [Security](security.md#pinned-tools)
    PIN_TOOLS: bool = "pin_tools", SWITCH;
    /// Confines a local server, by the keys below. See [Security](security.md#sandbox)
    SANDBOX: Option<SandboxDraft> = "sandbox",
        Kind::custom(Expected::Map, |field| sandbox::read(field.block)).raw();
    /// The registry entry or the bundle that it came from, and its version. Hermes writes this
    INSTALLED_FROM: Option<String> = "installed_from", TEXT.raw();
    /// The setup card's values, apart from secrets. Hermes writes this for updates
    INSTALLED_WITH: () = "installed_with", Kind::new(Expected::Map, |it| it.as_map().map(drop)).raw();
    /// The folder whose chats alone get this server, and in which it runs. See [Projects](projects.md)
    SERVER_PROJECT: Option<String> = "project", TEXT.raw();
    /// The entry of the project's `.mcp.json` that you have trusted. Hermes writes this
    PROJECT_ENTRY: Option<String> = "project_entry", TEXT.raw();
    /// Lets any calls to this server overlap
    PARALLEL_CALLS: bool = "supports_parallel_tool_calls", SWITCH, default "false";
    /// Only these tools. `[]` means none. When it is set, `exclude` is not consulted
    INCLUDE: Vec<String> = "tools.include", TOOL_NAMES;
    /// All tools but these
    EXCLUDE: Vec<String> = "tools.exclude", TOOL_NAMES, default "[]";
    /// Tools that [ask](budgets.md#approvals) before each call
    ASK: Vec<String> = "tools.ask", TOOL_NAMES, default "[]";
    /// Every tool that is not marked read-only asks first
    ASK_WRITES: bool = "tools.ask_writes", SWITCH, default "false";
    /// Tools that ask only at a spend limit. Exact names, no globs
    ALWAYS_ALLOW: Vec<String> = "tools.always_allow", TOOL_NAMES, default "[]";
    /// Gives the model tools for the server's resources, if it has any
    RESOURCES: bool = "tools.resources", SWITCH, default "true";
    /// The same for its prompts
    PROMPTS: bool = "tools.prompts", SWITCH, default "true";
    /// The same for its skills
    SKILLS: bool = "tools.skills", SWITCH, default "true";
    /// Gives the model a tool to resume a task after a restart
    TASKS: bool = "tools.tasks", SWITCH, default "true";
    /// The price of each tool. See [Prices and limits](budgets.md#prices-and-limits)
    TOOL_COSTS: BTreeMap<String, Price> = "tool_costs",
        Kind::custom(Expected::Map, budget::read_prices), default "{}";
    /// What the prices are counted in
    COST_UNIT: Unit = "cost_unit", Kind::new(Expected::Unit, budget::parse_unit), default "credits";
    /// The limit for one conversation; `0` is none
    SPEND_LIMIT: Amount = "spend_limit", AMOUNT, default "0";
    /// The limit for a day
    DAILY_SPEND_LIMIT: Amount = "daily_spend_limit", AMOUNT, default "0";
    /// The limit for a month
    MONTHLY_SPEND_LIMIT: Amount = "monthly_spend_limit", AMOUNT, default "0";
}

keys! {
    SANDBOX_BLOCK = Table::under(&["mcp_servers.NAME.sandbox"]);

    /// Files and folders that the server may read
    SANDBOX_READ: Vec<String> = "read", PATHS, default "[]";
    /// Those that it may also change
    SANDBOX_WRITE: Vec<String> = "write", PATHS, default "[]";
    /// Gives it the network
    SANDBOX_NETWORK: bool = "network", SWITCH, default "true";
}

keys! {
    REMOTE = Table::under(&["mcp_servers.NAME"]);

    /// Headers for each request
    HEADERS: Vec<(String, String)> = "headers", PAIRS, default "{}";
    /// `sse` is the old HTTP+SSE transport; anything else is Streamable HTTP
    USES_SSE: bool = "transport" | "type", Kind::new(Expected::Text, |it| Some(it.is_word("sse")));
    /// `false` checks nothing, and shows a standing warning
    SSL_VERIFY: Verify = "ssl_verify",
        Kind::choice("true, false or the path of a CA file", Verify::parse), default "true";
    /// The certificate that Hermes shows to the server
    CLIENT_CERT: Option<ClientCert> = "client_cert",
        Kind::custom(Expected::Choice, ClientCert::read)
            .allowing("the path of a PEM file, `[cert, key]` or `[cert, key, password]`");
    /// The key's file, when `client_cert` is one path and does not hold the key
    CLIENT_KEY: Option<String> = "client_key", Kind::custom(Expected::Text, tls::read_client_key);
    /// One more header. An entry of `headers` with its name wins
    IDENTITY_HEADER: Option<(String, String)> = "identity_header",
        Kind::custom(Expected::Map, remote::read_identity).raw();
    /// Its name
    IDENTITY_NAME: Option<String> = "identity_header.name", TEXT;
    /// Its value
    IDENTITY_VALUE: Option<String> = "identity_header.value", TEXT.raw();
    /// `profile` sends the profile's name, or `default`, in place of `value`
    IDENTITY_FROM_PROFILE: bool = "identity_header.value_from",
        Kind::choice("static or profile", |it| one_of(it, &[("static", false), ("profile", true)])),
        default "static";
    /// `oauth` signs in with OAuth. `header` is the same as `none`
    USES_OAUTH: bool = "auth", Kind::choice("none, header or oauth", uses_oauth), default "none";
}

keys! {
    OAUTH = Table::under(&["mcp_servers.NAME.oauth"]);

    /// The https address of a client ID metadata document. It is the client ID where the service
    /// takes such documents, unless `client_id` is set
    CLIENT_METADATA_URL: Option<String> = "client_metadata_url", URL;
    /// `false` ignores `client_metadata_url`
    CIMD: bool = "cimd", SWITCH, default "true";
    /// The name to register under, in place of `Hermes Desktop`
    CLIENT_NAME: Option<String> = "client_name", TEXT;
    /// Scopes, separated by spaces, in place of what the server asks for. More are added only when
    /// the server says that these are not enough
    SCOPE: Vec<String> = "scope", NAMES;
    /// A name of your choice. Entries with one address share a sign-in unless this differs
    ACCOUNT: Option<String> = "account", TEXT;
    /// How a token is got. All but the first need [no browser](sign-in.md#with-no-browser)
    GRANT: GrantType = "grant",
        Kind::choice("authorization_code, client_credentials, jwt_bearer or enterprise", grant),
        default "authorization_code";
    /// A PKCS#8 PEM file with your app's P-256 or RSA key, in place of `client_secret`
    PRIVATE_KEY_FILE: Option<String> = "private_key_file", TEXT;
    /// The workload's token for `jwt_bearer`, or your ID token for `enterprise`
    SUBJECT_TOKEN: Option<String> = "subject_token", TEXT;
    /// A file that holds it, which is read at each use
    SUBJECT_FILE: Option<String> = "subject_file", TEXT;
    /// For `enterprise`: the token endpoint of your identity provider
    IDP_URL: Option<String> = "idp_url", URL;
    /// Your app there
    IDP_CLIENT_ID: Option<String> = "idp_client_id", TEXT;
    /// Its secret, if it has one
    IDP_CLIENT_SECRET: Option<String> = "idp_client_secret", TEXT;
    /// Binds tokens to a key (DPoP) even if the server does not say that it can
    DPOP: bool = "dpop", SWITCH, default "false";
    /// Uses this provider's token from [`hermes auth`](sign-in.md#github-google-and-other-providers)
    TOKEN_PROVIDER: Option<String> = "provider", TEXT;
    /// The variable in which a local server gets that token
    TOKEN_VARIABLE: Option<String> = "env_var", VARIABLE_NAME;
}

keys! {
    OAUTH_APP = Table::under(&["mcp_servers.NAME.oauth", "auth_providers.NAME"]);

    /// Your own app
    CLIENT_ID: Option<String> = "client_id", TEXT;
    /// Its secret. A public app has none
    CLIENT_SECRET: Option<String> = "client_secret", TEXT;
    /// Also `::1`, or `localhost`, which listens on both
    REDIRECT_HOST: Option<String> = "redirect_host", TEXT, default "127.0.0.1";
    /// `0` is any free port. With `client_id` or a metadata document, 27890 to 27894 are tried
    /// first. Set it if the service insists on one port
    REDIRECT_PORT: u16 = "redirect_port",
        Kind::custom(Expected::WholeNumber, port).allowing("a port from 0 to 65535"), default "0";
    /// The whole callback, in place of `http://HOST:PORT/callback`: on this computer, or an https
    /// address that you forward to `redirect_port`
    REDIRECT_URI: Option<String> = "redirect_uri", URL;
    /// Without it, the service's metadata decides
    TOKEN_AUTH_METHOD: Option<String> = "token_endpoint_auth_method",
        Kind::choice("none, client_secret_basic or client_secret_post", auth_method);
    /// Seconds to wait for the browser
    SIGN_IN_TIMEOUT: Duration = "timeout", SECONDS, default "300";
}

keys! {
    REQUESTS = Table::under(&["mcp_servers.NAME"]);

    /// `false` neither offers nor serves it
    SAMPLING_ENABLED: bool = "sampling.enabled", SWITCH, default "true";
    /// The model id that answers, at the chat's provider. Without it, the chat's model
    SAMPLING_MODEL: Option<String> = "sampling.model", TEXT;
    /// The model ids that may answer; `[]` allows any
    SAMPLING_ALLOWED_MODELS: Vec<String> = "sampling.allowed_models", NAMES, default "[]";
    /// The most tokens in one reply
    SAMPLING_MAX_TOKENS: u32 = "sampling.max_tokens_cap", COUNT, default "4096";
    /// Seconds for one reply
    SAMPLING_TIMEOUT: Duration = "sampling.timeout", SECONDS, default "30";
    /// The most requests in a minute
    SAMPLING_MAX_RPM: u32 = "sampling.max_rpm", COUNT, default "10";
    /// The most rounds of tool use; `0` allows none
    SAMPLING_MAX_TOOL_ROUNDS: u32 = "sampling.max_tool_rounds", COUNT, default "5";
    /// `false` shows no forms from this server
    ELICITATION_ENABLED: bool = "elicitation.enabled", SWITCH, default "true";
    /// Lets the server ask you to open a link in your browser
    ELICITATION_URL: bool = "elicitation.url", SWITCH, default "false";
    /// Seconds that a form waits for you
    ELICITATION_TIMEOUT: Duration = "elicitation.timeout", SECONDS, default "300";
}

const PAIRS: Kind<Vec<(String, String)>> = Kind::custom(Expected::Map, launch::read_pairs).raw();
const PATHS: Kind<Vec<String>> = Kind::new(Expected::List, sandbox::parse_paths).raw();
const TOOL_NAMES: Kind<Vec<String>> = Kind::new(Expected::List, read_names);
const SECONDS_OR_NEVER: Kind<Option<Duration>> = Kind::new(Expected::Seconds, |value| {
    if value.as_number() == Some(0.0) { Some(None) } else { seconds(value).map(Some) }
})
.allowing("seconds from 0 up");

fn seconds_or_zero(value: &Value) -> Option<Duration> {
    seconds(value).or((value.as_number() == Some(0.0)).then_some(Duration::ZERO))
}

fn protocol(value: &Value) -> Option<Protocol> {
    use Protocol::{Auto, Legacy, Stateless};
    one_of(value, &[("auto", Auto), ("stateless", Stateless), ("legacy", Legacy)])
}

fn grant(value: &Value) -> Option<GrantType> {
    one_of(
        value,
        &[
            ("authorization_code", GrantType::AuthorizationCode),
            ("client_credentials", GrantType::ClientCredentials),
            ("jwt_bearer", GrantType::JwtBearer),
            ("enterprise", GrantType::Enterprise),
        ],
    )
}

fn trust(value: &Value) -> Option<Trust> {
    one_of(value, &[("full", Trust::Full), ("untrusted", Trust::Untrusted)])
}

fn uses_oauth(value: &Value) -> Option<bool> {
    one_of(value, &[("oauth", true), ("none", false), ("header", false), ("", false)])
        .or(value.as_bool().filter(|is_on| !is_on))
}

fn auth_method(value: &Value) -> Option<Option<String>> {
    let methods = ["", "none", "client_secret_basic", "client_secret_post"];
    text(&Value::text(methods.into_iter().find(|method| value.is_word(method))?))
}

fn port(field: &Field) -> Result<u16> {
    let number = field.value.as_whole_number();
    let number = number.ok_or_else(|| invalid(field.name, Expected::WholeNumber))?;
    u16::try_from(number).map_err(|_| invalid(field.name, Expected::Choice))
}

/// Hermes' own paid tools take the same keys as a server.
pub const BUILT_IN_BUDGET: &Table = &Table {
    name: "BUILT_IN_BUDGET",
    keys: &[TOOL_COSTS, COST_UNIT, SPEND_LIMIT, DAILY_SPEND_LIMIT, MONTHLY_SPEND_LIMIT],
    ..Table::under(&["built_in_tools"])
};
