//! Lasting changes that wait for the user's yes.

use hermes_protocol::{HeldChange, Problem};

use crate::App;

impl App {
    /// Oldest first.
    pub fn held_changes(&self) -> Result<Vec<HeldChange>, Problem> {
        Ok(Vec::new())
    }

    /// Makes the change, or with `applies` false, forgets it.
    pub async fn settle_held(&self, id: i64, _applies: bool) -> Result<(), Problem> {
        Err(Problem::HeldUnknown { id })
    }

    /// `/held`. `None` if the argument cannot be read.
    pub(crate) async fn review_held(
        &self,
        argument: &str,
    ) -> Option<Result<Vec<HeldChange>, Problem>> {
        let settled = match argument.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(()),
            ["apply", id] => self.settle_held(id.parse().ok()?, true).await,
            ["discard", id] => self.settle_held(id.parse().ok()?, false).await,
            _ => return None,
        };
        Some(settled.and_then(|()| self.held_changes()))
    }
}
