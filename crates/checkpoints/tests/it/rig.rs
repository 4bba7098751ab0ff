//! A store and a working folder, with the agent's two ways of writing.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use hermes_checkpoints::*;
use tempfile::TempDir;

pub const CHAT: &str = "chat";
/// Prints more than a walk records of a file.
pub const BIG: &str = "head -c 200000 /dev/zero";

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    File(Vec<u8>, u32),
    Link(Vec<u8>),
    Folder(u32),
}

pub type Tree = BTreeMap<PathBuf, Node>;

pub struct Rig {
    pub store: Store,
    pub rules: Rules,
    pub root: PathBuf,
    pub scratch: TempDir,
}

impl Rig {
    /// `script` fills the folder.
    pub fn new(script: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("work");
        fs::create_dir(&root).unwrap();
        let rules = Rules {
            max_file_bytes: 100_000,
            max_named_file_bytes: 300_000,
            max_folder_bytes: 50 << 20,
            max_entries: 10_000,
            grace: Duration::ZERO,
            moment: Duration::from_secs(3600),
            is_private: Arc::new(|path| path.iter().any(|name| name == ".ssh")),
            is_notable: Arc::new(|path| path.ends_with(".envrc")),
        };
        let rig = Self { store: Store::new(scratch.path().join("store")), rules, root, scratch };
        rig.sh(script);
        rig
    }

    /// The same store, as another process has it.
    pub fn restart(&mut self) {
        self.store = Store::new(self.scratch.path().join("store"));
    }

    pub fn sh(&self, script: &str) {
        if !script.is_empty() {
            let ran = Command::new("sh").args(["-ec", script]).current_dir(&self.root).output();
            assert!(ran.as_ref().unwrap().status.success(), "{script}: {ran:?}");
        }
    }

    pub fn begin_in(&self, chat: &str, has_background: bool) -> Result<(Call, Survey)> {
        self.begin_expecting(chat, &Expected { has_background, ..Expected::default() })
    }

    pub fn begin_expecting(&self, chat: &str, expected: &Expected) -> Result<(Call, Survey)> {
        let turn = (chat, self.store.current_turn(chat, 1)?);
        self.store.begin_in_folder(turn, &self.root, &self.rules, expected)
    }

    pub fn begin(&self) -> Call {
        self.begin_in(CHAT, false).unwrap().0
    }

    pub fn begin_on(&self, chat: &str, names: &[impl AsRef<Path>]) -> Call {
        let paths: Vec<PathBuf> = names.iter().map(|it| self.root.join(it)).collect();
        let turn = (chat, self.store.current_turn(chat, 1).unwrap());
        self.store.begin_on_files(turn, &self.root, &LocalDisk, &paths, &self.rules).unwrap().0
    }

    pub fn finish(&self, call: Call) -> Survey {
        self.store.finish(call, &LocalDisk, &self.rules).unwrap()
    }

    pub fn command(&self, script: &str) -> Survey {
        let call = self.begin();
        self.sh(script);
        self.finish(call)
    }

    pub fn end_turn_of(&self, chat: &str) -> TurnId {
        self.store.recover(chat, &LocalDisk, |_| self.rules.clone(), &self.root).unwrap();
        let turn = self.store.current_turn(chat, 1).unwrap();
        self.store.mark_reported(chat, Some(turn)).unwrap();
        turn
    }

    pub fn end_turn(&self) -> TurnId {
        self.end_turn_of(CHAT)
    }

    /// A turn of one command.
    pub fn turn(&self, script: &str) -> TurnId {
        self.command(script);
        self.end_turn()
    }

    pub fn roll_back(&self, turns: &[TurnId], name: Option<&str>) -> Report {
        let path = name.map(|it| self.root.join(it));
        let selection = Selection { turns, path: path.as_deref() };
        let report = self.store.roll_back(CHAT, &selection, &LocalDisk, &self.rules).unwrap();
        self.store.mark_reported(CHAT, Some(report.id)).unwrap();
        report
    }

    /// Rolls back, and says what became of each file.
    pub fn told(&self, turn: TurnId, name: Option<&str>) -> Vec<String> {
        let files = self.roll_back(&[turn], name).files;
        files.iter().map(|it| format!("{} {:?}", self.name(&it.path), it.outcome)).collect()
    }

    pub fn changed(&self, turn: TurnId) -> Vec<String> {
        let files = self.store.changed_files(&[turn]).unwrap();
        files.iter().map(|it| self.name(&it.path)).collect()
    }

    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    pub fn names(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().map(|it| self.name(it)).collect()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }

    pub fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let path = entry.path();
                let metadata = entry.metadata().unwrap();
                let mode = metadata.permissions().mode() & 0o7777;
                let node = if metadata.is_dir() {
                    folders.push(path.clone());
                    Node::Folder(mode)
                } else if metadata.is_symlink() {
                    Node::Link(fs::read_link(&path).unwrap().into_os_string().into_vec())
                } else {
                    Node::File(fs::read(&path).unwrap(), mode)
                };
                tree.insert(path.strip_prefix(&self.root).unwrap().to_owned(), node);
            }
        }
        tree
    }

    /// Whether any file of the store has `text` in it.
    pub fn store_holds(&self, text: &str) -> bool {
        let files = fs::read_dir(self.scratch.path().join("store")).unwrap();
        let mut contents = files.filter_map(|it| fs::read(it.unwrap().path()).ok());
        contents.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }
}

/// Returns once the file system's clock has passed this moment.
pub fn let_clock_tick(rig: &Rig) {
    let now = std::time::SystemTime::now();
    let probe = rig.scratch.path().join("clock");
    loop {
        fs::write(&probe, "x").unwrap();
        if probe.metadata().unwrap().modified().unwrap() > now {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
