//! `vision_analyze`

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hermes_protocol::{BuiltIn, CallContext, Effect, Place, ToolOutput, ToolSpec, arguments_as};
use hermes_web::{Guard, Sight, Surroundings, spec};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::source::{Source, reading};

const LOAD_LIMIT: Duration = Duration::from_secs(60);

pub struct VisionAnalyze(pub Arc<dyn Surroundings>);

#[derive(Deserialize)]
struct Arguments {
    image_url: String,
    question: String,
}

#[async_trait]
impl BuiltIn for VisionAnalyze {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "image_url": { "type": "string", "description": "A URL or a local path" },
            "question": { "type": "string" },
        });
        spec("vision_analyze", "Look at a picture.", properties, &["image_url", "question"])
    }

    /// Calls side by side could each pass the chat's cost limit before any is counted.
    fn is_read_only(&self) -> bool {
        false
    }

    async fn effects(&self, arguments: &Map<String, Value>, place: Place<'_>) -> Vec<Effect> {
        let arguments = arguments_as::<Arguments>(arguments);
        reading(arguments.iter().map(|it| &it.image_url), place.folder)
    }

    async fn call(&self, arguments: Map<String, Value>, context: &CallContext) -> ToolOutput {
        let Arguments { image_url, question } = match arguments_as(&arguments) {
            Ok(arguments) => arguments,
            Err(why) => return ToolOutput::failed(why),
        };
        let load = async {
            let picture = Source::of(&image_url, &context.folder)
                .picture(&Guard::of(&*self.0), context)
                .await?;
            Ok(ToolOutput { blobs: vec![picture], ..ToolOutput::done("") })
        };
        Sight::follow(context.within(LOAD_LIMIT, load).await, question, &*self.0, context).await
    }
}
