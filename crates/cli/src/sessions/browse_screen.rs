//! Draws `hermes sessions browse`. It uses no colour, so `NO_COLOR` has nothing to switch off.

use hermes_protocol::{SavedMessage, SnippetPart};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, List, ListState, Paragraph, Wrap};

use super::browse_state::{Browser, Entry};
use super::listing::{local_time, speaker};
use crate::output;

const KEYS: &str = "Type to search · ↑↓ choose · Enter resumes · Esc leaves";
const SNIPPET_ROWS: u16 = 4;

pub fn draw(frame: &mut Frame<'_>, browser: &Browser, list: &mut ListState) {
    let rows =
        [Constraint::Length(1), Constraint::Fill(1), Constraint::Fill(1), Constraint::Length(1)];
    let [input, chats, preview, keys] = Layout::vertical(rows).areas(frame.area());

    let typed = Line::from(vec!["Search: ".bold(), Span::raw(&browser.query)]);
    let width = typed.width() as u16;
    let hidden = (width + 1).saturating_sub(input.width);
    frame.render_widget(Paragraph::new(typed).scroll((0, hidden)), input);
    frame.set_cursor_position((input.x + width - hidden.min(width), input.y));
    frame.render_widget(KEYS.dim(), keys);

    let chats = titled(frame, chats, "Chats");
    let Some(entry) = browser.entries.get(browser.selected) else {
        let why = if browser.query.is_empty() { "No chats yet." } else { "No chat matches." };
        return frame.render_widget(why, chats);
    };
    list.select(Some(browser.selected));
    let entries = List::new(browser.entries.iter().map(row)).highlight_symbol("> ");
    frame.render_stateful_widget(entries.highlight_style(Style::new().reversed()), chats, list);
    let preview = titled(frame, preview, &entry.id.0);
    draw_preview(frame, preview, entry, &browser.preview);
}

/// Draws a rule with a title, and returns the area below it.
fn titled(frame: &mut Frame<'_>, area: Rect, title: &str) -> Rect {
    let rule = Block::new().borders(Borders::TOP).title(format!("{title} "));
    frame.render_widget(&rule, area);
    rule.inner(area)
}

fn row(entry: &Entry) -> String {
    let pin = if entry.pinned { "(pinned) " } else { "" };
    format!("{}  {pin}{}", local_time(entry.at), output::one_line(&entry.title, 200))
}

/// Draws a line for each message. A search hit comes last, with space for its whole snippet.
fn draw_preview(frame: &mut Frame<'_>, area: Rect, entry: &Entry, messages: &[SavedMessage]) {
    let label = |saved: &SavedMessage| format!("{}: ", speaker(saved.message.role())).bold();
    let (before, hit) = match (&entry.hit, messages) {
        (Some((id, snippet)), [before @ .., last]) if last.id == *id => {
            let part = |SnippetPart { text, is_match }: &SnippetPart| {
                let text = Span::raw(text.clone());
                if *is_match { text.reversed() } else { text }
            };
            let spans = [label(last)].into_iter().chain(snippet.iter().map(part));
            (before, Some(Line::from_iter(spans)))
        }
        _ => (messages, None),
    };
    let space = area.height.saturating_sub(if hit.is_some() { SNIPPET_ROWS } else { 0 });
    let before = &before[before.len().saturating_sub(space.into())..];
    let line = |saved: &SavedMessage| {
        let text = saved.message.text();
        let label = label(saved);
        let width = usize::from(area.width).saturating_sub(label.width()).max(1);
        let words: Vec<&str> = text.split_whitespace().take(width).collect();
        Line::from(vec![label, Span::raw(output::one_line(&words.join(" "), width))])
    };
    let rows = [Constraint::Length(before.len() as u16), Constraint::Fill(1)];
    let [above, below] = Layout::vertical(rows).areas(area);
    frame.render_widget(Paragraph::new(before.iter().map(line).collect::<Vec<_>>()), above);
    frame.render_widget(Paragraph::new(hit.unwrap_or_default()).wrap(Wrap { trim: true }), below);
}
