use std::path::PathBuf;

use hermes_protocol::{
    Answer, AskId, BlankChat, ChatFilter, ChatOptions, ChatSummary, ChatTarget, ChatView,
    FieldValues, MessageId, MessagePage, ModelChoice, PromptCommand, SLASH_COMMANDS, Sent,
    SessionId, SlashInfo, ToolCost, Versions,
};
use tauri::State;

use super::{Reply, app};
use crate::engine::Engine;

#[tauri::command]
pub async fn chat_list(
    engine: State<'_, Engine>,
    filter: ChatFilter,
    limit: u32,
) -> Reply<Vec<ChatSummary>> {
    app(&engine)?.own_chats(&filter, limit)
}

#[tauri::command]
pub async fn chat_blank(engine: State<'_, Engine>) -> Reply<BlankChat> {
    app(&engine)?.blank_chat()
}

#[tauri::command]
pub async fn chat_open(engine: State<'_, Engine>, session: SessionId) -> Reply<ChatView> {
    app(&engine)?.open_chat(&session)
}

#[tauri::command]
pub async fn chat_earlier(
    engine: State<'_, Engine>,
    session: SessionId,
    before: MessageId,
    reaching: Option<MessageId>,
) -> Reply<MessagePage> {
    match reaching {
        Some(target) => app(&engine)?.messages_back_to(&session, before, target),
        None => app(&engine)?.earlier_messages(&session, before),
    }
}

#[tauri::command]
pub async fn chat_send(engine: State<'_, Engine>, target: ChatTarget, text: String) -> Reply<Sent> {
    app(&engine)?.send(target, &text).await
}

#[tauri::command]
pub async fn chat_resume(engine: State<'_, Engine>, session: SessionId) -> Reply<()> {
    app(&engine)?.resume(&session)
}

#[tauri::command]
pub async fn chat_stop(engine: State<'_, Engine>, session: SessionId) -> Reply<()> {
    app(&engine)?.stop(&session);
    Ok(())
}

#[tauri::command]
pub async fn chat_answer(engine: State<'_, Engine>, ask: AskId, answer: Answer) -> Reply<()> {
    app(&engine)?.answer(ask, answer)
}

#[tauri::command]
pub async fn chat_unqueue(
    engine: State<'_, Engine>,
    session: SessionId,
    index: usize,
) -> Reply<()> {
    app(&engine)?.unqueue(&session, index);
    Ok(())
}

#[tauri::command]
pub async fn chat_set_options(
    engine: State<'_, Engine>,
    session: Option<SessionId>,
    options: ChatOptions,
) -> Reply<ChatOptions> {
    app(&engine)?.set_chat_options(session.as_ref(), options)
}

#[tauri::command]
pub async fn chat_tool_cost(engine: State<'_, Engine>, options: ChatOptions) -> Reply<ToolCost> {
    Ok(app(&engine)?.tool_cost(&options).await)
}

#[tauri::command]
pub async fn chat_save_draft(
    engine: State<'_, Engine>,
    session: Option<SessionId>,
    text: String,
) -> Reply<()> {
    app(&engine)?.save_draft(session.as_ref(), &text)
}

#[tauri::command]
pub async fn chat_rename(
    engine: State<'_, Engine>,
    session: SessionId,
    title: String,
) -> Reply<()> {
    app(&engine)?.rename_chat(&session, &title)
}

#[tauri::command]
pub async fn chat_delete(engine: State<'_, Engine>, session: SessionId) -> Reply<()> {
    app(&engine)?.delete_chat(&session)
}

#[tauri::command]
pub async fn chat_prompts(engine: State<'_, Engine>, folder: PathBuf) -> Reply<Vec<PromptCommand>> {
    Ok(app(&engine)?.prompts(&folder).await)
}

#[tauri::command]
pub async fn chat_send_prompt(
    engine: State<'_, Engine>,
    target: ChatTarget,
    command: String,
    values: FieldValues,
) -> Reply<Sent> {
    app(&engine)?.send_prompt(target, &command, &values).await
}

#[tauri::command]
pub async fn chat_folders(engine: State<'_, Engine>) -> Reply<Vec<String>> {
    app(&engine)?.chat_folders()
}

#[tauri::command]
pub async fn chat_resend(
    engine: State<'_, Engine>,
    session: SessionId,
    message: MessageId,
    text: Option<String>,
    model: Option<ModelChoice>,
) -> Reply<()> {
    app(&engine)?.resend(&session, message, text.as_deref(), model)
}

#[tauri::command]
pub async fn chat_versions(engine: State<'_, Engine>, session: SessionId) -> Reply<Vec<Versions>> {
    app(&engine)?.versions(&session)
}

#[tauri::command]
pub async fn chat_show_version(
    engine: State<'_, Engine>,
    session: SessionId,
    message: MessageId,
) -> Reply<bool> {
    app(&engine)?.show_version(&session, message)
}

#[tauri::command]
pub async fn chat_branch(
    engine: State<'_, Engine>,
    session: SessionId,
    message: MessageId,
) -> Reply<SessionId> {
    app(&engine)?.branch(&session, Some(message))
}

#[tauri::command]
pub async fn chat_set_pinned(
    engine: State<'_, Engine>,
    session: SessionId,
    pinned: bool,
) -> Reply<()> {
    app(&engine)?.set_pinned(&session, pinned)
}

#[tauri::command]
pub async fn chat_commands() -> Vec<SlashInfo> {
    SLASH_COMMANDS.to_vec()
}
