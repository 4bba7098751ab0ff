//! `hermes mcp serve`: Hermes as an MCP server. The client is not the user, so it runs no slash
//! command, passes no limit, and gives no approval that lasts.

mod ask_tool;
mod client;
mod feed;
mod messaging;
mod questions;
mod reading;
mod tools;
mod turn;

use std::sync::Arc;

use hermes_app::App;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::DuplexStream;
use tokio_util::sync::CancellationToken;

use self::ask_tool::AskTool;
use self::client::{Client, ToolError, ToolReply};

type Context = RequestContext<RoleServer>;

/// Answers one client until its input ends, which `input_ended` also says.
pub async fn serve(
    app: &App,
    input: DuplexStream,
    input_ended: CancellationToken,
) -> Result<(), String> {
    let client = Arc::new(Client::new(app));
    let server = Server { ask_tool: AskTool::new(client.clone(), input_ended), client };
    match server.serve((input, tokio::io::stdout())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}

struct Server {
    client: Arc<Client>,
    ask_tool: AskTool,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("hermes", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(typed(self.client.tools().into())?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.client.runs_turn(&request.name) {
            return self.ask_tool.call(request, &context).await;
        }
        let arguments = request.arguments.unwrap_or_default();
        let waited = tokio::select! {
            waited = self.client.wait(&request.name, &arguments) => waited,
            () = context.ct.cancelled() => Some(Err(ToolError("The call was cancelled.".into()))),
        };
        if let Some(outcome) = waited {
            return response(outcome);
        }
        let client = self.client.clone();
        let name = request.name.clone();
        let read = move || client.read(&name, &arguments);
        match tokio::task::spawn_blocking(read).await.map_err(internal)? {
            Some(outcome) => response(outcome),
            None => Err(ErrorData::invalid_params(format!("Unknown tool: {}", request.name), None)),
        }
    }
}

fn response(outcome: Result<ToolReply, ToolError>) -> Result<CallToolResponse, ErrorData> {
    let text = |text: String| json!({"type": "text", "text": text});
    let result = match outcome {
        Err(ToolError(why)) => json!({"content": [text(why)], "isError": true}),
        Ok(ToolReply { value: Value::String(words), .. }) => json!({"content": [text(words)]}),
        Ok(ToolReply { value, pictures }) => {
            let pictures = pictures
                .into_iter()
                .map(|it| json!({"type": "image", "mimeType": it.mime_type, "data": it.base64}));
            let content: Vec<Value> =
                [text(value.to_string())].into_iter().chain(pictures).collect();
            // Some clients drop the content, pictures and all, when there is structured content.
            match content.len() {
                1 => json!({"content": content, "structuredContent": value}),
                _ => json!({"content": content}),
            }
        }
    };
    typed(result).map(CallToolResponse::Complete)
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(internal)
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
