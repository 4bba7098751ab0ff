mod damage;
mod deletion;
mod file_reads;
mod files;
mod runs;
mod scanning;
mod search;
mod totals;
mod transcripts;
mod upgrades;
mod versions;

use std::path::Path;
use std::sync::Arc;

use hermes_protocol::{ChatOptions, MASK, Problem, Redact};
use hermes_store::Store;

struct HidesHunter;

impl Redact for HidesHunter {
    fn redact(&self, text: &str) -> String {
        text.replace("hunter2-hunter2", MASK)
    }
}

fn open(home: &Path) -> Result<Store, Problem> {
    Store::open(home, Arc::new(HidesHunter))
}

fn options() -> ChatOptions {
    ChatOptions {
        folder: "/projects".into(),
        model: None,
        effort: None,
        servers_off: Vec::new(),
        mode: Default::default(),
    }
}
