//! Fitting lines to a width, in columns.

use ratatui::style::Style;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{DIM, Line};

type Cell<'a> = (&'a str, Style);

/// Later rows keep the line's indentation.
pub fn wrap(line: &Line, width: usize) -> Vec<Line> {
    let indent = line.to_string().bytes().take_while(|it| *it == b' ').count();
    wrap_under(line, width, if indent < width / 2 { indent } else { 0 })
}

/// Breaks after a space or a wide character, and inside a word only if that fills a row.
/// Later rows start with `indent` spaces.
pub fn wrap_under(line: &Line, width: usize, indent: usize) -> Vec<Line> {
    if line.width() <= width {
        return vec![line.clone()];
    }
    let cells = cells_of(line);
    let mut rows = Vec::new();
    let mut start = 0;
    while start < cells.len() {
        let margin = if rows.is_empty() { 0 } else { indent };
        let mut end = start + fitting(&cells[start..], width.saturating_sub(margin)).max(1);
        if cells.get(end).is_some_and(|(next, _)| *next != " ") {
            let first_word = (start..end).find(|at| cells[*at].0 != " ").unwrap_or(end);
            let breaks = |at: &usize| may_break(cells[*at - 1].0, cells[*at].0);
            end = (first_word + 1..=end).rev().find(breaks).unwrap_or(end);
        }
        let mut row = line_of(&cells[start..end]);
        row.spans.insert(0, Span::raw(" ".repeat(margin)));
        rows.push(row);
        start = end + usize::from(cells.get(end).is_some_and(|(next, _)| *next == " "));
    }
    rows
}

/// One row, which ends in `…` if there was more.
pub fn cut(line: &Line, width: usize) -> Line {
    if line.width() <= width {
        return line.clone();
    }
    let cells = cells_of(line);
    let mut row = line_of(&cells[..fitting(&cells, width.saturating_sub(1))]);
    row.push_span(Span::styled("…", DIM));
    row
}

fn may_break(before: &str, after: &str) -> bool {
    let closes = "，。、；：！？）」』】》".contains(after);
    before == " " || (!closes && (before.width() > 1 || after.width() > 1))
}

fn fitting(cells: &[Cell], width: usize) -> usize {
    let mut used = 0;
    let fits = |(text, _): &&Cell| {
        used += text.width();
        used <= width
    };
    cells.iter().take_while(fits).count()
}

fn cells_of(line: &Line) -> Vec<Cell<'_>> {
    line.spans
        .iter()
        .flat_map(|it| it.content.graphemes(true).map(|text| (text, it.style)))
        .collect()
}

fn line_of(cells: &[Cell]) -> Line {
    let span = |run: &[Cell]| Span::styled(run.iter().map(|it| it.0).collect::<String>(), run[0].1);
    cells.chunk_by(|left, right| left.1 == right.1).map(span).collect()
}
