//! Pinning a server's tools, the cautious preset, and the folders of its sandbox.

use hermes_protocol::{Caution, TrustOptions, TrustSummary};

use super::servers::{self, SECTION, entry_mut};
use super::{Editor, place_candidate};
use crate::server::{PIN_TOOLS, SANDBOX, sandbox_block, sandbox_draft};
use crate::yaml::Value;
use crate::{Candidate, Config, Result, ServerConfig, Values};

impl Editor {
    pub fn add_caution(&self, name: &str, caution: Caution) -> Result<()> {
        self.change(&format!("{SECTION}.{name}"), |snapshot, _| {
            entry_mut(&mut snapshot.root, name).map(|entry| add_caution(entry, caution))
        })
    }

    /// For reading only. An entry with no sandbox has nothing to add it to.
    pub fn add_sandbox_folder(&self, name: &str, folder: &str) -> Result<()> {
        self.change(&format!("{SECTION}.{name}.{SANDBOX}"), |snapshot, _| {
            let entry = entry_mut(&mut snapshot.root, name)?;
            if let Some(mut draft) =
                sandbox_draft(entry).filter(|it| !it.read.iter().any(|it| it == folder))
            {
                draft.read.push(folder.to_owned());
                *entry.slot(SANDBOX) = sandbox_block(&draft);
            }
            Ok(())
        })
    }
}

impl Candidate {
    /// `None` while the entry cannot be read, which the card's attempt then reports.
    pub fn trust_options(&self, config: &Config) -> Option<TrustOptions> {
        let (name, mut blank) = (&self.offer.name, config.snapshot.clone());
        // The form is still empty, and the summary is of a server whose fields are filled in.
        for wanted in &self.wanted {
            blank.variables.file.entry(wanted.name.clone()).or_insert_with(|| "1".into());
        }
        let summary = |caution| {
            let (mut snapshot, mut candidate) = (blank.clone(), self.clone());
            candidate.caution = caution;
            place_candidate(&mut snapshot, &candidate, &Values::default()).ok()?;
            let written = servers::entry(&snapshot.root, name).ok()?;
            let entry = ServerConfig::read(name, written, &snapshot).entry.ok()?;
            Some(TrustSummary { is_waived: config.approvals_are_off(), ..entry.trust_summary() })
        };
        Some(TrustOptions {
            usual: summary(Caution::Usual)?,
            pinned: summary(Caution::Pinned)?,
            cautious: summary(Caution::Cautious)?,
        })
    }
}

pub(super) fn add_caution(entry: &mut Value, caution: Caution) {
    if caution == Caution::Cautious {
        *entry.slot("trust") = Value::text("untrusted");
        *entry.slot_at(&["sampling", "enabled"]) = Value::bare(false);
    }
    if caution != Caution::Usual {
        *entry.slot(PIN_TOOLS) = Value::bare(true);
    }
}
