//! The size of the page's text, which is saved beside the window's position.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use tauri::{Manager, WebviewWindow};

const PERCENTS: [u8; 8] = [80, 90, 100, 110, 125, 150, 175, 200];
const ACTUAL_SIZE: usize = 2;

/// An index of `PERCENTS`.
static LEVEL: AtomicUsize = AtomicUsize::new(ACTUAL_SIZE);

pub fn restore(window: &WebviewWindow) -> tauri::Result<()> {
    let saved = fs::read_to_string(folder(window)?.join("zoom")).unwrap_or_default();
    let level = PERCENTS.iter().position(|percent| saved.trim().parse() == Ok(*percent));
    level.map_or(Ok(()), |level| apply(window, level))
}

pub fn step(window: &WebviewWindow, by: isize) -> tauri::Result<()> {
    apply_and_save(
        window,
        LEVEL.load(Ordering::Relaxed).saturating_add_signed(by).min(PERCENTS.len() - 1),
    )
}

pub fn reset(window: &WebviewWindow) -> tauri::Result<()> {
    apply_and_save(window, ACTUAL_SIZE)
}

fn apply_and_save(window: &WebviewWindow, level: usize) -> tauri::Result<()> {
    apply(window, level)?;
    let folder = folder(window)?;
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join("zoom"), PERCENTS[level].to_string())?)
}

fn apply(window: &WebviewWindow, level: usize) -> tauri::Result<()> {
    LEVEL.store(level, Ordering::Relaxed);
    window.set_zoom(f64::from(PERCENTS[level]) / 100.0)
}

fn folder(window: &WebviewWindow) -> tauri::Result<PathBuf> {
    window.path().app_config_dir()
}
