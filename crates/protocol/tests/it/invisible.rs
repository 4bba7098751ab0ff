use hermes_protocol::{without_invisible, without_invisible_in_result};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[test]
fn text_that_a_reader_sees_whole_is_left_alone() {
    for text in [
        "👨\u{200d}👩\u{200d}👧 👩🏽\u{200d}💻 🏳\u{fe0f}\u{200d}🌈 ❤\u{fe0f}\u{200d}🔥 🤷\u{200d}♀\u{fe0f} 1\u{fe0f}\u{20e3}",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "می\u{200c}خواهم PDF\u{200c}ها",
        "क्\u{200d}ष क्\u{200c}ष ශ්\u{200d}රී അവന്\u{200d} ",
        "葛\u{e0100}城",
        "a\tb\r\nc\u{a0}d\u{3000}e\0f",
    ] {
        assert_eq!(without_invisible(text), text);
    }
}

#[test]
fn what_could_carry_a_message_goes() {
    for (text, left) in [
        ("pay\u{200b}\u{200c}\u{200d}\u{2060}\u{feff}\u{ad}pal", "paypal"),
        ("\u{202e}txt.exe\u{202c}\u{2066}\u{1b}", "txt.exe"),
        ("🏴\u{e0072}\u{e006d}\u{e007f}", "🏴"),
        ("😀\u{fe0f}\u{fe0f}\u{fe03}\u{e0155}", "😀\u{fe0f}"),
        ("ب\u{200c}\u{200d}\u{200c}\u{200c}ب", "ب\u{200c}ب"),
        ("1\u{fe0f}2", "12"),
    ] {
        assert_eq!(without_invisible(text), left);
    }
}

#[test]
fn a_result_keeps_the_marks_that_ordinary_text_needs() {
    for text in [
        "\u{feff}name;city\r\nDonau\u{ad}dampf\u{ad}schiff;Wien\r\n",
        "a.csv:\n\u{feff}id\n{\"text\":\"\u{feff}id\"}",
        "שלום\u{200f} (C++\u{200e}) \u{2067}مرحبا\u{2069}\u{61c}, \u{202a}+1 555 0100\u{202c}",
        "\u{200e}1/\u{200e}2/\u{200e}2027 \u{200f}\u{200e}10:00",
        "ภาษา\u{200b}ไทย\u{200b}ง่าย 👩\u{200d}💻 می\u{200c}خواهم",
    ] {
        assert_eq!(without_invisible_in_result(text), text);
    }
}

#[test]
fn a_result_carries_no_message_in_marks() {
    let bits = |zero, one| (0..64).map(move |at| if at % 3 == 0 { one } else { zero });
    let between: String = bits("\u{200e}\u{200f}- ", "\u{2066}\u{200e}- ").collect();
    for (text, left) in [
        ("a\u{e006f}\u{e0062}\u{200b}\u{202e}b".to_owned(), "ab".to_owned()),
        ("o\u{200e}b\u{200b}e\u{feff}y \u{ad}1".to_owned(), "obey 1".to_owned()),
        (format!("hi {}.", bits("\u{200e}", "\u{200f}").collect::<String>()), "hi .".to_owned()),
        (format!("ไ{}ท", bits("\u{2060}", "\u{200b}").collect::<String>()), "ไ\u{200b}ท".into()),
        (between, "- ".repeat(64)),
    ] {
        assert_eq!(without_invisible_in_result(&text), left);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn letters_stay_and_no_run_of_marks_does(
        text in "[a1ب葛😀🏴\u{200b}-\u{200d}\u{fe0e}\u{fe0f}\u{e0041}\u{e0100}]{0,40}",
    ) {
        let is_letter = |it: &char| "a1ب葛😀🏴".contains(*it);
        let kept = without_invisible(&text);
        prop_assert!(kept.chars().filter(is_letter).eq(text.chars().filter(is_letter)));
        for run in kept.split(|it| is_letter(&it)) {
            prop_assert!(run.chars().count() <= 1 || run == "\u{fe0f}\u{200d}", "{run:?}");
        }
    }
}
