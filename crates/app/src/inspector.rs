//! Looking into a server, and calling its tools by hand.

use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use hermes_agent::{Chat, Gate};
use hermes_mcp::{Supervisor, form};
use hermes_protocol::{
    CallId, Ending, InspectorView, Invocation, Message, Problem, Resource, SessionId, ToolDetail,
    ToolInput, ToolOutcome, ToolRef, ToolResult, TrafficEntry,
};

use crate::chat_contexts::INSPECTOR;
use crate::running_chat::ChatKind;
use crate::{ChatContexts, LiveTurns, RunningChats, Servers, Tasks, Toolboxes};

#[derive(new)]
pub struct Inspector {
    contexts: Arc<ChatContexts>,
    live: Arc<LiveTurns>,
    servers: Arc<Servers>,
    supervisor: Supervisor,
    tasks: Tasks,
    toolboxes: Arc<Toolboxes>,
    running_chats: Arc<RunningChats>,
}

impl Inspector {
    pub fn view(&self, server: &str) -> InspectorView {
        let session = SessionId(format!("{INSPECTOR}{server}"));
        self.live.snapshot(&session, |turn, seq| InspectorView {
            session: session.clone(),
            turn,
            seq,
        })
    }

    pub fn tool_detail(&self, tool: &ToolRef) -> Result<ToolDetail, Problem> {
        self.supervisor.tool_detail(&tool.server, &tool.name, &self.servers.shown_folder())
    }

    /// `folder` is that of the chat that asks, if one does.
    pub async fn resources(
        &self,
        server: &str,
        folder: Option<&Path>,
    ) -> Result<Vec<Resource>, Problem> {
        self.supervisor.resources(server, folder.unwrap_or(&self.servers.shown_folder())).await
    }

    /// Empty for a server that has never been started.
    pub fn traffic(&self, name: &str) -> Vec<TrafficEntry> {
        self.supervisor.traffic(name).unwrap_or_default()
    }

    /// Calls a tool through the gate, as a model would. Its progress and its questions are chat
    /// events of the server's [`Self::view`], and it is stopped as a chat is.
    pub async fn call_tool(&self, tool: ToolRef, input: ToolInput) -> Result<ToolResult, Problem> {
        let folder = self.servers.shown_folder();
        let tools = self.toolboxes.of_servers(&folder).await;
        let fields = form::fields_of(&tools.input_schema(&tool)?);
        let arguments = match input {
            ToolInput::Form { values } => Ok(form::json_of(&fields, &values)?),
            ToolInput::Json { text } => hermes_agent::parse_arguments(&text),
        };
        let session = self.view(&tool.server).session;
        let id = CallId("inspector".to_owned());
        let cancel = self.live.begin(&session)?;
        let chat = Arc::new(self.running_chats.open(&session, ChatKind::Inspector));
        let context = self.contexts.of(&session, folder);
        let live = self.live.clone();
        let run = async move {
            let gate = Gate { chat: chat.clone(), tools: &tools, context, cancel };
            let result = match arguments {
                Ok(arguments) => gate.call(Invocation { id, tool, arguments }).await,
                Err(why) => ToolResult::bare(id, ToolOutcome::Failed, why),
            };
            let saved = chat.save(Message::Tool(result));
            live.end(&session, Ending::Complete, (), drop);
            saved
        };
        let saved = self.tasks.spawn(run).await;
        match saved.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))? {
            Message::Tool(result) => Ok(result),
            _ => unreachable!("saving keeps the role"),
        }
    }
}
