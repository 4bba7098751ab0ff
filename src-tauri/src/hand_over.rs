//! An AppImage starts only the window's program, so that is the way to the `hermes` command in it.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use hermes_appimage::{COMMAND_FLAG, COMMAND_NAME};

/// Becomes the command if asked to by a flag, or by the name of a link to the AppImage.
pub fn to_command_if_asked() {
    let mut arguments = env::args_os().skip(1).peekable();
    let Some(image) = hermes_appimage::image() else { return };
    let is_named = env::var_os("ARGV0").is_some_and(|it| Path::new(&it).ends_with(COMMAND_NAME));
    let is_link = is_named && !image.ends_with(COMMAND_NAME);
    if arguments.next_if(|first| first == COMMAND_FLAG).is_none() && !is_link {
        return;
    }
    let mut command =
        Command::new(env::current_exe().unwrap_or_default().with_file_name(COMMAND_NAME));
    if let Some(folder) = hermes_appimage::user_folder() {
        command.current_dir(folder);
    }
    let error = command.args(arguments).exec();
    eprintln!("error: The hermes command in {} could not start: {error}", image.display());
    std::process::exit(1);
}
