//! Puts tool calls together from deltas. Servers leave out `index` or `id`, give every call the
//! same ones, or repeat them on every delta, so no single field tells where a call begins.

use serde_json::Value;

use crate::draft::{CallSlot, Draft};
use crate::failure::Failure;
use crate::json::is_object;

pub struct Delta<'a> {
    pub index: Option<u64>,
    pub id: &'a str,
    pub name: &'a str,
    pub arguments: &'a str,
    /// Where Gemini puts its thought signature.
    pub extra: Option<&'a Value>,
}

struct Open {
    index: Option<u64>,
    slot: CallSlot,
    /// The name was repeated after the arguments were complete. That is either an echo or the start
    /// of the next call.
    named_again: bool,
}

#[derive(Default)]
pub struct Calls(Vec<Open>);

impl Calls {
    pub fn add(&mut self, delta: &Delta<'_>, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let slot = match self.latest_for(delta, draft) {
            Some(at) => self.continued(at, delta, draft)?,
            None if [delta.id, delta.name, delta.arguments.trim()] == ["", "", ""] => return Ok(()),
            None => self.begin(delta, delta.name, draft)?,
        };
        if let Some(extra) = delta.extra {
            draft.keep_with_call(slot, extra);
        }
        Ok(())
    }

    fn latest_for(&self, delta: &Delta<'_>, draft: &mut Draft<'_>) -> Option<usize> {
        let at_index = |open: &Open| delta.index.is_none() || open.index == delta.index;
        let with_id = |open: &Open| {
            at_index(open) && !delta.id.is_empty() && draft.call(open.slot).id.0 == delta.id
        };
        self.0.iter().rposition(with_id).or_else(|| self.0.iter().rposition(at_index))
    }

    fn continued(
        &mut self,
        at: usize,
        delta: &Delta<'_>,
        draft: &mut Draft<'_>,
    ) -> Result<CallSlot, Failure> {
        let open = &mut self.0[at];
        let slot = open.slot;
        let named = !delta.name.is_empty();
        let call = draft.call(slot);
        let differs = |new: &str, old: &str| !new.is_empty() && !old.is_empty() && new != old;
        if differs(delta.name, &call.name) || (named && differs(delta.id, &call.id.0)) {
            return self.begin(delta, delta.name, draft);
        }
        if delta.arguments.trim_start().starts_with('{') && is_object(&call.arguments) {
            let same_id = !delta.id.is_empty() && delta.id == call.id.0;
            let announced = named || open.named_again;
            if call.arguments == delta.arguments && (same_id || !announced) {
                // Some servers repeat the whole call at the end.
                return Ok(slot);
            }
            if call.arguments == "{}" && (same_id || !announced) {
                call.arguments.clear();
            } else if announced {
                let name = call.name.clone();
                return self.begin(delta, &name, draft);
            }
        } else if named && delta.arguments.is_empty() && delta.id.is_empty() {
            open.named_again = is_object(&call.arguments);
        }
        if call.id.0.is_empty() {
            call.id.0 = delta.id.into();
        }
        if call.name.is_empty() {
            call.name = delta.name.into();
        }
        draft.add_arguments(slot, delta.arguments);
        Ok(slot)
    }

    fn begin(
        &mut self,
        delta: &Delta<'_>,
        name: &str,
        draft: &mut Draft<'_>,
    ) -> Result<CallSlot, Failure> {
        let slot = draft.begin_call(delta.id, name)?;
        draft.add_arguments(slot, delta.arguments);
        self.0.push(Open { index: delta.index, slot, named_again: false });
        Ok(slot)
    }
}
