//! Pinning a server's tools, the cautious preset, and the folders of its sandbox.

use hermes_protocol::CautionLevel;

use super::Editor;
use super::servers::{SECTION, entry_mut};
use crate::Result;
use crate::server::{PIN_TOOLS, SANDBOX, sandbox_block, sandbox_draft};
use crate::yaml::Value;

impl Editor {
    pub fn add_caution(&self, name: &str, caution: CautionLevel) -> Result<()> {
        self.change(&format!("{SECTION}.{name}"), |snapshot, _| {
            entry_mut(&mut snapshot.root, name).map(|entry| add_caution(entry, caution))
        })
    }

    /// Lets a confined server read `folder`. It does nothing for a server without a sandbox.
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

pub fn add_caution(entry: &mut Value, caution: CautionLevel) {
    if caution == CautionLevel::Cautious {
        *entry.slot("trust") = Value::text("untrusted");
        *entry.slot_at(&["sampling", "enabled"]) = Value::bare(false);
    }
    if caution != CautionLevel::Usual {
        *entry.slot(PIN_TOOLS) = Value::bare(true);
    }
}
