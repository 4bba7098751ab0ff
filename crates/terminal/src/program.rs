//! Builds the shell programs that are sent to a machine.

use std::fmt::Write;

/// What every backend runs with `sh -c`. The program comes as the first line of its input, so no
/// part of it shows in a list of processes, and no other shell has to hand it on.
pub const BOOT: &str = r#"IFS= read -r hermes_line && eval "$(printf %b "$hermes_line")""#;

#[derive(Default)]
pub struct Program(Vec<u8>);

impl Program {
    pub fn code(mut self, code: &str) -> Self {
        self.0.extend(code.as_bytes());
        self
    }

    pub fn append(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Adds one quoted word. NUL bytes are dropped, because no shell can hold them.
    pub fn word(mut self, word: impl AsRef<[u8]>) -> Self {
        self.0.push(b'\'');
        for byte in word.as_ref() {
            match byte {
                b'\'' => self.0.extend(br"'\''"),
                0 => {}
                byte => self.0.push(*byte),
            }
        }
        self.code("'")
    }

    pub fn set(self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.code(name).code("=").word(value).code("\n")
    }

    pub fn flag(self, name: &str, is_set: bool) -> Self {
        self.set(name, if is_set { "1" } else { "" })
    }

    /// Encodes the program as the line that [`BOOT`] reads. It is ASCII, since some shells' `read`
    /// mangles other bytes.
    pub fn into_line(self) -> Vec<u8> {
        let mut line = String::with_capacity(self.0.len());
        for byte in self.0 {
            match byte {
                b'\\' => line.push_str(r"\\"),
                b'\n' => line.push_str(r"\n"),
                b' '..=b'~' => line.push(byte.into()),
                _ => _ = write!(line, r"\0{byte:03o}"),
            }
        }
        line.push('\n');
        line.into_bytes()
    }
}

pub fn random_id() -> String {
    format!("{:012x}", fastrand::u64(..1 << 48))
}

pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
