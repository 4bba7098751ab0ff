//! Runs a local command in a sandbox, and tells the model when the sandbox may have blocked it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use hermes_config::user_home;
use hermes_platform::process::{CommandFiles, CommandSandbox, SearchPath, run_to_end};
use hermes_protocol::{Confinement, Problem, SandboxUnavailableReason};
use parking_lot::Mutex;

use crate::job::JobSpec;
use crate::machine::MachinePaths;
use crate::program::{BOOT, Program};

const SHELL: &str = "/bin/sh";
/// These tools fail if they cannot write their cache, and the user's own cache is read-only.
const CACHES: [&str; 6] =
    ["npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE", "CCACHE_DIR", "MPLCONFIGDIR"];

/// What programs print when the sandbox blocks them, in lower case.
#[rustfmt::skip]
const WRITE_SIGNS: &[&str] = &[
    "read-only file system", "erofs", "resource busy", "permission denied", "eacces",
    "operation not permitted", "cross-device link",
];
#[rustfmt::skip]
const NETWORK_SIGNS: &[&str] = &[
    "network is unreachable", "enetunreach", "resolve host", "name resolution", "eai_again",
    "enotfound", "name or service not known", "nodename nor servname", "connection refused",
    "econnrefused", "failed to connect", "couldn't connect", "dns error", "no such host",
];
#[rustfmt::skip]
const SYSTEM_SIGNS: &[&str] = &[
    "no such process", "no new privileges", "docker daemon", "docker.sock", "open display",
    "connect to bus", "publickey", "could not read username", "host key verification",
];
/// These can fail without printing an error.
const NETWORK_PROGRAMS: [&str; 5] = ["curl", "wget", "nc", "ping", "ssh"];

/// How one command is confined.
pub struct SandboxSetup<'a> {
    pub confinement: &'a Confinement,
    /// Names the chat's temporary folder.
    pub chat: &'a str,
    pub path: &'a SearchPath,
}

impl SandboxSetup<'_> {
    /// Moves what `spec` runs into the sandbox.
    pub fn confine(
        &self,
        spec: &mut JobSpec,
        paths: &MachinePaths,
        cwd: &str,
    ) -> Result<(), Problem> {
        let state = Path::new(&paths.scratch);
        let job = spec.path_in(paths);
        let [private, empty, locked] =
            [&format!("tmp-{}", self.chat), "empty", "locked"].map(|name| state.join(name));
        let reports =
            ["first", "second", "code", "left"].map(|end| PathBuf::from(format!("{job}.{end}")));
        let unwritable = |error: io::Error| Problem::unwritable(state, &error);
        fs::create_dir_all(&private).map_err(unwritable)?;
        for file in reports.iter().chain([&empty]) {
            fs::write(file, "").map_err(unwritable)?;
        }
        make_locked(&locked).map_err(unwritable)?;
        let files = CommandFiles {
            state,
            private: &private,
            reports: &reports,
            empty: &empty,
            locked: &locked,
        };
        let sandbox = CommandSandbox::new(self.confinement, &files, Path::new(cwd), self.path)?;
        fs::write(format!("{job}.filter"), &sandbox.filter).map_err(unwritable)?;

        let mut inner = Program::default().code("export GIT_OPTIONAL_LOCKS=0\n");
        if let Some(temporary) = &sandbox.temporary {
            let temporary = temporary.display();
            inner = inner.code("export ").set("TMPDIR", temporary.to_string());
            for name in CACHES {
                inner = inner.code("export ").set(name, format!("{temporary}/.cache/{name}"));
            }
        }
        if let Some(registries) = npm_registries().filter(|_| self.confinement.network) {
            // Without them npm would fetch a private package's name from the public registry.
            let file =
                r#"npm_config_userconfig=$(mktemp) && export npm_config_userconfig && printf %s "#;
            inner = inner.code(file).word(registries).code(" >\"$npm_config_userconfig\"\n");
        }
        let inner = inner
            .set("hermes_sh", SHELL)
            .flag("hermes_counts_left", sandbox.has_own_processes)
            .append(std::mem::take(&mut spec.run))
            .code(include_str!("scripts/confined.sh"));
        let descriptor = CommandSandbox::FILTER_DESCRIPTOR;
        let start =
            format!("hermes_run() {{ exec 2>&1 {descriptor}<\"$HERMES_JOB.filter\"; hermes_exec");
        let words = sandbox.words.iter().map(String::as_str).chain([SHELL, "-c", BOOT]);
        let run = words.fold(Program::default().code(&start), |run, word| run.code(" ").word(word));
        spec.run = run.code("; }\n");
        spec.inner = Some(inner);
        spec.is_scoped = self.confinement.network && !self.confinement.shares_system;
        Ok(())
    }
}

fn make_locked(file: &Path) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0);
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        opened => opened?.set_len(1),
    }
}

/// The lines of the hidden `~/.npmrc` that name a registry, and hold no login.
fn npm_registries() -> Option<String> {
    let text = fs::read_to_string(user_home().join(".npmrc")).ok()?;
    let is_registry = |line: &&str| {
        line.split_once('=')
            .is_some_and(|(key, url)| key.trim().ends_with("registry") && !url.contains('@'))
    };
    Some(text.lines().filter(is_registry).flat_map(|line| [line, "\n"]).collect())
}

/// Being installed is not enough: many systems forbid the namespaces that a sandbox needs.
pub async fn test_sandbox(path: &SearchPath) -> Result<(), Problem> {
    if !cfg!(unix) {
        return Err(Problem::SandboxUnavailable { lack: SandboxUnavailableReason::System });
    }
    let failed = |detail: String| Problem::SandboxFailed { detail };
    let folder = tempfile::tempdir().map_err(|error| failed(error.to_string()))?;
    let state = folder.path();
    let filter = folder.path().join("filter");
    let files =
        CommandFiles { state, private: state, reports: &[], empty: &filter, locked: &filter };
    let sandbox = CommandSandbox::new(&Confinement::default(), &files, Path::new("/"), path)?;
    fs::write(&filter, &sandbox.filter).map_err(|error| failed(error.to_string()))?;
    let script = format!("exec \"$@\" {SHELL} -c : {}<\"$0\"", CommandSandbox::FILTER_DESCRIPTOR);
    let args =
        [vec!["-c".to_owned(), script, filter.display().to_string()], sandbox.words].concat();
    let shell =
        hermes_platform::process::Program { command: SHELL, args: &args, env: &[], cwd: state };
    let printed = Mutex::new(Vec::new());
    let code = run_to_end(&shell, path, &|line| printed.lock().push(line.to_owned())).await?;
    if code == Some(0) { Ok(()) } else { Err(failed(printed.into_inner().join("\n"))) }
}

/// A hint for the model, if a confined command's output suggests that the sandbox blocked it.
pub fn hint(
    confinement: &Confinement,
    command: &str,
    output: &str,
    has_failed: bool,
) -> Option<String> {
    // A command that only reads, and has succeeded, may well be showing a log of such errors.
    if !has_failed && confinement.write.is_empty() {
        return None;
    }
    let output = output.to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let is_silent = || {
        let analysis = hermes_shell::judge(command, "/", "/");
        has_failed && NETWORK_PROGRAMS.iter().any(|program| analysis.runs(program))
    };
    let cause = if !confinement.network && (shows(NETWORK_SIGNS) || is_silent()) {
        "it has no network, not even this machine's ports. `access.network` gives that"
    } else if shows(WRITE_SIGNS) && output.contains(".git/") && !confinement.shares_system {
        "`.git` is read-only. `access.git` opens all but its config and hooks"
    } else if shows(WRITE_SIGNS) && !confinement.shares_system {
        "keys and logins are hidden, and it writes only in the working folder, where very large \
         files and those that programs obey are read-only. `access.write` opens a folder"
    } else if shows(SYSTEM_SIGNS) || shows(WRITE_SIGNS) {
        "it cannot reach the user's logins or other programs. `access.unconfined` gives that"
    } else {
        return None;
    };
    Some(format!("It ran confined, which may be the cause: {cause}"))
}
