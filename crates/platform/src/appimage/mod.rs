//! An AppImage's launcher points library, GTK and Python paths into a mount that ends with the
//! program. The web view needs them, so they stay in this process, and each child gets
//! [`user_environment`] instead. Outside an AppImage nothing here changes anything.

mod environment;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

/// Given as the window's first argument, this passes the rest to the `hermes` command beside it.
pub const COMMAND_FLAG: &str = "--command";
pub const COMMAND_NAME: &str = "hermes";
const LAUNCHER: &str = "AppRun";

/// `APPDIR` is a common name, so the folder counts as a mount only if it holds a launcher.
fn mount() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("APPDIR")?);
    (folder.is_absolute() && folder.join(LAUNCHER).is_file()).then_some(folder)
}

/// This process's environment, without what an AppImage has added to it.
pub fn user_environment() -> Vec<(OsString, OsString)> {
    match mount() {
        Some(mount) => environment::without_mount(&mount, env::vars_os()),
        None => env::vars_os().collect(),
    }
}

pub fn user_path() -> Option<OsString> {
    match mount() {
        Some(mount) => environment::user_entries(&mount, "PATH".as_ref(), env::var_os("PATH")?),
        None => env::var_os("PATH"),
    }
}

/// The AppImage that this program runs from, or the launcher of an unpacked one. Variables
/// inherited from another program's AppImage are ignored.
pub fn image() -> Option<PathBuf> {
    let mount = mount()?;
    let is_inside = env::current_exe().ok()?.starts_with(mount.canonicalize().ok()?);
    is_inside.then(|| env::var_os("APPIMAGE").map_or(mount.join(LAUNCHER), PathBuf::from))
}

/// The user's working folder, before the launcher changed into the mount.
pub fn user_folder() -> Option<PathBuf> {
    let mount = mount().filter(|it| env::current_dir().is_ok_and(|here| here.starts_with(it)))?;
    let mut given = ["OWD", "PWD", "HOME"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    given.find(|folder| !folder.starts_with(&mount) && folder.is_dir())
}

/// Gives a child the user's own environment and folder. Call it before setting any variable.
pub fn restore_user_environment(command: &mut Command) -> &mut Command {
    if mount().is_some() {
        command.env_clear().envs(user_environment());
    }
    if let Some(folder) = user_folder() {
        command.current_dir(folder);
    }
    command
}

/// The program and first argument that start Hermes again, even after this process has ended.
pub fn this_program() -> io::Result<(PathBuf, Option<&'static str>)> {
    let program = env::current_exe()?;
    if let Some(image) = image() {
        return Ok((image, program.ends_with(COMMAND_NAME).then_some(COMMAND_FLAG)));
    }
    // Linux marks the name like this once an update has replaced the file.
    let replaced = program.to_str().and_then(|it| it.strip_suffix(" (deleted)")).map(Path::new);
    Ok((replaced.unwrap_or(&program).to_owned(), None))
}
