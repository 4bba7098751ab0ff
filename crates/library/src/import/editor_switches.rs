//! The servers and tools that were switched off inside Cursor or VS Code. Both keep that in their
//! `state.vscdb` files, and not in `mcp.json`.

use std::collections::HashSet;
use std::path::Path;

use hermes_config::text_file::{read_named_file, unreadable};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use url::Url;

use super::Findings;
use super::locations::children;

const DATABASE: &str = "state.vscdb";
const MAX_LIST_KIB: u64 = 1024;
const SWITCHES: &str = "SELECT key, CAST(value AS TEXT) FROM ItemTable WHERE key IN
    ('mcp.enablement', 'chat/selectedTools', 'cursor/disabledMcpServers',
     'cursor/disabledGlobalMcpServers',
     'src.vs.platform.reactivestorage.browser.reactiveStorageServiceImpl.persistentStorage.applicationUser')";
/// What the editors put before the name of a user's own server, to make its id.
const ID_PREFIXES: [&str; 4] = ["", "user-", "mcp.config.usrlocal.", "copilot.null."];

/// An imported server is offered in every chat, so it is off if it is off in any workspace.
#[derive(Default)]
pub(super) struct Switches {
    /// A file could not be read, and it might switch off any server.
    all_off: bool,
    servers: HashSet<String>,
    /// Each is a server's id, a bar, and the name of a tool.
    tools: Vec<String>,
}

impl Switches {
    /// Reads those of each profile and workspace below an editor's `User` folder.
    pub fn read_editor(&mut self, found: &mut Findings, user: &Path) {
        let profiles = children(&user.join("profiles")).into_iter().chain([user.to_owned()]);
        let global = profiles.map(|profile| profile.join("globalStorage"));
        for folder in global.chain(children(&user.join("workspaceStorage"))) {
            let path = folder.join(DATABASE);
            if path.is_file() {
                let read = self.read_database(&path);
                self.check(found, &path, read);
            }
        }
    }

    /// Cursor's command has a list of its own for each project.
    pub fn read_cursor_command(&mut self, found: &mut Findings, folder: &Path) {
        for project in children(&folder.join("projects")) {
            let path = project.join("mcp-disabled.json");
            if path.is_file() {
                let list = read_named_file(&path, MAX_LIST_KIB).map_err(|it| it.to_string().into());
                let read = list.and_then(|it| self.add("", &String::from_utf8_lossy(&it)));
                self.check(found, &path, read);
            }
        }
    }

    /// Applies them to the servers, from the one at `first` on.
    pub fn apply(&self, found: &mut Findings, first: usize) {
        for server in found.servers.iter_mut().skip(first).filter(|it| it.refusal.is_none()) {
            let ids = ID_PREFIXES.map(|prefix| format!("{prefix}{}", server.name));
            if self.all_off || ids.iter().any(|id| self.servers.contains(id)) {
                server.switch_off();
            }
            let tools = self.tools.iter().filter_map(|tool| tool.split_once('|'));
            let own = tools.filter(|(id, _)| ids.iter().any(|it| it == id));
            server.exclude(own.map(|(_, tool)| tool.to_owned()).collect());
        }
    }

    fn check(&mut self, found: &mut Findings, path: &Path, read: Result<(), Error>) {
        if let Err(error) = read {
            found.report(unreadable(path, error));
            self.all_off = true;
        }
    }

    fn read_database(&mut self, path: &Path) -> Result<(), Error> {
        let db = open_untouched(path)?;
        if !db.table_exists(None::<&str>, "ItemTable")? {
            return Ok(());
        }
        let mut statement = db.prepare(SWITCHES)?;
        for row in statement.query_map([], |row| row.try_into())? {
            let (key, json): (String, String) = row?;
            self.add(&key, &json)?;
        }
        Ok(())
    }

    fn add(&mut self, key: &str, json: &str) -> Result<(), Error> {
        let value: Value = serde_json::from_str(json)?;
        let lists = match key {
            // A server with some of its tools off is not on either. The ids of tools name no server.
            "chat/selectedTools" => {
                vec![&value["toolSetEntries"], &value["disabledToolSets"], &value]
            }
            _ if key.ends_with("applicationUser") => {
                self.tools.extend(switched_off(&value["mcpDisabledTools"]));
                Vec::new()
            }
            _ if value.is_array() => vec![&value],
            _ => return Err("its list of switched-off servers has an unknown form".into()),
        };
        self.servers.extend(lists.into_iter().flat_map(switched_off));
        Ok(())
    }
}

type Error = Box<dyn std::error::Error>;

/// A list has the ids that are off, or pairs of an id and whether it is on.
fn switched_off(list: &Value) -> impl Iterator<Item = String> {
    let items = list.as_array().into_iter().flatten();
    let ids = items.filter_map(|it| it.as_str().or(it[0].as_str().filter(|_| it[1] == false)));
    ids.map(str::to_owned)
}

/// A plain read-only connection would create or change the files of the WAL. A copy will not do,
/// since Cursor's database can have gigabytes.
fn open_untouched(path: &Path) -> Result<Connection, Error> {
    let has_wal = path.with_extension("vscdb-wal").metadata().is_ok_and(|it| it.len() > 0);
    let mut address = Url::from_file_path(path).map_err(|()| "its path is not absolute")?;
    address.set_query(Some(if has_wal { "readonly_shm=1" } else { "immutable=1" }));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Ok(Connection::open_with_flags(address.as_str(), flags)?)
}
