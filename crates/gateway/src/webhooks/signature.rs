//! Who has sent a delivery: Standard Webhooks' `webhook-signature`, GitHub's `X-Hub-Signature-256`,
//! GitLab's `X-Gitlab-Token`, or a bearer token.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use hermes_protocol::DropReason;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

const TOLERANCE_SECONDS: u64 = 300;
const MAX_ID_BYTES: usize = 256;
/// GitLab keeps `Idempotency-Key` the same when it retries.
const ID_HEADERS: [&str; 3] = ["webhook-id", "idempotency-key", "x-github-delivery"];

pub enum Key {
    Standard(Vec<u8>),
    GitHub(Vec<u8>),
    Token(Vec<u8>),
}

pub struct DeliveryId {
    /// Deliveries with the same key run once.
    pub key: String,
    /// The sender's own id, where anybody could have changed it on the way.
    pub unsigned: Option<String>,
    /// Whoever has captured it could send it again at any time.
    pub is_undated: bool,
}

impl Key {
    /// From base64, after an optional `whsec_`.
    pub fn standard(secret: &str) -> Option<Self> {
        let encoded = secret.strip_prefix("whsec_").unwrap_or(secret).trim_end_matches('=');
        STANDARD_NO_PAD.decode(encoded).ok().filter(|key| !key.is_empty()).map(Self::Standard)
    }
}

/// `now` is in seconds.
pub fn verify(
    keys: &[Key],
    headers: &HeaderMap,
    body: &[u8],
    now: i64,
) -> Result<DeliveryId, DropReason> {
    let header = |name| header(headers, name);
    let own_id = ID_HEADERS.into_iter().find_map(header).map(short_id);
    let signer = keys.iter().find(|key| match key {
        Key::Standard(key) => has_standard_signature(key, headers, body),
        Key::GitHub(key) => {
            let given = header("x-hub-signature-256").and_then(|it| it.strip_prefix("sha256="));
            signs(key, &[body], &Vec::from_iter(given.and_then(|it| hex::decode(it).ok())))
        }
        Key::Token(key) => has_token(key, headers),
    });
    match signer.ok_or(DropReason::BadSignature)? {
        // Whoever replays such a delivery could give it a new id, so the same bytes run once.
        Key::GitHub(_) => Ok(DeliveryId { key: digest(body), unsigned: own_id, is_undated: true }),
        Key::Standard(_) => {
            let sent_at = header("webhook-timestamp").and_then(|it| it.parse::<i64>().ok());
            let is_fresh = sent_at.is_some_and(|at| at.abs_diff(now) <= TOLERANCE_SECONDS);
            let key = own_id.filter(|_| is_fresh).ok_or(DropReason::Stale)?;
            Ok(DeliveryId { key, unsigned: None, is_undated: false })
        }
        // Whoever has the token can send anything, so there is no replay to guard against.
        Key::Token(_) => {
            let key = own_id.unwrap_or_else(|| format!("{:032x}", fastrand::u128(..)));
            Ok(DeliveryId { key, unsigned: None, is_undated: false })
        }
    }
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).and_then(|it| it.to_str().ok()).filter(|it| !it.is_empty())
}

fn has_standard_signature(key: &[u8], headers: &HeaderMap, body: &[u8]) -> bool {
    let names = ["webhook-id", "webhook-timestamp", "webhook-signature"];
    let [Some(id), Some(time), Some(signatures)] = names.map(|name| header(headers, name)) else {
        return false;
    };
    let given =
        signatures.split(' ').filter_map(|it| STANDARD.decode(it.strip_prefix("v1,")?).ok());
    signs(key, &[id.as_bytes(), b".", time.as_bytes(), b".", body], &Vec::from_iter(given))
}

/// Hashes are compared, so that the time taken says nothing about the token.
fn has_token(key: &[u8], headers: &HeaderMap) -> bool {
    let value = |name| headers.get(name).map(|it| it.as_bytes());
    let bearer = value("authorization")
        .and_then(|it| it.split_at_checked("bearer ".len()))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "))
        .map(|(_, token)| token.trim_ascii());
    bearer.into_iter().chain(value("x-gitlab-token")).any(|token| digest(token) == digest(key))
}

/// The body is hashed once however many signatures there are, and compared in constant time.
fn signs(key: &[u8], parts: &[&[u8]], signatures: &[Vec<u8>]) -> bool {
    let Ok(mut mac) = Hmac::<Sha256>::new_from_slice(key) else { return false };
    parts.iter().for_each(|part| mac.update(part));
    signatures.iter().any(|signature| mac.clone().verify_slice(signature).is_ok())
}

fn short_id(id: &str) -> String {
    if id.len() <= MAX_ID_BYTES { id.to_owned() } else { digest(id.as_bytes()) }
}

fn digest(bytes: &[u8]) -> String {
    STANDARD.encode(Sha256::digest(bytes))
}
