use super::{Expected, Problem, ProgramSource};
use crate::{LocalModelHost, SandboxPathError, SandboxUnavailableReason};

/// For the keys that take one of a few words.
const CHOICES: &[(&str, &str)] = &[
    ("agent.image_input_mode", "Give auto, native or text."),
    ("agent.reasoning_effort", "Give auto, none, low, medium or high."),
    ("approvals.mode", "Give smart, manual or off."),
    ("display.language", "Give auto, en, zh or ja."),
    ("display.theme", "Give auto, light or dark."),
    ("display.tool_progress", "Give off, normal or full."),
    ("terminal.backend", "Give local, ssh, docker, singularity, modal or daytona."),
    ("tools.tool_search.enabled", "Give auto, on or off."),
];

impl Problem {
    /// What a person at a terminal can do about it.
    pub fn next_step(&self) -> Option<String> {
        let step: &str = match self {
            Self::FileUnreadable { .. } => "Check the file and its permissions.",
            Self::FileUnwritable { .. } => "Check the folder's permissions and the free space.",
            Self::DiskFull { .. } => "Free some space, and try again. What was saved is intact.",
            Self::DiskReadOnly { .. } => {
                "Make it writable, or set HERMES_HOME to a copy of the home folder on another disk."
            }
            Self::NoChanges => "Only changes that the agent has made are recorded.",
            Self::PathUnchanged { .. } => "`/diff` lists the files that the last turn changed.",
            Self::CheckpointFailed { .. } => "Check the free space, and try again.",
            Self::HeldUnknown { .. } => "`/held` lists the changes that wait.",
            Self::HeldOutdated { .. } => "Discard it, and ask for the change again.",
            Self::DenyRulesUnreadable { .. } => "Make it a list of texts in config.yaml.",
            Self::RestrictionIgnored { .. } => {
                "Forbid it with `approvals.deny`, `approvals.deny_paths` or \
                 `agent.disabled_toolsets`, and remove the key."
            }
            Self::RestrictionMisspelled { .. } => "Correct it in config.yaml.",
            Self::NothingToReveal { .. } => "Give a file's path, or a name such as DB_PASSWORD.",
            Self::FileTooLarge { .. } => "Make the file smaller.",
            Self::FileSyntax { .. } => "Mend that line. Hermes does not write over a broken file.",
            Self::EditUnsafe { .. } => "Make this change in an editor.",
            Self::MaskedValue { .. } => "Type the real value.",
            Self::InvalidValue { key, expected: Expected::Choice }
                if let Some(&(_, step)) = CHOICES.iter().find(|(known, _)| known == key) =>
            {
                step
            }
            Self::InvalidValue { .. } | Self::EntryIncomplete => "Correct it and try again.",
            Self::VariableUnset { name } => {
                &format!("Add {name}=… to .env in the Hermes home folder.")
            }
            Self::ProfileUnknown { name } => &format!("Run `hermes -p {name} setup` to create it."),
            Self::FolderMissing { .. } => "Create the folder, or choose another.",
            Self::EntryUnreadable { .. } => "Give JSON or YAML with a `command` or a `url`.",
            Self::ServerExists { .. } => "Choose another name, or remove that server first.",
            Self::ServerUnknown { .. } => "`hermes mcp list` shows the servers.",
            Self::ToolUnknown { server, .. } => {
                &format!("`hermes mcp test {server}` shows its tools.")
            }
            Self::ProgramMissing { program, comes_with: Some(ProgramSource { product, url }) } => {
                let how = if program == product { "Install" } else { "It comes with" };
                &format!("{how} {product}: {url}")
            }
            Self::ProgramMissing { .. } => "Install it, or give its full path in `command`.",
            Self::ProgramFailed { .. } => "Check that the file is a program that you may run.",
            Self::ServerExited { .. } => "Check its `command`, `args` and `env`.",
            Self::ServerSlow { .. } | Self::ServerInstalling { .. } => {
                "Wait for it, or raise its `connect_timeout`."
            }
            Self::Unreachable { .. } => "Check the address, and that the server is running.",
            Self::ServerUnauthorized => "Check the token in its `headers`.",
            Self::ServerProtocol { .. } => "Check that the entry names an MCP server.",
            Self::NotMcpEndpoint { .. } => "Check the address; it often ends in /mcp.",
            Self::ServerNotConnected { name } => {
                &format!("Switch it on; `hermes mcp test {name}` shows what is wrong.")
            }
            Self::TlsUnchecked => "Set `ssl_verify` to the path of its CA certificate instead.",
            Self::CertificateInvalid { .. } => "Give a PEM file.",
            Self::ToolsWithheld { server, .. } | Self::ReviewOutdated { server } => {
                &format!("Run `hermes mcp review {server}`.")
            }
            Self::SandboxUnavailable { lack: SandboxUnavailableReason::Bubblewrap } => {
                "Install your system's `bubblewrap` package."
            }
            Self::SandboxUnavailable { .. } => {
                "A server runs only without its `sandbox`, and commands ask before they run."
            }
            Self::SandboxHidesPath { .. } => {
                "Add it to `sandbox.read` or `sandbox.write` in the server's entry."
            }
            Self::SandboxFailed { .. } => "docs/security.md lists the usual causes.",
            Self::SandboxPath { fault: SandboxPathError::Relative, .. } => {
                "Start it with /, ~/ or ${workspaceFolder}."
            }
            Self::SandboxPath { fault: SandboxPathError::Missing, .. } => {
                "Create it, or correct it."
            }
            Self::SandboxPath { .. } => "Take it out of `sandbox`.",
            Self::SignInNeeded { name } => &format!("Run `hermes mcp login {name}`."),
            Self::OAuthUnavailable { .. } => {
                "A key goes in a remote server's `headers`, or a local one's `env`."
            }
            Self::ClientIdNeeded { redirect_uri, .. } => &format!(
                "Register an app with the callback {redirect_uri}, and set `oauth.client_id`."
            ),
            Self::RedirectPortTaken { .. } => {
                "Close the program that uses it, or change `oauth.redirect_port`."
            }
            Self::SignInRefused { .. } | Self::SignInTimedOut { .. } => "Sign in again.",
            Self::SignInUnsafe { .. } => "Check the server's address, or tell its vendor.",
            Self::RedirectMismatch => "Paste the whole address from the browser's address bar.",
            Self::KeychainLocked { .. } => {
                "Unlock the keychain and try again. No token was erased."
            }
            Self::ProviderSignInNeeded { provider, scopes } => {
                let scopes: String = scopes.iter().map(|it| format!(" --scope {it}")).collect();
                &format!("Run `hermes auth {provider}{scopes}` first.")
            }
            Self::AuthProviderUnknown { known, .. } => {
                &format!("Choose one of: {}.", known.join(", "))
            }
            Self::CatalogUnknown { suggestion: Some(name), .. } => {
                &format!("Did you mean '{name}'? `hermes mcp catalog` lists them.")
            }
            Self::CatalogUnknown { .. } => "`hermes mcp catalog` lists the entries.",
            Self::ManifestNewer { .. } => "Run `hermes update`.",
            Self::LinkUnreadable { .. } => "Copy the whole link again, or add the server by hand.",
            Self::InstallFailed { .. } => "Mend the cause and try again. Nothing was kept.",
            Self::ValueNeeded { name } => {
                &format!("Fill it in; or first run `hermes config set {name}`, or export it.")
            }
            Self::AddressEnding { suggestion, .. } => &format!("It is probably {suggestion}"),
            Self::ToolsUnlisted { .. } => "Try again later; no new sign-in is needed.",
            Self::ImportNothingFound { looked_in, .. } => {
                &format!("Looked in: {}", looked_in.join(", "))
            }
            Self::FileExists { .. } | Self::SkillExists { .. } => {
                "Nothing was overwritten. Move the one here aside, if the other should replace it."
            }
            Self::ImportedSwitchedOff => "Look it over, then switch it on.",
            Self::SkillInvalid { .. } => {
                "SKILL.md starts with `name:` and `description:` between two `---` lines."
            }
            Self::InstructionsCut { .. } => "Shorten it, or move parts of it into skills.",
            Self::ToolsetUnknown { .. } => "`hermes tools list` shows the toolsets.",
            Self::ServerNotLeftOut { .. } => "Switch the server off, if it should not run.",
            Self::MemoryFull { .. } => "Shorten, merge or remove entries.",
            Self::MemoryHoldsSecret => "Keep secrets in .env, and note only their names.",
            Self::MemoryEntryEmpty => "Write something, or remove the entry.",
            Self::MemoryEntryUnclear { .. } => "Give a part that only that entry has.",
            Self::ChatAppUnset { variable, .. } | Self::ChatAppTokenRefused { variable, .. } => {
                &format!("Give its token with `hermes config set {variable}`.")
            }
            Self::ChatAppNoUsers { variable, .. } => {
                &format!("Put your user id in {variable}, in .env.")
            }
            Self::ChatAppLimiting { .. } => "Try again after that.",
            Self::ChatAppFailed { .. } => "Check the network, and that the bot is in that chat.",
            Self::ChatNotConfigured { .. } => {
                "Name a listed user, an allowed group or the home channel, as `telegram:ID` or \
                 `slack:ID`."
            }
            Self::EventsOff { .. } => "Add it to the server's entry, or end the subscription.",
            Self::PublicUrlNeeded | Self::CallbackFailed { .. } => {
                "Hermes listens on plain HTTP, on port 8644 by default. Put a TLS proxy or a tunnel \
                 in front of that port, and give its https:// address as `public_url`."
            }
            Self::EventsMissed => "Look at their source for what has happened meanwhile.",
            Self::SubscriptionEnded { .. } => "Ask the agent to subscribe again.",
            Self::UnknownKey { .. } => "Correct or remove it.",
            Self::ModelLimitReached { .. } => "Start a new chat, or raise `agent.chat_cost_limit`.",
            Self::GatewayRunning { .. } => "`hermes gateway stop` ends it.",
            Self::GatewayFailed { .. } => "`hermes gateway run` shows what it says as it starts.",
            Self::GatewayStuck { .. } => "End that process yourself. Its queue is kept.",
            Self::ListenFailed { .. } => {
                "Free the port, or change `host` or `port` under `platforms.webhook.extra`."
            }
            Self::WebhooksOff => "Run `hermes config set platforms.webhook.enabled true`.",
            Self::NumberOutOfRange { .. } => "Correct it.",
            Self::DeliveryTargetInvalid { .. } => "Give log, telegram:CHAT_ID or slack:CHANNEL.",
            Self::ScheduleInvalid { .. } | Self::IntervalNotInMinutes => {
                "Write it like 30m, 'every 2h', '0 9 * * 1-5' or '2027-01-31 09:00'."
            }
            Self::ScheduleOver => "Give a time that is still to come.",
            Self::TimeZoneUnknown { .. } => "Give a name such as Europe/Paris, or remove the key.",
            Self::JobPromptEmpty => "Say what each run should do.",
            Self::JobUnknown { .. } | Self::JobAmbiguous { .. } => {
                "`hermes cron list` shows the jobs and their ids."
            }
            Self::JobBusy => "Wait for it to end; a job never overlaps itself.",
            Self::TooManyJobs { .. } => "Remove one first.",
            Self::RunTimedOut { .. } => "Ask less of it, or raise `gateway.run_timeout`.",
            Self::ModelUnpriced { .. } => "Give its prices under `model_prices`.",
            Self::NoModel
            | Self::ProviderUnknown { .. }
            | Self::ApiKeyMissing { .. }
            | Self::ApiKeyRefused { .. }
            | Self::ModelUnknown { .. } => "Run `hermes setup`.",
            Self::OutOfCredit { .. } => "Add credit at the provider, or choose another model.",
            Self::MessageExceedsWindow { .. } => {
                "Run `/undo` and send less of it, or choose a model with a larger window."
            }
            Self::ContextExceeded { .. } => {
                "Run `/compress`, start a new chat, or switch off some tools."
            }
            Self::RateLimited { .. }
            | Self::ModelFailed { .. }
            | Self::StreamCut { .. }
            | Self::ModelSilent { .. }
            | Self::ReplyEmpty => "Try again, or choose another model.",
            Self::ContextSmall { host: Some(LocalModelHost::Ollama), .. } => {
                "Ollama cuts longer prompts silently. Restart it with OLLAMA_CONTEXT_LENGTH=32768."
            }
            Self::ContextSmall { host: Some(LocalModelHost::LlamaCpp), .. } => {
                "Restart llama-server with `--ctx-size 32768`."
            }
            Self::ContextSmall { host: Some(LocalModelHost::LmStudio), .. } => {
                "Load the model again in LM Studio with a larger context length."
            }
            Self::ContextSmall { host: None, .. } => "Keep chats short, or choose another model.",
            Self::ChatAmbiguous { .. } => "Give the id of the one that you mean.",
            Self::ChatUnknown { .. } => "`hermes sessions list` shows the chats.",
            Self::CompressionFailed { .. } => "Try `/compress` again, or choose another model.",
            Self::NoGoal => "Set one with `/goal TEXT`.",
            Self::GoalUnjudged { .. } => "`/goal resume` goes on.",
            Self::NoEarlierChat => "Start one with `hermes chat`.",
            Self::ChatBusy => "Wait for it to end; it may be in another window or terminal.",
            Self::MessageTooLarge { .. } => "Send it in parts.",
            Self::IterationLimit { .. } => "Tell it to go on, or raise `agent.max_turns`.",
            Self::DatabaseNewer { .. } => "Update Hermes. The file was not changed.",
            Self::DatabaseDamaged { .. } => {
                "Hermes no longer writes to it. Quit Hermes, and move the file aside with any -wal \
                 and -shm file beside it. Then put a backup in its place, or start with no chats. \
                 docs/recovery.md says how to save what is left."
            }
            Self::DatabaseFailed { .. } => {
                "Check the free space and permissions. If the file is damaged, move it aside."
            }
            Self::MisspelledKey { .. }
            | Self::IgnoredKey { .. }
            | Self::KeyUnset { .. }
            | Self::ServerNotReady { .. }
            | Self::ToolSkipped { .. }
            | Self::ModelTakesNoTools { .. }
            | Self::ChatEmpty
            | Self::SlashUsage { .. }
            | Self::NothingToCompress
            | Self::ServerMessageTooLarge { .. }
            | Self::PromptUnknown { .. }
            | Self::ServerClosed
            | Self::ServerRefused { .. }
            | Self::FieldInvalid { .. }
            | Self::AttachmentUnread { .. }
            | Self::AttachmentScanned { .. }
            | Self::AttachmentCut { .. }
            | Self::TooManyAttachments { .. }
            | Self::ModelSeesNoImages { .. }
            | Self::MediaMissing
            | Self::ManifestInvalid { .. }
            | Self::SecretUseNotAllowed
            | Self::SetupGone
            | Self::KeyNotImported { .. }
            | Self::SkillUnknown { .. }
            | Self::ToolNotOffered { .. }
            | Self::LimitWithoutPrices { .. }
            | Self::AnswerNotOffered
            | Self::MessageEmpty
            | Self::OwnKeyNotRevealed { .. }
            | Self::RevealNeedsPerson
            | Self::OpenFailed { .. } => return None,
        };
        Some(step.to_owned())
    }
}
