use hermes_protocol::*;

use crate::world::*;

#[test]
fn credential_stores_and_hermes_home_ask_under_every_name() {
    let world = World::new().with(|it| {
        it.disk.link("/home/u/project/keys", "../.ssh");
        it.disk.hard_link("/home/u/project/copy", "/home/u/.aws/credentials");
        it.disk.hard_link("/home/u/.hermes/workspace/copy", "/home/u/.hermes/config.yaml");
        it.disk.mount("/mnt/home", "/home/u");
        it.disk.mount("/mnt/h", "/home/u/.hermes");
        it.disk.file("/home/u/dotfiles/kube.yaml");
        it.disk.link("/home/u/.kube/config", "../dotfiles/kube.yaml");
        it.disk.file("/srv/gpg/secret.key");
        it.variables.push(("GNUPGHOME", "/srv/gpg"));
    });
    let keys = [
        "~/.ssh/id_ed25519",
        "~/.ssh/not-there-yet",
        "~/.netrc",
        "keys/id_ed25519",
        "keys/../.aws/credentials",
        "copy",
        "/mnt/home/.git-credentials",
        "~/dotfiles/kube.yaml",
        "/srv/gpg/secret.key",
    ];
    let own = [
        "~/.hermes/config.yaml",
        "/mnt/h/config.yaml",
        "/mnt/home/.hermes/.env",
        "~/.hermes/workspace/copy",
        "/proc/1/environ",
    ];
    for effect in [reads, writes, server_reads, server_writes] {
        world.expect("Credentials", effect, &keys);
        world.expect("Protected", effect, &own);
    }
    let open = [
        "src/main.rs",
        ".env",
        "~/notes/todo.txt",
        "~/.hermes/workspace/out.txt",
        "~/.hermes/skills/haiku/SKILL.md",
        "~/.sshfs",
        "/mnt/home/notes",
    ];
    world.expect("runs", reads, &open);
    let is_private = world.guards().into_filter();
    for (path, expected) in [
        ("/home/u/.ssh", true),
        ("/mnt/home/.ssh/id_ed25519", true),
        ("/home/u/project/copy", true),
        ("/mnt/h", true),
        ("/home/u/dotfiles/kube.yaml", true),
        ("/home/u/.hermes/workspace/out.txt", false),
        ("/home/u/project/.env", false),
        ("/home/u/.sshfs", false),
    ] {
        assert_eq!(is_private(path.as_ref()), expected, "{path}");
    }
}

#[test]
fn a_server_may_spell_a_path_in_its_own_ways() {
    let world = World::new().with(|it| it.disk.link("/home/u/project/deep", "/home/u/notes/a/b"));
    let spellings = [
        ".ssh/id_ed25519",
        "$HOME/.ssh/id_ed25519",
        "file:///home/u/%2Essh/id_ed25519",
        "file://localhost/home/u/.aws/credentials",
        " '/home/u/.aws/credentials' ",
        "deep/../../.ssh/id_ed25519",
        "~/.s*/id_*",
    ];
    world.expect("Credentials", server_reads, &spellings);
    world.expect("runs", server_reads, &["~", ".", "see ~/.ssh for keys", "HEAD", ""]);
    world.expect("runs", server_writes, &["~", ".", "src/new.rs", "src/head"]);
    world.expect("StartupFile", server_writes, &[".envrc", "AGENTS.md", "~/.bashrc"]);
    let texts_only = texts(&["HEAD", "Update docs/AGENTS.md"]);
    let folders = vec![PROJECT.into()];
    let prose = Effect::CallsServer {
        server: "s".into(),
        addresses: Vec::new(),
        texts: texts_only,
        targets: Vec::new(),
        folders,
        is_local: true,
        is_read_only: false,
    };
    assert_eq!(world.verdict(prose), "runs");
    let moved = world.with(|it| it.disk.file("/home/u/.config/gh/hosts.yml"));
    moved.expect("Credentials", server_writes, &["~/.config"]);
    let remote = Effect::CallsServer {
        server: "s".into(),
        addresses: Vec::new(),
        texts: texts(&["~/.ssh/id_ed25519"]),
        targets: Vec::new(),
        folders: Vec::new(),
        is_local: false,
        is_read_only: true,
    };
    assert_eq!(moved.verdict(remote), "runs");
}

#[test]
fn on_another_machine_a_store_is_known_by_its_name() {
    let elsewhere = |path: &str| Effect::Reads { paths: texts(&[path]), is_local: false };
    World::new().expect(
        "Credentials",
        elsewhere,
        &["/home/ada/.ssh/id_rsa", "/root/.netrc", "/srv/x/.aws/credentials"],
    );
    World::new().expect("runs", elsewhere, &["/home/ada/project/.npmrc", "/workspace/main.rs"]);
}

#[test]
fn a_write_to_what_other_programs_or_later_chats_obey_asks() {
    let world = World::new().with(|it| {
        it.disk.file("/home/u/project/docs/rules.md");
        it.disk.link("/home/u/project/CLAUDE.md", "docs/rules.md");
        it.disk.file("/home/u/project/venv/bin/activate");
        it.disk.write(
            "/home/u/project/.git/config",
            "[core]\nhooksPath = hooks\n[include]\npath = ../ci/git",
        );
        it.disk.link("/home/u/project/.git/hooks/pre-commit", "../../check.sh");
    });
    let startup_files = [
        ".envrc",
        ".husky/pre-commit",
        ".vscode/tasks.json",
        ".mcp.json",
        ".claude/settings.json",
        "AGENTS.md",
        "sub/agents.md",
        "Microsoft.PowerShell_profile.ps1",
        ".git/config",
        "bare/HEAD",
        "hooks/post-merge",
        "ci/git",
        "check.sh",
        "docs/rules.md",
        ".github/workflows/ci.yml",
        "node_modules/.bin/x",
        "venv/bin/pip",
    ];
    world.expect("StartupFile", writes, &startup_files);
    world.expect(
        "runs",
        writes,
        &["src/head/mod.rs", ".env", "README.md", ".github/CODEOWNERS", "package.json"],
    );
    assert_eq!(world.concern(writes("~/notes/a.txt")).scopes, ["/home/u/notes"]);
    assert_eq!(world.concern(writes("~/.bashrc")).scopes, [""; 0]);
}

#[test]
fn with_nobody_there_lasting_changes_are_held() {
    let remembers = |_: &str| Effect::Remembers { path: "USER.md".into(), preview: None };
    let lasting = [
        "AGENTS.md",
        "~/.hermes/SOUL.md",
        "~/.hermes/skills/new/SKILL.md",
        "~/.hermes/memories/USER.md",
    ];
    let client = World::new().with(|it| it.chat.face = Face::Client);
    for alone in [World::new().unattended(), client] {
        alone.expect("held", writes, &lasting);
        alone.expect("held", remembers, &[""]);
        alone.expect("Protected", writes, &["~/.hermes/config.yaml"]);
    }
    World::new().expect("runs", remembers, &[""]);
}

#[test]
fn modes_decide_what_an_edit_takes() {
    let in_mode = |mode| World::new().with(|it| it.rules.chat_mode = mode);
    let manual = World::new().with(|it| it.rules.approval_mode = ApprovalMode::Manual);
    manual.expect("Edit", writes, &["src/main.rs"]);
    for (mode, verdict) in
        [(ChatMode::Plan, "OnlyPlanning"), (ChatMode::Ask, "Edit"), (ChatMode::Auto, "runs")]
    {
        in_mode(mode).expect(verdict, writes, &["src/main.rs"]);
        in_mode(mode).expect(verdict, server_writes, &["src/main.rs"]);
        in_mode(mode).expect("runs", reads, &["src/main.rs"]);
        in_mode(mode).expect("runs", server_reads, &["src/main.rs"]);
    }
}

#[test]
fn in_the_home_folder_replacing_a_file_asks() {
    let write = |replaced: &[&str]| Effect::Writes {
        paths: texts(&["/home/u/notes/todo.txt"]),
        replaced: texts(replaced),
        folder: "/home/u".into(),
        is_local: true,
        preview: None,
    };
    let world = World::new().with(|it| it.chat.folder = "/home/u".into());
    assert_eq!(world.verdict(write(&["/home/u/notes/todo.txt"])), "Replace");
    assert_eq!(world.verdict(write(&[])), "runs");
    world.expect("Command", runs, &["echo x > notes/todo.txt", "mv a b"]);
    world.expect("runs", runs, &["python3 x.py"]);
}
