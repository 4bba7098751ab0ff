use std::io::{Cursor, Read as _, Write};

use hermes_media::{Read, Reading};
use hermes_protocol::Problem;
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::samples::{docx, fixture, pdf, read, text, unread, zipped};

#[test]
fn a_pdf_reads_page_by_page() {
    let report = "[Page 1]\nQuarterly report\nRevenue grew by 12 percent in the third quarter.\n\
        Region Revenue\nNorth\t1,250\nSouth\t980\n\n\
        [Page 2]\nOutlook\nThe café in Zürich opens in March.\n";
    assert_eq!(read(&fixture("report.pdf")), text(report));
    assert_eq!(read(&fixture("cjk.pdf")), text("[Page 1]\n季度报告：收入增长\n売上はのびました\n"));
}

#[test]
fn pdf_words_are_found_by_position_and_in_invisible_text() {
    let content =
        b"BT /F 10 Tf 50 700 Td [(ker)20(ned)-300(words)] TJ 0 -12 Td 3 Tr (recognized) Tj ET";
    let file = pdf(&[(String::new(), content.into())]);
    assert_eq!(read(&file), text("[Page 1]\nkerned words\nrecognized\n"));
}

#[test]
fn scanned_pages_are_counted_and_blank_ones_are_not() {
    let warnings = vec![Problem::AttachmentScanned { name: "f".into(), pages: 1 }];
    let pages = "[Page 1]\nCover letter\n\n[Page 2]\n[No readable text]\n\n[Page 3]\n";
    let partly = Read { reading: Reading::Text(pages.into()), warnings: warnings.clone() };
    assert_eq!(read(&fixture("part-scanned.pdf")), partly);
    assert_eq!(read(&fixture("scanned.pdf")), Read { reading: Reading::Unread, warnings });
}

#[test]
fn an_encrypted_pdf_is_read_only_if_it_opens_without_a_password() {
    let locked = unread("it is protected by a password; attach a copy without one");
    assert_eq!(read(&fixture("password.pdf")), locked);
    assert_eq!(read(&fixture("restricted.pdf")), text("[Page 1]\nNot for copying\n"));
}

#[test]
fn a_word_file_reads_as_markdown_with_its_changes_accepted() {
    let plan = "# Project plan\n\n\
        The office opens in June.[^1] See [the plan](https://example.com/plan).\n\n\
        1. Design\n\n  a) Sketch\n\n2. Build\n\n- 预算已批准\n\n\
        | Item | Cost |\n| --- | --- |\n| A \\| B<br>C | 10 |\n| Total 10 |  |\n\n\
        [^1]: If costs & risks allow.";
    assert_eq!(read(&fixture("plan.docx")), text(plan));
}

#[test]
fn moved_text_text_boxes_and_fields_appear_once() {
    let run = |text| format!("<w:r><w:t>{text}</w:t></w:r>");
    let boxed = format!("<w:p>{}</w:p>", run("box"));
    let moved = run("moved");
    let body = format!(
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:moveFrom>{moved}</w:moveFrom>{}\
         <w:r><w:instrText>PAGE</w:instrText><w:tab/></w:r><w:moveTo>{moved}</w:moveTo>\
         <mc:Choice>{boxed}</mc:Choice><mc:Fallback>{boxed}</mc:Fallback></w:p>",
        run("a&#x20;&lt;b")
    );
    assert_eq!(read(&docx(&body)), text("a <b\tmoved\nbox"));
}

#[test]
fn every_kind_of_workbook_reads_as_csv_with_its_formulas_worked_out() {
    for name in ["sales.xlsx", "sales.xls", "sales.ods"] {
        let sheets = "[Sheet: Sales]\nDate,Region,Product,Units,Price,Total\n\
             2025-01-15,North,\"Widget, large\",3,1.1,3.3\n\
             2025-02-03,South,\"Café \"\"Crème\"\"\",12,19.99,239.88\n\
             2025-03-28,東京,Gadget,7,0.1,0.7\n\n\
             [Sheet: Notes]\nChecked,2025-04-01 09:30:00\nFinal,TRUE\n";
        assert_eq!(read(&fixture(name)), text(sheets), "{name}");
    }
}

#[test]
fn values_read_as_meant_up_to_the_last_cell_of_a_sheet() {
    let sheets = "[Sheet: Values]\nnoise,0.3,\nlarge,1234567890123456,\ntiny,1.5e-12,\ncode,0042,\n\
        time,14:05:00,\nduration,30:15:00,\nerror,#DIV/0!,\nlines,\"one\ntwo\",\n\
        formula,=SUM(B1:B2) [not calculated],\n\n,,corner\n\n[Sheet: Old (hidden)]\nkept\n";
    assert_eq!(read(&fixture("values.xlsx")), text(sheets));
}

#[test]
fn an_xls_sheet_reads_as_it_is_shown() {
    let sheets = "[Sheet: First]\nx\n\n[Sheet: Shown]\n[Hidden columns: field 3]\n\
        02134,€100,15.51%\n[hidden row] withdrawn,\"1,234\",\n";
    assert_eq!(read(&fixture("shown.xls")), text(sheets));
}

#[test]
fn an_xlsb_sheet_reads_as_it_is_shown() {
    let sheets = "[Sheet: First]\nx\n\n[Sheet: Shown]\n[Hidden columns: field 3]\n\
        02134,€100,15.51%,2025-01-15\n[hidden row] withdrawn,\"1,234\",,\n";
    assert_eq!(read(&fixture("shown.xlsb")), text(sheets));
}

#[test]
fn an_xlsb_file_with_damaged_records_gives_text_or_a_warning() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut clean = zip::ZipArchive::new(Cursor::new(fixture("shown.xlsb"))).unwrap();
    for round in 0..300 {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..clean.len() {
            let mut part = clean.by_index(index).unwrap();
            let name = part.name().unwrap().into_owned();
            let mut bytes = Vec::new();
            part.read_to_end(&mut bytes).unwrap();
            if name.ends_with(".bin") && random.bool() {
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
            }
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            zip.start_file(name, stored).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        let Read { reading, warnings } = read(&zip.finish().unwrap().into_inner());
        assert!(matches!(reading, Reading::Text(_)) || !warnings.is_empty(), "{round}");
    }
}

#[test]
fn an_ods_sheet_reads_as_it_is_shown() {
    let content = r#"<office:document-content><office:body><office:spreadsheet>
        <table:table table:name="Orders">
        <table:table-column table:number-columns-repeated="2"/>
        <table:table-column table:visibility="collapse"/>
        <table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
        <table:table-row><table:table-cell/><table:table-cell office:value-type="float" office:value="2134"><text:p>02134</text:p></table:table-cell><table:table-cell office:value-type="currency" office:value="100"><office:annotation><text:p>Ask</text:p></office:annotation><text:p>€100</text:p></table:table-cell></table:table-row>
        <table:table-row table:visibility="filter"><table:table-cell/><table:table-cell office:value-type="percentage" office:value="0.15"><text:p>15%</text:p></table:table-cell><table:table-cell table:formula="of:=[.C3]*2"/></table:table-row>
        </table:table></office:spreadsheet></office:body></office:document-content>"#;
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    let parts = [("mimetype", kind), ("META-INF/manifest.xml", "<m/>"), ("content.xml", content)];
    let sheet = "[Sheet: Orders]\n[Hidden columns: field 2]\n02134,€100\n\
        [hidden row] 15%,=[.C3]*2 [not calculated]\n";
    assert_eq!(read(&zipped(&parts)), text(sheet));
}

#[test]
fn a_download_that_broke_off_is_called_damaged() {
    for name in ["sales.xlsx", "plan.docx", "sales.ods", "report.pdf"] {
        assert_eq!(read(&fixture(name)[..200]), unread("it is damaged or incomplete"), "{name}");
    }
}

#[test]
fn a_damaged_file_gives_text_or_a_warning() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in ["report.pdf", "cjk.pdf", "plan.docx", "sales.xlsx", "sales.xls", "sales.ods"] {
        let clean = fixture(name);
        for round in 0..60 {
            let mut bytes = clean.clone();
            for _ in 0..random.usize(1..20) {
                bytes[random.usize(..clean.len())] = random.u8(..);
            }
            let Read { reading, warnings } = read(&bytes);
            assert!(matches!(reading, Reading::Text(_)) || !warnings.is_empty(), "{name} {round}");
        }
    }
}
