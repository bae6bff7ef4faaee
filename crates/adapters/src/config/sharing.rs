//! Files that may be another harness's, or no harness's.

use std::collections::HashSet;

use super::{ConfigFile, FaultKind};
use crate::Harness;

impl ConfigFile {
    /// Whether the file speaks of hooks, or could not be read to tell.
    pub(crate) fn may_hold_hooks(&self) -> bool {
        let text = self.text.to_ascii_lowercase();
        let has_key = ["\"hook", "\"command\"", "\"bash\""].iter().any(|key| text.contains(key));
        has_key || text.contains('\0') || !self.faults.is_empty()
    }

    /// Says that other agents read this file too, as `harness` has just done.
    ///
    /// If some event of the file is this harness's alone, the author wrote for several at once, and
    /// the events of the others are no fault. If none is, the file is borrowed.
    pub(crate) fn share_with_others(&mut self, harness: &Harness) {
        let mut foreign = HashSet::new();
        for other in crate::all().filter(|other| other.name() != harness.name()) {
            foreign.extend(other.events());
        }
        let own: HashSet<_> = harness.events().collect();
        let is_own_alone = |event: &str| own.contains(event) && !foreign.contains(event);
        self.borrowed = !self.hooks.iter().any(|hook| is_own_alone(&hook.event));
        if self.borrowed {
            return;
        }
        self.hooks.retain(|hook| own.contains(&*hook.event) || !foreign.contains(&*hook.event));
        let hooks = &self.hooks;
        self.faults.retain(|fault| {
            fault.kind != FaultKind::UnknownEvent || hooks.iter().any(|hook| fault.concerns(hook))
        });
    }
}
