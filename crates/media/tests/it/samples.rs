//! Files for the tests: saved by real programs, or built here.

use std::io::{Cursor, Write};
use std::path::Path;

use hermes_media::{Cache, CachedFile, Read, Reading};
use hermes_protocol::{Blob, Media, Problem};
use image::{DynamicImage, ImageFormat, RgbImage};
use zip::write::SimpleFileOptions;

pub fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures");
    std::fs::read(folder.join(name)).unwrap()
}

pub fn read(bytes: &[u8]) -> Read {
    hermes_media::read_attachment("f", bytes)
}

pub fn text(text: &str) -> Read {
    Read { reading: Reading::Text(text.into()), warnings: vec![] }
}

pub fn unread(detail: &str) -> Read {
    let warning = Problem::AttachmentUnread { name: "f".into(), detail: detail.into() };
    Read { reading: Reading::Unread, warnings: vec![warning] }
}

pub fn blob(mime_type: &str, bytes: &[u8]) -> Blob {
    Blob { mime_type: mime_type.into(), bytes: bytes.into() }
}

pub fn keep(cache: &Cache, bytes: &[u8]) -> Media {
    match cache.keep("chat", &blob("image/png", bytes)).unwrap() {
        CachedFile::Media(media) => media,
        other => panic!("{other:?}"),
    }
}

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.into().write_to(Cursor::new(&mut bytes), format).unwrap();
    bytes
}

pub fn noise(width: u32, height: u32) -> RgbImage {
    let mut bytes = vec![0; (width * height * 3) as usize];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    RgbImage::from_raw(width, height, bytes).unwrap()
}

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn docx(body: &str) -> Vec<u8> {
    let root = r#"<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/></Relationships>"#;
    let document = format!("<w:document><w:body>{body}</w:body></w:document>");
    zipped(&[("_rels/.rels", root), ("word/document2.xml", &document)])
}

/// A one-page PDF. The streams are objects 4, 5 and so on; the first is the page's content.
pub fn pdf(streams: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
        2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
        3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources\
        <</XObject<</X 5 0 R>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>> endobj\n"
        .to_vec();
    for (index, (keys, data)) in streams.iter().enumerate() {
        write!(file, "{} 0 obj <<{keys}/Length {}>>\nstream\n", index + 4, data.len()).unwrap();
        file.extend(data);
        file.extend(b"\nendstream endobj\n");
    }
    file.extend(b"trailer <</Root 1 0 R>>\n%%EOF\n");
    file
}
