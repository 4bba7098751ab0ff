//! What the web and media tools need from the engine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use hermes_config::Config;
use hermes_platform::process::{Program, SearchPath};
use hermes_protocol::{Blob, CallContext, ToolOutput};
use hermes_secrets::Redactor;

#[async_trait]
pub trait ToolHost: Send + Sync {
    /// The current config, so that a revoked permission takes effect at once.
    fn config(&self) -> Arc<Config>;

    fn home(&self) -> &Path;

    fn redactor(&self) -> &Redactor;

    async fn search_path(&self) -> &SearchPath;

    /// Shows the pictures to the chat's model, or has another model answer about them. It keeps
    /// its own time limit, and stops on Stop.
    async fn look(&self, request: VisionRequest, context: &CallContext) -> ToolOutput;

    /// The first of these programs that is installed.
    async fn find_program(&self, names: &[&str]) -> Option<PathBuf> {
        let path = self.search_path().await;
        let cwd = self.home();
        names
            .iter()
            .find_map(|command| path.find(&Program { command, args: &[], env: &[], cwd }).ok())
    }
}

pub struct VisionRequest {
    /// Four at most.
    pub pictures: Vec<Blob>,
    /// Says what the pictures show, such as "The screen, 1280 by 720".
    pub caption: String,
    pub question: String,
}

impl VisionRequest {
    /// Has a model look at the pictures of an output, with its text as their caption. An output
    /// without pictures is returned unchanged.
    pub async fn analyze_output(
        output: ToolOutput,
        question: String,
        tool_host: &dyn ToolHost,
        context: &CallContext,
    ) -> ToolOutput {
        if output.blobs.is_empty() {
            return output;
        }
        let request = Self { pictures: output.blobs, caption: output.text, question };
        tool_host.look(request, context).await
    }
}
