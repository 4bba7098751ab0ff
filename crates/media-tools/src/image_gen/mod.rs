//! `image_generate`

mod fal;
mod openai;

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hermes_config::ImageService;
use hermes_media::MAX_FILE_BYTES;
use hermes_protocol::{Blob, CallContext, Effect, Probed, Tool, ToolOutput, ToolScope};
use hermes_web::{Api, Guard, ToolHost, download};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::source::{load_picture, picture, read_effects};

const MAX_PROMPT_CHARACTERS: usize = 32_000;
const MAX_REFERENCES: usize = 8;

pub struct ImageGenerate(Arc<dyn ToolHost>);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    prompt: String,
    aspect_ratio: Option<AspectRatio>,
    /// A picture to edit: URL or local path
    image_url: Option<String>,
    reference_image_urls: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum AspectRatio {
    #[default]
    Landscape,
    Square,
    Portrait,
}

struct ImageRequest<'a> {
    model: &'a str,
    prompt: &'a str,
    /// An edit without a shape keeps that of its picture.
    ratio: Option<AspectRatio>,
    references: Vec<Blob>,
}

impl Input {
    fn references(&self) -> impl Iterator<Item = &String> {
        let all = self.image_url.iter().chain(self.reference_image_urls.iter().flatten());
        all.filter(|text| !text.trim().is_empty())
    }
}

impl AspectRatio {
    fn pick(self, [landscape, square, portrait]: [&'static str; 3]) -> &'static str {
        match self {
            Self::Landscape => landscape,
            Self::Square => square,
            Self::Portrait => portrait,
        }
    }
}

impl ImageGenerate {
    pub fn probe(tool_host: Arc<dyn ToolHost>) -> Probed {
        match tool_host.config().image_service() {
            Ok(ImageService::Fal { service, .. } | ImageService::OpenAi { service, .. }) => {
                tool_host.redactor().learn(service.key);
                Probed::ready(Self(tool_host))
            }
            Err(need) => Probed::lacking(Self::NAME, need),
        }
    }
}

impl Tool for ImageGenerate {
    type Input = Input;
    const NAME: &str = "image_generate";
    const DESCRIPTION: &str = "Make or edit a picture. The user is shown it.";
    const TIMEOUT: Option<Duration> = Some(Duration::from_secs(300));

    async fn effects(&self, input: &Input, scope: ToolScope<'_>) -> Vec<Effect> {
        read_effects(input.references(), scope.folder)
    }

    async fn call(&self, input: Input, context: &CallContext) -> Result<ToolOutput, String> {
        let prompt = input.prompt.trim();
        let guard = Guard::of(&*self.0);
        guard.check_argument("prompt", prompt, MAX_PROMPT_CHARACTERS)?;
        let sources: Vec<&String> = input.references().collect();
        if sources.len() > MAX_REFERENCES {
            return Err(format!("Not run: give {MAX_REFERENCES} pictures at most."));
        }
        let mut references = Vec::new();
        for text in sources {
            let picture = load_picture(text, &guard, context).await;
            references.push(picture.map_err(|why| format!("Not run: {text}: {why}"))?);
        }
        let chosen =
            self.0.config().image_service().map_err(|need| format!("{} {need}.", Self::NAME))?;
        let (ImageService::Fal { service, model } | ImageService::OpenAi { service, model }) =
            &chosen;
        let api = Api::new(service.clone(), &*self.0)?;
        let ratio = input.aspect_ratio.or(references.is_empty().then(AspectRatio::default));
        let job = ImageRequest { model, prompt, ratio, references };
        let generated = match chosen {
            ImageService::Fal { .. } => fal::generate(&api, &job).await?,
            ImageService::OpenAi { .. } => openai::generate(&api, &job).await?,
        };
        let url = generated.ok_or_else(|| format!("{} sent no picture.", service.name))?;
        let bytes = match url.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, text)) => {
                BASE64_STANDARD.decode(text.trim()).map_err(|_| "The picture arrived damaged.")?
            }
            None => {
                let guard = guard.trusting(&service.base_url);
                let unfetched =
                    |why| format!("The picture is at {url}, and was not fetched. {why}");
                download(&guard, &url, MAX_FILE_BYTES as usize).await.map_err(unfetched)?.bytes
            }
        };
        Ok(ToolOutput { blobs: vec![picture(bytes).await?], ..ToolOutput::done("") })
    }
}
