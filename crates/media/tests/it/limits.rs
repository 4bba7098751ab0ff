use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use hermes_media::{MAX_CHARACTERS, MAX_FILE_BYTES, Read, Reading};
use hermes_protocol::Problem;

use crate::samples::{docx, pdf, read, text, unread, zipped};

const UNPACKS: &str = "it unpacks to more than the limit of 256 MiB";

fn cut(text: &str) -> Read {
    let warning = Problem::AttachmentCut { name: "f".into(), characters: MAX_CHARACTERS as u64 };
    Read {
        reading: Reading::Text(text.chars().take(MAX_CHARACTERS).collect()),
        warnings: vec![warning],
    }
}

#[test]
fn text_is_cut_only_past_the_limit() {
    let full = "語".repeat(MAX_CHARACTERS);
    assert!(read(full.as_bytes()) == text(&full));
    assert!(read(format!("{full}a").as_bytes()) == cut(&full));
    assert!(read(format!("a{}", full.repeat(9)).as_bytes()) == cut(&format!("a{full}")));
}

#[test]
fn a_long_table_is_cut_and_keeps_its_start() {
    let words = "word".repeat(250);
    let row = format!("<w:tr><w:tc><w:p><w:r><w:t>{words}</w:t></w:r></w:p></w:tc></w:tr>");
    let line = format!("| {words} |\n");
    let expected = cut(&format!("{line}| --- |\n{}", line.repeat(200)));
    assert!(read(&docx(&format!("<w:tbl>{}</w:tbl>", row.repeat(2000)))) == expected);
}

#[test]
fn a_file_past_the_size_limit_is_unread() {
    let bytes = vec![0; MAX_FILE_BYTES as usize + 1];
    assert_eq!(read(&bytes), unread("it is larger than the limit of 50 MiB"));
}

#[test]
fn a_zip_bomb_is_refused_whether_or_not_it_states_its_size() {
    for (stated, detail) in [(1_u32 << 30, UNPACKS), (100, "it is damaged or incomplete")] {
        let mut bomb = docx(&"<w:p><w:r><w:t>a</w:t></w:r></w:p>".repeat(1000));
        let entry = bomb.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
        bomb[entry + 24..entry + 28].copy_from_slice(&stated.to_le_bytes());
        assert_eq!(read(&bomb), unread(detail));
    }
}

#[test]
fn a_pdf_bomb_is_refused() {
    // A flushed block of spaces can be repeated, which is quicker than packing them all.
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![b' '; 1 << 20]).unwrap();
    encoder.flush().unwrap();
    let bomb = encoder.get_ref().repeat(300);
    for keys in ["/Filter/FlateDecode", "/Type/ObjStm/N 1/First 4/Filter/FlateDecode"] {
        assert_eq!(read(&pdf(&[(keys.into(), bomb.clone())])), unread(UNPACKS), "{keys}");
    }
}

#[test]
fn ods_cells_that_repeat_past_the_limits_are_refused() {
    let ods = |rows: u32, columns: u32, value: &str| {
        let content = format!(
            r#"<table:table><table:table-row table:number-rows-repeated="{rows}">
            <table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">
            <text:p>{value}</text:p></table:table-cell></table:table-row></table:table>"#
        );
        let kind = "application/vnd.oasis.opendocument.spreadsheet";
        read(&zipped(&[("mimetype", kind), ("content.xml", &content)]))
    };
    let cells = unread("it spans more than the limit of 5 million cells; save it as XLSX");
    assert_eq!(ods(1_000_000, 90, "a"), cells);
    assert_eq!(ods(1000, 1000, &"a".repeat(1000)), unread(UNPACKS));
    let spaced = format!("a<text:span>{}</text:span>a", " ".repeat(1000));
    assert_eq!(ods(1000, 300, &spaced), unread(UNPACKS));
}

#[test]
fn endless_nesting_is_refused() {
    let body = format!("{}{}", "<w:p>".repeat(5000), "</w:p>".repeat(5000));
    assert_eq!(read(&docx(&body)), unread("it is damaged or incomplete"));
}
