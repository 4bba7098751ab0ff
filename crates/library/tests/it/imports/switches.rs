//! What was switched off inside Cursor or VS Code.

use std::path::Path;

use hermes_protocol::ImportSource::{Cursor, Vscode};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::machine::{Machine, files_in};

const CURSOR_SETTINGS: &str = "src.vs.platform.reactivestorage.browser.reactiveStorageServiceImpl.persistentStorage.applicationUser";

fn servers(names: &[&str]) -> Value {
    json!({"mcpServers": Value::from_iter(names.iter().map(|it| (*it, json!({"command": it}))))})
}

/// The editor counts as running, with its latest changes in the WAL, until the result is dropped.
fn state(machine: &Machine, folder: &str, items: Value) -> Connection {
    let name = format!(".config/{folder}/state.vscdb");
    let db = Connection::open(machine.write(&name, "").path(&name)).unwrap();
    db.execute_batch(
        "PRAGMA journal_mode = WAL; CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)",
    )
    .unwrap();
    for (key, value) in items.as_object().unwrap() {
        db.execute("INSERT INTO ItemTable VALUES (?1, ?2)", [key, &value.to_string()]).unwrap();
    }
    db
}

#[test]
fn what_is_off_anywhere_in_cursor_comes_off() {
    let machine = Machine::new();
    machine.json(".cursor/mcp.json", servers(&["on", "global", "workspace", "command"]));
    machine.json(".cursor/projects/shop/mcp-disabled.json", json!(["command"]));
    let global = json!({
        "cursor/disabledGlobalMcpServers": ["user-global"],
        CURSOR_SETTINGS: {"mcpDisabledTools": ["user-on|drop_table", "user-other|read"]},
    });
    let _running = state(&machine, "Cursor/User/globalStorage", global);
    let workspace = json!({"cursor/disabledMcpServers": ["user-workspace", "project-0-shop-on"]});
    state(&machine, "Cursor/User/workspaceStorage/a b%", workspace);
    let closed = || files_in(Path::new(&machine.path(".config/Cursor/User/workspaceStorage")));
    let before = closed();
    assert_eq!(machine.import(Cursor).join(","), "+on,+global, off,+workspace, off,+command, off");
    assert_eq!(machine.get("on.tools.exclude"), json!(["drop_table"]));
    assert_eq!(closed(), before);
}

#[test]
fn what_is_off_in_vscode_comes_off() {
    let machine = Machine::new();
    machine.json(".config/Code/User/mcp.json", servers(&["on", "off", "unpicked"]));
    machine.json(".config/VSCodium/User/mcp.json", servers(&["barred"]));
    machine.json(".config/VSCodium/User/settings.json", json!({"chat.mcp.access": "none"}));
    machine.json(".copilot/mcp-config.json", servers(&["found"]));
    let id = |name| format!("mcp.config.usrlocal.{name}");
    let items = json!({
        "mcp.enablement": [[id("on"), true], [id("off"), false], ["copilot.null.found", false]],
        "chat/selectedTools": {"toolSetEntries": [[id("on"), true], [id("unpicked"), false]]},
    });
    state(&machine, "Code/User/globalStorage", items);
    assert_eq!(
        machine.import(Vscode).join(","),
        "+on,+off, off,+unpicked, off,+barred, off,+found, off"
    );
}

#[test]
fn every_server_comes_off_if_the_switches_cannot_be_read() {
    let machine = Machine::new();
    machine.json(".cursor/mcp.json", servers(&["s"]));
    machine.write(".config/Cursor/User/globalStorage/state.vscdb", "not a database ".repeat(100));
    let lines = machine.import(Cursor);
    assert_eq!(lines[..2], ["+s", " off"]);
    assert!(lines[2].contains("state.vscdb"), "{lines:?}");
}
