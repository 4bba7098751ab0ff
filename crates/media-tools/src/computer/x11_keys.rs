//! The keyboard on X11. A character that the layout lacks is put on a key code that nothing uses.
//!
//! A program looks a key code up only when it handles the press, which may be later. So a borrowed
//! code keeps its character until the code is needed again, or Hermes exits.

use std::thread::sleep;
use std::time::{Duration, Instant};

use hermes_web::Key;
use tokio_util::sync::CancellationToken;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyButMask};
use xkeysym::Keysym;

use super::x11::{Desktop, failed};

const KEY_LOOKUP_WAIT: Duration = Duration::from_millis(300);
/// Chromium reads a changed keymap beside its key events, and types by the old one meanwhile.
const KEYMAP_CHANGE_WAIT: Duration = Duration::from_millis(200);
const BETWEEN_KEYS: Duration = Duration::from_millis(5);
/// The bits of the keyboard's state that say which of the user's layouts is in use.
const LAYOUT_BITS: u16 = 0x6000;

/// The borrowed key codes.
#[derive(Default)]
pub struct BorrowedKeys(Vec<BorrowedKey>);

struct BorrowedKey {
    code: u8,
    symbol: u32,
    used: Instant,
}

struct Stroke {
    code: u8,
    needs_shift: bool,
}

impl Stroke {
    fn plain(code: u8) -> Self {
        Self { code, needs_shift: false }
    }
}

/// The symbols of each key code: plain, with Shift, and then those of other layouts.
type Keymap = Vec<(u8, Vec<u32>)>;

impl BorrowedKeys {
    pub fn restore(&mut self) -> Result<(), String> {
        let Some(last) = self.0.iter().map(|binding| binding.used).max() else { return Ok(()) };
        sleep(KEY_LOOKUP_WAIT.saturating_sub(last.elapsed()));
        let mut desktop = Desktop::open(self)?;
        desktop.keymap()?;
        std::mem::take(&mut desktop.borrowed.0).iter().try_for_each(|it| desktop.bind(it.code, 0))
    }
}

impl Desktop<'_> {
    pub fn type_keys(&mut self, keys: &[Key], stop: &CancellationToken) -> Result<(), String> {
        let is_locked = self.state()?.contains(KeyButMask::LOCK);
        let caps_lock = code_of(&self.keymap()?, Keysym::Caps_Lock.raw(), 0).filter(|_| is_locked);
        caps_lock.map_or(Ok(()), |code| self.press(code))?;
        let typed = self.press_all(keys, stop);
        typed.and(caps_lock.map_or(Ok(()), |code| self.press(code)))
    }

    pub fn hold(&mut self, key: Key, is_down: bool) -> Result<(), String> {
        let code = code_of(&self.keymap()?, symbol_of(key), 0);
        let code = code.ok_or_else(|| format!("The keyboard has no {key} key."))?;
        self.fake(if is_down { KEY_PRESS_EVENT } else { KEY_RELEASE_EVENT }, code, (0, 0))
    }

    pub fn tap(&mut self, key: Key) -> Result<(), String> {
        self.press_all(&[key], &CancellationToken::new())
    }

    fn press_all(&mut self, mut keys: &[Key], stop: &CancellationToken) -> Result<(), String> {
        while !keys.is_empty() && !stop.is_cancelled() {
            let strokes = self.strokes_for(keys)?;
            keys = &keys[strokes.len()..];
            for Stroke { code, needs_shift } in
                strokes.into_iter().take_while(|_| !stop.is_cancelled())
            {
                sleep(BETWEEN_KEYS);
                if needs_shift {
                    self.hold(Key::Shift, true)?;
                    self.press(code).and(self.hold(Key::Shift, false))?;
                } else {
                    self.press(code)?;
                }
                if let Some(borrowed) = self.borrowed.0.iter_mut().find(|it| it.code == code) {
                    borrowed.used = Instant::now();
                }
            }
        }
        Ok(())
    }

    /// Plans keystrokes for as many of the first keys as the free codes allow, and for at least
    /// one.
    fn strokes_for(&mut self, keys: &[Key]) -> Result<Vec<Stroke>, String> {
        let mut keymap = self.keymap()?;
        // Under a second layout, the first one's letter keys give other letters.
        let is_other_layout = u16::from(self.state()?) & LAYOUT_BITS != 0;
        let mut strokes = Vec::new();
        let mut has_changed = false;
        for key in keys {
            let symbol = symbol_of(*key);
            let lent = self.borrowed.0.iter().find(|it| it.symbol == symbol).map(|it| it.code);
            let own = |level| {
                Some(Stroke { code: code_of(&keymap, symbol, level)?, needs_shift: level == 1 })
            };
            let own = own(0).or_else(|| own(1));
            let own = own.filter(|_| !(is_other_layout && matches!(key, Key::Character(_))));
            if let Some(stroke) = lent.map(Stroke::plain).or(own) {
                strokes.push(stroke);
                continue;
            }
            let Some(code) = self.free_code(&keymap, &strokes) else { break };
            self.bind(code, symbol)?;
            keymap.retain(|(other, _)| *other != code);
            self.borrowed.0.push(BorrowedKey { code, symbol, used: Instant::now() });
            strokes.push(Stroke::plain(code));
            has_changed = true;
        }
        if has_changed {
            sleep(KEYMAP_CHANGE_WAIT);
        }
        match strokes.is_empty() {
            true => Err("The keyboard has no free key code to type that with.".to_owned()),
            false => Ok(strokes),
        }
    }

    /// Returns an unused key code, or else the oldest borrowed one that `planned` does not need.
    fn free_code(&mut self, keymap: &Keymap, planned: &[Stroke]) -> Option<u8> {
        // The lowest code stands for no key in some programs.
        let unused = keymap.iter().skip(1).find(|(_, symbols)| symbols.iter().all(|it| *it == 0));
        unused.map(|(code, _)| *code).or_else(|| {
            let borrowed = self.borrowed.0.iter().enumerate();
            let spare =
                borrowed.filter(|(_, binding)| planned.iter().all(|it| it.code != binding.code));
            let (index, _) = spare.min_by_key(|(_, binding)| binding.used)?;
            let oldest = self.borrowed.0.remove(index);
            sleep(KEY_LOOKUP_WAIT.saturating_sub(oldest.used.elapsed()));
            Some(oldest.code)
        })
    }

    /// Also forgets the borrowed codes that a change of layout has reset.
    fn keymap(&mut self) -> Result<Keymap, String> {
        let first = self.connection.setup().min_keycode;
        let last = self.connection.setup().max_keycode;
        let asked =
            self.connection.get_keyboard_mapping(first, last - first + 1).map_err(failed)?;
        let reply = asked.reply().map_err(failed)?;
        let rows = reply.keysyms.chunks(usize::from(reply.keysyms_per_keycode).max(1));
        let keymap: Keymap = (first..=last).zip(rows.map(<[u32]>::to_vec)).collect();
        self.borrowed.0.retain(|it| {
            keymap.iter().any(|(code, symbols)| *code == it.code && symbols[0] == it.symbol)
        });
        Ok(keymap)
    }

    /// Binds the symbol with and without Shift, because X would otherwise lower a capital's case.
    fn bind(&self, code: u8, symbol: u32) -> Result<(), String> {
        let sent = self.connection.change_keyboard_mapping(1, code, 2, &[symbol; 2]);
        sent.map_err(failed)?.check().map_err(failed)
    }

    fn press(&self, code: u8) -> Result<(), String> {
        self.fake(KEY_PRESS_EVENT, code, (0, 0))?;
        self.fake(KEY_RELEASE_EVENT, code, (0, 0))
    }

    fn state(&self) -> Result<KeyButMask, String> {
        let asked = self.connection.query_pointer(self.screen.root).map_err(failed)?;
        Ok(asked.reply().map_err(failed)?.mask)
    }
}

fn code_of(keymap: &Keymap, symbol: u32, level: usize) -> Option<u8> {
    keymap.iter().find(|(_, symbols)| symbols.get(level) == Some(&symbol)).map(|(code, _)| *code)
}

fn symbol_of(key: Key) -> u32 {
    let symbol = match key {
        Key::Character(character) => Keysym::from_char(character),
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number) - 1),
        Key::Control => Keysym::Control_L,
        Key::Shift => Keysym::Shift_L,
        Key::Alt => Keysym::Alt_L,
        Key::Meta => Keysym::Super_L,
        Key::Enter => Keysym::Return,
        Key::Tab => Keysym::Tab,
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::Delete => Keysym::Delete,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
        Key::Left => Keysym::Left,
        Key::Up => Keysym::Up,
        Key::Right => Keysym::Right,
        Key::Down => Keysym::Down,
    };
    symbol.raw()
}
