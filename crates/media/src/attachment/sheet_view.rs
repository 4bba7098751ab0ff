//! How a spreadsheet shows a sheet, where `calamine` gives only its values.

use std::collections::{BTreeMap, HashMap};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use ssfmt::NumberFormat;

use super::Refusal;
use super::archive::{Archive, part_beside};
use super::xml::{Node, Tag};

#[derive(Default)]
pub struct SheetView {
    pub hidden_rows: Spans,
    pub hidden_columns: Spans,
    pub has_formulas: bool,
    /// By row and column.
    pub formats: HashMap<(u32, u32), Rc<NumberFormat>>,
    /// By row and column, the text that stands in place of a value.
    pub shown: BTreeMap<(u32, u32), String>,
}

/// Rows or columns, counted from 0, and added in order.
#[derive(Default)]
pub struct Spans(Vec<Range<u32>>);

impl Spans {
    pub fn add(&mut self, span: Range<u32>) {
        match self.0.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.0.push(span),
        }
    }

    pub fn contains(&self, index: u32) -> bool {
        let after = self.0.partition_point(|span| span.end <= index);
        self.0.get(after).is_some_and(|span| span.contains(&index))
    }
}

pub fn not_calculated(formula: &str) -> String {
    format!("={formula} [not calculated]")
}

/// What an XLSX file says of its sheets.
#[derive(Default)]
pub struct XlsxIndex {
    /// The part of each sheet, by its name.
    parts: HashMap<String, String>,
    /// The program that saved it has left the formulas for the spreadsheet to work out.
    pub is_uncalculated: bool,
}

impl XlsxIndex {
    pub fn read(archive: &mut Archive<'_>, main_part: &str) -> Result<Self, Refusal> {
        let targets = archive.relations(main_part)?;
        let mut index = Self::default();
        archive.walk(main_part, &mut |node| {
            match node {
                Node::Open("sheet", tag) => {
                    let target = tag.get("id").and_then(|id| targets.get(&id));
                    let part = target.map(|target| part_beside(main_part, target));
                    index.parts.extend(tag.get("name").zip(part));
                }
                Node::Open("calcPr", tag) => index.is_uncalculated = is_on(tag, "fullCalcOnLoad"),
                _ => {}
            }
            ControlFlow::Continue(())
        })?;
        Ok(index)
    }

    /// It looks no further than `max_values` cells.
    pub fn view(
        &self,
        archive: &mut Archive<'_>,
        sheet: &str,
        max_values: usize,
    ) -> Result<SheetView, Refusal> {
        let mut view = SheetView::default();
        let mut row = 0_u32;
        let mut values = 0;
        let Some(part) = self.parts.get(sheet) else { return Ok(view) };
        archive.walk(part, &mut |node| {
            match node {
                Node::Open("row", tag) => {
                    row = tag.number("r").unwrap_or(row.saturating_add(1));
                    if is_on(tag, "hidden") {
                        view.hidden_rows.add(row.saturating_sub(1)..row);
                    }
                }
                Node::Open("col", tag) if is_on(tag, "hidden") => {
                    let [first, last] = ["min", "max"].map(|it| tag.number(it).unwrap_or(0_u32));
                    view.hidden_columns.add(first.saturating_sub(1)..last);
                }
                Node::Open("f", _) => view.has_formulas = true,
                Node::Open("v" | "is", _) => values += 1,
                _ => {}
            }
            if values > max_values { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(view)
    }
}

fn is_on(tag: Tag<'_>, name: &str) -> bool {
    matches!(tag.get(name).as_deref(), Some("1" | "true"))
}

/// By the sheet's name. An ODS file saves the text that each cell shows beside its value.
/// `ods_size` must have checked how often its cells repeat.
pub fn of_ods(archive: &mut Archive<'_>) -> Result<HashMap<String, SheetView>, Refusal> {
    let mut views = HashMap::new();
    let mut sheet = OdsSheet::default();
    archive.walk("content.xml", &mut |node| {
        match node {
            Node::Open("table", tag) => {
                sheet = OdsSheet { name: tag.get("name").unwrap_or_default(), ..Default::default() }
            }
            Node::Close("table") => {
                let OdsSheet { name, view, .. } = std::mem::take(&mut sheet);
                views.insert(name, view);
            }
            node => sheet.visit(node),
        }
        ControlFlow::Continue(())
    })?;
    Ok(views)
}

#[derive(Default)]
struct OdsSheet {
    name: String,
    view: SheetView,
    declared_columns: Range<u32>,
    rows: Range<u32>,
    columns: Range<u32>,
    /// The shown text of the current cell, if it is a number or has only a formula.
    shown: Option<String>,
    formula: Option<String>,
    is_in_comment: bool,
}

impl OdsSheet {
    fn visit(&mut self, node: Node<'_>) {
        let advance = |span: &mut Range<u32>, tag: Tag<'_>, repeats| {
            *span = span.end..span.end.saturating_add(tag.number(repeats).unwrap_or(1));
            matches!(tag.get("visibility").as_deref(), Some("collapse" | "filter"))
        };
        match node {
            Node::Open("table-column", tag) => {
                let is_hidden = advance(&mut self.declared_columns, tag, "number-columns-repeated");
                if is_hidden {
                    self.view.hidden_columns.add(self.declared_columns.clone());
                }
            }
            Node::Open("table-row", tag) => {
                self.columns = 0..0;
                if advance(&mut self.rows, tag, "number-rows-repeated") {
                    self.view.hidden_rows.add(self.rows.clone());
                }
            }
            Node::Open("table-cell" | "covered-table-cell", tag) => {
                advance(&mut self.columns, tag, "number-columns-repeated");
                let kind = tag.get("value-type");
                self.formula = tag.get("formula").filter(|_| kind.is_none());
                let is_number =
                    matches!(kind.as_deref(), Some("float" | "percentage" | "currency"));
                self.shown = (is_number || self.formula.is_some()).then(String::new);
            }
            Node::Open("annotation", _) => self.is_in_comment = true,
            Node::Close("annotation") => self.is_in_comment = false,
            Node::Text(text) if !self.is_in_comment => {
                self.shown.iter_mut().for_each(|shown| shown.push_str(text));
            }
            // LibreOffice gives a formula whose result is no text an empty paragraph.
            Node::Open("p", _) if !self.is_in_comment => self.formula = None,
            Node::Close("table-cell" | "covered-table-cell") => self.close_cell(),
            _ => {}
        }
    }

    fn close_cell(&mut self) {
        let shown = match (self.shown.take(), self.formula.take()) {
            (_, Some(formula)) => not_calculated(formula.split_once('=').map_or("", |it| it.1)),
            // A column that is too narrow shows `###`.
            (Some(shown), _) if !shown.trim().trim_matches('#').is_empty() => shown.trim().into(),
            _ => return,
        };
        for row in self.rows.clone() {
            self.view.shown.extend(self.columns.clone().map(|it| ((row, it), shown.clone())));
        }
    }
}
