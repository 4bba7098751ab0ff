//! The one kind of child that outlives this program: the gateway.

use std::fs::File;
use std::io;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// The watchdog is not told of this child. It should call [`leave_terminal`] as it starts.
pub fn start_detached(mut command: Command, log: File) -> io::Result<Child> {
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x0000_0008;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
        command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
    }
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()
}

/// Starts a session of its own, which neither Ctrl-C nor a closing terminal reaches. The child
/// does this itself, since to do it between fork and exec takes unsafe code.
pub fn leave_terminal() {
    #[cfg(unix)]
    let _ = rustix::process::setsid();
}
