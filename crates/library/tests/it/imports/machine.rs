use std::fs;
use std::path::{Path, PathBuf};

use hermes_library::ImportLocations;
use hermes_protocol::{ImportKind, ImportOutcome, ImportPlan, ImportSource, Problem};

use crate::scratch::Scratch;

pub const TOKEN: &str = "ghp_0123456789abcdefABCDEF";

/// A user's home folder, whose working folder is `work`, and an empty Hermes home.
pub struct Machine {
    pub ours: Scratch,
    pub places: ImportLocations,
    _folder: tempfile::TempDir,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (user_home, environment) = (folder.path().to_owned(), Default::default());
        let places = ImportLocations {
            folder: user_home.join("work"),
            user_home,
            system: "linux",
            environment,
        };
        Self { ours: Scratch::empty(), places, _folder: folder }
    }

    pub fn path(&self, name: &str) -> String {
        self.places.user_home.join(name).display().to_string()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        write(&self.places.user_home.join(name), content);
        self
    }

    pub fn json(&self, name: &str, content: serde_json::Value) -> &Self {
        self.write(name, content.to_string())
    }

    pub fn preview(&self, source: ImportSource) -> Result<ImportPlan, Problem> {
        hermes_library::preview_import(&self.ours.editor, source, &self.places)
    }

    /// Checks what holds for every import, and gives a line for each item, note and problem.
    pub fn import(&self, source: ImportSource) -> Vec<String> {
        let run = || hermes_library::import(&self.ours.editor, source, &self.places).unwrap();
        let before = files_in(self.ours.home.path());
        let preview = self.preview(source).unwrap();
        assert_eq!(files_in(self.ours.home.path()), before);
        assert_eq!(run(), preview);
        let after = files_in(self.ours.home.path());
        let again = run();
        assert_eq!(files_in(self.ours.home.path()), after);
        assert_eq!(again.items.len(), preview.items.len());
        for (first, second) in preview.items.iter().zip(&again.items) {
            let is_new = first.outcome == ImportOutcome::New;
            assert_eq!(
                &second.outcome,
                if is_new { &ImportOutcome::Present } else { &first.outcome }
            );
        }
        assert!(!format!("{preview:?}{}", self.ours.yaml()).contains(TOKEN));

        let mut lines = Vec::new();
        // `left_behind` gives the others.
        for item in preview.items.into_iter().filter(|item| item.kind != ImportKind::Setting) {
            lines.push(match item.outcome {
                ImportOutcome::New => format!("+{} {}", item.name, item.variables.join(" ")),
                ImportOutcome::Present => format!("={}", item.name),
                ImportOutcome::Skipped { problem } => format!("-{}: {problem}", item.name),
            });
            lines.extend(item.notes.iter().map(|note| match note {
                Problem::KeyNotImported { key } => format!(" left {key}"),
                Problem::VariableUnset { name } => format!(" needs {name}"),
                Problem::ImportedSwitchedOff => " off".to_owned(),
                other => format!(" {other}"),
            }));
        }
        lines.extend(preview.problems.iter().map(Problem::to_string));
        lines.iter().map(|line| self.short(line.trim_end())).collect()
    }

    pub fn left_behind(&self, source: ImportSource) -> Vec<String> {
        let items = self.preview(source).unwrap().items.into_iter();
        items.filter(|item| item.kind == ImportKind::Setting).map(|item| item.name).collect()
    }

    pub fn short(&self, text: &str) -> String {
        let homes = [(self.places.user_home.as_path(), "~"), (self.ours.home.path(), "HOME")];
        homes
            .iter()
            .fold(text.into(), |text, (path, word)| text.replace(path.to_str().unwrap(), word))
    }

    pub fn launch(&self, name: &str) -> String {
        self.short(&self.ours.launch(name).join(" | "))
    }

    pub fn get(&self, key: &str) -> serde_json::Value {
        self.ours.editor.get(&format!("mcp_servers.{key}")).unwrap()
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn files_in(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().into(), fs::read(file.path()).unwrap())).collect()
}

/// One text as editors save it.
pub fn savings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
    };
    let marked = format!("\u{feff}{}", text.trim_end());
    let padded = format!("\n{}\n\n", text.replace('\n', " \r\n"));
    vec![
        text.into(),
        marked.into(),
        padded.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}
