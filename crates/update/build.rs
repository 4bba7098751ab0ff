//! Refuses a release address or key with which no update could ever be installed.

#[path = "src/encoding.rs"]
mod encoding;

use minisign_verify::PublicKey;

const ADDRESS: &str = "HERMES_UPDATE_URL";
const KEY: &str = "HERMES_UPDATE_PUBLIC_KEY";
const SAFE_STARTS: [&str; 4] =
    ["https://", "http://127.0.0.1:", "http://[::1]:", "http://localhost:"];

fn main() {
    let [address, key] = [ADDRESS, KEY].map(|name| {
        println!("cargo::rerun-if-env-changed={name}");
        std::env::var(name).unwrap_or_default().trim().to_owned()
    });
    if address.is_empty() != key.is_empty() {
        println!("cargo::error=Set both {ADDRESS} and {KEY} to offer updates, or set neither.");
    } else if address.is_empty() {
        // This build offers no updates.
    } else if !SAFE_STARTS.iter().any(|start| address.starts_with(start)) {
        println!(
            "cargo::error={ADDRESS} must be the https:// address of the releases' latest.json."
        );
    } else if encoding::decoded(&key).is_none_or(|text| PublicKey::decode(&text).is_err()) {
        println!(
            "cargo::error={KEY} must be the text of the .pub file from `npx tauri signer generate`."
        );
    }
}
