//! Files that people write for a model to read.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_config::Result;
use hermes_config::text_file::{TextFile, check_decoded, invalid_byte, unreadable};

/// The text with plain line ends. Empty for a missing file.
pub(crate) fn read(path: &Path) -> Result<String> {
    let file = TextFile::read(path)?;
    if file.text.contains('\0') {
        return Err(unreadable(path, "it is not text"));
    }
    let stray = file.text.find(|c| invalid_byte(c).is_some()).unwrap_or(file.text.len());
    check_decoded(&file.text[stray..], stray).map_err(|error| file.problem(error))?;
    Ok(file.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Resolves links, and refuses a target that is not Markdown: a file in a cloned project may be a
/// link to a private key.
pub(crate) fn real_markdown(path: &Path) -> Result<PathBuf> {
    let real = fs::canonicalize(path).map_err(|error| unreadable(path, error))?;
    match real.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")) {
        true => Ok(real),
        false => Err(unreadable(path, "it is a link to a file that is not Markdown")),
    }
}
