//! Which bytes an edit changes.

use hermes_config::Editor;
use hermes_protocol::Problem;

use crate::scratch::{Scratch, pasted, server, strings};

fn check(before: &str, edit: impl Fn(&Editor) -> Result<(), Problem>, after: &str) {
    let scratch = Scratch::new(before);
    edit(&scratch.editor).unwrap_or_else(|problem| panic!("{problem}\n{before}"));
    assert_eq!(scratch.yaml(), after);
}

#[test]
fn switching_a_server_off_changes_only_that_value() {
    let before = "\
# Mine.
x-shared: &shared {timeout:   30}

mcp_servers:

  a:   # first
    <<: *shared
    enabled:   yes   # for now
    command: 'run'

    future_key: [1,2]
  b: {command: run, enabled: yes}
";
    check(
        before,
        |editor| editor.set_server_enabled("a", false),
        &before.replacen("yes", "false", 1),
    );
    check(before, |editor| editor.set_server_enabled("a", true), before);
}

#[test]
fn a_new_key_follows_the_style_around_it() {
    for (before, after) in [
        ("mcp_servers: {a: {command: x}}", "mcp_servers: {a: {command: x, enabled: false}}"),
        (
            "mcp_servers:\n    a:\n        args:\n        - x # why\n\n# Next.\nb: 1\n",
            "mcp_servers:\n    a:\n        args:\n        - x # why\n        enabled: false\n\n# Next.\nb: 1\n",
        ),
        (
            "mcp_servers:\n  a:\n    note: |\n      text\n\n  b: {}\n",
            "mcp_servers:\n  a:\n    note: |\n      text\n    enabled: false\n\n  b: {}\n",
        ),
        (
            "mcp_servers:\n  a:\n    enabled: # unsure\n",
            "mcp_servers:\n  a:\n    enabled: false # unsure\n",
        ),
        (
            "{\n  \"mcp_servers\": {\"a\": {\n    \"command\": \"x\"\n  }}\n}",
            "{\n  \"mcp_servers\": {\"a\": {\n    \"command\": \"x\",\n    enabled: false\n  }}\n}",
        ),
    ] {
        check(before, |editor| editor.set_server_enabled("a", false), after);
    }
}

#[test]
fn the_first_server_goes_into_any_kind_of_empty() {
    let entry = "  a:\n    command: x\n";
    for (before, after) in [
        ("", format!("mcp_servers:\n{entry}")),
        ("# Mine.", format!("# Mine.\nmcp_servers:\n{entry}")),
        ("---\n", format!("---\nmcp_servers:\n{entry}")),
        ("{}\n", format!("mcp_servers:\n{entry}")),
        ("mcp_servers: # none yet\nb: 1\n", format!("mcp_servers: # none yet\n{entry}b: 1\n")),
        ("mcp_servers: {} # none yet\n", format!("mcp_servers: # none yet\n{entry}")),
        ("mcp_servers: null\n", format!("mcp_servers:\n{entry}")),
        ("b:\n    c: 1\n", "b:\n    c: 1\nmcp_servers:\n    a:\n        command: x\n".into()),
    ] {
        check(
            before,
            |editor| editor.save_servers(&pasted("a: {command: x}"), None).map(drop),
            &after,
        );
    }
}

#[test]
fn removing_a_server_takes_its_own_lines_only() {
    for (before, after) in [
        (
            "mcp_servers:\n  a:\n    command: x # own\n  # About b.\n  b: {}\n",
            "mcp_servers:\n  # About b.\n  b: {}\n",
        ),
        ("mcp_servers:\n  b: {}\n  a:\n    command: x", "mcp_servers:\n  b: {}"),
        ("mcp_servers: # mine\n  a:\n    command: x\n\nc: 1\n", "mcp_servers: {} # mine\n\nc: 1\n"),
        ("mcp_servers: {b: {}, a: {command: x}}\n", "mcp_servers: {b: {}}\n"),
    ] {
        check(before, |editor| editor.delete_server("a", &[]), after);
    }
}

#[test]
fn editing_one_server_never_changes_another_through_an_anchor() {
    let before = "mcp_servers:\n  a: &a\n    command: x\n    env: &env\n      K: v\n  b:\n    <<: *a\n  c: *a\n  d: {command: y, env: *env}\n";
    type Edit = fn(&Editor) -> Result<(), Problem>;
    let edits: [(&str, Edit); 7] = [
        ("a", |editor| editor.set_server_enabled("a", false)),
        ("a", |editor| editor.set("mcp_servers.a.env.K", "new")),
        ("a", |editor| editor.set("mcp_servers.a.timeout", "5")),
        ("a", |editor| editor.delete_server("a", &[])),
        ("b", |editor| editor.set("mcp_servers.b.env.L", "new")),
        ("c", |editor| editor.set_server_enabled("c", false)),
        ("d", |editor| editor.set("mcp_servers.d.env.K", "new")),
    ];
    for (edited, edit) in edits {
        let scratch = Scratch::new(before);
        let old = scratch.load();
        edit(&scratch.editor).unwrap();
        let new = scratch.load();
        let changed =
            ["a", "b", "c", "d"].into_iter().filter(|name| old.server(name) != new.server(name));
        assert_eq!(changed.collect::<Vec<_>>(), [edited], "{}", scratch.yaml());
    }
    let after = "mcp_servers:\n  a: &a\n    command: x\n    env: &env\n      K: v\n    enabled: false\n  b:\n    <<: *a\n    enabled: true\n  c: {<<: *a, enabled: true}\n  d: {command: y, env: *env}\n";
    check(before, |editor| editor.set_server_enabled("a", false), after);
}

#[test]
fn text_that_yaml_1_1_would_take_for_something_else_is_quoted() {
    for text in
        ["no", "Off", "y", "0042", "1.10", "1:30", "2025-01-01", "~", "<<", "=", "a: b", "a #b", ""]
    {
        let scratch = Scratch::empty();
        scratch.editor.set("mcp_servers.s.env.V", text).unwrap();
        assert_eq!(scratch.yaml(), format!("mcp_servers:\n  s:\n    env:\n      V: \"{text}\"\n"));
    }
}

#[test]
fn tool_switches_edit_the_list_in_force_and_undo_globs() {
    let offered = strings(&["get_a", "get_b", "put"]);
    for (before, tool, enabled, after) in [
        ("", "put", false, r#", tools: {exclude: ["put"]}"#),
        (", tools: {exclude: [put]}", "put", true, ""),
        (", tools: {exclude: put, prompts: no}", "put", true, ", tools: {prompts: no}"),
        (", tools: {exclude: [get_*]}", "get_a", true, ", tools: {exclude: [get_b]}"),
        (", tools: {include: [gone, get_*]}", "get_a", false, ", tools: {include: [gone, get_b]}"),
        (", tools: {include: [put]}", "put", false, ", tools: {include: []}"),
        (", tools: {include: put}", "get_a", true, r#", tools: {include: ["put", "get_a"]}"#),
        (", tools: {include: [get_*]}", "get_a", true, ", tools: {include: [get_*]}"),
    ] {
        let yaml = |tools| format!("mcp_servers:\n  s: {{command: x{tools}}}\n");
        check(
            &yaml(before),
            |editor| editor.set_tools_enabled("s", &strings(&[tool]), enabled, &offered),
            &yaml(after),
        );
    }
}

#[test]
fn a_filter_of_thousands_of_tools_can_be_set_changed_and_removed() {
    let scratch = server("\n    command: x");
    let tools: Vec<_> = (0..3000).map(|n| format!("tool_{n}")).collect();
    let even: Vec<_> = tools.iter().step_by(2).cloned().collect();
    scratch.editor.set_tool_filter("s", Some(&tools), None).unwrap();
    scratch.editor.set_tools_enabled("s", &even, false, &tools).unwrap();
    let filter = scratch.entry("s").filter;
    assert!(tools.iter().enumerate().all(|(n, tool)| filter.allows(tool) == (n % 2 == 1)));
    scratch.editor.set_tool_filter("s", None, None).unwrap();
    assert_eq!(scratch.yaml(), server("\n    command: x").yaml());
}

#[test]
fn edits_made_at_once_are_all_in_the_file() {
    let scratch = Scratch::empty();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let editor = Editor::new(scratch.home.clone());
            scope.spawn(move || {
                for n in 0..5 {
                    let text =
                        format!("s{writer}x{n}: {{command: x, env: {{TOKEN: value{writer}{n}}}}}");
                    editor.save_servers(&pasted(&text), None).unwrap();
                }
            });
        }
    });
    assert_eq!((scratch.load().servers.len(), scratch.env().lines().count()), (20, 20));
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_a_symlink_and_keeps_link_and_mode() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (scratch, dotfiles) = (Scratch::empty(), server("{command: x}"));
    let target = dotfiles.home.config_path();
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    symlink(&target, scratch.home.config_path()).unwrap();
    scratch.editor.set_server_enabled("s", false).unwrap();
    assert_eq!(fs::read_link(scratch.home.config_path()).unwrap(), target);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(dotfiles.yaml(), "mcp_servers:\n  s: {command: x, enabled: false}\n");
    assert_eq!(fs::read_dir(dotfiles.home.path()).unwrap().count(), 1);

    fs::set_permissions(&target, Permissions::from_mode(0o444)).unwrap();
    let refused = scratch.editor.set("model.api_key", "abc123def456");
    assert!(matches!(refused, Err(Problem::FileUnwritable { .. })));
    assert_eq!(scratch.env(), "");
}

#[test]
fn a_key_is_added_after_one_that_is_explicit_or_left_out() {
    for yaml in ["a:\n  ? j\n  : k\n", "a:\n  ? j\n", "a:\n  c: d\n  : k\n", "a:\n  ?\n"] {
        let scratch = Scratch::new(yaml);
        assert_eq!(scratch.editor.set("a.b", "new"), Ok(()), "{yaml}");
        assert_eq!(scratch.yaml(), format!("{yaml}  b: new\n"));
    }
}
