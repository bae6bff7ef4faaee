//! What each peer is doing. Presence is for people and peers to look at; delivery never reads it.

use std::collections::BTreeMap;

use hook_delivery::wake::Attention;
use serde::{Deserialize, Serialize};

use crate::event::{Event, Moment};
use crate::lineage::Lineage;
use crate::message::Name;
use crate::roster::Roster;
use crate::store::{Kind, Record};

/// The most sessions and servers of one name that are kept track of.
const MAX_TRACKED: usize = 64;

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

/// A live session, or a name that has none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Peer {
    /// Its name.
    pub name: Name,
    /// The address of this session alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Name>,
    /// Whether it is the session that asks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub you: bool,
    /// The roles whose messages it takes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<Name>,
    /// The state of its session.
    pub status: Status,
    /// What it waits for: a tool's name, or the harness's notice.
    pub activity: Option<String>,
    /// How much it lets channel posts disturb it.
    pub attention: Attention,
    /// When a hook last ran, to within 30 s, in seconds since the Unix epoch.
    pub seen_at: u64,
}

impl Peer {
    /// Whether it could take a message that the asker sends to `role`.
    pub(crate) fn could_serve(&self, role: &Name) -> bool {
        !self.you && self.status != Status::Offline && self.roles.contains(role)
    }
}

/// The presence of all that go by one name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Presence {
    /// As of the latest hook, whichever session ran it.
    #[serde(flatten)]
    latest: Sighting,
    /// By address.
    #[serde(default)]
    sessions: BTreeMap<Name, Sighting>,
    /// The MCP servers that have started and not yet stopped.
    #[serde(default)]
    servers: Vec<Option<Lineage>>,
}

impl Record for Presence {
    const KIND: Kind = Kind::Presence;
}

impl Presence {
    /// Takes in `event` of the session at `address`, which goes on working if `is_prolonged`.
    pub(crate) fn observe(
        &mut self,
        address: Option<&Name>,
        event: &Event,
        is_prolonged: bool,
        now: u64,
    ) {
        let own = address.map(|address| self.sessions.entry(address.clone()).or_default());
        for sighting in own.into_iter().chain([&mut self.latest]) {
            sighting.observe(event, now);
            if is_prolonged {
                sighting.status = Status::Working;
            }
        }
        self.sessions.retain(|_, sighting| sighting.status != Status::Offline);
        if self.sessions.len() > MAX_TRACKED {
            let oldest = self.sessions.values().map(|sighting| sighting.seen_at).min();
            self.sessions.retain(|_, sighting| Some(sighting.seen_at) != oldest);
        }
    }

    pub(crate) fn add_server(&mut self, server: Option<Lineage>, now: u64) {
        self.servers.retain(|server| may_run(server.as_ref()));
        if self.servers.len() >= MAX_TRACKED {
            self.servers.remove(0);
        }
        self.servers.push(server);
        self.latest.seen_at = now;
    }

    pub(crate) fn remove_server(&mut self, server: Option<&Lineage>) {
        if let Some(at) = self.servers.iter().position(|known| known.as_ref() == server) {
            self.servers.remove(at);
        }
    }

    /// The live sessions of `name`, or else the name itself. `asker` is the address that asks.
    pub(crate) fn into_peers(
        mut self,
        name: &Name,
        roster: &Roster,
        asker: Option<&Name>,
    ) -> Vec<Peer> {
        let mut peers = Vec::new();
        for (address, member) in roster.live() {
            let unseen = Sighting {
                status: Status::Idle,
                seen_at: member.active_at.as_secs(),
                ..Sighting::default()
            };
            let sighting = self.sessions.remove(address).unwrap_or(unseen);
            let peer = sighting.into_peer(name, roster, Some(address));
            peers.push(Peer {
                session: Some(address.clone()),
                you: asker == Some(address),
                ..peer
            });
        }
        if !peers.is_empty() {
            return peers;
        }
        let mut latest = self.latest;
        let last = latest.session.as_ref().map(|id| name.of_session(id));
        if last.as_ref().is_some_and(|address| roster.sessions.contains_key(address)) {
            (latest.status, latest.activity) = (Status::Offline, None);
        }
        if latest.status == Status::Offline && self.servers.iter().any(|it| may_run(it.as_ref())) {
            latest.status = Status::Idle;
        }
        let roles = roster.roles.iter().cloned().collect();
        vec![Peer { roles, ..latest.into_peer(name, roster, last.as_ref()) }]
    }
}

fn may_run(server: Option<&Lineage>) -> bool {
    server.and_then(Lineage::is_running) != Some(false)
}

/// What the hooks of a session have shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Sighting {
    status: Status,
    activity: Option<String>,
    seen_at: u64,
    session: Option<String>,
    /// The tool that was last about to run, which is the one that a permission prompt is for.
    tool: Option<String>,
}

impl Sighting {
    /// Takes in `event`, seen at `now`. Hooks run in parallel, so events may come out of order.
    fn observe(&mut self, event: &Event, now: u64) {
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

    fn into_peer(self, name: &Name, roster: &Roster, address: Option<&Name>) -> Peer {
        let one_line = |text: String| {
            let spaced =
                text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c });
            spaced.take(MAX_ACTIVITY_CHARS).collect()
        };
        Peer {
            name: name.clone(),
            session: None,
            you: false,
            roles: roster.roles_of(address).into_iter().collect(),
            status: self.status,
            activity: self.activity.map(one_line),
            attention: roster.state(address).attention(),
            seen_at: self.seen_at,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presence_follows_a_session_and_ignores_late_events() {
        let mut presence = Sighting::default();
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
