//! Keys that were written to forbid something, and do not.

use hermes_protocol::Problem;

use crate::snapshot::Snapshot;
use crate::spelling::is_near;
use crate::yaml::Value;

/// The keys that restrict, each with other names that people guess for it. A key that has any is
/// known by its name alone, also in the wrong section.
#[rustfmt::skip]
const OURS: &[(&str, &[&str])] = &[
    ("agent.disabled_toolsets", &["disabled_tools"]),
    ("approvals.deny", &["denied", "denylist", "deny_commands", "denied_commands", "command_denylist",
                         "command_blocklist", "blocked_commands"]),
    ("approvals.deny_paths", &["denied_paths", "blocked_paths", "deny_files"]),
    ("security.website_blocklist", &["website_blacklist", "blocked_domains", "blocked_sites"]),
    ("security.website_blocklist.domains", &[]),
    ("security.website_blocklist.shared_files", &[]),
    ("toolsets", &[]),
    ("skills.disabled", &[]),
    ("telegram.allowed_chats", &[]),
    ("telegram.require_mention", &[]),
    ("slack.allowed_channels", &[]),
];
/// The user names the keys of these, and servers have warnings of their own.
#[rustfmt::skip]
const PASSED_OVER: &[&str] = &[
    "mcp_servers", "providers", "custom_providers", "model_prices", "auth_providers", "hooks",
    "quick_commands", "personalities", "platforms.webhook", "terminal.docker_env",
];
const MAX_DEPTH: usize = 4;

/// Hermes Agent's keys that we do not honour, each with the value that restricts nothing. It
/// writes its defaults into the file, and those need no warning.
const FOREIGN: &[(&str, &str)] = &[
    ("hooks", ""),
    ("approvals.smart_policy", ""),
    ("security.approval.transport", "builtin"),
    ("security.protected_instruction_extra_patterns", ""),
    ("security.tirith_fail_open", "true"),
    ("memory.write_approval", "false"),
    ("skills.write_approval", "false"),
    ("skills.platform_disabled", ""),
    ("privacy.redact_pii", "false"),
    ("slack.require_mention_channels", ""),
    ("slack.thread_require_mention", "false"),
    ("slack.ignore_other_user_mentions", "false"),
    ("telegram.ignored_threads", ""),
];
const FOREIGN_VARIABLE: &str = "HERMES_WRITE_SAFE_ROOT";

pub(crate) fn warnings(snapshot: &Snapshot) -> Vec<Problem> {
    let restricts = |(key, harmless): &&(&str, &str)| {
        snapshot.root.at(&Vec::from_iter(key.split('.'))).is_some_and(|value| {
            let is_same_switch = harmless.parse().is_ok_and(|it| value.as_bool() == Some(it));
            is_filled(value) && !value.is_word(harmless) && !is_same_switch
        })
    };
    let keys = FOREIGN.iter().filter(restricts).map(|(key, _)| *key);
    let keys = keys.chain(snapshot.variables.filled(FOREIGN_VARIABLE).map(|_| FOREIGN_VARIABLE));
    let mut warnings = keys.map(|key| Problem::RestrictionIgnored { key: key.into() }).collect();
    find_slips(&snapshot.root, &mut Vec::new(), &mut warnings);
    warnings
}

fn is_filled(value: &Value) -> bool {
    value.scalars().iter().any(|text| !text.trim().is_empty())
}

fn find_slips<'a>(section: &'a Value, path: &mut Vec<&'a str>, warnings: &mut Vec<Problem>) {
    for (name, value) in section.entries().filter(|(_, value)| is_filled(value)) {
        path.push(name);
        let key = path.join(".");
        match meant_by(path) {
            Some(ours) => {
                // As one key, `approvals.deny` looks right.
                let key = if key == ours { format!("\"{key}\"") } else { key };
                warnings.push(Problem::RestrictionMisspelled { key, suggestion: ours.into() });
            }
            None if path.len() < MAX_DEPTH && !PASSED_OVER.contains(&key.as_str()) => {
                find_slips(value, path, warnings);
            }
            None => {}
        }
        path.pop();
    }
}

fn meant_by(path: &[&str]) -> Option<&'static str> {
    if OURS.iter().any(|(ours, _)| ours.split('.').eq(path.iter().copied())) {
        return None;
    }
    let key = path.join(".");
    let (section, name) = key.rsplit_once('.').unwrap_or(("", &key));
    // A chat app's keys may stand in three places.
    let section = section.trim_start_matches("platforms.").trim_end_matches(".extra");
    let is_meant = |(ours, guesses): &&(&str, &[&str])| {
        let (our_section, our_name) = ours.rsplit_once('.').unwrap_or(("", ours));
        if guesses.is_empty() {
            let is_section_slip = !our_section.contains('.') && is_near(section, our_section);
            let is_read = section == our_section && name == our_name && key != *ours;
            (section == our_section || is_section_slip) && is_near(name, our_name) && !is_read
        } else {
            [our_name].iter().chain(*guesses).any(|known| is_near(name, known))
        }
    };
    OURS.iter().find(is_meant).map(|(ours, _)| *ours)
}
