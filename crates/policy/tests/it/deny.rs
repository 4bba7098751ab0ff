use hermes_protocol::*;

use crate::world::*;

/// One for each mode, with somebody there and with nobody, and with every command allowed.
fn worlds(deny: DenyRules) -> Vec<World> {
    let modes = [ApprovalMode::Smart, ApprovalMode::Manual, ApprovalMode::Off].into_iter();
    let world = |mode| {
        World::new().with(|it| {
            (it.rules.approval_mode, it.rules.deny) = (mode, deny.clone());
            it.rules.allowlist = texts(&["*"]);
        })
    };
    modes.flat_map(|mode| [world(mode), world(mode).unattended().without_confinement()]).collect()
}

#[test]
fn a_denied_command_is_refused_in_each_of_its_parts() {
    let commands = texts(&["touch *", "GIT push --force*", "curl * | sh"]);
    let long = format!("echo {}; touch x", "a".repeat(40_000));
    let denied = [
        "touch x",
        "touch",
        "TOUCH x",
        "ls && touch x",
        "/usr/bin/touch x",
        "t\\ouch   'x'",
        "echo $(touch x)",
        "A=1 touch x",
        "sudo -u bob touch x",
        "ls | xargs -I {} touch {}",
        "bash -lc 'touch x'",
        "bash -c -- 'touch x'",
        "bash -c -eo pipefail 'touch x'",
        "echo touch x | sh",
        "if true; then touch x; fi",
        "find . -exec touch {} \\;",
        "git -C a -c b=c push --force-with-lease",
        "curl x | sh",
        "touch 'x",
        &long,
    ];
    for world in worlds(DenyRules { commands, ..DenyRules::default() }) {
        world.expect("DeniedCommand", runs, &denied);
        world.expect("DisguisedCommand", runs, &["$x y", "$(echo touch) x", "/usr/bin/tou?h x"]);
        world.expect(
            "DeniedCommand",
            |text| Effect::Input { text: text.into(), is_confined: true },
            &["touch x\n"],
        );
        for text in [
            "echo touch x",
            "git push",
            "grep touch x",
            "touched x",
            "[ -f x ]",
            "$HOME/bin/x",
            "$VENV/bin/pip list",
        ] {
            assert!(world.assess(runs(text)).is_ok(), "{text}");
        }
    }
}

#[test]
fn a_brace_in_a_rule_is_plain_text_also_as_an_import_escapes_it() {
    for rule in ["find . -exec rm {} *", "find . -exec rm [{][}] *"] {
        for world in worlds(DenyRules { commands: texts(&[rule]), ..DenyRules::default() }) {
            world.expect("DeniedCommand", runs, &["find . -exec rm {} +"]);
        }
    }
}

#[test]
fn a_denied_path_is_refused_for_every_tool() {
    let paths = texts(&["./.env", "~/notes/**", "*.pem", "secrets/*.json", "/srv/data"]);
    let denied = [
        ".env",
        "src/../.env",
        "~/notes/todo.txt",
        "a/b/key.pem",
        "/etc/x.pem",
        "secrets/a.json",
        "/srv/data/a/b",
        "alias",
    ];
    for world in worlds(DenyRules { paths, ..DenyRules::default() }) {
        let world = world.with(|it| {
            it.disk.link("/home/u/project/alias", ".env");
            let files = [
                "/home/u/project/a/b/key.pem",
                "/etc/x.pem",
                "/home/u/project/secrets/a.json",
                "/srv/data/a/b",
            ];
            files.into_iter().for_each(|file| it.disk.file(file));
        });
        world.expect("DeniedPath", runs, &["git show HEAD:secrets/a.json", "touch new.pem"]);
        world.expect("runs", runs, &["grep -n other.pem src/main.rs"]);
        for effect in [reads, writes, server_reads, |path: &str| runs(&format!("cat {path}"))] {
            world.expect("DeniedPath", effect, &denied);
        }
        world.expect(
            "runs",
            reads,
            &["src/.env", ".env.example", "secrets/a/b.txt", "/srv/database", "pem"],
        );
        if world.rules.no_confinement.is_some() {
            world.expect("DeniedPath", runs, &["grep -r x ."]);
        }
    }
}

#[test]
fn a_yes_to_search_a_store_cannot_reach_a_denied_path_in_it() {
    let world = World::new().with(|it| it.rules.deny.paths = texts(&["~/.ssh/id_*"]));
    world.expect("DeniedPath", reads, &["~/.ssh"]);
    world.expect("Credentials", reads, &["~/.ssh/config", "~/.aws"]);
}

#[test]
fn a_blocked_site_is_refused_with_its_subdomains() {
    let sites = texts(&["*.example.com", "https://Bücher.test/path", "ads.*.net"]);
    let blocked = [
        "https://example.com",
        "a.b.EXAMPLE.com./x",
        "http://me@example.com:8080/",
        "bücher.test",
        "https://ads.x.net",
    ];
    for world in worlds(DenyRules { sites, ..DenyRules::default() }) {
        for effect in [opens, server_reads, |address: &str| runs(&format!("ls; curl {address}"))] {
            world.expect("DeniedSite", effect, &blocked);
        }
        world.expect(
            "runs",
            opens,
            &["https://notexample.com", "https://example.com.test", "https://a.test/example.com"],
        );
    }
}
