//! An AppImage starts only the window's program, so the `hermes` command in it is reached from here.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use hermes_platform::appimage::{COMMAND_FLAG, COMMAND_NAME};

/// Replaces this process with the command, if a flag or the name of a link to the AppImage asks.
pub fn exec_if_asked() {
    let mut arguments = env::args_os().skip(1).peekable();
    let Some(image) = hermes_platform::appimage::image() else { return };
    let is_named = env::var_os("ARGV0").is_some_and(|it| Path::new(&it).ends_with(COMMAND_NAME));
    let is_link = is_named && !image.ends_with(COMMAND_NAME);
    if arguments.next_if(|first| first == COMMAND_FLAG).is_none() && !is_link {
        return;
    }
    let mut command =
        Command::new(env::current_exe().unwrap_or_default().with_file_name(COMMAND_NAME));
    if let Some(folder) = hermes_platform::appimage::user_folder() {
        command.current_dir(folder);
    }
    let error = command.args(arguments).exec();
    eprintln!("error: The hermes command in {} could not start: {error}", image.display());
    std::process::exit(1);
}
