//! Installs a pinned Node.js or uv in Hermes' home, for a system that has none.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use derive_new::new;
use hermes_config::keys::settings::{NODE_CHECKSUM, NODE_MIRROR, UV_CHECKSUM, UV_MIRROR};
use hermes_library::archive::{Zip, unpack_tar_gz};
use hermes_mcp::Supervisor;
use hermes_platform::process::RUNTIMES_FOLDER;
use hermes_protocol::{LogError, Problem, Progress, Runtime, blocking};
use sha2::{Digest, Sha256};
use url::Url;

use crate::LiveConfig;

const MAX_DOWNLOAD_BYTES: u64 = 512 << 20;
const BYTES_PER_REPORT: u64 = 256 << 10;

/// The system, the processor, the file's path at the mirror, and its SHA-256.
type Build = (&'static str, &'static str, &'static str, &'static str);

/// The checksums are those of the release's announcement, in the repository nodejs/nodejs.org.
#[rustfmt::skip]
const NODE: [Build; 6] = [
    ("linux", "x86_64", "v24.14.1/node-v24.14.1-linux-x64.tar.gz", "ace9fa104992ed0829642629c46ca7bd7fd6e76278cb96c958c4b387d29658ea"),
    ("linux", "aarch64", "v24.14.1/node-v24.14.1-linux-arm64.tar.gz", "734ff04fa7f8ed2e8a78d40cacf5ac3fc4515dac2858757cbab313eb483ba8a2"),
    ("macos", "x86_64", "v24.14.1/node-v24.14.1-darwin-x64.tar.gz", "2526230ad7d922be82d4fdb1e7ee1e84303e133e3b4b0ec4c2897ab31de0253d"),
    ("macos", "aarch64", "v24.14.1/node-v24.14.1-darwin-arm64.tar.gz", "25495ff85bd89e2d8a24d88566d7e2f827c6b0d3d872b2cebf75371f93fcb1fe"),
    ("windows", "x86_64", "v24.14.1/node-v24.14.1-win-x64.zip", "6e50ce5498c0cebc20fd39ab3ff5df836ed2f8a31aa093cecad8497cff126d70"),
    ("windows", "aarch64", "v24.14.1/node-v24.14.1-win-arm64.zip", "a7b7c68490e4a8cde1921fe5a0cfb3001d53f9c839e416903e4f28e727b62f60"),
];

/// The checksums are those of `known-checksums.json`, in the repository astral-sh/setup-uv.
#[rustfmt::skip]
const UV: [Build; 6] = [
    ("linux", "x86_64", "0.12.5/uv-x86_64-unknown-linux-gnu.tar.gz", "68a509da24b06b4223a1c0175fb5eb5bc79342b76cbeff0cfe51ac3f5b17b6b2"),
    ("linux", "aarch64", "0.12.5/uv-aarch64-unknown-linux-gnu.tar.gz", "9bf43b4d1a07665bf64d4c4e710930b382321a785e0eb10aac07f46471f86a31"),
    ("macos", "x86_64", "0.12.5/uv-x86_64-apple-darwin.tar.gz", "b3b2137477cf96c9686ebfb71524614cec780c673fd73e59bce099aef02e70e8"),
    ("macos", "aarch64", "0.12.5/uv-aarch64-apple-darwin.tar.gz", "5bb0e5fe008a773c3dbcb97ff79cd89e1241464fe9d2f986d52ad8f1b037bd62"),
    ("windows", "x86_64", "0.12.5/uv-x86_64-pc-windows-msvc.zip", "4c4d49d8738847d9b71ba319e49a5688c93eac0fe6204b1df24e98528dddf39a"),
    ("windows", "aarch64", "0.12.5/uv-aarch64-pc-windows-msvc.zip", "724279317fee6e5fa8ad1908e4eba2bbe764ef1ece5b3f4597927b62b1fe562a"),
];

#[derive(new)]
pub struct Runtimes {
    config: Arc<LiveConfig>,
    supervisor: Supervisor,
    #[new(default)]
    installing: tokio::sync::Mutex<()>,
}

impl Runtimes {
    /// Then it restarts the servers that were missing it. `on_progress` is told the bytes.
    pub async fn install(
        &self,
        runtime: Runtime,
        on_progress: impl Fn(Progress),
    ) -> Result<(), Problem> {
        let _one_at_a_time = self.installing.lock().await;
        self.config.home.ensure()?;
        let folder = self.config.home.path().join(RUNTIMES_FOLDER).join(runtime.name());
        if !folder.exists() {
            self.fetch(runtime, &folder, on_progress).await.map_err(|detail| {
                Problem::RuntimeNotInstalled { product: runtime.product().into(), detail }
            })?;
        }
        for server in self.supervisor.failed() {
            if Runtime::missing_in(&server.problem) == Some(runtime) {
                self.supervisor.restart(&server.name).log_error("restart a server");
            }
        }
        Ok(())
    }

    async fn fetch(
        &self,
        runtime: Runtime,
        folder: &Path,
        on_progress: impl Fn(Progress),
    ) -> Result<(), String> {
        let (builds, mirror, own_checksum) = match runtime {
            Runtime::Node => (NODE, NODE_MIRROR, NODE_CHECKSUM),
            Runtime::Uv => (UV, UV_MIRROR, UV_CHECKSUM),
        };
        let build = builds.into_iter().find(|(os, arch, ..)| (*os, *arch) == (OS, ARCH));
        let (.., file, pinned) = build.ok_or(format!("there is no build for {OS} on {ARCH}"))?;
        let (mirror, checksum) = {
            let config = self.config.current();
            (config.get(mirror).unwrap_or_default(), config.get(own_checksum))
        };
        let url = Url::parse(&format!("{}/{file}", mirror.trim_end_matches('/')));
        let parent = folder.parent().unwrap_or(folder);
        let work = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
        let work = work.map_err(|it| it.to_string())?;
        let archive = work.path().join("archive");
        let digest = download(url.map_err(|it| it.to_string())?, &archive, on_progress).await?;
        if !digest.eq_ignore_ascii_case(checksum.as_deref().unwrap_or(pinned)) {
            return Err(format!("{file} does not have the expected SHA-256, so it was discarded"));
        }
        let folder = folder.to_owned();
        let unpack = move || {
            let unpacked = work.path().join("unpacked");
            match file.ends_with(".zip") {
                true => Zip::open(&archive)?.unpack(&unpacked, None)?,
                false => unpack_tar_gz(&archive, &unpacked)?,
            }
            // All but uv for Windows have one folder at their top.
            let inside: Vec<_> = fs::read_dir(&unpacked)?.flatten().map(|it| it.path()).collect();
            hermes_platform::fs::rename(
                if let [only] = &inside[..] { only } else { &unpacked },
                &folder,
            )
        };
        blocking(unpack).await.map_err(|it| it.to_string())
    }
}

/// Returns the file's SHA-256.
async fn download(url: Url, path: &Path, on_progress: impl Fn(Progress)) -> Result<String, String> {
    let client = hermes_net::download_client(&url).map_err(hermes_net::root_cause)?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let failed = |error| format!("{host}: {}", hermes_net::root_cause(error));
    let mut response = client.get(url).send().await.map_err(failed)?;
    if !response.status().is_success() {
        return Err(format!("{host} answered HTTP {}", response.status()));
    }
    let total = response.content_length();
    let mut file = File::create(path).map_err(|it| it.to_string())?;
    let (mut hash, mut size, mut reported) = (Sha256::new(), 0, 0);
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        size += chunk.len() as u64;
        if size.max(total.unwrap_or(0)) > MAX_DOWNLOAD_BYTES {
            return Err("the download is over 512 MiB".into());
        }
        hash.update(&chunk);
        file.write_all(&chunk).map_err(|it| it.to_string())?;
        if size - reported >= BYTES_PER_REPORT || Some(size) == total {
            reported = size;
            let total = total.map(|it| it as f64);
            on_progress(Progress { done: size as f64, total, message: String::new() });
        }
    }
    Ok(hex::encode(hash.finalize()))
}
