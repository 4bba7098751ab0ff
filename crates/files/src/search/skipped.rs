//! What a search has not looked through.

use std::collections::BTreeMap;

const NAMES_SHOWN: usize = 10;
const PRIVATE_NAMES_SHOWN: usize = 40;

pub const PRIVATE: &str = "it is private: a credential store, a denied path or Hermes' own";
pub const LINKED_FOLDER: &str = "it is a link to a folder; give it as `path`";
pub const NOT_A_FILE: &str = "it is a broken link, a pipe or a device";

/// For each reason, the first few names and the total count.
#[derive(Default)]
pub struct Skipped(BTreeMap<String, (Vec<String>, usize)>);

impl Skipped {
    pub fn add(&mut self, why: &str, name: String) {
        let (names, count) = self.0.entry(why.to_owned()).or_default();
        *count += 1;
        if names.len() < if why == PRIVATE { PRIVATE_NAMES_SHOWN } else { NAMES_SHOWN } {
            names.push(name);
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(why, (names, count))| {
            let more = match count - names.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            format!("\n[Skipped {}{more} ({why}).]", names.join(", "))
        })
    }
}
