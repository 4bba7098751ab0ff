#[path = "../crates/cli/linking.rs"]
mod linking;

use std::fs;

use tauri_build::{AppManifest, Attributes};

/// Git ignores it. `capabilities/main.json` grants the permission that it defines.
const PERMISSION_FILE: &str = "permissions/commands.json";

/// Takes only the names from the table.
macro_rules! commands {
    (|$($context:ident),*| $(
        $(#[$doc:meta])* $name:ident $arguments:tt -> $result:ty = $call:expr;
    )*) => {
        const COMMANDS: &[&str] = &[$(stringify!($name)),*];
    };
}

include!("src/commands/table.rs");

fn main() -> std::io::Result<()> {
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    linking::set_flags();
    // Once an app defines a permission, Tauri refuses every command that no capability grants.
    let permission =
        format!(r#"{{"identifier": "allow-commands", "commands": {{"allow": {COMMANDS:?}}}}}"#);
    fs::create_dir_all("permissions")?;
    fs::write(PERMISSION_FILE, format!(r#"{{"permission": [{permission}]}}"#))?;
    let attributes = Attributes::new()
        .capabilities_path_pattern("src-tauri/capabilities/*.json")
        .app_manifest(AppManifest::new().permissions_path_pattern(PERMISSION_FILE));
    tauri_build::try_build(attributes).map_err(std::io::Error::other)
}
