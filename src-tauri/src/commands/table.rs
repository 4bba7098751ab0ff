// Every command that the page can call. `mod.rs` includes this table to dispatch them, `build.rs`
// to permit them, and `crates/protocol/tests/it/bindings.rs` to write the page's client.
//
// A row is `name(arguments) -> Result = call;`. The page calls `chat_set_pinned` as
// `chat.setPinned`. The call can use `app`, the window's `engine` and Tauri's `desktop` handle.
// The types come from `hermes_protocol::*`. Run `npm run bindings` after a change.
commands! {
    |app, engine, desktop|

    /// Says that the first screen is drawn, which lets the servers start.
    app_drawn() -> () = engine.page_drawn.notify_one();
    /// `channel` gets the ids of the menu items that the page handles. A later call replaces it.
    app_attach_menu(language: Language, theme: Option<Theme>, channel: Channel<String>) -> ()
        = menu::attach(desktop, language, theme, channel);
    /// For a shortcut that reached the page and not the menu, as each does on Windows.
    app_run_menu_item(item: String) -> () = menu::run_item(desktop, &item);
    /// Opens an http, https or mailto address in the system's own program.
    app_open_link(url: String) -> () = native::open_link(&url)?;
    /// Opens the text editor, whatever the file's type.
    app_open_in_editor(path: PathBuf) -> () = native::open_in_editor(&path)?;
    /// Opens a path that a message names, from `folder`. It never starts the file.
    app_open_mentioned(path: String, folder: PathBuf) -> () = native::open_mentioned(&path, &folder)?;
    /// Answers the question that the menu's channel has asked with `quit`.
    app_confirm_quit(quits: bool) -> () = quit::answer(desktop, quits);
    app_window_state() -> WindowState = app.window_memory.get();
    app_set_window_state(state: WindowState) -> () = app.window_memory.set(&state)?;
    app_show_folder(path: PathBuf) -> () = native::show_folder(&path)?;
    app_pick_folder() -> Option<String> = native::pick_folder(desktop).await;
    app_pick_files() -> Vec<String> = native::pick_files(desktop).await;
    /// Shows a system notification. Neither string is read as markup.
    app_notify(title: String, body: String) -> () = native::notify(desktop, &title, &body);
    /// Writes "Could not `action`: `code`" to the log, if `native.rs` lists that action.
    app_log_failure(action: String, code: String) -> () = native::log_failure(&action, &code);
    /// Sends the engine's events to `channel`. A later call replaces it.
    app_subscribe(channel: Channel<Event>) -> () = engine.forward_events(app, channel);
    app_open_config() -> () = native::open_path(&app.config.file()?)?;

    /// The address of a frame that shows `page`, with the outside domains that it names.
    apps_address(page: AppPage) -> String = engine.app_frames.address_of(app, page).await?;
    /// The call that app `number` has under way in this chat, and its questions.
    apps_view(session: SessionId, number: u64) -> InspectorView
        = app.inspector.view_of_app(&session, number);
    /// Passes an app's request through the gate. One app makes one at a time.
    apps_request(session: SessionId, number: u64, server: String, request: AppRequest) -> ToolResult
        = app.inspector.call_for_app(&session, number, server, request).await?;

    /// What will be sent with a chat's next message. No session means the blank chat.
    attachments_list(session: Option<SessionId>) -> Vec<StagedAttachment>
        = app.attachments.of_draft(session.as_ref()).await?;
    /// Takes paths or `file://` addresses. The same file is never attached twice. A bundle opens
    /// its setup card instead.
    attachments_add_files(session: Option<SessionId>, paths: Vec<String>) -> ()
        = app.attachments
            .attach_files(session.as_ref(), &app.setups.open_bundles_among(paths)).await?;
    attachments_add_bytes(session: Option<SessionId>, name: String, base64: String) -> ()
        = app.attachments
            .attach_bytes(session.as_ref(), name.clone(), decode_file(name, &base64)?).await?;
    attachments_add_resource(
        session: Option<SessionId>, server: String, uri: String, folder: PathBuf
    ) -> () = app.attachments.attach_resource(session.as_ref(), (&server, &uri), &folder).await?;
    attachments_remove(session: Option<SessionId>, id: AttachmentId) -> ()
        = app.attachments.detach(session.as_ref(), id);

    /// Stale on `automations_changed` and `settings_changed`.
    automations_get(runs: u32) -> Automations = hermes_automation::overview(app, runs)?;
    /// The next few times at which a schedule is due.
    automations_preview(schedule: String) -> Vec<i64> = Jobs::new(app).preview_schedule(&schedule)?;
    /// With no `id`, the job is new.
    automations_save_job(id: Option<String>, draft: JobDraft) -> ()
        = Jobs::new(app).save(id.as_deref(), &draft).map(drop)?;
    automations_set_paused(id: String, paused: bool) -> ()
        = Jobs::new(app).set_paused(&id, paused).map(drop)?;
    automations_run_job(id: String) -> () = Jobs::new(app).run_now(&id)?;
    automations_run_again(run: i64) -> () = Runs::new(app).run_again(run)?;
    automations_clear_drops() -> () = Runs::new(app).clear_drops()?;
    automations_remove_job(id: String) -> () = Jobs::new(app).remove(&id)?;
    automations_end_subscription(id: String) -> () = Subscriptions::new(app).end(&id).await?;

    /// Stale on `spending_changed` and `settings_changed`. No session means the blank chat.
    budgets_of_chat(session: Option<SessionId>) -> ChatBudget
        = app.budgets.of_chat(session.as_ref())?;
    budgets_reset(session: SessionId) -> () = app.budgets.reset(&session)?;
    /// Covers the last `days` local days, today included, and at most 366.
    budgets_report(days: u32) -> BudgetReport = app.budgets.report(days)?;
    /// Asks where to save those days' bookings. Returns the path, or `null` if cancelled.
    budgets_export_csv(days: u32) -> Option<String>
        = native::save_as(desktop, "hermes-spending.csv", &app.budgets.csv(days)?).await?;
    /// Holds only the tools that have a price. It works for a malformed entry too.
    budgets_draft(name: String) -> BudgetDraft = app.budgets.draft(&name)?;
    /// Fails with `invalid_value`, whose key is `tool_costs.TOOL`, `spend_limit` and so on.
    budgets_save(name: String, draft: BudgetDraft) -> () = app.budgets.save(&name, &draft)?;
    budgets_set_model_price(draft: ModelPriceDraft) -> () = app.budgets.set_model_price(&draft)?;

    /// Stale on `servers_changed`.
    catalog_list() -> CatalogView = app.servers.catalog();
    /// At most three servers that fit a draft message, and none that is installed or dismissed.
    catalog_suggest(draft: String) -> Vec<Suggestion> = app.servers.suggestions(&draft)?;
    /// Never suggests this server again.
    catalog_dismiss(name: String) -> () = app.servers.dismiss_suggestion(&name)?;

    /// The pinned chats, and then the others, each newest first.
    chat_list(filter: ChatFilter, limit: u32) -> Vec<ChatSummary>
        = app.chats.list_without_runs(&filter, limit)?;
    /// The chats' working folders, the most recently used first.
    chat_folders() -> Vec<String> = app.chats.folders()?;
    /// Any text is a valid query. `cursor` is the `next` of an earlier page.
    chat_search(query: String, cursor: Option<String>) -> SearchPage
        = app.chats.search(&query, cursor.as_deref(), HITS_PER_PAGE)?;
    chat_commands() -> Vec<SlashInfo> = SLASH_COMMANDS.to_vec();
    chat_blank(folder: Option<PathBuf>) -> BlankChat = app.chats.blank(folder.as_deref())?;
    chat_open(session: SessionId) -> ChatView = app.chats.open(&session)?;
    /// The page of messages that ends before `before`.
    chat_earlier(session: SessionId, before: MessageId) -> MessagePage
        = app.chats.earlier_messages(&session, before)?;
    /// As many messages before `before` as it takes to include `target`.
    chat_back_to(session: SessionId, before: MessageId, target: MessageId) -> MessagePage
        = app.chats.messages_back_to(&session, before, target)?;
    chat_send(target: ChatTarget, text: String) -> SendResult = app.send(target, &text).await?;
    /// The prompts of the servers that a chat in `folder` uses, and its skills.
    chat_prompts(folder: PathBuf) -> Vec<PromptCommand> = app.prompts_and_skills(&folder).await;
    chat_mentions(folder: PathBuf, typed: String) -> Vec<Mention>
        = app.mentions.complete(&folder, &typed).await;
    /// What a server suggests for `field`. `values` are the form's, that field's among them.
    chat_complete(
        form: Completable, field: String, values: BTreeMap<String, String>, folder: Option<PathBuf>
    ) -> Vec<String> = app.servers.complete(&form, &field, values, folder).await?;
    chat_send_prompt(target: ChatTarget, command: String, values: FieldValues) -> SendResult
        = app.turns.send_prompt(target, &command, &values).await?;
    /// Keeps the exchange that holds `message`, and all later ones, as a version. Then it sends
    /// that exchange's message again, or `text` in its place. A `model` becomes the chat's.
    chat_resend(
        session: SessionId, message: MessageId, text: Option<String>, model: Option<ModelChoice>
    ) -> () = app.turns.resend(&session, message, text.as_deref(), model)?;
    /// Runs a turn with no new message, after a failure or the iteration limit.
    chat_resume(session: SessionId) -> () = app.turns.resume(&session)?;
    chat_stop(session: SessionId) -> () = app.turns.stop(&session);
    /// Fails with `field_invalid` for a wrong value, and the form stays open.
    chat_answer(ask: AskId, answer: Answer) -> () = app.approvals.answer(ask, answer)?;
    /// What the call of an open question would do to a local file, if it plainly edits one.
    chat_edit_preview(ask: AskId) -> Option<EditPreview> = app.edit_previews.of(ask).await;
    /// Returns the message's text, or `null` if it has been sent meanwhile.
    chat_unqueue(session: SessionId, id: u64) -> Option<String> = app.turns.unqueue(&session, id);
    /// Has a queued message go in at the turn's next step.
    chat_steer(session: SessionId, id: u64) -> () = app.turns.steer_with_queued(&session, id);
    /// Checks the options and returns them tidied. With no session it saves nothing.
    chat_set_options(session: Option<SessionId>, options: ChatOptions) -> ChatOptions
        = app.chats.set_options(session.as_ref(), options)?;
    chat_tool_cost(options: ChatOptions) -> ToolCost = app.toolboxes.cost(&options).await;
    chat_save_draft(session: Option<SessionId>, text: String) -> ()
        = app.chats.save_draft(session.as_ref(), &text)?;
    chat_versions(session: SessionId) -> Vec<Versions> = app.chats.versions(&session)?;
    /// Shows the version that holds `message`. Returns false if no hidden version does.
    chat_show_version(session: SessionId, message: MessageId) -> bool
        = app.chats.show_version(&session, message)?;
    /// Makes a new chat with the messages up to `message`, and the results of its calls.
    chat_branch(session: SessionId, message: MessageId) -> SessionId
        = app.chats.branch(&session, Some(message))?;
    chat_rename(session: SessionId, title: String) -> () = app.chats.rename(&session, &title)?;
    chat_set_pinned(session: SessionId, pinned: bool) -> ()
        = app.chats.set_pinned(&session, pinned)?;
    /// Asks where to save the chat. Returns the path, or `null` if cancelled.
    chat_export(session: SessionId, format: ExportFormat) -> Option<String> = {
        let name = app.chats.export_name(&session, format)?;
        native::save_as(desktop, &name, app.chats.export(&session, format)?.as_bytes()).await?
    };
    chat_delete(session: SessionId) -> () = app.chats.delete(&session)?;
    /// Counts the chats that are unused for `days`, and neither pinned nor running.
    chat_prunable(days: u32) -> usize = app.chats.prunable(days)?.len();
    chat_prune(days: u32) -> u32 = app.chats.prune(&app.chats.prunable(days)?)?;

    gateway_start() -> u32 = hermes_gateway::start(app, Program::Window).await?;
    gateway_starts_at_login() -> bool = hermes_gateway::is_installed(app);
    gateway_set_starts_at_login(on: bool) -> ()
        = hermes_gateway::set_starts_at_login(app, Program::Window, on).await?;
    gateway_stop() -> bool = hermes_gateway::stop(app).await?;

    held_list() -> Vec<HeldChange> = app.held.list()?;
    /// Applies the change, or discards it.
    held_settle(id: i64, applies: bool) -> () = app.held.settle(id, applies).await?;

    /// A preview for each other program that has something new to import.
    imports_offers() -> Vec<ImportPlan> = app.imports.offers();
    imports_preview(source: ImportSource) -> ImportPlan = app.imports.preview(source)?;
    /// In the result, `new` means that the item was imported.
    imports_run(source: ImportSource) -> ImportPlan = app.imports.import(source)?;

    /// Stale on `automations_changed`, like `inbox_summary`.
    inbox_list(limit: u32) -> Vec<Run> = Inbox::new(app).list(limit)?;
    inbox_summary() -> InboxSummary = Inbox::new(app).summary()?;
    /// With no `run`, it marks all.
    inbox_mark_read(run: Option<i64>) -> () = Inbox::new(app).mark_read(run)?;
    inbox_remove(run: i64) -> () = Inbox::new(app).remove(run)?;

    inspector_open(name: String) -> InspectorView = app.inspector.view(&name);
    inspector_tool(tool: ToolRef) -> ToolDetail = app.inspector.tool_detail(&tool)?;
    inspector_call(tool: ToolRef, input: ToolInput) -> ToolResult
        = app.inspector.call_tool(tool, input).await?;
    inspector_traffic(name: String) -> Vec<TrafficEntry> = app.inspector.traffic(&name);
    /// `folder` is the working folder of the chat that asks, if one does.
    inspector_resources(name: String, folder: Option<PathBuf>) -> Vec<Resource>
        = app.inspector.resources(&name, folder.as_deref()).await?;

    mcp_list() -> ServerList = app.servers.list();
    /// Stale on `servers_changed`.
    mcp_failed() -> Vec<FailedServer> = app.supervisor.failed();
    mcp_draft(name: String) -> ServerDraft = app.servers.draft(&name)?;
    /// The entry as YAML, with secrets masked.
    mcp_text(name: String) -> String = app.servers.text(&name)?;
    /// Adds servers, or changes the one named `replacing`. Returns the saved names.
    mcp_save(input: ServerInput, replacing: Option<String>) -> Vec<String>
        = app.servers.save(&input, replacing.as_deref())?;
    /// Tries what `save` would save, and saves nothing. Returns `null` if cancelled.
    mcp_test_input(input: ServerInput, replacing: Option<String>) -> Option<Vec<ServerCheck>>
        = engine.server_test.run(app.servers.check_input(&input, replacing.as_deref())).await?;
    mcp_test(name: String) -> Option<ServerCheck>
        = engine.server_test.run(app.servers.check(&name)).await?;
    mcp_cancel_test() -> () = engine.server_test.cancel();
    mcp_remove(name: String) -> () = app.servers.remove(&name).await?;
    mcp_set_enabled(name: String, enabled: bool) -> () = app.servers.set_enabled(&name, enabled)?;
    mcp_set_permission(name: String, tools: Vec<String>, permission: Permission) -> ()
        = app.servers.set_permission(&name, &tools, permission)?;
    /// Reads the server's tools again, and compares them with the pinned definitions.
    mcp_review(name: String) -> ToolReview = app.servers.review_tools(&name).await?;
    /// Accepts nothing if one of these tools has changed again since the review.
    mcp_accept_tools(name: String, ids: Vec<String>) -> () = app.servers.accept_tools(&name, &ids)?;
    mcp_add_caution(name: String, caution: CautionLevel) -> ()
        = app.servers.add_caution(&name, caution)?;
    /// Restarts a failed, overdue or connected server.
    mcp_restart(name: String) -> () = app.servers.restart(&name)?;
    /// Adds `path` to the server's `sandbox.read`.
    mcp_add_sandbox_folder(name: String, path: String) -> ()
        = app.servers.add_sandbox_folder(&name, &path)?;
    mcp_keep_waiting(name: String) -> () = app.servers.keep_waiting(&name)?;
    mcp_stop_now(name: String) -> () = app.servers.stop_now(&name)?;
    mcp_reload() -> ReloadReport = app.config.reload_servers()?;
    mcp_log(name: String) -> Vec<LogLine> = app.servers.log(&name);

    /// Asks where to save a copy.
    media_save(id: MediaId) -> () = native::save_copy(desktop, &app.media.file(&id)?.0).await?;
    media_reveal(id: MediaId) -> () = native::reveal_file(&app.media.file(&id)?.0)?;

    /// Stale on `memory_changed` and `settings_changed`.
    memory_list() -> Vec<MemoryView> = app.memory.list();
    memory_change(target: MemoryTarget, change: MemoryChange) -> ()
        = app.memory.change(target, &[change])?;

    models_find_local() -> Vec<LocalServer> = app.models.find_local().await;
    models_list(provider: ProviderDraft) -> Vec<ListedModel> = app.models.list(&provider).await?;
    /// Sends the model one short request. Returns `null` if cancelled.
    models_check(provider: ProviderDraft, model: String) -> Option<ModelCheck>
        = engine.model_check.run(app.model_trial.check(&provider, &model)).await?;
    /// Returns `null` if cancelled, which `models_cancel_check` does.
    models_sign_in_to_openrouter() -> Option<bool> = {
        let signed_in = engine.model_check.run(app.models.sign_in_to_openrouter(native::open_link));
        signed_in.await?.map(|_| true)
    };
    models_offered() -> Vec<OfferedModel> = app.model_picker.offered().await;
    models_favourites() -> Vec<ModelChoice> = app.model_picker.favourites()?;
    models_set_favourite(model: ModelChoice, on: bool) -> ()
        = app.model_picker.set_favourite(model, on)?;
    models_cancel_check() -> () = engine.model_check.cancel();
    /// Saves the provider, with `model` among its models, and returns its id.
    models_save_provider(provider: ProviderDraft, model: Option<String>) -> String
        = app.models.save_provider(&provider, model.as_deref())?;
    models_remove_provider(id: String) -> () = app.models.remove_provider(&id)?;
    models_set_default(choice: ModelChoice) -> () = app.models.set_default_model(&choice)?;

    /// Makes the link, opens nothing, and ends any earlier sign-in. Returns `null` if cancelled.
    oauth_begin(name: String) -> Option<SignInLink> = engine.sign_in.begin(app, name).await?;
    /// Waits for the browser's redirect or a pasted address. Returns `null` if cancelled.
    oauth_finish() -> Option<TokenStorage> = engine.sign_in.finish(app).await?;
    oauth_paste(url: String) -> () = engine.sign_in.paste(&url).await?;
    oauth_cancel() -> () = engine.sign_in.cancel().await;
    oauth_sign_out(name: String) -> () = app.sign_ins.sign_out(&name).await?;
    /// Saves an OAuth app that the user registered, with the port of its callback.
    oauth_set_client(name: String, id: String, secret: Option<Secret>, port: Option<u16>) -> ()
        = app.sign_ins.set_oauth_client(&name, &id, secret.as_ref(), port)?;

    projects_of_folder(folder: PathBuf) -> FolderView = app.projects.view(&folder);
    projects_list() -> Vec<Project> = app.projects.list();
    /// `replacing` is the name under which it has been saved before.
    projects_save(project: Project, replacing: Option<String>) -> ()
        = app.projects.save(project, replacing.as_deref())?;
    projects_remove(name: String) -> () = app.projects.remove(&name)?;

    /// Searches the local copy. Stale on `registry_changed` and `servers_changed`, like `updates`.
    registry_search(query: String) -> RegistrySearch = app.registry.search(&query, REGISTRY_HITS);
    registry_updates() -> Vec<RegistryUpdate> = app.registry.updates();
    /// Makes the local copy. `progress` gets the number of entries so far.
    registry_fetch(progress: Channel<usize>) -> ()
        = app.registry.refresh(true, |count| drop(progress.send(count))).await?;
    /// Fetches the changes, if there is a copy and it is over an hour old.
    registry_keep_up() -> () = if app.registry.has_copy() {
        app.registry.refresh(false, drop).await.log_error("fetch the registry's changes");
    };

    /// Fails with `no_changes` once the turn's checkpoint has expired.
    review_diff(session: SessionId, turn: CheckpointId) -> TurnDiff
        = app.checkpoints.turn_diff(&session, turn).await?;
    /// Reverts the whole turn, or only the file at `path`.
    review_revert(session: SessionId, turn: CheckpointId, path: Option<String>) -> Rollback
        = app.checkpoints.revert(&session, turn, path).await?;
    review_undo(session: SessionId, rollback: CheckpointId) -> Rollback
        = app.checkpoints.undo_rollback(&session, rollback).await?;
    /// The files that were changed by the exchange that holds `message`, or by later ones.
    review_changed_since(session: SessionId, message: MessageId) -> Vec<String>
        = app.checkpoints.files_changed_since(&session, message).await?;
    review_revert_since(session: SessionId, message: MessageId) -> Rollback
        = app.checkpoints.roll_back_since(&session, message).await?;

    /// Stale on `rules_changed` and `settings_changed`.
    rules_list() -> Vec<Rule> = app.approvals.rules();
    rules_revoke(rule: Rule) -> () = app.approvals.revoke(&rule)?;
    /// Why commands cannot be confined on this machine, if they cannot.
    rules_confinement_problem() -> Option<Problem> = app.backend.confinement_problem().await;
    rules_denied() -> DenyRules = app.config.deny_rules()?;
    rules_set_denied(rules: DenyRules) -> () = app.config.set_deny_rules(&rules)?;

    /// `progress` gets the bytes of the download.
    runtimes_install(runtime: Runtime, progress: Channel<Progress>) -> ()
        = app.runtimes.install(runtime, |it| drop(progress.send(it))).await?;

    settings_get() -> SettingsView = app.settings_view();
    settings_set(preference: Preference) -> () = app.config.set_preference(&preference)?;
    /// Writes a variable to `.env`. No command reads one.
    settings_set_secret(name: String, value: Secret) -> () = app.config.set_secret(&name, &value)?;

    /// The open setup cards, oldest first. Stale on `setups_changed`. The commands that advance
    /// a card return at once; its `step` shows their progress and failure.
    setups_list() -> Vec<SetupCard> = app.setups.list();
    /// Why install links were refused. Each is returned once, so ask on `setups_changed`.
    setups_take_refusals() -> Vec<Problem> = app.setups.take_refused_links();
    /// Opens a card. It runs nothing and saves nothing.
    setups_open(request: SetupRequest) -> SetupId = app.setups.open(request)?;
    setups_confine(id: SetupId, is_confined: bool) -> () = app.setups.confine(id, is_confined)?;
    setups_connect(id: SetupId, input: SetupInput) -> () = app.setups.connect(id, input)?;
    /// Cancels the attempt that is under way, and returns to the form.
    setups_back(id: SetupId) -> () = app.setups.go_back(id)?;
    /// Takes the address that a sign-in redirected to.
    setups_paste(id: SetupId, url: String) -> () = app.setups.paste(id, &url)?;
    /// Saves what was last tried, so offer it only while the form is unchanged.
    setups_save_anyway(id: SetupId) -> () = app.setups.save_anyway(id)?;
    /// Saves the server, with the checklist's choices by tool name.
    setups_confirm(id: SetupId, choices: ToolChoices) -> () = app.setups.confirm(id, choices)?;
    /// Asks for the tools again, with no new sign-in.
    setups_discover(id: SetupId) -> () = app.setups.discover(id)?;
    /// Closes a card, and cancels the setup if it has saved nothing yet.
    setups_close(id: SetupId) -> () = app.setups.close(id);

    /// Stale on `skills_changed` and `settings_changed`. Files added by hand send no event.
    skills_list() -> SkillList = app.skills.list();
    /// The whole file, with secrets masked.
    skills_text(file: ProseFile) -> String = app.skills.text(&file)?;
    /// `shown` is the text that the edit began with.
    skills_save_text(file: ProseFile, shown: String, text: String) -> ()
        = app.skills.save_text(&file, &shown, &text)?;
    skills_delete(name: String) -> () = app.skills.delete(&name)?;
    /// Returns the new skill's name.
    skills_add(input: SkillInput) -> String = app.skills.add(&input)?;
    skills_set_enabled(name: String, enabled: bool) -> ()
        = app.skills.set_enabled(&name, enabled)?;

    /// Stale on `settings_changed` and `skills_changed`.
    toolsets_list() -> Vec<ToolsetView> = app.toolsets.list().await;
    toolsets_switch(name: String, enabled: bool) -> () = app.toolsets.switch(&[(name, enabled)])?;
    /// Looks again for the keys and programs that the toolsets need.
    toolsets_probe() -> () = app.toolsets.probe_again();

    /// Whether this build has a release address. Without one, the other commands fail.
    updates_are_offered() -> bool = updates::are_offered(desktop);
    /// Nothing means that this version is the newest.
    updates_check() -> Option<UpdateOffer> = updates::check(desktop).await?;
    /// Downloads and verifies the version that was offered. False means cancelled.
    updates_download(version: String, progress: Channel<Progress>) -> bool
        = updates::download(desktop, &version, progress).await?;
    updates_cancel() -> () = updates::cancel(desktop)?;
    /// Stops the engine, installs the download and restarts. False means that a turn runs, and
    /// nothing was done. After `update_not_installed`, only a restart brings the engine back.
    updates_install(force: bool) -> bool = updates::install(desktop, force).await?;
    updates_restart() -> () = updates::restart(desktop)?;
}
