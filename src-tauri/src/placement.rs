//! Keeps the window's size and position from one start to the next.

use std::sync::atomic::{AtomicBool, Ordering};

use hermes_protocol::LogError;
use tauri::plugin::TauriPlugin;
use tauri::{Manager, Monitor, PhysicalPosition, PhysicalSize, WebviewWindow, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags, WindowExt};

use crate::window;

/// Visibility and full screen are left out, since a start must always show a window with a frame.
const SAVED_STATE: StateFlags =
    StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);
/// The pixels of the title bar that must be on a screen, so that the user can drag it.
const MIN_VISIBLE_TITLE_BAR: i64 = 100;
/// Frames have invisible borders, which may lie above a screen.
const MAX_FRAME_BORDER: i64 = 16;

pub fn plugin() -> TauriPlugin<Wry> {
    let builder = tauri_plugin_window_state::Builder::new().with_state_flags(SAVED_STATE);
    builder.skip_initial_state(window::LABEL).build()
}

/// Call it before the window is shown, so that it does not jump.
pub fn restore(window: &WebviewWindow) {
    window.restore_state(SAVED_STATE).log_error("restore the window's position");
    let own = window.clone();
    let is_checked = AtomicBool::new(false);
    window.on_window_event(move |event| match event {
        // The system has not placed the window before its first focus.
        WindowEvent::Focused(true) if !is_checked.swap(true, Ordering::Relaxed) => {
            move_onto_screen(&own).log_error("move the window onto a screen");
        }
        // The plugin saves when the app quits, which it does not get to do at a log-out.
        WindowEvent::Focused(false) => {
            own.app_handle().save_window_state(SAVED_STATE).log_error("save the window's position");
        }
        _ => {}
    });
}

/// The plugin accepts a window with only one corner on a screen, or one too large for its screen.
fn move_onto_screen(window: &WebviewWindow) -> tauri::Result<()> {
    if window.is_maximized()? {
        return Ok(());
    }
    let position = window.outer_position()?;
    let size = window.inner_size()?;
    let screens = window.available_monitors()?;
    let current_screen = screens.iter().find(|screen| shows_title_bar(screen, position, size));
    let Some(screen) = current_screen.or(screens.first()) else { return Ok(()) };
    let fits = size.width <= screen.size().width && size.height <= screen.size().height;
    if current_screen.is_some() && fits {
        return Ok(());
    }
    let area = screen.work_area();
    let width = size.width.min(area.size.width * 9 / 10);
    let height = size.height.min(area.size.height * 9 / 10);
    let size = PhysicalSize::new(width, height);
    window.set_size(size)?;
    let margin = |available: u32, used: u32| ((available - used) / 2).cast_signed();
    window.set_position(PhysicalPosition::new(
        area.position.x + margin(area.size.width, size.width),
        area.position.y + margin(area.size.height, size.height),
    ))
}

fn shows_title_bar(
    screen: &Monitor,
    position: PhysicalPosition<i32>,
    size: PhysicalSize<u32>,
) -> bool {
    let x = i64::from(position.x) - i64::from(screen.position().x);
    let y = i64::from(position.y) - i64::from(screen.position().y);
    let width = i64::from(screen.size().width);
    let height = i64::from(screen.size().height);
    (x + i64::from(size.width)).min(width) - x.max(0) >= MIN_VISIBLE_TITLE_BAR
        && (-MAX_FRAME_BORDER..height - MIN_VISIBLE_TITLE_BAR).contains(&y)
}
