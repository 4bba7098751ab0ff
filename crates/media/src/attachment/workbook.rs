//! Each sheet of a workbook as CSV, under its name.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use calamine::{
    DataRef, Ods, OdsError, Reader, Sheet, SheetType, SheetVisible, Xls, XlsError, XlsOptions,
    Xlsb, Xlsx,
};

use super::archive::Archive;
use super::sheet_view::{self, SheetView, XlsxIndex, not_calculated};
use super::xls_view::XlsIndex;
use super::xlsb_view::XlsbIndex;
use super::{Document, MAX_GRID_CELLS, Refusal, cell, holds, ods_size};

type Source<'a> = Cursor<&'a [u8]>;

pub fn read_xlsx(
    bytes: &[u8],
    archive: &mut Archive<'_>,
    main_part: &str,
    max_bytes: usize,
) -> Result<Document, Refusal> {
    let book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let index = XlsxIndex::read(archive, main_part)?;
    read(book, max_bytes, |book, name, cells| {
        cells.view = index.view(archive, name, max_bytes / 2)?;
        let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
        let codes = reader.styles().iter().map(|style| style.number_format.as_ref());
        let formats: Vec<_> = codes.map(|it| cell::number_format(&it?.format_code)).collect();
        while !cells.are_enough()
            && let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)?
        {
            let format = formats.get(style).and_then(Option::as_ref);
            let text = cell::formatted(&cell.get_value().clone().into(), format);
            cells.add(cell.get_position(), text);
        }
        drop(reader);
        if !cells.view.has_formulas {
            return Ok(());
        }
        let last_row = cells.rows.keys().next_back().copied().filter(|_| cells.are_enough());
        let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
        while cells.bytes <= 2 * max_bytes
            && let Some(cell) = reader.next_cell_with_formula().map_err(damaged)?
            && last_row.is_none_or(|last| cell.pos.0 <= last)
        {
            // Libraries write formulas without working them out, with no result or with 0.
            let is_missing = match cell.value {
                DataRef::Empty => true,
                DataRef::Float(number) => number == 0.0 && index.is_uncalculated,
                DataRef::DateTime(moment) => moment.as_f64() == 0.0 && index.is_uncalculated,
                _ => false,
            };
            if let Some(formula) = cell.formula.filter(|it| is_missing && !it.is_empty()) {
                cells.add(cell.pos, not_calculated(&formula));
            }
        }
        Ok(())
    })
}

pub fn read_xlsb(
    bytes: &[u8],
    archive: &mut Archive<'_>,
    main_part: &str,
    max_bytes: usize,
) -> Result<Document, Refusal> {
    let book = Xlsb::new(Cursor::new(bytes)).map_err(damaged)?;
    let index = XlsbIndex::read(archive, main_part)?;
    read(book, max_bytes, |book, name, cells| {
        cells.view = index.view(archive, name, max_bytes / 2)?;
        let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
        while !cells.are_enough()
            && let Some(cell) = reader.next_cell().map_err(damaged)?
        {
            let format = cells.view.formats.remove(&cell.get_position());
            let text = cell::formatted(&cell.get_value().clone().into(), format.as_deref());
            cells.add(cell.get_position(), text);
        }
        Ok(())
    })
}

/// XLS shares its container with DOC, PPT and every Office file that has a password.
pub fn read_xls(bytes: &[u8], max_bytes: usize) -> Result<Document, Refusal> {
    let has_stream = |name: &str| {
        holds(bytes, &name.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>())
    };
    let mut options = XlsOptions::default();
    options.max_cells = MAX_GRID_CELLS;
    match Xls::new_with_options(Cursor::new(bytes), options) {
        Ok(book) => {
            let index = XlsIndex::read(bytes);
            let names = book.sheet_names();
            read(book, max_bytes, |book, name, cells| {
                let sheet = names.iter().position(|it| it == name);
                cells.view = index.as_ref().and_then(|it| it.view(sheet?)).unwrap_or_default();
                add_grid(book, name, cells)
            })
        }
        Err(XlsError::CellLimitExceeded { .. }) => Err(Refusal::TooManyCells),
        Err(XlsError::Password) => Err(Refusal::Encrypted),
        Err(_) if has_stream("EncryptedPackage") => Err(Refusal::Encrypted),
        Err(_) if has_stream("Workbook") => Err(Refusal::Damaged),
        Err(_) => Err(Refusal::UnknownFormat),
    }
}

pub fn read_ods(
    bytes: &[u8],
    archive: &mut Archive<'_>,
    max_bytes: usize,
) -> Result<Document, Refusal> {
    ods_size::check(archive)?;
    let mut views = sheet_view::of_ods(archive)?;
    let book = Ods::new(Cursor::new(bytes)).map_err(|error| match error {
        OdsError::Password => Refusal::Encrypted,
        _ => Refusal::Damaged,
    })?;
    read(book, max_bytes, |book, name, cells| {
        cells.view = views.remove(name).unwrap_or_default();
        add_grid(book, name, cells)?;
        for (position, text) in std::mem::take(&mut cells.view.shown) {
            if !cells.are_enough() {
                cells.add(position, text);
            }
        }
        Ok(())
    })
}

fn damaged<E>(_: E) -> Refusal {
    Refusal::Damaged
}

fn add_grid<'a>(
    book: &mut impl Reader<Source<'a>>,
    name: &str,
    cells: &mut Cells,
) -> Result<(), Refusal> {
    let grid = book.worksheet_range(name).map_err(damaged)?;
    let (top, left) = grid.start().unwrap_or_default();
    for (row, column, value) in grid.used_cells() {
        if cells.are_enough() {
            break;
        }
        let position = (top + row as u32, left + column as u32);
        let shown = cells.view.shown.remove(&position);
        let format = cells.view.formats.remove(&position);
        cells.add(position, shown.unwrap_or_else(|| cell::formatted(value, format.as_deref())));
    }
    Ok(())
}

fn read<'a, Book: Reader<Source<'a>>>(
    mut book: Book,
    max_bytes: usize,
    mut add_cells: impl FnMut(&mut Book, &str, &mut Cells) -> Result<(), Refusal>,
) -> Result<Document, Refusal> {
    let mut text = String::new();
    for Sheet { name, typ, visible } in book.sheets_metadata().to_vec() {
        if typ != SheetType::WorkSheet || text.len() > max_bytes {
            continue;
        }
        let mut cells = Cells { max_bytes, ..Cells::default() };
        add_cells(&mut book, &name, &mut cells)?;
        let gap = if text.is_empty() { "" } else { "\n" };
        let hidden = if visible == SheetVisible::Visible { "" } else { " (hidden)" };
        text.push_str(&format!("{gap}[Sheet: {name}{hidden}]\n"));
        cells.write_csv(&mut text);
    }
    let is_cut = text.len() > max_bytes;
    Document::of(text, is_cut)
}

/// Only the cells that hold something, so one in a far corner costs no more than any other.
#[derive(Default)]
struct Cells {
    rows: BTreeMap<u32, BTreeMap<u32, String>>,
    columns: BTreeSet<u32>,
    view: SheetView,
    bytes: usize,
    max_bytes: usize,
}

impl Cells {
    fn add(&mut self, (row, column): (u32, u32), text: String) {
        if !text.trim().is_empty() {
            self.bytes += text.len() + 1;
            self.columns.insert(column);
            let replaced = self.rows.entry(row).or_default().insert(column, text);
            self.bytes -= replaced.map_or(0, |it| it.len() + 1);
        }
    }

    fn are_enough(&self) -> bool {
        self.bytes > self.max_bytes
    }

    /// Empty columns are left out, and a run of empty rows is one empty line.
    fn write_csv(&self, text: &mut String) {
        let fields = (1_u32..).zip(&self.columns);
        let hidden = fields.filter(|(_, column)| self.view.hidden_columns.contains(**column));
        let hidden: Vec<_> = hidden.map(|(number, _)| number.to_string()).collect();
        if !hidden.is_empty() {
            text.push_str(&format!("[Hidden columns: field {}]\n", hidden.join(", ")));
        }
        let mut previous = None;
        for (&row, cells) in &self.rows {
            if text.len() > self.max_bytes {
                return;
            }
            if previous.replace(row).is_some_and(|previous| row - previous > 1) {
                text.push('\n');
            }
            if self.view.hidden_rows.contains(row) {
                text.push_str("[hidden row] ");
            }
            let field = |column| cells.get(column).map(|cell| quoted(cell)).unwrap_or_default();
            text.push_str(&self.columns.iter().map(field).collect::<Vec<_>>().join(","));
            text.push('\n');
        }
    }
}

fn quoted(cell: &str) -> String {
    if cell.contains([',', '"', '\n', '\r']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell.to_owned()
    }
}
