//! A search on this machine.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use hermes_media::{HEAD_BYTES, Kind, kind_of};
use hermes_platform::real_paths::{RealFolder, split_path};
use hermes_platform::text::StreamDecoder;
use ignore::{DirEntry, WalkBuilder};
use tokio_util::sync::CancellationToken;

use super::NameFilter;
use super::report::Report;
use super::skipped::{LINKED_FOLDER, NOT_A_FILE, PRIVATE};
use crate::content::{Content, NO_TEXT};
use crate::disk::MAX_BYTES;
use crate::masked::{MARGIN_BYTES, count_lines, line_start};
use crate::{PathFilter, real_path};

/// This much is read first. It holds most files whole, and a binary file is read no further.
const FIRST_BYTES: usize = 8 * HEAD_BYTES;
const READ_BYTES: u64 = 4 << 20;

/// False if there is nothing at `root`, which is a real path.
pub(super) fn search(
    root: &Path,
    names: &NameFilter,
    is_private: PathFilter,
    stop: CancellationToken,
    report: &mut Report,
) -> bool {
    if !root.exists() {
        return false;
    }
    if is_private(root) {
        report.skip(root, PRIVATE);
        return true;
    }
    let (pruned, was_pruned) = mpsc::channel::<(PathBuf, &str)>();
    let mut walk = WalkBuilder::new(root);
    // Ignore rules of parent folders apply only within a repository, because those of a home folder
    // may ignore everything.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    walk.require_git(is_in_repository).parents(is_in_repository);
    walk.hidden(false).sort_by_file_name(Ord::cmp);
    let filter = is_private.clone();
    let device = device_of(root);
    let stopped = stop.clone();
    walk.filter_entry(move |entry| {
        let why = match entry.path() {
            _ if stopped.is_cancelled() || entry.file_name() == ".git" => return false,
            _ if !entry.file_type().is_some_and(|kind| kind.is_dir()) => return true,
            path if filter(path) => PRIVATE,
            path if device_of(path) != device => "it is on another disk; give it as `path`",
            _ => return true,
        };
        let _ = pruned.send((entry.path().to_owned(), why));
        false
    });
    let mut searcher =
        Searcher { names, is_private, stop, report, folder: None, bytes: Vec::new() };
    for entry in walk.build() {
        match entry {
            Ok(entry) => {
                if let Err(why) = searcher.visit(&entry) {
                    searcher.report.skip(entry.path(), &why);
                }
            }
            Err(ignore::Error::WithPath { path, err }) => {
                let why = err.io_error().map(|it| it.kind().to_string());
                searcher.report.skip(&path, why.as_deref().unwrap_or("unreadable"));
            }
            // A bad line in a `.gitignore` leaves nothing out.
            Err(_) => {}
        }
        if searcher.report.is_full() {
            break;
        }
    }
    was_pruned.try_iter().for_each(|(path, why)| report.skip(&path, why));
    true
}

#[cfg(unix)]
fn device_of(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|it| std::os::unix::fs::MetadataExt::dev(&it))
}

/// On Windows another disk is mounted by a link.
#[cfg(not(unix))]
fn device_of(_: &Path) -> Option<u64> {
    None
}

struct Searcher<'a> {
    names: &'a NameFilter,
    is_private: PathFilter,
    stop: CancellationToken,
    report: &'a mut Report,
    /// The open folder and the buffer are reused for the next file.
    folder: Option<(PathBuf, RealFolder)>,
    bytes: Vec<u8>,
}

impl Searcher<'_> {
    /// The error says why the entry is skipped.
    fn visit(&mut self, entry: &DirEntry) -> Result<(), String> {
        let path = entry.path();
        let mut kind = entry.file_type();
        let target = entry.path_is_symlink().then(|| real_path(path));
        if let Some(target) = &target {
            kind = fs::metadata(target).ok().map(|it| it.file_type());
        }
        let real = target.as_deref().unwrap_or(path);
        match kind {
            Some(kind) if kind.is_dir() && target.is_none() => Ok(()),
            Some(kind) if kind.is_dir() => {
                Err(if (self.is_private)(real) { PRIVATE } else { LINKED_FOLDER }.to_owned())
            }
            _ if !self.names.matches_path(path) => Ok(()),
            _ if (self.is_private)(real) => Err(PRIVATE.to_owned()),
            Some(kind) if kind.is_file() => {
                // A file that has vanished is not reported, since it may have been listed through a
                // link.
                let is_gone =
                    |kind| matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
                match self.search_file(path, real) {
                    Err(error) if !is_gone(error.kind()) => Err(error.to_string()),
                    _ => Ok(()),
                }
            }
            _ => Err(NOT_A_FILE.to_owned()),
        }
    }

    fn search_file(&mut self, path: &Path, real: &Path) -> io::Result<()> {
        let (above, name) = split_path(real)?;
        let open = match self.folder.take().filter(|(it, _)| it.as_os_str() == above.as_os_str()) {
            Some(open) => open,
            None => (above.to_owned(), RealFolder::open(above)?),
        };
        let (_, folder) = self.folder.insert(open);
        if self.report.pattern.is_none() {
            if folder.holds(name) {
                self.report.add_name(path);
            }
            return Ok(());
        }
        let file = folder.open_file(name)?;
        let Self { bytes, stop, report, .. } = self;
        bytes.clear();
        bytes.reserve(FIRST_BYTES + 1);
        if (&file).take(FIRST_BYTES as u64).read_to_end(bytes)? == FIRST_BYTES {
            match (kind_of(bytes), file.metadata()?.len() > MAX_BYTES as u64) {
                (Kind::Picture | Kind::Binary, _) => return Err(io::Error::other(NO_TEXT)),
                (Kind::Document, true) => return Err(io::Error::other("it is too large to read")),
                (Kind::Text, true) => {
                    return search_in_pieces(bytes.chain(file), path, stop, report);
                }
                (_, false) => file.take(MAX_BYTES as u64).read_to_end(bytes)?,
            };
        }
        report.search_file(path, bytes);
        Ok(())
    }
}

/// For a file that is too large to hold.
fn search_in_pieces(
    file: impl Read,
    path: &Path,
    stop: &CancellationToken,
    report: &mut Report,
) -> io::Result<()> {
    // This turns UTF-16 into UTF-8, and passes all else on.
    let mut file = DecodeReaderBytesBuilder::new().build(file);
    let mut decoder = StreamDecoder::default();
    let mut bytes = Vec::new();
    let mut text = String::new();
    // `text` begins with lines that are searched already, in which a secret may start.
    let mut start = 0;
    let mut line = 1;
    let mut matches = 0;
    let mut is_last = false;
    while !is_last && !report.is_full() && !stop.is_cancelled() {
        bytes.clear();
        (&mut file).take(READ_BYTES).read_to_end(&mut bytes)?;
        // A line end of two bytes stays in one piece.
        while bytes.ends_with(b"\r")
            && bytes.len() < 2 * READ_BYTES as usize
            && (&mut file).take(1).read_to_end(&mut bytes)? > 0
        {}
        is_last = bytes.is_empty();
        text += &Content::of_text(decoder.feed(&bytes).into()).text;
        let whole_lines = line_start(&text, text.len().saturating_sub(MARGIN_BYTES)).max(start);
        let end = if is_last { text.len() } else { whole_lines };
        matches += report.search_lines(path, &text, start..end, line);
        line += count_lines(&text[start..end]);
        let done = line_start(&text, end.saturating_sub(MARGIN_BYTES));
        text.drain(..done);
        start = end - done;
        if text.len() > MAX_BYTES {
            report.close_file(path, matches);
            return Err(io::Error::other("from a line of over 32 MiB to its end"));
        }
    }
    report.close_file(path, matches);
    Ok(())
}
