//! The ledger of an inbox: which messages were put before the model, and when they may be dropped.
//!
//! Printed is not delivered. A message leaves its queue only after the reply that carried it was
//! handed off, so delivery is at least once, and the ledger knows which copies may be repeats.
//!
//! The queues belong to the caller, who drives one exchange in this order:
//!
//! 1. Wait out [`Ledger::held_for`], then peek at the queues, which takes nothing from them.
//! 2. Label the entries that [`Ledger::was_surfaced`]. Call [`Ledger::surface`] and store the
//!    ledger, before anything is written.
//! 3. Write the reply.
//! 4. Drop the entries of [`Batch::to_commit`] from the queues.
//! 5. Call [`Ledger::release`] and store the ledger.
//!
//! The caller may die between any two steps. Time is a [`Duration`] since any epoch that the
//! callers share.
//!
//! ```
//! use std::time::Duration;
//! use hook_delivery::inbox::{Entry, Handoff, Lane, Ledger};
//!
//! let queue = [(Entry::new(Lane::Direct, 1), 40)];
//! let mut ledger = Ledger::default();
//!
//! let batch = ledger.surface(queue, 100, Duration::ZERO).unwrap();
//! assert!(batch.to_commit(Handoff::Failed).is_empty());
//! ledger.release(&batch);
//!
//! assert!(ledger.was_surfaced(queue[0].0));
//! let batch = ledger.surface(queue, 100, Duration::ZERO).unwrap();
//! assert_eq!(batch.to_commit(Handoff::Delivered), [queue[0].0]);
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How long a batch keeps other exchanges waiting. After that its owner is presumed dead.
///
/// The hold only spares the model needless repeats; nothing is lost if it ends too soon.
pub const HOLD: Duration = Duration::from_millis(500);

/// How many entries a ledger remembers as passed over. One that it forgets may be taken for a repeat.
const MAX_PASSED_OVER: usize = 256;

/// One of the queues of an inbox. Each is read strictly from its front, so messages that are held
/// back in one lane never stand in the way of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Lane {
    /// Messages addressed to the peer.
    Direct,
    /// Channel posts that name the peer.
    Mention,
    /// Other channel posts.
    Ambient,
    /// Posts of channels that the peer reads only when it asks to.
    Quiet,
}

impl Lane {
    /// Every lane.
    pub const ALL: &[Self] = &[Self::Direct, Self::Mention, Self::Ambient, Self::Quiet];

    /// The lane's name, as it is serialized.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Mention => "mention",
            Self::Ambient => "ambient",
            Self::Quiet => "quiet",
        }
    }
}

/// The place of a message in an inbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Entry {
    /// The queue that it waits in.
    pub lane: Lane,
    /// Its number: above zero, and above that of every message that arrived before it.
    pub id: u64,
}

impl Entry {
    /// The place `id` in `lane`.
    pub fn new(lane: Lane, id: u64) -> Self {
        Self { lane, id }
    }
}

/// The highest id that was seen in each lane.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Watermarks(BTreeMap<Lane, u64>);

impl Watermarks {
    pub(crate) fn covers(&self, entry: Entry) -> bool {
        self.0.get(&entry.lane).is_some_and(|&mark| entry.id <= mark)
    }

    pub(crate) fn raise(&mut self, entry: Entry) {
        let mark = self.0.entry(entry.lane).or_default();
        *mark = entry.id.max(*mark);
    }

    pub(crate) fn reset(&mut self, lane: Lane) {
        self.0.remove(&lane);
    }
}

/// What became of a reply. Doubt counts as failure, so there is no third case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handoff {
    /// The harness has all of it.
    Delivered,
    /// The harness is not known to have all of it.
    Failed,
}

/// What was surfaced from one inbox. Its size has a bound.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    surfaced: Watermarks,
    /// The number of the latest batch, which is the only one that can hold the inbox.
    batches: u64,
    held_since: Option<Duration>,
    /// How much longer than [`HOLD`] the latest batch holds the inbox.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    extension: Duration,
    /// The ids that the watermarks may cover although they were in no batch.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    passed_over: BTreeSet<u64>,
}

impl Ledger {
    /// Whether `entry` was part of a batch before, so that the model may have read it.
    pub fn was_surfaced(&self, entry: Entry) -> bool {
        self.surfaced.covers(entry) && !self.passed_over.contains(&entry.id)
    }

    /// Notes that a reader leaves `entry` for another, as a sender does with its own message. Call
    /// it before later entries are surfaced.
    pub fn pass_over(&mut self, entry: Entry) {
        if !self.surfaced.covers(entry) {
            self.passed_over.insert(entry.id);
        }
        if self.passed_over.len() > MAX_PASSED_OVER {
            self.passed_over.pop_first();
        }
    }

    /// Lets the latest batch hold the inbox for `extension` longer, as a distant store needs.
    pub fn extend_hold(&mut self, extension: Duration) {
        self.extension = extension;
    }

    /// How much longer another exchange holds the inbox, if one does.
    pub fn held_for(&self, now: Duration) -> Option<Duration> {
        // The distance counts in both directions, so a clock that is set back cannot lock the
        // inbox.
        let age = now.abs_diff(self.held_since?);
        HOLD.saturating_add(self.extension).checked_sub(age).filter(|left| !left.is_zero())
    }

    /// Takes the longest run from the front of `queue` whose sizes fit in `budget`, and holds the
    /// inbox for it.
    ///
    /// `queue` has the front of some lanes, by rising id, each entry with its size. Nothing
    /// overtakes an entry that does not fit. Returns `None` if the inbox is held or nothing fits.
    pub fn surface(
        &mut self,
        queue: impl IntoIterator<Item = (Entry, usize)>,
        mut budget: usize,
        now: Duration,
    ) -> Option<Batch> {
        if self.held_for(now).is_some() {
            return None;
        }
        let fitting = queue.into_iter().map_while(|(entry, size)| {
            budget = budget.checked_sub(size)?;
            Some(entry)
        });
        let entries: Vec<Entry> = fitting.collect();
        if entries.is_empty() {
            return None;
        }
        for &entry in &entries {
            self.surfaced.raise(entry);
            self.passed_over.remove(&entry.id);
        }
        self.extension = Duration::ZERO;
        self.batches = self.batches.wrapping_add(1);
        self.held_since = Some(now);
        Some(Batch { number: self.batches, entries })
    }

    /// Ends the hold of `batch`, unless a later batch has taken it over.
    pub fn release(&mut self, batch: &Batch) {
        if batch.number == self.batches {
            self.held_since = None;
        }
    }
}

/// The messages that one reply carries.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Batch {
    number: u64,
    entries: Vec<Entry>,
}

impl Batch {
    /// The entries, oldest first. There is at least one.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that may leave their queues after `handoff`.
    pub fn to_commit(&self, handoff: Handoff) -> &[Entry] {
        match handoff {
            Handoff::Delivered => &self.entries,
            Handoff::Failed => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::from_secs(100);

    fn direct(id: u64, size: usize) -> (Entry, usize) {
        (Entry::new(Lane::Direct, id), size)
    }

    #[test]
    fn a_small_message_does_not_overtake_one_that_does_not_fit() {
        let queue = [direct(1, 60), direct(2, 60), direct(3, 1)];
        let batch = Ledger::default().surface(queue, 100, NOW).unwrap();
        assert_eq!(batch.entries(), [queue[0].0]);
    }

    #[test]
    fn surfacing_one_lane_does_not_make_repeats_of_another() {
        let mut ledger = Ledger::default();
        let _batch = ledger.surface([direct(5, 1)], 100, NOW).unwrap();
        assert!(ledger.was_surfaced(Entry::new(Lane::Direct, 5)));
        assert!(!ledger.was_surfaced(Entry::new(Lane::Ambient, 4)));
    }

    #[test]
    fn a_hold_ends_by_itself_and_its_late_release_spares_the_next() {
        let mut ledger = Ledger::default();
        let stalled = ledger.surface([direct(1, 1)], 100, NOW).unwrap();
        assert_eq!(ledger.surface([direct(1, 1)], 100, NOW + HOLD / 2), None);

        let next = ledger.surface([direct(1, 1)], 100, NOW + HOLD).unwrap();
        ledger.release(&stalled);
        assert_eq!(ledger.held_for(NOW + HOLD), Some(HOLD));
        ledger.release(&next);
        assert_eq!(ledger.held_for(NOW + HOLD), None);
    }

    #[test]
    fn an_entry_that_was_passed_over_is_a_repeat_only_once_it_was_surfaced() {
        let mut ledger = Ledger::default();
        let (own, other) = (direct(1, 1), direct(2, 1));
        ledger.pass_over(own.0);
        let batch = ledger.surface([other], 100, NOW).unwrap();
        ledger.release(&batch);
        assert!(!ledger.was_surfaced(own.0));

        let _batch = ledger.surface([own], 100, NOW).unwrap();
        ledger.pass_over(own.0);
        assert!(ledger.was_surfaced(own.0));
    }

    #[test]
    fn an_extension_lasts_for_one_batch() {
        let mut ledger = Ledger::default();
        let _batch = ledger.surface([direct(1, 1)], 100, NOW).unwrap();
        ledger.extend_hold(HOLD);
        assert_eq!(ledger.held_for(NOW + HOLD), Some(HOLD));
        let _batch = ledger.surface([direct(1, 1)], 100, NOW + 2 * HOLD).unwrap();
        assert_eq!(ledger.held_for(NOW + 2 * HOLD), Some(HOLD));
    }

    #[test]
    fn a_clock_that_is_set_back_does_not_lock_the_inbox() {
        let mut ledger = Ledger::default();
        let _batch = ledger.surface([direct(1, 1)], 100, NOW).unwrap();
        assert_eq!(ledger.held_for(Duration::ZERO), None);
    }
}
