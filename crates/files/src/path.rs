//! Where a path really leads.

use std::fs;
use std::path::{Component, Path, PathBuf};

const MAX_LINKS: u32 = 40;

/// An absolute `path` with its links and `..` followed, also where it does not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    follow(path, &mut { MAX_LINKS })
}

fn follow(path: &Path, links_left: &mut u32) -> PathBuf {
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            _ => real.push(component),
        }
        if *links_left > 0
            && let Ok(target) = fs::read_link(&real)
        {
            *links_left -= 1;
            real.pop();
            real = follow(&real.join(target), links_left);
        }
    }
    real
}
