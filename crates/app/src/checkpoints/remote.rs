//! The files of another terminal backend, through shell scripts.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hermes_checkpoints::{Disk, Found, Reason, State};
use hermes_config::TerminalBackend;
use hermes_protocol::{ChatContext, NoSecrets, Redact, ToolScope};
use hermes_terminal::{ScriptRunner, Terminal};
use tokio::runtime::Handle;

use super::Checkpoints;

const TIMEOUT: Duration = Duration::from_secs(120);
const HEAD_BYTES: usize = 8 << 10;
const NOT_EMPTY: i32 = 45;

/// Goes on only if the way to `$1` has no link in it.
const GUARD: &str = r#"d=${1%/*}; d=${d:-/}
is_direct() { [ "$(cd "$d" 2>/dev/null && pwd -P)" = "$d" ]; }
"#;
/// Prints a line with the kind and the mode, and then the content.
const LOOK: &str = r#"mode() { stat -c %a "$1" 2>/dev/null || stat -f %Lp "$1"; }
if ! is_direct; then echo absent
elif [ -L "$1" ]; then echo link; printf %s "$(readlink "$1")"
elif [ ! -e "$1" ]; then echo absent
elif [ -d "$1" ]; then echo "folder $(mode "$1")"
elif [ ! -f "$1" ] || [ ! -r "$1" ]; then echo unreadable
elif [ $(wc -c < "$1") -gt "$2" ]; then echo large
else echo "file $(mode "$1")"; cat "$1"; fi"#;
/// Takes the path, the kind, the mode, a temporary path and the size.
const PUT: &str = r#"set -e; is_direct || { echo "$d is no longer a folder" >&2; exit 1; }
if [ "$2" = folder ]; then [ ! -L "$1" ]; [ -d "$1" ] || mkdir "$1"; exec chmod "$3" "$1"; fi
t=$4; trap 'rm -f "$t"' EXIT; rm -f "$t"
if [ "$2" = link ]; then ln -s -- "$(cat)" "$t"
else (umask 077; cat > "$t"); [ $(wc -c < "$t") -eq "$5" ]; chmod "$3" "$t"; fi
if [ -L "$1" ]; then rm -f "$1"; fi; mv -f "$t" "$1""#;
const REMOVE: &str = r#"is_direct || exit 0
if [ -L "$1" ] || [ ! -d "$1" ]; then exec rm -f "$1"; fi
[ -z "$(ls -A "$1")" ] || exit 45; rmdir "$1""#;

/// Its methods block, so they must not be called on a thread of the runtime.
pub struct RemoteDisk {
    terminal: Terminal,
    name: String,
    chat: ChatContext,
    secrets: Arc<dyn Redact>,
    runtime: Handle,
    folder: OnceLock<Option<PathBuf>>,
}

impl RemoteDisk {
    /// `None` if the backend is this machine, or cannot be had.
    pub async fn of(checkpoints: &Checkpoints, chat: &ChatContext) -> Option<Self> {
        let host = match checkpoints.config.current().terminal().ok()?.backend {
            TerminalBackend::Local => return None,
            TerminalBackend::Ssh(it) => format!(" {}:{}", it.host, it.port.unwrap_or(22)),
            _ => String::new(),
        };
        let terminal = checkpoints.backend.current().await.ok()?;
        Some(Self {
            name: format!("{}{host}", terminal.name()),
            terminal,
            chat: chat.clone(),
            secrets: Arc::new(NoSecrets),
            runtime: checkpoints.tasks.runtime.clone(),
            folder: OnceLock::new(),
        })
    }

    /// The chat's working folder there.
    pub fn folder(&self) -> Option<&Path> {
        let ask = || self.wait(self.terminal.folder(self.site())).ok().map(PathBuf::from);
        self.folder.get_or_init(ask).as_deref()
    }

    fn site(&self) -> ToolScope<'_> {
        ToolScope { session: &self.chat.session, folder: &self.chat.folder, secrets: &self.secrets }
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, String>>) -> io::Result<T> {
        let finished = self.runtime.block_on(async { tokio::time::timeout(TIMEOUT, work).await });
        finished?.map_err(io::Error::other)
    }

    fn run(&self, script: &str, words: &[&str], input: &[u8], max: usize) -> io::Result<Vec<u8>> {
        let script = [GUARD, script].concat();
        let finished = self.wait(self.terminal.script(self.site(), &script, words, input, max))?;
        match (finished.exit_code, finished.stderr.trim()) {
            (Some(0), _) => Ok(finished.stdout),
            (Some(NOT_EMPTY), _) => Err(ErrorKind::DirectoryNotEmpty.into()),
            (_, "") => Err(io::Error::other("the command for it failed")),
            (_, why) => Err(io::Error::other(why.to_owned())),
        }
    }
}

/// This machine may join paths with a backslash.
fn posix(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Disk for RemoteDisk {
    fn place(&self) -> &str {
        &self.name
    }

    fn look(&self, path: &Path, max_bytes: u64) -> io::Result<Found> {
        let room = HEAD_BYTES.saturating_add(max_bytes as usize);
        let mut head = self.run(LOOK, &[&posix(path), &max_bytes.to_string()], &[], room)?;
        let bytes = head.split_off(head.iter().position(|it| *it == b'\n').map_or(0, |at| at + 1));
        let head = String::from_utf8_lossy(&head);
        let (kind, mode) = head.trim().split_once(' ').unwrap_or((head.trim(), ""));
        let state = match (kind, u32::from_str_radix(mode, 8)) {
            ("absent", _) => State::Absent,
            ("link", _) => State::link(&bytes),
            ("folder", Ok(mode)) => State::Folder { mode },
            ("file", Ok(mode)) => State::file(&bytes, mode),
            ("large", _) => State::unknown(Reason::TooLarge),
            _ => State::unknown(Reason::Unreadable),
        };
        Ok(Found { state, bytes })
    }

    fn put(&self, path: &Path, new: &Found, temporary: &Path) -> io::Result<()> {
        let (kind, mode) = match new.state {
            State::Folder { mode } => ("folder", mode),
            State::File { mode, .. } => ("file", mode),
            State::Link { .. } => ("link", 0),
            State::Absent | State::Unrecorded { .. } => return Err(ErrorKind::InvalidInput.into()),
        };
        let mode = format!("{mode:o}");
        let size = new.bytes.len().to_string();
        let words = [&posix(path), kind, &mode, &posix(temporary), &size];
        self.run(PUT, &words, &new.bytes, HEAD_BYTES).map(drop)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.run(REMOVE, &[&posix(path)], &[], HEAD_BYTES).map(drop)
    }
}
