//! Imports the servers, rules and skills of other programs. Only `apply` writes.

mod apply;
mod claude_code;
mod codex;
mod codex_rules;
mod editor_switches;
mod editors;
mod formats;
mod locations;
mod merge_servers;
mod permissions;
mod rules;
mod server;

use std::path::{Path, PathBuf};

use hermes_protocol::{ImportSource, Problem};

pub use self::apply::{import, preview_import};
pub use self::locations::ImportLocations;
pub(crate) use self::rules::{DenyList, ForeignRule};
pub(crate) use self::server::ForeignServer;
use crate::skills::SkillFolder;
use hermes_config::Result;
use hermes_config::text_file::{display_path, unreadable};
use hermes_config::yaml::Value;

const SERVER_LIMIT: usize = 200;

#[derive(Default)]
pub(crate) struct Findings {
    /// The user's own first, then those of projects.
    pub servers: Vec<ForeignServer>,
    /// Each with whether it is switched on.
    pub skills: Vec<(SkillFolder, bool)>,
    pub instructions: Option<PathBuf>,
    /// Deny rules, and the settings that are left behind.
    pub rules: Vec<ForeignRule>,
    pub problems: Vec<Problem>,
    looked_in: Vec<PathBuf>,
}

impl Findings {
    pub fn of(source: ImportSource, places: &ImportLocations) -> Result<Self> {
        let mut found = Self::default();
        let (read, program): (fn(&mut Self, &ImportLocations), _) = match source {
            ImportSource::ClaudeCode => (claude_code::read, "Claude Code"),
            ImportSource::ClaudeDesktop => (editors::read_claude_desktop, "Claude Desktop"),
            ImportSource::Cursor => (editors::read_cursor, "Cursor"),
            ImportSource::Vscode => (editors::read_vscode, "VS Code"),
            ImportSource::Codex => (codex::read, "Codex"),
        };
        read(&mut found, places);
        if let Some(first_left) = found.servers.get(SERVER_LIMIT) {
            let cause = format!("an import takes {SERVER_LIMIT} servers, and there are more");
            found.problems.push(unreadable(&first_left.from, cause));
            found.servers.truncate(SERVER_LIMIT);
        }
        let has_items =
            !found.servers.is_empty() || !found.skills.is_empty() || found.instructions.is_some();
        if !has_items && found.rules.is_empty() && found.problems.is_empty() {
            let looked_in = found.looked_in.iter().map(|path| display_path(path)).collect();
            return Err(Problem::ImportNothingFound { program: program.to_owned(), looked_in });
        }
        Ok(found)
    }

    /// Null for a file that is missing, broken or read before: the home folder is often a
    /// project too.
    fn load(&mut self, path: &Path, read: impl FnOnce(&Path) -> Result<Value>) -> Value {
        if self.looked_in.iter().any(|known| known == path) {
            return Value::Null;
        }
        self.looked_in.push(path.to_owned());
        read(path).unwrap_or_else(|problem| {
            self.problems.push(problem);
            Value::Null
        })
    }

    /// Several readers may meet the same problem, which is listed once.
    fn report(&mut self, problem: Problem) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    /// The servers under `key`, converted to our format by `convert`.
    fn servers_under(
        &mut self,
        (holder, key): (&Value, &str),
        from: &Path,
        project: Option<&Path>,
        convert: fn(&mut ForeignServer),
    ) -> Vec<ForeignServer> {
        let Some(section) = holder.get(key) else { return Vec::new() };
        if section.as_map().is_none() && !section.scalars().is_empty() {
            self.problems.push(unreadable(from, format!("`{key}` must map names to servers")));
        }
        let servers = section.entries().take(SERVER_LIMIT + 1);
        servers
            .map(|(name, entry)| ForeignServer::new(name, entry, from, project, convert))
            .collect()
    }
}
