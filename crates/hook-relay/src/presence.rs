//! What each peer is doing. Presence is for people and peers to look at; delivery never reads it.

use hook_delivery::wake::Attention;
use serde::{Deserialize, Serialize};

use crate::hook::{Event, Moment};
use crate::message::Name;
use crate::relay::Record;
use crate::store::Kind;

/// An unchanged presence is written again only after this many seconds.
const HEARTBEAT: u64 = 30;
const MAX_ACTIVITY_CHARS: usize = 80;

/// The state of a peer's session, as of its last hook.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Between turns.
    Idle,
    /// In a turn.
    Working,
    /// Waiting for its user.
    Waiting,
    /// The session has ended.
    #[default]
    Offline,
}

impl Status {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Offline => "offline",
        }
    }
}

/// A peer whose hooks have run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Peer {
    /// Its name.
    pub name: Name,
    /// The state of its session.
    pub status: Status,
    /// What it waits for: a tool's name, or the harness's notice.
    pub activity: Option<String>,
    /// How much it lets channel posts disturb it.
    pub attention: Attention,
    /// When a hook last ran, to within 30 s, in seconds since the Unix epoch.
    pub seen_at: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Presence {
    status: Status,
    activity: Option<String>,
    seen_at: u64,
    session: Option<String>,
    /// The tool that was last about to run, which is the one that a permission prompt is for.
    tool: Option<String>,
}

impl Record for Presence {
    const KIND: Kind = Kind::Presence;
}

impl Presence {
    /// Takes in `event`, seen at `now`. Hooks run in parallel, so events may come out of order.
    pub(crate) fn observe(&mut self, event: &Event, now: u64) {
        let before = self.clone();
        let session = event.text("session_id");
        let in_turn = self.status == Status::Working && self.session == session;
        self.status = match event.moment() {
            Some(Moment::SessionStarted) if !in_turn => Status::Idle,
            Some(Moment::TurnStarted | Moment::ToolStarting) => Status::Working,
            Some(Moment::ToolFinished) if self.status != Status::Idle => Status::Working,
            Some(Moment::Waiting) => Status::Waiting,
            Some(Moment::TurnEnded | Moment::TurnFailed) => Status::Idle,
            Some(Moment::SessionEnded) => Status::Offline,
            Some(Moment::SessionStarted | Moment::ToolFinished) | None => self.status,
        };
        self.tool = match event.moment() {
            Some(Moment::ToolStarting) => event.text("tool_name"),
            Some(Moment::Waiting) | None => event.text("tool_name").or(self.tool.take()),
            Some(_) => None,
        };
        if event.moment() == Some(Moment::Waiting) {
            self.activity = self.tool.clone().or_else(|| event.text("message"));
        } else if self.status != Status::Waiting {
            self.activity = None;
        }
        self.session = session;
        if *self != before || now.abs_diff(self.seen_at) >= HEARTBEAT {
            self.seen_at = now;
        }
    }

    pub(crate) fn into_peer(self, name: Name, attention: Attention) -> Peer {
        let one_line = |text: String| {
            let spaced =
                text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c });
            spaced.take(MAX_ACTIVITY_CHARS).collect()
        };
        let activity = self.activity.map(one_line);
        Peer { name, status: self.status, activity, attention, seen_at: self.seen_at }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presence_follows_a_session_and_ignores_late_events() {
        let mut presence = Presence::default();
        for (name, fields, status, activity) in [
            ("SessionStart", "", Status::Idle, None),
            ("UserPromptSubmit", "", Status::Working, None),
            ("SessionStart", "", Status::Working, None),
            ("PreToolUse", r#","tool_name":"Bash""#, Status::Working, None),
            ("Notification", r#","message":"May I?""#, Status::Waiting, Some("Bash")),
            ("PostToolBatch", "", Status::Working, None),
            ("Stop", "", Status::Idle, None),
            ("PostToolUse", "", Status::Idle, None),
            ("PreToolUse", r#","agent_id":"background""#, Status::Idle, None),
            ("Notification", r#","message":"Go on?""#, Status::Waiting, Some("Go on?")),
            ("SessionEnd", "", Status::Offline, None),
        ] {
            let json = format!(r#"{{"hook_event_name":"{name}"{fields}}}"#);
            presence.observe(&Event::parse(json.as_bytes()).unwrap(), 0);
            assert_eq!(
                (presence.status, presence.activity.as_deref()),
                (status, activity),
                "{json}"
            );
        }
    }
}
