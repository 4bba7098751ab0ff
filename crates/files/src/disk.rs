//! Reads and writes files, on this machine or through the terminal backend.

use std::fs;
use std::path::PathBuf;

use hermes_config::expand_tilde;
use hermes_platform::windows_paths::is_on_other_share;
use hermes_protocol::{EditorBuffers, Effect, ToolScope, blocking, try_blocking};
use hermes_terminal::ScriptRunner;

use crate::{local, real_path};

pub const MAX_BYTES: usize = 32 << 20;

/// Prints the real path of `$1`, whose end need not exist.
const RESOLVE: &str = r#"p=$1; case $p in "~") p=$HOME;; "~/"*) p=$HOME/${p#??};; /*) ;; *) p=$PWD/$p;; esac
rest=; while [ ! -e "$p" ] && [ ! -L "$p" ]; do rest=/${p##*/}$rest; p=${p%/*}; p=${p:-/}; done
case $rest/ in */../*) echo "it goes through a folder that does not exist" >&2; exit 1;; esac
p=$(readlink -f "$p") || { echo "it is a broken link" >&2; exit 1; }
if [ -n "$rest" ]; then printf %s "${p%/}$rest"; else printf %s "$p"; fi"#;
const MISSING: i32 = 44;
const READ: &str = r#"[ -e "$1" ] || exit 44
[ -d "$1" ] && { echo "it is a folder; list it with search_files" >&2; exit 1; }
[ -f "$1" ] || { echo "it is not a regular file" >&2; exit 1; }
cat "$1""#;
/// BusyBox's `ls` would print `?` for letters outside ASCII.
const LIST: &str = r#"[ -d "$1" ] && cd "$1" || exit 44
for f in * .[!.]*; do [ ! -e "$f" ] || printf '%s\n' "$f"; done"#;
/// `cp -p` gives the temporary file the right mode. The size check catches input that was cut off.
const WRITE: &str = r#"set -e; mkdir -p "${1%/*}/"; t=${1%/*}/.hermes-$$; trap 'rm -f "$t"' EXIT
if [ -e "$1" ]; then [ -w "$1" ] || { echo "the file is read-only" >&2; exit 1; }; fi
if [ -e "$3" ]; then cp -p "$3" "$t"; fi
cat > "$t"; [ $(wc -c < "$t") -eq "$2" ]; mv -f "$t" "$1""#;
pub const CHANGED: &str = "another program changed it just now, so read it again";

#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub remote: Option<&'a dyn ScriptRunner>,
    pub buffers: Option<&'a (dyn EditorBuffers + 'static)>,
    pub scope: ToolScope<'a>,
    /// The paths that the gate approved for this call. `None` before the gate has decided.
    pub approved_paths: Option<&'a [String]>,
}

impl Disk<'_> {
    pub fn is_local(&self) -> bool {
        self.remote.is_none()
    }

    /// Absolute, with links followed, so that the gate judges the file that will be touched.
    pub async fn resolve(&self, path: &str) -> Result<String, String> {
        if path.is_empty() || path.contains(char::is_control) {
            return Err("`path` must name a file, with no control characters.".to_owned());
        }
        if self.is_local() {
            let real = real_path(&self.scope.folder.join(expand_tilde(path)));
            if is_on_other_share(&real, self.scope.folder) {
                return Err(format!(
                    "{path} is a network share or a device, and opening it would send the user's \
                     login there. The user can map it to a drive letter, or start a chat in it."
                ));
            }
            return real.to_str().map(str::to_owned).ok_or_else(|| format!("{path} is not UTF-8."));
        }
        let printed = self.run(RESOLVE, &[path], &[]).await;
        let printed = printed.map_err(|why| format!("Cannot find {path}: {why}."))?;
        Ok(String::from_utf8_lossy(&printed.unwrap_or_default()).into_owned())
    }

    /// Resolves a path, and fails if it no longer leads where it did when the gate checked it.
    pub async fn target(&self, path: &str) -> Result<String, String> {
        let real = self.resolve(path).await?;
        if self.approved_paths.is_some_and(|approved| !approved.contains(&real)) {
            return Err(format!(
                "Where {path} leads has changed while the call waited. Call again."
            ));
        }
        Ok(real)
    }

    /// A path that cannot be resolved is left out, because the call will fail on it too.
    pub async fn read_effects(&self, path: &str) -> Vec<Effect> {
        let paths = self.resolve(path).await.into_iter().collect();
        vec![Effect::Reads { paths, is_local: self.is_local() }]
    }

    /// `None` if there is no such file.
    pub async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let own = PathBuf::from(path);
        let read = match self.is_local() {
            true => try_blocking(move || local::read(&own).map_err(|it| it.to_string())).await,
            false => self.run(READ, &[path], &[]).await,
        };
        let on_disk = read.map_err(|why| format!("Cannot read {path}: {why}."))?;
        if self.buffers.is_none_or(|it| it.is_changed_by_agent(path)) {
            return Ok(on_disk);
        }
        Ok(self.unsaved(path, on_disk.as_deref()).await.map(String::into_bytes).or(on_disk))
    }

    async fn unsaved(&self, path: &str, on_disk: Option<&[u8]>) -> Option<String> {
        let buffers = self.buffers.filter(|_| self.is_local())?;
        buffers.unsaved(self.scope.session, path, on_disk?).await
    }

    /// The names in a folder. `None` if it cannot be listed.
    pub async fn list(&self, folder: &str) -> Option<Vec<String>> {
        if self.is_local() {
            let folder = PathBuf::from(folder);
            let names = move || {
                let entries = fs::read_dir(folder).ok()?.flatten();
                Some(entries.filter_map(|it| it.file_name().into_string().ok()).collect())
            };
            return blocking(names).await;
        }
        let printed = self.run(LIST, &[folder], &[]).await.ok()??;
        Some(String::from_utf8_lossy(&printed).lines().map(str::to_owned).collect())
    }

    /// Atomically replaces `before` with `after`, using the mode of the file at `template`. `None`
    /// stands for a missing file.
    pub async fn put(
        &self,
        path: &str,
        [before, after]: [Option<&[u8]>; 2],
        template: &str,
    ) -> Result<(), String> {
        let written = match (self.is_local(), after) {
            (true, _) => {
                let path = PathBuf::from(path);
                let template = PathBuf::from(template);
                let [before, after] = [before, after].map(|it| it.map(<[u8]>::to_vec));
                let put = move || local::put(&path, before.as_deref(), after.as_deref(), &template);
                try_blocking(move || put().map_err(|it| it.to_string())).await
            }
            (false, _) if self.read(path).await?.as_deref() != before => Err(CHANGED.to_owned()),
            (false, Some(bytes)) => {
                self.run(WRITE, &[path, &bytes.len().to_string(), template], bytes).await.map(drop)
            }
            (false, None) => self.run(r#"rm -f "$1""#, &[path], &[]).await.map(drop),
        };
        written.map_err(|why| format!("Cannot write {path}: {why}."))?;
        if let Some((buffers, after)) = self.buffers.zip(after)
            && self.unsaved(path, Some(after)).await.is_some()
        {
            buffers.write(self.scope.session, path, &String::from_utf8_lossy(after)).await;
        }
        Ok(())
    }

    /// What a script prints on the other machine. `None` if it says that its file is missing.
    pub async fn run(
        &self,
        script: &str,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Option<Vec<u8>>, String> {
        let runner = self.remote.ok_or("this machine needs no script")?;
        let finished = runner.script(self.scope, script, arguments, input, MAX_BYTES).await?;
        match (finished.exit_code, finished.stderr.trim()) {
            (Some(0), _) => Ok(Some(finished.stdout)),
            (Some(MISSING), _) => Ok(None),
            (_, "") => Err("the command for it failed".to_owned()),
            (_, why) => Err(why.to_owned()),
        }
    }
}
