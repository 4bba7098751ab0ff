//! The text that `read_file` shows of a file, which is also the text that a search looks through.

use std::borrow::Cow;

use hermes_media::{Document, Kind, kind_of, read_document, read_notebook};

use crate::text::with_line_feeds;

pub const NO_TEXT: &str = "it holds no text";

/// Secrets in it are not masked yet.
pub struct Content<'a> {
    pub text: Cow<'a, str>,
    /// Each picture, paired with the line of the text that stands for it.
    pub pictures: Vec<(String, Vec<u8>)>,
    /// Notes on what is missing from the text, such as scanned pages.
    pub gaps: Vec<String>,
    pub is_notebook: bool,
}

impl<'a> Content<'a> {
    /// The error says why there is no text.
    pub fn of(bytes: &'a [u8]) -> Result<Self, String> {
        match kind_of(bytes) {
            Kind::Picture | Kind::Binary => Err(NO_TEXT.to_owned()),
            Kind::Document => match read_document(bytes)? {
                document if document.text.is_empty() => Err("its pages are scanned".to_owned()),
                document => Ok(Self::of_document(document)),
            },
            Kind::Text => {
                let text = hermes_platform::text::decode(bytes, None).text;
                Ok(match read_notebook(&text) {
                    Some(notebook) => Self { is_notebook: true, ..Self::of_document(notebook) },
                    None => Self::of_text(text),
                })
            }
        }
    }

    pub fn of_text(mut text: Cow<'a, str>) -> Self {
        // A log has NUL bytes after a crash or a rotation, and old programs end a file with Ctrl-Z.
        if memchr::memchr2(0, b'\r', text.as_bytes()).is_some() || text.ends_with('\u{1a}') {
            text = with_line_feeds(text.replace('\0', "").trim_end_matches('\u{1a}')).into();
        }
        Self { text, pictures: Vec::new(), gaps: Vec::new(), is_notebook: false }
    }

    fn of_document(Document { text, pictures, scanned_pages, is_cut }: Document) -> Self {
        let scanned = format!("{scanned_pages} of its pages are scanned, and have no text");
        let cut = "it is too long, and its end is left out".to_owned();
        let gaps = (scanned_pages > 0).then_some(scanned).into_iter().chain(is_cut.then_some(cut));
        Self { text: text.into(), pictures, gaps: gaps.collect(), is_notebook: false }
    }

    pub fn into_owned(self) -> Content<'static> {
        let Self { text, pictures, gaps, is_notebook } = self;
        Content { text: text.into_owned().into(), pictures, gaps, is_notebook }
    }
}
