//! The main screen, the pointer and the keyboard on macOS and Windows.

use std::fmt::Display;

use enigo::{Axis, Coordinate, Enigo, Keyboard, Mouse, Settings};
use hermes_platform::process::{Program, SearchPath, run_to_end};
use hermes_protocol::Need;
use hermes_web::Key;
use image::DynamicImage;
use tokio_util::sync::CancellationToken;

use super::action::{Button, Direction};

const FILE: &str = "screen.png";
/// PowerShell is told to count real pixels, or it would get one corner of a scaled screen.
const WINDOWS_CAPTURE: &str = "Add-Type -AssemblyName System.Windows.Forms,System.Drawing; \
    Add-Type -Name Dpi -Namespace Hermes -MemberDefinition ('[DllImport({0}user32.dll{0})] \
    public static extern bool SetProcessDPIAware();' -f [char]34); \
    [void][Hermes.Dpi]::SetProcessDPIAware(); $b = [Windows.Forms.Screen]::PrimaryScreen.Bounds; \
    $p = New-Object Drawing.Bitmap $b.Width, $b.Height; \
    [Drawing.Graphics]::FromImage($p).CopyFromScreen(0, 0, 0, 0, $b.Size); \
    $p.Save((Join-Path $PWD 'screen.png'))";

/// These systems type any character without a change to the keyboard.
#[derive(Default)]
pub struct BorrowedKeys(());

impl BorrowedKeys {
    pub fn restore(&mut self) -> Result<(), String> {
        Ok(())
    }
}

pub struct Desktop<'a> {
    enigo: Enigo,
    size: (u32, u32),
    _lock: &'a mut BorrowedKeys,
}

fn failed(error: impl Display) -> String {
    let next_step = match cfg!(target_os = "macos") {
        true => " Hermes needs Accessibility and Screen Recording, under Privacy & Security.",
        false => "",
    };
    format!("The screen could not be used: {error}.{next_step}")
}

impl<'a> Desktop<'a> {
    pub fn need() -> Option<Need> {
        None
    }

    pub fn open(lock: &'a mut BorrowedKeys) -> Result<Self, String> {
        let enigo = Enigo::new(&Settings::default()).map_err(failed)?;
        let (width, height) = enigo.main_display().map_err(failed)?;
        Ok(Self { enigo, size: (width.unsigned_abs(), height.unsigned_abs()), _lock: lock })
    }

    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    pub fn picture(&mut self) -> Result<DynamicImage, String> {
        let folder = tempfile::tempdir().map_err(failed)?;
        let (command, args) = match cfg!(windows) {
            true => ("powershell", ["-NoProfile", "-Command", WINDOWS_CAPTURE]),
            false => ("/usr/sbin/screencapture", ["-x", "-m", FILE]),
        };
        let args = args.map(String::from);
        let path = SearchPath::inherited();
        let program = Program { command, args: &args, env: &[], cwd: folder.path() };
        let runtime = tokio::runtime::Handle::current();
        runtime.block_on(run_to_end(&program, &path, &|_| {})).map_err(failed)?;
        image::open(folder.path().join(FILE)).map_err(failed)
    }

    pub fn move_to(&mut self, (x, y): (i32, i32)) -> Result<(), String> {
        self.enigo.move_mouse(x, y, Coordinate::Abs).map_err(failed)
    }

    pub fn button(&mut self, button: Button, is_down: bool) -> Result<(), String> {
        let button = match button {
            Button::Left => enigo::Button::Left,
            Button::Middle => enigo::Button::Middle,
            Button::Right => enigo::Button::Right,
        };
        self.enigo.button(button, motion(is_down)).map_err(failed)
    }

    pub fn scroll(&mut self, direction: Direction) -> Result<(), String> {
        let (length, axis) = match direction {
            Direction::Up => (-1, Axis::Vertical),
            Direction::Down => (1, Axis::Vertical),
            Direction::Left => (-1, Axis::Horizontal),
            Direction::Right => (1, Axis::Horizontal),
        };
        self.enigo.scroll(length, axis).map_err(failed)
    }

    pub fn type_keys(&mut self, keys: &[Key], stop: &CancellationToken) -> Result<(), String> {
        keys.iter().take_while(|_| !stop.is_cancelled()).try_for_each(|key| match key {
            Key::Character(it) => self.enigo.text(it.encode_utf8(&mut [0; 4])).map_err(failed),
            named => self.tap(*named),
        })
    }

    pub fn hold(&mut self, key: Key, is_down: bool) -> Result<(), String> {
        self.send(key_of(key), motion(is_down))
    }

    pub fn tap(&mut self, key: Key) -> Result<(), String> {
        self.send(key_of(key), enigo::Direction::Click)
    }

    /// Finding a letter's key reads the keyboard layout, which crashes an app on any other thread.
    #[cfg(target_os = "macos")]
    fn send(&mut self, key: enigo::Key, direction: enigo::Direction) -> Result<(), String> {
        let code = hermes_platform::main_thread::run(move || u16::try_from(key).ok());
        let code = code.flatten().ok_or_else(|| format!("The key {key:?} could not be found."))?;
        self.enigo.raw(code, direction).map_err(failed)
    }

    #[cfg(not(target_os = "macos"))]
    fn send(&mut self, key: enigo::Key, direction: enigo::Direction) -> Result<(), String> {
        self.enigo.key(key, direction).map_err(failed)
    }
}

fn motion(is_down: bool) -> enigo::Direction {
    if is_down { enigo::Direction::Press } else { enigo::Direction::Release }
}

fn key_of(key: Key) -> enigo::Key {
    use enigo::Key::{F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12};
    match key {
        Key::Character(' ') => enigo::Key::Space,
        Key::Character(character) => enigo::Key::Unicode(character),
        Key::Function(number) => {
            [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12][usize::from(number) - 1]
        }
        Key::Control => enigo::Key::Control,
        Key::Shift => enigo::Key::Shift,
        Key::Alt => enigo::Key::Alt,
        Key::Meta => enigo::Key::Meta,
        Key::Enter => enigo::Key::Return,
        Key::Tab => enigo::Key::Tab,
        Key::Escape => enigo::Key::Escape,
        Key::Backspace => enigo::Key::Backspace,
        Key::Delete => enigo::Key::Delete,
        Key::Home => enigo::Key::Home,
        Key::End => enigo::Key::End,
        Key::PageUp => enigo::Key::PageUp,
        Key::PageDown => enigo::Key::PageDown,
        Key::Left => enigo::Key::LeftArrow,
        Key::Up => enigo::Key::UpArrow,
        Key::Right => enigo::Key::RightArrow,
        Key::Down => enigo::Key::DownArrow,
    }
}
