//! XML as a stream of nodes, with namespace prefixes left off.

use std::io::BufRead;
use std::ops::ControlFlow;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::Refusal;

const MAX_DEPTH: usize = 1000;

pub enum Node<'a> {
    Open(&'a str, Tag<'a>),
    Close(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    pub fn get(self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        let mut all = attributes.with_checks(false).map_while(Result::ok);
        let found = all.find(|attribute| attribute.key.local_name().as_ref() == name)?;
        Some(unescape(&found.value).ok()?.into_owned())
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }
}

pub type Visit<'a> = &'a mut dyn FnMut(Node<'_>) -> ControlFlow<()>;

pub fn walk(source: &mut dyn BufRead, visit: Visit<'_>) -> Result<(), Refusal> {
    let mut reader = Reader::from_reader(source);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0;
    loop {
        buffer.clear();
        let flow = match reader.read_event_into(&mut buffer).map_err(|_| Refusal::Damaged)? {
            Event::Start(tag) if depth < MAX_DEPTH => {
                depth += 1;
                visit(Node::Open(tag.local_name().as_ref(), Tag(&tag)))
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Node::Close(tag.local_name().as_ref()))
            }
            Event::Text(text) => visit(Node::Text(&text.xml10_content())),
            Event::CData(text) => visit(Node::Text(&text.xml10_content())),
            // Entities that the file declares itself are never expanded.
            Event::GeneralRef(entity) => visit(Node::Text(&match entity.resolve_char_ref() {
                Ok(Some(character)) => character.to_string(),
                _ => resolve_xml_entity(&entity.xml10_content()).unwrap_or_default().to_owned(),
            })),
            Event::Eof if depth == 0 => return Ok(()),
            Event::Start(_) | Event::Eof => return Err(Refusal::Damaged),
            _ => continue,
        };
        if flow.is_break() {
            return Ok(());
        }
    }
}
