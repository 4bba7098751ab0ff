use hermes_protocol::Secret;

use super::*;

fn redactor(secrets: &[&str]) -> Redactor {
    let redactor = Redactor::default();
    redactor.learn(secrets.iter().copied().map(Secret::new));
    redactor
}

#[test]
fn a_secret_is_masked_when_escaped_or_percent_encoded() {
    let redactor = redactor(&["pä\"ss/w rd+1"]);
    for spelling in [
        "pä\"ss/w rd+1",
        r#"pä\"ss/w rd+1"#,
        r#"pä\\\"ss/w rd+1"#,
        r#"p\u00e4\"ss/w rd+1"#,
        r#"pä\"ss\/w rd+1"#,
        "p%C3%A4%22ss%2Fw%20rd%2B1",
        "p%c3%a4%22ss%2fw%20rd%2b1",
        "p%C3%A4%22ss%2Fw+rd%2B1",
    ] {
        assert_eq!(redactor.redact(&format!("<{spelling}>")), format!("<{MASK}>"));
    }
}

#[test]
fn overlapping_secrets_leave_no_end_showing() {
    let redactor = redactor(&["first-shared", "shared-second", "first-shared-and-more"]);
    let text = "a first-shared-second b first-shared-and-more c";
    assert_eq!(redactor.redact(text), format!("a {MASK} b {MASK} c"));
}

#[test]
fn clones_share_what_they_learn_and_forget_nothing() {
    let redactor = redactor(&["old-key-1", "ollama", "lm-studio", ""]);
    redactor.clone().learn([Secret::new("new-key-2")]);
    assert_eq!(
        redactor.redact("old-key-1 new-key-2 ollama lm-studio"),
        format!("{MASK} {MASK} ollama lm-studio")
    );
}

/// The searcher is replaced by a faster one after much text.
#[test]
fn secrets_are_found_alike_before_and_after_much_text() {
    let redactor = redactor(&["a-long-\"secret\"-1", "secret\"-1-and-more"]);
    let text = r#"<a-long-\"secret\"-1-and-more>"#;
    for _ in 0..2 {
        assert_eq!(redactor.redact(text), format!("<{MASK}>"));
        assert!(redactor.is_spelled_in(text));
        assert!(!redactor.is_spelled_in(&"a-long-story ".repeat(100_000)));
    }
}
