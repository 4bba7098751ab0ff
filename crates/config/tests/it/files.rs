//! The config file as a whole: encodings, damage, limits and settings.

use std::fs;

use hermes_config::keys::settings as key;
use hermes_config::{Config, user_home};
use hermes_protocol::{Effort, Expected, Language, Preferences, Problem, Theme};

use crate::scratch::{Scratch, invalid, misspelled};

const CLEAN: &str = "# 設定\nmcp_servers:\n  s:\n    command: run\n    args: [café]\n";

fn syntax_error(yaml: impl AsRef<[u8]>) -> (u64, u64, String) {
    match Scratch::new(yaml).try_load() {
        Err(Problem::FileSyntax { line, column, detail, .. }) => (line, column, detail),
        other => panic!("not a syntax error: {other:?}"),
    }
}

#[test]
fn marks_line_ends_and_utf16_read_like_the_clean_file_and_survive_an_edit() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    let little = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver; 7] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| crlf(text).into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| text.trim_end().into(),
        &|text| little(format!("\u{feff}{}", crlf(text))),
        &|text| little(text.to_owned()),
        &|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in savers {
        let scratch = Scratch::new(save(CLEAN));
        assert_eq!(scratch.load(), Scratch::new(CLEAN).load());
        scratch.editor.set_server_enabled("s", false).unwrap();
        let expected = save(&format!("{CLEAN}    enabled: false\n"));
        assert_eq!(fs::read(scratch.home.config_path()).unwrap(), expected);
    }
}

#[test]
fn a_legacy_encoding_is_kept_in_a_comment_and_refused_in_a_value() {
    let scratch = Scratch::new(b"# caf\xe9\nagent:\n  max_turns: 5\n");
    scratch.editor.set("agent.max_turns", "6").unwrap();
    assert_eq!(
        fs::read(scratch.home.config_path()).unwrap(),
        b"# caf\xe9\nagent:\n  max_turns: 6\n"
    );
    let advice = "this text is not UTF-8; save the file as UTF-8";
    assert_eq!(syntax_error(b"terminal:\n  cwd: /caf\xe9\n"), (2, 8, advice.into()));
}

#[test]
fn missing_and_empty_files_give_the_defaults() {
    let defaults = Preferences {
        language: None,
        theme: None,
        auto_reload: true,
        check_for_updates: true,
        max_turns: 90,
        effort: None,
        approval_mode: hermes_protocol::ApprovalMode::Smart,
        approval_timeout: 0,
        verbosity: hermes_protocol::Verbosity::Normal,
        chat_cost_limit: Default::default(),
        daily_cost_limit: Default::default(),
        monthly_cost_limit: Default::default(),
    };
    assert_eq!(Scratch::empty().load(), Config::default());
    for yaml in ["", "# nothing\n", "---\n", "{}", "mcp_servers:\n", "mcp_servers: []\nmodel: ''\n"]
    {
        let config = Scratch::new(yaml).load();
        assert_eq!((&config.servers, &config.warnings), (&vec![], &vec![]), "{yaml}");
        assert_eq!(config.settings.preferences, defaults);
        assert_eq!(
            (
                config.get(key::API_MAX_RETRIES),
                config.get(key::MCP_RELOAD_CONFIRM),
                config.settings.default_folder
            ),
            (3, true, None)
        );
    }
}

#[test]
fn a_broken_file_names_line_and_column_and_is_never_written() {
    for (yaml, position) in [
        ("mcp_servers:\n  s:\n    command: a\n    command: b\n", (4, 5)),
        ("mcp_servers:\r\n  s: {command: a}\r\n  s: {command: b}\r\n", (3, 3)),
        ("mcp_servers:\n  s:\n    command: a: b\n", (3, 15)),
        ("mcp_servers:\n\u{a0}\u{a0}s: {command: a}\n", (2, 1)),
        ("a: 1\n---\nb: 2\n", (3, 1)),
        ("just words\n", (1, 1)),
        ("a: 1\n\0b: 2\n", (2, 1)),
        ("a: *nowhere\n", (1, 4)),
        ("a: &a [*a]\n", (1, 8)),
    ] {
        let (line, column, _) = syntax_error(yaml);
        assert_eq!((line, column), position, "{yaml}");
        let scratch = Scratch::new(yaml);
        assert_eq!(
            scratch.editor.set("model.api_key", "abc123def456").err(),
            scratch.try_load().err()
        );
        assert_eq!((scratch.yaml(), scratch.env()), (yaml.into(), String::new()));
    }
}

#[test]
fn common_slips_are_told_the_way_out() {
    for (yaml, advice) in [
        (r#"cwd: "C:\Users\me""#, "put a Windows path in single quotes"),
        (r#"cwd: "C:\data""#, "put a Windows path in single quotes"),
        ("agent:\n\tmax_turns: 5\n", "indent with spaces"),
        ("```yaml\nmodel: m\n```\n", "remove the Markdown fence around the text"),
        ("model:\n  default:\u{a0}m\n  provider: p\n", "look for a no-break space after a colon"),
    ] {
        let (.., detail) = syntax_error(yaml);
        assert!(detail.ends_with(advice), "{detail}");
    }
}

#[test]
fn size_nesting_and_aliases_have_limits() {
    let large = Scratch::new("#".repeat(1024 * 1024 + 1)).try_load();
    assert!(matches!(large, Err(Problem::FileTooLarge { limit_kib: 1024, .. })));
    let nested = format!("a: {}{}", "[".repeat(100), "]".repeat(100));
    assert_eq!(syntax_error(nested).2, "values nest past the limit of 64");
    let chain: String = (1..100).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
    assert_eq!(syntax_error(format!("a0: &a0 x\n{chain}")).2, "values nest past the limit of 64");
    let doubling: String =
        (1..50).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    assert_eq!(
        syntax_error(format!("a0: &a0 x\n{doubling}")).2,
        "aliases expand past the limit of 4 MiB"
    );
}

#[test]
fn settings_are_read_as_meant() {
    let config = Scratch::new(
        "display: {language: zh-CN, theme: Dark}\nmcp: {auto_reload_on_config_change: Off}\n\
         agent: {max_turns: '${TURNS}', reasoning_effort: xhigh, api_max_retries: 0}\n\
         approvals: {mcp_reload_confirm: 'no'}\nterminal: {cwd: ~/projects}\n",
    )
    .with_env("TURNS=12")
    .load();
    let preferences = Preferences {
        language: Some(Language::Zh),
        theme: Some(Theme::Dark),
        auto_reload: false,
        check_for_updates: true,
        max_turns: 12,
        effort: Some(Effort::High),
        ..Config::default().settings.preferences
    };
    assert_eq!((&config.settings.preferences, &config.warnings), (&preferences, &vec![]));
    assert_eq!((config.get(key::API_MAX_RETRIES), config.get(key::MCP_RELOAD_CONFIRM)), (0, false));
    assert_eq!(config.settings.default_folder, Some(user_home().join("projects")));
}

#[test]
fn a_bad_setting_is_a_warning_and_has_its_default() {
    for (yaml, warning) in [
        ("agent: {max_turns: 0}", invalid("agent.max_turns", Expected::WholeNumber)),
        ("agent: {max_turns: 1.5}", invalid("agent.max_turns", Expected::WholeNumber)),
        ("display: {theme: [dark]}", invalid("display.theme", Expected::Choice)),
        ("model: {provider: custom.}", Problem::ProviderUnknown { provider: "custom.".into() }),
        ("agent: 5", invalid("agent", Expected::Map)),
        ("mcp_servers: [{command: a}]", invalid("mcp_servers", Expected::Map)),
    ] {
        let config = Scratch::new(yaml).load();
        assert_eq!(
            (config.warnings, config.settings.preferences),
            (vec![warning], Config::default().settings.preferences)
        );
    }
}

#[test]
fn a_misspelled_section_is_offered_its_right_spelling() {
    for (yaml, key, suggestion) in [
        ("mcpServers: {s: {command: a}}", "mcpServers", "mcp_servers"),
        ("mcp_server: {}", "mcp_server", "mcp_servers"),
        ("mcp: {servers: {s: {command: a}}}", "mcp.servers", "mcp_servers"),
        ("modle: x", "modle", "model"),
        ("model: {baseurl: x}", "model.baseurl", "model.base_url"),
        ("agent: {max_turn: 5}", "agent.max_turn", "agent.max_turns"),
    ] {
        assert_eq!(Scratch::new(yaml).load().warnings, [misspelled(key, suggestion)]);
    }
    let foreign = "moa: {}\nacp: {}\ntools: {}\nmodel_catalog: {}\nfallback_providers: []\n";
    assert_eq!(Scratch::new(foreign).load().warnings, []);
}
