//! Collects a page's glyphs in the order they are drawn, and finds spaces and lines by position.

use std::panic::{self, AssertUnwindSafe};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};

use super::{MAX_READ_BYTES, Refusal};

/// The limit is for a whole file. Forms can draw each other, so a small file can ask for endless
/// work.
pub const MAX_STEPS: u64 = 5_000_000;
const UNITS_PER_EM: f64 = 1000.0;
// Distances between glyphs, in ems.
const SAME_PLACE: f64 = 0.08;
const WORD_GAP: f64 = 0.14;
const COLUMN_GAP: f64 = 1.5;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 2.2;

pub enum PageText {
    Text(String),
    /// A picture, outlines, or a font that does not say which characters it draws.
    Scanned,
    Blank,
}

impl PageText {
    pub fn of<'a>(
        page: &Page<'a>,
        cache: &InterpreterCache<'a>,
        steps_left: &mut u64,
    ) -> Result<Self, Refusal> {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let settings = InterpreterSettings::default();
        let mut context = Context::new(Affine::IDENTITY, area, cache, page.xref(), settings);
        let mut collector = Collector { steps_left: *steps_left, ..Collector::default() };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            interpret_page(page, &mut context, &mut collector);
        }));
        *steps_left = collector.steps_left;
        let text = collector.text.trim();
        match outcome {
            Err(_) if *steps_left == 0 => Err(Refusal::TooManySteps),
            // One damaged page leaves the others readable.
            Err(_) => Ok(Self::Scanned),
            Ok(()) if collector.unknown_glyphs > collector.known_glyphs => Ok(Self::Scanned),
            Ok(()) if !text.is_empty() => Ok(Self::Text(text.to_owned())),
            // A blank page often has a background or a rule.
            Ok(()) if collector.pictures > 0 || collector.paths > 20 => Ok(Self::Scanned),
            Ok(()) => Ok(Self::Blank),
        }
    }
}

struct Placed {
    text: String,
    start: Point,
    end: Point,
    /// One em in the direction of writing.
    em: Vec2,
}

#[derive(Default)]
struct Collector {
    text: String,
    last: Option<Placed>,
    known_glyphs: u64,
    unknown_glyphs: u64,
    pictures: u64,
    paths: u64,
    steps_left: u64,
}

impl Collector {
    fn step(&mut self) {
        match self.steps_left.checked_sub(1) {
            Some(left) => self.steps_left = left,
            // Unwinding is the only way out of the interpreter.
            None => panic::resume_unwind(Box::new(())),
        }
    }

    fn add(&mut self, glyph: Placed) {
        if let Some(last) = &self.last {
            let size = last.em.hypot().max(glyph.em.hypot());
            // Text is drawn twice to outline it or to make it bold.
            if glyph.text == last.text && glyph.start.distance(last.start) < SAME_PLACE * size {
                return;
            }
            let direction = last.em.normalize();
            let jump = (glyph.start - last.end) / size;
            let along = direction.dot(jump);
            let across = direction.cross(jump).abs();
            let separator = match () {
                () if across > PARAGRAPH_GAP => "\n\n",
                () if across > LINE_GAP => "\n",
                () if along.abs() > COLUMN_GAP => "\t",
                () if along > WORD_GAP => " ",
                () => "",
            };
            if !separator.is_empty() {
                self.text.truncate(self.text.trim_end_matches(' ').len());
                self.text.push_str(separator);
            }
        }
        if glyph.text != " " || !self.text.ends_with(char::is_whitespace) {
            self.text.push_str(&glyph.text);
        }
        self.last = Some(glyph);
    }
}

impl Device<'_> for Collector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.step();
            if self.text.len() > 2 * MAX_READ_BYTES {
                return;
            }
            let text = characters_of(glyph);
            *(if text.is_some() { &mut self.known_glyphs } else { &mut self.unknown_glyphs }) += 1;
            let width = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            let (em, advance) = match run.writing_mode() {
                WritingMode::Horizontal => (
                    Point::new(UNITS_PER_EM, 0.0),
                    Point::new(width.map_or(UNITS_PER_EM / 2.0, f64::from), 0.0),
                ),
                WritingMode::Vertical => {
                    (Point::new(0.0, -UNITS_PER_EM), Point::new(0.0, -UNITS_PER_EM))
                }
            };
            let place = props.transform * glyph.transform();
            let start = place * Point::ZERO;
            let text = text.unwrap_or_else(|| char::REPLACEMENT_CHARACTER.into());
            self.add(Placed { text, start, end: place * advance, em: place * em - start });
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.step();
        self.pictures += 1;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.step();
        self.paths += 1;
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.step();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {
        self.step();
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}

fn characters_of(glyph: &Glyph<'_>) -> Option<String> {
    let text = match glyph.as_unicode()? {
        BfString::Char('ﬀ') => "ff".into(),
        BfString::Char('ﬁ') => "fi".into(),
        BfString::Char('ﬂ') => "fl".into(),
        BfString::Char('ﬃ') => "ffi".into(),
        BfString::Char('ﬄ') => "ffl".into(),
        BfString::Char(space) if space.is_whitespace() => " ".into(),
        BfString::Char(character) => character.to_string(),
        BfString::String(text) => text,
    };
    Some(text).filter(|text| !text.contains(char::is_control))
}
