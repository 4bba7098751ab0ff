//! A model's Markdown in the few styles that chat apps have.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Style, Text};

const MAX_INDENT: usize = 6;

impl Text {
    /// Raw HTML stays text, and a picture becomes a link, so that nothing is fetched unasked.
    pub fn markdown(source: &str) -> Self {
        let options =
            Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
        let mut writer = Writer::default();
        Parser::new_ext(source, options).for_each(|event| writer.take(event));
        writer.text
    }
}

#[derive(Default)]
struct Writer {
    text: Text,
    /// One for each open tag.
    styles: Vec<Style>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// Whether a bullet or a quote mark was written, and its text has not come yet.
    is_line_begun: bool,
    cells: usize,
}

impl Writer {
    fn style(&self) -> Style {
        self.styles.last().cloned().unwrap_or_default()
    }

    fn write(&mut self, words: &str) {
        self.text.push(words, &self.style());
        self.is_line_begun = false;
    }

    fn begin_block(&mut self) {
        if !self.is_line_begun {
            self.text.end_with_breaks(if self.lists.is_empty() { 2 } else { 1 });
        }
    }

    fn mark(&mut self, mark: &str) {
        self.begin_block();
        self.text.push(mark, &Style::default());
        self.is_line_begun = true;
    }

    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => {
                let style = self.open(tag);
                self.styles.push(style);
            }
            Event::End(tag) => {
                let address = self.style().link.unwrap_or_default();
                match tag {
                    TagEnd::List(_) => drop(self.lists.pop()),
                    TagEnd::Image if !self.is_in_link(&address) => self.write(&address),
                    _ => {}
                }
                self.styles.pop();
            }
            Event::Code(code) => {
                self.text.push(&code, &Style { code: true, ..self.style() });
                self.is_line_begun = false;
            }
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.write(&words);
            }
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            Event::Rule => {
                self.begin_block();
                self.write("———");
            }
            Event::TaskListMarker(is_done) => self.mark(if is_done { "☑ " } else { "☐ " }),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn is_in_link(&self, address: &str) -> bool {
        self.text.runs().last().is_some_and(|run| run.style.link.as_deref() == Some(address))
    }

    fn open(&mut self, tag: Tag<'_>) -> Style {
        let mut style = self.style();
        match tag {
            Tag::Paragraph | Tag::HtmlBlock | Tag::Table(_) => self.begin_block(),
            Tag::Heading { .. } => {
                self.begin_block();
                style.bold = true;
            }
            Tag::BlockQuote(_) => self.mark("▎"),
            Tag::CodeBlock(_) => {
                self.begin_block();
                style = Style { block: true, ..Style::default() };
            }
            Tag::List(first) => {
                self.begin_block();
                self.lists.push(first);
            }
            Tag::Item => {
                let indent = "   ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT));
                let bullet = match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}.", std::mem::replace(next, *next + 1)),
                    _ => "•".to_owned(),
                };
                self.is_line_begun = false;
                self.mark(&format!("{indent}{bullet} "));
            }
            Tag::TableHead => {
                self.cells = 0;
                style.bold = true;
            }
            Tag::TableRow => {
                self.cells = 0;
                self.text.end_with_breaks(1);
            }
            Tag::TableCell => {
                self.write(if self.cells == 0 { "" } else { " | " });
                self.cells += 1;
            }
            Tag::Emphasis => style.italic = true,
            Tag::Strong => style.bold = true,
            Tag::Strikethrough => style.struck = true,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let url = url::Url::parse(&dest_url).ok();
                let url = url.filter(|it| ["http", "https", "mailto"].contains(&it.scheme()));
                style.link = url.map(String::from);
            }
            _ => {}
        }
        style
    }
}
