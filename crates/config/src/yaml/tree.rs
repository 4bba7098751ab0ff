//! A document's value, and where each part of it was written.

use std::collections::HashMap;
use std::ops::Range;

use super::Value;

pub struct Document {
    pub value: Value,
    pub(super) root: Node,
    pub(super) anchors: HashMap<usize, Anchor>,
    /// Where each alias is, and its anchor's id.
    pub(super) aliases: Vec<(Range<usize>, usize)>,
}

pub(super) struct Anchor {
    pub start: usize,
    pub value: Value,
}

pub(super) struct Node {
    /// Without its anchor and tag.
    pub span: Range<usize>,
    pub anchor: usize,
    pub shape: Shape,
    pub children: Vec<Child>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Scalar,
    /// A `|` or `>` scalar, or one with a tag: its span is not all that gives it its meaning.
    MarkedScalar,
    Alias(usize),
    Block,
    Flow,
}

/// An entry of a map or an item of a list.
pub(super) struct Child {
    /// At its key or `?`, its dash, or the item itself in a flow list.
    pub start: usize,
    /// Just past its colon or dash.
    pub body: usize,
    pub key: Option<Key>,
    pub node: Node,
}

pub(super) struct Key {
    pub name: String,
    pub span: Range<usize>,
    pub merges: bool,
}

impl Document {
    /// Where the top-level value begins.
    pub fn start(&self) -> usize {
        self.root.span.start
    }

    /// The other entries of the top-level map `section` that copy or merge its entry `name`.
    pub fn entries_merging(&self, section: &str, name: &str) -> Vec<String> {
        let Some(section) = self.root.entry(section) else { return Vec::new() };
        let Some(anchor) = section.entry(name).map(|node| node.anchor) else { return Vec::new() };
        let inherits = |node: &Node| {
            let source = node.entry("<<").unwrap_or(node);
            let listed = source.children.iter().filter(|item| item.key.is_none());
            listed.map(|item| &item.node).chain([source]).any(|n| n.shape == Shape::Alias(anchor))
        };
        let entries_merging = section.children.iter().filter(|child| inherits(&child.node));
        entries_merging.filter_map(|child| Some(child.key.as_ref()?.name.clone())).collect()
    }
}

impl Node {
    fn entry(&self, name: &str) -> Option<&Node> {
        let named = |child: &&Child| child.key.as_ref().is_some_and(|key| key.name == name);
        self.children.iter().find(named).map(|child| &child.node)
    }

    pub fn leaf(span: Range<usize>, anchor: usize, shape: Shape) -> Self {
        Self { span, anchor, shape, children: Vec::new() }
    }
}
