//! The page's commands. Each calls one method of the engine; `capabilities/main.json` lists them.

mod app;
mod archive;
mod attachments;
mod automations;
mod budgets;
mod chat;
mod inspector;
mod mcp;
mod media;
mod models;
mod oauth;
mod policy;
mod review;
mod settings;
mod setup;
mod skills;
mod tools;

use hermes_app::App;
use hermes_protocol::Problem;
use tauri::State;
use tauri::ipc::Invoke;

use crate::engine::Engine;

type Reply<T> = Result<T, Problem>;

fn app<'a>(engine: &'a State<'_, Engine>) -> Reply<&'a App> {
    engine.app.as_ref().map_err(Clone::clone)
}

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        app::app_subscribe,
        app::app_drawn,
        app::app_open_link,
        app::app_open_config,
        app::app_open_in_editor,
        app::app_show_folder,
        app::app_attach_menu,
        app::app_pick_folder,
        app::app_pick_files,
        app::app_notify,
        chat::chat_list,
        chat::chat_blank,
        chat::chat_open,
        chat::chat_earlier,
        chat::chat_send,
        chat::chat_prompts,
        chat::chat_send_prompt,
        chat::chat_resume,
        chat::chat_stop,
        chat::chat_answer,
        chat::chat_unqueue,
        chat::chat_set_options,
        chat::chat_tool_cost,
        chat::chat_save_draft,
        chat::chat_rename,
        chat::chat_delete,
        chat::chat_folders,
        chat::chat_resend,
        chat::chat_versions,
        chat::chat_show_version,
        review::review_diff,
        review::review_revert,
        review::review_undo,
        review::review_changed_since,
        review::review_revert_since,
        chat::chat_branch,
        chat::chat_set_pinned,
        chat::chat_commands,
        attachments::attachments_list,
        attachments::attachments_add_files,
        attachments::attachments_add_bytes,
        attachments::attachments_add_resource,
        attachments::attachments_remove,
        media::media_save,
        media::media_reveal,
        inspector::inspector_open,
        inspector::inspector_tool,
        inspector::inspector_call,
        inspector::inspector_traffic,
        inspector::inspector_resources,
        oauth::oauth_begin,
        oauth::oauth_finish,
        oauth::oauth_paste,
        oauth::oauth_cancel,
        oauth::oauth_sign_out,
        oauth::oauth_set_client,
        mcp::mcp_list,
        mcp::mcp_draft,
        mcp::mcp_text,
        mcp::mcp_save,
        mcp::mcp_test_input,
        mcp::mcp_test,
        mcp::mcp_cancel_test,
        mcp::mcp_remove,
        mcp::mcp_set_enabled,
        mcp::mcp_set_tools_enabled,
        mcp::mcp_restart,
        mcp::mcp_keep_waiting,
        mcp::mcp_add_sandbox_folder,
        mcp::mcp_stop_now,
        mcp::mcp_reload,
        mcp::mcp_log,
        mcp::mcp_set_permission,
        mcp::mcp_review,
        mcp::mcp_accept_tools,
        mcp::mcp_add_caution,
        models::models_find_local,
        models::models_list,
        models::models_check,
        models::models_cancel_check,
        models::models_save_provider,
        models::models_remove_provider,
        models::models_set_default,
        automations::automations_get,
        automations::gateway_start,
        automations::gateway_stop,
        automations::job_preview,
        automations::job_save,
        automations::job_set_paused,
        automations::job_run,
        automations::job_remove,
        automations::subscription_end,
        budgets::budget_of_chat,
        budgets::budget_report,
        budgets::budget_export,
        budgets::budget_draft,
        budgets::budget_save,
        budgets::budget_set_model_price,
        budgets::rules_list,
        budgets::rules_revoke,
        policy::rules_denied,
        policy::rules_set_denied,
        policy::held_list,
        policy::held_settle,
        policy::rules_confinement_problem,
        setup::catalog_list,
        setup::catalog_suggest,
        setup::catalog_dismiss,
        setup::setup_list,
        setup::setup_take_refusals,
        setup::setup_open,
        setup::setup_connect,
        setup::setup_back,
        setup::setup_paste,
        setup::setup_save_anyway,
        setup::setup_confirm,
        setup::setup_discover,
        setup::setup_close,
        skills::import_offers,
        skills::import_preview,
        skills::import_run,
        skills::skills_list,
        skills::skills_text,
        skills::skills_add,
        skills::skills_set_enabled,
        tools::toolsets_list,
        tools::toolsets_switch,
        tools::toolsets_probe,
        tools::memory_list,
        tools::memory_change,
        archive::chat_search,
        archive::chat_export,
        archive::chat_prunable,
        archive::chat_prune,
        settings::settings_get,
        settings::settings_set,
        settings::settings_set_secret,
    ]
}
