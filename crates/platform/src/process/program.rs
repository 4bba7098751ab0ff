use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hermes_protocol::{Problem, ProgramSource};

struct Runtime {
    programs: &'static [&'static str],
    product: &'static str,
    url: &'static str,
}

const RUNTIMES: &[Runtime] = &[
    Runtime { programs: &["npx", "npm", "node"], product: "Node.js", url: "https://nodejs.org" },
    Runtime { programs: &["uvx", "uv"], product: "uv", url: "https://docs.astral.sh/uv/" },
    Runtime { programs: &["python", "python3"], product: "Python", url: "https://www.python.org" },
    Runtime { programs: &["pipx"], product: "pipx", url: "https://pipx.pypa.io" },
    Runtime { programs: &["bunx", "bun"], product: "Bun", url: "https://bun.sh" },
    Runtime { programs: &["pnpm", "pnpx"], product: "pnpm", url: "https://pnpm.io" },
    Runtime { programs: &["deno"], product: "Deno", url: "https://deno.com" },
    Runtime {
        programs: &["docker"],
        product: "Docker",
        url: "https://docs.docker.com/get-docker/",
    },
];

const DOWNLOADERS: &[&str] = &[
    "npx", "npm", "pnpm", "pnpx", "yarn", "bunx", "bun", "deno", "uvx", "uv", "pipx", "docker",
    "podman",
];

/// Whether `command` fetches a package or an image before its first run.
pub fn may_download(command: &str) -> bool {
    DOWNLOADERS.contains(&program_name(command).as_str())
}

/// On Windows this tries `PATHEXT`, which turns `npx` into `npx.cmd`; the standard library then
/// quotes the arguments for a batch file.
pub fn find(command: &str, path: &OsStr, cwd: &Path) -> Result<PathBuf, Problem> {
    which::which_in(command, Some(path), cwd).or_else(|_| {
        let file = cwd.join(command);
        if Path::new(command).components().count() > 1 && file.exists() {
            // It is there but cannot be run; starting it gives the system's reason.
            return Ok(file);
        }
        let name = program_name(command);
        let runtime = RUNTIMES.iter().find(|runtime| runtime.programs.contains(&name.as_str()));
        Err(Problem::ProgramMissing {
            program: command.to_owned(),
            comes_with: runtime.map(|runtime| ProgramSource {
                product: runtime.product.to_owned(),
                url: runtime.url.to_owned(),
            }),
        })
    })
}

pub fn program_name(command: &str) -> String {
    Path::new(command).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
