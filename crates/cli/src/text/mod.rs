//! Lays out styled lines, which the line chat prints and the full-screen chat draws.

mod context;
pub mod growing;
pub mod markdown;
pub mod stream;
mod table;
mod wrap;

pub use hermes_wording::text::*;
use ratatui::style::{Color, Modifier};
use ratatui::text::Span;

pub use self::wrap::{cut, wrap, wrap_under};

/// The line with escape codes, unless `base` is for a pipe or `NO_COLOR` is set.
pub fn ansi(line: &Line, base: &console::Style) -> String {
    let styled = |span: &Span| {
        let mut style = match span.style.fg {
            Some(Color::Cyan) => base.clone().cyan(),
            Some(Color::Green) => base.clone().green(),
            Some(Color::Yellow) => base.clone().yellow(),
            Some(Color::Red) => base.clone().red(),
            _ => base.clone(),
        };
        for modifier in span.style.add_modifier.iter() {
            style = match modifier {
                Modifier::BOLD => style.bold(),
                Modifier::DIM => style.dim(),
                Modifier::ITALIC => style.italic(),
                Modifier::UNDERLINED => style.underlined(),
                Modifier::CROSSED_OUT => style.strikethrough(),
                _ => style,
            };
        }
        style.apply_to(&span.content).to_string()
    };
    line.spans.iter().map(styled).collect()
}
