//! Abstract Unix sockets, such as the display's, belong to the network and have no path to hide.
//! Since Linux 6.12, Landlock can keep a process from those of other programs.

use std::io;
use std::ptr::null;

use libc::{SYS_landlock_create_ruleset, SYS_landlock_restrict_self, c_long, syscall};
use tokio::process::Command;

const ASK_VERSION: u32 = 1;
const FIRST_VERSION_WITH_SCOPES: c_long = 6;
/// `struct landlock_ruleset_attr`: no rule for files or ports, and the scope of abstract sockets.
const RULESET: [u64; 3] = [0, 0, 1];

#[expect(unsafe_code, reason = "no library wraps this call")]
pub fn is_available() -> bool {
    // SAFETY: with this flag the kernel reads no memory, and only returns its version.
    let version =
        unsafe { syscall(SYS_landlock_create_ruleset, null::<u8>(), 0_usize, ASK_VERSION) };
    version >= FIRST_VERSION_WITH_SCOPES
}

/// On an older kernel this changes nothing, and the seccomp filter refuses all Unix sockets
/// instead.
#[expect(unsafe_code, reason = "it must hold for the child alone")]
pub fn scoped(mut command: Command) -> Command {
    let checked =
        |result: c_long| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) };
    // SAFETY: between fork and exec these system calls neither lock nor allocate. The ruleset is as
    // large as the kernel is told, and its descriptor closes on exec.
    unsafe {
        let restrict = move || {
            let ruleset = RULESET;
            let file = syscall(
                SYS_landlock_create_ruleset,
                ruleset.as_ptr(),
                size_of_val(&ruleset),
                0_u32,
            );
            let file = checked(file)?;
            checked(
                libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize).into(),
            )?;
            checked(syscall(SYS_landlock_restrict_self, file, 0_u32)).map(drop)
        };
        if is_available() {
            command.pre_exec(restrict);
        }
    }
    command
}
