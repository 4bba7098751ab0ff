//! The command has no library, so the modules that lay out Markdown are included here.

#[path = "../../src/text/context.rs"]
mod context;
#[path = "../../src/text/growing.rs"]
mod growing;
#[path = "../../src/text/markdown.rs"]
mod markdown;
#[path = "../../src/text/table.rs"]
mod table;
#[allow(dead_code)]
#[path = "../../src/text/wrap.rs"]
mod wrap;

use hermes_wording::text::*;

use self::growing::Growing;
use self::wrap::wrap;

type NthLine = fn(usize, &str) -> String;

/// Each kind of long block, as its first lines and its nth line.
fn blocks() -> Vec<(&'static str, NthLine)> {
    vec![
        ("```rust\n", |n, words| {
            format!("{}{words}\n{}", " ".repeat(n % 5), ["", "\n"][n % 7 / 6])
        }),
        ("| n | text | link |\n|--:|:-:|---|\n", |n, words| {
            format!("| {n} | {words} | [a](b{n}) |\n")
        }),
        ("1. Run this:\n\n   ```\n", |_, words| format!("   {words}\n")),
        ("> | a | b |\n> |---|---|\n", |n, words| format!("> | {words} | {n} |\n")),
        ("", |_, words| format!("- {words}\n")),
        ("", |n, words| format!("{}. {words}\n\n", n + 1)),
        ("", |n, words| format!("{}- {words}\n", ["", "  ", "  "][n % 3])),
        ("", |_, words| format!("> {words}\n>\n")),
        ("", |_, words| format!("{words}\n")),
    ]
}

fn words(random: &mut fastrand::Rng) -> String {
    let words = ["plain", "**bold**", "`code`", "部署", "a-rather-long-word"];
    (0..random.usize(1..7)).map(|_| words[random.usize(..5)]).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_growing_block_always_looks_as_if_it_were_laid_out_whole() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut blocks = blocks();
    // Its numbers are not those that are shown.
    blocks.push(("", |_, words| format!("1. {words}\n")));
    for (start, line) in blocks {
        let lines: String = (0..40).map(|n| line(n, &words(&mut random))).collect();
        let text = format!("{start}{lines}");
        let width = random.usize(30..100);
        let mut growing = Growing::new(width);
        let mut done = 0;
        while done < text.len() {
            let end = text.ceil_char_boundary(done + random.usize(1..40));
            growing.push(&text[done..end]);
            done = end;
            let before = growing.rows().to_vec();
            assert_eq!(growing.take_complete(), []);
            let first = growing.lay_out();
            assert_eq!(growing.rows(), markdown::render(&text[..end], width), "{}", &text[..end]);
            assert_eq!(growing.rows()[..first], before[..first]);
        }
        growing.push("\n```\n\n# The end\n");
        let complete = growing.take_complete();
        growing.lay_out();
        let whole = markdown::render(&format!("{text}\n```\n\n# The end\n"), width);
        let shown = |rows: &[Line]| rows.iter().map(Line::to_string).collect::<Vec<_>>();
        assert_eq!(shown(&[&complete, growing.rows()].concat()), shown(&whole), "{text}");
    }
}

#[test]
fn a_new_line_of_a_long_block_leaves_the_early_rows_alone() {
    let mut random = fastrand::Rng::with_seed(6);
    for (start, line) in blocks() {
        let mut growing = Growing::new(80);
        growing.push(start);
        let mut rows_laid_out = 0;
        for n in 0..400 {
            growing.push(&line(n, &words(&mut random)));
            let first = growing.lay_out();
            rows_laid_out += growing.rows().len() - first;
        }
        // Laying out all rows each time would make it 200 times.
        assert!(rows_laid_out < 15 * growing.rows().len(), "{start}{}", line(0, "words"));
    }
}

#[test]
fn one_long_line_is_laid_out_less_often_as_it_grows_and_is_never_far_behind() {
    let mut growing = Growing::new(80);
    let mut laid_out_at = vec![0];
    for bytes in (5..20_000).step_by(5) {
        growing.push("word ");
        if growing.is_due() {
            growing.lay_out();
            laid_out_at.push(bytes);
        }
        let behind = bytes - laid_out_at[laid_out_at.len() - 1];
        assert!(behind <= if bytes <= 1000 { 0 } else { bytes / 32 }, "{behind} of {bytes}");
    }
    assert!(laid_out_at.len() < 300, "{}", laid_out_at.len());
}

#[test]
fn a_block_that_begins_after_a_lone_carriage_return_leaves_the_one_before_it_whole() {
    let list = "1. one\n1. two\r\r";
    assert_eq!(markdown::complete_prefix(&format!("{list}after\n")), list.len());
}
