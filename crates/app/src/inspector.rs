//! Looking into a server, and calling its tools by hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hermes_agent::{Chat, Gate};
use hermes_mcp::form;
use hermes_protocol::{
    CallId, Ending, InspectorView, Invocation, Message, Problem, Resource, SessionId, ToolDetail,
    ToolInput, ToolOutcome, ToolRef, ToolResult, TrafficEntry,
};

use crate::App;
use crate::running::{Kind, RunningChat};
use crate::toolbox::ChatTools;

/// How the ids of the inspector's sessions begin.
pub const INSPECTOR: &str = "inspector:";

impl App {
    pub fn inspector(&self, server: &str) -> InspectorView {
        let session = SessionId(format!("{INSPECTOR}{server}"));
        self.0.live.snapshot(&session, |turn, seq| InspectorView {
            session: session.clone(),
            turn,
            seq,
        })
    }

    pub fn tool_detail(&self, tool: &ToolRef) -> Result<ToolDetail, Problem> {
        self.0.supervisor.tool_detail(&tool.server, &tool.name, &self.shown_folder())
    }

    /// `folder` is that of the chat that asks, if one does.
    pub async fn resources(
        &self,
        server: &str,
        folder: Option<&Path>,
    ) -> Result<Vec<Resource>, Problem> {
        self.0.supervisor.resources(server, folder.unwrap_or(&self.shown_folder())).await
    }

    /// Empty for a server that has never been started.
    pub fn server_traffic(&self, name: &str) -> Vec<TrafficEntry> {
        self.0.supervisor.traffic(name).unwrap_or_default()
    }

    /// Calls a tool through the gate, as a model would. Its progress and its questions are chat
    /// events of the server's [`Self::inspector`], and it is stopped as a chat is.
    pub async fn call_tool(&self, tool: ToolRef, input: ToolInput) -> Result<ToolResult, Problem> {
        let folder = self.shown_folder();
        let tools = ChatTools::of_servers(self, &folder).await;
        let fields = form::fields_of(&tools.input_schema(&tool)?);
        let arguments = match input {
            ToolInput::Form { values } => Ok(form::json_of(&fields, &values)?),
            ToolInput::Json { text } => hermes_agent::parse_arguments(&text),
        };
        let (session, id) = (self.inspector(&tool.server).session, CallId("inspector".to_owned()));
        let cancel = self.0.live.begin(&session)?;
        let app = self.clone();
        let run = async move {
            let chat = Arc::new(RunningChat::new(&app, &session, Kind::Inspector));
            let context = app.chat_context(&session, folder);
            let gate = Gate { chat: chat.clone(), tools: &tools, context, cancel };
            let result = match arguments {
                Ok(arguments) => gate.call(Invocation { id, tool, arguments }).await,
                Err(why) => ToolResult::bare(id, ToolOutcome::Failed, why),
            };
            let saved = chat.save(Message::Tool(result));
            app.0.live.end(&session, Ending::Complete, (), drop);
            saved
        };
        let saved = self.0.turns.spawn_on(run, &self.0.runtime).await;
        match saved.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))? {
            Message::Tool(result) => Ok(result),
            _ => unreachable!("saving keeps the role"),
        }
    }

    /// The folder whose connection the MCP tab shows, for a server that has one per folder.
    pub(crate) fn shown_folder(&self) -> PathBuf {
        self.0.supervisor.recent_folder().unwrap_or_else(|| self.default_folder())
    }
}
