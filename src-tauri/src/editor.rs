//! Opens a file for editing. The system's usual opener goes by the file's type, and would run a
//! script or a launcher that a model has written, so this asks for the text editor instead.

use std::io;
use std::path::Path;
use std::process::Command;

#[cfg(target_os = "linux")]
pub fn open(file: &Path) -> io::Result<()> {
    use gtk::gio::prelude::*;
    use gtk::gio::{AppInfo, AppLaunchContext, File};

    let editor = AppInfo::default_for_type("text/plain", false)
        .ok_or_else(|| io::Error::other("no program is set for text files (text/plain)"))?;
    let context = AppLaunchContext::new();
    if hermes_platform::appimage::image().is_some() {
        // The editor must not load the AppImage's libraries.
        std::env::vars_os().for_each(|(name, _)| context.unsetenv(name));
        let mut outside = Command::new("");
        for (name, value) in
            hermes_platform::appimage::restore_user_environment(&mut outside).get_envs()
        {
            context.setenv(name, value.unwrap_or_default());
        }
    }
    editor.launch(&[File::for_path(file)], Some(&context)).map_err(io::Error::other)
}

#[cfg(not(target_os = "linux"))]
pub fn open(file: &Path) -> io::Result<()> {
    let (program, flags): (_, &[&str]) =
        if cfg!(windows) { ("notepad.exe", &[]) } else { ("/usr/bin/open", &["-t"]) };
    let mut editor = Command::new(program).args(flags).arg(file).spawn()?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}

/// Shows a folder in the file manager.
pub fn show_folder(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    // On macOS a program is a folder too, and opening it would start it.
    if cfg!(target_os = "macos") {
        return Command::new("/usr/bin/open").arg("-R").arg(folder).status().map(drop);
    }
    hermes_platform::process::open_with_system(folder)
}
