//! A Markdown table, in columns that fit the width.

use pulldown_cmark::Alignment;
use ratatui::text::Span;

use super::{DIM, Line, span, wrap};

const GAP: &str = " │ ";
const GAP_WIDTH: usize = 3;
const MIN_WIDTH: usize = 4;

/// The first row is the header. The widest columns are narrowed first, and their cells wrap.
pub fn render(rows: &[Vec<Line>], alignments: &[Alignment], width: usize) -> Vec<Line> {
    let widest = |at: usize| rows.iter().filter_map(|row| row.get(at)).map(Line::width).max();
    let mut widths: Vec<usize> =
        (0..alignments.len()).map(|at| widest(at).unwrap_or(0).min(width)).collect();
    let space = width.saturating_sub(GAP_WIDTH * widths.len().saturating_sub(1));
    while widths.iter().sum::<usize>() > space
        && let Some(widest) = widths.iter_mut().max().filter(|it| **it > MIN_WIDTH)
    {
        *widest -= 1;
    }
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(it, width)| wrap(it, *width)).collect();
        for at in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::default();
            for (column, cell) in cells.iter().enumerate() {
                let part = cell.get(at).cloned().unwrap_or_default();
                let spare = widths[column].saturating_sub(part.width());
                let before = match alignments[column] {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                line.push_span(Span::raw(" ".repeat(before)));
                line.spans.extend(part.spans);
                if column + 1 < cells.len() {
                    line.spans.extend([Span::raw(" ".repeat(spare - before)), span(GAP, DIM)]);
                }
            }
            lines.push(line);
        }
        if index == 0 {
            let rules: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
            lines.push(super::line(&rules.join("─┼─"), DIM));
        }
    }
    lines
}
