//! Standard Webhooks' `webhook-signature`, and GitHub's `X-Hub-Signature-256`.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

const TOLERANCE_SECONDS: u64 = 300;
const MAX_ID_BYTES: usize = 256;
const BAD_SIGNATURE: &str = "the signature is missing or wrong";

pub enum Key {
    Standard(Vec<u8>),
    GitHub(Vec<u8>),
}

impl Key {
    /// From base64, after an optional `whsec_`.
    pub fn standard(secret: &str) -> Option<Self> {
        let encoded = secret.strip_prefix("whsec_").unwrap_or(secret).trim_end_matches('=');
        STANDARD_NO_PAD.decode(encoded).ok().filter(|key| !key.is_empty()).map(Self::Standard)
    }
}

/// The delivery's id, or what to tell the sender. `now` is in seconds.
pub fn verify(
    keys: &[Key],
    headers: &HeaderMap,
    body: &[u8],
    now: i64,
) -> Result<String, &'static str> {
    let header =
        |name| headers.get(name).and_then(|it| it.to_str().ok()).filter(|it| !it.is_empty());
    let id = if let Some(signatures) = header("webhook-signature") {
        let (id, time) =
            header("webhook-id").zip(header("webhook-timestamp")).ok_or(BAD_SIGNATURE)?;
        let signed = [id.as_bytes(), b".", time.as_bytes(), b".", body];
        let given =
            signatures.split(' ').filter_map(|it| STANDARD.decode(it.strip_prefix("v1,")?).ok());
        let given: Vec<_> = given.collect();
        let is_signer =
            |key: &Key| matches!(key, Key::Standard(key) if signs(key, &signed, &given));
        if !keys.iter().any(is_signer) {
            return Err(BAD_SIGNATURE);
        }
        if !time.parse::<i64>().is_ok_and(|at| at.abs_diff(now) <= TOLERANCE_SECONDS) {
            return Err("the timestamp is more than 5 minutes off");
        }
        Some(id)
    } else {
        let given = header("x-hub-signature-256")
            .and_then(|it| hex::decode(it.strip_prefix("sha256=")?).ok());
        let given = [given.ok_or(BAD_SIGNATURE)?];
        let is_signer = |key: &Key| matches!(key, Key::GitHub(key) if signs(key, &[body], &given));
        if !keys.iter().any(is_signer) {
            return Err(BAD_SIGNATURE);
        }
        // Its id is not signed, so whoever replays a delivery could give it a new one.
        None
    };
    Ok(match id {
        Some(id) if id.len() <= MAX_ID_BYTES => id.to_owned(),
        // With no id, the same bytes are the same delivery.
        id => STANDARD.encode(Sha256::digest(id.map_or(body, str::as_bytes))),
    })
}

/// The body is hashed once however many signatures there are, and compared in constant time.
fn signs(key: &[u8], parts: &[&[u8]], signatures: &[Vec<u8>]) -> bool {
    let Ok(mut mac) = Hmac::<Sha256>::new_from_slice(key) else { return false };
    parts.iter().for_each(|part| mac.update(part));
    signatures.iter().any(|signature| mac.clone().verify_slice(signature).is_ok())
}
