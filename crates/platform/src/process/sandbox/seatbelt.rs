//! The sandbox on macOS.

use std::ffi::OsString;
use std::path::Path;

use hermes_protocol::Confinement;
use tokio::process::Command;

use super::ConfinedLaunch;
use super::layout::{Access, Layout};

/// These rules allow no access to the keychain, the pasteboard or Launch Services.
const ALWAYS: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
"#;

/// Allows IP addresses, and the one Unix socket that resolves names.
const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// A command may be given a terminal, and its tools share memory.
const COMMAND_RULES: &str = r#"(allow pseudo-tty ipc-posix-shm)
(allow file-read* file-write-data file-ioctl (literal "/dev/ptmx") (literal "/dev/tty") (regex #"^/dev/ttys"))
"#;
const PROGRAM: &str = "/usr/bin/sandbox-exec";

pub fn words(
    layout: &Layout,
    Confinement { network, shares_system, .. }: &Confinement,
) -> Vec<String> {
    let start = match shares_system {
        true => "(version 1)\n(allow default)\n".to_owned(),
        false => [ALWAYS, if *network { NETWORK } else { "" }].concat(),
    };
    // These come last, since the rule for `/` would take their writes away.
    let devices = ALWAYS.lines().last().unwrap_or_default();
    let options = options(layout, start, &format!("{devices}\n{COMMAND_RULES}"));
    let options = options.iter().map(|word| word.to_string_lossy().into_owned());
    [PROGRAM.to_owned()].into_iter().chain(options).collect()
}

/// A later rule wins. Paths go as parameters, so that none can be read as a rule.
fn options(layout: &Layout, mut profile: String, end: &str) -> Vec<OsString> {
    let mut words = Vec::new();
    for (index, (path, access)) in layout.rules.iter().enumerate() {
        let mut parameter = OsString::from(format!("-DP{index}="));
        parameter.push(path);
        words.push(parameter);
        let rules: &[&str] = match access {
            Access::Hidden | Access::Scratch => &["deny file-read-data file-write*"],
            Access::Read => &["deny file-write*", "allow file-read* file-read-data"],
            Access::Write => &["allow file-read* file-read-data file-write*"],
        };
        profile
            .extend(rules.iter().map(|rule| format!("({rule} (subpath (param \"P{index}\")))\n")));
        profile.push_str(&format!("(deny file-write-unlink (literal (param \"P{index}\")))\n"));
    }
    words.extend(["-p", &(profile + end), "--"].map(OsString::from));
    words
}

pub fn command(confined: &ConfinedLaunch<'_>, private: &Path) -> Command {
    let ConfinedLaunch { layout, executable, args, env, cwd, network } = confined;
    let mut command = Command::new(PROGRAM);
    let profile = [ALWAYS, if *network { NETWORK } else { "" }].concat();
    command.args(options(layout, profile, "")).arg(executable).args(*args);
    command.env_clear().envs(env.iter().cloned());
    command.current_dir(if layout.shows(cwd) { cwd } else { private });
    command
}
