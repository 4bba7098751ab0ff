//! Servers from the form and from pasted text.

use std::path::Path;

use hermes_protocol::{DraftPair, Expected, MASK, Problem, Secret, ServerDraft, ServerInput};

use crate::scratch::{Scratch, form, http, invalid, misspelled, pasted, server, strings, words};

fn pair(name: &str, value: &str, secret: bool) -> DraftPair {
    DraftPair { name: name.into(), value: value.into(), secret }
}

fn edit(scratch: &Scratch, change: impl FnOnce(&mut ServerDraft)) -> Result<Vec<String>, Problem> {
    let mut draft = scratch.editor.server_draft("s").unwrap();
    change(&mut draft);
    scratch.editor.save_servers(&form(draft), Some("s"))
}

#[test]
fn every_common_way_to_write_an_entry_can_be_pasted() {
    let entry = r#"{"command": "npx", "args": ["-y", "a//b"]}"#;
    for text in [
        format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#),
        format!(r#"{{"inputs": [], "servers": {{"s": {entry}}}}}"#),
        format!(r#"{{"mcp": {{"servers": {{"s": {entry}}}}}}}"#),
        format!(r#"{{"s":{entry}}}"#),
        format!(r#"  "s": {entry},"#),
        format!(r#""mcpServers": {{"s": {entry}}}"#),
        format!("```json\n// \"Mine\"\n{{\r\n\t\"s\": /* here */ {entry}, // it's last\r\n}}\n```"),
        entry.to_owned(),
        r#"{"name": "s", "type": "stdio", "disabled": false, "command": "npx", "args": ["-y", "a//b",],}"#.into(),
        "mcp_servers:\n  s:\n    command: npx\n    args:\n      - -y\n      - a//b\n".into(),
        "    \"s\":\n      command: npx\n      args: [-y, a//b]".into(),
    ] {
        let scratch = Scratch::empty();
        let input = ServerInput::Text { text: text.clone(), name: "s".into(), ask_writes: false };
        assert_eq!(scratch.editor.save_servers(&input, None), Ok(strings(&["s"])), "{text}");
        assert_eq!(scratch.yaml(), "mcp_servers:\n  s:\n    command: npx\n    args: [\"-y\", \"a//b\"]\n");
    }
}

#[test]
fn other_clients_keys_become_ours() {
    let scratch = Scratch::empty();
    let text = r#"{"My Docs": {"type": "sse", "serverUrl": "http://localhost/sse", "disabled": true,
        "disabledTools": ["drop"], "headers": {"X-Key": "${input:api-key}"}}}"#;
    scratch.editor.save_servers(&pasted(text), None).unwrap();
    let expected = r#"mcp_servers:
  My-Docs:
    url: "http://localhost/sse"
    headers:
      X-Key: "${MCP_MY_DOCS_API_KEY}"
    transport: sse
    enabled: false
    tools:
      exclude: ["drop"]
"#;
    assert_eq!(scratch.yaml(), expected);
}

#[test]
fn a_save_is_all_or_nothing() {
    let scratch = server("{command: x}");
    let before = scratch.yaml();
    let good = "good: {command: x, env: {TOKEN: abc123def456}}\n";
    for (text, problem) in [
        (format!("{good}s: {{command: y}}"), Problem::ServerExists { name: "s".into() }),
        (format!("{good}b: {{comand: y}}"), misspelled("comand", "command")),
        (format!("{good}b: {{url: nowhere}}"), invalid("url", Expected::Url)),
        ("{command: nameless}".into(), invalid("name", Expected::Name)),
        (
            "b: {command: y, timeout: '${UNSET}', roots: maybe}".into(),
            invalid("roots", Expected::Boolean),
        ),
        ("hello".into(), Problem::EntryIncomplete),
    ] {
        assert_eq!(scratch.editor.save_servers(&pasted(&text), None), Err(problem));
    }
    for text in ["{\"a\": {".to_owned(), "{“a”: {}}".into(), " ".repeat(300_000)] {
        let refused = scratch.editor.save_servers(&pasted(&text), None);
        assert!(matches!(refused, Err(Problem::EntryUnreadable { .. })), "{refused:?}");
    }
    assert_eq!((scratch.yaml(), scratch.env()), (before, String::new()));
}

#[test]
fn typed_secrets_go_to_env_and_reach_the_server_unchanged() {
    for (entry, variables) in [
        (
            "{command: x, env: {GITHUB_TOKEN: hidden1, MAX_TOKENS: '9000', KEY_FILE: k}}",
            &["GITHUB_TOKEN"][..],
        ),
        (
            "{command: x, args: [--api-key, hidden1, --token=hidden2, --port, '80']}",
            &["API_KEY", "TOKEN"],
        ),
        (
            "{command: x, args: [-e, PGPASSWORD=hidden1, 'postgres://me:hidden2@db/a']}",
            &["PASSWORD", "PGPASSWORD"],
        ),
        ("{command: x, args: [--header, 'Authorization: Bearer hidden1']}", &["AUTHORIZATION"]),
        (r#"{command: x, args: [--config, '{"apiKey":"hidden1","a":"b"}']}"#, &["APIKEY"]),
        ("{command: x --secret hidden1 go}", &["SECRET"]),
        (
            "{url: 'http://localhost/?a=1&apiKey=hidden1', headers: {X-Own: Bearer hidden2}}",
            &["APIKEY", "X_OWN"],
        ),
    ] {
        let scratch = Scratch::empty();
        scratch.editor.save_servers(&pasted(&format!("s: {entry}")), None).unwrap();
        assert!(!scratch.yaml().contains("hidden"), "{}", scratch.yaml());
        let env = scratch.env();
        let names = env.lines().map(|line| &line["MCP_S_".len()..line.find("=hidden").unwrap()]);
        assert_eq!(names.collect::<Vec<_>>(), variables);
        assert_eq!(scratch.launch("s"), server(entry).launch("s"));
    }
}

#[test]
fn a_new_secret_clobbers_no_other_variable_but_replaces_its_own() {
    let scratch = Scratch::empty().with_env("MCP_S_PIN=mine\n");
    let draft = ServerDraft {
        name: "s".into(),
        command: "x".into(),
        env: vec![pair("PIN", "1", true), pair("", "", false)],
        ..Default::default()
    };
    scratch.editor.save_servers(&form(draft), None).unwrap();
    assert_eq!(scratch.env(), "MCP_S_PIN=mine\nMCP_S_PIN_2=1\n");
    assert_eq!(
        scratch.editor.server_draft("s").unwrap().env,
        [pair("PIN", "${MCP_S_PIN_2}", true)]
    );
    edit(&scratch, |draft| draft.env[0].value = "2".into()).unwrap();
    assert_eq!(scratch.env(), "MCP_S_PIN=mine\nMCP_S_PIN_2=2\n");
    scratch.editor.set("mcp_servers.t.env.PIN", "${MCP_S_PIN_2}").unwrap();
    edit(&scratch, |draft| draft.env[0].value = "3".into()).unwrap();
    assert_eq!(scratch.env(), "MCP_S_PIN=mine\nMCP_S_PIN_2=2\nMCP_S_PIN_3=3\n");
}

#[test]
fn removal_tidies_only_its_own_variables_that_nothing_else_names() {
    let scratch = Scratch::new(
        "mcp_servers:\n  s: {command: x, args: ['${MCP_S_A}', '${MCP_S_B}', '${MCP_S_C}', '${MINE}']}\n\
         \x20 t: {command: '${MCP_S_B}'}\n  # u: {command: '${MCP_S_C}'}\n",
    )
    .with_env("MCP_S_A=1\nMCP_S_B=2\nMCP_S_C=3\nMCP_S_D=4\nMINE=5\n");
    scratch.editor.delete_server("s", &[]).unwrap();
    assert_eq!(scratch.env(), "MCP_S_B=2\nMCP_S_C=3\nMCP_S_D=4\nMINE=5\n");
    assert_eq!(
        scratch.editor.delete_server("s", &[]),
        Err(Problem::ServerUnknown { name: "s".into() })
    );
}

#[test]
fn a_renamed_server_takes_its_own_variables_along_so_that_removal_finds_them() {
    let scratch = Scratch::new(
        "mcp_servers:\n  s: {command: x, args: ['${MCP_S_A}', '${env:MCP_S_AB:-c}', '${MCP_S_B}'], \
         env: {TOKEN: '${MCP_S_TOKEN}'}}\n  z: {command: '${MCP_S_B}'}\n",
    )
    .with_env("MCP_S_A=1\nMCP_S_AB=2\nMCP_S_B=3\nMCP_S_TOKEN=old\nMCP_T_A=mine\n");
    edit(&scratch, |draft| {
        draft.name = "t".into();
        draft.env[0].value = "fresh".into();
    })
    .unwrap();
    assert_eq!(scratch.launch("t"), ["x", "1", "2", "3", "env TOKEN=fresh"]);
    assert_eq!(
        scratch.env(),
        "MCP_S_B=3\nMCP_T_A=mine\nMCP_T_AB=2\nMCP_T_A_2=1\nMCP_T_TOKEN=fresh\n"
    );
    scratch.editor.delete_server("t", &[]).unwrap();
    assert_eq!(scratch.env(), "MCP_S_B=3\nMCP_T_A=mine\n");
}

#[test]
fn the_form_switches_oauth_roots_and_sampling_and_keeps_their_settings() {
    let scratch = http("sampling: {max_rpm: 2}, oauth: {client_id: a}");
    for on in [true, false] {
        edit(&scratch, |draft| (draft.oauth, draft.roots, draft.no_sampling) = (on, on, on))
            .unwrap();
        let (draft, entry) = (scratch.editor.server_draft("s").unwrap(), scratch.entry("s"));
        let remote = scratch.remote("s");
        assert_eq!([draft.oauth, draft.roots, draft.no_sampling], [on; 3]);
        assert_eq!([remote.oauth.is_some(), entry.roots, !entry.sampling.enabled], [on; 3]);
        assert_eq!(
            (entry.sampling.max_rpm, remote.oauth_if_asked.client_id),
            (2, Some("a".into()))
        );
    }
}

#[test]
fn the_form_mends_an_unreadable_switch_to_its_stricter_side() {
    for sampling in ["false", "{enabled: flase}"] {
        let scratch = http(&format!("sampling: {sampling}, roots: maybe, auth: oauht"));
        edit(&scratch, |_| {}).unwrap();
        let entry = scratch.entry("s");
        assert_eq!(
            [entry.sampling.enabled, entry.roots, scratch.remote("s").oauth.is_none()],
            [false; 3]
        );
    }
}

const WRITTEN: &str = "\
mcp_servers:
  s: # mine
    command: 'run'
    args: [--port, 8080, --api-key, literal-one]
    env:
      TOKEN: ${TOKEN} # from the vault
      PASSWORD: 123456
    timeout: 30.0
    future_key: {a: b}
  z: {command: x}
";

#[test]
fn an_edit_keeps_placeholders_literal_secrets_and_unknown_keys() {
    let scratch = Scratch::new(WRITTEN).with_env("TOKEN=resolved\n");
    let draft = scratch.editor.server_draft("s").unwrap();
    assert_eq!(draft.args, ["--port", "8080", "--api-key", MASK]);
    assert_eq!(draft.env, [pair("TOKEN", "${TOKEN}", true), pair("PASSWORD", MASK, true)]);
    edit(&scratch, |_| {}).unwrap();
    assert_eq!(scratch.yaml(), WRITTEN);
    edit(&scratch, |draft| {
        draft.name = "t".into();
        draft.command = "go".into();
        draft.args.insert(0, "-v".into());
        draft.env.push(pair("MODE", "on", false));
    })
    .unwrap();
    let expected = WRITTEN
        .replace("  s:", "  t:")
        .replace("'run'", "'go'")
        .replace("[--port", "[\"-v\", --port")
        .replace("123456\n", "123456\n      MODE: \"on\"\n");
    assert_eq!((scratch.yaml(), scratch.env()), (expected, "TOKEN=resolved\n".into()));
}

#[test]
fn an_entry_edited_as_text_changes_only_where_the_text_did() {
    let scratch = Scratch::new(WRITTEN);
    let text = scratch.editor.server_text("s").unwrap();
    assert!(!text.contains("literal-one") && !text.contains("123456"), "{text}");
    let text = text.replace("8080", "9090").replace("  timeout: 30.0\n", "");
    scratch.editor.save_servers(&pasted(&text), Some("s")).unwrap();
    assert_eq!(
        scratch.yaml(),
        WRITTEN.replace("8080", "\"9090\"").replace("    timeout: 30.0\n", "")
    );
}

#[test]
fn a_mask_is_never_written() {
    let scratch = Scratch::new(WRITTEN);
    let copy = scratch.editor.server_text("s").unwrap().replacen("s:", "copy:", 1);
    for refused in [
        scratch.editor.save_servers(&pasted(&copy), None),
        edit(&scratch, |draft| draft.env[1].name = "OTHER".into()),
        edit(&scratch, |draft| draft.env[1].value.push('x')),
        edit(&scratch, |draft| draft.env[1].value = "•••".into()),
    ] {
        assert!(matches!(refused, Err(Problem::MaskedValue { .. })), "{refused:?}");
    }
    assert_eq!((scratch.yaml(), scratch.env()), (WRITTEN.into(), String::new()));
}

#[test]
fn text_around_a_mask_can_be_edited() {
    let scratch = server("{url: 'http://localhost/v1?token=literal-one'}");
    edit(&scratch, |draft| draft.url = draft.url.replace("v1", "v2")).unwrap();
    assert_eq!(scratch.launch("s"), ["http://localhost/v2?token=literal-one"]);
    let scratch = server("{command: x, args: --token literal-one}");
    edit(&scratch, |draft| draft.args.push("-v".into())).unwrap();
    assert_eq!(scratch.launch("s"), ["x", "--token", "literal-one", "-v"]);
}

#[test]
fn a_malformed_entry_is_mended_by_saving_its_form() {
    for (entry, launch) in [
        (
            "{command: x, timeout: soon, env: [A=b, TOKEN=literal-one]}",
            &["x", "env A=b", "env TOKEN=literal-one"][..],
        ),
        ("{command: [npx, -y, pkg]}", &["npx", "-y", "pkg"]),
        ("npx pkg", &["npx", "pkg"]),
        ("http://localhost/", &["http://localhost/"]),
    ] {
        let scratch = server(entry);
        assert!(!format!("{:?}", scratch.editor.server_draft("s")).contains("literal-one"));
        edit(&scratch, |_| {}).unwrap_or_else(|problem| panic!("{entry}: {problem}"));
        assert_eq!(scratch.launch("s"), launch);
    }
}

#[test]
fn changing_the_transport_drops_the_other_ones_keys() {
    let scratch = server("{command: x, args: [a], enabled: false}");
    edit(&scratch, |draft| draft.url = "http://localhost/".into()).unwrap();
    assert_eq!(scratch.yaml(), "mcp_servers:\n  s: {url: \"http://localhost/\", enabled: false}\n");
    let scratch = http("auth: oauth, ssl_verify: false, client_cert: a, transport: sse");
    edit(&scratch, |draft| (draft.url, draft.command) = (String::new(), "x".into())).unwrap();
    assert_eq!(scratch.editor.get("mcp_servers.s"), Ok(serde_json::json!({"command": "x"})));
}

#[test]
fn a_preview_resolves_typed_secrets_and_writes_nothing() {
    let scratch = Scratch::empty();
    let (servers, secrets) = scratch
        .editor
        .preview_servers(&pasted("s: {command: x, env: {TOKEN: abc123def456}}"), None)
        .unwrap();
    let launch = servers[0].entry.as_ref().unwrap().launch(Path::new("/")).unwrap();
    assert_eq!(words(&launch), ["x", "env TOKEN=abc123def456"]);
    assert!(secrets.contains(&Secret::new("abc123def456")));
    assert_eq!(std::fs::read_dir(scratch.home.path()).unwrap().count(), 0);
}
