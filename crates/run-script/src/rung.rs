//! The ways to confine a command, and what each gives.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// A backend: a way to confine a command. The best one that works on the machine is used, unless
/// [`RunOptions::rung`](crate::RunOptions::rung) or the variable `HOOKPROOF_CONFINEMENT` names one.
/// With `HOOKPROOF_CONFINEMENT=none` there is no backend, and untrusted commands are refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rung {
    /// Linux user, mount, process and network namespaces, with the project under an overlay.
    Namespaces,
    /// Linux Landlock and seccomp, in a copy of the project.
    Landlock,
    /// The macOS sandbox, in a copy of the project.
    Seatbelt,
}

impl Rung {
    pub(crate) const ALL: [Self; 3] = [Self::Namespaces, Self::Landlock, Self::Seatbelt];

    /// The name that `HOOKPROOF_CONFINEMENT` and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
        }
    }

    /// What a run on this backend enforces and records.
    pub fn confinement(self) -> Confinement {
        use Protection::{Disk, Files, Lifetime, Network, ProcessCount, ProcessView, Secrets};
        let all_records = vec![Record::Writes, Record::WriteAttempts, Record::Egress];
        let (enforced, recorded) = match self {
            Self::Namespaces => (
                vec![Files, Secrets, Network, Lifetime, ProcessCount, ProcessView, Disk],
                all_records,
            ),
            Self::Landlock => (vec![Files, Secrets, Network, Lifetime, ProcessCount], all_records),
            Self::Seatbelt => (vec![Files, Secrets, Network], vec![Record::Writes]),
        };
        Confinement { rung: self, enforced, recorded }
    }
}

impl fmt::Display for Rung {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The confinement that a run had.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Confinement {
    /// The backend that ran it.
    pub rung: Rung,
    /// What was enforced.
    pub enforced: Vec<Protection>,
    /// What was recorded.
    pub recorded: Vec<Record>,
}

impl Confinement {
    pub(crate) fn ends_every_process(&self) -> bool {
        self.enforced.contains(&Protection::Lifetime)
    }
}

/// Something that confinement enforces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Protection {
    /// No real file changes.
    Files,
    /// The user's home and environment are hidden.
    Secrets,
    /// Nothing leaves but by the allow-list, and the machine's own sockets are out of reach.
    Network,
    /// No process outlives the run.
    Lifetime,
    /// The number of processes is capped.
    ProcessCount,
    /// Other processes are invisible.
    ProcessView,
    /// The total of written bytes is capped.
    Disk,
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Files => "real files unchanged",
            Self::Secrets => "home and environment hidden",
            Self::Network => "no network",
            Self::Lifetime => "no process survives",
            Self::ProcessCount => "processes capped",
            Self::ProcessView => "other processes hidden",
            Self::Disk => "disk capped",
        })
    }
}

/// Something that confinement records.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Record {
    /// The paths that were left changed.
    Writes,
    /// Refused and transient writes.
    WriteAttempts,
    /// The destinations that were tried.
    Egress,
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Writes => "writes",
            Self::WriteAttempts => "write attempts",
            Self::Egress => "egress",
        })
    }
}
