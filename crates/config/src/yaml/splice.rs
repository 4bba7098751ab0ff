//! The single changes to a YAML text that [`super::rewrite`] is made of.

use std::ops::Range;

use super::Value;
use super::parse::skip_blanks;
use super::render::{self, Layout};
use super::tree::{Child, Node, Shape};
use crate::text_file::{line_end, line_start, next_line};

pub(super) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Root,
    In { parent: &'a Node, child: &'a Child },
}

pub(super) struct Source<'a> {
    pub text: &'a str,
    pub layout: Layout,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

impl Source<'_> {
    pub fn replace(&self, node: &Node, place: Place, wanted: &Value) -> Splice {
        let span = node.span.clone();
        if node.shape == Shape::Scalar && !span.is_empty() && wanted.as_str().is_some() {
            return Splice::new(span, self.scalar_like(node, wanted));
        }
        let Place::In { parent, child } = place else { return self.replace_root(node, wanted) };
        let range = child.body..span.end;
        if parent.shape == Shape::Flow {
            let lead = match child.key {
                None => "",
                Some(_) if self.text[..child.body].ends_with(':') => " ",
                Some(_) => ": ",
            };
            return Splice::new(range, format!("{lead}{}", render::flow(wanted)));
        }
        let column = self.column(child.start);
        if child.key.is_none() {
            return Splice::new(range, self.layout.item(wanted, column));
        }
        // The comments that follow the key stay with it.
        let end = line_end(self.text, span.end);
        let comments = match node.shape {
            Shape::Block if skip_blanks(self.text, child.body) == span.start => {
                self.text[child.body..span.start].trim_end()
            }
            Shape::Block => "",
            _ => &self.text[span.end..end],
        };
        let text = match render::inline(wanted) {
            Some(inline) => inline + comments,
            None => comments.to_owned() + &self.layout.block(wanted, column + self.layout.indent),
        };
        Splice::new(child.body..end, text)
    }

    /// Keeps the old scalar's kind of quotes.
    fn scalar_like(&self, old: &Node, wanted: &Value) -> String {
        match (wanted, self.text[old.span.clone()].chars().next()) {
            (Value::Text(text), Some('"')) => render::quoted(text),
            (Value::Text(text), Some('\'')) if text.chars().all(|c| matches!(c, ' '..='~')) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => render::flow(wanted),
        }
    }

    fn replace_root(&self, node: &Node, wanted: &Value) -> Splice {
        let newline = self.layout.newline;
        let block = self.layout.block(wanted, 0);
        let mut text = match line_start(self.text, node.span.start) == node.span.start {
            _ if block.is_empty() => render::flow(wanted),
            true => block.trim_start().to_owned(),
            false => block,
        };
        if node.span.end == self.text.len() {
            text.push_str(newline);
        }
        Splice::new(node.span.clone(), text)
    }

    /// Puts the entries or items of `added` before child `index`, or after the last child.
    pub fn insert(&self, parent: &Node, index: usize, added: &Value) -> Splice {
        let (neighbour, is_append) = match parent.children.get(index) {
            Some(next) => (next, false),
            None => (&parent.children[index - 1], true),
        };
        let column = self.column(neighbour.start);
        let margin = format!("{}{}", self.layout.newline, " ".repeat(column));
        let (at, text) = if parent.shape == Shape::Flow {
            let gap = if self.begins_line(neighbour.start) { &margin } else { " " };
            let text = render::flow_children(added).join(&format!(",{gap}"));
            match is_append {
                true if neighbour.node.span.is_empty() => {
                    (neighbour.node.span.end, format!(" ,{gap}{text}"))
                }
                true => (neighbour.node.span.end, format!(",{gap}{text}")),
                false => (neighbour.start, format!("{text},{gap}")),
            }
        } else {
            let block = self.layout.block(added, column);
            match is_append {
                true => (self.end_of_block(neighbour, column), block),
                false => (neighbour.start, block.trim_start().to_owned() + &margin),
            }
        };
        Splice::new(at..at, text)
    }

    /// The end of a child's last line, or of the comments that are indented under it.
    fn end_of_block(&self, child: &Child, column: usize) -> usize {
        let mut end = line_end(self.text, child.node.span.end);
        loop {
            let start = next_line(self.text, end);
            let line = &self.text[start..line_end(self.text, start)];
            let comment = line.trim_start_matches(' ');
            if !comment.starts_with('#') || line.len() - comment.len() <= column {
                return end;
            }
            end = start + line.len();
        }
    }

    /// Removes a run of children that is not all of them.
    pub fn remove(&self, parent: &Node, run: Range<usize>) -> Splice {
        let start = parent.children[run.start].start;
        let end = parent.children[run.end - 1].node.span.end;
        if parent.shape == Shape::Block && self.begins_line(start) {
            let start = line_start(self.text, start);
            let end = line_end(self.text, end);
            if end < self.text.len() {
                return Splice::new(start..next_line(self.text, end), "");
            }
            let kept = self.text[..start].strip_suffix(self.layout.newline);
            return Splice::new(kept.map_or(start, str::len)..end, "");
        }
        if let Some(next) = parent.children.get(run.end) {
            return Splice::new(start..next.start, "");
        }
        let previous = &parent.children[run.start - 1].node.span;
        if !previous.is_empty() && !self.text[previous.end..start].contains('#') {
            return Splice::new(previous.end..end, "");
        }
        // The comma before it stays, to keep a comment, so a comma after it must go.
        let after = skip_blanks(self.text, end);
        Splice::new(start..if self.text[after..].starts_with(',') { after + 1 } else { end }, "")
    }

    pub fn column(&self, at: usize) -> usize {
        self.text[line_start(self.text, at)..at].chars().count()
    }

    fn begins_line(&self, at: usize) -> bool {
        self.text[line_start(self.text, at)..at].trim().is_empty()
    }
}
