//! Markdown as styled lines of a given width.

use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{ACCENT, BOLD, DIM, Line, PLAIN, span, table, wrap};

/// Nesting stops indenting once the text would be narrower than this.
const MIN_WIDTH: usize = 10;

pub fn parser(text: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, options)
}

pub fn render(text: &str, width: usize) -> Vec<Line> {
    let mut renderer = Renderer { width, ..Renderer::default() };
    let mut events = parser(text);
    events.by_ref().for_each(|event| renderer.take(event));
    renderer.end_line();
    // Link definitions are shown, because the links that use them may have been printed already.
    let mut definitions: Vec<_> = events.reference_definitions().iter().collect();
    definitions.sort_by_key(|(_, definition)| definition.span.start);
    for (label, definition) in definitions {
        renderer.write(&format!("[{label}]: {}", definition.dest), DIM);
        renderer.end_line();
    }
    renderer.lines
}

/// The columns that the content of a table's cell takes.
pub fn width_of<'a>(events: impl Iterator<Item = Event<'a>>) -> usize {
    let mut renderer = Renderer::default();
    events.for_each(|event| renderer.take(event));
    renderer.line.width()
}

/// How many bytes at the start hold blocks that no further text can change.
pub fn complete_prefix(text: &str) -> usize {
    // A line that is not whole may yet turn out to belong to the block before it.
    let whole = &text[..text.rfind('\n').map_or(0, |at| at + 1)];
    let mut depth = 0;
    let mut last_start = 0;
    for (event, range) in parser(whole).into_offset_iter() {
        if depth == 0 {
            last_start = range.start;
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    whole[..last_start].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

/// What a quote, an item or a block of code puts before its lines.
struct Margin {
    /// For the first line only.
    marker: Option<Span<'static>>,
    rest: Span<'static>,
}

#[derive(Default)]
struct Renderer {
    width: usize,
    lines: Vec<Line>,
    line: Line,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    rows: Vec<Vec<Line>>,
    alignments: Vec<Alignment>,
    wants_gap: bool,
}

impl Renderer {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Code(code) => self.write(&code, ACCENT),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                for part in text.split_inclusive('\n') {
                    self.write(part.trim_end_matches('\n'), PLAIN);
                    if part.ends_with('\n') {
                        self.end_line();
                    }
                }
            }
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.end_line();
                self.write(&"─".repeat(self.space()), DIM);
                self.end_block();
            }
            Event::TaskListMarker(done) => self.write(if done { "[x] " } else { "[ ] " }, DIM),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        let style = match &tag {
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => BOLD.patch(ACCENT),
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => BOLD,
            Tag::Emphasis => PLAIN.italic(),
            Tag::Strikethrough => PLAIN.crossed_out(),
            Tag::Link { .. } | Tag::Image { .. } => PLAIN.underlined(),
            Tag::CodeBlock(_) => ACCENT,
            _ => PLAIN,
        };
        self.styles.push(self.style().patch(style));
        match tag {
            Tag::BlockQuote(_) => self.indent(None, "│ "),
            Tag::CodeBlock(_) => self.indent(None, "  "),
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}. ", std::mem::replace(next, *next + 1)),
                    _ => "• ".to_owned(),
                };
                self.indent(Some(&marker), &" ".repeat(marker.chars().count()));
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push(dest_url.to_string());
            }
            Tag::Table(alignments) => {
                self.end_line();
                self.alignments = alignments;
            }
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock => self.end_line(),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.end_block();
                self.margins.pop();
            }
            TagEnd::Item => {
                if self.margins.last().is_some_and(|margin| margin.marker.is_some()) {
                    self.write("", PLAIN);
                }
                self.end_line();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            // The address is always shown, since a link's words can claim anything.
            TagEnd::Link | TagEnd::Image => {
                let address = self.links.pop().unwrap_or_default();
                if self.line.spans.last().is_none_or(|words| words.content != address) {
                    self.write(&format!(" ({address})"), DIM);
                }
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.line);
                self.rows.last_mut().into_iter().for_each(|row| row.push(cell.clone()));
            }
            TagEnd::Table => {
                let rows = std::mem::take(&mut self.rows);
                for line in table::render(&rows, &self.alignments, self.space()) {
                    self.line = line;
                    self.end_line();
                }
                self.wants_gap = true;
            }
            _ => {}
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn write(&mut self, text: &str, style: Style) {
        self.line.push_span(span(text, self.style().patch(style)));
    }

    fn space(&self) -> usize {
        self.width.saturating_sub(self.margins.iter().map(|it| it.rest.width()).sum()).max(1)
    }

    fn indent(&mut self, marker: Option<&str>, rest: &str) {
        self.end_line();
        self.leave_gap();
        let (marker, rest) = if self.space() > MIN_WIDTH { (marker, rest) } else { (None, "") };
        self.margins.push(Margin { marker: marker.map(|it| span(it, DIM)), rest: span(rest, DIM) });
    }

    fn leave_gap(&mut self) {
        let follows_text = self.lines.last().is_some_and(|line| line.width() > 0);
        if std::mem::take(&mut self.wants_gap) && follows_text {
            self.lines.push(self.margins.iter().map(|margin| margin.rest.clone()).collect());
        }
    }

    fn end_line(&mut self) {
        if self.line.spans.is_empty() {
            return;
        }
        self.leave_gap();
        for mut row in wrap(&std::mem::take(&mut self.line), self.space()) {
            let before = |it: &mut Margin| it.marker.take().unwrap_or_else(|| it.rest.clone());
            row.spans.splice(0..0, self.margins.iter_mut().map(before));
            self.lines.push(row);
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        self.wants_gap = true;
    }
}
