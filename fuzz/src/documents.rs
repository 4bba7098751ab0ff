//! Notebooks, and the records of workbooks.

#[path = "../../crates/media/src/attachment/archive.rs"]
mod archive;
#[path = "../../crates/media/src/attachment/cell.rs"]
mod cell;
#[path = "../../crates/media/src/attachment/notebook.rs"]
pub mod notebook;
#[path = "../../crates/files/src/patch/notebook.rs"]
mod notebook_patch;
#[path = "../../crates/media/src/attachment/sheet_view.rs"]
mod sheet_view;
#[path = "../../crates/media/src/attachment/xls_view.rs"]
mod xls_view;
#[path = "../../crates/media/src/attachment/xlsb_view.rs"]
mod xlsb_view;
#[path = "../../crates/media/src/attachment/xml.rs"]
mod xml;

use std::io::{Cursor, Write};

use serde_json::json;

use self::sheet_view::SheetView;
use crate::{from_hex, parts, zipped};

// These four stand in for what the modules above take from their parent, which needs the PDF reader.
const MAX_UNPACKED_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub enum Refusal {
    Damaged,
    UnknownFormat,
    UnpacksTooLarge,
}

#[derive(Default)]
pub struct Document {
    text: String,
    pictures: Vec<(String, Vec<u8>)>,
}

fn holds(bytes: &[u8], mark: &[u8]) -> bool {
    bytes.windows(mark.len()).any(|it| it == mark)
}

/// A cell's source, a part of it, what replaces that part, and any other notebook.
pub fn notebook(input: &str) -> bool {
    let [source, old, new, other] = parts(input);
    let _ = notebook_patch::as_saved(other, old, new);
    let lines: Vec<_> = source.split_inclusive('\n').collect();
    let file = format!("{:#}", json!({"cells": [{"source": lines}], "nbformat": 4}));
    let Some((saved_old, saved_new)) = notebook_patch::as_saved(&file, old, new) else {
        return false;
    };
    // `patch` refuses a text that it finds twice.
    if old.is_empty() || !source.contains(old) || file.matches(&saved_old).count() != 1 {
        return false;
    }
    let edited = file.replacen(&saved_old, &saved_new, 1);
    let shown = notebook::read_notebook(&edited).expect("it is still a notebook").text;
    let wanted = format!("[Cell 1: ]\n{}", source.replacen(old, new, 1));
    assert_eq!(shown.trim_end(), wanted.trim_end());
    true
}

/// The workbook, its styles and a sheet, in hex.
pub fn xlsb(input: &str) -> bool {
    const RELATIONS: &[u8] = br#"<Relationships><Relationship Id="r" Target="s"/></Relationships>"#;
    let [workbook, styles, sheet] = parts(input).map(from_hex);
    let view = |sheet: &[u8], max_values| {
        let file = zipped(&[
            ("_rels/.rels", b""),
            ("xl/_rels/w.rels", RELATIONS),
            ("xl/w", &workbook),
            ("xl/styles.bin", &styles),
            ("xl/s", sheet),
        ]);
        let mut archive = archive::Archive::open(&file).unwrap();
        let index = xlsb_view::XlsbIndex::read(&mut archive, "xl/w").unwrap();
        index.view(&mut archive, "A", max_values).unwrap()
    };
    let half = view(&sheet[..sheet.len() / 2], 1);
    assert!(half.formats.len() <= 2);
    has_all_of(&view(&sheet, usize::MAX), &half)
}

/// The workbook's stream, in hex.
pub fn xls(input: &str) -> bool {
    let view = |stream: &[u8]| {
        let mut file =
            cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))
                .unwrap();
        file.create_stream("/Workbook").unwrap().write_all(stream).unwrap();
        xls_view::XlsIndex::read(file.into_inner().get_ref())?.view(0)
    };
    let stream = from_hex(input);
    let Some(whole) = view(&stream) else { return false };
    let cut = view(&stream[..stream.len() - 1]).unwrap_or_default();
    has_all_of(&whole, &cut)
}

/// A sheet that is cut short gives no cell that the whole one lacks.
fn has_all_of(whole: &SheetView, cut: &SheetView) -> bool {
    assert!(cut.formats.keys().all(|cell| whole.formats.contains_key(cell)));
    !whole.formats.is_empty() && whole.hidden_rows.contains(1)
}

/// The XML of a sheet. Its start says nothing that the whole does not.
pub fn xlsx(sheet: &str) -> bool {
    let file = zipped(&[
        ("_rels/.rels", b""),
        ("xl/_rels/w.rels", br#"<Relationships><Relationship Id="r" Target="s"/></Relationships>"#),
        ("xl/w", br#"<workbook><sheet name="A" id="r"/></workbook>"#),
        ("xl/s", sheet.as_bytes()),
    ]);
    let mut archive = archive::Archive::open(&file).unwrap();
    let index = sheet_view::XlsxIndex::read(&mut archive, "xl/w").unwrap();
    let Ok(whole) = index.view(&mut archive, "A", usize::MAX) else { return false };
    let start = index.view(&mut archive, "A", 1).unwrap();
    assert!(whole.has_formulas || !start.has_formulas);
    whole.hidden_rows.contains(1)
}
