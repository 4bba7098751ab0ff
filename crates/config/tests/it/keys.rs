//! `hermes config get` and `set`.

use hermes_protocol::{
    ApprovalMode, Effort, Expected, Language, MASK, Preference, Preferences, Problem,
};
use serde_json::json;

use crate::scratch::{Scratch, http, invalid, misspelled};

const CONFIG: &str = "model: small\nmcp_servers:\n  my.files:\n    command: run\n    args: [8080, 1.10]\n    env: {TOKEN: abc123def456, OTHER: '${A_TOKEN}'}\n";

#[test]
fn get_gives_values_as_written_defaults_and_no_secret() {
    let scratch = Scratch::new(CONFIG).with_env("A_TOKEN=abc\nPLAIN=1");
    for (key, value) in [
        ("mcp_servers.my.files.args", json!([8080, "1.10"])),
        ("mcp_servers.my.files.env", json!({"TOKEN": MASK, "OTHER": "${A_TOKEN}"})),
        ("mcp_servers.my.files.env.TOKEN", json!(MASK)),
        ("mcp_servers.my.files.timeout", json!(300)),
        ("mcp.auto_reload_on_config_change", json!(true)),
        ("mcp_servers.my.files.sampling.max_rpm", json!(10)),
        ("mcp_servers.my.files.roots", json!(false)),
        ("vision.embed_target_bytes", json!(262_144)),
        ("auxiliary.vision.provider", json!("auto")),
        ("model.default", json!("small")),
        ("A_TOKEN", json!(MASK)),
        ("PLAIN", json!("1")),
    ] {
        assert_eq!(scratch.editor.get(key), Ok(value));
    }
    for key in ["nothing.here", "mcp_servers.other.timeout", "ABSENT"] {
        assert_eq!(scratch.editor.get(key), Err(Problem::KeyUnset { key: key.into() }));
    }
}

#[test]
fn set_writes_values_as_their_keys_take_them() {
    let scratch = Scratch::new("model: small # for now\n");
    for (key, value) in [
        ("model.provider", "anthropic"),
        ("model", "3.5"),
        ("model.api_key", "abc123def456"),
        ("agent.max_turns", "20"),
        ("mcp_servers.a.b.command", "run"),
        ("mcp_servers.a.b.args", r#"["-p", 1]"#),
        ("mcp_servers.a.b.env.API_TOKEN", "xyz789"),
        ("voice.record_key", "ctrl+b"),
        ("MY_NAME", "a b"),
    ] {
        scratch.editor.set(key, value).unwrap();
    }
    let expected = r#"model: # for now
  default: "3.5"
  provider: anthropic
  api_key: "${MODEL_API_KEY}"
agent:
  max_turns: 20
mcp_servers:
  a.b:
    command: run
    args: ["-p", "1"]
    env:
      API_TOKEN: "${MCP_A_B_API_TOKEN}"
voice:
  record_key: "ctrl+b"
"#;
    assert_eq!(scratch.yaml(), expected);
    assert_eq!(
        scratch.env(),
        "MODEL_API_KEY=abc123def456\nMCP_A_B_API_TOKEN=xyz789\nMY_NAME='a b'\n"
    );
}

#[test]
fn set_refuses_a_bad_value_and_writes_nothing() {
    let scratch = Scratch::new(CONFIG);
    for (key, value, problem) in [
        ("agent.max_turns", "many", invalid("agent.max_turns", Expected::WholeNumber)),
        ("agent.max_turn", "5", misspelled("agent.max_turn", "agent.max_turns")),
        ("agent", "5", invalid("agent", Expected::Map)),
        ("model.provider", "antropic", Problem::ProviderUnknown { provider: "antropic".into() }),
        ("display.theme", "blue", invalid("display.theme", Expected::Choice)),
        ("model.base_url", "localhost", invalid("model.base_url", Expected::Url)),
        ("model.context_length", "big", invalid("model.context_length", Expected::WholeNumber)),
        ("mcp_servers.my.files.enabled", "maybe", invalid("enabled", Expected::Boolean)),
        ("mcp_servers.my.files.comand", "x", misspelled("comand", "command")),
        ("mcp_servers.my.files", "x", invalid("mcp_servers.my.files", Expected::Map)),
        (
            "mcp_servers.my.files.command.x",
            "x",
            invalid("mcp_servers.my.files.command", Expected::Map),
        ),
        ("mcp_servers.my.files.args", "[a", invalid("mcp_servers.my.files.args", Expected::List)),
        ("mcp_servers.my.files.protocol", "new", invalid("protocol", Expected::Choice)),
        ("mcp_servers.my.files.auth", "oauht", invalid("auth", Expected::Choice)),
        (
            "mcp_servers.my.files.sampling.timeout",
            "soon",
            invalid("sampling.timeout", Expected::Seconds),
        ),
        (
            "mcp_servers.my.files.oauth.clientid",
            "a",
            misspelled("oauth.clientid", "oauth.client_id"),
        ),
        ("agent.image_input_mode", "pixels", invalid("agent.image_input_mode", Expected::Choice)),
        ("a..b", "x", invalid("key", Expected::Name)),
    ] {
        assert_eq!(scratch.editor.set(key, value), Err(problem));
    }
    for key in ["model.api_key", "A_TOKEN"] {
        assert!(matches!(scratch.editor.set(key, MASK), Err(Problem::MaskedValue { .. })));
    }
    assert_eq!((scratch.yaml(), scratch.env()), (CONFIG.into(), String::new()));
}

#[test]
fn set_builds_a_block_one_key_at_a_time() {
    let scratch = http("");
    for (key, value) in [
        ("client_key", "me.key"),
        ("client_cert", "me.pem"),
        ("identity_header.name", "X-User"),
        ("identity_header.value", "[me]"),
        ("oauth.client_secret", "{null"),
        ("oauth.redirect_port", "27890"),
    ] {
        scratch.editor.set(&format!("mcp_servers.s.{key}"), value).unwrap();
    }
    let expected = "client_cert: me.pem, client_key: me.key, headers: {X-User: '[me]'}, \
        oauth: {client_secret: '{null', redirect_port: 27890}";
    assert_eq!(scratch.remote("s"), http(expected).remote("s"));
    assert_eq!(scratch.env(), "MCP_S_OAUTH_CLIENT_SECRET='{null'\n");
}

#[test]
fn preferences_read_back_as_set() {
    let scratch = Scratch::new("display:\n  theme: dark # night\n");
    for preference in [
        Preference::Language(Some(Language::Ja)),
        Preference::Theme(None),
        Preference::AutoReload(false),
        Preference::CheckForUpdates(false),
        Preference::MaxTurns(7),
        Preference::ApprovalMode(ApprovalMode::Off),
        Preference::ApprovalTimeout(30),
        Preference::Verbosity(hermes_protocol::Verbosity::Off),
        Preference::ChatCostLimit(" 2.50 ".into()),
        Preference::Effort(Some(Effort::None)),
    ] {
        scratch.editor.set_preference(&preference).unwrap();
    }
    let expected = Preferences {
        language: Some(Language::Ja),
        theme: None,
        auto_reload: false,
        check_for_updates: false,
        max_turns: 7,
        effort: Some(Effort::None),
        approval_mode: ApprovalMode::Off,
        approval_timeout: 30,
        verbosity: hermes_protocol::Verbosity::Off,
        chat_cost_limit: "2.5".parse().unwrap(),
        daily_cost_limit: Default::default(),
        monthly_cost_limit: Default::default(),
    };
    assert_eq!(scratch.load().settings.preferences, expected);
    assert!(scratch.editor.set_preference(&Preference::MaxTurns(0)).is_err());
}
