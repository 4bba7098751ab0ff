//! Tells a call's own writes from what the user may have saved while it ran.
//!
//! No system says which process has written a file, so this goes by what the call names, and by
//! when and in what company each file changed.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::attribution::{OpenCall, time_of};
use crate::changes::Difference;
use crate::{Classifier, State};

/// More files than this at one moment are a program's work.
const MAX_SAVED_AT_ONCE: usize = 5;

/// What a call that may write in a folder is expected to do there.
#[derive(Debug, Clone, Default)]
pub struct Expected {
    /// The real paths that it says it writes. A folder stands for all that is in it.
    pub named: Vec<PathBuf>,
    /// Whether it is known to write nothing else.
    pub is_only_named: bool,
    /// A background process of the chat has run since the last call, and may have written too.
    pub has_background: bool,
}

/// The differences that one walk has found.
pub struct Evidence<'a> {
    pub differences: &'a [Difference],
    appeared: HashSet<&'a Path>,
    classifier: Classifier<'a>,
    moment: Duration,
    /// When each file that a person may edit was saved, in order. Most calls need none of this.
    times: OnceCell<Vec<SystemTime>>,
}

impl<'a> Evidence<'a> {
    pub fn new(folder: &'a Path, differences: &'a [Difference], moment: Duration) -> Self {
        let appeared =
            differences.iter().filter(|it| it.after.is_folder() && !it.before.is_folder());
        let appeared = appeared.map(|it| &*it.path).collect();
        let classifier = Classifier::new(folder);
        Self { differences, appeared, classifier, moment, times: OnceCell::new() }
    }

    pub fn time_of(&self, difference: &Difference) -> SystemTime {
        time_of(difference, &self.appeared)
    }

    /// `calls` are those of the turn that ran at the time. With none, a background process did.
    pub fn may_be_users(&self, difference: &Difference, calls: &[&OpenCall]) -> bool {
        let explains = |call: &&OpenCall| {
            call.named.iter().any(|it| difference.path.starts_with(it))
                || !call.is_only_named && self.is_at_start_or_end(difference, call)
        };
        let has_program = calls.is_empty() || calls.iter().any(|call| !call.is_only_named);
        self.is_edit(difference)
            && !calls.iter().any(explains)
            && !(has_program && self.is_one_of_many(difference))
    }

    /// Taking back a deletion or an empty folder loses nothing, and nobody edits a build's output.
    fn is_edit(&self, difference: &Difference) -> bool {
        difference.after != State::Absent
            && !difference.after.is_folder()
            && !self.classifier.is_output(&difference.path)
    }

    /// A quick program writes as it starts, and a slow one writes its result as it ends.
    fn is_at_start_or_end(&self, difference: &Difference, call: &OpenCall) -> bool {
        let middle = call.began_at + self.moment..call.last_seen - self.moment;
        middle.is_empty() || !middle.contains(&self.time_of(difference))
    }

    fn is_one_of_many(&self, difference: &Difference) -> bool {
        let times = self.times.get_or_init(|| {
            let edits = self.differences.iter().filter(|it| self.is_edit(it));
            let mut times: Vec<SystemTime> = edits.map(|it| self.time_of(it)).collect();
            times.sort();
            times
        });
        let time = self.time_of(difference);
        let first = times.partition_point(|it| *it + self.moment < time);
        times.partition_point(|it| *it <= time + self.moment) - first > MAX_SAVED_AT_ONCE
    }
}
