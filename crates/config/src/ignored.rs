//! The keys of `config.yaml` that nothing here reads. Most are Hermes Agent's, and all are kept.

use crate::chat_apps::{self, Platform};
use crate::server::ENTRY_KEYS;
use crate::settings::{SECTIONS, default_value};
use crate::yaml::Value;
use crate::{Config, automation, deny, hands, provider, services, skills, tool_search, toolsets};

const TASKS: [&str; 4] = ["vision", "compression", "goal_judge", "title_generation"];
/// The user names the keys of these.
const OPEN_SECTIONS: [&str; 4] =
    ["providers", "custom_providers", "model_prices", "auth_providers"];

impl Config {
    /// Dotted, in file order. A section of which nothing is read is named once.
    pub fn ignored_keys(&self) -> Vec<String> {
        let mut ignored = Vec::new();
        for (name, section) in self.snapshot.root.entries() {
            if name == "mcp_servers" {
                for (server, entry) in section.entries() {
                    let is_read = |key: &str| key == "type" || ENTRY_KEYS.contains(&key);
                    ignored.extend(unread(&format!("{name}.{server}"), entry, is_read));
                }
            } else if name == tool_search::BLOCK[0] {
                ignored.extend(unread(name, section, |key| key == tool_search::BLOCK[1]));
                let is_read = |key: &str| tool_search::KEYS.contains(&key);
                let block = section.get(tool_search::BLOCK[1]).into_iter();
                ignored.extend(
                    block.flat_map(|it| unread(&tool_search::BLOCK.join("."), it, is_read)),
                );
            } else if let Some(platform) = Platform::named(name) {
                ignored.extend(unread(name, section, |key| chat_apps::is_read(platform, key)));
            } else if SECTIONS.contains(&name.as_str()) || name == skills::DISABLED[0] {
                ignored.extend(unread(name, section, |key| is_read([name, key])));
            } else if ![
                toolsets::CHOSEN,
                hands::ALLOWLIST,
                hands::READ_LIMIT,
                automation::TIME_ZONE,
            ]
            .contains(&name.as_str())
            {
                ignored.push(name.clone());
            }
        }
        ignored
    }
}

fn unread(path: &str, map: &Value, is_read: impl Fn(&str) -> bool) -> Vec<String> {
    map.entries().filter(|(key, _)| !is_read(key)).map(|(key, _)| format!("{path}.{key}")).collect()
}

fn is_read(path: [&str; 2]) -> bool {
    match path {
        ["model", key] => provider::is_model_key(key),
        [toolsets::CHOSEN_BY_PLATFORM, platform] => {
            [toolsets::DESKTOP_PLATFORM, toolsets::CRON_PLATFORM, toolsets::WEBHOOK_PLATFORM]
                .contains(&platform)
                || Platform::ALL.iter().any(|it| it.key() == platform)
        }
        automation::WEBHOOK | deny::COMMANDS | deny::PATHS | deny::BLOCKLIST => true,
        ["auxiliary", task] => TASKS.contains(&task),
        ["platforms", name] if Platform::named(name).is_some() => true,
        chat_apps::CLIENT_MAY_ANSWER => true,
        [section, _] => {
            OPEN_SECTIONS.contains(&section)
                || services::KEYS.contains(&path)
                || default_value(&path).is_some()
                || [toolsets::DISABLED, skills::DISABLED, skills::EXTERNAL_FOLDERS].contains(&path)
        }
    }
}
