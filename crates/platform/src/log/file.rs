//! A rotating log file that several processes append to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::adapter::strip_str;

use crate::fs::{owner_only, private_folder};
use crate::time::local_now;

const MIB: u64 = 1 << 20;

/// It holds no open file, so it costs nothing until it is written to, and it follows a rotation by
/// another process.
pub struct LogFile {
    pub path: PathBuf,
    /// Past this size `NAME.log` becomes `NAME.log.1`, which replaces the older one.
    max_bytes: u64,
}

impl LogFile {
    pub fn engine(home: &Path) -> Self {
        Self::named(home, "hermes", MIB)
    }

    pub fn gateway(home: &Path) -> Self {
        Self::named(home, "gateway", 5 * MIB)
    }

    /// The name is escaped, since a hand-written config may put any character in it.
    pub fn server(home: &Path, name: &str) -> Self {
        let escaped: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
        Self::named(home, &format!("server-{escaped}"), MIB)
    }

    fn named(home: &Path, name: &str, max_bytes: u64) -> Self {
        Self { path: home.join("logs").join(format!("{name}.log")), max_bytes }
    }

    /// Opens the file to append to, after rotating it if it is full.
    pub fn open(&self) -> io::Result<File> {
        // Windows can only lock a file that is also open for reading.
        let open = || owner_only().read(true).append(true).create(true).open(&self.path);
        let file = open().or_else(|_| {
            // Only `logs` is created, so that logging never creates a home.
            let _may_exist = self.path.parent().map(|folder| private_folder().create(folder));
            open()
        })?;
        if file.metadata()?.len() <= self.max_bytes {
            return Ok(file);
        }
        // The size is checked again under the lock, since a second rename would lose the old log.
        if file.try_lock().is_ok()
            && fs::metadata(&self.path).is_ok_and(|current| current.len() > self.max_bytes)
        {
            let _keeps_growing_on_failure = fs::rename(&self.path, self.rotated_path());
        }
        open()
    }

    /// Appends `text`, which the caller has masked, and returns the entry. Lines after the first
    /// are indented, so that no text can pass for an entry of its own.
    pub fn append(&self, text: &str) -> String {
        self.append_printable("", &[printable(text)])
    }

    /// Appends an entry for each of `texts`, which are already [`printable`], in one write.
    pub fn append_printable(&self, label: &str, texts: &[String]) -> String {
        let now = local_now().strftime("%Y-%m-%d %H:%M:%S").to_string();
        let entry = |text: &String| format!("{now} {label}{}\n", text.replace('\n', "\n    "));
        let entries: String = texts.iter().map(entry).collect();
        // There is nowhere to report a failure, and a full disk must not stop other work.
        let _ = self.open().and_then(|mut file| file.write_all(entries.as_bytes()));
        entries
    }

    /// The last `max_lines` lines, oldest first. It is empty if nothing was logged yet.
    pub fn tail(&self, max_lines: usize) -> io::Result<String> {
        let mut bytes = Vec::new();
        for path in [&self.rotated_path(), &self.path] {
            match fs::read(path) {
                Ok(part) => bytes.extend(part),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split_inclusive('\n');
        Ok(lines.skip(text.lines().count().saturating_sub(max_lines)).collect())
    }

    /// Removes the file, and the one before it.
    pub fn remove(&self) -> io::Result<()> {
        for path in [&self.rotated_path(), &self.path] {
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Removes the logs of all servers, including those that are no longer in the config.
    pub fn remove_all_of_servers(home: &Path) -> io::Result<()> {
        let entries = fs::read_dir(home.join("logs")).into_iter().flatten().flatten();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let stem = name.trim_end_matches(".1").strip_suffix(".log");
            if let Some(stem) = stem.filter(|it| it.starts_with("server-")) {
                Self::named(home, stem, MIB).remove()?;
            }
        }
        Ok(())
    }

    fn rotated_path(&self) -> PathBuf {
        self.path.with_extension("log.1")
    }
}

/// Drops escape codes and control characters, except tabs and line feeds.
pub fn printable(text: &str) -> String {
    let text = text.trim_end();
    if !text.contains(char::is_control) {
        return text.to_owned();
    }
    // Line by line, so that an unfinished code cannot swallow the rest.
    let lines = text.lines().map(|line| strip_str(line).to_string());
    let mut kept = Vec::from_iter(lines).join("\n");
    kept.retain(|character| !character.is_control() || matches!(character, '\t' | '\n'));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_that_meet_at_a_rotation_lose_no_entry() {
        for _ in 0..20 {
            let home = tempfile::tempdir().unwrap();
            // Each entry has 26 bytes, so 200 of them fill the file once.
            let log = LogFile::named(home.path(), "shared", 3000);
            std::thread::scope(|threads| {
                for _ in 0..8 {
                    threads.spawn(|| (0..25).for_each(|_| drop(log.append("entry"))));
                }
            });
            assert_eq!(log.tail(usize::MAX).unwrap().matches(" entry\n").count(), 200);
        }
    }

    #[test]
    fn escape_codes_go_and_an_unfinished_one_ends_with_its_line() {
        let text = "\x1b[1m東\x1b[0m\t\x1b]8;;http://a\x07b\u{9b}\r\n\x1b]0;title\nnext\x07";
        assert_eq!(printable(text), "東\tb\n\nnext");
    }

    #[test]
    fn a_missing_home_is_not_created() {
        let folder = tempfile::tempdir().unwrap();
        let log = LogFile::server(&folder.path().join("home"), "../../outside");
        log.append("text");
        assert_eq!(log.tail(10).unwrap(), "");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
