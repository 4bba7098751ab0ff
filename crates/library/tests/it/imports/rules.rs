//! Deny rules come over, and what does not is listed.

use std::fs;

use hermes_config::Config;
use hermes_protocol::ImportSource::{ClaudeCode, Codex, Cursor};
use serde_json::json;

use super::machine::Machine;

/// The commands, the paths and the sites.
fn rules(machine: &Machine) -> [String; 3] {
    let rules = Config::load(&machine.ours.home).unwrap().deny_rules().unwrap();
    [rules.commands, rules.paths, rules.sites].map(|list| machine.short(&list.join(" | ")))
}

#[test]
fn claude_codes_deny_rules_come_over_and_its_hooks_are_listed() {
    let machine = Machine::new();
    let deny = [
        "Read(./.env)",
        "Bash(git push:*)",
        "Bash(rm -rf [x]*)",
        "Read(secrets/**)",
        "Edit(//etc/**)",
        "Read(~/notes/*.md)",
        "WebFetch(domain:*.example.com)",
        "Read(!public.env)",
        "WebSearch",
        "mcp__gone__wipe",
    ];
    let settings = json!({
        "permissions": {"deny": deny, "ask": ["Bash(npm publish)"], "allow": ["Bash(ls)"]},
        "hooks": {"PreToolUse": [{"hooks": [{"command": "guard.sh"}]}]},
        "sandbox": {"enabled": true, "filesystem": {"denyRead": ["/srv/keys"]}},
        "model": "opus",
    });
    machine.json(".claude/settings.json", settings);
    let deny = ["Read(*.pem)", "Edit(/dist/**)", "Bash", "Bash(terraform apply)"];
    machine.json("work/.claude/settings.local.json", json!({"permissions": {"deny": deny}}));
    fs::write(machine.ours.home.config_path(), "approvals:\n  deny: [sudo *] # mine\n").unwrap();

    assert_eq!(machine.import(ClaudeCode)[..2], ["+Read(./.env)", "+Bash(git push:*)"]);
    let expected = [
        "sudo * | git push | git push * | rm -rf [[]x[]]* | terraform apply",
        "./.env | secrets | /etc/** | ~/notes/*.md | /srv/keys | ~/work/**/*.pem | ~/work/dist",
        "example.com",
    ];
    assert_eq!(rules(&machine), expected);
    assert!(machine.ours.yaml().contains("# mine"));
    let mut left = machine.left_behind(ClaudeCode);
    left.sort();
    let expected = [
        "hooks.PreToolUse",
        "model",
        "permissions.allow",
        "permissions.ask: Bash(npm publish)",
        "permissions.deny: Bash",
        "permissions.deny: Read(!public.env)",
        "permissions.deny: WebSearch",
        "permissions.deny: mcp__gone__wipe",
        "sandbox.enabled",
    ];
    assert_eq!(left, expected);
}

#[test]
fn sites_that_were_switched_off_are_not_lost() {
    let machine = Machine::new();
    let yaml = "security: {website_blocklist: {enabled: false, domains: [old.example]}}\n";
    fs::write(machine.ours.home.config_path(), yaml).unwrap();
    machine.json(
        ".claude/settings.json",
        json!({"permissions": {"deny": ["WebFetch(domain:new.example)"]}}),
    );
    machine.import(ClaudeCode);
    assert_eq!(rules(&machine)[2], "old.example | new.example");
}

#[test]
fn codexs_forbidden_prefixes_come_over() {
    let machine = Machine::new();
    let text = r#"
# prefix_rule(pattern = ["ls"], decision = "forbidden")
prefix_rule(
    pattern = ["git", ["push", 'reset']],  # it's (final)
    decision="forbidden",
    justification = "Use \"jj\" (not git) # please",
)
prefix_rule(pattern=["gh", "pr"], decision="prompt")
prefix_rule(pattern=["cargo", "test"])
prefix_rule(pattern=[TOOL, "x"], decision="forbidden")
"#;
    machine.write(".codex/rules/default.rules", text);
    machine.write(".codex/config.toml", "sandbox_mode = 'read-only'\n");
    assert_eq!(machine.import(Codex), ["+forbidden: git push, git reset"]);
    assert_eq!(rules(&machine)[0], "git push | git push * | git reset | git reset *");
    let left = ["sandbox_mode", "prompt: gh pr", "prefix_rule(…)", "the rules that allow"];
    assert_eq!(machine.left_behind(Codex), left);
}

#[test]
fn cursors_deny_rules_come_over() {
    let machine = Machine::new();
    let deny = [
        "Shell(rm)",
        "Shell(git:push*)",
        "Read(.env*)",
        "Write(/etc/hosts)",
        "WebFetch(a.example)",
    ];
    machine.json(".cursor/cli-config.json", json!({"permissions": {"deny": deny, "allow": []}}));
    machine.json("work/.cursor/hooks.json", json!({"hooks": {"beforeShellExecution": []}}));
    machine.import(Cursor);
    assert_eq!(rules(&machine), ["rm | rm * | git push*", ".env* | /etc/hosts", "a.example"]);
    assert_eq!(machine.left_behind(Cursor), ["hooks.beforeShellExecution"]);
}
