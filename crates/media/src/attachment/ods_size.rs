//! Measures an ODS file before it is loaded: a few bytes of it can repeat a cell a billion times.

use std::ops::ControlFlow;

use super::archive::Archive;
use super::xml::{Node, Tag};
use super::{MAX_GRID_CELLS, MAX_UNPACKED_BYTES, Refusal};

const VALUE_ATTRIBUTES: [&str; 7] =
    ["value-type", "value", "string-value", "date-value", "time-value", "boolean-value", "formula"];

pub fn check(archive: &mut Archive<'_>) -> Result<(), Refusal> {
    let mut is_encrypted = false;
    archive.walk("META-INF/manifest.xml", &mut |node| {
        is_encrypted |= matches!(node, Node::Open("encryption-data", _));
        ControlFlow::Continue(())
    })?;
    if is_encrypted {
        return Err(Refusal::Encrypted);
    }
    let mut size = Size::default();
    archive.walk("content.xml", &mut |node| {
        size.add(&node);
        if size.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    size.check()
}

/// The counts are floats, so that no number in the file can overflow them.
#[derive(Default)]
struct Size {
    earlier_cells: f64,
    text_bytes: f64,
    /// The far corner of this sheet's values.
    corner: (f64, f64),
    row: f64,
    column: f64,
    row_repeats: f64,
    cell_repeats: f64,
    /// Whether a cell with a value is open. Elsewhere, white space only lays out the XML.
    is_in_value: bool,
}

impl Size {
    fn add(&mut self, node: &Node<'_>) {
        let count = |tag: &Tag<'_>, name| tag.number::<u64>(name).unwrap_or(1).max(1) as f64;
        match node {
            Node::Open("table", _) => {
                *self = Self {
                    earlier_cells: self.cells(),
                    text_bytes: self.text_bytes,
                    ..Self::default()
                };
            }
            Node::Open("table-row", tag) => {
                self.row_repeats = count(tag, "number-rows-repeated");
                self.row += self.row_repeats;
                self.column = 0.0;
            }
            Node::Open("table-cell" | "covered-table-cell", tag) => {
                self.cell_repeats = count(tag, "number-columns-repeated");
                self.column += self.cell_repeats;
                for value in VALUE_ATTRIBUTES.iter().filter_map(|name| tag.get(name)) {
                    self.corner = (self.row, self.corner.1.max(self.column));
                    self.add_text(value.len() as f64);
                    self.is_in_value = true;
                }
            }
            Node::Close("table-cell" | "covered-table-cell") => self.is_in_value = false,
            Node::Open("s", tag) => self.add_text(count(tag, "c")),
            Node::Text(text) if self.is_in_value || !text.trim().is_empty() => {
                self.add_text(text.len() as f64)
            }
            _ => {}
        }
    }

    fn add_text(&mut self, bytes: f64) {
        self.text_bytes += bytes * self.row_repeats * self.cell_repeats;
    }

    fn cells(&self) -> f64 {
        self.earlier_cells + self.corner.0 * self.corner.1
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.cells() > MAX_GRID_CELLS as f64 {
            return Err(Refusal::TooManyCells);
        }
        if self.text_bytes > MAX_UNPACKED_BYTES as f64 {
            return Err(Refusal::UnpacksTooLarge);
        }
        Ok(())
    }
}
