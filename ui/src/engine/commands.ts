import { Channel, convertFileSrc, invoke } from "@tauri-apps/api/core";

import type {
  Answer,
  AskId,
  AttachmentId,
  Automations,
  BlankChat,
  BudgetDraft,
  BudgetReport,
  CatalogView,
  Caution,
  ChatBudget,
  ChatFilter,
  ChatOptions,
  ChatSummary,
  ChatTarget,
  ChatView,
  CheckpointId,
  DenyRules,
  Event,
  ExportFormat,
  FieldValue,
  HeldChange,
  ImportPlan,
  ImportSource,
  InspectorView,
  JobDraft,
  Language,
  ListedModel,
  LocalServer,
  LogLine,
  MediaId,
  MemoryChange,
  MemoryTarget,
  MemoryView,
  MessageId,
  MessagePage,
  ModelCheck,
  ModelChoice,
  ModelPriceDraft,
  Permission,
  Preference,
  Problem,
  PromptCommand,
  ProviderDraft,
  ReloadReport,
  Resource,
  Rollback,
  Rule,
  SearchPage,
  Sent,
  ServerCheck,
  ServerDraft,
  ServerInput,
  ServerList,
  SessionId,
  SettingsView,
  SetupCard,
  SetupId,
  SetupInput,
  SetupRequest,
  SignInLink,
  SkillInput,
  SkillList,
  SlashInfo,
  StagedAttachment,
  Suggestion,
  Theme,
  TokenPlace,
  ToolCost,
  ToolDetail,
  ToolInput,
  ToolRef,
  ToolReview,
  ToolResult,
  ToolsetView,
  TrafficEntry,
  TurnDiff,
  Versions,
} from "./protocol";

// The page's only way into the engine. A command that fails rejects with a `Problem`.

export const app = {
  /** Rejects when the engine could not start. A later call replaces the earlier listener. */
  subscribe: (onEvent: (event: Event) => void): Promise<void> =>
    invoke("app_subscribe", { channel: new Channel<Event>(onEvent) }),
  /** Lets the servers start. */
  drawn: (): Promise<void> => invoke("app_drawn"),
  /** `onItem` gets the menu items that are the page's to answer. A later call replaces it. */
  attachMenu: (
    language: Language,
    theme: Theme | null,
    onItem: (item: "newChat" | "search" | "settings") => void,
  ): Promise<void> => invoke("app_attach_menu", { language, theme, channel: new Channel(onItem) }),
  /** Opens an http, https or mailto address in the system's own program. */
  openLink: (url: string): Promise<void> => invoke("app_open_link", { url }),
  openConfig: (): Promise<void> => invoke("app_open_config"),
  /** Opens the text editor, whatever the file's type. */
  openInEditor: (path: string): Promise<void> => invoke("app_open_in_editor", { path }),
  showFolder: (path: string): Promise<void> => invoke("app_show_folder", { path }),
  pickFolder: (): Promise<string | null> => invoke("app_pick_folder"),
  /** Shows a system notification. Both strings stay text. */
  notify: (title: string, body: string): Promise<void> => invoke("app_notify", { title, body }),
  pickFiles: (): Promise<string[]> => invoke("app_pick_files"),
};

export const chat = {
  /** The pinned ones, and then the others; each newest first. */
  list: (filter: ChatFilter, limit: number): Promise<ChatSummary[]> =>
    invoke("chat_list", { filter, limit }),
  /** The chats' working folders, the most recently used first. */
  folders: (): Promise<string[]> => invoke("chat_folders"),
  /** Any text is a query. `cursor` is a page's `next`. */
  search: (query: string, cursor: string | null): Promise<SearchPage> =>
    invoke("chat_search", { query, cursor }),
  commands: (): Promise<SlashInfo[]> => invoke("chat_commands"),
  /**
   * Keeps the exchange that holds `message` and all later ones as a version, and sends that
   * exchange's message again: as it was, or with `text` for its words. A `model` becomes the chat's.
   */
  resend: (
    session: SessionId,
    message: MessageId,
    text?: string,
    model?: ModelChoice,
  ): Promise<void> => invoke("chat_resend", { session, message, text, model }),
  versions: (session: SessionId): Promise<Versions[]> => invoke("chat_versions", { session }),
  /** Shows the version that holds `message`. Resolves with false if no hidden version does. */
  showVersion: (session: SessionId, message: MessageId): Promise<boolean> =>
    invoke("chat_show_version", { session, message }),
  /** A new chat with the messages up to `message`, and the results of its calls. */
  branch: (session: SessionId, message: MessageId): Promise<SessionId> =>
    invoke("chat_branch", { session, message }),
  setPinned: (session: SessionId, pinned: boolean): Promise<void> =>
    invoke("chat_set_pinned", { session, pinned }),
  /** Asks where to put it. Resolves with the path, or `null`. */
  export: (session: SessionId, format: ExportFormat): Promise<string | null> =>
    invoke("chat_export", { session, format }),
  /** How many chats `prune` would delete: those unused for `days`, and neither pinned nor running. */
  prunable: (days: number): Promise<number> => invoke("chat_prunable", { days }),
  prune: (days: number): Promise<number> => invoke("chat_prune", { days }),
  blank: (): Promise<BlankChat> => invoke("chat_blank"),
  open: (session: SessionId): Promise<ChatView> => invoke("chat_open", { session }),
  /** One page, or as much as is needed for `reaching` to be in it. */
  earlier: (session: SessionId, before: MessageId, reaching?: MessageId): Promise<MessagePage> =>
    invoke("chat_earlier", { session, before, reaching }),
  send: (target: ChatTarget, text: string): Promise<Sent> => invoke("chat_send", { target, text }),
  /** The prompts of the servers that a chat in `folder` uses. */
  prompts: (folder: string): Promise<PromptCommand[]> => invoke("chat_prompts", { folder }),
  sendPrompt: (
    target: ChatTarget,
    command: string,
    values: Record<string, FieldValue>,
  ): Promise<Sent> => invoke("chat_send_prompt", { target, command, values }),
  /** Runs a turn with no new message, after a failure or the iteration limit. */
  resume: (session: SessionId): Promise<void> => invoke("chat_resume", { session }),
  stop: (session: SessionId): Promise<void> => invoke("chat_stop", { session }),
  /** Rejects with `field_invalid` for a wrong value, and the form stays open. */
  answer: (ask: AskId, answer: Answer): Promise<void> => invoke("chat_answer", { ask, answer }),
  unqueue: (session: SessionId, index: number): Promise<void> =>
    invoke("chat_unqueue", { session, index }),
  /** Checks the options and returns them tidied. `null` is the blank chat, which saves nothing. */
  setOptions: (session: SessionId | null, options: ChatOptions): Promise<ChatOptions> =>
    invoke("chat_set_options", { session, options }),
  toolCost: (options: ChatOptions): Promise<ToolCost> => invoke("chat_tool_cost", { options }),
  saveDraft: (session: SessionId | null, text: string): Promise<void> =>
    invoke("chat_save_draft", { session, text }),
  rename: (session: SessionId, title: string): Promise<void> =>
    invoke("chat_rename", { session, title }),
  delete: (session: SessionId): Promise<void> => invoke("chat_delete", { session }),
};

/** What waits in a chat's composer and leaves with its next message. `null` is the blank chat. */
export const attachments = {
  list: (session: SessionId | null): Promise<StagedAttachment[]> =>
    invoke("attachments_list", { session }),
  /** Paths or `file://` addresses. The same file is never attached twice. */
  addFiles: (session: SessionId | null, paths: string[]): Promise<void> =>
    invoke("attachments_add_files", { session, paths }),
  addBytes: (session: SessionId | null, name: string, base64: string): Promise<void> =>
    invoke("attachments_add_bytes", { session, name, base64 }),
  addResource: (
    session: SessionId | null,
    server: string,
    uri: string,
    folder: string,
  ): Promise<void> => invoke("attachments_add_resource", { session, server, uri, folder }),
  remove: (session: SessionId | null, id: AttachmentId): Promise<void> =>
    invoke("attachments_remove", { session, id }),
};

export const media = {
  /** The address under which the engine serves a cached picture or sound. */
  url: (id: MediaId): string => convertFileSrc(id, "media"),
  /** Asks where to put a copy. */
  save: (id: MediaId): Promise<void> => invoke("media_save", { id }),
  reveal: (id: MediaId): Promise<void> => invoke("media_reveal", { id }),
};

export const inspector = {
  open: (name: string): Promise<InspectorView> => invoke("inspector_open", { name }),
  tool: (tool: ToolRef): Promise<ToolDetail> => invoke("inspector_tool", { tool }),
  call: (tool: ToolRef, input: ToolInput): Promise<ToolResult> =>
    invoke("inspector_call", { tool, input }),
  traffic: (name: string): Promise<TrafficEntry[]> => invoke("inspector_traffic", { name }),
  /** `folder` is that of the chat that asks, if one does. */
  resources: (name: string, folder: string | null): Promise<Resource[]> =>
    invoke("inspector_resources", { name, folder }),
};

/** One sign-in at a time. Those that wait resolve with `null` when cancelled. */
export const oauth = {
  /** Makes the link, and opens nothing. */
  begin: (name: string): Promise<SignInLink | null> => invoke("oauth_begin", { name }),
  /** Waits until the browser has come back, or the address was pasted. */
  finish: (): Promise<TokenPlace | null> => invoke("oauth_finish"),
  paste: (url: string): Promise<void> => invoke("oauth_paste", { url }),
  cancel: (): Promise<void> => invoke("oauth_cancel"),
  signOut: (name: string): Promise<void> => invoke("oauth_sign_out", { name }),
  /** Saves an app that the user registered, with the port of its callback. */
  setClient: (
    name: string,
    id: string,
    secret: string | null,
    port: number | null,
  ): Promise<void> => invoke("oauth_set_client", { name, id, secret, port }),
};

export const mcp = {
  list: (): Promise<ServerList> => invoke("mcp_list"),
  draft: (name: string): Promise<ServerDraft> => invoke("mcp_draft", { name }),
  /** The entry as YAML, with secrets masked. */
  text: (name: string): Promise<string> => invoke("mcp_text", { name }),
  /** Adds servers, or changes the one named `replacing`. Resolves with the saved names. */
  save: (input: ServerInput, replacing: string | null): Promise<string[]> =>
    invoke("mcp_save", { input, replacing }),
  /** Tries what `save` would save, and saves nothing. Resolves with `null` when cancelled. */
  testInput: (input: ServerInput, replacing: string | null): Promise<ServerCheck[] | null> =>
    invoke("mcp_test_input", { input, replacing }),
  test: (name: string): Promise<ServerCheck | null> => invoke("mcp_test", { name }),
  cancelTest: (): Promise<void> => invoke("mcp_cancel_test"),
  remove: (name: string): Promise<void> => invoke("mcp_remove", { name }),
  setEnabled: (name: string, enabled: boolean): Promise<void> =>
    invoke("mcp_set_enabled", { name, enabled }),
  /** Switching a tool on again keeps whether it asks. */
  setPermission: (name: string, tools: string[], permission: Permission): Promise<void> =>
    invoke("mcp_set_permission", { name, tools, permission }),
  /** Reads the server's tools afresh, and compares them with their pins. */
  review: (name: string): Promise<ToolReview> => invoke("mcp_review", { name }),
  /** Accepts nothing if one of these changes is no longer the true one. */
  acceptTools: (name: string, ids: string[]): Promise<void> =>
    invoke("mcp_accept_tools", { name, ids }),
  addCaution: (name: string, caution: Caution): Promise<void> =>
    invoke("mcp_add_caution", { name, caution }),
  /** Starts a failed, overdue or connected server afresh. */
  restart: (name: string): Promise<void> => invoke("mcp_restart", { name }),
  /** Adds `path` to the server's `sandbox.read`. */
  addSandboxFolder: (name: string, path: string): Promise<void> =>
    invoke("mcp_add_sandbox_folder", { name, path }),
  keepWaiting: (name: string): Promise<void> => invoke("mcp_keep_waiting", { name }),
  stopNow: (name: string): Promise<void> => invoke("mcp_stop_now", { name }),
  reload: (): Promise<ReloadReport> => invoke("mcp_reload"),
  log: (name: string): Promise<LogLine[]> => invoke("mcp_log", { name }),
};

/** Stale on `servers_changed`. */
export const catalog = {
  list: (): Promise<CatalogView> => invoke("catalog_list"),
  /** The pills for a draft: three at most, and none that is installed or dismissed. */
  suggest: (draft: string): Promise<Suggestion[]> => invoke("catalog_suggest", { draft }),
  /** For good. */
  dismiss: (name: string): Promise<void> => invoke("catalog_dismiss", { name }),
};

/** Each step returns at once. Its progress and its failure are the card's `step`. */
export const setups = {
  /** The open cards, oldest first. Stale on `setups_changed`. */
  list: (): Promise<SetupCard[]> => invoke("setup_list"),
  /** Why links from outside got no card. Each is given once; ask at start and on `setups_changed`. */
  takeRefusals: (): Promise<Problem[]> => invoke("setup_take_refusals"),
  /** Runs nothing and saves nothing. */
  open: (request: SetupRequest): Promise<SetupId> => invoke("setup_open", { request }),
  connect: (id: SetupId, input: SetupInput): Promise<void> =>
    invoke("setup_connect", { id, input }),
  /** Gives up the attempt that is under way, and returns to the form. */
  back: (id: SetupId): Promise<void> => invoke("setup_back", { id }),
  /** The address that a sign-in returned to. */
  paste: (id: SetupId, url: string): Promise<void> => invoke("setup_paste", { id, url }),
  /** Saves what was last tried, so offer it only while the form is unchanged. */
  saveAnyway: (id: SetupId): Promise<void> => invoke("setup_save_anyway", { id }),
  /** Saves the server, with the checklist's choices by tool name. */
  confirm: (id: SetupId, choices: Record<string, Permission>): Promise<void> =>
    invoke("setup_confirm", { id, choices }),
  /** Asks for the tools again, with no new sign-in. */
  discover: (id: SetupId): Promise<void> => invoke("setup_discover", { id }),
  /** Cancels a card that has saved nothing yet; otherwise only closes it. */
  close: (id: SetupId): Promise<void> => invoke("setup_close", { id }),
};

export const imports = {
  /** A preview for each other program that has something new. */
  offers: (): Promise<ImportPlan[]> => invoke("import_offers"),
  preview: (source: ImportSource): Promise<ImportPlan> => invoke("import_preview", { source }),
  /** In the answer, `new` means that the item was brought over. */
  run: (source: ImportSource): Promise<ImportPlan> => invoke("import_run", { source }),
};

export const skills = {
  /** Stale on `skills_changed` and `settings_changed`. Files added from outside send no event. */
  list: (): Promise<SkillList> => invoke("skills_list"),
  /** The Markdown body. */
  text: (name: string): Promise<string> => invoke("skills_text", { name }),
  /** Resolves with its name. */
  add: (input: SkillInput): Promise<string> => invoke("skills_add", { input }),
  setEnabled: (name: string, enabled: boolean): Promise<void> =>
    invoke("skills_set_enabled", { name, enabled }),
};

export const toolsets = {
  /** Stale on `settings_changed` and `skills_changed`. */
  list: (): Promise<ToolsetView[]> => invoke("toolsets_list"),
  switch: (name: string, enabled: boolean): Promise<void> =>
    invoke("toolsets_switch", { name, enabled }),
  /** Looks for keys and programs afresh. */
  probe: (): Promise<void> => invoke("toolsets_probe"),
};

export const memory = {
  /** Stale on `memory_changed` and `settings_changed`. */
  list: (): Promise<MemoryView[]> => invoke("memory_list"),
  change: (target: MemoryTarget, change: MemoryChange): Promise<void> =>
    invoke("memory_change", { target, change }),
};

/** Stale on `automations_changed` and `settings_changed`. */
export const automations = {
  get: (runs: number): Promise<Automations> => invoke("automations_get", { runs }),
  start: (): Promise<number> => invoke("gateway_start"),
  stop: (): Promise<boolean> => invoke("gateway_stop"),
  /** The next few times of a schedule. */
  preview: (schedule: string): Promise<number[]> => invoke("job_preview", { schedule }),
  /** With no `id`, the job is new. */
  saveJob: (id: string | null, draft: JobDraft): Promise<void> => invoke("job_save", { id, draft }),
  setPaused: (id: string, paused: boolean): Promise<void> =>
    invoke("job_set_paused", { id, paused }),
  runJob: (id: string): Promise<void> => invoke("job_run", { id }),
  removeJob: (id: string): Promise<void> => invoke("job_remove", { id }),
  endSubscription: (id: string): Promise<void> => invoke("subscription_end", { id }),
};

/** Stale on `spending_changed` and `settings_changed`. */
export const budgets = {
  /** `null` is the blank chat. An inspector's session works too. */
  ofChat: (session: SessionId | null): Promise<ChatBudget> => invoke("budget_of_chat", { session }),
  /** The last `days` local days, today included; 366 at most. */
  report: (days: number): Promise<BudgetReport> => invoke("budget_report", { days }),
  /** Asks where to put a CSV of those days' bookings. Resolves with the path, or `null`. */
  exportCsv: (days: number): Promise<string | null> => invoke("budget_export", { days }),
  /** Holds only the tools that have a price. It works for a malformed entry too. */
  draft: (name: string): Promise<BudgetDraft> => invoke("budget_draft", { name }),
  /** Rejects with `invalid_value`, whose key is `tool_costs.TOOL`, `spend_limit` and so on. */
  save: (name: string, draft: BudgetDraft): Promise<void> => invoke("budget_save", { name, draft }),
  setModelPrice: (draft: ModelPriceDraft): Promise<void> =>
    invoke("budget_set_model_price", { draft }),
};

/** Stale on `rules_changed` and `settings_changed`. */
export const rules = {
  list: (): Promise<Rule[]> => invoke("rules_list"),
  revoke: (rule: Rule): Promise<void> => invoke("rules_revoke", { rule }),
  /** Why commands cannot be confined on this machine. */
  confinementProblem: (): Promise<Problem | null> => invoke("rules_confinement_problem"),
  denied: (): Promise<DenyRules> => invoke("rules_denied"),
  setDenied: (rules: DenyRules): Promise<void> => invoke("rules_set_denied", { rules }),
};

export const review = {
  /** Rejects with `no_changes` once the turn's checkpoint has expired. */
  diff: (session: SessionId, turn: CheckpointId): Promise<TurnDiff> =>
    invoke("review_diff", { session, turn }),
  /** The whole turn, or the one file at `path`. */
  revert: (session: SessionId, turn: CheckpointId, path?: string): Promise<Rollback> =>
    invoke("review_revert", { session, turn, path }),
  undo: (session: SessionId, rollback: CheckpointId): Promise<Rollback> =>
    invoke("review_undo", { session, rollback }),
  /** The files that the exchange which holds `message`, and all later ones, have changed. */
  changedSince: (session: SessionId, message: MessageId): Promise<string[]> =>
    invoke("review_changed_since", { session, message }),
  revertSince: (session: SessionId, message: MessageId): Promise<Rollback> =>
    invoke("review_revert_since", { session, message }),
};

export const held = {
  list: (): Promise<HeldChange[]> => invoke("held_list"),
  /** Makes the change, or with `applies` false, forgets it. */
  settle: (id: number, applies: boolean): Promise<void> => invoke("held_settle", { id, applies }),
};

export const models = {
  findLocal: (): Promise<LocalServer[]> => invoke("models_find_local"),
  list: (provider: ProviderDraft): Promise<ListedModel[]> => invoke("models_list", { provider }),
  /** Sends the model one short request. Resolves with `null` when cancelled. */
  check: (provider: ProviderDraft, model: string): Promise<ModelCheck | null> =>
    invoke("models_check", { provider, model }),
  cancelCheck: (): Promise<void> => invoke("models_cancel_check"),
  /** Saves the provider, with `model` among its models, and resolves with its id. */
  saveProvider: (provider: ProviderDraft, model: string | null): Promise<string> =>
    invoke("models_save_provider", { provider, model }),
  removeProvider: (id: string): Promise<void> => invoke("models_remove_provider", { id }),
  setDefault: (choice: ModelChoice): Promise<void> => invoke("models_set_default", { choice }),
};

export const settings = {
  get: (): Promise<SettingsView> => invoke("settings_get"),
  set: (preference: Preference): Promise<void> => invoke("settings_set", { preference }),
  /** Writes a variable to `.env`. There is no command that reads one. */
  setSecret: (name: string, value: string): Promise<void> =>
    invoke("settings_set_secret", { name, value }),
};
