//! The screen and the pointer on X11. It speaks the protocol itself, and links no library.

use std::env;
use std::fmt::Display;

use hermes_protocol::Need;
use image::{DynamicImage, RgbImage};
use x11rb::connection::Connection;
use x11rb::image::{Image, PixelLayout};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, MOTION_NOTIFY_EVENT, Screen,
};
use x11rb::protocol::xtest::ConnectionExt;
use x11rb::rust_connection::RustConnection;

use super::action::{Button, Direction};
use super::x11_keys::BorrowedKeys;

pub struct Desktop<'a> {
    pub(super) connection: RustConnection,
    pub(super) screen: Screen,
    pub(super) borrowed: &'a mut BorrowedKeys,
}

pub fn failed(error: impl Display) -> String {
    format!("The X server could not be used: {error}.")
}

impl<'a> Desktop<'a> {
    pub fn need() -> Option<Need> {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        // Xwayland would answer, but it shows and reaches only some of the windows.
        let detail = if is_set("WAYLAND_DISPLAY") {
            "Wayland lets no program see or steer other windows; log in to an X11 (Xorg) session, \
             or start Hermes with DISPLAY naming an X server of its own and WAYLAND_DISPLAY unset"
        } else if !is_set("DISPLAY") {
            "DISPLAY is not set; start Hermes in an X11 session"
        } else {
            return None;
        };
        Some(Need::Service { name: "X11".to_owned(), detail: detail.to_owned() })
    }

    pub fn open(borrowed: &'a mut BorrowedKeys) -> Result<Self, String> {
        let (connection, number) = x11rb::connect(None).map_err(failed)?;
        let screen = connection.setup().roots[number].clone();
        Ok(Self { connection, screen, borrowed })
    }

    pub fn size(&self) -> (u32, u32) {
        (self.screen.width_in_pixels.into(), self.screen.height_in_pixels.into())
    }

    pub fn picture(&mut self) -> Result<DynamicImage, String> {
        let Screen { root, width_in_pixels: width, height_in_pixels: height, .. } = self.screen;
        let (image, visual) =
            Image::get(&self.connection, root, 0, 0, width, height).map_err(failed)?;
        let mut visuals = self.screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
        let visual =
            visuals.find(|it| it.visual_id == visual).ok_or("The screen has no colours.")?;
        let layout = PixelLayout::from_visual_type(*visual).map_err(failed)?;
        let pixel = |x: u32, y: u32| {
            let (red, green, blue) = layout.decode(image.get_pixel(x as u16, y as u16));
            [(red >> 8) as u8, (green >> 8) as u8, (blue >> 8) as u8].into()
        };
        Ok(RgbImage::from_fn(width.into(), height.into(), pixel).into())
    }

    pub fn move_to(&self, (x, y): (i32, i32)) -> Result<(), String> {
        self.fake(MOTION_NOTIFY_EVENT, 0, (x as i16, y as i16))
    }

    pub fn button(&self, button: Button, is_down: bool) -> Result<(), String> {
        let number = match button {
            Button::Left => 1,
            Button::Middle => 2,
            Button::Right => 3,
        };
        self.fake(if is_down { BUTTON_PRESS_EVENT } else { BUTTON_RELEASE_EVENT }, number, (0, 0))
    }

    pub fn scroll(&self, direction: Direction) -> Result<(), String> {
        let number = match direction {
            Direction::Up => 4,
            Direction::Down => 5,
            Direction::Left => 6,
            Direction::Right => 7,
        };
        self.fake(BUTTON_PRESS_EVENT, number, (0, 0))?;
        self.fake(BUTTON_RELEASE_EVENT, number, (0, 0))
    }

    pub(super) fn fake(&self, event: u8, detail: u8, (x, y): (i16, i16)) -> Result<(), String> {
        let sent = self.connection.xtest_fake_input(event, detail, 0, self.screen.root, x, y, 0);
        sent.map_err(failed)?.check().map_err(failed)
    }
}
