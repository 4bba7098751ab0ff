//! Reads text files in the encodings that editors use, and writes them back in the same one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hermes_platform::fs::{Access, write_user_file};
use hermes_platform::text::{Decoded, Form, UTF_8, UTF_16BE, UTF_16LE, decode};
use hermes_protocol::Problem;

use crate::Result;

const SIZE_LIMIT_KIB: u64 = 1024;
/// A byte that is not UTF-8 is held as this private-use code point plus its value, so that a
/// comment in a legacy encoding neither stops the file from loading nor is changed by an edit.
const INVALID_BYTE_BASE: u32 = 0x10_ff00;

pub struct TextFile {
    pub path: PathBuf,
    /// Without the byte-order mark. Empty for a missing file.
    pub text: String,
    form: Form,
    has_invalid_bytes: bool,
}

/// An error at a byte offset of a text.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub detail: String,
}

impl SyntaxError {
    pub fn new(offset: usize, detail: impl Into<String>) -> Self {
        Self { offset, detail: detail.into() }
    }

    /// The line and the column, counted from 1.
    pub fn position(&self, text: &str) -> (u64, u64) {
        let before = &text[..text.floor_char_boundary(self.offset)];
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = before[line_start(before, before.len())..].chars().count();
        (breaks as u64 + 1, column as u64 + 1)
    }
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_up_to(path, SIZE_LIMIT_KIB)
    }

    pub fn read_up_to(path: &Path, limit_kib: u64) -> Result<Self> {
        let bytes = read_bytes_up_to(path, limit_kib)?;
        // YAML and JSON name their encoding by the zeros in the first character. Nothing is
        // guessed, since a wrong guess would change a path or a key.
        let declared = match bytes[..] {
            [1..=0x7f, 0, ..] => UTF_16LE,
            [0, 1..=0x7f, ..] => UTF_16BE,
            _ => UTF_8,
        };
        let Decoded { text, form, is_lossy } = decode(&bytes, Some(declared));
        let text = match is_lossy {
            false => text.into_owned(),
            true if form.encoding == UTF_8 => {
                with_invalid_bytes(&bytes[3 * usize::from(form.has_bom)..])
            }
            true => return Err(unreadable(path, "its UTF-16 text is damaged; save it as UTF-8")),
        };
        Ok(Self { path: path.to_owned(), text, form, has_invalid_bytes: is_lossy })
    }

    pub fn problem(&self, error: SyntaxError) -> Problem {
        let (line, column) = error.position(&self.text);
        Problem::FileSyntax { path: display_path(&self.path), line, column, detail: error.detail }
    }

    /// `text` in this file's encoding.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let mut bytes = self.form.encode(text).expect("UTF-8 and UTF-16 have every character");
        if self.has_invalid_bytes {
            let own =
                |c: char| invalid_byte(c).map_or_else(|| c.to_string().into(), |byte| vec![byte]);
            bytes = String::from_utf8_lossy(&bytes).chars().flat_map(own).collect();
        }
        check_size(&self.path, bytes.len() as u64, SIZE_LIMIT_KIB).map(|()| bytes)
    }
}

fn with_invalid_bytes(bytes: &[u8]) -> String {
    let stray = |byte: &u8| char::from_u32(INVALID_BYTE_BASE + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(stray));
    }
    text
}

pub fn invalid_byte(c: char) -> Option<u8> {
    u32::from(c).checked_sub(INVALID_BYTE_BASE).and_then(|byte| u8::try_from(byte).ok())
}

/// Refuses a value in a legacy encoding: which one it is could only be guessed.
pub fn check_decoded(value: &str, offset: usize) -> std::result::Result<(), SyntaxError> {
    if value.chars().any(|c| invalid_byte(c).is_some()) {
        return Err(SyntaxError::new(offset, "this text is not UTF-8; save the file as UTF-8"));
    }
    Ok(())
}

/// The file's bytes. A missing file counts as empty.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_bytes_up_to(path, SIZE_LIMIT_KIB)
}

/// A file that the user has named, which must be there, be a regular one and fit the limit.
pub fn read_named_file(path: &Path, limit_kib: u64) -> Result<Vec<u8>> {
    fs::metadata(path).map_err(|error| unreadable(path, error))?;
    read_bytes_up_to(path, limit_kib)
}

fn read_bytes_up_to(path: &Path, limit_kib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever, so the kind of file is checked first.
    let size = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
        true if metadata.len() > limit_kib * 1024 => Ok(metadata.len()),
        true => Ok(File::open(path)?.take(limit_kib * 1024 + 1).read_to_end(&mut bytes)? as u64),
        false => Err(io::Error::other("it is not a regular file")),
    });
    match size {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(unreadable(path, error)),
        size => check_size(path, size.unwrap_or(0), limit_kib).map(|()| bytes),
    }
}

fn check_size(path: &Path, bytes: u64, limit_kib: u64) -> Result<()> {
    if bytes > limit_kib * 1024 {
        return Err(Problem::FileTooLarge { path: display_path(path), limit_kib });
    }
    Ok(())
}

/// Replaces the file in one step, through any links.
pub fn write_file(path: &Path, bytes: &[u8], access: Access) -> Result<()> {
    write_user_file(path, bytes, access).map_err(|error| unwritable(path, error))
}

/// The line end that the text uses.
pub(crate) fn newline(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

pub(crate) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

pub(crate) fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    (end + newline(&text[end..]).len()).min(text.len())
}

pub fn display_path(path: &Path) -> String {
    path.display().to_string()
}

pub fn unreadable(path: &Path, cause: impl Display) -> Problem {
    Problem::FileUnreadable { path: display_path(path), detail: cause.to_string() }
}

pub fn unwritable(path: &Path, error: io::Error) -> Problem {
    Problem::unwritable(path, &error)
}
