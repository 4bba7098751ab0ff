//! Learns from an error which optional part of a request the model does not take.

use hermes_protocol::{Effort, ModelCapabilities};

use crate::api_error::ApiError;
use crate::body::Body;
use crate::schema::{self, OfferedTool, SchemaDigest};

/// An optional part of a request. Its name is saved in [`ModelCapabilities::refuses`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    MaxTokens,
    MaxCompletionTokens,
    MaxOutputTokens,
    /// An output limit of only a few tokens.
    TinyOutput,
    StreamOptions,
    CacheControl,
    CacheKey,
    /// Z.AI's general address, which takes no key of its Coding Plan.
    GeneralAddress,
    EncryptedReasoning,
    ReasoningSummary,
    /// Earlier reasoning, sent back as text.
    PastReasoning,
    /// An earlier reply that comes without any reasoning.
    NoPastReasoning,
    PicturesInResults,
    /// A message of the user's straight after a tool's.
    UserAfterResults,
    AdaptiveThinking,
    BudgetThinking,
    Effort(Effort),
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::MaxTokens => "max_tokens",
            Self::MaxCompletionTokens => "max_completion_tokens",
            Self::MaxOutputTokens => "max_output_tokens",
            Self::TinyOutput => "tiny_output",
            Self::StreamOptions => "stream_options",
            Self::CacheControl => "cache_control",
            Self::CacheKey => "prompt_cache_key",
            Self::GeneralAddress => "general_address",
            Self::EncryptedReasoning => "encrypted_reasoning",
            Self::ReasoningSummary => "reasoning_summary",
            Self::PastReasoning => "past_reasoning",
            Self::NoPastReasoning => "no_past_reasoning",
            Self::PicturesInResults => "pictures_in_results",
            Self::UserAfterResults => "user_after_results",
            Self::AdaptiveThinking => "adaptive_thinking",
            Self::BudgetThinking => "budget_thinking",
            Self::Effort(Effort::None) => "effort_none",
            Self::Effort(Effort::Low) => "effort_low",
            Self::Effort(Effort::Medium) => "effort_medium",
            Self::Effort(Effort::High) => "effort_high",
            Self::Effort(Effort::Max) => "effort_max",
        }
    }

    pub fn is_refused(self, facts: &ModelCapabilities) -> bool {
        facts.refuses.iter().any(|name| name == self.name())
    }

    pub fn refuse(self, facts: &mut ModelCapabilities) {
        if !self.is_refused(facts) {
            facts.refuses.push(self.name().into());
        }
    }

    fn is_blamed_by(self, error: &ApiError) -> bool {
        let about_past = error.contains_any(&["reasoning_content", "'reasoning' is", ".reasoning"])
            && error.contains_any(&["message", "passed back"]);
        let wants_past = about_past && error.contains_any(&["missing", "passed back"]);
        match self {
            Self::MaxTokens | Self::MaxCompletionTokens | Self::MaxOutputTokens => {
                error.contains_any(&[self.name()]) && error.contains_any(UNSUPPORTED)
            }
            Self::TinyOutput => {
                error.contains_any(&["_tokens"]) && error.contains_any(&["minimum", ">= 16"])
            }
            Self::StreamOptions => error.contains_any(&["stream_options", "include_usage"]),
            Self::CacheControl => error.contains_any(&["cache_control"]),
            Self::CacheKey => error.contains_any(&[self.name()]),
            Self::GeneralAddress => error.contains_any(&[r#""code":"1113""#]),
            Self::EncryptedReasoning => {
                error.contains_any(ENCRYPTED) && error.contains_any(UNSUPPORTED)
            }
            Self::ReasoningSummary => {
                error.contains_any(&["reasoning.summary", "reasoning summar"])
            }
            Self::PastReasoning => about_past && !wants_past,
            Self::NoPastReasoning => wants_past,
            Self::PicturesInResults => error.contains_any(TEXT_RESULTS),
            Self::UserAfterResults => {
                error.contains_any(&["role 'user' after role 'tool'", "roles must alternate"])
            }
            Self::AdaptiveThinking | Self::BudgetThinking | Self::Effort(_) => {
                let others = ["reasoning_content", "reasoning.summary", "redacted_thinking"];
                error.contains_any(&["effort", "think", "reasoning", "output_config"])
                    && !error.contains_any(&others)
                    && !error.contains_any(ENCRYPTED)
                    && (error.contains_any(UNSUPPORTED) || error.contains_any(BAD_VALUE))
            }
        }
    }
}

const UNSUPPORTED: &[&str] = &[
    "unsupported",
    "not support",
    "n't support",
    "unrecognized",
    "unknown",
    "unexpected",
    "not permitted",
    "not allowed",
    "extra_forbidden",
];
const BAD_VALUE: &[&str] = &[
    "invalid value",
    "invalid think",
    "invalid reasoning",
    "is invalid",
    "must be",
    "should be",
    "does not match",
    "mandatory",
    "cannot be disabled",
    "only works",
    "restricted to",
];
const ENCRYPTED: &[&str] = &["encrypted content", "encrypted_content"];
/// These phrases are specific, so that one bad schema does not turn off all tools for a model.
const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "does not support tool use",
    "does not support tool call",
    "does not support function call",
    "endpoints found that support tool use",
    "tools are not supported",
    "tools is not supported",
    "'tools' is not supported",
    "`tools` is not supported",
    "tool use is not supported",
    "tool calling is not supported",
    "`tool calling` is not supported",
    "function calling is not enabled",
    "function calling is not supported",
    "unsupported parameter: 'tools'",
    "unsupported param: tools",
    "argument supplied: tools",
    "tools param requires",
    "enable-auto-tool-choice",
];
const TEXT_RESULTS: &[&str] = &[
    "output of tool call should be",
    "only allowed for messages with role 'user'",
    "output': expected a string",
];
/// These phrases are specific, so that one bad picture does not turn off all pictures for a model.
const NO_IMAGES: &[&str] = &[
    "not support image",
    "n't support image",
    "not support vision",
    "not support multimodal",
    "that support image input",
    "image input is not supported",
    "image input is not enabled",
    "image inputs are not supported",
    "images are not supported",
    "image_url is only supported by certain models",
    "not a multimodal model",
    "missing data required for image input",
    "at most 0 image",
    "unknown variant `image",
    "text-only",
    "content must be a string",
    "messages.content.type",
];
const ONE_PICTURE: &[&str] =
    &["image format", "image type", "image size", "image/", "images larger"];
const STALE_OPAQUE: &[&str] = &[
    "signature",
    "redacted_thinking",
    "invalid_encrypted_content",
    "could not be verified",
    "could not decrypt",
    "required following item",
];
const TOO_MANY: &[&str] = &["maximum", "at most", "range", "less than", "too large", "not exceed"];

/// With less, the provider's own word on the balance helps more than a stump of an answer.
const MIN_USEFUL_OUTPUT: u64 = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    Feature(Feature),
    Tools,
    /// The schemas of some tools.
    Schemas(SchemaDigest),
    /// Pictures of any kind.
    Images,
    /// A picture in this transcript. It says nothing about the model.
    Picture,
    /// The most pictures that one request may hold.
    PicturesAbove(usize),
    /// The most output tokens that may be asked for.
    OutputAbove(u64),
    /// The most output tokens that the account can pay for now.
    Unaffordable(u64),
    /// The context that Ollama was asked for is too small, and this is the next size to ask for.
    SmallContext(u64),
    /// The output limit that we chose, for which this transcript leaves no room.
    DefaultOutput,
    /// Opaque data in this transcript. It says nothing about the model.
    Opaque,
}

impl Refusal {
    /// Only something in the body can be blamed. Each retry therefore drops a part, and the retries
    /// end.
    pub fn of(error: &ApiError, body: &Body, tools: &[OfferedTool<'_>]) -> Option<Self> {
        if body.pictures > 0 && error.status == Some(413) {
            return Some(Self::Picture);
        }
        let affordable = error.number_after("can only afford ").map(|tokens| tokens as u64);
        let asked = body.output_limit().unwrap_or(u64::MAX);
        if let Some(tokens) = affordable.filter(|it| (MIN_USEFUL_OUTPUT..asked).contains(it)) {
            return Some(Self::Unaffordable(tokens));
        }
        if let Some(tokens) = body.larger_context.filter(|_| error.is_too_long()) {
            return Some(Self::SmallContext(tokens));
        }
        let general = Feature::GeneralAddress;
        if body.features.contains(&general) && general.is_blamed_by(error) {
            return Some(Self::Feature(general));
        }
        let is_about_output =
            error.contains_any(&["max_tokens", "in the output", "in the completion"]);
        if body.has_own_limit && is_about_output && error.contains_any(&["context"]) {
            return Some(Self::DefaultOutput);
        }
        if !error.may_be_unsupported_feature() {
            return None;
        }
        if !tools.is_empty() && error.contains_any(NO_TOOLS) {
            return Some(Self::Tools);
        }
        // An error about a schema quotes it, and so may hold any of the words looked for below.
        if let Some(digest) = schema::blame(error, tools) {
            return Some(Self::Schemas(digest));
        }
        if body.holds_opaque && error.contains_any(STALE_OPAQUE) {
            return Some(Self::Opaque);
        }
        if body.pictures > 0 && error.contains_any(NO_IMAGES) && !error.contains_any(ONE_PICTURE) {
            return Some(Self::Images);
        }
        if let Some(most) = picture_ceiling(error, body) {
            return Some(Self::PicturesAbove(most));
        }
        let feature = || body.features.iter().copied().find(|feature| feature.is_blamed_by(error));
        // These pictures were invalid, too large or too many. The model may still accept others.
        let picture = body.pictures > 0 && error.contains_any(&["image", "图片"]);
        output_ceiling(error, body)
            .map(Self::OutputAbove)
            .or_else(|| feature().map(Self::Feature))
            .or(picture.then_some(Self::Picture))
    }

    pub fn record(self, facts: &mut ModelCapabilities) {
        match self {
            Self::Feature(feature) => feature.refuse(facts),
            Self::Tools => facts.takes_tools = Some(false),
            Self::OutputAbove(tokens) => facts.max_output_tokens = Some(tokens),
            Self::Schemas(digest) => digest.refuse(facts),
            Self::Images => facts.sees_images = Some(false),
            Self::SmallContext(tokens) => facts.loaded_context = Some(tokens),
            Self::PicturesAbove(most) => facts.max_pictures = Some(most),
            Self::Opaque | Self::Picture | Self::Unaffordable(_) | Self::DefaultOutput => {}
        }
    }
}

/// Reads the 8192 out of "max_tokens: 32000 > 8192, which is the maximum".
fn output_ceiling(error: &ApiError, body: &Body) -> Option<u64> {
    let asked = body.output_limit()?;
    let named = error.contains_any(&["max_tokens", "max_completion_tokens", "max_output_tokens"]);
    let words = error.message.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let ceilings = words.filter_map(|word| word.parse().ok()).filter(|n| (1000..asked).contains(n));
    ceilings.max().filter(|_| named && error.contains_any(TOO_MANY))
}

/// Reads the 8 out of "Total number of images exceeds the maximum allowed of 8."
fn picture_ceiling(error: &ApiError, body: &Body) -> Option<usize> {
    let is_count = error.contains_any(&["number of images", "too many images", "image(s)"]);
    let phrases = ["allowed of ", "up to ", "at most ", "maximum of ", "allowed: "];
    let most = phrases.into_iter().find_map(|phrase| error.number_after(phrase));
    most.filter(|most| is_count && (1..body.pictures).contains(most))
}
