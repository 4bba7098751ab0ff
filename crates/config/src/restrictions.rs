//! Warns of keys that were meant to forbid something but have no effect.

use std::sync::LazyLock;

use hermes_protocol::{Platform, Problem};

use crate::snapshot::Snapshot;
use crate::spelling::is_near;
use crate::yaml::Value;

/// The keys that restrict, each with the wrong names that people try for it. A key that has such
/// names is also recognised in the wrong section.
#[rustfmt::skip]
const RESTRICTING_KEYS: &[(&str, &[&str])] = &[
    ("agent.disabled_toolsets", &["disabled_tools"]),
    ("approvals.deny", &["denied", "denylist", "deny_commands", "denied_commands", "command_denylist",
                         "command_blocklist", "blocked_commands"]),
    ("approvals.deny_paths", &["denied_paths", "blocked_paths", "deny_files"]),
    ("security.website_blocklist", &["website_blacklist", "blocked_domains", "blocked_sites"]),
    ("security.website_blocklist.domains", &[]),
    ("security.website_blocklist.shared_files", &[]),
    ("toolsets", &[]),
    ("skills.disabled", &[]),
];
/// The same for the chat apps. Only an app that does not require a mention by default is
/// restricted by `require_mention`.
static CHAT_APP_KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let keys = Platform::ALL.map(Platform::info).into_iter().flat_map(|app| {
        let mention = (!app.requires_mention).then_some("require_mention");
        [app.groups_key].into_iter().chain(mention).map(move |key| format!("{}.{key}", app.key))
    });
    keys.collect()
});
/// These are not searched: the user chooses their keys, and servers have their own warnings.
#[rustfmt::skip]
const SKIPPED_SECTIONS: &[&str] = &[
    "mcp_servers", "providers", "custom_providers", "model_prices", "auth_providers", "hooks",
    "quick_commands", "personalities", "platforms.webhook", "terminal.docker_env",
];
const MAX_DEPTH: usize = 4;

/// Hermes Agent's keys that we do not honour, each with the value that restricts nothing. It
/// writes its defaults into the file, and those need no warning.
const UNSUPPORTED_KEYS: &[(&str, &str)] = &[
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
const UNSUPPORTED_VARIABLE: &str = "HERMES_WRITE_SAFE_ROOT";

pub(crate) fn warnings(snapshot: &Snapshot) -> Vec<Problem> {
    let restricts = |(key, harmless): &&(&str, &str)| {
        snapshot.root.at(&Vec::from_iter(key.split('.'))).is_some_and(|value| {
            let is_same_switch = harmless.parse().is_ok_and(|it| value.as_bool() == Some(it));
            is_filled(value) && !value.is_word(harmless) && !is_same_switch
        })
    };
    let keys = UNSUPPORTED_KEYS.iter().filter(restricts).map(|(key, _)| *key);
    let keys =
        keys.chain(snapshot.variables.filled(UNSUPPORTED_VARIABLE).map(|_| UNSUPPORTED_VARIABLE));
    let mut warnings = keys.map(|key| Problem::RestrictionIgnored { key: key.into() }).collect();
    find_misspellings(&snapshot.root, &mut Vec::new(), &mut warnings);
    warnings
}

fn is_filled(value: &Value) -> bool {
    value.scalars().iter().any(|text| !text.trim().is_empty())
}

fn find_misspellings<'a>(section: &'a Value, path: &mut Vec<&'a str>, warnings: &mut Vec<Problem>) {
    for (name, value) in section.entries().filter(|(_, value)| is_filled(value)) {
        path.push(name);
        let key = path.join(".");
        match intended_key(path) {
            Some(ours) => {
                // A single key spelled `approvals.deny` would look correct without the quotes.
                let key = if key == ours { format!("\"{key}\"") } else { key };
                warnings.push(Problem::RestrictionMisspelled { key, suggestion: ours.into() });
            }
            None if path.len() < MAX_DEPTH && !SKIPPED_SECTIONS.contains(&key.as_str()) => {
                find_misspellings(value, path, warnings);
            }
            None => {}
        }
        path.pop();
    }
}

fn intended_key(path: &[&str]) -> Option<&'static str> {
    let chat_apps = CHAT_APP_KEYS.iter().map(|key| (key.as_str(), &[][..]));
    let mut keys = RESTRICTING_KEYS.iter().copied().chain(chat_apps);
    if keys.clone().any(|(ours, _)| ours.split('.').eq(path.iter().copied())) {
        return None;
    }
    let key = path.join(".");
    let (section, name) = key.rsplit_once('.').unwrap_or(("", &key));
    // A chat app's keys may stand in three places.
    let section = section.trim_start_matches("platforms.").trim_end_matches(".extra");
    let is_meant = |(ours, guesses): &(&str, &[&str])| {
        let (our_section, our_name) = ours.rsplit_once('.').unwrap_or(("", ours));
        if guesses.is_empty() {
            let is_section_misspelled = !our_section.contains('.') && is_near(section, our_section);
            let is_read = section == our_section && name == our_name && key != *ours;
            (section == our_section || is_section_misspelled) && is_near(name, our_name) && !is_read
        } else {
            [our_name].iter().chain(*guesses).any(|known| is_near(name, known))
        }
    };
    keys.find(is_meant).map(|(ours, _)| ours)
}
