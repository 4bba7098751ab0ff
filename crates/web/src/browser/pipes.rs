//! Starts a browser that is controlled through two pipes. Any local user could reach a port.

use std::io;

use hermes_platform::process::{Child, Pipes, Program, SearchPath};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::ChildStderr;

pub struct Piped {
    pub child: Child,
    pub commands: Box<dyn AsyncWrite + Send + Unpin>,
    pub replies: Box<dyn AsyncRead + Send + Unpin>,
    pub log: ChildStderr,
}

/// Chromium reads descriptor 3 and writes descriptor 4.
#[cfg(unix)]
pub fn start(browser: &Program<'_>, path: &SearchPath) -> io::Result<Piped> {
    const SCRIPT: &str =
        r#"exec "$0" "$@" --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null"#;
    let args = [&["-c", SCRIPT, browser.command].map(String::from), browser.args].concat();
    let (child, Pipes { stdin, stdout, stderr }) =
        spawn(&Program { command: "/bin/sh", args: &args, ..*browser }, path)?;
    Ok(Piped { child, commands: Box::new(stdin), replies: Box::new(stdout), log: stderr })
}

/// Chromium inherits two handles, and is told their numbers.
#[cfg(windows)]
pub fn start(browser: &Program<'_>, path: &SearchPath) -> io::Result<Piped> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};

    use tokio::fs::File;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let (its_input, commands) = io::pipe()?;
    let (replies, its_output) = io::pipe()?;
    let handles = [its_input.as_raw_handle(), its_output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open, since its pipe lives until this function returns.
        #[expect(unsafe_code, reason = "the standard library hands on only the three streams")]
        let done =
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) };
        if done == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    let [input, output] = handles.map(|it| it as usize);
    let mut args = browser.args.to_vec();
    args.push("--remote-debugging-pipe".to_owned());
    args.push(format!("--remote-debugging-io-pipes={input},{output}"));
    // A browser that started itself anew would lose the handles.
    args.extend(["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"].map(String::from));
    let (child, Pipes { stderr, .. }) = spawn(&Program { args: &args, ..*browser }, path)?;
    let file = |handle: OwnedHandle| Box::new(File::from_std(handle.into()));
    Ok(Piped { child, commands: file(commands.into()), replies: file(replies.into()), log: stderr })
}

fn spawn(program: &Program<'_>, path: &SearchPath) -> io::Result<(Child, Pipes)> {
    Child::start(program, path).map_err(|problem| io::Error::other(problem.to_string()))
}
