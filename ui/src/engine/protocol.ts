// Generated from crates/protocol by `npm run bindings`.

/**
 * What a command gets beyond the usual confinement.
 */
export type Access = { network: boolean,
/**
 * It may write in the working folder's repository, but not its hooks or config.
 */
git: boolean,
/**
 * Other folders that it may write in.
 */
write: Array<string>,
/**
 * Credential stores that it names, and may read.
 */
read: Array<string>,
/**
 * It runs with the user's own rights, and the other fields are ignored.
 */
unconfined: boolean, };

/**
 * An exact decimal that is never negative. In JSON it is text, so that nobody rounds it.
 */
export type Amount = string;

/**
 * It may hold a password, and so has no `Serialize`.
 */
export type Answer = { "kind": "allow_once" } | { "kind": "allow_for_chat" } | { "kind": "allow_always" } | { "kind": "for_similar", allows: boolean, reason: string | null, } | { "kind": "submit", values: { [key in string]: FieldValue }, } | { "kind": "password", password: Secret, } | { "kind": "text", text: string, } | { "kind": "deny", reason?: string, };

/**
 * An [`Answer`] without its content.
 */
export type AnswerKind = "allow_once" | "allow_for_chat" | "allow_always" | "submit" | "password" | "text" | "deny";

export type ApiMode = "chat_completions" | "codex_responses" | "anthropic_messages";

/**
 * The outside origins that a page has declared, by what it uses them for.
 */
export type AppDomains = { connect: Array<string>, resources: Array<string>, base: Array<string>, };

export type AppPage = {
/**
 * The SHA-256 of its HTML, which names its file in the home.
 */
digest: string, domains: AppDomains, };

/**
 * What an app may ask of its own server.
 */
export type AppRequest = { "kind": "call_tool", name: string, arguments: string, } | { "kind": "read_resource", uri: string, };

/**
 * `approvals.mode`. `Smart` runs commands in a sandbox without asking, and learns from answers.
 */
export type ApprovalMode = "manual" | "smart" | "off";

/**
 * A question that waits in the engine until a face answers it.
 */
export type Ask = { id: AskId, question: Question, expires_at: number | null, answers: Array<AnswerKind>,
/**
 * Whether `allow_once` also allows the same destination for the rest of the chat.
 */
allow_once_covers_chat: boolean, };

/**
 * A question that waits for a person.
 */
export type AskId = number;

export type AskReason = "untrusted" | "set_to_ask" | "over_limit" | "command" | "input" | "outside_folder" | "startup_file" | "screen" | "protected" | "automation" | "credentials" | "edit" | "replace" | "created" | "address" | "typing" | "message";

/**
 * A file or a resource that is part of a user's message.
 */
export type Attachment = { name: string,
/**
 * Where tools can find it: a path, or a resource's URI.
 */
location: string, content: AttachmentContent, warnings: Array<Problem>, };

export type AttachmentContent = { "type": "text", text: string, } | { "type": "picture", media: Media, } | { "type": "unread" };

/**
 * An attachment that has not been sent yet.
 */
export type AttachmentId = number;

/**
 * The Automations page, and `hermes gateway status`.
 */
export type Automations = { gateway: GatewayState,
/**
 * The IANA name of the zone that schedules go by, if it has one.
 */
time_zone: string | null, jobs: Array<JobView>, subscriptions: Array<SubscriptionView>, routes: Array<RouteView>,
/**
 * The runs that have started, newest first.
 */
runs: Array<Run>,
/**
 * Those that wait out an outage count too.
 */
queued_runs: number,
/**
 * The results that have yet to reach a chat app.
 */
outbox: number,
/**
 * Newest first.
 */
drops: Array<Drops>,
/**
 * The chats that the config names, as targets.
 */
chats: Array<string>, warnings: Array<Problem>, };

/**
 * The state of a chat that has no message yet.
 */
export type BlankChat = { options: ChatOptions, draft: string, };

export type Block = { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "tool_call" } & ToolCall | { "type": "opaque" } & Opaque | { "type": "attachment" } & Attachment | { "type": "picture" } & Media;

/**
 * A server's Budget page. Figures are text as typed; empty is free, or no limit.
 */
export type BudgetDraft = { prices: Array<PriceDraft>, unit: string, chat_limit: string, daily_limit: string, monthly_limit: string, };

/**
 * The account that a session's spending is booked to.
 */
export type BudgetId = string;

export type BudgetPeriod = "chat" | "day" | "month";

/**
 * The Budgets page, and `hermes budget`.
 */
export type BudgetReport = {
/**
 * The first and the last local day, as `2026-01-31`.
 */
from: string, to: string,
/**
 * Each server that has prices. `used.chat` is zero.
 */
meters: Array<Meter>,
/**
 * One entry for each unit, since amounts in different units cannot be added.
 */
spending: Array<Spending>,
/**
 * What models have cost, if anything. Its servers are providers, and its tools are models.
 */
models: Spending | null,
/**
 * The cost of models today and this month, beside the limits.
 */
model_meter: Meter,
/**
 * The chats that were used in these days, each with its whole use of the model; newest first.
 */
chats: Array<ChatUsage>, };

export type BuiltInView = { name: string, need: Need | null, };

/**
 * Pairs a tool call with its result. Unique in a session.
 */
export type CallId = string;

/**
 * How a person is told of a call of a server's tool. It is saved, since the server may be removed.
 */
export type CallLabel = {
/**
 * The title that the server gives the tool.
 */
title: string | null,
/**
 * The name of the argument that says most about this call.
 */
argument: string | null, };

export type CallText = { name: string, arguments: string, };

export type CallView = { "kind": "diff", files: Array<FileDiff>, } | { "kind": "terminal", command: string, output: string, exit_code: number | null, } | { "kind": "checklist", items: Array<TodoItem>, } | { "kind": "subtasks", tasks: Array<Subtask>, } | { "kind": "app", page: AppPage | null, result: string, };

export type CatalogAuth = "none" | "api_key" | "oauth";

export type CatalogEntry = { name: string,
/**
 * The name as its vendor writes it.
 */
title: string, description: string,
/**
 * A word such as `data`. It may be empty.
 */
category: string, featured: boolean, state: CatalogState,
/**
 * It is a program on this computer, and not a remote service.
 */
local: boolean, auth: CatalogAuth,
/**
 * For searching.
 */
keywords: Array<string>,
/**
 * The applications that it works with. With `requires_app`, they must be installed first.
 */
applications: Array<string>, requires_app: boolean,
/**
 * Example prompts to try once it is added.
 */
examples: Array<string>, };

export type CatalogState = "available" | "enabled" | "disabled" | "needs_newer";

export type CatalogView = {
/**
 * Sorted by name.
 */
entries: Array<CatalogEntry>,
/**
 * Manifests that could not be read.
 */
problems: Array<Problem>, };

/**
 * Extra restrictions on a server, beyond those in its entry.
 */
export type CautionLevel = "usual" | "pinned" | "cautious";

export type ChangeKind = "added" | "modified" | "deleted" | "renamed";

export type ChangedFile = {
/**
 * Absolute.
 */
path: string,
/**
 * False for a file on another terminal backend.
 */
is_local: boolean,
/**
 * Its `path` is the name to show. Secrets are masked in its hunks.
 */
diff: FileDiff, change: ChangeKind, content: ContentKind,
/**
 * The name that a renamed file had.
 */
old_name: string | null,
/**
 * The old permissions and the new, if they differ.
 */
modes: [number, number] | null,
/**
 * Something else may have made this change while the agent worked. Only a rollback that names
 * this file reverts it.
 */
is_uncertain: boolean, is_reverted: boolean, };

/**
 * What was booked for one call.
 */
export type Charge = { amount: Amount, unit: Unit, };

export type ChatActivity = "idle" | "running" | "asking";

/**
 * One chat's meters, and `/budget`.
 */
export type ChatBudget = {
/**
 * Each enabled server that has prices, and any other that the chat has paid.
 */
meters: Array<Meter>, usage: Usage,
/**
 * `agent.chat_cost_limit`, in US dollars. Zero means no limit.
 */
model_limit: Amount, };

export type ChatEvent = { "kind": "phase", phase: TurnPhase, } | { "kind": "text", text: string, } | { "kind": "reasoning", text: string, } | { "kind": "saved", saved: SavedMessage, } | { "kind": "call_started", call: RunningCall, } | { "kind": "call_changed", call: RunningCall, } | { "kind": "asked", ask: Ask, } | { "kind": "ask_closed", id: AskId, } | { "kind": "queued", queued: Array<QueuedMessage>, } | { "kind": "changed" } | { "kind": "notice", problem: Problem, } | { "kind": "ended", ending: Ending, unsent: Array<string>, };

/**
 * Which chats to list. The default is all of them.
 */
export type ChatFilter = {
/**
 * Plain text, anywhere in the title.
 */
title: string,
/**
 * The working folder, exactly.
 */
folder: string | null, };

/**
 * How much the agent may change without asking. It is saved with the chat.
 */
export type ChatMode = "plan" | "ask" | "auto";

/**
 * What each chat remembers for itself.
 */
export type ChatOptions = { folder: string,
/**
 * `None` follows the config's default.
 */
model: ModelChoice | null, effort: Effort | null,
/**
 * The servers that are switched off for this chat alone.
 */
servers_off: Array<string>, mode: ChatMode, };

export type ChatRef = { id: SessionId, title: string, };

/**
 * A row of the chat list.
 */
export type ChatSummary = { id: SessionId, title: string, updated_at: number, folder: string, project: ProjectRef | null, pinned: boolean, activity: ChatActivity, };

/**
 * Where text is sent.
 */
export type ChatTarget = { "kind": "new", options: ChatOptions, } | { "kind": "existing", session: SessionId, };

export type ChatUsage = { id: SessionId, title: string, usage: Usage, };

/**
 * Everything needed to draw a chat, as of event number `seq`.
 */
export type ChatView = { session: Session, page: MessagePage, turn: LiveTurn | null, draft: string,
/**
 * The working folder is gone; no turn starts until another is chosen.
 */
folder_missing: boolean, context_length: number | null, seq: number, };

/**
 * A recorded turn, or a rollback.
 */
export type CheckpointId = number;

/**
 * A form whose server can suggest values.
 */
export type Completable = { "kind": "prompt", command: string, } | { "kind": "resource", server: string, template: string, };

/**
 * Why one call needs approval, and what it would do.
 */
export type Concern = { reason: AskReason,
/**
 * The whole command, the paths (one on each line), or the action.
 */
subject: string,
/**
 * The folder in which a command starts.
 */
folder: string | null, risks: Array<Risk>,
/**
 * What a remembered approval would cover: kinds of command such as `npm test`, folders, hosts
 * or chats. If it is empty, only this call can be allowed.
 */
scopes: Array<string>,
/**
 * The kinds of command that smart mode stops asking about if this call is approved.
 */
will_learn: Array<string>, preview: CallView | null,
/**
 * For a command on this machine: what it gets beyond the usual confinement.
 */
access: Access | null,
/**
 * Variables that earlier commands have set and that this one gets, each as `NAME=value`.
 */
exports: Array<string>,
/**
 * Why commands cannot be confined on this machine.
 */
no_confinement: Problem | null,
/**
 * Why its changes could not be rolled back.
 */
no_checkpoint: NoCheckpointReason | null, };

/**
 * Only text and links have hunks.
 */
export type ContentKind = "text" | "binary" | "link" | "folder" | "unrecorded";

/**
 * What is refused in every mode and face.
 */
export type DenyRules = {
/**
 * `approvals.deny`: globs, such as `git push*`.
 */
commands: Array<string>,
/**
 * `approvals.deny_paths`: globs, such as `~/taxes` or `*.pem`.
 */
paths: Array<string>,
/**
 * `security.website_blocklist`: each covers its subdomains.
 */
sites: Array<string>, };

export type Direction = "sent" | "received";

export type DraftPair = { name: string, value: string,
/**
 * The value goes to `.env`, and the config holds `${VAR}`. A name that looks like a secret's
 * is treated so whatever this says.
 */
secret: boolean, };

/**
 * Why a delivery started no run. It is stored as JSON, and `Display` is what the sender is told.
 */
export type DropReason = "unknown_route" | "route_broken" | "bad_signature" | "stale" | "too_large" | "incomplete" | "invalid_event" | "unwanted" | "duplicate" | "replay" | "daily_cap" | "queue_full" | "not_saved";

/**
 * The deliveries of one source that were dropped for one reason.
 */
export type Drops = {
/**
 * A route's name or a subscription's title. It is empty where neither is known.
 */
source: string, reason: DropReason, count: number, last_at: number, };

/**
 * What a server's call would probably do to a file, going by its arguments.
 */
export type EditPreview = { diff: FileDiff,
/**
 * The arguments that the diff shows in full.
 */
covers: Array<string>, };

export type Effort = "none" | "low" | "medium" | "high" | "max";

export type Ending = { "kind": "complete" } | { "kind": "truncated" } | { "kind": "stopped" } | { "kind": "failed", problem: Problem, };

/**
 * The engine's one event stream. A `…Changed` event carries no state: ask the engine again.
 */
export type Event = { "kind": "settings_changed" } | { "kind": "servers_changed" } | { "kind": "server_log_changed", server: string, } | { "kind": "server_traffic_changed", server: string, } | { "kind": "setups_changed" } | { "kind": "registry_changed" } | { "kind": "skills_changed" } | { "kind": "memory_changed" } | { "kind": "automations_changed" } | { "kind": "spending_changed" } | { "kind": "rules_changed" } | { "kind": "held_changed" } | { "kind": "attachments_changed" } | { "kind": "files_dropped", paths: Array<string>, } | { "kind": "chats_changed" } | { "kind": "chat", session: SessionId, seq: number, event: ChatEvent, };

/**
 * The kind of value that a key or a field takes.
 */
export type Expected = "text" | "boolean" | "seconds" | "whole_number" | "list" | "map" | "url" | "name" | "profile_name" | "variable_name" | "header" | "choice" | "amount" | "price" | "unit" | "line" | "share" | "percent";

export type ExportFormat = "markdown" | "json";

/**
 * A server that is switched on, and has no tools until someone mends it.
 */
export type FailedServer = { name: string, problem: Problem, };

export type Field = { name: string, title: string, description: string, required: boolean, kind: FieldKind, default: FieldValue | null, };

export type FieldKind = { "type": "text", min_length: number | null, max_length: number | null, format: TextFormat | null, } | { "type": "number", whole: boolean, minimum: number | null, maximum: number | null, } | { "type": "flag" } | { "type": "one", options: Array<FieldOption>, } | { "type": "several", options: Array<FieldOption>, min_items: number | null, max_items: number | null, } | { "type": "json" };

export type FieldOption = { value: string, label: string, };

/**
 * The rule that a value broke.
 */
export type FieldRule = { "rule": "required" } | { "rule": "number" } | { "rule": "whole_number" } | { "rule": "minimum", limit: number, } | { "rule": "maximum", limit: number, } | { "rule": "min_length", limit: number, } | { "rule": "max_length", limit: number, } | { "rule": "min_items", limit: number, } | { "rule": "max_items", limit: number, } | { "rule": "email" } | { "rule": "uri" } | { "rule": "date" } | { "rule": "date_time" } | { "rule": "choice" } | { "rule": "json" };

/**
 * What a person entered. Numbers and JSON are text, so that no digit is lost on the way.
 */
export type FieldValue = boolean | string | Array<string>;

export type FileDiff = { path: string,
/**
 * Unified hunks from the first `@@` line on, with LF line ends.
 */
hunks: string, added: number, removed: number,
/**
 * Whether `hunks` was cut short.
 */
is_cut: boolean, };

/**
 * What a chat gets from its working folder.
 */
export type FolderView = { project: Project | null,
/**
 * Whether the project is in the config.
 */
is_saved: boolean,
/**
 * The instruction files that are read, from the project's root down.
 */
instructions: Array<string>,
/**
 * The servers of its `.mcp.json`.
 */
servers: Array<ProjectServer>,
/**
 * The servers of the config that a chat here never gets.
 */
barred: Array<string>,
/**
 * Why that file cannot be read.
 */
problem: Problem | null, };

export type GatewayState = {
/**
 * `None` while it is down.
 */
pid: number | null, started_at: number | null, services: { [key in string]: ServiceState }, };

/**
 * `/goal`: the agent goes on by itself until this is judged met.
 */
export type Goal = { text: string,
/**
 * A stop, a failure and `goals.max_turns` pause it too.
 */
paused: boolean,
/**
 * The turns since it was set or resumed.
 */
turns: number, max_turns: number, };

export type GoalVerdict = "met" | "not_yet" | "needs_user" | "out_of_turns";

export type HeldChange = { id: number, kind: HeldKind,
/**
 * The files that it would change.
 */
paths: Array<string>,
/**
 * `None` for a file that is not text.
 */
preview: CallView | null,
/**
 * The chat that asked for it, unless that has been deleted.
 */
chat: ChatRef | null,
/**
 * Milliseconds since the Unix epoch.
 */
held_at: number, };

export type HeldKind = "memory" | "file";

export type HistoryLine = { id: MessageId, role: Role,
/**
 * The start of the message, on one line.
 */
text: string, };

export type ImportItem = { kind: ImportKind, name: string,
/**
 * A server's command line or address with secrets masked, or a skill's description.
 */
detail: string,
/**
 * The file that it comes from.
 */
from: string, outcome: ImportOutcome,
/**
 * The variables that its secrets move to, in `.env`.
 */
variables: Array<string>,
/**
 * The parts of it that are not imported, and what it still needs.
 */
notes: Array<Problem>, };

export type ImportKind = "server" | "skill" | "instructions" | "deny_rule" | "setting";

export type ImportOutcome = { "kind": "new" } | { "kind": "present" } | { "kind": "skipped", problem: Problem, };

/**
 * What an import would do, or has done.
 */
export type ImportPlan = { source: ImportSource, items: Array<ImportItem>,
/**
 * Files that could not be read at all.
 */
problems: Array<Problem>, };

export type ImportSource = "claude-code" | "claude-desktop" | "cursor" | "vscode" | "codex";

/**
 * For the mark in the sidebar, and for notifications.
 */
export type InboxSummary = { unread: number, newest: Run | null, };

/**
 * A call that a script has made. No reply holds it, so it comes with its start and with its result.
 */
export type InnerCall = {
/**
 * The call of `run_script`. The id of `call` is this one, a dot and a number.
 */
script: CallId, call: ToolCall, };

/**
 * A server's inspector behaves as a chat that saves nothing: its progress and its questions
 * arrive as chat events of `session`, and it is stopped and answered in the same way.
 */
export type InspectorView = { session: SessionId, turn: LiveTurn | null, seq: number, };

/**
 * A job as it is typed. A blank field has its default.
 */
export type JobDraft = { name: string, prompt: string, schedule: string, deliver: string, folder: string,
/**
 * A model of the default provider.
 */
model: string, repeat: number | null, rules: RunRules, };

export type JobView = {
/**
 * The schedule as it would be typed.
 */
schedule_text: string,
/**
 * `None` while it is paused, and when it has no time left.
 */
next_run_at: number | null, last_run: Run | null, id: string, name: string, prompt: string, schedule: Schedule, deliver: string,
/**
 * `None` means the default folder for runs.
 */
folder: string | null,
/**
 * `None` follows the config's default.
 */
model: ModelChoice | null,
/**
 * It ends after so many scheduled runs.
 */
repeat: number | null, completed: number, is_paused: boolean,
/**
 * Scheduled times up to this one have been handled. The next one is computed from it.
 */
since: number, rules: RunRules, };

export type Language = "en" | "zh" | "ja";

export type ListedModel = { id: string, context_length: number | null, takes_tools: boolean | null, sees_images: boolean | null, };

/**
 * The part of a running turn that is not on disk.
 */
export type LiveTurn = { phase: TurnPhase,
/**
 * The reply so far. Both are emptied when the reply is saved.
 */
text: string, reasoning: string,
/**
 * Calls that were sent and have no result yet.
 */
running: Array<RunningCall>, asks: Array<Ask>,
/**
 * Messages that were typed during the turn and follow it.
 */
queued: Array<QueuedMessage>, };

/**
 * Programs that serve models on the user's machine.
 */
export type LocalModelHost = "ollama" | "llama_cpp" | "lm_studio";

/**
 * A model server found running on this machine.
 */
export type LocalServer = { host: LocalModelHost, base_url: string, models: Array<ListedModel>, };

export type LogLine = {
/**
 * Milliseconds since the Unix epoch.
 */
at: number, source: LogSource, text: string, };

export type LogSource = "stderr" | "stdout" | "server" | "hermes";

/**
 * A picture or a sound in the cache. It stays at full quality until its chat is deleted.
 */
export type Media = {
/**
 * The window is served the file by this id, never by a path.
 */
id: MediaId, kind: MediaKind, path: string, };

/**
 * A file in the media cache, as `<chat>/<file name>`.
 */
export type MediaId = string;

export type MediaKind = { "type": "image", width: number, height: number, } | { "type": "audio" };

/**
 * `old_text` is a whole entry, or a part that only one entry has.
 */
export type MemoryChange = { "action": "add", content: string, } | { "action": "replace", old_text: string, content: string, } | { "action": "remove", old_text: string, };

export type MemoryTarget = "memory" | "user";

export type MemoryView = { target: MemoryTarget, path: string,
/**
 * Whether a model gets it.
 */
enabled: boolean,
/**
 * With secrets masked.
 */
entries: Array<string>,
/**
 * `used` and `limit` count characters.
 */
used: number, limit: number,
/**
 * Why the file cannot be read.
 */
problem: Problem | null, };

/**
 * A file or a resource that `@` can be completed to.
 */
export type Mention = {
/**
 * With its `@`.
 */
text: string, description: string, };

export type Message = { "role": "user", blocks: Array<Block>, } | { "role": "assistant" } & Reply | { "role": "tool" } & ToolResult | { "role": "note", note: Note, };

/**
 * Grows with every saved message.
 */
export type MessageId = number;

/**
 * Messages, oldest first. A call and its result are always on the same page.
 */
export type MessagePage = { messages: Array<SavedMessage>, has_earlier: boolean, };

/**
 * A server's spending beside its limits.
 */
export type Meter = { server: string, unit: Unit, used: PeriodAmounts,
/**
 * Zero means no limit.
 */
limits: PeriodAmounts, };

/**
 * What has been learned about one model at one endpoint. It is kept between runs.
 */
export type ModelCapabilities = {
/**
 * The context size that is really served.
 */
context_length: number | null,
/**
 * The size with which Ollama has it loaded, or would load it. Another size loads it anew.
 */
loaded_context: number | null, max_output_tokens: number | null,
/**
 * The most pictures that one request may hold.
 */
max_pictures: number | null, takes_tools: boolean | null, sees_images: boolean | null, host: LocalModelHost | null,
/**
 * Request fields or forms that the model has refused. The client names them.
 */
refuses: Array<string>, };

/**
 * The result of trying a model.
 */
export type ModelCheck = { facts: ModelCapabilities,
/**
 * The model works, but the user should know this.
 */
warnings: Array<Problem>, };

export type ModelChoice = {
/**
 * As `model.provider` spells it: `anthropic`, `custom` or `custom:NAME`.
 */
provider: string, model: string, };

/**
 * US dollars for a million tokens. The two cache prices default to `input`.
 */
export type ModelPrice = { model: string, input: Amount, output: Amount, cache_read: Amount | null, cache_write: Amount | null, };

/**
 * A model's prices as typed. With all four empty, the model has none.
 */
export type ModelPriceDraft = { model: string, input: string, output: string, cache_read: string, cache_write: string, };

/**
 * Why a tool is not offered.
 */
export type Need = { "kind": "one_of", variables: Array<string>, programs: Array<string>, } | { "kind": "setting", key: string, detail: string, } | { "kind": "service", name: string, detail: string, } | { "kind": "skill" };

/**
 * Why the working folder cannot be recorded.
 */
export type NoCheckpointReason = "switched_off" | "too_large" | "unwritable" | "reaches_outside";

export type Note = { "kind": "summary", text: string, kept: number, } | { "kind": "background", session: SessionId, prompt: string, text: string, ending: Ending, } | { "kind": "goal_check", goal: string, verdict: GoalVerdict, reason: string, } | { "kind": "changes", changes: TurnChanges, } | { "kind": "instructions", path: string, text: string, } | { "kind": "rollback", rollback: Rollback, };

/**
 * A row of the model picker.
 */
export type OfferedModel = { provider: string, listed: ListedModel,
/**
 * For a short prompt, at this hour.
 */
price: ModelPrice | null, };

/**
 * Data that only its provider can read and wants back, such as a thinking signature.
 */
export type Opaque = {
/**
 * Names the provider that may be sent this. The client that wrote it chooses the format.
 */
origin: string, data: string, };

export type PartChange = { part: ToolPart, lines: Array<ReviewLine>, };

export type PendingChange = "stops" | "restarts";

/**
 * An amount for each of the three periods that a limit can cover.
 */
export type PeriodAmounts = { chat: Amount, day: Amount, month: Amount, };

/**
 * What happens when a tool is called. Spend limits apply on top of this.
 */
export type Permission = "allow" | "ask" | "off";

export type Preference = { "key": "language", "value": Language | null } | { "key": "theme", "value": Theme | null } | { "key": "auto_reload", "value": boolean } | { "key": "max_turns", "value": number } | { "key": "effort", "value": Effort | null } | { "key": "approval_mode", "value": ApprovalMode } | { "key": "approval_timeout", "value": number } | { "key": "chat_cost_limit", "value": string } | { "key": "daily_cost_limit", "value": string } | { "key": "monthly_cost_limit", "value": string } | { "key": "verbosity", "value": Verbosity } | { "key": "check_for_updates", "value": boolean };

export type Preferences = {
/**
 * `display.language`; `None` follows the system.
 */
language: Language | null,
/**
 * `display.theme`; `None` follows the system.
 */
theme: Theme | null,
/**
 * `mcp.auto_reload_on_config_change`
 */
auto_reload: boolean,
/**
 * `agent.max_turns`: requests to the model in one turn.
 */
max_turns: number,
/**
 * `agent.reasoning_effort`, for new chats.
 */
effort: Effort | null,
/**
 * `approvals.mode`
 */
approval_mode: ApprovalMode,
/**
 * `approvals.timeout`, in seconds. Zero means no timeout.
 */
approval_timeout: number,
/**
 * `agent.chat_cost_limit`, in US dollars. Zero means no limit.
 */
chat_cost_limit: Amount,
/**
 * `agent.daily_cost_limit`, likewise.
 */
daily_cost_limit: Amount,
/**
 * `agent.monthly_cost_limit`, likewise.
 */
monthly_cost_limit: Amount,
/**
 * `display.tool_progress`
 */
verbosity: Verbosity,
/**
 * `updates.check_automatically`
 */
check_for_updates: boolean, };

/**
 * What one call costs. A single figure has `low == high`. Limits count `high`.
 */
export type Price = { low: Amount, high: Amount, note: string, };

export type PriceDraft = { tool: string,
/**
 * `20`, or a range such as `5-20`.
 */
price: string, note: string, };

/**
 * The price of a call that needs approval, beside what has been spent.
 */
export type PriceQuote = { price: Price,
/**
 * The spending before this call.
 */
meter: Meter,
/**
 * The periods whose spending so far a question mentions.
 */
used_spans: Array<BudgetPeriod>,
/**
 * The limits that this call would pass.
 */
passes: Array<BudgetPeriod>, };

/**
 * Everything that can go wrong, or that a user is warned of. `Display` gives the cause.
 *
 * A `detail` is text from another program or library. Failed replies store their problem,
 * so a variant is never renamed or removed.
 */
export type Problem = { "code": "file_unreadable", path: string, detail: string, } | { "code": "file_unwritable", path: string, detail: string, } | { "code": "disk_full", path: string, } | { "code": "disk_read_only", path: string, } | { "code": "file_too_large", path: string, limit_kib: number, } | { "code": "file_syntax", path: string, line: number, column: number, detail: string, } | { "code": "edit_unsafe", key: string, } | { "code": "invalid_value", key: string, expected: Expected, } | { "code": "misspelled_key", key: string, suggestion: string, } | { "code": "ignored_key", key: string, } | { "code": "restriction_ignored", key: string, } | { "code": "restriction_misspelled", key: string, suggestion: string, } | { "code": "deny_rules_unreadable", key: string, } | { "code": "masked_value", key: string, } | { "code": "key_unset", key: string, } | { "code": "variable_unset", name: string, } | { "code": "profile_unknown", name: string, } | { "code": "folder_missing", path: string, } | { "code": "entry_incomplete" } | { "code": "entry_unreadable", detail: string, } | { "code": "server_exists", name: string, } | { "code": "server_unknown", name: string, } | { "code": "tool_unknown", server: string, tool: string, } | { "code": "program_missing", program: string, comes_with: ProgramSource | null, } | { "code": "runtime_not_installed", product: string, detail: string, } | { "code": "update_unavailable" } | { "code": "update_unreachable", url: string, detail: string, } | { "code": "update_address_unsafe", url: string, } | { "code": "update_manifest_broken", detail: string, } | { "code": "update_older", offered: string, current: string, } | { "code": "update_not_for_system", version: string, target: string, } | { "code": "update_too_large", url: string, } | { "code": "update_unsigned", version: string, } | { "code": "update_signature_wrong", version: string, } | { "code": "update_version_unsigned", version: string, } | { "code": "update_wrong_kind", target: string, } | { "code": "update_withdrawn" } | { "code": "update_not_installed", detail: string, } | { "code": "registry_unreachable", url: string, detail: string, } | { "code": "registry_unknown", name: string, } | { "code": "registry_unsupported", name: string, detail: string, } | { "code": "settings_form_placeholder", text: string, } | { "code": "project_entry_changed" } | { "code": "project_unknown", name: string, } | { "code": "project_exists", name: string, } | { "code": "rollback_elsewhere", folder: string, id: string, } | { "code": "slash_unknown", command: string, nearest: string, } | { "code": "bundle_unusable", path: string, detail: string, } | { "code": "program_failed", program: string, detail: string, } | { "code": "server_exited", exit_code: number | null, stderr: string, } | { "code": "server_slow", seconds: number, } | { "code": "server_installing", seconds: number, program: string, } | { "code": "server_not_ready", name: string, } | { "code": "server_tools_changed", name: string, } | { "code": "unreachable", url: string, detail: string, } | { "code": "sign_in_service_down", url: string, detail: string, } | { "code": "server_unauthorized" } | { "code": "server_protocol", detail: string, } | { "code": "tool_skipped", tool: string, detail: string, } | { "code": "not_mcp_endpoint", url: string, detail: string, } | { "code": "server_message_too_large", limit_mib: number, } | { "code": "server_not_connected", name: string, } | { "code": "prompt_unknown", command: string, } | { "code": "server_closed" } | { "code": "server_refused", detail: string, } | { "code": "app_missing" } | { "code": "server_forbids", detail: string, } | { "code": "server_busy", detail: string, } | { "code": "tls_unchecked" } | { "code": "certificate_invalid", path: string, detail: string, } | { "code": "field_invalid", field: string, rule: FieldRule, } | { "code": "tools_withheld", server: string, tools: Array<string>, } | { "code": "review_outdated", server: string, } | { "code": "sandbox_unavailable", lack: SandboxUnavailableReason, } | { "code": "sandbox_failed", detail: string, } | { "code": "sandbox_path", path: string, fault: SandboxPathError, } | { "code": "sandbox_hides_path", server: string, path: string, } | { "code": "sign_in_needed", name: string, } | { "code": "o_auth_unavailable", detail: string, } | { "code": "client_id_needed", redirect_uri: string, detail: string, } | { "code": "redirect_port_taken", port: number, } | { "code": "sign_in_refused", detail: string, } | { "code": "sign_in_unsafe", detail: string, } | { "code": "sign_in_timed_out", seconds: number, } | { "code": "redirect_mismatch" } | { "code": "keychain_locked", detail: string, } | { "code": "provider_sign_in_needed", provider: string, scopes: Array<string>, } | { "code": "auth_provider_unknown", provider: string, known: Array<string>, } | { "code": "catalog_unknown", name: string, suggestion: string | null, } | { "code": "manifest_newer", name: string, } | { "code": "manifest_invalid", name: string, detail: string, } | { "code": "link_unreadable", detail: string, } | { "code": "install_failed", command: string, exit_code: number | null, output: string, } | { "code": "value_needed", name: string, } | { "code": "address_ending", name: string, ending: string, suggestion: string, } | { "code": "secret_use_not_allowed" } | { "code": "tools_unlisted", detail: string, } | { "code": "setup_gone" } | { "code": "import_nothing_found", program: string, looked_in: Array<string>, } | { "code": "file_changed_meanwhile", path: string, } | { "code": "file_holds_secret", path: string, } | { "code": "file_exists", path: string, } | { "code": "key_not_imported", key: string, } | { "code": "imported_switched_off" } | { "code": "skill_invalid", path: string, detail: string, } | { "code": "skill_exists", name: string, } | { "code": "skill_unknown", name: string, } | { "code": "instructions_cut", path: string, characters: number, } | { "code": "toolset_unknown", name: string, suggestion: string | null, } | { "code": "server_not_left_out", key: string, } | { "code": "memory_full", characters: number, limit: number, } | { "code": "memory_holds_secret" } | { "code": "memory_entry_empty" } | { "code": "memory_entry_unclear", matches: number, } | { "code": "unknown_key", key: string, } | { "code": "tool_not_offered", key: string, tool: string, suggestion: string | null, } | { "code": "limit_without_prices", key: string, } | { "code": "model_limit_reached", used: Amount, limit: Amount, } | { "code": "daily_cost_limit_reached", used: Amount, limit: Amount, } | { "code": "monthly_cost_limit_reached", used: Amount, limit: Amount, } | { "code": "model_unpriced", model: string, } | { "code": "sampling_large", server: string, kib: number, } | { "code": "only_for_people", command: string, } | { "code": "answer_not_offered" } | { "code": "gateway_running", pid: number, } | { "code": "gateway_failed", detail: string, } | { "code": "gateway_stuck", pid: number, seconds: number, } | { "code": "listen_failed", address: string, detail: string, } | { "code": "webhooks_off" } | { "code": "number_out_of_range", key: string, least: number, most: number, } | { "code": "delivery_target_invalid", target: string, } | { "code": "schedule_invalid", text: string, detail: string | null, } | { "code": "interval_not_in_minutes" } | { "code": "schedule_over" } | { "code": "time_zone_unknown", name: string, } | { "code": "job_prompt_empty" } | { "code": "job_unknown", id: string, } | { "code": "job_ambiguous", ids: Array<string>, } | { "code": "job_busy" } | { "code": "too_many_jobs", limit: number, } | { "code": "run_unknown", id: number, } | { "code": "run_taken_over" } | { "code": "run_not_repeatable" } | { "code": "run_timed_out", seconds: number, } | { "code": "attachment_unread", name: string, detail: string, } | { "code": "attachment_scanned", name: string, pages: number, } | { "code": "attachment_cut", name: string, characters: number, } | { "code": "too_many_attachments", limit: number, } | { "code": "model_sees_no_images", model: string, } | { "code": "media_missing" } | { "code": "chat_app_unset", platform: string, variable: string, } | { "code": "chat_app_no_users", platform: string, variable: string, } | { "code": "chat_app_token_refused", platform: string, variable: string, } | { "code": "chat_app_limiting", platform: string, seconds: number, } | { "code": "chat_app_down", platform: string, detail: string, } | { "code": "chat_app_failed", platform: string, detail: string, } | { "code": "chat_not_configured", target: string, } | { "code": "events_off", server: string, } | { "code": "public_url_needed" } | { "code": "callback_failed", url: string, detail: string, } | { "code": "events_missed" } | { "code": "subscription_ended", detail: string, } | { "code": "no_model" } | { "code": "provider_unknown", provider: string, } | { "code": "api_key_missing", provider: string, variable: string, } | { "code": "api_key_refused", detail: string, } | { "code": "model_unknown", model: string, detail: string, } | { "code": "rate_limited", detail: string, } | { "code": "out_of_credit", detail: string, } | { "code": "context_exceeded", detail: string, } | { "code": "message_exceeds_window", window: number, } | { "code": "model_failed", status: number | null, detail: string, } | { "code": "workspace_needed" } | { "code": "call_written_as_text" } | { "code": "call_repeated", tool: string, times: number, } | { "code": "pictures_left_out", limit: number, } | { "code": "picture_refused" } | { "code": "fell_back", provider: string, fallback: string, } | { "code": "stream_cut", detail: string, } | { "code": "model_silent", seconds: number, } | { "code": "reply_empty" } | { "code": "model_takes_no_tools", model: string, } | { "code": "context_small", tokens: number, host: LocalModelHost | null, } | { "code": "chat_unknown", id: string, } | { "code": "chat_ambiguous", candidates: Array<string>, } | { "code": "chat_empty" } | { "code": "slash_usage", usage: string, } | { "code": "nothing_to_compress" } | { "code": "compression_failed", detail: string, } | { "code": "no_goal" } | { "code": "goal_unjudged", detail: string, } | { "code": "no_earlier_chat" } | { "code": "chat_busy" } | { "code": "no_changes" } | { "code": "path_unchanged", path: string, } | { "code": "checkpoint_failed", detail: string, } | { "code": "held_unknown", id: number, } | { "code": "held_outdated", detail: string, } | { "code": "nothing_to_reveal", name: string, } | { "code": "own_key_not_revealed", name: string, } | { "code": "reveal_needs_person" } | { "code": "message_empty" } | { "code": "message_too_large", limit_kib: number, } | { "code": "iteration_limit", limit: number, } | { "code": "database_newer", path: string, } | { "code": "database_damaged", path: string, detail: string, } | { "code": "database_busy", path: string, } | { "code": "database_failed", path: string, detail: string, } | { "code": "open_failed", target: string, detail: string, };

/**
 * Where a missing program comes from.
 */
export type ProgramSource = { product: string, url: string, };

export type Progress = { done: number, total: number | null, message: string, };

/**
 * An entry of `projects` in the config, or a repository that has none yet.
 */
export type Project = { name: string, folder: string, instructions: string,
/**
 * `None` follows the config's default.
 */
model: ModelChoice | null,
/**
 * The shared servers that its new chats have. `None` is all of them.
 */
servers: Array<string> | null,
/**
 * US dollars, as typed. Empty follows `agent.chat_cost_limit`.
 */
chat_cost_limit: string, };

/**
 * The project that a chat is listed under.
 */
export type ProjectRef = { name: string, folder: string, };

export type ProjectServer = {
/**
 * Its name in `.mcp.json`.
 */
name: string, trust: ProjectTrust, };

export type ProjectTrust = "trusted" | "new" | "changed";

/**
 * A server's prompt, as a slash command.
 */
export type PromptCommand = {
/**
 * `/<server>:<prompt>`
 */
command: string, description: string, fields: Array<Field>, };

/**
 * A file that the user writes for the model.
 */
export type ProseFile = { "kind": "instructions" } | { "kind": "skill", name: string, };

/**
 * A provider as a form holds it, saved or not.
 */
export type ProviderDraft = { "kind": "known", id: string, api_key: Secret | null, } | { "kind": "custom", name: string, base_url: string, api_mode: ApiMode, api_key: Secret | null, };

export type ProviderView = {
/**
 * As `model.provider` spells it.
 */
id: string, label: string, preset: boolean,
/**
 * The user has set it up: a preset with a key, or an endpoint of their own.
 */
configured: boolean, needs_key: boolean, has_key: boolean,
/**
 * The variable in `.env` that holds or would hold its key.
 */
key_variable: string | null, base_url: string, api_mode: ApiMode,
/**
 * Model ids that the config names for it.
 */
models: Array<string>, };

export type Question = { "kind": "approval", call_id: CallId, tool: ToolRef, arguments: string, reason: AskReason,
/**
 * `None` for a free tool.
 */
quote: PriceQuote | null,
/**
 * What this particular call would do, if that is the reason for asking.
 */
concern?: Concern, label?: CallLabel,
/**
 * The arguments of the reply's later calls of this tool, which `Answer::ForSimilar` covers.
 */
similar?: Array<string>, } | { "kind": "model_limit", problem: Problem, } | { "kind": "form", call_id: CallId, server: string, message: string, fields: Array<Field>, } | { "kind": "link", call_id: CallId, server: string, message: string, url: string, host: string, } | { "kind": "setup", call_id: CallId, setup: SetupId, title: string, } | { "kind": "password", call_id: CallId, command: string, } | { "kind": "clarify", call_id: CallId, question: string, choices: Array<string>, };

export type QueuedMessage = { id: number,
/**
 * Its text, or else the names of its files.
 */
text: string,
/**
 * It goes in at the turn's next step, and can no longer be taken back.
 */
steers: boolean, };

/**
 * Its texts are its publisher's, each cut to one short line.
 */
export type RegistryEntry = {
/**
 * Such as `com.example/weather`.
 */
name: string, title: string, description: string,
/**
 * The domain or the GitHub account whose owner has published it.
 */
publisher: string, version: string, is_deprecated: boolean,
/**
 * The server that was added from it.
 */
installed_as: string | null, };

export type RegistrySearch = {
/**
 * False until the registry has been fetched once.
 */
has_copy: boolean,
/**
 * The best matches.
 */
entries: Array<RegistryEntry>, matches: number, };

/**
 * A server for which the registry no longer lists the installed version as the latest.
 */
export type RegistryUpdate = { server: string, name: string,
/**
 * `None` if the installed version has been deleted, which is often done to malware.
 */
version: string | null, };

export type ReloadReport = { added: Array<string>, removed: Array<string>, reconnected: Array<string>, };

/**
 * The installed version that a card would replace, and the lines of the plan that differ.
 */
export type Replaced = { version: string, removed: Array<string>, added: Array<string>, };

/**
 * What one request to a model brought back, whole or in part.
 */
export type Reply = { blocks: Array<Block>, ending: Ending, usage: Usage,
/**
 * `None` when the turn failed before it had a model.
 */
model: ModelChoice | null, };

export type Resource = { uri: string, name: string, description: string, mime_type: string,
/**
 * Whether `uri` has `{placeholders}` that the user fills in.
 */
is_template: boolean, };

export type ReviewLine = { kind: ReviewLineKind,
/**
 * Its text, in pieces. Every second piece is the part that differs from the other version.
 */
pieces: Array<string>, };

export type ReviewLineKind = "same" | "removed" | "added" | "gap";

export type Risk = "destructive" | "privileged" | "opaque";

export type Role = "user" | "assistant" | "tool" | "note";

/**
 * What a rollback has done.
 */
export type Rollback = { id: CheckpointId,
/**
 * Whether it undid an earlier rollback.
 */
is_undo: boolean,
/**
 * Files that need the user's attention come first.
 */
files: Array<RolledBackFile>, };

export type RollbackOutcome = { "kind": "restored" } | { "kind": "removed" } | { "kind": "merged" } | { "kind": "partly_restored" } | { "kind": "edited_since" } | { "kind": "uncertain" } | { "kind": "not_recorded" } | { "kind": "not_empty" } | { "kind": "failed", detail: string, };

export type RolledBackFile = { name: string, outcome: RollbackOutcome, };

export type RouteView = { name: string, url: string, deliver: string,
/**
 * Why it takes no deliveries.
 */
problem: Problem | null, runs_today: number, daily_cap: number, };

/**
 * A remembered approval. No rule lifts a spend limit.
 */
export type Rule = { "kind": "always", tool: ToolRef, } | { "kind": "for_chat", tool: ToolRef, chat: ChatRef | null, } | { "kind": "yolo", chat: ChatRef | null, } | { "kind": "command", pattern: string, } | { "kind": "learned", command: string, } | { "kind": "scope", reason: AskReason, scope: string, chat: ChatRef, };

export type Run = { id: number, origin: RunOrigin,
/**
 * The id of the delivery or the event.
 */
key: string | null, title: string, deliver: string, state: RunState,
/**
 * Its chat, unless it has none or that was deleted.
 */
session: SessionId | null,
/**
 * Its last reply, which is kept only in that chat. A list of runs has just the start.
 */
reply: string,
/**
 * How many calls were denied because they needed approval.
 */
denied_calls: number,
/**
 * How many calls failed, or have no known result.
 */
failed_calls: number,
/**
 * The servers that it should have had, and went without.
 */
servers_down: Array<string>,
/**
 * How often an outage or the gateway's end has interrupted it.
 */
interruptions: number,
/**
 * Why its result has not reached the target.
 */
undelivered: Problem | null,
/**
 * Its result is in the outbox, and the gateway keeps trying.
 */
is_sending: boolean, is_unread: boolean,
/**
 * It failed and can go on, or its result was refused and can be sent again.
 */
can_run_again: boolean, queued_at: number, started_at: number | null, ended_at: number | null, };

/**
 * What starts a run. Stored as JSON.
 */
export type RunOrigin = { "kind": "job", id: string, } | { "kind": "route", name: string, } | { "kind": "subscription", id: string, };

/**
 * What a run may use, where that differs from the config. It is stored with a job.
 */
export type RunRules = {
/**
 * `None` is every server that is switched on.
 */
servers: Array<string> | null,
/**
 * These add to `command_allowlist`.
 */
allowed_commands: Array<string>,
/**
 * In place of each server's `spend_limit`. Zero allows no paid call.
 */
spend_limit: Amount | null,
/**
 * In place of `agent.chat_cost_limit`, in US dollars.
 */
cost_limit: Amount | null, };

/**
 * Stored as JSON.
 */
export type RunState = { "kind": "queued" } | { "kind": "running" } | { "kind": "waiting", problem: Problem, until: number, } | { "kind": "done" } | { "kind": "done_with_problems" } | { "kind": "failed", problem: Problem, } | { "kind": "cut_short" } | { "kind": "capped", limit: number, };

export type RunningCall = { call_id: CallId, started_at: number, progress: Progress | null, samples: Array<SamplingRecord>, view?: CallView,
/**
 * Set if a script made the call.
 */
inner?: InnerCall, };

export type Runtime = "node" | "uv";

/**
 * One use of the model by a server.
 */
export type SamplingRecord = { model: string,
/**
 * The server's last message.
 */
prompt: string,
/**
 * Empty while the model is still at work.
 */
reply: string, usage: Usage, };

/**
 * The `sandbox` block, with its placeholders unresolved.
 */
export type SandboxDraft = { read: Array<string>, write: Array<string>, network: boolean, };

/**
 * Why a sandbox cannot be given a path.
 */
export type SandboxPathError = "relative" | "missing" | "protected" | "redirected";

/**
 * Why a sandbox cannot be enforced.
 */
export type SandboxUnavailableReason = "system" | "bubblewrap" | "remote";

/**
 * A message that is on disk.
 */
export type SavedMessage = { id: MessageId,
/**
 * Milliseconds since the Unix epoch.
 */
created_at: number, message: Message, };

export type Schedule = { "kind": "once", at: number, } | { "kind": "interval", minutes: number, } | { "kind": "cron", expression: string, };

export type SearchHit = { session: SessionId, title: string, message: MessageId, role: Role,
/**
 * Milliseconds since the Unix epoch.
 */
created_at: number,
/**
 * One line of plain text around the match, with `…` where it is cut.
 */
snippet: Array<SnippetPart>, };

/**
 * Newer hits come in earlier pages, and a page has its best first.
 */
export type SearchPage = { hits: Array<SearchHit>,
/**
 * Asks for the next page. Following it reaches every match, however old.
 */
next: string | null, };

/**
 * A value that can come in from a face but never go out: it has no `Serialize` and no `Display`.
 */
export type Secret = string;

export type SecretUse = {
/**
 * The variable, or `hermes auth <provider>` for a provider's token.
 */
name: string,
/**
 * The key of the entry that names it, such as `url` or `headers.Authorization`.
 */
key: string,
/**
 * The host that would be sent it, or the program that would be given it.
 */
receiver: string, };

/**
 * The result of sending text, which may have been a message or a slash command.
 */
export type SendResult = { "kind": "started", session: SessionId, } | { "kind": "queued" } | { "kind": "reloaded", report: ReloadReport, } | { "kind": "new_chat", clear: boolean, } | { "kind": "undone", exchanges: number, text: string, files: Array<string>, } | { "kind": "diff", diff: TurnDiff, } | { "kind": "rolled_back", rollback: Rollback, } | { "kind": "title", title: string, } | { "kind": "history", lines: Array<HistoryLine>, } | { "kind": "branched", session: SessionId, } | { "kind": "goal", goal: Goal | null, } | { "kind": "background", chat: SessionId, session: SessionId, } | { "kind": "tools", toolsets: Array<ToolsetView>, servers: Array<ServerView>, } | { "kind": "verbose", level: Verbosity, } | { "kind": "model", options: ChatOptions, changed: boolean, } | { "kind": "help" } | { "kind": "budget", budget: ChatBudget, } | { "kind": "yolo", on: boolean, } | { "kind": "mode", options: ChatOptions, } | { "kind": "revealed", names: Array<string>, } | { "kind": "held", changes: Array<HeldChange>, } | { "kind": "needs_arguments", prompt: PromptCommand, };

export type ServerAccess = { "kind": "local", program: string, sandbox: SandboxDraft | null, } | { "kind": "remote", host: string, tls: TlsCheck, signs_in: boolean, };

/**
 * The result of connecting once to try an entry.
 */
export type ServerCheck = { name: string,
/**
 * The server's own name and version.
 */
implementation: string, protocol_version: string, duration_ms: number, tools: Array<ToolView>, warnings: Array<Problem>, };

/**
 * A server entry as a form holds it: placeholders unresolved, secrets masked.
 * On save, a value that still equals its masked form is left as it is in the file.
 */
export type ServerDraft = { name: string,
/**
 * Empty for an HTTP server.
 */
command: string, args: Array<string>, env: Array<DraftPair>, cwd: string,
/**
 * Empty for a stdio server.
 */
url: string, headers: Array<DraftPair>,
/**
 * Seconds; `None` is the default.
 */
timeout: number | null, connect_timeout: number | null, lazy: boolean,
/**
 * Seconds; `None` is never.
 */
idle_timeout_seconds: number | null, max_lifetime_seconds: number | null, trust: Trust, supports_parallel_tool_calls: boolean,
/**
 * `auth: oauth`
 */
oauth: boolean,
/**
 * `roots`: the server is told the chat's working folder.
 */
roots: boolean,
/**
 * `sampling.enabled: false`
 */
no_sampling: boolean,
/**
 * `tools.ask_writes`: every tool that is not marked read-only asks first.
 */
ask_writes: boolean,
/**
 * `None` leaves it to `trust`.
 */
pin_tools: boolean | null, sandbox: SandboxDraft | null, };

/**
 * Servers as the user gave them.
 */
export type ServerInput = { "kind": "form", draft: ServerDraft, } | { "kind": "text", text: string, name: string,
/**
 * Gives each entry `tools.ask_writes: true`, unless it says otherwise.
 */
ask_writes: boolean, };

/**
 * The MCP tab.
 */
export type ServerList = { servers: Array<ServerView>,
/**
 * Servers whose entry differs from what runs, while automatic reload is off.
 */
waiting_for_reload: Array<string>, };

export type ServerStatus = { "state": "disabled" } | { "state": "idle" } | { "state": "connecting" } | { "state": "overdue", problem: Problem, } | { "state": "needs_authorization" } | { "state": "connected" } | { "state": "asleep", cause: SleepCause, } | { "state": "reconnecting", attempt: number, of: number, at: number, problem: Problem, } | { "state": "stopping" } | { "state": "failed", problem: Problem, };

export type ServerToolCost = { name: string, tools: number,
/**
 * The tokens of its whole tool list.
 */
tokens: number, };

export type ServerView = { name: string,
/**
 * The folder whose chats alone get it.
 */
project: string | null,
/**
 * Whether the config enables it. `status` says whether it really runs.
 */
enabled: boolean,
/**
 * `None` when the entry cannot be read.
 */
transport: Transport | null,
/**
 * The command line or the URL as written, with secrets masked.
 */
target: string, trust: Trust,
/**
 * `None` when the entry cannot be read.
 */
trust_summary: TrustSummary | null, status: ServerStatus,
/**
 * Set while a running turn keeps the old connection alive.
 */
after_turn: PendingChange | null,
/**
 * False for a server that has left the config and has not stopped yet.
 */
in_config: boolean, sign_in: SignIn, has_resources: boolean, tools: Array<ToolView>, warnings: Array<Problem>, };

export type ServiceState = { "kind": "starting" } | { "kind": "up", detail: string, } | { "kind": "failed", problem: Problem, };

export type Session = { id: SessionId,
/**
 * Always equal to `id`. Exported chats have this field.
 */
conversation_id: SessionId, budget_id: BudgetId, title: string, options: ChatOptions,
/**
 * Milliseconds since the Unix epoch.
 */
created_at: number, updated_at: number,
/**
 * The sum over all its replies.
 */
usage: Usage, pinned: boolean, goal: Goal | null, };

/**
 * One transcript, such as `20250225_143052_a1b2c3`.
 */
export type SessionId = string;

export type SettingsView = { version: string, profile: string | null, config_path: string, database_path: string,
/**
 * Why the file on disk is not the config in force.
 */
config_problem: Problem | null, config_warnings: Array<Problem>,
/**
 * `None` until a model is set up.
 */
default_model: ModelChoice | null,
/**
 * The presets, then the user's own endpoints.
 */
providers: Array<ProviderView>, preferences: Preferences, model_prices: Array<ModelPrice>, };

/**
 * A card waits in the engine until it is closed, so a reloaded page finds it again.
 */
export type SetupCard = { id: SetupId,
/**
 * The chat whose agent asked for it.
 */
chat: SessionId | null, offer: SetupOffer, fields: Array<SetupField>,
/**
 * Saved secrets that a link's entry would be given. Connecting needs the user's approval of
 * them.
 */
secret_uses: Array<SecretUse>,
/**
 * `None` when the entry cannot be read.
 */
trust: TrustOptions | null,
/**
 * The caution level of the last attempt.
 */
caution: CautionLevel,
/**
 * Whether the server would get a sandbox. `None` if the card offers no such choice.
 */
is_confined: boolean | null, step: SetupStep,
/**
 * The last lines that the install commands printed.
 */
log: Array<string>,
/**
 * Where the token of this card's sign-in went, once the server is saved.
 */
token_kept_in: TokenStorage | null, };

export type SetupField = {
/**
 * What `--set` calls it. For a catalog entry, that is its variable in `.env`.
 */
name: string, prompt: string,
/**
 * Where to find the value.
 */
help: string, required: boolean, secret: boolean,
/**
 * What a plain field starts with. Always empty for a secret.
 */
value: string,
/**
 * A secret was saved or typed before, and stays if the field is left empty.
 */
has_secret: boolean, kind: SetupValueKind, takes_several: boolean, };

/**
 * A setup card that is open.
 */
export type SetupId = number;

export type SetupInput = {
/**
 * By field name. A field that is left out keeps its `value`.
 */
values: { [key in string]: Secret },
/**
 * The user has said yes to the card's `secret_uses`.
 */
allow_secret_uses: boolean, caution: CautionLevel, };

export type SetupOffer = {
/**
 * The name that the server is saved under.
 */
name: string, title: string, description: string, origin: SetupOrigin, plan: SetupPlan,
/**
 * Text to read once it is added. An entry with fields may need it sooner.
 */
post_install: string,
/**
 * Programs that must be installed first.
 */
required_apps: Array<string>, examples: Array<string>, replaces: Replaced | null, };

export type SetupOrigin = { "kind": "catalog", source: string, } | { "kind": "link", asked_name: string, } | { "kind": "registry", publisher: string, version: string, source: string, is_deprecated: boolean, } | { "kind": "bundle", author: string, version: string, } | { "kind": "project", file: string, };

/**
 * All that will run or be contacted. Invisible characters and padding are spelled out, so a face
 * shows each string whole, and never cuts one.
 */
export type SetupPlan = {
/**
 * Command lines that run once, before the server first starts.
 */
install: Array<string>,
/**
 * The server's command line. Empty for a remote server.
 */
command: string,
/**
 * Empty for a local server.
 */
url: string,
/**
 * `NAME=value`
 */
env: Array<string>,
/**
 * `Name: value`
 */
headers: Array<string>,
/**
 * Every other key of the entry, as `key: value`.
 */
settings: Array<string>, };

export type SetupRequest = { "kind": "catalog", name: string, } | { "kind": "account", name: string, account: string, } | { "kind": "link", url: string, } | { "kind": "registry", name: string, } | { "kind": "bundle", path: string, } | { "kind": "project", folder: string, name: string, };

/**
 * Nothing is saved before `ToolsUnavailable` or `Done`.
 */
export type SetupStep = { "kind": "form", problem: Problem | null,
/**
 * Whether the server was unreachable, as opposed to refusing the values.
 */
can_save_anyway: boolean, } | { "kind": "installing", index: number, } | { "kind": "connecting" } | { "kind": "sign_in", link: SignInLink, } | { "kind": "tools", tools: Array<ToolView>, } | { "kind": "tools_unavailable", problem: Problem, } | { "kind": "done", tools: number | null, };

export type SetupValueKind = { "type": "text" } | { "type": "flag" } | { "type": "choice", options: Array<string>, } | { "type": "number", minimum: number | null, maximum: number | null, } | { "type": "file" } | { "type": "folder" };

export type Share<T> = { of: T, amount: Amount, calls: number, };

export type SignIn = { "state": "not_used" } | { "state": "needed" } | { "state": "done", kept_in: TokenStorage, };

/**
 * A sign-in that waits for the user. Nothing opens `url` unasked.
 */
export type SignInLink = { url: string,
/**
 * The loopback port that the browser is sent back to.
 */
callback_port: number,
/**
 * This program runs over SSH, so the port must be forwarded or the redirect pasted.
 */
over_ssh: boolean, };

export type Skill = { name: string, description: string,
/**
 * The folders between `skills/` and the skill's own. Often empty.
 */
category: string,
/**
 * Its `SKILL.md`.
 */
path: string, enabled: boolean,
/**
 * False when its `platforms` leave this one out. The model is then not told of it.
 */
runs_here: boolean,
/**
 * It lies in Hermes' own folder, so it can be deleted here.
 */
is_own: boolean, };

export type SkillInput = { "kind": "folder", path: string, } | { "kind": "written", name: string, description: string, body: string, };

/**
 * The Skills tab.
 */
export type SkillList = {
/**
 * Sorted by category, then name.
 */
skills: Array<Skill>,
/**
 * Where new skills go.
 */
folder: string,
/**
 * The files of the home folder that every system prompt takes in, such as `SOUL.md`.
 */
instructions: Array<string>,
/**
 * Skills that could not be read.
 */
problems: Array<Problem>, };

export type SlashCommand = "new" | "clear" | "undo" | "diff" | "rollback" | "title" | "history" | "compress" | "branch" | "goal" | "background" | "steer" | "tools" | "verbose" | "model" | "mode" | "yolo" | "reveal" | "held" | "budget" | "reload-mcp" | "help";

/**
 * One row of the table. The window translates `argument` and `description` itself.
 */
export type SlashInfo = { command: SlashCommand,
/**
 * The name, with its slash.
 */
name: string,
/**
 * Empty if it takes no argument, and in brackets if the argument is optional.
 */
argument: string,
/**
 * Words that the argument can be completed to.
 */
choices: Array<string>, description: string, };

export type SleepCause = "lazy" | "idle" | "lifetime";

export type SnippetPart = { text: string, is_match: boolean, };

/**
 * Where the content of a result came from.
 */
export type Source = "private" | "web" | "user" | "chat";

export type Spender = { "kind": "chat", id: SessionId, title: string, } | { "kind": "deleted" } | { "kind": "by_hand" };

export type Spending = { unit: Unit, total: Amount, calls: number,
/**
 * Every day of the report, in order. The other three are sorted by amount, largest first.
 */
by_day: Array<Share<string>>, by_server: Array<Share<string>>, by_tool: Array<Share<ToolRef>>, by_chat: Array<Share<Spender>>, };

/**
 * An attachment that waits in the composer.
 */
export type StagedAttachment = { id: AttachmentId, name: string,
/**
 * A small `data:` address, for a picture.
 */
thumbnail: string | null,
/**
 * An estimate of what its text adds to each request.
 */
tokens: number, warnings: Array<Problem>, };

export type SubscriptionView = { id: string, server: string, event: string,
/**
 * JSON.
 */
arguments: string, instructions: string, deliver: string, is_polled: boolean,
/**
 * False while it waits for the gateway.
 */
is_active: boolean, problem: Problem | null, runs_today: number, daily_cap: number, };

/**
 * One sub-agent. It has its own `session` once it has started.
 */
export type Subtask = { goal: string, session: SessionId | null, state: SubtaskState, };

export type SubtaskState = "waiting" | "running" | "done" | "failed" | "stopped";

/**
 * An "Add …" pill above the composer.
 */
export type Suggestion = { name: string, title: string, };

export type TextFormat = "email" | "uri" | "date" | "date_time";

export type Theme = "light" | "dark";

export type TlsCheck = "checked" | "own_authority" | "unchecked" | "unencrypted" | "loopback" | "unknown";

export type TodoItem = { id: string, content: string, status: TodoStatus, };

export type TodoStatus = "pending" | "in_progress" | "completed" | "cancelled";

export type TokenStorage = { "place": "keychain" } | { "place": "file", path: string, };

export type ToolCall = { id: CallId,
/**
 * The name that the model used, or that it gave to `tool_call`.
 */
name: string,
/**
 * JSON text as the model wrote it. It stays text so that no number loses a digit.
 */
arguments: string,
/**
 * The tool behind the name, if there was one.
 */
tool: ToolRef | null, opaque: Opaque | null,
/**
 * If the model made this call through `tool_call`, the original wrapper call. The model is
 * sent the wrapper, and everything else sees the unwrapped call.
 */
as_written?: CallText, label?: CallLabel, };

export type ToolChange = {
/**
 * Identifies this exact change. Accepting takes the id and not the tool's name, so a later
 * change is not accepted unseen.
 */
id: string,
/**
 * Here and in the lines, invisible characters are spelled out.
 */
tool: string, is_new: boolean,
/**
 * Empty when only a masked secret differs.
 */
parts: Array<PartChange>, };

/**
 * What tools add to each request of a chat, in estimated tokens.
 */
export type ToolCost = { tokens: number,
/**
 * What it would be with no tool search. `None` while the model gets every tool.
 */
tokens_without_search: number | null, built_in_tools: number, built_in_tokens: number,
/**
 * Every server that is enabled.
 */
servers: Array<ServerToolCost>, };

export type ToolDetail = {
/**
 * Indented JSON.
 */
input_schema: string, fields: Array<Field>, };

export type ToolInput = { "kind": "form", values: { [key in string]: FieldValue }, } | { "kind": "json", text: string, };

export type ToolOutcome = "done" | "failed" | "denied" | "stopped" | "unknown";

export type ToolPart = "title" | "description" | "input_schema" | "output_schema" | "annotations" | "app";

/**
 * A tool as its server names it.
 */
export type ToolRef = { server: string, name: string, };

export type ToolResult = { call_id: CallId, outcome: ToolOutcome,
/**
 * What the model is told.
 */
text: string,
/**
 * `None` when the call was never sent.
 */
duration_ms: number | null,
/**
 * `text` names each by its path. Those in `ModelRequest::pictures` are sent as pixels too.
 */
media: Array<Media>,
/**
 * The requests that the server made to the model during the call.
 */
samples: Array<SamplingRecord>,
/**
 * What was booked for it.
 */
charge: Charge | null, view?: CallView, source?: Source,
/**
 * Set if a script made the call. No model is sent such a result, and a long one is shortened.
 */
inner?: InnerCall, };

export type ToolReview = { changes: Array<ToolChange>,
/**
 * Why the pins could not be read. Every tool then counts as new.
 */
problem: Problem | null, };

export type ToolView = {
/**
 * The server's own name for it, which filters use.
 */
name: string,
/**
 * The name that the model sees.
 */
model_name: string, description: string, enabled: boolean,
/**
 * Whether each call asks for approval first.
 */
asks: boolean,
/**
 * It differs from its pin, so it is neither offered nor called until that is accepted.
 */
withheld: boolean, read_only: boolean,
/**
 * Its server says `destructiveHint: true`.
 */
destructive: boolean,
/**
 * One of the four tools that Hermes adds to reach the server's resources and prompts.
 */
utility: boolean,
/**
 * An estimate of what it adds to each request.
 */
tokens: number, };

/**
 * A row of `hermes tools` and of the Tools tab.
 */
export type ToolsetView = { name: string,
/**
 * In English. The window shows its own translation, which it finds by `name`.
 */
description: string, enabled: boolean,
/**
 * `terminal.backend`, for the toolsets that work there.
 */
backend: string | null, tools: Array<BuiltInView>, };

/**
 * One JSON-RPC message, with secrets masked.
 */
export type TrafficEntry = {
/**
 * Counts the server's messages from 1.
 */
number: number,
/**
 * Milliseconds since the Unix epoch.
 */
at: number, direction: Direction,
/**
 * The method and the id, such as `tools/call #4` or `result #4`.
 */
summary: string,
/**
 * A long message is cut, and then ends in `…`.
 */
json: string, };

export type Transport = "stdio" | "http" | "sse";

export type Trust = "full" | "untrusted";

/**
 * What a setup card's server would be given under each [`CautionLevel`].
 */
export type TrustOptions = { usual: TrustSummary, pinned: TrustSummary, cautious: TrustSummary, };

/**
 * What an entry has access to. Each string is as written, with invisible characters spelled out.
 */
export type TrustSummary = { reach: ServerAccess,
/**
 * The names of a program's variables, or of the headers sent to an address.
 */
names: Array<string>,
/**
 * The variables of `.env` or the environment whose values the entry hands over.
 */
saved_values: Array<string>,
/**
 * The provider whose token it is given.
 */
provider: string | null,
/**
 * It learns the path of the chat's working folder.
 */
knows_folder: boolean, may_use_model: boolean, trust: Trust,
/**
 * `approvals.mode: off`, under which no call asks, whatever the entry says.
 */
is_waived: boolean, asks_before_writes: boolean,
/**
 * The entry has no `trust` key, so a tool that its server marks as destructive asks.
 */
asks_before_destructive: boolean,
/**
 * The tools that run without approval even so.
 */
always_allowed: Array<string>, is_pinned: boolean,
/**
 * Untrusted, pinned and without sampling.
 */
is_cautious: boolean, };

/**
 * The summary that is shown after a turn which changed files.
 */
export type TurnChanges = { id: CheckpointId, files: number, added: number, removed: number, };

/**
 * What `/diff` and the review panel show.
 */
export type TurnDiff = {
/**
 * The turns that it covers, newest first.
 */
turns: Array<CheckpointId>, files: Array<ChangedFile>, };

export type TurnPhase = { "kind": "starting" } | { "kind": "waiting", since: number, } | { "kind": "replying" } | { "kind": "writing_call" } | { "kind": "calling_tools" } | { "kind": "compressing" } | { "kind": "judging_goal" } | { "kind": "retrying", attempt: number, of: number, at: number, problem: Problem, };

/**
 * `cost_unit`. A final "s" is dropped for exactly 1.
 */
export type Unit = string;

/**
 * A newer version of Hermes.
 */
export type UpdateOffer = { version: string,
/**
 * Plain text from the release's server. It may be empty.
 */
notes: string, };

export type Usage = {
/**
 * The whole prompt, cached tokens included.
 */
input_tokens: number,
/**
 * The whole reply, reasoning included.
 */
output_tokens: number, cache_read_tokens: number, cache_write_tokens: number, reasoning_tokens: number,
/**
 * US dollars, as the provider reported them or as the prices give them.
 */
cost: Amount | null, };

/**
 * How much of tool runs is shown. Questions and failures always are.
 */
export type Verbosity = "off" | "normal" | "full";

/**
 * A message of the user's that has been sent more than once.
 */
export type Versions = {
/**
 * The one that is shown.
 */
message: MessageId,
/**
 * Oldest first, and `message` among them.
 */
all: Array<MessageId>, };

/**
 * What the window remembers from one start to the next.
 */
export type WindowState = { open_chat: SessionId | null, sidebar_width: number | null, is_sidebar_hidden: boolean, };
