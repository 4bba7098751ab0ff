use hermes_config::keys::settings as key;
use hermes_config::{Config, ImageService, SearchEngine, Speech};
use hermes_protocol::{ModelChoice, Need, Secret};

use crate::scratch::Scratch;

const KEYS: &str = "OPENAI_API_KEY=sk-chat-0123456789\nBRAVE_SEARCH_API_KEY=b\nEXA_API_KEY=e\n";

fn config(yaml: &str) -> Config {
    Scratch::new(yaml).with_env(KEYS).load()
}

#[test]
fn the_named_search_service_is_used_or_none_is() {
    let engine = |yaml| config(yaml).search_service().map(|(engine, _)| engine);
    assert_eq!(engine("web: {backend: ''}"), Ok(SearchEngine::Exa));
    let both = "web: {backend: firecrawl, search_backend: Brave-Free}";
    assert_eq!(engine(both), Ok(SearchEngine::Brave));
    assert_eq!(engine("web: {backend: tavily}"), Err(Need::one_of(&["TAVILY_API_KEY"], &[])));
    assert!(matches!(engine("web: {backend: ddgs}"), Err(Need::Setting { .. })));
}

#[test]
fn the_key_for_chatting_is_spent_on_request_and_only_at_its_own_address() {
    assert_eq!(config("").image_service(), Err(Need::one_of(&["FAL_KEY"], &[])));
    assert!(matches!(config("tts: {provider: edge}").speech(), Ok(Speech::Local { .. })));

    let key = |yaml| match config(yaml).image_service() {
        Ok(ImageService::OpenAi { service, .. }) => service.key,
        other => panic!("{other:?}"),
    };
    assert_eq!(key("image_gen: {provider: openai}"), Some(Secret::new("sk-chat-0123456789")));
    assert_eq!(key("image_gen: {base_url: 'https://other.test/v1'}"), None);

    let chat = ModelChoice { provider: "openai-api".into(), model: "big".into() };
    let vision = |block| config(&format!("auxiliary: {{vision: {block}}}")).vision_model(&chat);
    let (model, endpoint) = vision("{model: eyes, base_url: 'https://other.test/v1'}").unwrap();
    assert_eq!((&*model, &*endpoint.base_url), ("eyes", "https://other.test/v1"));
    assert_eq!(endpoint.api_key, None);
    assert!(vision("{model: eyes, base_url: ''}").unwrap().1.api_key.is_some());
    assert!(vision("{base_url: 'https://other.test/v1'}").is_err());
}

#[test]
fn a_switch_that_cannot_be_read_keeps_private_addresses_closed() {
    let config = config("security: {allow_private_urls: maybe}\nbrowser: {command_timeout: 0}");
    assert!(!config.settings.web.allows_private);
    assert_eq!(config.get(key::BROWSER_COMMAND_TIMEOUT).as_secs(), 30);
    assert_eq!(config.warnings.len(), 2);
}
