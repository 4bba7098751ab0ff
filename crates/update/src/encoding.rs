//! Tauri wraps minisign's key and signature files in base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub fn decoded(wrapped: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(wrapped).ok()?).ok()
}
