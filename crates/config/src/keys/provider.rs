//! The keys of models and their providers, and of the providers that `hermes auth` signs in to.

use std::time::Duration;

use hermes_protocol::{Amount, ApiMode, Expected, RevokeMethod, Secret};

use super::kind::*;
use super::{Field, Key, Table};
use crate::server::check_header;
use crate::yaml::Value;
use crate::{Result, invalid};

keys! {
    MODEL = Table::under(&["model"]);

    /// The model id for new chats
    MODEL_ID: Option<String> = "default" | "model" | "name", TEXT;
    /// A preset, `custom`, or `custom:NAME`
    MODEL_PROVIDER: Option<String> = "provider", TEXT, default "auto";
}

keys! {
    ENDPOINT = Table::under(&["model", "providers.NAME", "custom_providers.NAME", "auxiliary.vision"])
        .skipping_blank();

    /// The address. A preset has its own; `custom` needs one
    BASE_URL: Option<String> = "base_url" | "baseUrl" | "url" | "api", URL;
    /// The key, best given as `${VAR}`. Without it, a preset's variable is read
    API_KEY: Option<String> = "api_key" | "apiKey", TEXT;
    /// The variable that holds the key. When it is set, it outranks `api_key`
    KEY_ENV: Option<String> = "key_env" | "api_key_env" | "keyEnv" | "apiKeyEnv", VARIABLE_NAME;
    /// `codex_responses` is OpenAI Responses. Without it, the preset or the address decides, or
    /// else it is `chat_completions`
    API_MODE: ApiMode = "api_mode" | "apiMode" | "transport",
        Kind::choice("chat_completions, codex_responses or anthropic_messages", api_mode);
    /// The context size in tokens: under `model`, of that model; in an entry, of its models that
    /// give none of their own
    CONTEXT_LENGTH: u32 = "context_length" | "contextLength", POSITIVE;
    /// The longest reply, in tokens
    MAX_TOKENS: u32 = "max_tokens" | "maxTokens", POSITIVE;
    /// Headers that are added to each request
    EXTRA_HEADERS: Vec<(String, Secret)> = "extra_headers" | "extraHeaders",
        Kind::custom(Expected::Map, headers);
    /// Fields that are added to each request
    EXTRA_BODY: serde_json::Map<String, serde_json::Value> = "extra_body" | "extraBody",
        Kind::new(Expected::Map, |it| request_json(it).as_object().cloned());
    /// The longest silence that a stream may keep
    STALE_TIMEOUT: Duration = "stale_timeout_seconds" | "staleTimeoutSeconds",
        Kind::new(Expected::Seconds, stale_timeout);
}

keys! {
    PROVIDER = Table::under(&["providers.NAME", "custom_providers.NAME"]).skipping_blank();

    /// The label; in `custom_providers`, the name
    PROVIDER_NAME: Option<String> = "name", TEXT;
    /// The model id when `model.default` is not set
    DEFAULT_MODEL: Option<String> = "default_model" | "defaultModel" | "model", TEXT;
    /// The models to offer
    MODELS: () = "models", Kind::new(Expected::List, |_| Some(()))
        .allowing("a list of model ids, or a map of ids to their `context_length`");
    /// `false` hides the entry
    PROVIDER_ENABLED: bool = "enabled", SWITCH.raw(), default "true";
}

keys! {
    TASK = Table::under(&["auxiliary.TASK"]).skipping_blank();

    /// `false` switches off a task other than `vision`
    TASK_ENABLED: bool = "enabled", SWITCH, default "true";
    /// `auto` and `main` mean the chat's provider
    TASK_PROVIDER: Option<String> = "provider", TEXT, default "auto";
    /// Without it, the chat's model
    TASK_MODEL: Option<String> = "model", TEXT;
    /// Only `vision` can use an address of its own. Any other task with one uses the chat's model
    TASK_BASE_URL: Option<String> = "base_url", URL;
}

keys! {
    PRICES = Table::under(&["model_prices.NAME"]);

    /// The price of the tokens that are sent. Required
    INPUT_PRICE: Amount = "input", AMOUNT.raw();
    /// The price of the tokens in replies. Required
    OUTPUT_PRICE: Amount = "output", AMOUNT.raw();
    /// The price of tokens that are read from the provider's cache
    CACHE_READ_PRICE: Amount = "cache_read", AMOUNT.raw();
    /// The price of tokens that are written to it
    CACHE_WRITE_PRICE: Amount = "cache_write", AMOUNT.raw();
}

keys! {
    AUTH_PROVIDER = Table::under(&["auth_providers.NAME"]);

    /// Where the user signs in. Required
    AUTHORIZE_URL: Option<String> = "authorize_url", URL;
    /// More parameters for that link
    AUTHORIZE_PARAMS: Vec<(String, String)> = "authorize_params",
        Kind::custom(Expected::Map, |field| {
            map_of(field, Expected::Text, |it| it.as_str().map(Into::into))
        });
    /// Where tokens come from. Required
    TOKEN_URL: Option<String> = "token_url", URL;
    /// Where a token is revoked. `{client_id}` is filled in. A built-in one is dropped if you set
    /// `token_url`
    REVOKE_URL: Option<String> = "revoke_url", URL;
    /// `post` is RFC 7009; `delete` is GitHub's way
    REVOKE_METHOD: RevokeMethod = "revoke_method",
        Kind::choice("post or delete", |it| {
            one_of(it, &[("post", RevokeMethod::Post), ("delete", RevokeMethod::Delete)])
        });
    /// Asked for when there is no `--scope`
    SCOPES: Vec<String> = "scopes", Kind::new(Expected::List, read_scopes);
    /// For a scope, those that it implies
    IMPLIED_SCOPES: Vec<(String, Vec<String>)> = "includes",
        Kind::custom(Expected::Map, |field| map_of(field, Expected::List, read_scopes));
    /// No sign-in starts without a secret
    NEEDS_SECRET: bool = "needs_secret", SWITCH;
    /// Shown when the app is asked for
    HELP: Option<String> = "help", TEXT;
}

fn api_mode(value: &Value) -> Option<ApiMode> {
    match value.as_str()?.trim().to_lowercase().as_str() {
        "chat_completions" | "openai_chat" => Some(ApiMode::ChatCompletions),
        "codex_responses" | "responses" => Some(ApiMode::Responses),
        "anthropic_messages" => Some(ApiMode::AnthropicMessages),
        _ => None,
    }
}

fn stale_timeout(value: &Value) -> Option<Duration> {
    value.as_number().filter(|seconds| (0.001..1e9).contains(seconds)).map(Duration::from_secs_f64)
}

fn headers(&Field { name: key, value, .. }: &Field) -> Result<Vec<(String, Secret)>> {
    let header = |(name, value): (&String, &Value)| {
        let value = value.as_str().ok_or_else(|| invalid(key, Expected::Header))?.trim();
        check_header(key, name, value).map(|()| (name.clone(), Secret::new(value)))
    };
    value.as_map().ok_or_else(|| invalid(key, Expected::Map))?.iter().map(header).collect()
}

/// Unlike [`Value::to_json`], this takes `0.70` for a number, as a request must.
fn request_json(value: &Value) -> serde_json::Value {
    match (value, value.to_json()) {
        (Value::Map(map), _) => map.iter().map(|(key, value)| (key, request_json(value))).collect(),
        (Value::List(items), _) => items.iter().map(request_json).collect(),
        (Value::Bare(_), json) if json.is_string() => value.as_number().map_or(json, Into::into),
        (_, json) => json,
    }
}

fn map_of<T>(
    &Field { name: key, value, .. }: &Field,
    expected: Expected,
    parse: fn(&Value) -> Option<T>,
) -> Result<Vec<(String, T)>> {
    if value.as_map().is_none() && !value.is_null() {
        return Err(invalid(key, Expected::Map));
    }
    let entry = |(name, value): (&String, &Value)| {
        Ok((name.clone(), parse(value).ok_or_else(|| invalid(format!("{key}.{name}"), expected))?))
    };
    value.entries().map(entry).collect()
}
