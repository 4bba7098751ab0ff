//! Reads the manifest, `latest.json`. It is not signed, so its words prove nothing.

use std::cmp::Ordering;
use std::fmt::Display;

use hermes_protocol::{Problem, UpdateOffer, shortened};
use semver::Version;
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use crate::{THIS_VERSION, fetch};

const MAX_NOTES_CHARACTERS: usize = 4000;
const MAX_DETAIL_CHARACTERS: usize = 200;

/// A newer version, and its file for this system.
#[derive(Debug, Clone)]
pub struct Release {
    pub version: Version,
    pub notes: String,
    pub url: Url,
    pub signature: String,
    /// In bytes. It is our own addition to the format, so it may be missing.
    pub size: Option<u64>,
}

#[derive(Deserialize)]
struct Manifest {
    version: String,
    notes: Option<String>,
    /// Only this system's entry is read, so a fault in another does not matter.
    platforms: Map<String, Value>,
}

#[derive(Deserialize)]
struct Entry {
    url: String,
    signature: Option<String>,
    size: Option<u64>,
}

impl Release {
    /// `address` is where the manifest came from. `None` means that this version is the newest.
    pub fn from_manifest(
        manifest: &[u8],
        address: &Url,
        target: &str,
    ) -> Result<Option<Self>, Problem> {
        let manifest: Manifest = serde_json::from_slice(manifest).map_err(broken)?;
        let version = parse_version(&manifest.version).map_err(|it| broken_field("version", it))?;
        match version.cmp_precedence(&parse_version(THIS_VERSION).map_err(broken)?) {
            Ordering::Greater => {}
            Ordering::Equal => return Ok(None),
            Ordering::Less => {
                let current = THIS_VERSION.to_owned();
                return Err(Problem::UpdateOlder { offered: version.to_string(), current });
            }
        }
        let entry = manifest.platforms.get(target).ok_or_else(|| Problem::UpdateNotForSystem {
            version: version.to_string(),
            target: target.to_owned(),
        })?;
        let entry = Entry::deserialize(entry).map_err(|it| broken_field(target, it))?;
        let url = Url::parse(&entry.url).map_err(|it| broken_field("url", it))?;
        fetch::require_safe(&url)?;
        if !hermes_net::may_redirect(address, &url) {
            return Err(Problem::UpdateAddressUnsafe { url: fetch::shown(&url) });
        }
        let signature = entry.signature.unwrap_or_default().trim().to_owned();
        if signature.is_empty() {
            return Err(Problem::UpdateUnsigned { version: version.to_string() });
        }
        let notes = shortened(manifest.notes.unwrap_or_default().trim(), MAX_NOTES_CHARACTERS);
        Ok(Some(Self { version, notes, url, signature, size: entry.size }))
    }

    pub fn offer(&self) -> UpdateOffer {
        UpdateOffer { version: self.version.to_string(), notes: self.notes.clone() }
    }
}

pub fn parse_version(text: &str) -> Result<Version, semver::Error> {
    Version::parse(text.trim_start_matches('v'))
}

fn broken(error: impl Display) -> Problem {
    let detail = error.to_string();
    Problem::UpdateManifestBroken { detail: shortened(&detail, MAX_DETAIL_CHARACTERS) }
}

fn broken_field(name: &str, error: impl Display) -> Problem {
    broken(format!("{name}: {error}"))
}
