use hermes_protocol::{Problem, Secret};

use crate::scratch::{Scratch, server};

pub fn reader() -> Scratch {
    server("{command: run, env: {V: '${V}'}}")
}

pub fn value(scratch: &Scratch) -> String {
    scratch.launch("s")[1].strip_prefix("env V=").unwrap().to_owned()
}

#[test]
fn values_arrive_intact_and_survive_our_own_write() {
    for (written, meant) in [
        ("export V=plain", "plain"),
        ("  V = spaced out  # note", "spaced out"),
        ("V=a#b=c$d${e}", "a#b=c$d${e}"),
        ("V=#fff", "#fff"),
        ("V= # nothing", ""),
        ("V='a # b' # note", "a # b"),
        ("V='it's'", "it's"),
        (r#"V="say \"hi\" \\ there""#, r#"say "hi" \ there"#),
        (r"V=C:\new\tools", r"C:\new\tools"),
        (r#"V="C:\new\repo""#, r"C:\new\repo"),
        (r#"V="D:\data\""#, r"D:\data\"),
        (r#"V="\\nas\share""#, r"\\nas\share"),
        (r#"V="C:\\Users\\me""#, r"C:\Users\me"),
        (r#"V="one\ntwo""#, "one\ntwo"),
        ("V=\"one\r\ntwo\"\r", "one\ntwo"),
        ("V='a:\nb'", "a:\nb"),
        ("V=old\nV=new", "new"),
        ("\u{feff}V=密码", "密码"),
    ] {
        let scratch = reader().with_env(format!("{written}\nW=\"w\""));
        assert_eq!((value(&scratch), scratch.load().warnings), (meant.into(), vec![]), "{written}");
        scratch.editor.set("OTHER", "1").unwrap();
        assert!(scratch.env().starts_with(&format!("{written}\nW=\"w\"")), "{written}");
        scratch.editor.set("V", "changed").unwrap();
        assert_eq!(value(&scratch), "changed");
        scratch.editor.set_variable("V", &Secret::new(meant)).unwrap();
        assert_eq!(value(&scratch), meant);
    }
}

#[test]
fn a_write_changes_only_the_value() {
    let scratch = Scratch::empty().with_env("# keys\r\nexport A = 'old' # mine\r\nB=2");
    scratch.editor.set("A", "new").unwrap();
    scratch.editor.set("C", "a b").unwrap();
    assert_eq!(scratch.env(), "# keys\r\nexport A = new # mine\r\nB=2\r\nC='a b'\r\n");
}

#[test]
fn a_bad_line_is_a_warning_that_does_not_quote_it() {
    let scratch = reader()
        .with_env(b"hunter2\nA=\"hunter2\nB=hunter2\xe9\nC=\xe2\x80\x9chunter2\nV=\"fine\"\n");
    let lines = scratch.load().warnings.into_iter().map(|warning| match warning {
        Problem::FileSyntax { line, detail, .. } if !detail.contains("hunter2") => line,
        other => panic!("{other}"),
    });
    assert_eq!((lines.collect::<Vec<_>>(), value(&scratch)), (vec![1, 2, 3, 4], "fine".into()));
}

#[test]
fn an_unreadable_file_is_a_warning_and_stops_only_writes_to_it() {
    let scratch = reader();
    std::fs::create_dir(scratch.home.env_path()).unwrap();
    assert!(matches!(scratch.load().warnings[..], [Problem::FileUnreadable { .. }]));
    scratch.editor.set_server_enabled("s", false).unwrap();
    let before = scratch.yaml();
    assert!(matches!(
        scratch.editor.set("model.api_key", "abc123def456"),
        Err(Problem::FileUnreadable { .. })
    ));
    assert_eq!(scratch.yaml(), before);
}

#[test]
fn any_white_space_may_follow_a_value_that_is_or_becomes_quoted() {
    for space in ['\u{3000}', '\u{2028}', '\u{c}'] {
        let scratch = reader().with_env(format!("V=old{space}\n"));
        scratch.editor.set_variable("V", &Secret::new("a b")).unwrap();
        assert_eq!((scratch.env(), value(&scratch)), (format!("V='a b'{space}\n"), "a b".into()));
    }
}
