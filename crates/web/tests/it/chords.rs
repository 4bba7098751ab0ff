use hermes_web::Key::{Alt, Character, Control, Down, Enter, Function, Meta, PageUp, Shift};
use hermes_web::{Chord, Key};

#[test]
fn keys_are_read_as_models_write_them() {
    let cases: [(&str, &[Key], Key); 11] = [
        ("Enter", &[], Enter),
        ("ArrowDown", &[], Down),
        ("Page_Up", &[], PageUp),
        ("F12", &[], Function(12)),
        ("A", &[], Character('A')),
        ("+", &[], Character('+')),
        (" ", &[], Character(' ')),
        ("Control+A", &[Control], Character('a')),
        ("ctrl++", &[Control], Character('+')),
        ("cmd + shift + é", &[Meta, Shift], Character('é')),
        ("alt+shift", &[Alt], Shift),
    ];
    for (text, held, key) in cases {
        assert_eq!(Chord::parse(text), Ok(Chord { held: held.to_vec(), key }), "{text}");
    }
    for text in ["", "ctrl+", "a+b", "F13", "hello", "\u{1b}", "+a"] {
        assert!(Chord::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_chord_is_shown_as_the_keys_that_it_presses() {
    let pieces = ["ctrl", "Shift", "+", "+", "a", "Z", "字", " ", "f", "1", "Tab", "space"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut read = 0;
    for _ in 0..5000 {
        let text: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..12)]).collect();
        let Ok(chord) = Chord::parse(&text) else { continue };
        let shown: Vec<_> = chord.held.iter().chain([&chord.key]).map(Key::to_string).collect();
        assert_eq!(Chord::parse(&shown.join("+")), Ok(chord), "{text}");
        read += 1;
    }
    assert!(read > 500, "{read}");
}
