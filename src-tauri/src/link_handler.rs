//! Makes a Linux desktop send `hermes://` links to a program that no installer has registered.
//! The deep-link plugin can do this too, but would run `xdg-mime` with an AppImage's libraries.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

const MIME_TYPE: &str = "x-scheme-handler/hermes";
const DESKTOP_FILE: &str = "hermes-desktop-handler.desktop";

/// Does nothing if another program handles the scheme. Updates our own entry if we have moved.
pub fn register(data_folder: &Path) -> io::Result<()> {
    let handler = xdg_mime(&["query", "default", MIME_TYPE])?;
    if !["", DESKTOP_FILE].contains(&handler.as_str()) {
        return Ok(());
    }
    let program = hermes_platform::appimage::this_program()?.0;
    let Some(program) = program.to_str().filter(|it| !it.contains(char::is_control)) else {
        return Ok(());
    };
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Hermes\nExec={} %u\nMimeType={MIME_TYPE};\nNoDisplay=true\n",
        quoted(program)
    );
    let folder = data_folder.join("applications");
    if fs::read_to_string(folder.join(DESKTOP_FILE)).ok().as_ref() != Some(&entry) {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(DESKTOP_FILE), entry)?;
    }
    if handler.is_empty() {
        xdg_mime(&["default", DESKTOP_FILE, MIME_TYPE])?;
    }
    Ok(())
}

fn xdg_mime(args: &[&str]) -> io::Result<String> {
    let output = hermes_platform::appimage::restore_user_environment(&mut Command::new("xdg-mime"))
        .args(args)
        .output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Quotes only a path that needs it, since `xdg-open` cannot read quotes outside a full desktop.
fn quoted(path: &str) -> String {
    if path.chars().all(|it| it.is_alphanumeric() || "/._-+".contains(it)) {
        return path.to_owned();
    }
    let escaped = path.chars().map(|it| match it {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{it}"),
        '%' => "%%".to_owned(),
        _ => it.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
