//! The number formats and the hidden rows and columns of an XLS file, from its BIFF8 records.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::rc::Rc;

use ssfmt::NumberFormat;

use super::cell;
use super::sheet_view::SheetView;

const BIFF8: u32 = 0x0600;
const FORMULA: u32 = 0x0006;
const END: u32 = 0x000A;
const COLUMNS: u32 = 0x007D;
const SHEET: u32 = 0x0085;
const SHORT_NUMBERS: u32 = 0x00BD;
const STYLE: u32 = 0x00E0;
const NUMBER: u32 = 0x0203;
const ROW: u32 = 0x0208;
const SHORT_NUMBER: u32 = 0x027E;
const FORMAT: u32 = 0x041E;

pub struct XlsIndex {
    stream: Vec<u8>,
    /// Where each sheet's records start, in the order of the sheets.
    starts: Vec<usize>,
    /// The number format of each style.
    formats: Vec<Option<Rc<NumberFormat>>>,
}

impl XlsIndex {
    /// `None` for a file from before Excel 97, or one whose container is flawed.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
        let mut stream = Vec::new();
        let workbook = file.open_stream("/Workbook").ok()?;
        workbook.take(bytes.len() as u64).read_to_end(&mut stream).ok()?;
        records(&stream).next().filter(|(_, data)| word(data, 0) == Some(BIFF8))?;
        let mut starts = Vec::new();
        let mut codes = HashMap::new();
        let mut styles = Vec::new();
        for (kind, data) in records(&stream) {
            match kind {
                SHEET => starts.push((word(data, 0)? | word(data, 2)? << 16) as usize),
                FORMAT => codes.extend(word(data, 0).zip(format_code(data))),
                STYLE => styles.push(word(data, 2)?),
                _ => {}
            }
        }
        let format = |id| cell::format_by_id(id, &codes);
        Some(Self { formats: styles.into_iter().map(format).collect(), stream, starts })
    }

    pub fn view(&self, sheet: usize) -> Option<SheetView> {
        let mut view = SheetView::default();
        for (kind, data) in records(self.stream.get(*self.starts.get(sheet)?..)?) {
            let (Some(first), Some(second)) = (word(data, 0), word(data, 2)) else { continue };
            let styles = match kind {
                ROW if word(data, 12)? & 0x20 != 0 => {
                    view.hidden_rows.add(first..first + 1);
                    continue;
                }
                COLUMNS if word(data, 8)? & 1 != 0 => {
                    view.hidden_columns.add(first..second + 1);
                    continue;
                }
                NUMBER | SHORT_NUMBER | FORMULA => 1,
                // Each has six bytes, which begin with its style.
                SHORT_NUMBERS => data.len().saturating_sub(6) / 6,
                _ => continue,
            };
            for index in 0..styles {
                if let Some(Some(format)) = self.formats.get(word(data, 4 + 6 * index)? as usize) {
                    view.formats.insert((first, second + index as u32), format.clone());
                }
            }
        }
        Some(view)
    }
}

/// The kind and the data of each record, up to the end of this part of the file.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let kind = word(stream, 0)?;
        let length = word(stream, 2)?;
        let data = &stream[4..];
        let record;
        (record, stream) = data.split_at_checked(length as usize)?;
        (kind != END).then_some((kind, record))
    })
}

pub fn word(data: &[u8], at: usize) -> Option<u32> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?).into())
}

/// A flag says whether each character has two bytes or one.
fn format_code(record: &[u8]) -> Option<String> {
    let (flags, text) = record.get(4..)?.split_first()?;
    let units: Vec<u16> = match flags & 1 {
        0 => text.iter().copied().map(u16::from).collect(),
        _ => text.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect(),
    };
    String::from_utf16(units.get(..word(record, 2)? as usize)?).ok()
}
