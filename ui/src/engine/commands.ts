// Generated from src-tauri/src/commands/table.rs by `npm run bindings`.

// A command that fails rejects with a `Problem`.

import { type Channel, invoke } from "@tauri-apps/api/core";

import type { Answer, AppPage, AppRequest, AskId, AttachmentId, Automations, BlankChat, BudgetDraft, BudgetReport, CatalogView, CautionLevel, ChatBudget, ChatFilter, ChatOptions, ChatSummary, ChatTarget, ChatView, CheckpointId, Completable, DenyRules, EditPreview, Event, ExportFormat, FailedServer, FieldValue, FolderView, HeldChange, ImportPlan, ImportSource, InboxSummary, InspectorView, JobDraft, Language, ListedModel, LocalServer, LogLine, MediaId, MemoryChange, MemoryTarget, MemoryView, Mention, MessageId, MessagePage, ModelCheck, ModelChoice, ModelPriceDraft, OfferedModel, Permission, Preference, Problem, Progress, Project, PromptCommand, ProseFile, ProviderDraft, RegistrySearch, RegistryUpdate, ReloadReport, Resource, Rollback, Rule, Run, Runtime, SearchPage, Secret, SendResult, ServerCheck, ServerDraft, ServerInput, ServerList, SessionId, SettingsView, SetupCard, SetupId, SetupInput, SetupRequest, SignInLink, SkillInput, SkillList, SlashInfo, StagedAttachment, Suggestion, Theme, TokenStorage, ToolCost, ToolDetail, ToolInput, ToolRef, ToolResult, ToolReview, ToolsetView, TrafficEntry, TurnDiff, UpdateOffer, Versions, WindowState } from "./protocol";

export const app = {
  /** Says that the first screen is drawn, which lets the servers start. */
  drawn: (): Promise<void> => invoke("app_drawn", {}),
  /** `channel` gets the ids of the menu items that the page handles. A later call replaces it. */
  attachMenu: (language: Language, theme: Theme | null, channel: Channel<string>): Promise<void> => invoke("app_attach_menu", {language, theme, channel}),
  /** For a shortcut that reached the page and not the menu, as each does on Windows. */
  runMenuItem: (item: string): Promise<void> => invoke("app_run_menu_item", {item}),
  /** Opens an http, https or mailto address in the system's own program. */
  openLink: (url: string): Promise<void> => invoke("app_open_link", {url}),
  /** Opens the text editor, whatever the file's type. */
  openInEditor: (path: string): Promise<void> => invoke("app_open_in_editor", {path}),
  /** Opens a path that a message names, from `folder`. It never starts the file. */
  openMentioned: (path: string, folder: string): Promise<void> => invoke("app_open_mentioned", {path, folder}),
  /** Answers the question that the menu's channel has asked with `quit`. */
  confirmQuit: (quits: boolean): Promise<void> => invoke("app_confirm_quit", {quits}),
  windowState: (): Promise<WindowState> => invoke("app_window_state", {}),
  setWindowState: (state: WindowState): Promise<void> => invoke("app_set_window_state", {state}),
  showFolder: (path: string): Promise<void> => invoke("app_show_folder", {path}),
  pickFolder: (): Promise<string | null> => invoke("app_pick_folder", {}),
  pickFiles: (): Promise<Array<string>> => invoke("app_pick_files", {}),
  /** Shows a system notification. Neither string is read as markup. */
  notify: (title: string, body: string): Promise<void> => invoke("app_notify", {title, body}),
  /** Writes "Could not `action`: `code`" to the log, if `native.rs` lists that action. */
  logFailure: (action: string, code: string): Promise<void> => invoke("app_log_failure", {action, code}),
  /** Sends the engine's events to `channel`. A later call replaces it. */
  subscribe: (channel: Channel<Event>): Promise<void> => invoke("app_subscribe", {channel}),
  openConfig: (): Promise<void> => invoke("app_open_config", {}),
};

export const apps = {
  /** The address of a frame that shows `page`, with the outside domains that it names. */
  address: (page: AppPage): Promise<string> => invoke("apps_address", {page}),
  /** The call that app `number` has under way in this chat, and its questions. */
  view: (session: SessionId, number: number): Promise<InspectorView> => invoke("apps_view", {session, number}),
  /** Passes an app's request through the gate. One app makes one at a time. */
  request: (session: SessionId, number: number, server: string, request: AppRequest): Promise<ToolResult> => invoke("apps_request", {session, number, server, request}),
};

export const attachments = {
  /** What will be sent with a chat's next message. No session means the blank chat. */
  list: (session: SessionId | null = null): Promise<Array<StagedAttachment>> => invoke("attachments_list", {session}),
  /** Takes paths or `file://` addresses. The same file is never attached twice. A bundle opens its setup card instead. */
  addFiles: (session: SessionId | null, paths: Array<string>): Promise<void> => invoke("attachments_add_files", {session, paths}),
  addBytes: (session: SessionId | null, name: string, base64: string): Promise<void> => invoke("attachments_add_bytes", {session, name, base64}),
  addResource: (session: SessionId | null, server: string, uri: string, folder: string): Promise<void> => invoke("attachments_add_resource", {session, server, uri, folder}),
  remove: (session: SessionId | null, id: AttachmentId): Promise<void> => invoke("attachments_remove", {session, id}),
};

export const automations = {
  /** Stale on `automations_changed` and `settings_changed`. */
  get: (runs: number): Promise<Automations> => invoke("automations_get", {runs}),
  /** The next few times at which a schedule is due. */
  preview: (schedule: string): Promise<Array<number>> => invoke("automations_preview", {schedule}),
  /** With no `id`, the job is new. */
  saveJob: (id: string | null, draft: JobDraft): Promise<void> => invoke("automations_save_job", {id, draft}),
  setPaused: (id: string, paused: boolean): Promise<void> => invoke("automations_set_paused", {id, paused}),
  runJob: (id: string): Promise<void> => invoke("automations_run_job", {id}),
  runAgain: (run: number): Promise<void> => invoke("automations_run_again", {run}),
  clearDrops: (): Promise<void> => invoke("automations_clear_drops", {}),
  removeJob: (id: string): Promise<void> => invoke("automations_remove_job", {id}),
  endSubscription: (id: string): Promise<void> => invoke("automations_end_subscription", {id}),
};

export const budgets = {
  /** Stale on `spending_changed` and `settings_changed`. No session means the blank chat. */
  ofChat: (session: SessionId | null = null): Promise<ChatBudget> => invoke("budgets_of_chat", {session}),
  reset: (session: SessionId): Promise<void> => invoke("budgets_reset", {session}),
  /** Covers the last `days` local days, today included, and at most 366. */
  report: (days: number): Promise<BudgetReport> => invoke("budgets_report", {days}),
  /** Asks where to save those days' bookings. Returns the path, or `null` if cancelled. */
  exportCsv: (days: number): Promise<string | null> => invoke("budgets_export_csv", {days}),
  /** Holds only the tools that have a price. It works for a malformed entry too. */
  draft: (name: string): Promise<BudgetDraft> => invoke("budgets_draft", {name}),
  /** Fails with `invalid_value`, whose key is `tool_costs.TOOL`, `spend_limit` and so on. */
  save: (name: string, draft: BudgetDraft): Promise<void> => invoke("budgets_save", {name, draft}),
  setModelPrice: (draft: ModelPriceDraft): Promise<void> => invoke("budgets_set_model_price", {draft}),
};

export const catalog = {
  /** Stale on `servers_changed`. */
  list: (): Promise<CatalogView> => invoke("catalog_list", {}),
  /** At most three servers that fit a draft message, and none that is installed or dismissed. */
  suggest: (draft: string): Promise<Array<Suggestion>> => invoke("catalog_suggest", {draft}),
  /** Never suggests this server again. */
  dismiss: (name: string): Promise<void> => invoke("catalog_dismiss", {name}),
};

export const chat = {
  /** The pinned chats, and then the others, each newest first. */
  list: (filter: ChatFilter, limit: number): Promise<Array<ChatSummary>> => invoke("chat_list", {filter, limit}),
  /** The chats' working folders, the most recently used first. */
  folders: (): Promise<Array<string>> => invoke("chat_folders", {}),
  /** Any text is a valid query. `cursor` is the `next` of an earlier page. */
  search: (query: string, cursor: string | null = null): Promise<SearchPage> => invoke("chat_search", {query, cursor}),
  commands: (): Promise<Array<SlashInfo>> => invoke("chat_commands", {}),
  blank: (folder: string | null = null): Promise<BlankChat> => invoke("chat_blank", {folder}),
  open: (session: SessionId): Promise<ChatView> => invoke("chat_open", {session}),
  /** The page of messages that ends before `before`. */
  earlier: (session: SessionId, before: MessageId): Promise<MessagePage> => invoke("chat_earlier", {session, before}),
  /** As many messages before `before` as it takes to include `target`. */
  backTo: (session: SessionId, before: MessageId, target: MessageId): Promise<MessagePage> => invoke("chat_back_to", {session, before, target}),
  send: (target: ChatTarget, text: string): Promise<SendResult> => invoke("chat_send", {target, text}),
  /** The prompts of the servers that a chat in `folder` uses, and its skills. */
  prompts: (folder: string): Promise<Array<PromptCommand>> => invoke("chat_prompts", {folder}),
  mentions: (folder: string, typed: string): Promise<Array<Mention>> => invoke("chat_mentions", {folder, typed}),
  /** What a server suggests for `field`. `values` are the form's, that field's among them. */
  complete: (form: Completable, field: string, values: { [key in string]: string }, folder: string | null = null): Promise<Array<string>> => invoke("chat_complete", {form, field, values, folder}),
  sendPrompt: (target: ChatTarget, command: string, values: { [key in string]: FieldValue }): Promise<SendResult> => invoke("chat_send_prompt", {target, command, values}),
  /** Keeps the exchange that holds `message`, and all later ones, as a version. Then it sends that exchange's message again, or `text` in its place. A `model` becomes the chat's. */
  resend: (session: SessionId, message: MessageId, text: string | null = null, model: ModelChoice | null = null): Promise<void> => invoke("chat_resend", {session, message, text, model}),
  /** Runs a turn with no new message, after a failure or the iteration limit. */
  resume: (session: SessionId): Promise<void> => invoke("chat_resume", {session}),
  stop: (session: SessionId): Promise<void> => invoke("chat_stop", {session}),
  /** Fails with `field_invalid` for a wrong value, and the form stays open. */
  answer: (ask: AskId, answer: Answer): Promise<void> => invoke("chat_answer", {ask, answer}),
  /** What the call of an open question would do to a local file, if it plainly edits one. */
  editPreview: (ask: AskId): Promise<EditPreview | null> => invoke("chat_edit_preview", {ask}),
  /** Returns the message's text, or `null` if it has been sent meanwhile. */
  unqueue: (session: SessionId, id: number): Promise<string | null> => invoke("chat_unqueue", {session, id}),
  /** Has a queued message go in at the turn's next step. */
  steer: (session: SessionId, id: number): Promise<void> => invoke("chat_steer", {session, id}),
  /** Checks the options and returns them tidied. With no session it saves nothing. */
  setOptions: (session: SessionId | null, options: ChatOptions): Promise<ChatOptions> => invoke("chat_set_options", {session, options}),
  toolCost: (options: ChatOptions): Promise<ToolCost> => invoke("chat_tool_cost", {options}),
  saveDraft: (session: SessionId | null, text: string): Promise<void> => invoke("chat_save_draft", {session, text}),
  versions: (session: SessionId): Promise<Array<Versions>> => invoke("chat_versions", {session}),
  /** Shows the version that holds `message`. Returns false if no hidden version does. */
  showVersion: (session: SessionId, message: MessageId): Promise<boolean> => invoke("chat_show_version", {session, message}),
  /** Makes a new chat with the messages up to `message`, and the results of its calls. */
  branch: (session: SessionId, message: MessageId): Promise<SessionId> => invoke("chat_branch", {session, message}),
  rename: (session: SessionId, title: string): Promise<void> => invoke("chat_rename", {session, title}),
  setPinned: (session: SessionId, pinned: boolean): Promise<void> => invoke("chat_set_pinned", {session, pinned}),
  /** Asks where to save the chat. Returns the path, or `null` if cancelled. */
  export: (session: SessionId, format: ExportFormat): Promise<string | null> => invoke("chat_export", {session, format}),
  delete: (session: SessionId): Promise<void> => invoke("chat_delete", {session}),
  /** Counts the chats that are unused for `days`, and neither pinned nor running. */
  prunable: (days: number): Promise<number> => invoke("chat_prunable", {days}),
  prune: (days: number): Promise<number> => invoke("chat_prune", {days}),
};

export const gateway = {
  start: (): Promise<number> => invoke("gateway_start", {}),
  startsAtLogin: (): Promise<boolean> => invoke("gateway_starts_at_login", {}),
  setStartsAtLogin: (on: boolean): Promise<void> => invoke("gateway_set_starts_at_login", {on}),
  stop: (): Promise<boolean> => invoke("gateway_stop", {}),
};

export const held = {
  list: (): Promise<Array<HeldChange>> => invoke("held_list", {}),
  /** Applies the change, or discards it. */
  settle: (id: number, applies: boolean): Promise<void> => invoke("held_settle", {id, applies}),
};

export const imports = {
  /** A preview for each other program that has something new to import. */
  offers: (): Promise<Array<ImportPlan>> => invoke("imports_offers", {}),
  preview: (source: ImportSource): Promise<ImportPlan> => invoke("imports_preview", {source}),
  /** In the result, `new` means that the item was imported. */
  run: (source: ImportSource): Promise<ImportPlan> => invoke("imports_run", {source}),
};

export const inbox = {
  /** Stale on `automations_changed`, like `inbox_summary`. */
  list: (limit: number): Promise<Array<Run>> => invoke("inbox_list", {limit}),
  summary: (): Promise<InboxSummary> => invoke("inbox_summary", {}),
  /** With no `run`, it marks all. */
  markRead: (run: number | null = null): Promise<void> => invoke("inbox_mark_read", {run}),
  remove: (run: number): Promise<void> => invoke("inbox_remove", {run}),
};

export const inspector = {
  open: (name: string): Promise<InspectorView> => invoke("inspector_open", {name}),
  tool: (tool: ToolRef): Promise<ToolDetail> => invoke("inspector_tool", {tool}),
  call: (tool: ToolRef, input: ToolInput): Promise<ToolResult> => invoke("inspector_call", {tool, input}),
  traffic: (name: string): Promise<Array<TrafficEntry>> => invoke("inspector_traffic", {name}),
  /** `folder` is the working folder of the chat that asks, if one does. */
  resources: (name: string, folder: string | null = null): Promise<Array<Resource>> => invoke("inspector_resources", {name, folder}),
};

export const mcp = {
  list: (): Promise<ServerList> => invoke("mcp_list", {}),
  /** Stale on `servers_changed`. */
  failed: (): Promise<Array<FailedServer>> => invoke("mcp_failed", {}),
  draft: (name: string): Promise<ServerDraft> => invoke("mcp_draft", {name}),
  /** The entry as YAML, with secrets masked. */
  text: (name: string): Promise<string> => invoke("mcp_text", {name}),
  /** Adds servers, or changes the one named `replacing`. Returns the saved names. */
  save: (input: ServerInput, replacing: string | null = null): Promise<Array<string>> => invoke("mcp_save", {input, replacing}),
  /** Tries what `save` would save, and saves nothing. Returns `null` if cancelled. */
  testInput: (input: ServerInput, replacing: string | null = null): Promise<Array<ServerCheck> | null> => invoke("mcp_test_input", {input, replacing}),
  test: (name: string): Promise<ServerCheck | null> => invoke("mcp_test", {name}),
  cancelTest: (): Promise<void> => invoke("mcp_cancel_test", {}),
  remove: (name: string): Promise<void> => invoke("mcp_remove", {name}),
  setEnabled: (name: string, enabled: boolean): Promise<void> => invoke("mcp_set_enabled", {name, enabled}),
  setPermission: (name: string, tools: Array<string>, permission: Permission): Promise<void> => invoke("mcp_set_permission", {name, tools, permission}),
  /** Reads the server's tools again, and compares them with the pinned definitions. */
  review: (name: string): Promise<ToolReview> => invoke("mcp_review", {name}),
  /** Accepts nothing if one of these tools has changed again since the review. */
  acceptTools: (name: string, ids: Array<string>): Promise<void> => invoke("mcp_accept_tools", {name, ids}),
  addCaution: (name: string, caution: CautionLevel): Promise<void> => invoke("mcp_add_caution", {name, caution}),
  /** Restarts a failed, overdue or connected server. */
  restart: (name: string): Promise<void> => invoke("mcp_restart", {name}),
  /** Adds `path` to the server's `sandbox.read`. */
  addSandboxFolder: (name: string, path: string): Promise<void> => invoke("mcp_add_sandbox_folder", {name, path}),
  keepWaiting: (name: string): Promise<void> => invoke("mcp_keep_waiting", {name}),
  stopNow: (name: string): Promise<void> => invoke("mcp_stop_now", {name}),
  reload: (): Promise<ReloadReport> => invoke("mcp_reload", {}),
  log: (name: string): Promise<Array<LogLine>> => invoke("mcp_log", {name}),
};

export const media = {
  /** Asks where to save a copy. */
  save: (id: MediaId): Promise<void> => invoke("media_save", {id}),
  reveal: (id: MediaId): Promise<void> => invoke("media_reveal", {id}),
};

export const memory = {
  /** Stale on `memory_changed` and `settings_changed`. */
  list: (): Promise<Array<MemoryView>> => invoke("memory_list", {}),
  change: (target: MemoryTarget, change: MemoryChange): Promise<void> => invoke("memory_change", {target, change}),
};

export const models = {
  findLocal: (): Promise<Array<LocalServer>> => invoke("models_find_local", {}),
  list: (provider: ProviderDraft): Promise<Array<ListedModel>> => invoke("models_list", {provider}),
  /** Sends the model one short request. Returns `null` if cancelled. */
  check: (provider: ProviderDraft, model: string): Promise<ModelCheck | null> => invoke("models_check", {provider, model}),
  /** Returns `null` if cancelled, which `models_cancel_check` does. */
  signInToOpenrouter: (): Promise<boolean | null> => invoke("models_sign_in_to_openrouter", {}),
  offered: (): Promise<Array<OfferedModel>> => invoke("models_offered", {}),
  favourites: (): Promise<Array<ModelChoice>> => invoke("models_favourites", {}),
  setFavourite: (model: ModelChoice, on: boolean): Promise<void> => invoke("models_set_favourite", {model, on}),
  cancelCheck: (): Promise<void> => invoke("models_cancel_check", {}),
  /** Saves the provider, with `model` among its models, and returns its id. */
  saveProvider: (provider: ProviderDraft, model: string | null = null): Promise<string> => invoke("models_save_provider", {provider, model}),
  removeProvider: (id: string): Promise<void> => invoke("models_remove_provider", {id}),
  setDefault: (choice: ModelChoice): Promise<void> => invoke("models_set_default", {choice}),
};

export const oauth = {
  /** Makes the link, opens nothing, and ends any earlier sign-in. Returns `null` if cancelled. */
  begin: (name: string): Promise<SignInLink | null> => invoke("oauth_begin", {name}),
  /** Waits for the browser's redirect or a pasted address. Returns `null` if cancelled. */
  finish: (): Promise<TokenStorage | null> => invoke("oauth_finish", {}),
  paste: (url: string): Promise<void> => invoke("oauth_paste", {url}),
  cancel: (): Promise<void> => invoke("oauth_cancel", {}),
  signOut: (name: string): Promise<void> => invoke("oauth_sign_out", {name}),
  /** Saves an OAuth app that the user registered, with the port of its callback. */
  setClient: (name: string, id: string, secret: Secret | null = null, port: number | null = null): Promise<void> => invoke("oauth_set_client", {name, id, secret, port}),
};

export const projects = {
  ofFolder: (folder: string): Promise<FolderView> => invoke("projects_of_folder", {folder}),
  list: (): Promise<Array<Project>> => invoke("projects_list", {}),
  /** `replacing` is the name under which it has been saved before. */
  save: (project: Project, replacing: string | null = null): Promise<void> => invoke("projects_save", {project, replacing}),
  remove: (name: string): Promise<void> => invoke("projects_remove", {name}),
};

export const registry = {
  /** Searches the local copy. Stale on `registry_changed` and `servers_changed`, like `updates`. */
  search: (query: string): Promise<RegistrySearch> => invoke("registry_search", {query}),
  updates: (): Promise<Array<RegistryUpdate>> => invoke("registry_updates", {}),
  /** Makes the local copy. `progress` gets the number of entries so far. */
  fetch: (progress: Channel<number>): Promise<void> => invoke("registry_fetch", {progress}),
  /** Fetches the changes, if there is a copy and it is over an hour old. */
  keepUp: (): Promise<void> => invoke("registry_keep_up", {}),
};

export const review = {
  /** Fails with `no_changes` once the turn's checkpoint has expired. */
  diff: (session: SessionId, turn: CheckpointId): Promise<TurnDiff> => invoke("review_diff", {session, turn}),
  /** Reverts the whole turn, or only the file at `path`. */
  revert: (session: SessionId, turn: CheckpointId, path: string | null = null): Promise<Rollback> => invoke("review_revert", {session, turn, path}),
  undo: (session: SessionId, rollback: CheckpointId): Promise<Rollback> => invoke("review_undo", {session, rollback}),
  /** The files that were changed by the exchange that holds `message`, or by later ones. */
  changedSince: (session: SessionId, message: MessageId): Promise<Array<string>> => invoke("review_changed_since", {session, message}),
  revertSince: (session: SessionId, message: MessageId): Promise<Rollback> => invoke("review_revert_since", {session, message}),
};

export const rules = {
  /** Stale on `rules_changed` and `settings_changed`. */
  list: (): Promise<Array<Rule>> => invoke("rules_list", {}),
  revoke: (rule: Rule): Promise<void> => invoke("rules_revoke", {rule}),
  /** Why commands cannot be confined on this machine, if they cannot. */
  confinementProblem: (): Promise<Problem | null> => invoke("rules_confinement_problem", {}),
  denied: (): Promise<DenyRules> => invoke("rules_denied", {}),
  setDenied: (rules: DenyRules): Promise<void> => invoke("rules_set_denied", {rules}),
};

export const runtimes = {
  /** `progress` gets the bytes of the download. */
  install: (runtime: Runtime, progress: Channel<Progress>): Promise<void> => invoke("runtimes_install", {runtime, progress}),
};

export const settings = {
  get: (): Promise<SettingsView> => invoke("settings_get", {}),
  set: (preference: Preference): Promise<void> => invoke("settings_set", {preference}),
  /** Writes a variable to `.env`. No command reads one. */
  setSecret: (name: string, value: Secret): Promise<void> => invoke("settings_set_secret", {name, value}),
};

export const setups = {
  /** The open setup cards, oldest first. Stale on `setups_changed`. The commands that advance a card return at once; its `step` shows their progress and failure. */
  list: (): Promise<Array<SetupCard>> => invoke("setups_list", {}),
  /** Why install links were refused. Each is returned once, so ask on `setups_changed`. */
  takeRefusals: (): Promise<Array<Problem>> => invoke("setups_take_refusals", {}),
  /** Opens a card. It runs nothing and saves nothing. */
  open: (request: SetupRequest): Promise<SetupId> => invoke("setups_open", {request}),
  confine: (id: SetupId, is_confined: boolean): Promise<void> => invoke("setups_confine", {id, is_confined}),
  connect: (id: SetupId, input: SetupInput): Promise<void> => invoke("setups_connect", {id, input}),
  /** Cancels the attempt that is under way, and returns to the form. */
  back: (id: SetupId): Promise<void> => invoke("setups_back", {id}),
  /** Takes the address that a sign-in redirected to. */
  paste: (id: SetupId, url: string): Promise<void> => invoke("setups_paste", {id, url}),
  /** Saves what was last tried, so offer it only while the form is unchanged. */
  saveAnyway: (id: SetupId): Promise<void> => invoke("setups_save_anyway", {id}),
  /** Saves the server, with the checklist's choices by tool name. */
  confirm: (id: SetupId, choices: { [key in string]: Permission }): Promise<void> => invoke("setups_confirm", {id, choices}),
  /** Asks for the tools again, with no new sign-in. */
  discover: (id: SetupId): Promise<void> => invoke("setups_discover", {id}),
  /** Closes a card, and cancels the setup if it has saved nothing yet. */
  close: (id: SetupId): Promise<void> => invoke("setups_close", {id}),
};

export const skills = {
  /** Stale on `skills_changed` and `settings_changed`. Files added by hand send no event. */
  list: (): Promise<SkillList> => invoke("skills_list", {}),
  /** The whole file, with secrets masked. */
  text: (file: ProseFile): Promise<string> => invoke("skills_text", {file}),
  /** `shown` is the text that the edit began with. */
  saveText: (file: ProseFile, shown: string, text: string): Promise<void> => invoke("skills_save_text", {file, shown, text}),
  delete: (name: string): Promise<void> => invoke("skills_delete", {name}),
  /** Returns the new skill's name. */
  add: (input: SkillInput): Promise<string> => invoke("skills_add", {input}),
  setEnabled: (name: string, enabled: boolean): Promise<void> => invoke("skills_set_enabled", {name, enabled}),
};

export const toolsets = {
  /** Stale on `settings_changed` and `skills_changed`. */
  list: (): Promise<Array<ToolsetView>> => invoke("toolsets_list", {}),
  switch: (name: string, enabled: boolean): Promise<void> => invoke("toolsets_switch", {name, enabled}),
  /** Looks again for the keys and programs that the toolsets need. */
  probe: (): Promise<void> => invoke("toolsets_probe", {}),
};

export const updates = {
  /** Whether this build has a release address. Without one, the other commands fail. */
  areOffered: (): Promise<boolean> => invoke("updates_are_offered", {}),
  /** Nothing means that this version is the newest. */
  check: (): Promise<UpdateOffer | null> => invoke("updates_check", {}),
  /** Downloads and verifies the version that was offered. False means cancelled. */
  download: (version: string, progress: Channel<Progress>): Promise<boolean> => invoke("updates_download", {version, progress}),
  cancel: (): Promise<void> => invoke("updates_cancel", {}),
  /** Stops the engine, installs the download and restarts. False means that a turn runs, and nothing was done. After `update_not_installed`, only a restart brings the engine back. */
  install: (force: boolean): Promise<boolean> => invoke("updates_install", {force}),
  restart: (): Promise<void> => invoke("updates_restart", {}),
};
