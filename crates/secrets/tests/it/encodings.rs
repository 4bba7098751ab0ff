use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use hermes_protocol::Secret;

use super::*;

pub fn wrapped(text: &str, width: usize, end: &str) -> String {
    text.as_bytes()
        .chunks(width)
        .map(|line| [str::from_utf8(line).unwrap(), end].concat())
        .collect()
}

fn hex(bytes: &[u8], each: impl Fn(&u8) -> String) -> String {
    bytes.iter().map(each).collect()
}

/// As `xxd` prints it, and `hexdump -C`.
pub fn dumps(bytes: &[u8]) -> [String; 2] {
    let (mut xxd, mut hexdump) = (String::new(), String::new());
    for (row, bytes) in bytes.chunks(16).enumerate() {
        let (at, text) = (row * 16, String::from_utf8_lossy(bytes).replace('\n', "."));
        let pairs = wrapped(&hex(bytes, |it| format!("{it:02x}")), 4, " ");
        xxd += &format!("{at:08x}: {pairs:<40} {text}\n");
        let halves = wrapped(&hex(bytes, |it| format!("{it:02x} ")), 24, " ");
        hexdump += &format!("{at:08x}  {halves:<50}|{text}|\n");
    }
    [xxd, hexdump]
}

/// Whether `masked` still has any eight digits in a row of `encoded`.
fn leaks(masked: &str, encoded: &str) -> bool {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '•', "");
    let (masked, encoded) = (digits(masked), digits(encoded));
    encoded.as_bytes().windows(8).any(|part| masked.contains(str::from_utf8(part).unwrap()))
}

#[test]
fn base64_is_masked_at_any_alignment_and_width() {
    let mut rng = Rng::with_seed(16);
    for _ in 0..150 {
        let secret = format!("{}?>~{}", drawn(&mut rng, 9), drawn(&mut rng, 12));
        let before = format!("#{}\nAPI_KEY=", "-".repeat(rng.usize(..90)));
        let env = format!("{before}{secret}\nPORT=3000\nHOST=localhost\n");
        let (own, project) = (Redactor::default(), mask_of(&env));
        own.learn([Secret::new(&secret)]);
        let engine = if rng.bool() { STANDARD } else { URL_SAFE_NO_PAD };
        let whole = engine.encode(&env);
        let of_secret = &whole[before.len() * 4 / 3..(before.len() + secret.len()) * 4 / 3];
        let text = wrapped(&whole, rng.usize(1..100), ["\n", "\r\n", "\\n", " "][rng.usize(..4)]);
        for mask in [&own as &dyn Redact, &project] {
            assert!(leaks(&text, of_secret) || text.contains('\\'));
            let masked = mask.redact(&text);
            assert!(!leaks(&masked.replace("\\n", ""), of_secret), "{masked}");
            assert!(
                masked
                    .replace("\\n", "")
                    .replace(char::is_whitespace, "")
                    .ends_with(&whole[whole.len() - 16..])
            );
            let with_numbers = mask.redact(&numbered(&text, |at| format!("{at}|")));
            assert_eq!(with_numbers, numbered(&masked, |at| format!("{at}|")));
            assert_eq!(shown(mask, &engine.encode(&secret)), "#");
        }
    }
}

#[test]
fn hex_is_masked_however_it_is_spaced() {
    let secret = random(1, 20);
    let mask = mask_of(&format!("API_KEY={secret}"));
    type Spelling = fn(&u8) -> String;
    let each: [(Spelling, &str); 6] = [
        (|it| format!("{it:02x}"), "#"),
        (|it| format!("{it:02X} "), "# "),
        (|it| format!("{it:02x}:"), "#:"),
        (|it| format!("0x{it:02x}, "), "0x#, "),
        (|it| format!("\\x{it:02x}"), "\\x#"),
        (|it| format!("%{it:02X}"), "%#"),
    ];
    for (each, masked) in each {
        assert_eq!(shown(&mask, &hex(secret.as_bytes(), each)), masked);
    }
    let plain = hex(secret.as_bytes(), each[0].0);
    assert_eq!(shown(&mask, &wrapped(&plain, 15, "\n")), "#\n#\n#\n");
    assert_eq!(shown(&mask, &wrapped(&secret, 8, "\n")), "#\n#\n#\n");
}

/// The rows that hold the secret are masked whole, and the others not at all.
fn check_rows(env: &str, secret: std::ops::Range<usize>, dump: &str) {
    for dump in [dump.to_owned(), numbered(dump, |at| format!("{at:>6}\t"))] {
        let masked = shown(&mask_of(env), &dump);
        for (row, (before, after)) in dump.lines().zip(masked.lines()).enumerate() {
            match row * 16 < secret.end && secret.start < row * 16 + 16 {
                true => assert!(after.ends_with('#') && after.len() < 20, "{masked}"),
                false => assert_eq!(before, after),
            }
        }
    }
}

#[test]
fn a_dump_is_masked_with_its_text_column() {
    for (shift, secret) in (0..32).flat_map(|at| [(at, random(at as u64, 21)), (at, "root".into())])
    {
        let before = format!("#{}\n", "abcdefg ".repeat(30).split_at(150 + shift).0);
        let env = format!("{before}DB_PASSWORD={secret}\n");
        let start = before.len() + if secret == "root" { 0 } else { 12 };
        dumps(env.as_bytes()).iter().for_each(|it| check_rows(&env, start..env.len() - 1, it));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_the_real_od_prints_is_masked() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for shift in [0, 1, 7] {
        let before = format!("HOST=db{}.internal.example\nAPI_KEY=", "x".repeat(shift));
        let env = format!("{before}{}\nPORT=3000\nLOG_LEVEL=debug\n", random(1, 27));
        std::fs::write(&file, &env).unwrap();
        for flags in ["-tx1", "-An -tx1", "-Ax -tx1z", "-x", "-tx4", "-o", "-b", "-c", "-An -c"] {
            let mut od = std::process::Command::new("od");
            let dump = od.args(flags.split(' ')).arg(file.path()).output().unwrap().stdout;
            assert!(!dump.is_empty());
            check_rows(&env, before.len()..before.len() + 27, str::from_utf8(&dump).unwrap());
        }
    }
}
