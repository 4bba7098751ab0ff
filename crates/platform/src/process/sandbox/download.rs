//! The first download of an `npx` or `uvx` server that will itself have no network.

use crate::process::Program;
use crate::process::program::program_name;

const NPX_VALUE_OPTIONS: &[&str] = &["-p", "--package", "--registry", "--loglevel", "--userconfig"];
#[rustfmt::skip]
const UVX_VALUE_OPTIONS: &[&str] = &[
    "--from", "-w", "--with", "-p", "--python", "-i", "--index", "--index-url", "--default-index",
    "--extra-index-url", "--index-strategy", "-f", "--find-links", "--exclude-newer",
    "--prerelease", "--resolution",
];
/// Variables with these prefixes say where packages come from.
const SOURCE_VARIABLE_PREFIXES: &[&str] = &["NPM_CONFIG_", "UV_", "PIP_"];

/// Arguments and variables with which the same command fetches the package without running it.
#[derive(Debug, PartialEq)]
pub struct Download {
    pub args: Vec<String>,
    /// These leave out the server's own keys.
    pub env: Vec<(String, String)>,
}

impl Download {
    pub fn of(program: &Program<'_>) -> Option<Self> {
        let (values, sources, no_op_args): (_, &[&str], &[&str]) =
            match program_name(program.command).as_str() {
                "npx" => (NPX_VALUE_OPTIONS, &["--package", "-p"], &["--yes", "--call", "exit 0"]),
                "uvx" => (UVX_VALUE_OPTIONS, &["--from"], &["python", "-c", "pass"]),
                _ => return None,
            };
        let mut args = Vec::new();
        let mut words = program.args.iter().filter(|word| *word != "--");
        let package = loop {
            let word = words.next()?;
            if !word.starts_with('-') {
                break word;
            }
            args.push(word.clone());
            if values.contains(&word.as_str()) {
                args.push(words.next()?.clone());
            }
        };
        if !args.iter().any(|arg| sources.contains(&arg.split('=').next().unwrap_or_default())) {
            args.extend([sources[0].to_owned(), package.clone()]);
        }
        args.extend(no_op_args.iter().map(|word| (*word).to_owned()));
        let is_setting = |(name, _): &&(String, String)| {
            let name = name.to_uppercase();
            name == "PATH"
                || name.ends_with("_PROXY")
                || SOURCE_VARIABLE_PREFIXES.iter().any(|start| name.starts_with(start))
        };
        Some(Self { args, env: program.env.iter().filter(is_setting).cloned().collect() })
    }
}
