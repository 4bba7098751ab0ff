//! Clicks, typing, keys and scrolling, as real input wherever the browser takes that.

use serde_json::{Value, json};

use super::cdp::{list, text};
use super::page::Browser;
use super::snapshot::Element;
use crate::{Chord, Key};

/// Answers `ready` when real input should follow, `done` when none is needed, or else a refusal.
const PREPARE: &str = include_str!("prepare.js");
const SCROLL_SHARE: f64 = 0.8;

impl Browser {
    pub async fn click(&mut self, name: &str) -> Result<(), String> {
        let element = self.element(name)?;
        if !self.prepare(&element, name, Value::Null).await? {
            return Ok(());
        }
        let node = json!({ "backendNodeId": element.node });
        let quads = self.cdp.call(&element.session, "DOM.getContentQuads", node).await?;
        let middle = |axis: usize| {
            let corners = list(&quads["quads"][0]).iter().skip(axis).step_by(2);
            corners.filter_map(Value::as_f64).sum::<f64>() / 4.0
        };
        let x = middle(0);
        let y = middle(1);
        let steps = [("mouseMoved", "none"), ("mousePressed", "left"), ("mouseReleased", "left")];
        for (kind, button) in steps {
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 });
            self.cdp.call(&element.session, "Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    /// Replaces what the field holds.
    pub async fn fill(&mut self, name: &str, text: &str) -> Result<(), String> {
        let element = self.element(name)?;
        match self.prepare(&element, name, text.into()).await? {
            false => Ok(()),
            true if text.is_empty() => self.press(&Chord { held: vec![], key: Key::Delete }).await,
            true => self.call("Input.insertText", json!({ "text": text })).await.map(drop),
        }
    }

    pub async fn press(&self, Chord { held, key }: &Chord) -> Result<(), String> {
        let bit = |key: &Key| match key {
            Key::Alt => 1,
            Key::Control => 2,
            Key::Meta => 4,
            _ => 8,
        };
        let modifiers = held.iter().map(bit).fold(0, |all, bit| all | bit);
        let key = match key {
            Key::Character(it) if held.contains(&Key::Shift) => {
                Key::Character(it.to_ascii_uppercase())
            }
            key => *key,
        };
        let typed = match key {
            _ if held.iter().any(|key| *key != Key::Shift) => String::new(),
            Key::Character(character) => character.to_string(),
            Key::Enter => "\r".to_owned(),
            _ => String::new(),
        };
        let (name, code, number) = names_of(key);
        let down = if typed.is_empty() { "rawKeyDown" } else { "keyDown" };
        for (kind, typed) in [(down, typed.as_str()), ("keyUp", "")] {
            let event = json!({
                "type": kind, "modifiers": modifiers, "key": name, "code": code, "text": typed,
                "windowsVirtualKeyCode": number,
            });
            self.call("Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    /// Scrolls with the wheel, which also moves a pane inside the page.
    pub async fn scroll(&self, is_down: bool) -> Result<(), String> {
        let metrics = self.call("Page.getLayoutMetrics", json!({})).await?;
        let size = |side: &str| metrics["cssVisualViewport"][side].as_f64().unwrap_or_default();
        let width = size("clientWidth");
        let height = size("clientHeight");
        let distance = height * if is_down { SCROLL_SHARE } else { -SCROLL_SHARE };
        let event = json!({
            "type": "mouseWheel", "x": width / 2.0, "y": height / 2.0,
            "deltaX": 0, "deltaY": distance,
        });
        self.call("Input.dispatchMouseEvent", event).await.map(drop)
    }

    fn element(&mut self, name: &str) -> Result<Element, String> {
        let tab = self.tab()?;
        self.refs.find(&tab, name).ok_or_else(|| stale(name))
    }

    /// Whether real input should follow. `typed` is null for a click.
    async fn prepare(&self, element: &Element, name: &str, typed: Value) -> Result<bool, String> {
        let node = json!({ "backendNodeId": element.node });
        let found = self.cdp.call(&element.session, "DOM.resolveNode", node).await;
        let call = json!({
            "objectId": found.map_err(|_| stale(name))?["object"]["objectId"],
            "functionDeclaration": format!("function (typed) {{ {PREPARE}; return prepare(this, typed); }}"),
            "arguments": [{ "value": typed }],
            "awaitPromise": true,
        });
        let reply = self.cdp.call(&element.session, "Runtime.callFunctionOn", call).await?;
        match text(&reply["result"]["value"]) {
            "ready" => Ok(true),
            "done" => Ok(false),
            "" | "gone" => Err(stale(name)),
            refusal => Err(format!("{name} {}.", self.shortened(refusal))),
        }
    }
}

fn stale(name: &str) -> String {
    format!("{name} is not on the page. Take a ref from a new browser_snapshot.")
}

/// The `key`, `code` and `keyCode` that a page's handlers see.
fn names_of(key: Key) -> (String, String, u32) {
    let (name, number) = match key {
        Key::Character(character) => {
            let capital = character.to_ascii_uppercase();
            let (code, number) = match capital {
                'A'..='Z' => (format!("Key{capital}"), capital.into()),
                '0'..='9' => (format!("Digit{capital}"), capital.into()),
                ' ' => ("Space".to_owned(), 32),
                _ => (String::new(), 0),
            };
            return (character.to_string(), code, number);
        }
        Key::Function(number) => {
            return (format!("F{number}"), format!("F{number}"), 111 + u32::from(number));
        }
        Key::Backspace => ("Backspace", 8),
        Key::Tab => ("Tab", 9),
        Key::Enter => ("Enter", 13),
        Key::Shift => ("Shift", 16),
        Key::Control => ("Control", 17),
        Key::Alt => ("Alt", 18),
        Key::Escape => ("Escape", 27),
        Key::PageUp => ("PageUp", 33),
        Key::PageDown => ("PageDown", 34),
        Key::End => ("End", 35),
        Key::Home => ("Home", 36),
        Key::Left => ("ArrowLeft", 37),
        Key::Up => ("ArrowUp", 38),
        Key::Right => ("ArrowRight", 39),
        Key::Down => ("ArrowDown", 40),
        Key::Delete => ("Delete", 46),
        Key::Meta => ("Meta", 91),
    };
    (name.to_owned(), name.to_owned(), number)
}
