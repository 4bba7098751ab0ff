//! The arguments of the `terminal` tool.

use std::path::Path;

use hermes_config::expand_tilde;
use hermes_platform::real_paths::real_path;
use hermes_platform::windows_paths::is_on_other_share;
use hermes_protocol::Access;
use schemars::JsonSchema;
use serde::Deserialize;

/// Linux limits one argument or variable to 128 KiB.
const MAX_COMMAND_BYTES: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pub command: String,
    pub background: Option<bool>,
    #[schemars(with = "Option<u64>")]
    pub timeout: Option<f64>,
    /// For this command only
    workdir: Option<String>,
    pub pty: Option<bool>,
    /// A later result reports its end
    pub notify_on_complete: Option<bool>,
    /// Texts in output that end a `wait`
    pub watch_patterns: Option<Vec<String>>,
    /// Only what it needs; asks the user. git push needs unconfined
    access: Option<AskedAccess>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct AskedAccess {
    network: Option<bool>,
    git: Option<bool>,
    write: Option<Vec<String>>,
    unconfined: Option<bool>,
}

impl Input {
    pub fn check_command(&self) -> Result<(), String> {
        let command = &self.command;
        let fault = if command.trim().is_empty() {
            "is empty".to_owned()
        } else if command.contains('\0') {
            "holds a NUL character".to_owned()
        } else if command.len() > MAX_COMMAND_BYTES {
            format!("is longer than {MAX_COMMAND_BYTES} bytes; put it in a file")
        } else {
            return Ok(());
        };
        Err(format!("Not run: the command {fault}."))
    }

    pub fn workdir(&self) -> Option<&str> {
        self.workdir.as_deref().filter(|folder| !folder.is_empty())
    }

    /// The folders are real paths, so that the question shows what would be opened.
    pub fn access(&self, start: &str) -> Access {
        let Some(AskedAccess { network, git, write, unconfined }) = &self.access else {
            return Access::default();
        };
        let real = |folder: &String| {
            let folder = real_path(&Path::new(start).join(expand_tilde(folder)));
            if is_on_other_share(&folder, Path::new(start)) {
                return folder.display().to_string();
            }
            // Only an existing folder can be opened, and creating a folder needs access to its
            // parent.
            let existing = folder.ancestors().find(|it| it.exists());
            existing.unwrap_or(&folder).display().to_string()
        };
        match unconfined {
            Some(true) => Access::unconfined(),
            _ => Access {
                network: *network == Some(true),
                git: *git == Some(true),
                write: write.iter().flatten().map(real).collect(),
                ..Access::default()
            },
        }
    }
}
