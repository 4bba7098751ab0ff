//! Builds the value of a YAML text, and a tree that says where each part was written.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Parser, Span, StrInput, StructureStyle};

use super::limits::{SizeCounter, check_key};
use super::tree::{Anchor, Child, Document, Key, Node, Shape};
use super::{Map, Value};
use crate::text_file::{SyntaxError, check_decoded, line_end};

type Parsed<T> = Result<T, SyntaxError>;

impl Document {
    pub fn parse(text: &str) -> Parsed<Self> {
        if let Some(at) = text.find('\0') {
            return Err(SyntaxError::new(at, "there is a NUL character; save the file as UTF-8"));
        }
        let options = granit_parser::options! { emit_comments: false };
        let mut builder = Builder {
            text,
            parser: Parser::new_from_str_with_options(text, options),
            cursor: 0,
            anchors: HashMap::new(),
            aliases: Vec::new(),
            size: SizeCounter::default(),
        };
        let (root, value) = builder.only_document()?;
        Ok(Self { value, root, anchors: builder.anchors, aliases: builder.aliases })
    }
}

struct Builder<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// The end of what has been read. The parser reports no colons or dashes; they follow here.
    cursor: usize,
    anchors: HashMap<usize, Anchor>,
    aliases: Vec<(Range<usize>, usize)>,
    size: SizeCounter,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Parsed<(Event<'a>, Range<usize>)> {
        let bytes = |span: Span| span.byte_range().unwrap_or(self.cursor..self.cursor);
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, bytes(span))),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(self.cursor);
                Err(SyntaxError::new(at, with_advice(error.info(), self.text)))
            }
            None => Err(SyntaxError::new(self.text.len(), "the text ends too early")),
        }
    }

    fn only_document(&mut self) -> Parsed<(Node, Value)> {
        let end = self.text.len();
        let mut found = (Node::leaf(end..end, 0, Shape::Scalar), Value::Null);
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(found),
                (event, span) if event.is_node() => match self.node(event, span, 0)? {
                    (_, Value::Null) => {}
                    document if found.1.is_null() => found = document,
                    (node, _) => {
                        let detail = "a second document begins; remove the `---` before it";
                        return Err(SyntaxError::new(node.span.start, detail));
                    }
                },
                _ => {}
            }
        }
    }

    fn node(&mut self, event: Event, span: Range<usize>, depth: usize) -> Parsed<(Node, Value)> {
        self.size.value(depth, span.start)?;
        let (node, value) = match event {
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span, depth)?,
            Event::Scalar { style, anchor_id, .. } if style.is_omitted() => {
                (Node::leaf(self.cursor..self.cursor, anchor_id, Shape::Scalar), Value::Null)
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                check_decoded(&value, span.start)?;
                let marked = tag.is_some() || style.is_literal() || style.is_folded();
                let shape = if marked { Shape::MarkedScalar } else { Shape::Scalar };
                let is_text = !style.is_plain() || tag.is_some_and(|tag| tag.suffix() == "str");
                let end = self.text[..span.end].trim_end_matches([' ', '\t', '\r', '\n']).len();
                let value = if is_text { Value::text(value) } else { Value::unquoted(&value) };
                (Node::leaf(span.start.min(end)..end, anchor_id, shape), value)
            }
            Event::SequenceStart { style, anchor_id, .. } => {
                let mut node = self.open(span, anchor_id, style);
                let value = self.items(&mut node, depth + 1)?;
                (node, value)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                let mut node = self.open(span, anchor_id, style);
                let value = self.entries(&mut node, depth + 1)?;
                (node, value)
            }
            _ => return Err(SyntaxError::new(span.start, "a value was expected")),
        };
        self.cursor = node.span.end;
        if node.anchor != 0 {
            self.size.anchor(&value, node.span.start)?;
            let anchor = Anchor { start: node.span.start, value: value.clone() };
            self.anchors.insert(node.anchor, anchor);
        }
        Ok((node, value))
    }

    fn alias(&mut self, id: usize, span: Range<usize>, depth: usize) -> Parsed<(Node, Value)> {
        let Some(anchor) = self.anchors.get(&id) else {
            return Err(SyntaxError::new(span.start, "this alias is inside its own anchor"));
        };
        self.size.alias(&anchor.value, depth, span.start)?;
        self.aliases.push((span.clone(), id));
        Ok((Node::leaf(span, 0, Shape::Alias(id)), anchor.value.clone()))
    }

    fn open(&mut self, span: Range<usize>, anchor: usize, style: StructureStyle) -> Node {
        if style != StructureStyle::Flow {
            return Node::leaf(span, anchor, Shape::Block);
        }
        self.cursor = span.start + usize::from(self.text[span.start..].starts_with(['[', '{']));
        Node::leaf(span, anchor, Shape::Flow)
    }

    fn close(&self, node: &mut Node, end: Range<usize>) {
        node.span.end = self.cursor;
        if node.shape == Shape::Block {
            node.span.start = node.children.first().map_or(self.cursor, |child| child.start);
        } else if self.text[node.span.start..].starts_with(['[', '{']) {
            node.span.end = self.text.ceil_char_boundary(end.start + 1);
        }
    }

    fn items(&mut self, list: &mut Node, depth: usize) -> Parsed<Value> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                self.close(list, span);
                return Ok(Value::List(items));
            }
            let (start, body) = match list.shape {
                Shape::Flow => (self.next_in_flow(), self.next_in_flow()),
                _ => (self.next_dash(), self.text.ceil_char_boundary(self.next_dash() + 1)),
            };
            self.cursor = body;
            let (node, value) = self.node(event, span, depth)?;
            list.children.push(Child { start, body, key: None, node });
            items.push(value);
        }
    }

    fn entries(&mut self, parent: &mut Node, depth: usize) -> Parsed<Value> {
        let mut map = Map::new();
        let mut merged = None;
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                self.close(parent, span);
                for (name, value) in merged.into_iter().flatten() {
                    map.entry(name).or_insert(value);
                }
                return Ok(Value::Map(map));
            }
            let lead = self.next_in_flow();
            let key = self.key(event, span, depth)?;
            // An entry may begin with `?`, and its key may be left out.
            let is_explicit = self.text[lead..].starts_with('?');
            let start = if is_explicit || key.span.is_empty() { lead } else { key.span.start };
            self.cursor = self.cursor.max(start + usize::from(is_explicit));
            if map.contains_key(&key.name) || (key.merges && merged.is_some()) {
                return Err(SyntaxError::new(start, format!("`{}` is given twice", key.name)));
            }
            let colon = skip_blanks(self.text, self.cursor);
            if self.text[colon..].starts_with(':') {
                self.cursor = colon + 1;
            }
            let body = self.cursor;
            let (event, span) = self.next()?;
            let (node, value) = self.node(event, span, depth)?;
            if key.merges {
                let refusal = || SyntaxError::new(start, "`<<` takes a map or a list of maps");
                merged = Some(merged_entries(&value).ok_or_else(refusal)?);
            } else {
                map.insert(key.name.clone(), value);
            }
            parent.children.push(Child { start, body, key: Some(key), node });
        }
    }

    fn key(&mut self, event: Event, span: Range<usize>, depth: usize) -> Parsed<Key> {
        let (Node { span, .. }, value) = self.node(event, span, depth)?;
        let Some(name) = value.as_str() else {
            let detail = "a key must be text; put quotes around a value that starts with `{`";
            return Err(SyntaxError::new(span.start, detail));
        };
        check_key(name, span.start)?;
        // These characters look like indentation, but would silently move the key to another level.
        if self.text[span.start..].starts_with(['\u{a0}', '\u{3000}']) {
            let detail = "the line is indented with no-break or wide spaces; use plain spaces";
            return Err(SyntaxError::new(span.start, detail));
        }
        Ok(Key { name: name.to_owned(), merges: &self.text[span.clone()] == "<<", span })
    }

    fn next_in_flow(&self) -> usize {
        let at = skip_blanks(self.text, self.cursor);
        if self.text[at..].starts_with(',') { skip_blanks(self.text, at + 1) } else { at }
    }

    /// Passes over the list's own anchor and tag.
    fn next_dash(&self) -> usize {
        let mut at = skip_blanks(self.text, self.cursor);
        while let Some(word) = self.text[at..].split([' ', '\t', '\r', '\n']).next() {
            if word == "-" || word.is_empty() {
                break;
            }
            at = skip_blanks(self.text, at + word.len());
        }
        at
    }
}

/// The offset of the next character that is neither white space nor part of a comment.
pub(super) fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start_matches([' ', '\t', '\r', '\n']).len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

fn merged_entries(source: &Value) -> Option<Vec<(String, Value)>> {
    let maps: Vec<&Map> = source.items().iter().map(Value::as_map).collect::<Option<_>>()?;
    Some(maps.into_iter().flat_map(Map::clone).collect())
}

/// Adds the likely cause where the parser's message would not point to it.
fn with_advice(cause: String, text: &str) -> String {
    let advice = if cause.contains("escape") || cause.contains("hexadecimal") {
        "put a Windows path in single quotes"
    } else if cause.contains("tab") {
        "indent with spaces"
    } else if cause.contains('`') && text.contains("```") {
        "remove the Markdown fence around the text"
    } else if text.contains(":\u{a0}") {
        "look for a no-break space after a colon"
    } else {
        return cause;
    };
    format!("{cause}; {advice}")
}
