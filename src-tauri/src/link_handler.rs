//! Makes a Linux desktop send `hermes://` links to a program that no installer has registered.
//! The deep-link plugin's own way would start the desktop's tools with an AppImage's libraries.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

const KIND: &str = "x-scheme-handler/hermes";
const ENTRY: &str = "hermes-desktop-handler.desktop";

/// It takes the scheme only if that is free, or was taken in this way by a program since moved.
pub fn claim(data_folder: &Path) -> io::Result<()> {
    let holder = xdg_mime(&["query", "default", KIND])?;
    if !["", ENTRY].contains(&holder.as_str()) {
        return Ok(());
    }
    let program = hermes_appimage::this_program()?.0;
    let Some(program) = program.to_str().filter(|it| !it.contains(char::is_control)) else {
        return Ok(());
    };
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Hermes\nExec={} %u\nMimeType={KIND};\nNoDisplay=true\n",
        quoted(program)
    );
    let folder = data_folder.join("applications");
    if fs::read_to_string(folder.join(ENTRY)).ok().as_ref() != Some(&entry) {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(ENTRY), entry)?;
    }
    if holder.is_empty() {
        xdg_mime(&["default", ENTRY, KIND])?;
    }
    Ok(())
}

fn xdg_mime(args: &[&str]) -> io::Result<String> {
    let output = hermes_appimage::leave(&mut Command::new("xdg-mime")).args(args).output()?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Only where it must be, since `xdg-open` cannot read quotes when no desktop helps it.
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
