//! A file system in memory, with links, hard links and mounts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use hermes_policy::{Disk, FileId, Stat};

#[derive(Clone)]
enum Node {
    Folder,
    File(u128),
    Link(PathBuf),
}

#[derive(Clone, Default)]
pub struct MemoryDisk {
    nodes: BTreeMap<PathBuf, Node>,
    /// Each place, and the path that shows there.
    mounts: Vec<(PathBuf, PathBuf)>,
    texts: BTreeMap<PathBuf, String>,
}

impl MemoryDisk {
    fn put(&mut self, path: &str, node: Node) {
        for folder in Path::new(path).ancestors().skip(1) {
            self.nodes.insert(folder.into(), Node::Folder);
        }
        self.nodes.insert(path.into(), node);
    }

    pub fn file(&mut self, path: &str) {
        self.put(path, Node::File(self.nodes.len() as u128));
    }

    pub fn write(&mut self, path: &str, text: &str) {
        self.file(path);
        self.texts.insert(path.into(), text.into());
    }

    pub fn link(&mut self, path: &str, target: &str) {
        self.put(path, Node::Link(target.into()));
    }

    pub fn hard_link(&mut self, path: &str, file: &str) {
        self.put(path, self.nodes[Path::new(file)].clone());
    }

    pub fn mount(&mut self, place: &str, shown: &str) {
        self.put(place, Node::Folder);
        self.mounts.push((place.into(), shown.into()));
    }

    fn unmounted(&self, path: &Path) -> PathBuf {
        let through = |(place, shown): &(PathBuf, PathBuf)| {
            Some(shown.components().chain(path.strip_prefix(place).ok()?.components()).collect())
        };
        self.mounts.iter().find_map(through).unwrap_or(path.into())
    }
}

impl Disk for MemoryDisk {
    fn real_path(&self, path: &Path) -> PathBuf {
        let mut real = PathBuf::new();
        for component in path.components() {
            match component {
                Component::ParentDir => drop(real.pop()),
                _ => real.push(component),
            }
            if let Some(Node::Link(target)) = self.nodes.get(&self.unmounted(&real)) {
                real.pop();
                real = self.real_path(&real.join(target));
            }
        }
        real
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        let path = self.unmounted(&self.real_path(path));
        Some(match self.nodes.get(&path)? {
            Node::File(number) => {
                let is_same = |it: &&Node| matches!(it, Node::File(other) if other == number);
                let names = self.nodes.values().filter(is_same).count() as u64;
                Stat { id: FileId(1, *number), is_folder: false, names }
            }
            _ => {
                let place = self.nodes.keys().position(|it| *it == path)? as u128;
                Stat { id: FileId(2, place), is_folder: true, names: 1 }
            }
        })
    }

    fn list(&self, folder: &Path, max: usize) -> Vec<(OsString, bool)> {
        let folder = self.unmounted(&self.real_path(folder));
        let inside = self.nodes.iter().filter(|(path, _)| path.parent() == Some(&folder));
        let entry = |(path, node): (&PathBuf, &Node)| {
            (path.file_name().unwrap().to_owned(), matches!(node, Node::Link(_)))
        };
        inside.map(entry).take(max).collect()
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.texts.get(&self.real_path(file)).cloned()
    }

    fn mount_points(&self) -> Vec<PathBuf> {
        self.mounts.iter().map(|(place, _)| place.clone()).collect()
    }
}
