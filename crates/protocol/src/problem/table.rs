//! Every problem, with its English for all faces. `npm run bindings` hands the words to the window.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::phrases::*;
use super::{Expected, ProgramSource};
use crate::{Amount, FieldRule, LocalModelHost, SandboxPathError, SandboxUnavailableReason};

/// A row is `Variant { fields } => "cause", "next step";`, and the next step may be left out. Both
/// are format strings over the fields, with any further arguments in brackets behind them.
macro_rules! problems {
    ($(
        $name:ident $({ $($field:ident: $type:ty),+ })? =>
            $cause:literal $(($($cause_argument:tt)+))?
            $(, $step:literal $(($($step_argument:tt)+))?)?;
    )+) => {
        /// Everything that can go wrong, or that a user is warned of. `Display` gives the cause.
        ///
        /// A `detail` is text from another program or library. Failed replies store their problem,
        /// so a variant is never renamed or removed.
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
        #[serde(tag = "code", rename_all = "snake_case")]
        pub enum Problem {
            $($name $({ $($field: $type),+ })?),+
        }

        #[expect(unused_variables, reason = "a sentence need not name every field")]
        impl std::fmt::Display for Problem {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self {
                    $(Self::$name $({ $($field),+ })? => {
                        write!(out, $cause $(, $($cause_argument)+)?)
                    })+
                }
            }
        }

        #[expect(unused_variables, reason = "a sentence need not name every field")]
        impl Problem {
            /// Each variant's name, cause and next step, with the placeholders still in them.
            pub const TEMPLATES: &[&[&str]] = &[$(&[stringify!($name), $cause $(, $step)?]),+];

            /// What a person at a terminal can do about it.
            pub fn next_step(&self) -> Option<String> {
                match self {
                    $(Self::$name $({ $($field),+ })? => {
                        None $(.or(Some(format!($step $(, $($step_argument)+)?))))?
                    })+
                }
            }
        }
    };
}

impl std::error::Error for Problem {}

problems! {
    // Files and config
    FileUnreadable { path: String, detail: String } =>
        "{path} could not be read: {detail}",
        "Check the file and its permissions.";
    FileUnwritable { path: String, detail: String } =>
        "{path} could not be written: {detail}",
        "Check the folder's permissions and the free space.";
    DiskFull { path: String } =>
        "the disk is full, so {path} could not be written",
        "Free some space, and try again. What was saved is intact.";
    DiskReadOnly { path: String } =>
        "the disk is read-only, so {path} could not be written",
        "Make it writable, or set HERMES_HOME to a copy of the home folder on another disk.";
    FileTooLarge { path: String, limit_kib: u64 } =>
        "{path} is larger than the limit of {limit_kib} KiB",
        "Make the file smaller.";
    FileSyntax { path: String, line: u64, column: u64, detail: String } =>
        "{path} has an error at line {line}, column {column}: {detail}",
        "Mend that line. Hermes does not write over a broken file.";
    EditUnsafe { key: String } =>
        "`{key}` could not be changed without disturbing the rest of config.yaml",
        "Make this change in an editor.";
    InvalidValue { key: String, expected: Expected } =>
        "`{key}` must be {expected}",
        "{}" (step_for_value(key, *expected));
    MisspelledKey { key: String, suggestion: String } =>
        "`{key}` is not a known key; did you mean `{suggestion}`?";
    IgnoredKey { key: String } =>
        "`{key}` is not supported, so it has no effect";
    RestrictionIgnored { key: String } =>
        "`{key}` restricts Hermes Agent, but restricts nothing here",
        "Forbid it with `approvals.deny`, `approvals.deny_paths` or `agent.disabled_toolsets`, \
         and remove the key.";
    RestrictionMisspelled { key: String, suggestion: String } =>
        "`{key}` is not a known key, so it restricts nothing; did you mean `{suggestion}`?",
        "Correct it in config.yaml.";
    DenyRulesUnreadable { key: String } =>
        "`{key}` cannot be read, so no tool runs",
        "Make it a list of texts in config.yaml.";
    MaskedValue { key: String } =>
        "`{key}` holds the mark of a hidden secret, not the secret itself",
        "Type the real value.";
    KeyUnset { key: String } =>
        "`{key}` is not set";
    VariableUnset { name: String } =>
        "the variable {name} is not set",
        "Add {name}=… to .env in the Hermes home folder.";
    ProfileUnknown { name: String } =>
        "there is no profile named '{name}'",
        "Run `hermes -p {name} setup` to create it.";
    FolderMissing { path: String } =>
        "the folder {path} does not exist",
        "Create the folder, or choose another.";

    // Servers
    EntryIncomplete =>
        "the entry needs a `command` or a `url`",
        "Correct it and try again.";
    EntryUnreadable { detail: String } =>
        "the text is not a server entry: {detail}",
        "Give JSON or YAML with a `command` or a `url`.";
    ServerExists { name: String } =>
        "a server named '{name}' exists already",
        "Choose another name, or remove that server first.";
    ServerUnknown { name: String } =>
        "there is no server named '{name}'",
        "`hermes mcp list` shows the servers.";
    ToolUnknown { server: String, tool: String } =>
        "the server '{server}' has no tool named '{tool}'",
        "`hermes mcp test {server}` shows its tools.";
    ProgramMissing { program: String, comes_with: Option<ProgramSource> } =>
        "the program `{program}` was not found",
        "{}" (step_for_program(program, comes_with.as_ref()));
    RuntimeNotInstalled { product: String, detail: String } =>
        "{product} could not be installed: {detail}",
        "Try again, set a mirror under `runtimes` in config.yaml, or install it yourself.";
    UpdateUnavailable =>
        "this copy of Hermes cannot update itself",
        "Run `hermes update` in a terminal to see how.";
    UpdateUnreachable { url: String, detail: String } =>
        "{url} could not be fetched: {detail}",
        "Check the connection, and try again.";
    UpdateAddressUnsafe { url: String } =>
        "updates come only from a public https address, and {url} is not one",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateManifestBroken { detail: String } =>
        "the list of releases is damaged: {detail}",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateOlder { offered: String, current: String } =>
        "the latest release, {offered}, is older than this version, {current}",
        "Nothing was changed. An update never goes back.";
    UpdateNotForSystem { version: String, target: String } =>
        "version {version} has no package for this system (`{target}`)",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateTooLarge { url: String } =>
        "{url} is larger than it may be, so the download was stopped",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateUnsigned { version: String } =>
        "version {version} has no signature",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateSignatureWrong { version: String } =>
        "the download of version {version} does not have the publisher's signature",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateVersionUnsigned { version: String } =>
        "the download was not signed as version {version}, so it may be an older one",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateWrongKind { target: String } =>
        "the download is not a package for this system (`{target}`)",
        "Nothing was changed. Try again later, and tell the publisher if this lasts.";
    UpdateWithdrawn =>
        "that update is no longer offered",
        "Check for updates again.";
    UpdateNotInstalled { detail: String } =>
        "the update could not be installed: {detail}",
        "Mend the cause, and try again.";
    RegistryUnreachable { url: String, detail: String } =>
        "the registry at {url} could not be read: {detail}",
        "Try again later, or check `mcp.registry_url`.";
    RegistryUnknown { name: String } =>
        "the registry has no entry named '{name}'",
        "Search for it with `hermes mcp search`.";
    RegistryUnsupported { name: String, detail: String } =>
        "'{name}' cannot be added from the registry: {detail}",
        "Follow its publisher's instructions, and add it by hand.";
    SettingsFormPlaceholder { text: String } =>
        "its settings join into {text}, which asks for your saved values",
        "Do not add this server unless you trust its author.";
    ProjectEntryChanged =>
        "its entry in the project's .mcp.json is not the one that you have trusted",
        "Review it in a chat of that project or with `hermes project trust`, or remove the server.";
    ProjectUnknown { name: String } =>
        "there is no project '{name}'",
        "`hermes project list` shows them.";
    ProjectExists { name: String } =>
        "the project '{name}' already has this name or folder",
        "Change that project, or choose another name and folder.";
    RollbackElsewhere { folder: String, id: String } =>
        "this chat works in {folder}, and not here, so nothing was rolled back",
        "If that is the chat you mean, continue it with `hermes chat -r {id}`.";
    SlashUnknown { command: String, nearest: String } =>
        "there is no command {command}; the nearest is {nearest}",
        "/help lists the commands. To send it as a message, put a word before it.";
    BundleUnusable { path: String, detail: String } =>
        "the bundle {path} cannot be used: {detail}",
        "Nothing was installed. Download it again, or ask its author.";
    ProgramFailed { program: String, detail: String } =>
        "the program `{program}` could not be started: {detail}",
        "Check that the file is a program that you may run.";
    ServerExited { exit_code: Option<i32>, stderr: String } =>
        "the server exited{}{}" (exit_words(*exit_code), indented(stderr)),
        "Check its `command`, `args` and `env`.";
    ServerSlow { seconds: u64 } =>
        "the server has not answered in {seconds} s",
        "Wait for it, or raise its `connect_timeout`.";
    ServerInstalling { seconds: u64, program: String } =>
        "the server has not answered in {seconds} s; `{program}` may still be installing it",
        "Wait for it, or raise its `connect_timeout`.";
    ServerNotReady { name: String } =>
        "the server '{name}' is not ready yet, so this turn goes without its tools";
    ServerToolsChanged { name: String } =>
        "the server '{name}' has other tools than last time, so the model gets the new list";
    Unreachable { url: String, detail: String } =>
        "{url} could not be reached: {detail}",
        "Check the address, and that the server is running.";
    SignInServiceDown { url: String, detail: String } =>
        "the sign-in service at {url} is down or busy: {detail}",
        "Nothing is wrong with your settings. Try again in a moment.";
    ServerUnauthorized =>
        "the server refused our credentials",
        "Check the token in its `headers`.";
    ServerProtocol { detail: String } =>
        "the server did not follow the protocol: {detail}",
        "Check that the entry names an MCP server.";
    ToolSkipped { tool: String, detail: String } =>
        "the tool '{tool}' was left out: {detail}";
    NotMcpEndpoint { url: String, detail: String } =>
        "{url} is not an MCP endpoint: {detail}",
        "Check the address; it often ends in /mcp.";
    ServerMessageTooLarge { limit_mib: u64 } =>
        "a message from the server is over the limit of {limit_mib} MiB";
    ServerNotConnected { name: String } =>
        "the server '{name}' is not connected",
        "Switch it on; `hermes mcp test {name}` shows what is wrong.";
    PromptUnknown { command: String } =>
        "no connected server has the prompt {command}";
    ServerClosed =>
        "the server closed the connection";
    ServerRefused { detail: String } =>
        "the server answered with an error: {detail}";
    AppMissing =>
        "this app's page is no longer on this computer",
        "Call the tool again to see it.";
    ServerForbids { detail: String } =>
        "the server forbids this (HTTP 403): {detail}",
        "Check what your account or its key is allowed to do there.";
    ServerBusy { detail: String } =>
        "the server has had too many requests (HTTP 429): {detail}",
        "Wait a while, or check the limits of your plan.";
    TlsUnchecked =>
        "`ssl_verify` is false, so anyone on the network can pose as this server",
        "Set `ssl_verify` to the path of its CA certificate instead.";
    CertificateInvalid { path: String, detail: String } =>
        "the certificate in {path} cannot be used: {detail}",
        "Give a PEM file.";
    FieldInvalid { field: String, rule: FieldRule } =>
        "`{field}` {rule}";

    // Pins and sandboxes
    ToolsWithheld { server: String, tools: Vec<String> } =>
        "new or changed tools of '{server}' are withheld until they are reviewed: {}"
            (tools.join(", ")),
        "Run `hermes mcp review {server}`.";
    ReviewOutdated { server: String } =>
        "the tools of '{server}' have changed again since that was shown, so nothing was accepted",
        "Run `hermes mcp review {server}`.";
    SandboxUnavailable { lack: SandboxUnavailableReason } =>
        "the server was not started, because its sandbox cannot be enforced: {lack}",
        "{}" (step_for_sandbox(*lack));
    SandboxFailed { detail: String } =>
        "the server was not started, because its sandbox could not be set up: {detail}",
        "docs/security.md lists the usual causes.";
    SandboxPath { path: String, fault: SandboxPathError } =>
        "the sandbox cannot be given {path}: {fault}",
        "{}" (step_for_sandbox_path(*fault));
    SandboxHidesPath { server: String, path: String } =>
        "the sandbox of '{server}' hides {path}, which its command names",
        "Add it to `sandbox.read` or `sandbox.write` in the server's entry.";

    // Signing in
    SignInNeeded { name: String } =>
        "the server '{name}' needs you to sign in",
        "Run `hermes mcp login {name}`.";
    OAuthUnavailable { detail: String } =>
        "the server does not say how to sign in: {detail}",
        "A key goes in a remote server's `headers`, or a local one's `env`.";
    ClientIdNeeded { redirect_uri: String, detail: String } =>
        "the service wants an app that you have registered with it: {detail}",
        "Register an app with the callback {redirect_uri}, and set `oauth.client_id`.";
    RedirectPortTaken { port: u16 } =>
        "port {port}, which the sign-in returns to, is in use",
        "Close the program that uses it, or change `oauth.redirect_port`.";
    SignInRefused { detail: String } =>
        "the sign-in was refused: {detail}",
        "Sign in again.";
    SignInUnsafe { detail: String } =>
        "the sign-in was stopped, because it cannot be trusted: {detail}",
        "Check the server's address, or tell its vendor.";
    SignInTimedOut { seconds: u64 } =>
        "the sign-in was not finished in {seconds} s",
        "Sign in again.";
    RedirectMismatch =>
        "that is not the address that this sign-in returned to",
        "Paste the whole address from the browser's address bar.";
    KeychainLocked { detail: String } =>
        "the keychain is locked or refused access: {detail}",
        "Unlock the keychain and try again. No token was erased.";
    ProviderSignInNeeded { provider: String, scopes: Vec<String> } =>
        "this needs a sign-in to {provider}",
        "Run `hermes auth {provider}{}` first." (scope_flags(scopes));
    AuthProviderUnknown { provider: String, known: Vec<String> } =>
        "there is no sign-in provider named '{provider}'",
        "Choose one of: {known}." (known = known.join(", "));

    // Adding servers
    CatalogUnknown { name: String, suggestion: Option<String> } =>
        "the catalog has no entry named '{name}'",
        "{}" (step_for_catalog(suggestion.as_deref()));
    ManifestNewer { name: String } =>
        "'{name}' requires a newer Hermes",
        "Run `hermes update`.";
    ManifestInvalid { name: String, detail: String } =>
        "the catalog entry '{name}' cannot be used: {detail}";
    LinkUnreadable { detail: String } =>
        "the install link cannot be used: {detail}",
        "Copy the whole link again, or add the server by hand.";
    InstallFailed { command: String, exit_code: Option<i32>, output: String } =>
        "`{command}` failed{}{}" (exit_words(*exit_code), indented(output)),
        "Mend the cause and try again. Nothing was kept.";
    ValueNeeded { name: String } =>
        "{name} needs a value",
        "Fill it in; or first run `hermes config set {name}`, or export it.";
    AddressEnding { name: String, ending: String, suggestion: String } =>
        "{name} must be an address that ends in {ending}; this one is another page",
        "It is probably {suggestion}";
    SecretUseNotAllowed =>
        "the link would hand over saved secrets, and that has not been allowed";
    ToolsUnlisted { detail: String } =>
        "the server connected, but gave no list of tools: {detail}",
        "Try again later; no new sign-in is needed.";
    SetupGone =>
        "the setup card is closed, or has moved on";

    // Imports and skills
    ImportNothingFound { program: String, looked_in: Vec<String> } =>
        "nothing was found to import from {program}",
        "Looked in: {looked_in}" (looked_in = looked_in.join(", "));
    FileChangedMeanwhile { path: String } =>
        "{path} has changed since you began to edit it",
        "Nothing was saved. Copy your text, close this, and open it again.";
    FileHoldsSecret { path: String } =>
        "{path} holds a secret that is hidden here, and saving would erase it",
        "Remove the hidden part, or edit the file in an editor.";
    FileExists { path: String } =>
        "{path} exists already, with other content",
        "Nothing was overwritten. Move the one here aside, if the other should replace it.";
    KeyNotImported { key: String } =>
        "`{key}` has no counterpart in Hermes, and was left behind";
    ImportedSwitchedOff =>
        "it comes switched off, since it is off, restricted or not approved where it comes from",
        "Look it over, then switch it on.";
    SkillInvalid { path: String, detail: String } =>
        "the skill in {path} cannot be used: {detail}",
        "SKILL.md starts with `name:` and `description:` between two `---` lines.";
    SkillExists { name: String } =>
        "a skill named '{name}' exists already",
        "Nothing was overwritten. Move the one here aside, if the other should replace it.";
    SkillUnknown { name: String } =>
        "there is no skill named '{name}'";
    InstructionsCut { path: String, characters: u64 } =>
        "{path} is long, so the model gets its first {characters} characters",
        "Shorten it, or move parts of it into skills.";

    // Toolsets and memory
    ToolsetUnknown { name: String, suggestion: Option<String> } =>
        "there is no toolset named '{name}'{}" (did_you_mean(suggestion)),
        "`hermes tools list` shows the toolsets.";
    ServerNotLeftOut { key: String } =>
        "`{key}` leaves this server out in Hermes Agent, but not here",
        "Switch the server off, if it should not run.";
    MemoryFull { characters: u32, limit: u32 } =>
        "the memory would hold {characters} characters, and its limit is {limit}",
        "Shorten, merge or remove entries.";
    MemoryHoldsSecret =>
        "the entry seems to hold a secret, and memory is sent to the model in every chat",
        "Keep secrets in .env, and note only their names.";
    MemoryEntryEmpty =>
        "the entry is empty",
        "Write something, or remove the entry.";
    MemoryEntryUnclear { matches: u32 } =>
        "{matches} entries have that text, and it must be one",
        "Give a part that only that entry has.";

    // Money and approvals
    UnknownKey { key: String } =>
        "`{key}` is not a known key",
        "Correct or remove it.";
    ToolNotOffered { key: String, tool: String, suggestion: Option<String> } =>
        "`{key}` names '{tool}', which the server does not offer{}" (did_you_mean(suggestion));
    LimitWithoutPrices { key: String } =>
        "`{key}` has no effect until `tool_costs` gives a price";
    ModelLimitReached { used: Amount, limit: Amount } =>
        "this chat has used about ${used} of the model, and its limit is ${limit}",
        "Start a new chat, or raise `agent.chat_cost_limit`.";
    DailyCostLimitReached { used: Amount, limit: Amount } =>
        "models have cost about ${used} today, and the daily limit is ${limit}",
        "Wait until tomorrow, or raise `agent.daily_cost_limit`.";
    MonthlyCostLimitReached { used: Amount, limit: Amount } =>
        "models have cost about ${used} this month, and the monthly limit is ${limit}",
        "Wait until next month, or raise `agent.monthly_cost_limit`.";
    ModelUnpriced { model: String } =>
        "the price of '{model}' is not known, so no cost limit can count it",
        "Give its prices under `model_prices`.";
    SamplingLarge { server: String, kib: u64 } =>
        "in this one call, the server '{server}' has asked to send the model {kib} KiB",
        "Allow that only if you expect it.";
    OnlyForPeople { command: String } =>
        "only a person can use `{command}`";
    AnswerNotOffered =>
        "this question does not take that answer";

    // The gateway and its jobs
    GatewayRunning { pid: u32 } =>
        "a gateway is running for this home already, as process {pid}",
        "`hermes gateway stop` ends it.";
    GatewayFailed { detail: String } =>
        "the gateway did not start{}" (indented(detail)),
        "`hermes gateway run` shows what it says as it starts.";
    GatewayStuck { pid: u32, seconds: u64 } =>
        "the gateway, process {pid}, has not stopped in {seconds} s",
        "End that process yourself. Its queue is kept.";
    ListenFailed { address: String, detail: String } =>
        "webhooks cannot listen on {address}: {detail}",
        "Free the port, or change `host` or `port` under `platforms.webhook.extra`.";
    WebhooksOff =>
        "webhooks are switched off",
        "Run `hermes config set platforms.webhook.enabled true`.";
    NumberOutOfRange { key: String, least: u32, most: u32 } =>
        "`{key}` must be from {least} to {most}",
        "Correct it.";
    DeliveryTargetInvalid { target: String } =>
        "'{target}' is not a place to deliver to",
        "Give inbox, log, telegram:CHAT_ID or slack:CHANNEL.";
    ScheduleInvalid { text: String, detail: Option<String> } =>
        "'{text}' is not a schedule{}" (after_colon(detail)),
        "Write it like 'every day at 8:30', 'every 2h', 30m or '0 9 * * 1-5'.";
    IntervalNotInMinutes =>
        "an interval must be a whole number of minutes",
        "Write it like 'every day at 8:30', 'every 2h', 30m or '0 9 * * 1-5'.";
    ScheduleOver =>
        "this schedule has no time left to come",
        "Give a time that is still to come.";
    TimeZoneUnknown { name: String } =>
        "`timezone` names '{name}', which is not a known time zone, so no job runs",
        "Give a name such as Europe/Paris, or remove the key.";
    JobPromptEmpty =>
        "a job needs a prompt",
        "Say what each run should do.";
    JobUnknown { id: String } =>
        "there is no job with the id or name '{id}'",
        "`hermes cron list` shows the jobs and their ids.";
    JobAmbiguous { ids: Vec<String> } =>
        "several jobs have that name: {ids}" (ids = ids.join(", ")),
        "`hermes cron list` shows the jobs and their ids.";
    JobBusy =>
        "this job has a run queued or under way",
        "Wait for it to end; a job never overlaps itself.";
    TooManyJobs { limit: u32 } =>
        "there can be {limit} jobs at most",
        "Remove one first.";
    RunUnknown { id: i64 } =>
        "there is no run with the number {id}",
        "`hermes gateway runs` lists them.";
    RunTakenOver =>
        "somebody has written in this run's chat, so it does not go on by itself",
        "Go on in that chat.";
    RunNotRepeatable =>
        "this run cannot be run again",
        "That needs a run that has failed or was not delivered, and whose chat is still there.";
    RunTimedOut { seconds: u32 } =>
        "the run was stopped at its limit of {seconds} s",
        "Ask less of it, or raise `gateway.run_timeout`.";

    // Attachments and pictures
    AttachmentUnread { name: String, detail: String } =>
        "{name} could not be read, so the model gets only its path: {detail}";
    AttachmentScanned { name: String, pages: u64 } =>
        "{name} looks scanned: {pages} of its pages have no text";
    AttachmentCut { name: String, characters: u64 } =>
        "{name} is long, so the model gets its first {characters} characters";
    TooManyAttachments { limit: u64 } =>
        "a message takes {limit} attachments at most";
    ModelSeesNoImages { model: String } =>
        "the model '{model}' is not shown pictures, so it gets only their paths";
    MediaMissing =>
        "the file is no longer in the cache";

    // Chat apps and MCP Events
    ChatAppUnset { platform: String, variable: String } =>
        "{platform} is not set up, or is switched off",
        "Give its token with `hermes config set {variable}`.";
    ChatAppNoUsers { platform: String, variable: String } =>
        "{platform} has no listed user, so nobody would be heard",
        "Put your user id in {variable}, in .env.";
    ChatAppTokenRefused { platform: String, variable: String } =>
        "{platform} refused the token in {variable}",
        "Give its token with `hermes config set {variable}`.";
    ChatAppLimiting { platform: String, seconds: u64 } =>
        "{platform} is limiting requests, and asks for a pause of {seconds} s",
        "Try again after that.";
    ChatAppDown { platform: String, detail: String } =>
        "{platform} could not be reached: {detail}",
        "Check the network.";
    ChatAppFailed { platform: String, detail: String } =>
        "a request to {platform} failed: {detail}",
        "Check that the bot is in that chat, and may write there.";
    ChatNotConfigured { target: String } =>
        "'{target}' is not a chat that the config names",
        "Name a listed user, an allowed group or the home channel, as `telegram:ID` or `slack:ID`.";
    EventsOff { server: String } =>
        "the server '{server}' does not have `events: true`",
        "Add it to the server's entry, or end the subscription.";
    PublicUrlNeeded =>
        "events by webhook need an HTTPS address in `platforms.webhook.extra.public_url`",
        "Hermes listens on plain HTTP, on port 8644 by default. Put a TLS proxy or a tunnel in \
         front of that port, and give its https:// address as `public_url`.";
    CallbackFailed { url: String, detail: String } =>
        "the server could not deliver to {url}: {detail}",
        "Hermes listens on plain HTTP, on port 8644 by default. Put a TLS proxy or a tunnel in \
         front of that port, and give its https:// address as `public_url`.";
    EventsMissed =>
        "the server has skipped some events",
        "Look at their source for what has happened meanwhile.";
    SubscriptionEnded { detail: String } =>
        "the server has ended the subscription: {detail}",
        "Ask the agent to subscribe again.";

    // Models
    NoModel =>
        "no model is set up",
        "Run `hermes setup`.";
    ProviderUnknown { provider: String } =>
        "the provider '{provider}' is not set up or not supported",
        "Run `hermes setup`.";
    ApiKeyMissing { provider: String, variable: String } =>
        "the provider '{provider}' needs a key in {variable}",
        "Run `hermes setup`.";
    ApiKeyRefused { detail: String } =>
        "the provider refused the key: {detail}",
        "Run `hermes setup`.";
    ModelUnknown { model: String, detail: String } =>
        "the provider does not serve the model '{model}': {detail}",
        "Run `hermes setup`.";
    RateLimited { detail: String } =>
        "the provider is limiting requests: {detail}",
        "Try again, or choose another model.";
    OutOfCredit { detail: String } =>
        "the account has no credit left: {detail}",
        "Add credit at the provider, or choose another model.";
    ContextExceeded { detail: String } =>
        "the chat is too long for this model: {detail}",
        "Run `/compress`, start a new chat, or switch off some tools.";
    MessageExceedsWindow { window: u64 } =>
        "the message alone is longer than the model's context window of {window} tokens",
        "Run `/undo` and send less of it, or choose a model with a larger window.";
    ModelFailed { status: Option<u16>, detail: String } =>
        "the provider reported an error{}: {detail}" (status_words(*status)),
        "Try again, or choose another model.";
    WorkspaceNeeded =>
        "this key belongs to no single workspace, so Anthropic needs to be told which",
        "Put the workspace's id in .env, as ANTHROPIC_WORKSPACE_ID.";
    CallWrittenAsText =>
        "the model keeps writing its tool call as text, so nothing was run",
        "Try again, or choose a model that can call tools.";
    CallRepeated { tool: String, times: u32 } =>
        "the model has called `{tool}` {times} times with the same result, so the turn was stopped",
        "Tell it what to do instead, or choose another model.";
    PicturesLeftOut { limit: u64 } =>
        "the provider takes {limit} pictures at most, so the model sees only the latest";
    PictureRefused =>
        "the provider refused a picture, so this request went without pictures";
    FellBack { provider: String, fallback: String } =>
        "{provider} is not answering, so this turn goes on with {fallback}";
    StreamCut { detail: String } =>
        "the reply was cut off: {detail}",
        "Try again, or choose another model.";
    ModelSilent { seconds: u64 } =>
        "the model sent nothing for {seconds} s",
        "Try again, or choose another model.";
    ReplyEmpty =>
        "the model sent an empty reply",
        "Try again, or choose another model.";
    ModelTakesNoTools { model: String } =>
        "the model '{model}' takes no tools, so it can chat but not use your servers";
    ContextSmall { tokens: u64, host: Option<LocalModelHost> } =>
        "the model is served with a context of only {tokens} tokens",
        "{}" (step_for_context(*host));

    // Chats
    ChatUnknown { id: String } =>
        "there is no chat with the id or title {id}",
        "`hermes sessions list` shows the chats.";
    ChatAmbiguous { candidates: Vec<String> } =>
        "several chats have a title like that:{}" (indented(&candidates.join("\n"))),
        "Give the id of the one that you mean.";
    ChatEmpty =>
        "this chat has no messages to do that with";
    SlashUsage { usage: String } =>
        "write it as `{usage}`";
    NothingToCompress =>
        "the chat is too short to compress";
    CompressionFailed { detail: String } =>
        "the chat could not be summarized, and is as it was: {detail}",
        "Try `/compress` again, or choose another model.";
    NoGoal =>
        "this chat has no goal",
        "Set one with `/goal TEXT`.";
    GoalUnjudged { detail: String } =>
        "the goal is paused, since it could not be judged: {detail}",
        "`/goal resume` goes on.";
    NoEarlierChat =>
        "there is no earlier chat to continue",
        "Start one with `hermes chat`.";
    ChatBusy =>
        "this chat has a turn running",
        "Wait for it to end; it may be in another window or terminal.";
    NoChanges =>
        "no change to files is recorded for this chat",
        "Only changes that the agent has made are recorded.";
    PathUnchanged { path: String } =>
        "no recorded turn of this chat has changed {path}",
        "`/diff` lists the files that the last turn changed.";
    CheckpointFailed { detail: String } =>
        "the checkpoints could not be used: {detail}",
        "Check the free space, and try again.";
    HeldUnknown { id: i64 } =>
        "no held change has the number {id}",
        "`/held` lists the changes that wait.";
    HeldOutdated { detail: String } =>
        "the held change no longer fits: {detail}",
        "Discard it, and ask for the change again.";
    NothingToReveal { name: String } =>
        "'{name}' is neither a file nor a masked value of this project's .env files",
        "Give a file's path, or a name such as DB_PASSWORD.";
    OwnKeyNotRevealed { name: String } =>
        "'{name}' belongs to Hermes itself, and its own keys are never revealed";
    RevealNeedsPerson =>
        "only a person can reveal a secret to a chat";
    MessageEmpty =>
        "the message is empty";
    MessageTooLarge { limit_kib: u64 } =>
        "the message is larger than the limit of {limit_kib} KiB",
        "Send it in parts.";
    IterationLimit { limit: u32 } =>
        "the turn reached its limit of {limit} requests to the model",
        "Tell it to go on, or raise `agent.max_turns`.";
    DatabaseNewer { path: String } =>
        "{path} was written by a newer Hermes",
        "Update Hermes. The file was not changed.";
    DatabaseDamaged { path: String, detail: String } =>
        "the chat database {path} is damaged: {detail}",
        "Hermes no longer writes to it. Quit Hermes, and move the file aside with any -wal and \
         -shm file beside it. Then put a backup in its place, or start with no chats. \
         docs/recovery.md says how to save what is left.";
    DatabaseBusy { path: String } =>
        "another program is keeping the chat database {path} busy",
        "Nothing is damaged. Try again, or close the program that has it open.";
    DatabaseFailed { path: String, detail: String } =>
        "the chat database {path} failed: {detail}",
        "Check the free space and permissions. If the file is damaged, move it aside.";

    // The desktop
    OpenFailed { target: String, detail: String } =>
        "{target} could not be opened: {detail}";
}
