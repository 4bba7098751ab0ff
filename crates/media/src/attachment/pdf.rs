//! The text of a PDF, page by page.

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use super::pdf_page::{MAX_STEPS, PageText};
use super::{Document, Refusal, holds, pdf_size};

pub fn is_pdf(bytes: &[u8]) -> bool {
    // Readers allow junk before the header, but a text that only mentions it has no end mark.
    let head = &bytes[..bytes.len().min(1024)];
    let tail = bytes.trim_ascii_end();
    head.starts_with(b"%PDF-") || holds(head, b"%PDF-") && tail.ends_with(b"%%EOF")
}

/// The text is empty if every page is scanned.
pub fn read(bytes: &[u8], max_bytes: usize) -> Result<Document, Refusal> {
    pdf_size::check_index(bytes)?;
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Refusal::Encrypted,
        LoadPdfError::Invalid => Refusal::Damaged,
    })?;
    pdf_size::check_streams(&pdf)?;

    let cache = InterpreterCache::new();
    let mut steps_left = MAX_STEPS;
    let mut text = String::new();
    let mut scanned = 0;
    let mut has_text = false;
    let mut is_cut = false;
    for (index, page) in pdf.pages().iter().enumerate() {
        let page = (text.len() <= max_bytes).then(|| PageText::of(page, &cache, &mut steps_left));
        let page = match page {
            Some(Ok(page)) => page,
            Some(Err(refusal)) if !has_text => return Err(refusal),
            _ => {
                is_cut = true;
                break;
            }
        };
        let gap = if index == 0 { "" } else { "\n" };
        text.push_str(&format!("{gap}[Page {}]\n", index + 1));
        match page {
            PageText::Text(words) => {
                has_text = true;
                text.push_str(&words);
                text.push('\n');
            }
            PageText::Scanned => {
                scanned += 1;
                text.push_str("[No readable text]\n");
            }
            PageText::Blank => {}
        }
    }
    if !has_text && scanned == 0 {
        return Err(Refusal::Empty);
    }
    let text = if has_text { text } else { String::new() };
    Ok(Document { text, scanned_pages: scanned, is_cut, pictures: Vec::new() })
}
