//! The window's size and place, from one start to the next.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::plugin::TauriPlugin;
use tauri::{Manager, Monitor, PhysicalPosition, PhysicalSize, WebviewWindow, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags, WindowExt};

use crate::window;

/// Not whether it was visible or full-screen: a start must always show a window with its frame.
const KEPT: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);
/// The pixels of the title bar that must be on a screen, for the pointer to take hold of.
const GRIP: i64 = 100;
/// Frames have invisible borders, which may lie above a screen.
const SLACK: i64 = 16;

pub fn plugin() -> TauriPlugin<Wry> {
    let builder = tauri_plugin_window_state::Builder::new().with_state_flags(KEPT);
    builder.skip_initial_state(window::LABEL).build()
}

/// Call it before the window is shown, so that it does not jump.
pub fn restore(window: &WebviewWindow) {
    let _ = window.restore_state(KEPT);
    let (own, is_checked) = (window.clone(), AtomicBool::new(false));
    window.on_window_event(move |event| match event {
        // Only now has the system placed it.
        WindowEvent::Focused(true) if !is_checked.swap(true, Ordering::Relaxed) => {
            let _ = bring_into_reach(&own);
        }
        // The plugin saves when the app quits, which it does not get to do at a log-out.
        WindowEvent::Focused(false) => {
            let _ = own.app_handle().save_window_state(KEPT);
        }
        _ => {}
    });
}

/// The plugin is content with one corner on a screen, and with a size from a larger screen.
fn bring_into_reach(window: &WebviewWindow) -> tauri::Result<()> {
    if window.is_maximized()? {
        return Ok(());
    }
    let (place, size) = (window.outer_position()?, window.inner_size()?);
    let screens = window.available_monitors()?;
    let holder = screens.iter().find(|screen| shows_title_bar(screen, place, size));
    let Some(screen) = holder.or(screens.first()) else { return Ok(()) };
    let fits = size.width <= screen.size().width && size.height <= screen.size().height;
    if holder.is_some() && fits {
        return Ok(());
    }
    let area = screen.work_area();
    let (width, height) = (area.size.width * 9 / 10, area.size.height * 9 / 10);
    let size = PhysicalSize::new(size.width.min(width), size.height.min(height));
    window.set_size(size)?;
    let margin = |room: u32, taken: u32| ((room - taken) / 2).cast_signed();
    window.set_position(PhysicalPosition::new(
        area.position.x + margin(area.size.width, size.width),
        area.position.y + margin(area.size.height, size.height),
    ))
}

fn shows_title_bar(
    screen: &Monitor,
    place: PhysicalPosition<i32>,
    size: PhysicalSize<u32>,
) -> bool {
    let x = i64::from(place.x) - i64::from(screen.position().x);
    let y = i64::from(place.y) - i64::from(screen.position().y);
    let (width, height) = (i64::from(screen.size().width), i64::from(screen.size().height));
    (x + i64::from(size.width)).min(width) - x.max(0) >= GRIP
        && (-SLACK..height - GRIP).contains(&y)
}
