//! Carries out an action as pointer moves and key presses, on any system.

use std::io::Cursor;
use std::thread::sleep;
use std::time::{Duration, Instant};

use hermes_web::{Chord, Key};
use image::ImageFormat;
use image::imageops::FilterType;
use tokio_util::sync::CancellationToken;

use super::Desktop;
use super::action::{Action, Gesture, Point};

/// Providers scale a larger picture down, and the model's coordinates would then be off.
const MAX_SIDE: u32 = 1280;
const MAX_PIXELS: f64 = 1_100_000.0;
const DRAG_STEPS: i32 = 12;
/// Programs miss a drag or a click that takes no time at all.
const STEP_PAUSE: Duration = Duration::from_millis(15);
const REDRAW_WAIT: Duration = Duration::from_millis(400);

pub fn perform(
    desktop: &mut Desktop<'_>,
    action: &Action,
    stop: &CancellationToken,
) -> Result<(), String> {
    match action {
        _ if stop.is_cancelled() => Ok(()),
        Action::Capture => Ok(()),
        Action::Type(text) => {
            let key = |character| match character {
                '\n' => Key::Enter,
                '\t' => Key::Tab,
                other => Key::Character(other),
            };
            desktop.type_keys(&text.chars().map(key).collect::<Vec<_>>(), stop)
        }
        Action::Key(Chord { held, key }) => holding(desktop, held, |desktop| desktop.tap(*key)),
        Action::Mouse { gesture, held } => {
            holding(desktop, held, |desktop| point(desktop, gesture))
        }
        Action::Wait(time) => {
            let began = Instant::now();
            while began.elapsed() < *time && !stop.is_cancelled() {
                sleep(STEP_PAUSE);
            }
            Ok(())
        }
    }
}

/// A PNG, and its size.
pub fn capture(desktop: &mut Desktop<'_>, after: &Action) -> Result<(Vec<u8>, (u32, u32)), String> {
    if *after != Action::Capture {
        sleep(REDRAW_WAIT);
    }
    let (width, height) = capture_size(desktop.size());
    let mut png = Vec::new();
    let picture = desktop.picture()?.resize_exact(width, height, FilterType::Triangle);
    picture.write_to(Cursor::new(&mut png), ImageFormat::Png).map_err(|it| it.to_string())?;
    Ok((png, (width, height)))
}

fn capture_size((width, height): (u32, u32)) -> (u32, u32) {
    let by_side = f64::from(MAX_SIDE) / f64::from(width.max(height));
    let by_area = (MAX_PIXELS / f64::from(width) / f64::from(height)).sqrt();
    let scaled = |side| (f64::from(side) * by_side.min(by_area).min(1.0)).round().max(1.0) as u32;
    (scaled(width), scaled(height))
}

fn on_screen(desktop: &Desktop<'_>, point: &Point) -> Result<(i32, i32), String> {
    let real = desktop.size();
    let (width, height) = capture_size(real);
    let scaled = |at: f64, shown: u32, real: u32| {
        let middle = (at.floor() + 0.5) * f64::from(real) / f64::from(shown);
        (0.0..f64::from(shown)).contains(&at).then_some(middle as i32)
    };
    let outside =
        || format!("Not run: {point} is outside the capture, which is {width} by {height}.");
    scaled(point.0, width, real.0).zip(scaled(point.1, height, real.1)).ok_or_else(outside)
}

/// Holds keys down during `work`, and releases them even if it fails.
fn holding(
    desktop: &mut Desktop<'_>,
    held: &[Key],
    work: impl FnOnce(&mut Desktop<'_>) -> Result<(), String>,
) -> Result<(), String> {
    let pressed = held.iter().try_for_each(|key| desktop.hold(*key, true));
    let result = pressed.and_then(|()| work(desktop));
    held.iter().rev().map(|key| desktop.hold(*key, false)).fold(result, Result::and)
}

fn point(desktop: &mut Desktop<'_>, gesture: &Gesture) -> Result<(), String> {
    match gesture {
        Gesture::Click { at, button, times } => {
            desktop.move_to(on_screen(desktop, at)?)?;
            for is_down in [true, false].repeat((*times).into()) {
                sleep(STEP_PAUSE);
                desktop.button(*button, is_down)?;
            }
            Ok(())
        }
        Gesture::Drag { from, to, button } => {
            let from = on_screen(desktop, from)?;
            let to = on_screen(desktop, to)?;
            desktop.move_to(from)?;
            desktop.button(*button, true)?;
            let moved = (1..=DRAG_STEPS).try_for_each(|step| {
                sleep(STEP_PAUSE);
                let between = |from, to| from + (to - from) * step / DRAG_STEPS;
                desktop.move_to((between(from.0, to.0), between(from.1, to.1)))
            });
            sleep(STEP_PAUSE);
            moved.and(desktop.button(*button, false))
        }
        Gesture::Scroll { at, direction, notches } => {
            if let Some(at) = at {
                desktop.move_to(on_screen(desktop, at)?)?;
            }
            (0..*notches).try_for_each(|_| desktop.scroll(*direction))
        }
    }
}
