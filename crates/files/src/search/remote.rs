//! A search in a container or on another machine, which need not have ripgrep. Its `grep` picks
//! the files, and they are matched here, so that results look the same everywhere.

use hermes_media::{Kind, kind_of};
use hermes_protocol::blocking;

use super::NameFilter;
use super::pattern::Pattern;
use super::report::Report;
use super::skipped::{LINKED_FOLDER, NOT_A_FILE, PRIVATE};
use crate::PathFilter;
use crate::disk::{Disk, MAX_BYTES};

const FILES_PER_FETCH: usize = 50;
const FETCHED_BYTES: usize = 512 << 10;

/// Each name follows a letter for its kind: a file, a link to a folder, a folder, or another thing.
/// Git lists a folder where another repository starts.
const LIST: &str = r#"[ -e "$1" ] || exit 44; [ -d "$1" ] || { printf 'f%s\0' "$1"; exit; }
cd "$1" && { git -c core.fsmonitor=false ls-files -zco --exclude-standard 2>/dev/null ||
find . \( -name .git -o -name node_modules \) -prune -o ! -type d -print0 2>/dev/null; } |
xargs -0 sh -c 'for f; do if [ -f "$f" ]; then k=f; elif [ -d "$f" ]; then k=d; [ ! -L "$f" ] || k=l
elif [ -e "$f" ] || [ -L "$f" ]; then k=o; else continue; fi; printf "$k%s\0" "$f"; done' sh"#;
const REPOSITORY: &str = "it is a repository of its own; give it as `path`";
/// `$2` is a range of bytes that also picks a file, whose text `grep` may not see: a document, or
/// text in another encoding.
const PICK: &str = r#"export LC_ALL=C
xargs -0 grep -aslE -e "$1" -e "[$(printf "$2")]" /dev/null; true"#;
const OTHER_BYTES: &str = r"\001-\007\016-\031\376\377";
/// For each file: its real path and its size on a line each, and then its first `$1` bytes. The
/// size is empty for a file that cannot be read.
const FETCH: &str = r#"max=$1; shift; for f; do echo "$(readlink -f "$f")"
if [ -f "$f" ] && [ -r "$f" ]; then n=$(head -c $max "$f" | wc -c); echo $n; head -c $n "$f"
else echo; fi; done"#;

/// `None` if there is nothing at `root`.
pub(super) async fn search(
    disk: Disk<'_>,
    root: &str,
    names: &NameFilter,
    is_private: PathFilter,
    mut report: Report,
) -> Result<Option<String>, String> {
    let failed = |why| format!("Cannot search {root}: {why}.");
    let Some(listed) = disk.run(LIST, &[root], &[]).await.map_err(failed)? else { return Ok(None) };
    let whole = |name: &str| match name.starts_with('/') {
        true => name.to_owned(),
        false => {
            format!("{}/{}", root.trim_end_matches('/'), name.strip_prefix("./").unwrap_or(name))
        }
    };
    let listed = String::from_utf8_lossy(&listed);
    let entries = listed.split_terminator('\0').filter_map(|it| it.split_at_checked(1));
    let mut entries: Vec<_> = entries.map(|(kind, name)| (whole(name), kind)).collect();
    entries.sort();
    let mut paths = Vec::new();
    for (path, kind) in entries {
        match kind {
            "f" | "o" if !names.matches_path(path.as_ref()) => {}
            _ if is_private(path.as_ref()) => report.skip(path.as_ref(), PRIVATE),
            "f" => paths.push(path),
            "l" => report.skip(path.as_ref(), LINKED_FOLDER),
            "d" => report.skip(path.as_ref(), REPOSITORY),
            _ => report.skip(path.as_ref(), NOT_A_FILE),
        }
    }
    let Some(pattern) = &report.pattern else {
        paths.iter().for_each(|path| report.add_name(path.as_ref()));
        return Ok(Some(report.text()));
    };
    if let Some((words, bytes)) = for_grep(pattern).filter(|_| !paths.is_empty()) {
        let input: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
        let picked = disk.run(PICK, &[&words, bytes], input.as_bytes()).await.map_err(failed)?;
        let picked = String::from_utf8_lossy(&picked.unwrap_or_default()).into_owned();
        paths = picked.lines().map(str::to_owned).collect();
    }
    for batch in paths.chunks(FILES_PER_FETCH) {
        let fetched = fetch(disk, batch, FETCHED_BYTES).await.map_err(failed)?;
        for (path, (real, bytes)) in batch.iter().zip(fetched) {
            if report.is_full() {
                return Ok(Some(report.text()));
            }
            let Some(mut bytes) = bytes.filter(|_| !is_private(real.as_ref())) else {
                let why = if is_private(real.as_ref()) { PRIVATE } else { "it cannot be read" };
                report.skip(path.as_ref(), why);
                continue;
            };
            if bytes.len() == FETCHED_BYTES
                && matches!(kind_of(&bytes), Kind::Text | Kind::Document)
            {
                let start = format!(r#"head -c {MAX_BYTES} "$1""#);
                bytes = disk.run(&start, &[path], &[]).await.map_err(failed)?.unwrap_or_default();
            }
            if bytes.len() == MAX_BYTES {
                // A cut could split a secret, or a character.
                bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |at| at + 1));
                report.skip(path.as_ref(), "all but its first 32 MiB");
            }
            let path = path.clone();
            report = blocking(move || {
                report.search_file(path.as_ref(), &bytes);
                report
            })
            .await;
        }
    }
    Ok(Some(report.text()))
}

/// The real path and the start of each file.
async fn fetch(
    disk: Disk<'_>,
    paths: &[String],
    max_bytes: usize,
) -> Result<Vec<(String, Option<Vec<u8>>)>, String> {
    let max_bytes = max_bytes.to_string();
    let arguments: Vec<&str> = [&max_bytes].into_iter().chain(paths).map(String::as_str).collect();
    let printed = disk.run(FETCH, &arguments, &[]).await?.unwrap_or_default();
    let mut rest = &printed[..];
    let next = |_| {
        let mut parts = rest.splitn(3, |byte| *byte == b'\n');
        let real = parts.next()?;
        let size = parts.next()?;
        let after = parts.next()?;
        let size: Option<usize> = str::from_utf8(size).ok()?.parse().ok();
        let bytes;
        (bytes, rest) = after.split_at_checked(size.unwrap_or(0))?;
        Some((String::from_utf8_lossy(real).into_owned(), size.map(|_| bytes.to_vec())))
    };
    paths.iter().map(next).collect::<Option<_>>().ok_or("a file changed meanwhile".to_owned())
}

/// The two arguments of `PICK`. `None` if every file must be looked at.
fn for_grep(pattern: &Pattern) -> Option<(String, &'static str)> {
    let literals = pattern.literals.as_ref().filter(|it| !it.is_empty())?;
    let (ascii, others): (Vec<_>, Vec<_>) = literals.iter().partition(|it| it.is_ascii());
    let escape = |byte: &u8| match char::from(*byte) {
        c if c.is_control() => ".".to_owned(),
        c if r".[\()*+?{|^$".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    let words = ascii.iter().map(|word| word.iter().map(escape).collect::<String>());
    // These mark the documents that may be all ASCII.
    let words: Vec<_> = words.chain(["^%PDF-|\"nbformat\"".to_owned()]).collect();
    Some((words.join("|"), if others.is_empty() { OTHER_BYTES } else { r"\001-\007\200-\377" }))
}
