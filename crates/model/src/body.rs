//! What goes into a request, and its bytes.

use std::borrow::Cow;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hermes_protocol::{Effort, EncodedImage, ModelCapabilities};
use serde::Serialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::history::{self, Turn, UserPart};
use crate::refusal::Feature;
use crate::schema::OfferedTool;
use crate::vendor::Vendor;

/// OpenAI takes no lower limit on Responses, nor through a gateway that uses it.
pub const MIN_OUTPUT_TOKENS: u64 = 16;
pub const OUTPUT_LIMIT_FIELDS: [Feature; 3] =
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
    /// That limit is a vendor's default or a cap, and not one that the user has set.
    pub has_own_limit: bool,
    pub extra_body: &'a Map<String, Value>,
}

impl RequestPlan<'_> {
    pub fn takes(&self, feature: Feature) -> bool {
        !feature.is_refused(self.facts)
    }

    /// The effort for an API whose highest level is `high`.
    pub fn effort(&self) -> Option<Effort> {
        self.effort_up_to(Effort::High)
    }

    /// A model that cannot stop reasoning is asked for the least instead.
    pub fn effort_up_to(&self, highest: Effort) -> Option<Effort> {
        let takes = |effort| self.takes(Feature::Effort(effort));
        let effort = match self.asked_effort? {
            Effort::None if !takes(Effort::None) => Effort::Low,
            Effort::Max if highest != Effort::Max || !takes(Effort::Max) => Effort::High,
            asked => asked,
        };
        takes(effort).then_some(effort)
    }

    /// OpenAI and xAI route by this, so that a chat's requests meet the same cache. It is made from
    /// how the chat begins, and so tells them nothing that they are not sent.
    pub fn cache_key(&self) -> Option<String> {
        if !matches!(self.vendor, Vendor::OpenAi | Vendor::Xai) || !self.takes(Feature::CacheKey) {
            return None;
        }
        let mut digest = Sha256::new().chain_update(self.system.unwrap_or_default());
        if let Some(Turn::User(pieces)) = self.turns.first()
            && let Some(UserPart::Text(text)) = pieces.first()
        {
            digest.update(text);
        }
        Some(BASE64_URL_SAFE_NO_PAD.encode(digest.finalize()))
    }
}

pub struct Body {
    fields: Map<String, Value>,
    /// The optional features that the body uses.
    pub features: Vec<Feature>,
    pub holds_opaque: bool,
    pub pictures: usize,
    /// What Ollama could still be asked for, if our guess at the prompt's size is too low.
    pub larger_context: Option<u64>,
    pub has_own_limit: bool,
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
        let (mut from_user, mut in_results) = (0, 0);
        for turn in &plan.turns {
            match turn {
                Turn::User(all) => {
                    from_user += all.iter().filter(|it| matches!(it, UserPart::Picture(_))).count();
                }
                Turn::Results(all) => in_results += all.iter().flat_map(|it| &it.pictures).count(),
                Turn::Assistant(_) => {}
            }
        }
        let user_after_results =
            plan.turns.windows(2).any(|pair| matches!(pair, [Turn::Results(_), Turn::User(_)]));
        let mut body = Self {
            fields: Map::new(),
            features: Vec::new(),
            holds_opaque: history::holds_opaque(&plan.turns),
            larger_context: None,
            pictures: from_user + in_results,
            has_own_limit: plan.has_own_limit,
            is_capped: plan.max_output_tokens.is_some(),
            transcript_key,
            transcript: serde_json::to_string(transcript).expect("every key is a string"),
        };
        body.features.extend((in_results > 0).then_some(Feature::PicturesInResults));
        body.features.extend(user_after_results.then_some(Feature::UserAfterResults));
        body.set("model", plan.model);
        body.set("stream", true);
        if let Some(key) = plan.cache_key() {
            body.set_feature(Feature::CacheKey, "prompt_cache_key", key);
        }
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
        let mut fields = Cow::Borrowed(&self.fields);
        for (key, value) in extra.iter().filter(|(key, _)| *key != self.transcript_key) {
            match value {
                Value::Null => fields.to_mut().shift_remove(key),
                _ => fields.to_mut().insert(key.clone(), value.clone()),
            };
        }
        if let Some(cap) = self.output_limit().filter(|_| self.is_capped) {
            keep_under(cap, fields.to_mut());
        }
        let mut text = serde_json::to_string(&fields).expect("every key is a string");
        // The closing brace moves behind the transcript.
        text.pop();
        let comma = if fields.is_empty() { "" } else { "," };
        text.extend([comma, "\"", self.transcript_key, "\":", &self.transcript, "}"]);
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
