//! `logs/gateway.log`, which is also where the target `log` delivers.

use std::io::{self, Write};
use std::path::PathBuf;

use hermes_config::Home;
use hermes_platform::log::LogFile;

pub struct Log {
    file: LogFile,
    also_to_stderr: bool,
}

pub fn log_path(home: &Home) -> PathBuf {
    LogFile::gateway(home.path()).path
}

impl Log {
    pub fn new(home: &Home, also_to_stderr: bool) -> Self {
        Self { file: LogFile::gateway(home.path()), also_to_stderr }
    }

    pub fn write(&self, text: &str) {
        let entry = self.file.append(text);
        if self.also_to_stderr {
            let _ = io::stderr().write_all(entry.as_bytes());
        }
    }
}
