//! Lists that restrict, and keys that were meant to.

use hermes_config::{Config, DESKTOP_PLATFORM};
use hermes_protocol::Problem;

use crate::scratch::Scratch;

fn load(yaml: &str) -> Config {
    Config::load_with_environment(&Scratch::new(yaml).home, []).unwrap()
}

fn lost(yaml: &str) -> Vec<String> {
    let word = |warning| match warning {
        Problem::RestrictionIgnored { key } => Some(key),
        Problem::RestrictionMisspelled { key, suggestion } => Some(format!("{key} > {suggestion}")),
        _ => None,
    };
    load(yaml).warnings.into_iter().filter_map(word).collect()
}

#[test]
fn a_list_that_is_written_as_text_is_read_as_the_list() {
    for list in [r#"'["terminal", "file"]'"#, r#""['terminal', 'file']""#, "'[terminal, file]'"] {
        let config = load(&format!(
            "agent: {{disabled_toolsets: {list}}}\napprovals: {{deny: {list}, deny_paths: {list}}}\n\
             security: {{website_blocklist: {{domains: {list}}}}}\n\
             mcp_servers: {{s: {{command: x, tools: {{exclude: {list}}}}}}}\n"
        ));
        let is_on =
            ["terminal", "file", "web"].map(|it| config.is_toolset_on(DESKTOP_PLATFORM, it));
        assert_eq!(is_on, [false, false, true], "{list}");
        let rules = config.deny_rules().unwrap();
        assert_eq!([rules.commands, rules.paths, rules.sites], [["terminal", "file"]; 3]);
        assert!(!config.servers[0].entry.as_ref().unwrap().filter.allows("file"));
    }
}

#[test]
fn such_a_text_that_is_broken_forbids_everything_and_a_glob_is_no_list() {
    let broken =
        load("agent: {disabled_toolsets: '[\"terminal\"'}\napprovals: {deny: '[\"rm *\"'}");
    assert!(!broken.is_toolset_on(DESKTOP_PLATFORM, "web") && broken.deny_rules().is_err());
    assert_eq!(load("approvals: {deny: '[rs]m *'}").deny_rules().unwrap().commands, ["[rs]m *"]);
}

#[test]
fn a_key_that_was_meant_to_restrict_is_a_warning() {
    for (yaml, warning) in [
        ("hooks: {pre_tool_call: [{command: guard.sh}]}", "hooks"),
        ("memory: {write_approval: yes}", "memory.write_approval"),
        ("security: {tirith_fail_open: false}", "security.tirith_fail_open"),
        ("agent: {disabled_toolset: [file]}", "agent.disabled_toolset > agent.disabled_toolsets"),
        ("disabled_toolsets: [file]", "disabled_toolsets > agent.disabled_toolsets"),
        ("approvals: {denny: [rm]}", "approvals.denny > approvals.deny"),
        ("approvals: {denyPaths: [a]}", "approvals.denyPaths > approvals.deny_paths"),
        ("permissions: {deny: [rm]}", "permissions.deny > approvals.deny"),
        ("command_denylist: [rm]", "command_denylist > approvals.deny"),
        ("approvals.deny: [rm]", "\"approvals.deny\" > approvals.deny"),
        ("website_blocklist: {domains: [a.b]}", "website_blocklist > security.website_blocklist"),
        (
            "security: {website_blocklist: {domain: [a.b]}}",
            "security.website_blocklist.domain > security.website_blocklist.domains",
        ),
        ("skill: {disabled: [a]}", "skill.disabled > skills.disabled"),
        ("toolset: [web]", "toolset > toolsets"),
        (
            "platforms: {telegram: {allowed_chat: [1]}}",
            "platforms.telegram.allowed_chat > telegram.allowed_chats",
        ),
    ] {
        assert_eq!(lost(yaml), [warning]);
    }
}

#[test]
fn defaults_and_right_keys_are_no_warning() {
    let yaml = "hooks: {}\ntoolsets: [web]\nplatform_toolsets: {cli: [web]}\nplugins: {disabled: [a]}
approvals: {deny: [rm], deny_paths: [a], smart_policy: ''}\nagent: {disabled_toolsets: [file]}
security: {tirith_fail_open: true, approval: {transport: builtin}, website_blocklist: {domains: [a.b]}}
skills: {disabled: [a], write_approval: false}\nplatforms: {telegram: {extra: {allowed_chats: [1]}}}
mcp_servers: {deny: {command: x}}";
    assert_eq!(lost(yaml), [""; 0]);
}
