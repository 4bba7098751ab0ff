//! Keeps an endpoint's credentials out of error text, which servers like to echo them into.

use base64::prelude::{BASE64_STANDARD, Engine};
use hermes_protocol::{Endpoint, MASK, shortened};
use percent_encoding::percent_decode_str;
use url::Url;

const MAX_DETAIL_CHARACTERS: usize = 1000;
/// Masking anything shorter would only garble the message.
const MIN_KEY_LENGTH: usize = 4;
/// Headers and queries also hold ordinary words, so only longer values are masked.
const MIN_VALUE_LENGTH: usize = 8;

pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(endpoint: &Endpoint, url: &Url) -> Self {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut keys: Vec<_> = endpoint.api_key.iter().map(|k| k.expose().trim().into()).collect();
        let mut values = Vec::new();
        let user = url.username();
        let password = url.password().unwrap_or_default();
        if !user.is_empty() || !password.is_empty() {
            let basic = BASE64_STANDARD.encode(format!("{}:{}", decoded(user), decoded(password)));
            keys.extend([password.to_owned(), decoded(password), basic]);
            values.extend([user.to_owned(), decoded(user)]);
        }
        for (_, value) in &endpoint.extra_headers {
            values.extend(value.expose().split_whitespace().map(str::to_owned));
        }
        values.extend(url.query().map(str::to_owned));
        values.extend(url.query_pairs().map(|(_, value)| value.into_owned()));

        keys.retain(|key| key.len() >= MIN_KEY_LENGTH);
        keys.extend(values.into_iter().filter(|value| value.len() >= MIN_VALUE_LENGTH));
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        Self(keys)
    }

    /// A server's text as one short line with no credentials. Masking comes before the cut, which
    /// could otherwise leave half a key.
    pub fn detail(&self, text: &str) -> String {
        let masked = self.0.iter().fold(text.to_owned(), |text, key| text.replace(key, MASK));
        let words = masked.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        shortened(&line, MAX_DETAIL_CHARACTERS)
    }
}
