//! Hands a link, a file or a folder to the program that the system has for it.

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;

/// The program that opens it belongs to the user, and outlives Hermes.
pub fn open_with_system(target: impl AsRef<OsStr>) -> io::Result<()> {
    if crate::appimage::image().is_none() {
        return open::that_detached(target);
    }
    let mut failure = io::ErrorKind::NotFound.into();
    for mut opener in open::commands(target) {
        crate::appimage::restore_user_environment(&mut opener);
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut opener, 0);
        match opener.spawn() {
            Ok(mut child) => {
                std::thread::spawn(move || child.wait());
                return Ok(());
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
