//! Finds and starts Chrome, Chromium or Edge.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::stream::BoxStream;
use futures::{StreamExt, future};
use hermes_config::keys::settings as key;
use hermes_config::user_home;
use hermes_platform::process::{Child, Program};
use hermes_protocol::{Need, blocking};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::ChildStderr;
use tokio::task::JoinSet;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::pipes::{self, Piped};
use super::profile::Profile;
use crate::ToolHost;

const NAMES: [&str; 6] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "brave-browser",
];
const MACOS_APPS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PATHS: [&str; 2] =
    [r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe"];
const FLAGS: [&str; 16] = [
    // Pages get a context with our proxy. All other traffic, such as telemetry, goes nowhere.
    "--proxy-server=socks5://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // UDP would go around the proxy.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-features=AutofillServerCommunication,BackForwardCache,MediaRouter,\
     OptimizationHints,Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-smooth-scrolling",
    "--no-first-run",
    "--no-startup-window",
    // Otherwise it asks to unlock the user's keychain.
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,900",
];
const SCREEN_VARIABLES: [&str; 3] = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY"];
const MAX_MESSAGE_BYTES: usize = 256 << 20;

pub async fn find(tool_host: &dyn ToolHost) -> Result<PathBuf, Need> {
    if let Some(program) = tool_host.config().get(key::BROWSER_PROGRAM) {
        return tool_host.find_program(&[&program]).await.ok_or_else(|| Need::Setting {
            key: "browser.program".to_owned(),
            detail: format!("{program} was not found"),
        });
    }
    let applications = [PathBuf::from("/Applications"), user_home().join("Applications")];
    let on_macos = MACOS_APPS.into_iter().flat_map(|app| {
        applications.iter().map(move |it| it.join(format!("{app}.app/Contents/MacOS/{app}")))
    });
    let folders = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].map(std::env::var_os);
    let on_windows = WINDOWS_PATHS
        .into_iter()
        .flat_map(|path| folders.iter().flatten().map(move |it| Path::new(it).join(path)));
    let standard_path = on_macos.chain(on_windows).find(|it| it.is_file());
    let found = tool_host.find_program(&NAMES).await.or(standard_path);
    found.ok_or_else(|| Need::one_of(&[], &["chromium", "google-chrome", "microsoft-edge"]))
}

/// Dropping it kills the browser.
pub struct Process {
    child: Child,
    last_log_line: Arc<Mutex<String>>,
    pub tasks: JoinSet<()>,
    profile: Profile,
}

pub struct Started {
    pub process: Process,
    pub outgoing: UnboundedSender<String>,
    pub incoming: BoxStream<'static, Vec<u8>>,
}

pub async fn start(tool_host: &dyn ToolHost) -> Result<Started, String> {
    let browser = find(tool_host).await.map_err(|need| format!("The browser {need}."))?;
    let profile = blocking(Profile::create).await;
    let profile = profile.map_err(|error| format!("The browser got no profile: {error}."))?;
    let mut args = Vec::from(FLAGS.map(String::from));
    args.push(format!("--user-data-dir={}", profile.path().display()));
    // Its scratch files and crash reports would otherwise outlast the profile.
    let inside = |name: &str| (name.to_owned(), profile.path().display().to_string());
    let mut env = vec![inside("TMPDIR"), inside("CHROME_CONFIG_HOME")];
    if tool_host.config().get(key::BROWSER_HEADED) {
        let inherited = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
        env.extend(SCREEN_VARIABLES.into_iter().filter_map(inherited));
    } else {
        args.push("--headless".to_owned());
    }
    if is_root() {
        // Chromium refuses to run as root with its sandbox.
        args.push("--no-sandbox".to_owned());
    }
    let command = &browser.to_string_lossy();
    let program = Program { command, args: &args, env: &env, cwd: profile.path() };
    let started = pipes::start(&program, tool_host.search_path().await);
    let Piped { child, commands, replies, log } = started.map_err(|it| it.to_string())?;
    let mut process =
        Process { child, last_log_line: Arc::default(), tasks: JoinSet::new(), profile };

    let (outgoing, queued) = unbounded();
    process.tasks.spawn(read_log(log, process.last_log_line.clone()));
    process.tasks.spawn(async { drop(write_all(queued, commands).await) });
    let codec = AnyDelimiterCodec::new_with_max_length(vec![0], vec![], MAX_MESSAGE_BYTES);
    let messages = FramedRead::new(replies, codec);
    let incoming = messages.scan((), |(), it| future::ready(it.ok().map(Vec::from))).boxed();
    Ok(Started { process, outgoing, incoming })
}

impl Process {
    /// Ends the process, and returns why it did not start.
    pub async fn failure(self) -> String {
        let last_log_line = self.last_log_line.clone();
        self.end().await;
        format!("The browser did not start. {}", last_log_line.lock()).trim_end().to_owned()
    }

    pub async fn end(self) {
        let Self { child, profile, .. } = self;
        child.end().await;
        profile.delete();
    }
}

async fn write_all(
    mut queued: UnboundedReceiver<String>,
    mut pipe: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(message) = queued.next().await {
        pipe.write_all((message + "\0").as_bytes()).await?;
    }
    Ok(())
}

async fn read_log(log: ChildStderr, last_log_line: Arc<Mutex<String>>) {
    let mut lines = BufReader::new(log).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        if !line.trim().is_empty() {
            // After a fatal error come many lines that say less.
            let mut last_log_line = last_log_line.lock();
            if !last_log_line.contains(":FATAL:") {
                *last_log_line = line.chars().take(500).collect();
            }
        }
    }
}

fn is_root() -> bool {
    #[cfg(target_os = "linux")]
    if let Ok(own) = std::fs::metadata("/proc/self") {
        return std::os::unix::fs::MetadataExt::uid(&own) == 0;
    }
    false
}
