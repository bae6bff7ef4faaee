//! The waiter: a background hook that ends when its idle session should wake.
//!
//! It drives the same policy as the MCP server's pushes. It carries no message, since a session
//! may die after the waiter has written. The hooks of the turn that it starts deliver the inbox.

use std::os::unix::process::parent_id;
use std::time::{Duration, Instant};

use hook_delivery::inbox::Lane;
use hook_delivery::wake::WakePolicy;

use crate::clock;
use crate::error::Result;
use crate::lineage::Lineage;
use crate::message::{Message, Name};
use crate::relay::Relay;
use crate::roster::Roster;
use crate::waking::{POLL, notice};

/// How long to wait before a store that failed is tried again.
const RETRY: Duration = Duration::from_secs(2);

/// Claude Code 2.1.358 starts no turn for the ninth hook in a row that wakes it at once, which
/// would leave the session without a waiter. So after this many, a waiter backs off.
const MAX_QUICK_WAKES: u32 = 6;

/// A hook that has run this long was measured not to count as quick.
const BACK_OFF: Duration = Duration::from_secs(15);

enum Step {
    Wait,
    Wake(String),
    Quit,
}

/// What the session was when the waiter took over from the one before.
#[derive(Debug, Clone, Copy)]
struct Post {
    number: u64,
    active_at: Duration,
    generation: u64,
}

struct Waiter<'a> {
    relay: Relay,
    id: &'a str,
    address: Name,
    harness: Option<Lineage>,
    post: Option<Post>,
    started: Instant,
    backs_off: bool,
}

/// Waits for mail for the session `id`, and returns the notice to wake it with. Returns `None`
/// once the session is over, or has a later waiter. It `backs_off` for a harness that limits wakes.
pub(crate) fn wait(relay: &Relay, id: &str, backs_off: bool) -> Option<String> {
    let address = relay.name().of_session(id);
    let relay = relay.in_session(Some(address.clone()));
    let (harness, started) = (Lineage::of_harness(), Instant::now());
    let mut waiter = Waiter { relay, id, address, harness, post: None, started, backs_off };
    let parent = parent_id();
    while parent_id() == parent
        && waiter.harness.as_ref().and_then(Lineage::is_running) != Some(false)
    {
        match waiter.step() {
            Ok(Step::Wait) => std::thread::sleep(POLL),
            Ok(Step::Wake(notice)) => return Some(notice),
            Ok(Step::Quit) => break,
            // The session's other hooks report a failing store. Our stderr would reach the model.
            Err(_) => std::thread::sleep(RETRY),
        }
    }
    None
}

impl Waiter<'_> {
    fn take_over(&self) -> Result<Post> {
        let records = &self.relay.records;
        records.update(self.relay.name(), |roster: &mut Roster| {
            let member = roster.enrol(&self.address, self.id);
            member.ended = false;
            member.waiter += 1;
            let generation = records.generation();
            Post { number: member.waiter, active_at: member.active_at, generation }
        })
    }

    fn step(&mut self) -> Result<Step> {
        let post = match self.post {
            Some(post) => post,
            None => *self.post.insert(self.take_over()?),
        };
        let mut outlook = self.relay.look()?;
        let member = match outlook.roster.sessions.get(&self.address) {
            Some(member) if post.generation == self.relay.records.generation() => member,
            // The store was replaced.
            _ => {
                self.post = None;
                return Ok(Step::Wait);
            }
        };
        if member.ended || member.waiter != post.number {
            return Ok(Step::Quit);
        }
        let is_quick = self.started.elapsed() < BACK_OFF;
        if self.backs_off && is_quick && member.quick_wakes >= MAX_QUICK_WAKES {
            return Ok(Step::Wait);
        }
        // Only a later turn counts, since the end of the last may have gone unrecorded.
        let session = member.session;
        if session.is_in_turn() && member.active_at != post.active_at {
            return Ok(Step::Wait);
        }
        // A held message is still there after the turn that it started, and must not start another.
        let injected = session.attention().injected_lanes();
        let announced = member.announced;
        outlook.newest.retain(|message| injected.contains(&message.lane) || message.id > announced);

        let mut policy = WakePolicy::default();
        policy.set_channel_active(true);
        policy.observe(session, outlook.entries());
        let Some(push) = policy.poll_push(Duration::ZERO) else { return Ok(Step::Wait) };
        for message in outlook.newest.iter().filter(|message| session.is_woken_by(message.lane)) {
            if self.claim(message)? {
                // A wake that goes unnoted is better than none.
                let _ = self.note_wake(&outlook.newest, injected, is_quick);
                return Ok(Step::Wake(notice(outlook.message(push.about()).or(Some(message)))));
            }
        }
        Ok(Step::Wait)
    }

    /// Says whether this session is to be woken for `message`. Mail that several could take
    /// wakes one of them.
    fn claim(&self, message: &Message) -> Result<bool> {
        if message.mailbox == self.address {
            return Ok(true);
        }
        let owner = if message.role().is_some() { &message.mailbox } else { self.relay.name() };
        self.relay.records.update(owner, |roster: &mut Roster| {
            roster.claim(&self.address, message.id, clock::now())
        })
    }

    fn note_wake(&self, waiting: &[Message], injected: &[Lane], is_quick: bool) -> Result<()> {
        let held = waiting.iter().filter(|message| !injected.contains(&message.lane));
        let newest_held = held.map(Message::id).max().unwrap_or_default();
        self.relay.records.update(self.relay.name(), |roster: &mut Roster| {
            let member = roster.enrol(&self.address, self.id);
            member.announced = member.announced.max(newest_held);
            member.quick_wakes = if is_quick { member.quick_wakes.saturating_add(1) } else { 0 };
        })
    }
}
