use std::path::Path;

use hermes_config::{Grants, user_home};
use hermes_protocol::{SandboxDraft, ServerAccess, ServerDraft, TlsCheck};

use crate::scratch::{form, server, strings};

#[test]
fn every_way_to_ask_for_a_sandbox_confines_the_server_or_fails_it() {
    let entry =
        |keys: &str| server(&format!("{{command: a, {keys}}}")).load().servers.remove(0).entry;
    for keys in ["sandbox: ", "sandbox: {}", "sandbox: yes", "sandbox: {read: /a}"] {
        assert!(entry(keys).unwrap().is_confined(), "{keys}");
    }
    for keys in ["sandbox: off", "sandboxEnabled: false"] {
        assert!(!entry(keys).unwrap().is_confined(), "{keys}");
    }
    for keys in [
        "sandbox: strict",
        "sandbox: [/a]",
        "sandbox: {deny: [/a]}",
        "sandbox: {network: }",
        "sandbox: {network: none}",
        "sandbox: {read: [[/a]]}",
        "sandbox: {write: ['']}",
        "sandbox: , network: false",
        "Sandbox: {}",
        "sandboxed: true",
        "sand_box: true",
        "jail: {read: [/a]}",
        "tools: {sandbox: {}}",
        "pin_tool: true",
        "pin_tools: maybe",
        "url: 'https://a.example', sandbox: {}",
    ] {
        assert!(entry(keys).is_err(), "{keys}");
    }
}

#[test]
fn paths_take_placeholders_and_a_form_keeps_them() {
    let scratch =
        server("{command: a, sandbox: {read: [~, '${DATA}'], write: '${workspaceFolder}/out'}}")
            .with_env("DATA=/data\n");
    let entry = scratch.entry("s");
    let (read, write) = (vec![user_home(), "/data".into()], vec!["/project/out".into()]);
    assert_eq!(
        entry.grants(Path::new("/project")),
        Ok(Some(Grants { read, write, network: true }))
    );
    assert!(entry.uses_folder());

    let draft = scratch.editor.server_draft("s").unwrap();
    let sandbox = Some(SandboxDraft { network: false, ..draft.sandbox.clone().unwrap() });
    scratch.editor.save_servers(&form(ServerDraft { sandbox, ..draft }), Some("s")).unwrap();
    let saved = scratch.editor.server_draft("s").unwrap().sandbox.unwrap();
    assert_eq!((saved.read, saved.network), (strings(&["~", "${DATA}"]), false));
}

#[test]
fn an_untrusted_server_is_pinned_unless_it_says_otherwise() {
    let is_pinned = |keys| server(&format!("{{command: a, {keys}}}")).entry("s").pin_tools;
    let entries = ["", "pin_tools: true", "trust: untrusted", "trust: untrusted, pin_tools: no"];
    assert_eq!(entries.map(is_pinned), [false, true, true, false]);
}

#[test]
fn the_summary_names_the_real_host_and_how_it_is_checked() {
    for (keys, host, tls) in [
        ("'https://good.example@evil.example/mcp?key=${KEY}'", "evil.example", TlsCheck::Checked),
        ("'https://a.example/', ssl_verify: /ca.pem", "a.example", TlsCheck::OwnAuthority),
        ("'https://a.example/', ssl_verify: no", "a.example", TlsCheck::Unchecked),
        ("'http://localhost.example/'", "localhost.example", TlsCheck::Unencrypted),
        ("'http://localhost${REST}'", "http://localhost${REST}", TlsCheck::Unencrypted),
        ("'http://[::1]:80/'", "[::1]", TlsCheck::Loopback),
        ("'${URL}'", "${URL}", TlsCheck::Unknown),
    ] {
        let reach = server(&format!("{{url: {keys}}}")).entry("s").trust_summary().reach;
        assert_eq!(reach, ServerAccess::Remote { host: host.into(), tls, signs_in: false });
    }
}
