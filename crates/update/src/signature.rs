//! Checks a file as Tauri's updater does with `requireSignedVersion`.

use hermes_protocol::Problem;
use minisign_verify::{PublicKey, Signature};

use crate::Release;
use crate::encoding::decoded;
use crate::release::parse_version;

pub fn verify(bytes: &[u8], release: &Release, public_key: &str) -> Result<(), Problem> {
    let version = release.version.to_string();
    let Some(signature) = valid_signature(bytes, &release.signature, public_key) else {
        return Err(Problem::UpdateSignatureWrong { version });
    };
    // The comment is signed too. Without it, an old release could be served under a new number.
    let mut fields = signature.trusted_comment().split('\t');
    match fields.find_map(|field| parse_version(field.strip_prefix("version:")?).ok()) {
        Some(signed) if signed == release.version => Ok(()),
        _ => Err(Problem::UpdateVersionUnsigned { version }),
    }
}

fn valid_signature(bytes: &[u8], signature: &str, public_key: &str) -> Option<Signature> {
    let key = PublicKey::decode(&decoded(public_key)?).ok()?;
    let signature = Signature::decode(&decoded(signature)?).ok()?;
    key.verify(bytes, &signature, false).ok().map(|()| signature)
}
