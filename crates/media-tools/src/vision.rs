//! `vision_analyze`

use std::sync::Arc;
use std::time::Duration;

use hermes_protocol::{CallContext, Effect, Tool, ToolOutput, ToolScope};
use hermes_web::{Guard, ToolHost, VisionRequest};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::source::{load_picture, read_effects};

const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub struct VisionAnalyze(pub Arc<dyn ToolHost>);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// URL or path
    image_url: String,
    question: String,
}

// It is not marked read-only: calls side by side could each pass the chat's cost limit before any
// of them is counted.
impl Tool for VisionAnalyze {
    type Input = Input;
    const NAME: &str = "vision_analyze";
    const DESCRIPTION: &str = "Look at a picture.";

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        read_effects([&input.image_url], scope.folder)
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let load = async {
            let picture = load_picture(&input.image_url, &Guard::of(&*self.0), context).await?;
            Ok(ToolOutput { blobs: vec![picture], ..ToolOutput::done("") })
        };
        let loaded = context.within(LOAD_TIMEOUT, load).await;
        Ok(VisionRequest::analyze_output(loaded, input.question, &*self.0, context).await)
    }
}
