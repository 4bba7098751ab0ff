//! Servers that strangers publish, and the rules of other programs.

use std::fs;
use std::path::Path;

use hermes_config::edit::Editor;
use hermes_config::{Config, Home};
use hermes_library::{Candidate, ImportLocations, Published, preview_import};
use hermes_protocol::{ImportKind, ImportSource};
use serde_json::{Value, json};

use crate::files::CATALOG;
use crate::{parts, rules, zipped};

/// The starts of all the options that a runtime may get.
#[rustfmt::skip]
const RUNTIME_OPTIONS: [&str; 11] = [
    "-y", "--yes", "-i", "--rm", "--from", "--package", "--python=", "--env=", "--user=",
    "--volume=", "--mount=",
];
const INDEX_OPTIONS: [&str; 3] = ["--registry", "--default-index", "--source"];

/// An entry runs only a pinned package, in a sandbox, and cannot steer its runtime.
pub fn registry(input: &str) -> bool {
    let Ok(item) = serde_json::from_str::<Value>(input) else { return false };
    let Some(published) = Published::of(&item) else { return false };
    let read = Candidate::of_registry(&published, &CATALOG, &Config::default());
    let Ok(candidate) = read else { return false };
    check_card(&candidate);
    assert!(candidate.secret_uses().is_empty());
    let plan = &candidate.offer.plan;
    assert!(!plan.env.iter().any(|it| it.starts_with("PATH=") || it.starts_with("LD_")));
    // A word with a space in it is shown with one of these.
    if plan.command.is_empty() || plan.command.contains(['\'', '⟨']) {
        return false;
    }
    let mut words = plan.command.split(' ');
    match words.next() {
        Some("docker") => assert_eq!(words.next(), Some("run")),
        Some("npx" | "uvx" | "dnx") => assert_eq!(candidate.is_confined, Some(true)),
        _ => panic!("{plan:?}"),
    }
    loop {
        match words.next().expect("it names a package") {
            word if INDEX_OPTIONS.contains(&word) => drop(words.next()),
            word if RUNTIME_OPTIONS.iter().any(|it| word.starts_with(it)) => {}
            word => {
                assert!(!word.starts_with('-') && word.contains(['@', '=', ':']), "{plan:?}");
                return true;
            }
        }
    }
}

/// The `manifest.json` of a bundle.
pub fn bundle(manifest: &str) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, zipped(&[("manifest.json", manifest.as_bytes()), ("run", b"")])).unwrap();
    let read = Candidate::of_bundle(file.path(), &CATALOG, &Config::default(), &Home::at("/home"));
    let Ok(candidate) = read else { return false };
    check_card(&candidate);
    let checkout = candidate.checkout.expect("a bundle is unpacked");
    assert!(checkout.starts_with("/home") && checkout.iter().all(|it| it != ".."), "{checkout:?}");
    true
}

/// Its name fits a file's, and no text can fake a line of its card.
fn check_card(candidate: &Candidate) {
    let offer = candidate.offer.clone();
    let name = &offer.name;
    assert!((1..=64).contains(&name.chars().count()) && !name.contains(['/', '\\']), "{name}");
    for line in offer.plan.lines().into_iter().chain([offer.title, offer.description]) {
        assert!(!line.contains(char::is_control), "{line:?}");
    }
}

/// A command to forbid, any other rule, and more of Codex's rules. No rule is dropped in silence,
/// and an imported one forbids what it did.
pub fn imported_rules(input: &str) -> bool {
    let [command, rule, starlark] = parts(input);
    let folder = tempfile::tempdir().unwrap();
    let places = ImportLocations {
        user_home: folder.path().into(),
        folder: folder.path().into(),
        system: "linux",
        environment: Default::default(),
    };
    let settings =
        |start| json!({"permissions": {"deny": [format!("{start}({command}:*)"), rule]}});
    let call = format!("prefix_rule(pattern = {}, decision = 'forbidden')", json!([command]));
    let editor = Editor::new(Home::at(folder.path().join("hermes")));
    let mut checked = 0;
    for (source, file, text, count) in [
        (ImportSource::ClaudeCode, ".claude/settings.json", settings("Bash").to_string(), 2),
        (ImportSource::Cursor, ".cursor/cli-config.json", settings("Shell").to_string(), 2),
        (ImportSource::Codex, ".codex/rules/a.rules", format!("{call}\n{starlark}"), 1),
    ] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        let plan = preview_import(&editor, source, &places).expect("there is a rule");
        let items: Vec<_> = plan.items.iter().filter(|it| Path::new(&it.from) == path).collect();
        assert!(items.len() >= count || rule.is_empty() || !plan.problems.is_empty(), "{plan:?}");
        // A comma parts the patterns in `detail`, and a colon is Cursor's own sign.
        let is_plain = !command.contains([',', ':']) && !command.trim().is_empty();
        if let Some(item) = items.first().filter(|it| is_plain && it.kind == ImportKind::DenyRule) {
            let patterns = item.detail.split_once(": ").unwrap().1.split(", ");
            let patterns: Vec<_> = patterns.map(str::to_owned).collect();
            assert!(rules::denies(&patterns, &format!("{command} x")), "{source:?}: {patterns:?}");
            checked += 1;
        }
    }
    checked == 3
}
