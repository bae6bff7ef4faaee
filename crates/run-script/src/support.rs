//! Which rung a machine gives.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::Rung;

/// Which rung a machine gives, and why not a better one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Support {
    /// The best rung that works, if any does.
    pub rung: Option<Rung>,
    /// The better rungs, best first.
    pub unavailable: Vec<Unavailable>,
}

impl fmt::Display for Support {
    /// One line for each rung that was considered.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unavailable = self.unavailable.iter().map(Unavailable::to_string);
        let available = self.rung.map(|rung| format!("{rung}: available"));
        f.write_str(&unavailable.chain(available).collect::<Vec<_>>().join("\n"))
    }
}

/// Why a rung cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Unavailable {
    /// The rung.
    pub rung: Rung,
    /// The step that failed, and how.
    pub reason: String,
    /// What would make it work.
    pub remedy: String,
}

impl fmt::Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}; {}", self.rung, self.reason, self.remedy)
    }
}
