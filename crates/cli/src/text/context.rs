//! Shortens the start of a block of Markdown to the lines that its later lines depend on.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::markdown;

/// A list, a table or another part that holds the end of the context.
struct Open<'a> {
    tag: Tag<'a>,
    start: usize,
    /// Where each of its items, rows or blocks begins, and how wide the cells of a row are.
    children: Vec<(usize, Vec<usize>)>,
}

/// What stands in for `text[..end]`, which is whole lines: a code block's fence, a table's header
/// and its widest rows, a list's last items, and the line before `end`.
pub fn context(text: &str, end: usize) -> String {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |feed| feed + 1);
    let next_line = |at: usize| text[at..].find('\n').map_or(text.len(), |feed| at + feed + 1);
    let last_line = line_start(text[..end].trim_end().len());
    let mut needless: Vec<Range<usize>> = Vec::new();
    for Open { tag, start, children } in open_at(text, last_line..end) {
        match tag {
            Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Paragraph => {
                needless.push(next_line(start)..last_line);
            }
            Tag::Table(columns) => {
                let widest = |column: usize| {
                    let width = |row: &usize| children[*row].1.get(column);
                    (0..children.len()).rev().max_by_key(width)
                };
                let kept: Vec<usize> = (0..columns.len()).filter_map(widest).collect();
                let others = (1..children.len().saturating_sub(1)).filter(|it| !kept.contains(it));
                let line = |at: usize| line_start(at)..next_line(at);
                needless.extend(others.map(|row| line(children[row].0)));
            }
            Tag::List(_) | Tag::BlockQuote(_) if children.len() > 2 => {
                let count = children.len() - 2;
                let kept = children[count].0;
                // A list goes on from the number of its first item.
                let is_numbered_right = match tag {
                    Tag::List(Some(first)) => {
                        let digits = text[kept..].trim_start().split(['.', ')']).next();
                        digits.and_then(|it| it.parse().ok()) == Some(first + count as u64)
                    }
                    _ => true,
                };
                if is_numbered_right {
                    needless.push(line_start(start)..line_start(kept));
                }
            }
            _ => {}
        }
    }
    let mut context = String::new();
    let mut done = 0;
    for range in needless.into_iter().filter(|it| !it.is_empty()) {
        context += &text[done..range.start.max(done)];
        done = done.max(range.end);
    }
    context + &text[done.min(end)..end]
}

/// The parts that reach into `line`, the outermost first.
fn open_at(text: &str, line: Range<usize>) -> Vec<Open<'_>> {
    let mut open: Vec<Open> = Vec::new();
    let mut events = markdown::parser(&text[..line.end]).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::TableCell) => {
                let inside = events.by_ref().map(|(event, _)| event);
                let width = markdown::width_of(
                    inside.take_while(|event| *event != Event::End(TagEnd::TableCell)),
                );
                if let [.., table, _row] = &mut open[..] {
                    table.children.last_mut().into_iter().for_each(|row| row.1.push(width));
                }
            }
            Event::Start(tag) => {
                if let Some(parent) = open.last_mut() {
                    parent.children.push((range.start, Vec::new()));
                }
                open.push(Open { tag, start: range.start, children: Vec::new() });
            }
            Event::End(_) if range.end > line.start => break,
            Event::End(_) => drop(open.pop()),
            _ => {}
        }
    }
    open
}
