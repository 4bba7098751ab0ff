//! What a Word document's styles and numbering put before a paragraph: `##`, `-` or `4.2`.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::Refusal;
use super::archive::Archive;
use super::xml::{Node, Tag};

const LEVELS: usize = 9;
const MAX_DEFINITIONS: usize = 20_000;
const MAX_PATTERN_BYTES: usize = 200;

/// The properties of a paragraph or a style that make it a heading or a list item.
#[derive(Clone, Default)]
pub struct Role {
    style: Option<String>,
    outline: Option<usize>,
    list: Option<u32>,
    level: Option<usize>,
}

impl Role {
    pub fn note(&mut self, name: &str, tag: Tag<'_>) {
        match name {
            "pStyle" | "basedOn" => self.style = tag.get("val"),
            "outlineLvl" => self.outline = tag.number("val"),
            "numId" => self.list = tag.number("val"),
            "ilvl" => self.level = tag.number("val"),
            // A built-in style has its English name in every language; its id is translated.
            "name" => {
                let name = tag.get("val").unwrap_or_default().to_lowercase();
                let heading = name.strip_prefix("heading ").and_then(|rank| rank.parse().ok());
                let rank: Option<usize> = if name == "title" { Some(1) } else { heading };
                self.outline = rank.and_then(|rank| rank.checked_sub(1));
            }
            _ => {}
        }
    }
}

#[derive(Default)]
struct Level {
    format: String,
    /// Such as `%1.%2.`
    pattern: String,
    start: u32,
    count: Option<u32>,
}

#[derive(Default)]
struct List {
    definition: u32,
    /// Where levels start again, when this list is first used.
    restarts: [Option<u32>; LEVELS],
}

#[derive(Default)]
pub struct Styles {
    roles: HashMap<String, Role>,
    lists: HashMap<u32, List>,
    /// Lists with one definition count on from each other.
    definitions: HashMap<u32, [Level; LEVELS]>,
}

impl Styles {
    pub fn read(archive: &mut Archive<'_>) -> Result<Self, Refusal> {
        let mut styles = Self::default();
        styles.read_roles(archive)?;
        styles.read_numbering(archive)?;
        Ok(styles)
    }

    /// The mark of the next paragraph, which counts it if it is numbered.
    pub fn mark(&mut self, mut role: Role) -> String {
        // Bounded, since styles can be based on each other in a circle.
        for _ in 0..16 {
            let Some(base) = role.style.and_then(|id| self.roles.get(&id)) else { break };
            role = Role {
                style: base.style.clone(),
                outline: role.outline.or(base.outline),
                list: role.list.or(base.list),
                level: role.level.or(base.level),
            };
        }
        let level = role.level.unwrap_or(0).min(LEVELS - 1);
        let label = role.list.and_then(|list| self.count(list, level));
        match (role.outline.filter(|&outline| outline < LEVELS), label) {
            (Some(outline), Some(label)) => format!("{} {label} ", "#".repeat(outline + 1)),
            (Some(outline), None) => format!("{} ", "#".repeat(outline + 1)),
            (None, Some(label)) => format!("{}{label} ", "  ".repeat(level)),
            (None, None) => String::new(),
        }
    }

    fn count(&mut self, list: u32, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(&list)?;
        let levels = self.definitions.get_mut(&list.definition)?;
        let level = &mut levels[depth];
        let next = level.count.map_or(level.start, |count| count.saturating_add(1));
        level.count = Some(list.restarts[depth].take().unwrap_or(next));
        if level.format == "bullet" {
            return Some("-".into());
        }
        let mut label = level.pattern.clone();
        for (index, level) in levels.iter_mut().enumerate() {
            if index > depth {
                level.count = None;
            }
            let number = numeral(level.count.unwrap_or(level.start), &level.format);
            label = label.replace(&format!("%{}", index + 1), &number);
        }
        Some(label).filter(|label| !label.is_empty())
    }

    fn read_roles(&mut self, archive: &mut Archive<'_>) -> Result<(), Refusal> {
        let mut open = None;
        archive.walk("word/styles.xml", &mut |node| {
            match (node, &mut open) {
                (Node::Open("style", tag), _) => {
                    open = tag.get("styleId").map(|id| (id, Role::default()));
                }
                (Node::Open(name, tag), Some((_, role))) => role.note(name, tag),
                (Node::Close("style"), _) => self.roles.extend(open.take()),
                _ => {}
            }
            within_limit(self.roles.len())
        })
    }

    fn read_numbering(&mut self, archive: &mut Archive<'_>) -> Result<(), Refusal> {
        enum Within {
            Nothing,
            Definition(u32),
            List(u32),
        }
        let mut within = Within::Nothing;
        let mut depth = 0;
        archive.walk("word/numbering.xml", &mut |node| {
            let Node::Open(name, tag) = node else { return ControlFlow::Continue(()) };
            match (name, &within) {
                ("abstractNum", _) => {
                    within =
                        tag.number("abstractNumId").map_or(Within::Nothing, Within::Definition);
                }
                ("num", _) => within = tag.number("numId").map_or(Within::Nothing, Within::List),
                ("lvl" | "lvlOverride", _) => {
                    depth = tag.number("ilvl").unwrap_or(0).min(LEVELS - 1)
                }
                (_, Within::Definition(id)) => {
                    let level = &mut self.definitions.entry(*id).or_default()[depth];
                    let value = || tag.get("val").filter(|value| value.len() <= MAX_PATTERN_BYTES);
                    match name {
                        "start" => level.start = tag.number("val").unwrap_or(1),
                        "numFmt" => level.format = value().unwrap_or_default(),
                        "lvlText" => level.pattern = value().unwrap_or_default(),
                        _ => {}
                    }
                }
                ("abstractNumId", Within::List(id)) => {
                    self.lists.entry(*id).or_default().definition = tag.number("val").unwrap_or(0);
                }
                ("startOverride", Within::List(id)) => {
                    self.lists.entry(*id).or_default().restarts[depth] = tag.number("val");
                }
                _ => {}
            }
            within_limit(self.lists.len() + self.definitions.len())
        })
    }
}

fn within_limit(definitions: usize) -> ControlFlow<()> {
    if definitions < MAX_DEFINITIONS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn numeral(number: u32, format: &str) -> String {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let lower = match (format, number) {
        ("lowerLetter" | "upperLetter", 1..=26) => char::from(b'a' + number as u8 - 1).to_string(),
        ("lowerRoman" | "upperRoman", 1..40) => {
            "x".repeat(number as usize / 10) + UNITS[number as usize % 10]
        }
        _ => number.to_string(),
    };
    if format.starts_with("upper") { lower.to_uppercase() } else { lower }
}
