//! Where this build looks for releases, and the key that must have signed them.

use std::time::Duration;

use hermes_protocol::{Problem, Progress, blocking};
use url::Url;

use crate::fetch::{Limits, fetch};
use crate::{Download, Package, Release, signature};

const MANIFEST_LIMITS: Limits = Limits { bytes: 1 << 20, time: Duration::from_secs(30) };
const MAX_PACKAGE_BYTES: u64 = 512 << 20;
const PACKAGE_TIMEOUT: Duration = Duration::from_secs(2 * 3600);

#[derive(Debug, Clone)]
pub struct Source {
    pub address: String,
    pub public_key: String,
}

/// A variable as it was when this was built. Only a dev build, which the tests run, reads it again.
macro_rules! build_setting {
    ($name:literal) => {{
        let value = option_env!($name).map(str::to_owned);
        #[cfg(debug_assertions)]
        let value = std::env::var($name).ok().or(value);
        value.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
    }};
}

impl Source {
    /// `None` if this build offers no updates.
    pub fn of_this_build() -> Option<Self> {
        Some(Self {
            address: build_setting!("HERMES_UPDATE_URL")?,
            public_key: build_setting!("HERMES_UPDATE_PUBLIC_KEY")?,
        })
    }

    /// The release that upgrades `package`, or `None` if this version is the newest.
    pub async fn check(&self, package: &Package) -> Result<Option<Release>, Problem> {
        let address = Url::parse(&self.address)
            .map_err(|_| Problem::UpdateAddressUnsafe { url: self.address.clone() })?;
        let manifest = fetch(&address, MANIFEST_LIMITS, drop).await?;
        Release::from_manifest(&manifest, &address, &package.target())
    }

    /// Downloads the release into memory, and verifies it.
    pub async fn download(
        &self,
        release: Release,
        package: Package,
        report: impl Fn(Progress),
    ) -> Result<Download, Problem> {
        let max_bytes = release.size.unwrap_or(MAX_PACKAGE_BYTES).min(MAX_PACKAGE_BYTES);
        let limits = Limits { bytes: max_bytes, time: PACKAGE_TIMEOUT };
        let bytes = fetch(&release.url, limits, report).await?;
        let public_key = self.public_key.clone();
        blocking(move || {
            signature::verify(&bytes, &release, &public_key)?;
            match package.is_release_file(&bytes) {
                true => Ok(Download { release, package, bytes }),
                false => Err(Problem::UpdateWrongKind { target: package.target() }),
            }
        })
        .await
    }
}
