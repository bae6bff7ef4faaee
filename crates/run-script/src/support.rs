//! Which backend a machine gives.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Confinement, Record, Rung};

/// Which backend a machine gives, and why not a better one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Support {
    /// The best backend that works, if any does.
    pub rung: Option<Rung>,
    /// The better backends, best first.
    pub unavailable: Vec<Unavailable>,
    /// Why the backend cannot watch system calls here, if so. It then records writes and nothing
    /// else.
    pub unwatched: Option<String>,
}

impl Support {
    /// What runs on this machine enforce and record.
    pub fn confinement(&self) -> Option<Confinement> {
        let mut confinement = self.rung?.confinement();
        if self.unwatched.is_some() {
            confinement.recorded = vec![Record::Writes];
        }
        Some(confinement)
    }
}

impl fmt::Display for Support {
    /// One line for each backend that was considered.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unavailable = self.unavailable.iter().map(Unavailable::to_string);
        let available = self.rung.map(|rung| format!("{rung}: available"));
        f.write_str(&unavailable.chain(available).collect::<Vec<_>>().join("\n"))
    }
}

/// Why a backend cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Unavailable {
    /// The backend.
    pub rung: Rung,
    /// The step that failed, and how.
    pub reason: String,
    /// What would make it work.
    pub remedy: String,
    /// Whether the machine is only short of something, such as room in its temp directory. The
    /// backend itself may well work.
    pub is_temporary: bool,
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.rung, self.reason, self.remedy)
    }
}
