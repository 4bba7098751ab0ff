//! Decodes raster pictures, and scales them for models and thumbnails.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use hermes_protocol::EncodedImage;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::panic_guard;

const MAX_PIXELS: u64 = 100_000_000;
/// Every provider accepts this size, even in a request with many pictures.
pub const MODEL_SIDE: u32 = 1568;
const JPEG_QUALITIES: [u8; 2] = [85, 65];
const THUMBNAIL_SIDE: u32 = 160;
const THUMBNAIL_BYTES: usize = 16 << 10;

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("it has more than the limit of {} million pixels", MAX_PIXELS / 1_000_000)]
    TooManyPixels,
    #[error("it needs more than the limit of 512 MiB to decode")]
    TooMuchMemory,
    #[error("the picture is damaged")]
    Damaged,
    #[error("it does not fit in {0} bytes")]
    TargetTooSmall(usize),
}

impl From<ImageError> for PictureError {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Limits(_)) { Self::TooMuchMemory } else { Self::Damaged }
    }
}

/// The format that the first bytes name, if it is one that is decoded here.
pub fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, WebP};
    // Text can begin with "BM" or "GIF89a", but it has no zero byte.
    let is_binary = bytes.iter().take(1024).any(|&byte| byte == 0);
    image::guess_format(bytes).ok().filter(|format| match format {
        Png | Jpeg | WebP => true,
        Bmp | Gif => is_binary,
        _ => false,
    })
}

/// The MIME type of a picture that decodes, or why it does not.
pub fn picture_type(bytes: &[u8]) -> Result<&'static str, String> {
    format_of(bytes).ok_or("it is not PNG, JPEG, GIF, WebP or BMP")?;
    let picture = panic_guard::run(|| Picture::decode(bytes)).unwrap_or(Err(PictureError::Damaged));
    picture.map(|picture| picture.format.to_mime_type()).map_err(|error| error.to_string())
}

/// A picture that decodes; of an animation, the first frame.
pub struct Picture {
    image: DynamicImage,
    orientation: Orientation,
    pub format: ImageFormat,
}

impl Picture {
    pub fn decode(bytes: &[u8]) -> Result<Self, PictureError> {
        let format = format_of(bytes).ok_or(PictureError::Damaged)?;
        let mut header = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let (width, height) = header.dimensions();
        match u64::from(width) * u64::from(height) {
            0 => return Err(PictureError::Damaged),
            pixels if pixels > MAX_PIXELS => return Err(PictureError::TooManyPixels),
            _ => {}
        }
        let orientation = header.orientation().unwrap_or(Orientation::NoTransforms);
        Ok(Self { image: image::load_from_memory_with_format(bytes, format)?, orientation, format })
    }

    /// Width and height as it is shown, after its EXIF turn.
    pub fn size(&self) -> (u32, u32) {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let width = self.image.width();
        let height = self.image.height();
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => (height, width),
            _ => (width, height),
        }
    }

    pub fn thumbnail(self) -> Result<String, PictureError> {
        let EncodedImage { mime_type, base64 } =
            pixels(&self.encode(THUMBNAIL_SIDE, THUMBNAIL_BYTES)?);
        Ok(format!("data:{mime_type};base64,{base64}"))
    }

    /// The picture is always encoded again. A provider may refuse a flaw that our decoder accepted,
    /// and the original's metadata may say where it was taken.
    pub fn encode(self, max_side: u32, target_bytes: usize) -> Result<Vec<u8>, PictureError> {
        let mut upright = shrunk(opaque(self.image), max_side);
        upright.apply_orientation(self.orientation);
        let upright = DynamicImage::from(upright.into_rgb8());

        // PNG keeps the text of a screenshot sharp; a photograph gains nothing from it.
        if self.format != ImageFormat::Jpeg {
            let mut png = Vec::new();
            upright.write_to(Cursor::new(&mut png), ImageFormat::Png)?;
            if png.len() <= target_bytes {
                return Ok(png);
            }
        }
        let mut side = upright.width().max(upright.height());
        while side > 0 {
            let image = shrunk(upright.clone(), side);
            for quality in JPEG_QUALITIES {
                let mut jpeg = Vec::new();
                image.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, quality))?;
                if jpeg.len() <= target_bytes {
                    return Ok(jpeg);
                }
            }
            side = side * 3 / 4;
        }
        Err(PictureError::TargetTooSmall(target_bytes))
    }
}

/// Puts the result of [`Picture::encode`] in the form that a request carries.
pub fn pixels(encoded: &[u8]) -> EncodedImage {
    let is_png = format_of(encoded) == Some(ImageFormat::Png);
    let mime_type = if is_png { "image/png" } else { "image/jpeg" };
    EncodedImage { mime_type, base64: BASE64_STANDARD.encode(encoded) }
}

fn shrunk(image: DynamicImage, side: u32) -> DynamicImage {
    match image.width().max(image.height()) {
        longest if longest <= side => image,
        // Averaging whole pixels is even enough here, and needs no large buffer.
        longest if longest >= side * 3 => image.thumbnail(side, side),
        _ => image.resize(side, side, FilterType::CatmullRom),
    }
}

/// Lays a picture over white, or over dark grey if it is light itself. Providers drop the alpha
/// channel, which turns black text on nothing into a black square.
fn opaque(image: DynamicImage) -> DynamicImage {
    if !image.color().has_alpha() {
        return image;
    }
    let mut rgba = image.into_rgba8();
    let (pixels, _) = rgba.as_chunks_mut::<4>();
    let mut light = 0_u64;
    let mut dark = 0_u64;
    // A prime step, so that the sample does not follow columns.
    let step = if pixels.len() > 1 << 20 { 31 } else { 1 };
    for &[red, green, blue, alpha] in pixels.iter().step_by(step) {
        let luma = (3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue)) / 10;
        *(if luma > 200 { &mut light } else { &mut dark }) += u64::from(alpha);
    }
    // A white panel with dark text on it is mostly light too, and reads well on either.
    let background: u32 = if light > dark { 48 } else { 255 };
    for pixel in pixels {
        if pixel[3] < u8::MAX {
            let alpha = u32::from(pixel[3]);
            let over =
                |ink: u8| ((u32::from(ink) * alpha + background * (255 - alpha)) / 255) as u8;
            *pixel = [over(pixel[0]), over(pixel[1]), over(pixel[2]), u8::MAX];
        }
    }
    rgba.into()
}
