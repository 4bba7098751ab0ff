//! Turns an attached file into what a model can take. The bytes decide how, never the name.

mod archive;
mod cell;
mod docx;
mod docx_styles;
mod notebook;
mod ods_size;
mod pdf;
mod pdf_page;
mod pdf_size;
mod sheet_view;
mod text;
mod workbook;
mod xls_view;
mod xlsb_view;
mod xml;

use hermes_protocol::Problem;

use crate::picture::{self, Picture, PictureError};
use crate::{MAX_FILE_BYTES, panic_guard};
use archive::Archive;
pub use notebook::{may_be_notebook, read_notebook};

/// The most text that a model gets from one file.
pub const MAX_CHARACTERS: usize = 100_000;
/// Text of more bytes than this is sure to be cut, so a reader stops there.
const MAX_READ_BYTES: usize = MAX_CHARACTERS * char::MAX_LEN_UTF8;
/// The most text that the file tools get from one document.
const MAX_DOCUMENT_BYTES: usize = 32 << 20;
/// How much of a file's start tells its [`Kind`].
pub const HEAD_BYTES: usize = 8 << 10;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// For XLS and ODS, whose sheets are held as whole grids, empty cells included.
const MAX_GRID_CELLS: usize = 5_000_000;

#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    Text(String),
    Picture {
        /// A small `data:` address.
        thumbnail: String,
    },
    Unread,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Read {
    pub reading: Reading,
    pub warnings: Vec<Problem>,
}

/// Why a file was not read.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it unpacks to more than the limit of {} MiB", MAX_UNPACKED_BYTES >> 20)]
    UnpacksTooLarge,
    #[error("it spans more than the limit of {} million cells; save it as XLSX", MAX_GRID_CELLS / 1_000_000)]
    TooManyCells,
    #[error("it has more than the limit of {} million drawing steps", pdf_page::MAX_STEPS / 1_000_000)]
    TooManySteps,
    #[error("it is protected by a password; attach a copy without one")]
    Encrypted,
    #[error("it is damaged or incomplete")]
    Damaged,
    #[error("it holds no text")]
    Empty,
    #[error("it is not text, PDF, DOCX, a spreadsheet, or a PNG, JPEG, GIF, WebP or BMP picture")]
    UnknownFormat,
    #[error(transparent)]
    Picture(#[from] PictureError),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// A PDF, or a container that may hold a Word file or a workbook.
    Document,
    Picture,
    Binary,
}

#[derive(Debug, Default)]
pub struct Document {
    pub text: String,
    /// Each picture, paired with the line of the text that stands for it.
    pub pictures: Vec<(String, Vec<u8>)>,
    /// How many pages show something that cannot be read as text.
    pub scanned_pages: u64,
    /// A limit has ended the text early.
    pub is_cut: bool,
}

pub fn kind_of(bytes: &[u8]) -> Kind {
    match bytes {
        _ if picture::format_of(bytes).is_some() => Kind::Picture,
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => Kind::Document,
        _ if pdf::is_pdf(bytes) => Kind::Document,
        _ if text::is_binary(&bytes[..bytes.len().min(HEAD_BYTES)]) => Kind::Binary,
        _ => Kind::Text,
    }
}

/// All of a [`Kind::Document`], or why it cannot be read.
pub fn read_document(bytes: &[u8]) -> Result<Document, String> {
    let read = panic_guard::run(|| document_of(bytes, MAX_DOCUMENT_BYTES));
    read.unwrap_or(Err(Refusal::Damaged)).map_err(|refusal| refusal.to_string())
}

/// Never fails: a file that cannot be read is [`Reading::Unread`], with a warning that says why.
pub fn read_attachment(name: &str, bytes: &[u8]) -> Read {
    panic_guard::run(|| read(name, bytes)).unwrap_or(Err(Refusal::Damaged)).unwrap_or_else(|why| {
        let warning = Problem::AttachmentUnread { name: name.to_owned(), detail: why.to_string() };
        Read { reading: Reading::Unread, warnings: vec![warning] }
    })
}

fn read(name: &str, bytes: &[u8]) -> Result<Read, Refusal> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let mut warnings = Vec::new();
    let Document { mut text, scanned_pages: pages, is_cut, .. } = match kind_of(bytes) {
        Kind::Picture => {
            let thumbnail = Picture::decode(bytes)?.thumbnail()?;
            return Ok(Read { reading: Reading::Picture { thumbnail }, warnings });
        }
        Kind::Document => document_of(bytes, MAX_READ_BYTES)?,
        Kind::Binary => return Err(Refusal::UnknownFormat),
        Kind::Text => {
            let text = text::read(bytes);
            read_notebook(&text).map_or_else(|| Document::of(text, false), Ok)?
        }
    };
    if pages > 0 {
        warnings.push(Problem::AttachmentScanned { name: name.to_owned(), pages });
    }
    let end = text.char_indices().nth(MAX_CHARACTERS).map(|(end, _)| end);
    if is_cut || end.is_some() {
        text.truncate(end.unwrap_or(text.len()));
        let characters = text.chars().count() as u64;
        warnings.push(Problem::AttachmentCut { name: name.to_owned(), characters });
    }
    let reading = if text.is_empty() { Reading::Unread } else { Reading::Text(text) };
    Ok(Read { reading, warnings })
}

/// A reader stops once it has `max_bytes` bytes of text.
fn document_of(bytes: &[u8], max_bytes: usize) -> Result<Document, Refusal> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => read_zipped(bytes, max_bytes),
        [0xD0, 0xCF, 0x11, 0xE0, ..] => workbook::read_xls(bytes, max_bytes),
        _ => pdf::read(bytes, max_bytes),
    }
}

fn read_zipped(bytes: &[u8], max_bytes: usize) -> Result<Document, Refusal> {
    let mut archive = Archive::open(bytes)?;
    match archive.main_part()? {
        Some(part) if part.starts_with("word/") => docx::read(&mut archive, &part, max_bytes),
        Some(part) if part.ends_with("workbook.xml") => {
            workbook::read_xlsx(bytes, &mut archive, &part, max_bytes)
        }
        Some(part) if part.ends_with("workbook.bin") => {
            workbook::read_xlsb(bytes, &mut archive, &part, max_bytes)
        }
        None if archive.holds_ods() => workbook::read_ods(bytes, &mut archive, max_bytes),
        _ => Err(Refusal::UnknownFormat),
    }
}

impl Document {
    fn of(text: String, is_cut: bool) -> Result<Self, Refusal> {
        match text.trim() {
            "" => Err(Refusal::Empty),
            _ => Ok(Self { text, is_cut, ..Self::default() }),
        }
    }
}

fn holds(bytes: &[u8], mark: &[u8]) -> bool {
    memchr::memmem::find(bytes, mark).is_some()
}
