//! What goes into a request, and its bytes.

use hermes_protocol::{Effort, EncodedImage, ModelCapabilities};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::history::{self, Turn, UserPart};
use crate::refusal::Feature;
use crate::schema::OfferedTool;
use crate::vendor::Vendor;

/// OpenAI takes no lower limit on Responses, nor through a gateway that uses it.
pub const MIN_OUTPUT_TOKENS: u64 = 16;
const OUTPUT_LIMIT_FIELDS: [Feature; 3] =
    [Feature::MaxTokens, Feature::MaxCompletionTokens, Feature::MaxOutputTokens];

/// A request, reduced to what the model is known to accept.
pub struct RequestPlan<'a> {
    pub model: &'a str,
    pub vendor: Vendor,
    pub facts: &'a ModelCapabilities,
    pub system: Option<&'a str>,
    pub turns: Vec<Turn<'a>>,
    pub tools: &'a [OfferedTool<'a>],
    pub asked_effort: Option<Effort>,
    pub max_output_tokens: Option<u64>,
}

impl RequestPlan<'_> {
    pub fn takes(&self, feature: Feature) -> bool {
        !feature.is_refused(self.facts)
    }

    /// A model that cannot stop reasoning is asked for the least instead.
    pub fn effort(&self) -> Option<Effort> {
        let effort = match self.asked_effort? {
            Effort::None if !self.takes(Feature::Effort(Effort::None)) => Effort::Low,
            asked => asked,
        };
        self.takes(Feature::Effort(effort)).then_some(effort)
    }
}

pub struct Body {
    fields: Map<String, Value>,
    /// The optional features that the body uses.
    pub features: Vec<Feature>,
    pub holds_opaque: bool,
    pub holds_pictures: bool,
    /// The caller set the output limit, so it is not a default.
    is_capped: bool,
    transcript_key: &'static str,
    /// The transcript is kept as JSON text, since a `Value` would round long numbers in arguments.
    transcript: String,
}

impl Body {
    pub fn new(
        plan: &RequestPlan<'_>,
        transcript_key: &'static str,
        transcript: &impl Serialize,
    ) -> Self {
        let pictures_in_results = plan.turns.iter().any(
            |turn| matches!(turn, Turn::Results(all) if all.iter().any(|a| !a.pictures.is_empty())),
        );
        let pictures_from_user = plan.turns.iter().any(
            |turn| matches!(turn, Turn::User(all) if all.iter().any(|p| matches!(p, UserPart::Picture(_)))),
        );
        let user_after_results =
            plan.turns.windows(2).any(|pair| matches!(pair, [Turn::Results(_), Turn::User(_)]));
        let mut body = Self {
            fields: Map::new(),
            features: Vec::new(),
            holds_opaque: history::holds_opaque(&plan.turns),
            holds_pictures: pictures_in_results || pictures_from_user,
            is_capped: plan.max_output_tokens.is_some(),
            transcript_key,
            transcript: serde_json::to_string(transcript).expect("every key is a string"),
        };
        body.features.extend(pictures_in_results.then_some(Feature::PicturesInResults));
        body.features.extend(user_after_results.then_some(Feature::UserAfterResults));
        body.set("model", plan.model);
        body.set("stream", true);
        body
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    pub fn set_feature(&mut self, feature: Feature, key: &str, value: impl Into<Value>) {
        self.features.push(feature);
        self.set(key, value);
    }

    pub fn output_limit(&self) -> Option<u64> {
        OUTPUT_LIMIT_FIELDS.iter().find_map(|feature| self.fields.get(feature.name())?.as_u64())
    }

    /// The transcript comes last, so that the next request begins with these same bytes.
    /// A field of `extra` replaces ours, and a null removes it.
    pub fn to_bytes(&self, extra: &Map<String, Value>) -> Vec<u8> {
        let mut fields = self.fields.clone();
        for (key, value) in extra.iter().filter(|(key, _)| *key != self.transcript_key) {
            match value {
                Value::Null => fields.shift_remove(key),
                _ => fields.insert(key.clone(), value.clone()),
            };
        }
        if let Some(cap) = self.output_limit().filter(|_| self.is_capped) {
            keep_under(cap, &mut fields);
        }
        let mut text = String::from("{");
        text.extend(fields.iter().map(|(key, value)| format!("{}:{value},", json!(key))));
        text.extend(["\"", self.transcript_key, "\":", &self.transcript, "}"]);
        text.into_bytes()
    }
}

/// A picture as the two OpenAI APIs take it.
pub fn data_url(pixels: &EncodedImage) -> String {
    format!("data:{};base64,{}", pixels.mime_type, pixels.base64)
}

/// The caller's limit may be a cap on what a server spends, so `extra_body` cannot raise it.
fn keep_under(cap: u64, fields: &mut Map<String, Value>) {
    for feature in OUTPUT_LIMIT_FIELDS {
        if let Some(limit) =
            fields.get_mut(feature.name()).filter(|limit| limit.as_u64() > Some(cap))
        {
            *limit = cap.into();
        }
    }
    if fields.get("thinking").and_then(|thinking| thinking["budget_tokens"].as_u64()) >= Some(cap) {
        fields.shift_remove("thinking");
    }
}
