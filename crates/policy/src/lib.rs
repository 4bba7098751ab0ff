//! Decides whether a tool call runs, asks or is refused.

use std::path::Path;
use std::sync::Arc;

pub type PathFilter = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

/// A quick look at the names in a path, which starts at the working folder.
pub fn may_be_obeyed(relative: &Path) -> bool {
    relative.iter().any(|name| name == ".envrc")
}
