//! Styled lines, and text that is safe to show in a terminal.

use console::{Alignment, measure_text_width, pad_str};
use ratatui_core::style::{Color, Modifier, Style};
use ratatui_core::text::Span;

pub type Line = ratatui_core::text::Line<'static>;

pub const PLAIN: Style = Style::new();
pub const DIM: Style = PLAIN.add_modifier(Modifier::DIM);
pub const BOLD: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const ACCENT: Style = PLAIN.fg(Color::Cyan);
pub const GOOD: Style = PLAIN.fg(Color::Green);
pub const CAUTION: Style = PLAIN.fg(Color::Yellow);
pub const BAD: Style = PLAIN.fg(Color::Red);

/// All text enters a line through here, so none of it can move the cursor or reverse the line.
pub fn span(text: &str, style: Style) -> Span<'static> {
    let text = inert(text).replace('\t', "    ").replace('\n', " ");
    let is_bidi_control =
        |it: char| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    Span::styled(text.replace(is_bidi_control, ""), style)
}

pub fn line(text: &str, style: Style) -> Line {
    span(text, style).into()
}

pub fn lines(text: &str, style: Style) -> Vec<Line> {
    text.lines().map(|text| line(text, style)).collect()
}

pub fn indented(text: &str, style: Style) -> Vec<Line> {
    text.lines().map(|text| line(&format!("  {text}"), style)).collect()
}

pub fn joined<const N: usize>(parts: [(&str, Style); N]) -> Line {
    parts.into_iter().map(|(text, style)| span(text, style)).collect()
}

/// Drops the control characters by which a model's or a server's text could drive the terminal.
pub fn inert(text: &str) -> String {
    text.chars().filter(|it| !it.is_control() || matches!(it, '\n' | '\t')).collect()
}

/// The first line, cut to `width` columns.
pub fn one_line(text: &str, width: usize) -> String {
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    console::truncate_str(&inert(line.trim()), width, "…").into_owned()
}

/// Each row as a line, in columns.
pub fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width_of = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max();
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).filter_map(width_of).collect();
    let joined = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(joined).collect()
}
