use hermes_platform::text::{Encoding, WINDOWS_1252};

use crate::samples::{read, text, unread};

#[test]
fn unicode_reads_the_same_however_it_is_saved() {
    let clean = "name,city\nZoë,東京 🙂\n";
    for saved in [clean.to_owned(), clean.replace('\n', "\r\n"), clean.replace('\n', "\r")] {
        let marked = format!("\u{FEFF}{saved}");
        let forms: [Vec<u8>; 5] = [
            saved.clone().into(),
            marked.clone().into(),
            format!("{saved}\u{1A}").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for form in forms {
            assert_eq!(read(&form), text(clean), "{form:?}");
        }
    }
}

#[test]
fn utf16_without_a_mark_is_not_taken_for_binary() {
    let sample = "Привет, мир\nПока\n";
    assert_eq!(
        read(&Vec::from_iter(sample.encode_utf16().flat_map(u16::to_le_bytes))),
        text(sample)
    );
}

#[test]
fn older_encodings_are_recognized() {
    let cases = [
        ("gbk", "名称,数量\n苹果,3\n本季度的收入比去年同期增长了百分之十二。"),
        (
            "shift_jis",
            "今期の売上は前年より十二パーセント増え、主に関東の新しいお客様によるものです。",
        ),
        ("windows-1252", "It’s the “Größe” of a café"),
        ("windows-1251", "Привет, мир"),
    ];
    for (label, sample) in cases {
        let encoding = Encoding::for_label(label.as_bytes()).unwrap();
        assert_eq!(read(&encoding.encode(sample).0), text(sample), "{label}");
    }
    let late = format!("{}Müller", "\0".repeat(500_000));
    assert_eq!(read(&WINDOWS_1252.encode(&late).0), text("Müller"));
}

#[test]
fn text_that_begins_like_another_format_is_text() {
    for sample in
        ["BMI,age\n22,40\n", "GIF89a is a format", "A PDF starts with %PDF-1.7.", "PK,name"]
    {
        assert_eq!(read(sample.as_bytes()), text(sample));
    }
}

#[test]
fn binary_and_empty_files_are_unread() {
    let unknown =
        "it is not text, PDF, DOCX, a spreadsheet, or a PNG, JPEG, GIF, WebP or BMP picture";
    assert_eq!(read(&crate::samples::noise(30, 30)), unread(unknown));
    assert_eq!(read(&crate::samples::zipped(&[("a.txt", "a")])), unread(unknown));
    assert_eq!(read(b""), unread("it holds no text"));
}
