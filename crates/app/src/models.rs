//! Setting up providers, and what is remembered about their models.

use std::collections::HashSet;
use std::sync::Arc;

use derive_new::new;
use hermes_config::Config;
use hermes_config::keys::settings as key;
use hermes_model::Client;
use hermes_protocol::{
    Endpoint, ImageInputMode, ListedModel, LocalModelHost, LocalServer, LogError,
    ModelCapabilities, ModelCheck, ModelChoice, Problem, ProviderDraft, Redact,
};
use hermes_secrets::Redactor;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Database, LiveConfig, Masking};

/// Names other addresses to look at, as in `ollama=http://127.0.0.1:11500/v1,llama_cpp=…`.
const LOCAL_SERVERS_VARIABLE: &str = "HERMES_LOCAL_SERVERS";

/// A model that is ready for a turn.
pub(crate) struct ReadyModel {
    pub client: Arc<Client>,
    key: String,
    saved: Option<ModelCapabilities>,
}

#[derive(new)]
pub struct Models {
    config: Arc<LiveConfig>,
    database: Arc<Database>,
    redactor: Redactor,
    /// The small contexts that were warned of, so that each turn does not repeat the warning.
    #[new(default)]
    warned: Mutex<HashSet<(String, Option<u64>)>>,
}

impl Models {
    pub async fn find_local(&self) -> Vec<LocalServer> {
        let candidates = match std::env::var(LOCAL_SERVERS_VARIABLE) {
            Ok(list) => list.split(',').filter_map(local_candidate).collect(),
            Err(_) => hermes_model::default_local_servers(),
        };
        hermes_model::find_local_servers(&candidates).await
    }

    pub async fn list(&self, provider: &ProviderDraft) -> Result<Vec<ListedModel>, Problem> {
        let endpoint = self.endpoint_to_try(provider)?;
        hermes_model::list_models(&endpoint)
            .await
            .map_err(|problem| self.redactor.masked_problem(problem))
    }

    /// Sends the model one short request, and remembers what that shows. Drop the future to cancel.
    pub async fn check(
        &self,
        provider: &ProviderDraft,
        model: &str,
    ) -> Result<ModelCheck, Problem> {
        let endpoint = self.endpoint_to_try(provider)?;
        let check = hermes_model::check_model(&endpoint, model, &CancellationToken::new()).await;
        let check = check.map_err(|problem| self.redactor.masked_problem(problem))?;
        self.save_facts(&self.facts_key(&endpoint, model), &check.facts);
        Ok(check)
    }

    /// Returns the provider's id.
    pub fn save_provider(
        &self,
        provider: &ProviderDraft,
        model: Option<&str>,
    ) -> Result<String, Problem> {
        self.config.edit(|editor| editor.save_provider(provider, model))
    }

    pub fn remove_provider(&self, id: &str) -> Result<(), Problem> {
        self.config.edit(|editor| editor.remove_provider(id))
    }

    pub fn set_default_model(&self, choice: &ModelChoice) -> Result<(), Problem> {
        self.config.edit(|editor| editor.set_default_model(choice))
    }

    fn endpoint_to_try(&self, provider: &ProviderDraft) -> Result<Endpoint, Problem> {
        let endpoint = self.config.usable()?.draft_endpoint(provider)?;
        // A key that is not saved yet may still come back in an error.
        self.redactor.learn(endpoint.api_key.clone());
        Ok(endpoint)
    }

    pub(crate) async fn ready(&self, endpoint: Endpoint, model: &str) -> ReadyModel {
        let key = self.facts_key(&endpoint, model);
        let saved = self.saved_facts(&key);
        let mut facts = match saved.clone() {
            Some(facts) if facts.host.is_none() => facts,
            // A local server may have been restarted with another context size.
            known => hermes_model::learn_facts(&endpoint, model, known.unwrap_or_default()).await,
        };
        if self.config.current().get(key::IMAGE_INPUT_MODE) == ImageInputMode::Native {
            // The user's setting outranks the model's metadata and any earlier refusal.
            facts.sees_images = None;
        }
        ReadyModel { client: Arc::new(Client::new(endpoint, model.to_owned(), facts)), key, saved }
    }

    pub(crate) fn context_warning(&self, model: &ReadyModel) -> Option<Problem> {
        let facts = model.client.facts();
        hermes_model::context_warning(&facts)
            .filter(|_| self.warned.lock().insert((model.key.clone(), facts.context_length)))
    }

    pub(crate) fn remember_facts(&self, model: &ReadyModel) {
        let facts = model.client.facts();
        if model.saved.as_ref() != Some(&facts) {
            self.save_facts(&model.key, &facts);
        }
    }

    pub(crate) fn context_length(&self, config: &Config, choice: &ModelChoice) -> Option<u64> {
        config.context_length(choice).or_else(|| {
            let endpoint = config.endpoint(&choice.provider).ok()?;
            self.saved_facts(&self.facts_key(&endpoint, &choice.model))?.context_length
        })
    }

    fn facts_key(&self, endpoint: &Endpoint, model: &str) -> String {
        let mode = serde_json::json!(endpoint.api_mode);
        let mode = mode.as_str().unwrap_or_default();
        self.redactor.redact(&format!("model {} {mode} {model}", endpoint.base_url))
    }

    fn saved_facts(&self, key: &str) -> Option<ModelCapabilities> {
        serde_json::from_str(&self.database.store().ok()?.meta(key).ok()??).ok()
    }

    /// Facts that cannot be saved are learned again, so a failure here stops nothing.
    fn save_facts(&self, key: &str, facts: &ModelCapabilities) {
        if let (Ok(store), Ok(json)) = (self.database.store(), serde_json::to_string(facts)) {
            store.set_meta(key, &json).log_error("save what is known of a model");
        }
    }
}

fn local_candidate(pair: &str) -> Option<(LocalModelHost, String)> {
    let (host, url) = pair.trim().split_once('=')?;
    Some((serde_json::from_value(host.into()).ok()?, url.to_owned()))
}
