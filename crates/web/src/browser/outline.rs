//! One frame's accessibility tree, as the lines that are worth a model's tokens.

use std::collections::HashMap;

use serde_json::Value;

use super::cdp::{list, text};

/// Elements with these roles get a ref.
#[rustfmt::skip]
const CONTROL_ROLES: &[&str] = &[
    "button", "checkbox", "combobox", "link", "listbox", "menuitem", "menuitemcheckbox",
    "menuitemradio", "option", "radio", "searchbox", "slider", "spinbutton", "switch", "tab",
    "textbox", "treeitem", "DisclosureTriangle",
];
/// Fields whose children are the browser's own parts.
const LEAF_ROLES: &[&str] =
    &["textbox", "searchbox", "spinbutton", "Date", "DateTime", "InputTime"];
/// These say nothing that their children do not.
#[rustfmt::skip]
const WRAPPER_ROLES: &[&str] = &[
    "RootWebArea", "generic", "none", "paragraph", "LabelText", "MenuListPopup", "list", "rowgroup",
    "strong", "emphasis", "code", "LayoutTable", "LayoutTableRow", "LayoutTableCell", "Legend",
    "listitem", "separator",
];
const HIDDEN_ROLES: &[&str] = &["InlineTextBox", "LineBreak", "ListMarker"];
const STATES: [&str; 7] =
    ["checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"];
const MAX_INDENT: usize = 12;

pub struct Line {
    pub depth: usize,
    pub text: String,
    /// The element behind it, by the browser's id.
    pub node: Option<u64>,
    pub kind: Kind,
}

#[derive(PartialEq)]
pub enum Kind {
    Content,
    Control,
    /// Its content is a tree of its own.
    Frame,
}

/// `clean` masks a text before it is quoted, since quoting could change how a secret is spelled.
pub fn lines(nodes: &[Value], depth: usize, clean: &dyn Fn(&str) -> String) -> Vec<Line> {
    let mut unvisited: HashMap<&str, &Value> =
        nodes.iter().map(|node| (text(&node["nodeId"]), node)).collect();
    let root = nodes.iter().find(|node| node["parentId"].is_null());
    // Each entry has the name that an ancestor's line already shows, so that it is not repeated.
    let mut stack: Vec<(&Value, usize, &str)> =
        root.into_iter().map(|it| (it, depth, "")).collect();
    let mut lines = Vec::new();
    while let Some((node, mut depth, mut ancestor_name)) = stack.pop() {
        let role = text(&node["role"]["value"]);
        let name = text(&node["name"]["value"]).trim();
        if HIDDEN_ROLES.contains(&role) {
            continue;
        }
        let is_shown = node["ignored"] != true;
        let is_field = !property(node, "editable").is_null() && property(node, "focusable") == true;
        let is_control = CONTROL_ROLES.contains(&role)
            || property(node, "focusable") == true && role != "RootWebArea";
        let kind = match role {
            "Iframe" | "IframePresentational" => Kind::Frame,
            _ if is_control => Kind::Control,
            _ => Kind::Content,
        };
        let shown = match role {
            _ if !is_shown => None,
            "StaticText" => {
                (!ancestor_name.contains(name)).then(|| format!("text {}", quoted(&clean(name))))
            }
            "image" if name.is_empty() && !is_control => None,
            _ if WRAPPER_ROLES.contains(&role) && !is_control => None,
            _ => Some(describe(node, role, name, clean)),
        };
        if let Some(text) = shown {
            lines.push(Line { depth, text, node: node["backendDOMNodeId"].as_u64(), kind });
            (depth, ancestor_name) = ((depth + 1).min(MAX_INDENT), name);
        }
        if !(is_shown && (LEAF_ROLES.contains(&role) || is_field)) {
            let children = list(&node["childIds"]).iter().rev();
            let children = children.filter_map(|id| unvisited.remove(text(id)));
            stack.extend(children.map(|child| (child, depth, ancestor_name)));
        }
    }
    lines
}

fn describe(node: &Value, role: &str, name: &str, clean: &dyn Fn(&str) -> String) -> String {
    let mut line = role.to_lowercase();
    if !name.is_empty() {
        line += &format!(" {}", quoted(&clean(name)));
    }
    for state in STATES {
        match property(node, state) {
            Value::Bool(true) => line += &format!(" [{state}]"),
            Value::String(word) if word == "true" => line += &format!(" [{state}]"),
            Value::String(word) if word == "mixed" => line += &format!(" [partly {state}]"),
            _ => {}
        }
    }
    match &node["value"]["value"] {
        Value::String(value) if !value.is_empty() => {
            line += &format!(" = {}", quoted(&clean(value)))
        }
        Value::Number(value) => line += &format!(" = {value}"),
        _ => {}
    }
    line
}

fn property<'a>(node: &'a Value, name: &str) -> &'a Value {
    let mut properties = list(&node["properties"]).iter();
    properties.find(|it| it["name"] == name).map_or(&Value::Null, |it| &it["value"]["value"])
}

/// Quotes onto one line, so that a page's text cannot pose as a line of the snapshot.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
