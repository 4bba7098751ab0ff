//! The number formats and the hidden rows and columns of an XLSB file, from its BIFF12 records.

use std::collections::HashMap;
use std::io::Read;
use std::rc::Rc;

use ssfmt::NumberFormat;

use super::archive::{Archive, part_beside};
use super::sheet_view::SheetView;
use super::xls_view::word;
use super::{Refusal, cell};

const ROW: u32 = 0;
const FIRST_CELL: u32 = 1;
const LAST_CELL: u32 = 11;
/// A short cell has no column, and follows the one before it.
const FIRST_SHORT_CELL: u32 = 12;
const LAST_SHORT_CELL: u32 = 18;
/// The kinds of cell that hold a number.
const NUMBERS: [u32; 5] = [2, 5, 9, 13, 16];
const FORMAT: u32 = 44;
const STYLE: u32 = 47;
const COLUMNS: u32 = 60;
const SHEET: u32 = 156;
const START_OF_CELL_STYLES: u32 = 617;
/// More than Excel allows, of either.
const MAX_STYLES_OR_SHEETS: usize = 1 << 16;

pub struct XlsbIndex {
    /// The part of each sheet, by its name.
    parts: HashMap<String, String>,
    /// The number format of each style.
    formats: Vec<Option<Rc<NumberFormat>>>,
}

impl XlsbIndex {
    pub fn read(archive: &mut Archive<'_>, main_part: &str) -> Result<Self, Refusal> {
        let targets = archive.relations(main_part)?;
        let mut parts = HashMap::new();
        each_record(archive, main_part, |kind, data| {
            if kind == SHEET
                && let Some((relation, rest)) = text(data.get(8..)?)
                && let Some(target) = targets.get(&relation)
            {
                parts.insert(text(rest)?.0, part_beside(main_part, target));
            }
            (parts.len() < MAX_STYLES_OR_SHEETS).then_some(())
        })?;
        let mut codes = HashMap::new();
        let mut styles = Vec::new();
        each_record(archive, &part_beside(main_part, "styles.bin"), |kind, data| {
            match kind {
                FORMAT => drop(codes.insert(word(data, 0)?, text(data.get(2..)?)?.0)),
                // Those before it are named styles, to which no cell refers.
                START_OF_CELL_STYLES => styles.clear(),
                STYLE if styles.len() < MAX_STYLES_OR_SHEETS => styles.push(word(data, 2)?),
                _ => {}
            }
            Some(())
        })?;
        let mut parsed = HashMap::new();
        let format =
            |id| parsed.entry(id).or_insert_with(|| cell::format_by_id(id, &codes)).clone();
        Ok(Self { parts, formats: styles.into_iter().map(format).collect() })
    }

    /// It looks no further than `max_values` numbers.
    pub fn view(
        &self,
        archive: &mut Archive<'_>,
        sheet: &str,
        max_values: usize,
    ) -> Result<SheetView, Refusal> {
        let mut view = SheetView::default();
        let Some(part) = self.parts.get(sheet) else { return Ok(view) };
        let mut row = 0;
        let mut next_column = 0;
        each_record(archive, part, |kind, data| {
            let (column, style) = match kind {
                ROW => {
                    row = number(data, 0)?;
                    next_column = 0;
                    if data.get(11).is_some_and(|flags| flags & 0x10 != 0) {
                        view.hidden_rows.add(row..row.checked_add(1)?);
                    }
                    return Some(());
                }
                COLUMNS if word(data, 16)? & 1 != 0 => {
                    view.hidden_columns.add(number(data, 0)?..number(data, 4)?.checked_add(1)?);
                    return Some(());
                }
                FIRST_CELL..=LAST_CELL => (number(data, 0)?, number(data, 4)?),
                FIRST_SHORT_CELL..=LAST_SHORT_CELL => (next_column, number(data, 0)?),
                _ => return Some(()),
            };
            next_column = column.checked_add(1)?;
            if NUMBERS.contains(&kind)
                && let Some(Some(format)) = self.formats.get(style as usize & 0xFF_FFFF)
            {
                view.formats.insert((row, column), format.clone());
            }
            (view.formats.len() <= max_values).then_some(())
        })?;
        Ok(view)
    }
}

/// Gives `visit` the kind and the data of each record, until it returns `None`.
fn each_record(
    archive: &mut Archive<'_>,
    part: &str,
    mut visit: impl FnMut(u32, &[u8]) -> Option<()>,
) -> Result<(), Refusal> {
    let Some(mut part) = archive.part(part)? else { return Ok(()) };
    let mut data = Vec::new();
    while let Some((kind, length)) = packed_number(&mut part, 2).zip(packed_number(&mut part, 4)) {
        data.clear();
        (&mut part).take(length.into()).read_to_end(&mut data).map_err(|_| Refusal::Damaged)?;
        if visit(kind, &data).is_none() {
            break;
        }
    }
    Ok(())
}

/// Each byte has seven bits of the number, and one that says whether more follow.
fn packed_number(part: &mut impl Read, max_bytes: u32) -> Option<u32> {
    let mut number = 0;
    for at in 0..max_bytes {
        let mut byte = [0];
        part.read_exact(&mut byte).ok()?;
        number |= u32::from(byte[0] & 0x7F) << (7 * at);
        if byte[0] < 0x80 {
            break;
        }
    }
    Some(number)
}

fn number(data: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

/// A text that begins with its length in UTF-16 units, and the bytes after it.
fn text(data: &[u8]) -> Option<(String, &[u8])> {
    let bytes = (number(data, 0)? as usize).checked_mul(2)?;
    let (text, rest) = data[4..].split_at_checked(bytes)?;
    let units = Vec::from_iter(text.as_chunks().0.iter().copied().map(u16::from_le_bytes));
    Some((String::from_utf16_lossy(&units), rest))
}
