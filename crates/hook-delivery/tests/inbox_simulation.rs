//! The ledger and the wake policy, driven together through random failures on a simulated clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use hook_delivery::inbox::{Batch, Entry, HOLD, Handoff, Lane, Ledger};
use hook_delivery::wake::{Attention, Push, Session, WakePolicy};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const BUDGET: usize = 100;

/// How an exchange that has surfaced a batch ends.
#[derive(Debug, Clone, Copy)]
enum Fate {
    Confirmed,
    WriteFails,
    DiesBeforeWriting,
    ConfirmationLost,
    DiesAfterCommitting,
}

#[derive(Debug, Clone)]
enum Step {
    Send(Lane, usize),
    StartHook,
    FinishHook(Index, Fate),
    /// A turn whose start is not `recorded` is one whose status write failed.
    BeginTurn {
        recorded: bool,
    },
    EndTurn,
    Attend(Attention),
    Connect(bool),
    RestartServer,
    StartPush,
    FinishPush(Handoff),
    Wait(Duration),
}

fn step() -> impl Strategy<Value = Step> {
    use Fate::{ConfirmationLost, Confirmed, DiesAfterCommitting, DiesBeforeWriting, WriteFails};
    let fates = &[Confirmed, WriteFails, DiesBeforeWriting, ConfirmationLost, DiesAfterCommitting];
    prop_oneof![
        4 => (select(Lane::ALL), 1..=BUDGET).prop_map(|(lane, size)| Step::Send(lane, size)),
        4 => Just(Step::StartHook),
        4 => (any::<Index>(), select(fates)).prop_map(|(hook, fate)| Step::FinishHook(hook, fate)),
        1 => any::<bool>().prop_map(|recorded| Step::BeginTurn { recorded }),
        2 => Just(Step::EndTurn),
        1 => select(Attention::ALL).prop_map(Step::Attend),
        1 => prop_oneof![any::<bool>().prop_map(Step::Connect), Just(Step::RestartServer)],
        4 => Just(Step::StartPush),
        4 => select(&[Handoff::Delivered, Handoff::Failed]).prop_map(Step::FinishPush),
        3 => (0..2000_u64).prop_map(|millis| Step::Wait(Duration::from_millis(millis))),
    ]
}

/// An exchange under way.
struct Hook {
    batch: Batch,
    /// The ledger that its labels come from.
    before: Ledger,
}

#[derive(Default)]
struct World {
    now: Duration,
    sent: Vec<Entry>,
    queue: BTreeMap<u64, (Entry, usize)>,
    ledger: Ledger,
    hooks: Vec<Hook>,
    session: Session,
    policy: WakePolicy,
    connected: bool,
    push: Option<Push>,
    /// Whether a push has reached the session since its last turn ended.
    woken: bool,
    newest_mention_named: u64,
    read: BTreeSet<u64>,
    read_without_label: BTreeSet<u64>,
}

impl World {
    fn apply(&mut self, step: &Step) {
        match *step {
            Step::Send(lane, size) => {
                let entry = Entry::new(lane, self.sent.len() as u64 + 1);
                self.sent.push(entry);
                self.queue.insert(entry.id, (entry, size));
            }
            Step::StartHook => self.start_hook(self.session.attention().injected_lanes()),
            Step::FinishHook(hook, fate) if !self.hooks.is_empty() => {
                let hook = self.hooks.remove(hook.index(self.hooks.len()));
                self.finish_hook(&hook, fate);
            }
            Step::BeginTurn { recorded: true } => self.session.begin_turn(),
            Step::FinishHook(..) | Step::BeginTurn { recorded: false } => {}
            Step::EndTurn => {
                self.session.end_turn();
                self.woken = false;
            }
            Step::Attend(attention) => self.session.set_attention(attention),
            Step::Connect(connected) => {
                self.connected = connected;
                self.policy.set_channel_active(connected);
            }
            Step::RestartServer => {
                (self.policy, self.push, self.connected) = (WakePolicy::default(), None, false);
            }
            Step::StartPush => self.start_push(),
            Step::FinishPush(handoff) => self.finish_push(handoff),
            Step::Wait(time) => self.now += time,
        }
    }

    fn pending(&self, lanes: &[Lane]) -> Vec<(Entry, usize)> {
        self.queue.values().copied().filter(|(entry, _)| lanes.contains(&entry.lane)).collect()
    }

    fn newest(&self, lane: Lane) -> Option<Entry> {
        self.pending(&[lane]).pop().map(|(entry, _)| entry)
    }

    fn start_hook(&mut self, lanes: &[Lane]) {
        let before = self.ledger.clone();
        let batch = self.ledger.surface(self.pending(lanes), BUDGET, self.now);
        self.hooks.extend(batch.map(|batch| Hook { batch, before }));
    }

    fn finish_hook(&mut self, Hook { batch, before }: &Hook, fate: Fate) {
        let (arrives, reported, releases) = match fate {
            Fate::Confirmed => (true, Some(Handoff::Delivered), true),
            Fate::WriteFails => (false, Some(Handoff::Failed), true),
            Fate::DiesBeforeWriting => (false, None, false),
            Fate::ConfirmationLost => (true, None, false),
            Fate::DiesAfterCommitting => (true, Some(Handoff::Delivered), false),
        };
        if arrives {
            self.read_batch(batch, before);
        }
        for entry in reported.map_or(&[][..], |handoff| batch.to_commit(handoff)) {
            assert!(self.read.contains(&entry.id), "{entry:?} was dropped unread");
            self.queue.remove(&entry.id);
        }
        if releases {
            self.ledger.release(batch);
        }
    }

    fn read_batch(&mut self, batch: &Batch, before: &Ledger) {
        for &entry in batch.entries() {
            let mut earlier = self.sent.iter().filter(|e| e.lane == entry.lane && e.id < entry.id);
            assert!(earlier.all(|e| self.read.contains(&e.id)), "{entry:?} overtook a message");
            self.read.insert(entry.id);
            let labelled = before.was_surfaced(entry);
            assert!(labelled || self.read_without_label.insert(entry.id), "unlabelled {entry:?}");
        }
    }

    fn start_push(&mut self) {
        let newest: Vec<_> = Lane::ALL.iter().filter_map(|&lane| self.newest(lane)).collect();
        self.policy.observe(self.session, newest);
        if self.push.is_none() {
            self.push = self.policy.poll_push(self.now);
            if self.push.is_some() {
                assert!(self.connected, "a push before the handshake");
                assert!(!self.pending(self.waking_lanes()).is_empty(), "a push for held mail");
            }
        }
    }

    fn finish_push(&mut self, handoff: Handoff) {
        let Some(push) = self.push.take() else { return };
        self.policy.on_push(&push, handoff, self.now);
        if handoff == Handoff::Delivered {
            self.woken = true;
            if let Some(mention) = push.about().filter(|entry| entry.lane == Lane::Mention) {
                self.newest_mention_named = mention.id;
            }
        }
    }

    fn waking_lanes(&self) -> &'static [Lane] {
        match self.session.attention() {
            Attention::Open => &[Lane::Direct, Lane::Mention, Lane::Ambient],
            _ => &[Lane::Direct, Lane::Mention],
        }
    }

    /// Ends the failures. From here on the session takes a turn only when a push wakes it.
    fn run_unattended(&mut self) {
        self.hooks.clear();
        self.apply(&Step::Connect(true));
        self.apply(&Step::EndTurn);
        for _ in 0..=self.sent.len() + 1 {
            self.now = self.policy.poll_timeout().unwrap_or_default().max(self.now + HOLD);
            self.start_push();
            self.finish_push(Handoff::Delivered);
            if self.woken {
                self.session.begin_turn();
                self.exchange(self.session.attention().injected_lanes());
                self.apply(&Step::EndTurn);
            }
        }
    }

    fn exchange(&mut self, lanes: &[Lane]) {
        self.start_hook(lanes);
        if let Some(hook) = self.hooks.pop() {
            self.finish_hook(&hook, Fate::Confirmed);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_message_is_lost_and_no_due_wake_stays_unsent(steps in prop::collection::vec(step(), 0..120)) {
        let mut world = World::default();
        for step in &steps {
            world.apply(step);
        }
        world.run_unattended();

        let injected = world.session.attention().injected_lanes();
        let unwoken = world.pending(world.waking_lanes());
        prop_assert!(unwoken.iter().all(|(entry, _)| !injected.contains(&entry.lane)), "{unwoken:?}");
        if let Some(held) = world.newest(Lane::Mention) {
            prop_assert_eq!(held.id, world.newest_mention_named);
        }
        world.start_push();
        prop_assert_eq!((world.push.take(), world.policy.poll_timeout()), (None, None));

        for _ in 0..world.queue.len() {
            world.exchange(Lane::ALL);
        }
        prop_assert_eq!(world.read.len(), world.sent.len());
    }
}
