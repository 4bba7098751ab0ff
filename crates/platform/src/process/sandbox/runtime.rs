//! Finds what a program needs in order to run, when that lies outside the system's folders.
//!
//! A server may have written some of the links on the way. So only programs, scripts and folders
//! of a runtime's shape are ever shown, wherever a link leads.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::layout::{Access, Layout, ResolvedPath};
use crate::process::Program;
use crate::process::program::{find, program_name};

/// The folders shared along with `bin`. `share` is left out, since in `~/.local` it holds every
/// program's data and the keyrings.
const BESIDE_BIN: &[&str] = &["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "Cellar"];
/// The folders shared along with the `shims` of pyenv and similar tools.
const BESIDE_SHIMS: &[&str] =
    &["shims", "bin", "libexec", "versions", "version", "plugins", "pyenv.d", "nodenv.d"];
const SCRIPTS: &[&str] = &["js", "mjs", "cjs", "ts", "mts", "py", "rb", "sh"];
const INTERPRETERS: &[&str] = &["node", "bun", "python", "python3", "ruby", "sh", "bash"];
const CERTIFICATES: &[&str] = &[
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
];
const MAX_INTERPRETER_DEPTH: usize = 4;

struct Finder<'a> {
    layout: &'a mut Layout,
    path: &'a OsStr,
    cwd: &'a Path,
}

pub fn share(layout: &mut Layout, executable: &Path, program: &Program<'_>, path: &OsStr) {
    // These come from our own environment, since a server entry's variables could name any file.
    let certificates = CERTIFICATES.iter().filter_map(std::env::var_os).map(PathBuf::from);
    certificates
        .filter(|it| it.is_absolute())
        .filter_map(ResolvedPath::to)
        .for_each(|it| layout.show(it));

    let mut finder = Finder { layout, path, cwd: program.cwd };
    finder.program(executable, 0);
    match program_name(program.command).as_str() {
        "npx" | "npm" | "pnpm" | "pnpx" | "yarn" => finder.named("node", 0),
        "uvx" | "uv" | "pipx" => ["uv", "python3"].iter().for_each(|name| finder.named(name, 0)),
        name if INTERPRETERS.contains(&name) => {
            let script = program.args.iter().find(|arg| !arg.starts_with('-'));
            script.into_iter().for_each(|script| finder.script(&program.cwd.join(script)));
        }
        _ => {}
    }
}

impl Finder<'_> {
    fn named(&mut self, name: &str, depth: usize) {
        if let Ok(file) = find(name, self.path, self.cwd) {
            self.program(&file, depth);
        }
    }

    fn program(&mut self, file: &Path, depth: usize) {
        let resolved =
            ResolvedPath::to(file).filter(|resolved| which::which(&resolved.real).is_ok());
        let Some(resolved) = resolved.filter(|_| depth < MAX_INTERPRETER_DEPTH) else { return };
        let real = resolved.real.clone();
        for place in resolved.links.iter().map(|(link, _)| link).chain([&real]) {
            self.installation_of(place);
        }
        self.packages_of(&real);
        self.layout.show(resolved);
        if let Some(interpreter) = interpreter_of(&real) {
            self.named(&interpreter, depth + 1);
        }
    }

    fn installation_of(&mut self, file: &Path) {
        let Some((folder, prefix)) = file.parent().zip(file.ancestors().nth(2)) else { return };
        let parts = match folder.file_name().and_then(OsStr::to_str) {
            _ if self.layout.is_home(prefix) => return,
            Some("bin") => BESIDE_BIN,
            Some("shims") => BESIDE_SHIMS,
            _ => return,
        };
        // Homebrew's programs find their libraries through its `opt`.
        let links = prefix.join("Cellar").is_dir().then_some(&"opt");
        for resolved in
            parts.iter().chain(links).filter_map(|part| ResolvedPath::to(prefix.join(part)))
        {
            if resolved.real.starts_with(prefix) && resolved.real != prefix {
                self.layout.show(resolved);
            }
        }
    }

    fn script(&mut self, file: &Path) {
        let is_script = |real: &Path| {
            real.is_file() && SCRIPTS.iter().any(|it| real.extension() == Some(OsStr::new(it)))
        };
        let Some(resolved) = ResolvedPath::to(file).filter(|resolved| is_script(&resolved.real))
        else {
            return;
        };
        if !resolved
            .links
            .iter()
            .any(|(link, _)| self.layout.access_at(link) == Some(Access::Write))
        {
            self.packages_of(&resolved.real);
            self.layout.show(resolved);
        }
    }

    /// Shares the folders in which Node looks for a file's imports.
    fn packages_of(&mut self, file: &Path) {
        let folders: Vec<_> = file.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev() {
            let found =
                ["node_modules", "package.json"].map(|name| ResolvedPath::to(folder.join(name)));
            for resolved in found.into_iter().flatten() {
                if resolved.links.is_empty() || resolved.real.ends_with("node_modules") {
                    self.layout.show(resolved);
                }
            }
        }
    }
}

/// The program that its `#!` line names, through `env` or not.
fn interpreter_of(file: &Path) -> Option<String> {
    let mut start = Vec::new();
    fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    File::open(file).ok()?.take(256).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let mut words = start.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let is_program = |word: &&str| !word.ends_with("/env") && !word.starts_with('-');
    words.find(is_program).map(str::to_owned)
}
