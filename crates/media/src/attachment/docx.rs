//! A Word document as Markdown, with its tracked changes accepted.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::archive::Archive;
use super::docx_styles::{Role, Styles};
use super::xml::{Node, Tag};
use super::{Document, MAX_READ_BYTES, Refusal};

/// Deleted text, former properties, a text box's second copy, tab stops and reading aids.
const LEFT_OUT: [&str; 7] =
    ["del", "moveFrom", "pPrChange", "tcPrChange", "Fallback", "tabs", "rt"];
const MAX_COLUMN_SPAN: usize = 63;

pub fn read(
    archive: &mut Archive<'_>,
    main_part: &str,
    max_bytes: usize,
) -> Result<Document, Refusal> {
    // The limit is doubled, since white space is counted here and trimmed later.
    let mut body =
        Body { styles: Styles::read(archive)?, max_bytes: 2 * max_bytes, ..Body::default() };
    for part in [main_part, "word/footnotes.xml", "word/endnotes.xml"] {
        body.links = archive.relations(part)?;
        archive.walk(part, &mut |node| body.visit(node))?;
        // What is still open where reading stopped at the limit is kept.
        while !body.open.is_empty() {
            body.end();
        }
    }
    Document::of(body.text.trim_end().to_owned(), body.bytes_read > body.max_bytes)
}

/// An element that is still being read. They nest: a table or a text box holds paragraphs.
enum Open {
    Paragraph { role: Role, text: String },
    Link { address: Option<String>, text: String },
    Note { number: usize, text: String },
    Table { text: String },
    Row { cells: Vec<String> },
    Cell { span: usize, text: String },
}

#[derive(Default)]
enum Position {
    #[default]
    Markup,
    Text,
    LeftOut {
        depth: usize,
    },
}

#[derive(Default)]
struct Body {
    styles: Styles,
    links: HashMap<String, String>,
    /// The number of each note that the text refers to, by whether it is an endnote and its id.
    cited: HashMap<(bool, i64), usize>,
    open: Vec<Open>,
    position: Position,
    text: String,
    bytes_read: usize,
    max_bytes: usize,
}

impl Body {
    fn visit(&mut self, node: Node<'_>) -> ControlFlow<()> {
        if self.bytes_read > self.max_bytes {
            return ControlFlow::Break(());
        }
        match (&mut self.position, node) {
            (Position::LeftOut { depth }, Node::Open(..)) => *depth += 1,
            (Position::LeftOut { depth: 0 } | Position::Text, Node::Close(_)) => {
                self.position = Position::Markup
            }
            (Position::LeftOut { depth }, Node::Close(_)) => *depth -= 1,
            (Position::Text, Node::Text(text)) => self.write(text),
            (_, Node::Text(_)) => {}
            (_, Node::Open(name, tag)) => self.begin(name, tag),
            (_, Node::Close("p" | "hyperlink" | "footnote" | "endnote" | "tbl" | "tr" | "tc")) => {
                self.end();
            }
            (_, Node::Close(_)) => {}
        }
        ControlFlow::Continue(())
    }

    fn begin(&mut self, name: &str, tag: Tag<'_>) {
        let text = String::new();
        let note = || (name.starts_with("end"), tag.number("id").unwrap_or(0));
        match name {
            _ if LEFT_OUT.contains(&name) => self.position = Position::LeftOut { depth: 0 },
            "t" => self.position = Position::Text,
            "tab" | "ptab" => self.write("\t"),
            "br" | "cr" => self.write("\n"),
            "noBreakHyphen" => self.write("-"),
            "footnoteReference" | "endnoteReference" => {
                let next = self.cited.len() + 1;
                let number = *self.cited.entry(note()).or_insert(next);
                self.write(&format!("[^{number}]"));
            }
            "footnote" | "endnote" => match self.cited.get(&note()) {
                Some(&number) => self.open.push(Open::Note { number, text }),
                None => self.position = Position::LeftOut { depth: 0 },
            },
            "p" => self.open.push(Open::Paragraph { role: Role::default(), text }),
            "hyperlink" => {
                let address = tag.get("id").and_then(|id| self.links.get(&id).cloned());
                self.bytes_read += address.as_ref().map_or(0, String::len);
                self.open.push(Open::Link { address, text });
            }
            "tbl" => self.open.push(Open::Table { text }),
            "tr" => self.open.push(Open::Row { cells: Vec::new() }),
            "tc" => self.open.push(Open::Cell { span: 1, text }),
            _ => match self.open.last_mut() {
                Some(Open::Paragraph { role, .. }) => role.note(name, tag),
                Some(Open::Cell { span, .. }) if name == "gridSpan" => {
                    *span = tag.number("val").unwrap_or(1).clamp(1, MAX_COLUMN_SPAN);
                }
                _ => {}
            },
        }
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Open::Paragraph { role, text }) if !text.trim().is_empty() => {
                let mark = self.styles.mark(role);
                self.bytes_read += mark.len();
                self.add_block(&format!("{mark}{}", text.trim()));
            }
            Some(Open::Link { address: Some(address), text }) if address != text => {
                self.target().push_str(&format!("[{text}]({address})"));
            }
            Some(Open::Link { text, .. }) => self.target().push_str(&text),
            Some(Open::Note { number, text }) => {
                self.add_block(&format!("[^{number}]: {}", text.trim()))
            }
            Some(Open::Table { text }) if !text.is_empty() => self.add_block(text.trim_end()),
            Some(Open::Row { cells }) if cells.iter().any(|cell| !cell.is_empty()) => {
                self.bytes_read += cells.len();
                let table = self.target();
                let is_first = table.is_empty();
                table.push_str(&format!("| {} |\n", cells.join(" | ")));
                if is_first {
                    table.push_str(&format!("|{}\n", " --- |".repeat(cells.len())));
                }
            }
            Some(Open::Cell { span, text }) => {
                if let Some(Open::Row { cells }) = self.open.last_mut()
                    && cells.len() < MAX_READ_BYTES
                {
                    let text = text.trim().replace("\n\n", "\n").replace('\n', "<br>");
                    cells.push(text.replace("\\|", "|").replace('|', "\\|"));
                    cells.resize(cells.len() + span - 1, String::new());
                }
            }
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        let text = &text[..text.ceil_char_boundary(self.max_bytes + 1)];
        self.bytes_read += text.len();
        self.target().push_str(text);
    }

    fn add_block(&mut self, block: &str) {
        let target = self.target();
        if !target.is_empty() && !target.ends_with('\n') {
            target.push('\n');
        }
        target.push_str(block);
        target.push_str("\n\n");
    }

    fn target(&mut self) -> &mut String {
        let innermost = self.open.iter_mut().rev().find_map(|open| match open {
            Open::Paragraph { text, .. }
            | Open::Link { text, .. }
            | Open::Note { text, .. }
            | Open::Table { text }
            | Open::Cell { text, .. } => Some(text),
            Open::Row { .. } => None,
        });
        innermost.unwrap_or(&mut self.text)
    }
}
