use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use hermes_media::{Cache, CachedFile, Reading, model_gets_pixels};
use hermes_protocol::{ImageInputMode, MediaKind};
use image::codecs::jpeg::JpegEncoder;
use image::{ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use crate::samples::{blob, encoded, keep, noise, read, unread};

const TARGET: usize = 65_536;

/// Keeps a picture, and decodes what a model would be sent.
fn shown(bytes: &[u8]) -> (MediaKind, &'static str, RgbImage) {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    let media = keep(&cache, bytes);
    let pixels = cache.pixels(&media, TARGET).unwrap();
    let sent = BASE64_STANDARD.decode(pixels.base64).unwrap();
    assert!(sent.len() <= TARGET);
    let format = ImageFormat::from_mime_type(pixels.mime_type).unwrap();
    let image = image::load_from_memory_with_format(&sent, format).unwrap();
    (media.kind, pixels.mime_type, image.into_rgb8())
}

/// A black PNG of one bit a pixel, which is quick to make at any size.
fn black_png(width: u32, height: u32) -> Vec<u8> {
    let mut rows = ZlibEncoder::new(Vec::new(), Compression::fast());
    rows.write_all(&vec![0; ((width.div_ceil(8) + 1) * height) as usize]).unwrap();
    let header = [&b"IHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), &[1, 0, 0, 0, 0]];
    let mut png = b"\x89PNG\r\n\x1A\n".to_vec();
    for chunk in [header.concat(), [&b"IDAT"[..], &rows.finish().unwrap()].concat(), b"IEND".into()]
    {
        let mut crc = Crc::new();
        crc.update(&chunk);
        png.extend(
            [&(chunk.len() as u32 - 4).to_be_bytes()[..], &chunk, &crc.sum().to_be_bytes()]
                .concat(),
        );
    }
    png
}

#[test]
fn a_mislabelled_picture_gets_its_true_type() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    for (extension, served, sent) in [
        ("jpg", "image/jpeg", "image/jpeg"),
        ("gif", "image/gif", "image/png"),
        ("webp", "image/webp", "image/png"),
        ("bmp", "image/bmp", "image/png"),
    ] {
        let media =
            keep(&cache, &encoded(noise(8, 6), ImageFormat::from_extension(extension).unwrap()));
        assert_eq!(media.kind, MediaKind::Image { width: 8, height: 6 });
        assert!(media.path.ends_with(extension));
        assert_eq!(cache.open(&media.id).unwrap().1, served);
        assert_eq!(cache.pixels(&media, TARGET).unwrap().mime_type, sent);
    }
}

#[test]
fn a_corrupt_picture_or_a_pixel_bomb_is_kept_as_a_plain_file() {
    let home = tempfile::tempdir().unwrap();
    for (bytes, detail) in [
        (encoded(noise(40, 40), ImageFormat::Png)[..900].to_vec(), "the picture is damaged"),
        (black_png(10_001, 10_000), "it has more than the limit of 100 million pixels"),
    ] {
        let kept = Cache::new(home.path()).keep("chat", &blob("image/png", &bytes));
        let Ok(CachedFile::File(path)) = kept else { panic!("{kept:?}") };
        assert_eq!(std::fs::read(path).unwrap(), bytes);
        assert_eq!(read(&bytes), unread(detail));
    }
}

#[test]
fn a_jpeg_that_breaks_off_is_repaired() {
    let jpeg = encoded(noise(64, 64), ImageFormat::Jpeg);
    assert_eq!(shown(&jpeg[..jpeg.len() - 300]).2.dimensions(), (64, 64));
}

#[test]
fn a_9000_pixel_picture_is_scaled() {
    for (height, scaled) in [(900, 157), (1, 1)] {
        let (kind, _, image) = shown(&black_png(9000, height));
        assert_eq!(kind, MediaKind::Image { width: 9000, height });
        assert_eq!(image.dimensions(), (1568, scaled));
    }
}

#[test]
fn a_small_picture_loses_nothing_and_a_heavy_one_fits_the_target() {
    let (_, mime_type, image) = shown(&encoded(noise(30, 20), ImageFormat::Png));
    assert_eq!((mime_type, image), ("image/png", noise(30, 20)));
    let (_, mime_type, image) = shown(&encoded(noise(400, 400), ImageFormat::Png));
    assert_eq!(mime_type, "image/jpeg");
    assert!((200..400).contains(&image.width()) && image.width() == image.height());
}

#[test]
fn pixels_go_by_id_and_are_the_same_every_time() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    let mut media = keep(&cache, &encoded(noise(50, 50), ImageFormat::Jpeg));
    let first = cache.pixels(&media, TARGET).unwrap();
    std::fs::remove_dir_all(home.path().join("cache/media/chat/scaled")).unwrap();
    let path = std::mem::replace(&mut media.path, "elsewhere.png".into());
    assert_eq!(cache.pixels(&media, TARGET).unwrap(), first);
    // Only the saved result can answer once the original no longer decodes.
    std::fs::write(path, b"\xFF\xD8\xFF").unwrap();
    assert_eq!(Cache::new(home.path()).pixels(&media, TARGET).unwrap(), first);
}

#[test]
fn a_photograph_is_turned_upright() {
    let left_white = RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]));
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(quarter_turn.into()).unwrap();
    encoder.encode_image(&left_white).unwrap();

    let (kind, _, image) = shown(&jpeg);
    assert_eq!((kind, image.dimensions()), (MediaKind::Image { width: 16, height: 32 }, (16, 32)));
    assert!(image[(8, 4)][0] > 240 && image[(8, 28)][0] < 15);
}

#[test]
fn ink_on_a_transparent_ground_stays_visible() {
    for (ink, ground) in [(0, 255), (255, 48)] {
        let drawing = RgbaImage::from_fn(2, 1, |x, _| Rgba([ink, ink, ink, 255 * x as u8]));
        let (_, _, image) = shown(&encoded(drawing, ImageFormat::Png));
        assert_eq!(image.into_raw(), [ground, ground, ground, ink, ink, ink]);
    }
}

#[test]
fn an_attached_picture_has_a_small_thumbnail() {
    let Reading::Picture { thumbnail } = read(&black_png(800, 400)).reading else { panic!() };
    let png = BASE64_STANDARD.decode(thumbnail.strip_prefix("data:image/png;base64,").unwrap());
    assert_eq!(image::load_from_memory(&png.unwrap()).unwrap().into_rgb8(), RgbImage::new(160, 80));
}

#[test]
fn the_mode_then_a_vision_model_then_the_models_ability_decide_on_pixels() {
    use ImageInputMode::{Auto, Native, Text};
    for (mode, has_vision_model, sees, expected) in [
        (Native, true, Some(false), true),
        (Text, false, Some(true), false),
        (Auto, true, Some(true), false),
        (Auto, false, Some(true), true),
        (Auto, false, Some(false), false),
        (Auto, false, None, true),
    ] {
        assert_eq!(model_gets_pixels(mode, has_vision_model, sees), expected, "{mode:?} {sees:?}");
    }
}
