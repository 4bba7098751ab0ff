//! Files that people write for a model to read.

use std::fs;
use std::path::{Path, PathBuf};

use hermes_protocol::{MASK, Redact};

use crate::Result;
use crate::secrets::{find_secrets, is_random};
use crate::text_file::{TextFile, check_decoded, stray_byte, unreadable};

/// The text with plain line ends. Empty for a missing file.
pub(crate) fn read(path: &Path) -> Result<String> {
    let file = TextFile::read(path)?;
    if file.text.contains('\0') {
        return Err(unreadable(path, "it is not text"));
    }
    let stray = file.text.find(|c| stray_byte(c).is_some()).unwrap_or(file.text.len());
    check_decoded(&file.text[stray..], stray).map_err(|error| file.problem(error))?;
    Ok(file.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Where a Markdown file really is. One in a cloned project may be a link to a private key.
pub(crate) fn real_markdown(path: &Path) -> Result<PathBuf> {
    let real = fs::canonicalize(path).map_err(|error| unreadable(path, error))?;
    match real.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")) {
        true => Ok(real),
        false => Err(unreadable(path, "it is a link to a file that is not Markdown")),
    }
}

/// Hides the secrets that `known` knows, and then what can hardly be anything else.
pub(crate) fn masked(text: &str, known: &dyn Redact) -> String {
    let mut masked = known.redact(text);
    let words = masked.replace(['`', '(', ')', '*'], " ").replace(". ", "  ").replace(".\n", " \n");
    for found in find_secrets("", words.trim_end_matches('.')).into_iter().rev() {
        // In prose, `Key: be brief` has the form of a secret too.
        if is_random(&words[found.range.clone()]) {
            masked.replace_range(found.range, MASK);
        }
    }
    masked
}
