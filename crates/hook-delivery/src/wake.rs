//! When to wake a session that has mail.
//!
//! No hook fires in an idle session, so a push is the only way to reach it. A push carries no
//! message: it starts a turn, whose hooks then deliver the inbox.
//!
//! The caller drives a [`WakePolicy`] in a loop: [`observe`](WakePolicy::observe) the inbox, send
//! what [`poll_push`](WakePolicy::poll_push) returns, report the outcome to
//! [`on_push`](WakePolicy::on_push), and come back no later than
//! [`poll_timeout`](WakePolicy::poll_timeout). Time is a [`Duration`] since any fixed epoch.
//!
//! ```
//! use std::time::Duration;
//! use hook_delivery::inbox::{Entry, Handoff, Lane};
//! use hook_delivery::wake::{WakePolicy, Session};
//!
//! let mut policy = WakePolicy::default();
//! policy.observe(Session::default(), [Entry::new(Lane::Direct, 1)]);
//! assert!(policy.poll_push(Duration::ZERO).is_none(), "no handshake yet");
//!
//! policy.set_channel_active(true);
//! let push = policy.poll_push(Duration::ZERO).unwrap();
//! policy.on_push(&push, Handoff::Failed, Duration::ZERO);
//! assert_eq!(policy.poll_timeout(), Some(Duration::from_secs(1)));
//! ```

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::inbox::{Entry, Handoff, Lane, Watermarks};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

/// After this many turns with no word from its user, mail starts no more turns of a session. So
/// two sessions cannot answer each other forever.
pub const MAX_UNATTENDED_TURNS: u32 = 25;

/// How much a peer lets channel posts disturb it. Direct messages always get through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attention {
    /// Every post is injected, and wakes an idle session.
    #[default]
    Open,
    /// Ambient posts wait for the next turn. Mentions wake.
    Dnd,
    /// Posts are held until the peer asks for them. A mention wakes it, once.
    Focus,
}

impl Attention {
    /// Every mode.
    pub const ALL: &[Self] = &[Self::Open, Self::Dnd, Self::Focus];

    /// The mode's name, as it is serialized.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Dnd => "dnd",
            Self::Focus => "focus",
        }
    }

    /// The lanes that hooks deliver unasked.
    pub fn injected_lanes(self) -> &'static [Lane] {
        match self {
            Self::Open | Self::Dnd => &[Lane::Direct, Lane::Mention, Lane::Ambient],
            Self::Focus => &[Lane::Direct],
        }
    }
}

/// What the wake policy knows of a session. It is kept apart from presence, which may fail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    attention: Attention,
    in_turn: bool,
    turns_ended: u64,
    #[serde(default)]
    unattended_turns: u32,
}

impl Session {
    /// The attention mode.
    pub fn attention(self) -> Attention {
        self.attention
    }

    /// Changes the attention mode.
    pub fn set_attention(&mut self, attention: Attention) {
        self.attention = attention;
    }

    /// Notes that the agent is at work.
    pub fn begin_turn(&mut self) {
        self.in_turn = true;
    }

    /// Notes that the agent has stopped, which makes a wake due for whatever it left unread.
    pub fn end_turn(&mut self) {
        self.in_turn = false;
        self.turns_ended = self.turns_ended.wrapping_add(1);
        self.unattended_turns = self.unattended_turns.saturating_add(1);
    }

    /// Notes that the user has spoken.
    pub fn attend(&mut self) {
        self.unattended_turns = 0;
    }

    /// Whether the agent is at work.
    pub fn is_in_turn(self) -> bool {
        self.in_turn
    }

    /// Whether it has had [`MAX_UNATTENDED_TURNS`], so that nothing wakes it.
    pub fn needs_user(self) -> bool {
        self.unattended_turns >= MAX_UNATTENDED_TURNS
    }

    /// Whether mail in `lane` is a reason to start a turn.
    pub fn is_woken_by(self, lane: Lane) -> bool {
        match lane {
            _ if self.needs_user() => false,
            Lane::Direct | Lane::Mention => true,
            Lane::Ambient => self.attention == Attention::Open && !self.in_turn,
            Lane::Quiet => false,
        }
    }
}

/// A wake to send.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Push {
    about: Option<Entry>,
    covers: Vec<Entry>,
    round: u64,
}

impl Push {
    /// The message to name in the notice, or `None` if the push stands for a backlog.
    pub fn about(&self) -> Option<Entry> {
        self.about
    }
}

#[derive(Debug, Clone, Copy)]
struct Retry {
    at: Duration,
    after: Duration,
}

/// Decides when a push is due. It sends none until it is [active](Self::set_channel_active).
#[derive(Debug, Clone, Default)]
pub struct WakePolicy {
    active: bool,
    session: Session,
    newest: Vec<Entry>,
    announced: Watermarks,
    /// Counts the times that `announced` was reset, so that a push from before cannot undo that.
    round: u64,
    /// Whether the next push stands for mail that piled up, and not for one arrival.
    catching_up: bool,
    retry: Option<Retry>,
}

impl WakePolicy {
    /// Says whether the client listens for pushes. Activation [reconciles](Self::reconcile), and
    /// deactivation stops the retries.
    #[doc(alias = "stop")]
    pub fn set_channel_active(&mut self, active: bool) {
        let activated = active && !self.active;
        self.active = active;
        self.retry = self.retry.filter(|_| active);
        if activated {
            self.reconcile();
        }
    }

    /// Makes a wake due again for all that is pending. Call it when the inbox is back after an
    /// outage, in which the end of a turn may have gone unrecorded.
    pub fn reconcile(&mut self) {
        self.announce_again(Lane::ALL);
    }

    /// Takes in the state of the session, and the newest entry of each lane that has any.
    pub fn observe(&mut self, session: Session, newest: impl IntoIterator<Item = Entry>) {
        let turn_ended = session.turns_ended != self.session.turns_ended;
        self.session = session;
        self.newest = newest.into_iter().collect();
        if turn_ended {
            // A held lane would still be unread after the next turn, and wake the session forever.
            self.announce_again(session.attention.injected_lanes());
        }
        if self.unannounced().next().is_none() {
            self.retry = None;
            self.catching_up = false;
        }
    }

    /// The push that is due at `now`. A mention goes before all else.
    pub fn poll_push(&self, now: Duration) -> Option<Push> {
        if !self.active || self.retry.is_some_and(|retry| now < retry.at) {
            return None;
        }
        let covers: Vec<Entry> = self.unannounced().collect();
        let about = match covers.as_slice() {
            [] => return None,
            [only] if !self.catching_up => Some(*only),
            several => several.iter().copied().find(|entry| entry.lane == Lane::Mention),
        };
        Some(Push { about, covers, round: self.round })
    }

    /// Takes in the outcome of `push`. A failed one is due again after 1 s, doubling up to 30 s.
    pub fn on_push(&mut self, push: &Push, handoff: Handoff, now: Duration) {
        match handoff {
            Handoff::Delivered => {
                self.retry = None;
                if push.round == self.round {
                    self.catching_up = false;
                    for &entry in &push.covers {
                        self.announced.raise(entry);
                    }
                }
            }
            Handoff::Failed => {
                let after =
                    self.retry.map_or(FIRST_RETRY, |last| LONGEST_RETRY.min(last.after * 2));
                self.retry = Some(Retry { at: now + after, after });
            }
        }
    }

    /// When a failed push is due again.
    pub fn poll_timeout(&self) -> Option<Duration> {
        self.retry.map(|retry| retry.at)
    }

    fn announce_again(&mut self, lanes: &[Lane]) {
        for &lane in lanes {
            self.announced.reset(lane);
        }
        self.round = self.round.wrapping_add(1);
        self.catching_up = true;
    }

    fn unannounced(&self) -> impl Iterator<Item = Entry> {
        let waking =
            self.newest.iter().copied().filter(|entry| self.session.is_woken_by(entry.lane));
        waking.filter(|&entry| !self.announced.covers(entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::ZERO;
    const DIRECT: Entry = Entry { lane: Lane::Direct, id: 1 };
    const MENTION: Entry = Entry { lane: Lane::Mention, id: 2 };

    fn session(attention: Attention, in_turn: bool) -> Session {
        Session { attention, in_turn, ..Session::default() }
    }

    fn activated(session: Session, newest: &[Entry]) -> WakePolicy {
        let mut policy = WakePolicy::default();
        policy.observe(session, newest.iter().copied());
        policy.set_channel_active(true);
        policy
    }

    fn deliver(policy: &mut WakePolicy) -> Option<Push> {
        let push = policy.poll_push(NOW)?;
        policy.on_push(&push, Handoff::Delivered, NOW);
        Some(push)
    }

    #[test]
    fn each_mode_wakes_for_its_own_lanes() {
        let waking = |session| {
            let wakes = |&lane| deliver(&mut activated(session, &[Entry::new(lane, 1)])).is_some();
            Lane::ALL.iter().map(wakes).collect::<Vec<_>>()
        };
        assert_eq!(waking(session(Attention::Open, false)), [true, true, true, false]);
        assert_eq!(waking(session(Attention::Open, true)), [true, true, false, false]);
        assert_eq!(waking(session(Attention::Dnd, false)), [true, true, false, false]);
        assert_eq!(waking(session(Attention::Focus, false)), [true, true, false, false]);
    }

    #[test]
    fn activation_names_a_mention_and_otherwise_the_backlog() {
        let focus = session(Attention::Focus, false);
        let first = |newest| deliver(&mut activated(focus, newest)).unwrap().about();
        assert_eq!(first(&[DIRECT, MENTION]), Some(MENTION));
        assert_eq!(first(&[DIRECT]), None);
    }

    #[test]
    fn only_its_own_push_clears_a_mention() {
        let focus = session(Attention::Focus, false);
        let mut policy = activated(focus, &[DIRECT]);
        let in_flight = policy.poll_push(NOW).unwrap();
        policy.observe(focus, [DIRECT, MENTION]);
        policy.on_push(&in_flight, Handoff::Delivered, NOW);
        assert_eq!(deliver(&mut policy).unwrap().about(), Some(MENTION));
        assert_eq!(deliver(&mut policy), None);
    }

    #[test]
    fn the_end_of_a_turn_wakes_again_but_not_for_held_mail() {
        for (pending, wakes_again) in [(DIRECT, true), (MENTION, false)] {
            let mut focus = session(Attention::Focus, true);
            let mut policy = activated(focus, &[pending]);
            assert!(deliver(&mut policy).is_some());
            focus.end_turn();
            policy.observe(focus, [pending]);
            assert_eq!(deliver(&mut policy).is_some(), wakes_again);
        }
    }

    #[test]
    fn wakes_stop_until_the_user_speaks() {
        let mut session = Session::default();
        let mut policy = activated(session, &[DIRECT]);
        for _ in 0..MAX_UNATTENDED_TURNS {
            assert!(deliver(&mut policy).is_some());
            session.end_turn();
            policy.observe(session, [DIRECT]);
        }
        assert_eq!(deliver(&mut policy), None);
        session.attend();
        policy.observe(session, [DIRECT]);
        assert!(deliver(&mut policy).is_some());
    }

    #[test]
    fn retries_double_up_to_a_bound_and_stop_with_the_mail() {
        let mut policy = activated(Session::default(), &[DIRECT]);
        let mut now = NOW;
        for seconds in [1, 2, 4, 8, 16, 30, 30] {
            let push = policy.poll_push(now).unwrap();
            policy.on_push(&push, Handoff::Failed, now);
            assert_eq!(policy.poll_push(now), None);
            now += Duration::from_secs(seconds);
            assert_eq!(policy.poll_timeout(), Some(now));
        }
        policy.observe(Session::default(), []);
        assert_eq!((policy.poll_timeout(), policy.poll_push(now)), (None, None));
    }
}
