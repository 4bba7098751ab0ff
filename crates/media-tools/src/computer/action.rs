//! What a call of `computer_use` asks for.

use std::fmt;
use std::time::Duration;

use hermes_web::{Chord, Key};
use schemars::JsonSchema;
use serde::Deserialize;

const MAX_CHARACTERS: usize = 4000;
const MAX_NOTCHES: u32 = 50;
const MAX_WAIT_SECONDS: f64 = 30.0;

/// In the pixels of a capture.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub struct Point(pub f64, pub f64);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    action: ActionName,
    /// [x, y]
    #[schemars(with = "Option<Vec<u32>>")]
    coordinate: Option<Point>,
    /// [x, y]
    #[schemars(with = "Option<Vec<u32>>")]
    from_coordinate: Option<Point>,
    /// [x, y]
    #[schemars(with = "Option<Vec<u32>>")]
    to_coordinate: Option<Point>,
    #[schemars(skip)]
    button: Option<Button>,
    modifiers: Option<Vec<String>>,
    direction: Option<Direction>,
    /// Wheel notches
    amount: Option<u32>,
    text: Option<String>,
    /// Such as Enter or ctrl+s
    keys: Option<String>,
    seconds: Option<f64>,
    pub capture_after: Option<bool>,
    /// What to look for in a capture
    pub question: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ActionName {
    Capture,
    Click,
    DoubleClick,
    RightClick,
    MiddleClick,
    Drag,
    Scroll,
    Type,
    Key,
    Wait,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(PartialEq)]
pub enum Action {
    Capture,
    Mouse { gesture: Gesture, held: Vec<Key> },
    Type(String),
    Key(Chord),
    Wait(Duration),
}

#[derive(PartialEq)]
pub enum Gesture {
    Click { at: Point, button: Button, times: u8 },
    Drag { from: Point, to: Point, button: Button },
    Scroll { at: Option<Point>, direction: Direction, notches: u32 },
}

impl Input {
    pub fn action(&self) -> Result<Action, String> {
        let button = self.button.unwrap_or(Button::Left);
        let click = |button, times| {
            needed(self.coordinate, "coordinate").map(|at| Gesture::Click { at, button, times })
        };
        let gesture = match self.action {
            ActionName::Capture => return Ok(Action::Capture),
            ActionName::Type => return typing(needed(self.text.as_deref(), "text")?),
            ActionName::Key => {
                return Chord::parse(needed(self.keys.as_deref(), "keys")?).map(Action::Key);
            }
            ActionName::Wait => {
                let seconds = self.seconds.unwrap_or(1.0).clamp(0.0, MAX_WAIT_SECONDS);
                return Ok(Action::Wait(Duration::from_secs_f64(seconds)));
            }
            ActionName::Click => click(button, 1)?,
            ActionName::DoubleClick => click(button, 2)?,
            ActionName::RightClick => click(Button::Right, 1)?,
            ActionName::MiddleClick => click(Button::Middle, 1)?,
            ActionName::Drag => Gesture::Drag {
                from: needed(self.from_coordinate.or(self.coordinate), "from_coordinate")?,
                to: needed(self.to_coordinate, "to_coordinate")?,
                button,
            },
            ActionName::Scroll => Gesture::Scroll {
                at: self.coordinate,
                direction: needed(self.direction, "direction")?,
                notches: self.amount.unwrap_or(3).clamp(1, MAX_NOTCHES),
            },
        };
        let held = self.modifiers.iter().flatten().map(|name| Key::modifier(name));
        Ok(Action::Mouse { gesture, held: held.collect::<Result<_, _>>()? })
    }
}

fn needed<T>(value: Option<T>, name: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("Not run: this action needs `{name}`."))
}

fn typing(text: &str) -> Result<Action, String> {
    let text = text.replace("\r\n", "\n");
    if !(1..=MAX_CHARACTERS).contains(&text.chars().count()) {
        return Err(format!("Not run: `text` must have 1 to {MAX_CHARACTERS} characters."));
    }
    // They would act as keys that the user was not shown.
    if text.chars().any(|it| it.is_control() && !matches!(it, '\n' | '\t')) {
        return Err("Not run: `text` holds a control character; use the `key` action.".to_owned());
    }
    Ok(Action::Type(text))
}

/// This is the wording of the approval question.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let with = |held: &[Key]| held.iter().map(|key| format!("{key}+")).collect::<String>();
        let word = |name: &dyn fmt::Debug| format!("{name:?}").to_lowercase();
        match self {
            Self::Capture => write!(f, "capture"),
            Self::Type(text) => write!(f, "type {text:?}"),
            Self::Key(Chord { held, key }) => write!(f, "key {}{key}", with(held)),
            Self::Wait(time) => write!(f, "wait {} s", time.as_secs_f64()),
            Self::Mouse { gesture: Gesture::Click { at, button, times }, held } => {
                let twice = if *times > 1 { "double " } else { "" };
                write!(f, "{}{twice}{} click at {at}", with(held), word(button))
            }
            Self::Mouse { gesture: Gesture::Drag { from, to, button }, held } => {
                write!(f, "{}{} drag from {from} to {to}", with(held), word(button))
            }
            Self::Mouse { gesture: Gesture::Scroll { at, direction, notches }, held } => {
                let at = at.map(|at| format!(" at {at}")).unwrap_or_default();
                write!(f, "{}scroll {} by {notches}{at}", with(held), word(direction))
            }
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.0, self.1)
    }
}
