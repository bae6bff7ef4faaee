use crate::{HookInput, HookProtocol};

/// Whether a harness starts a hook, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// The hook is started.
    pub runs: bool,
    /// Why, or why not.
    pub reason: String,
    /// The condition could not be evaluated, so the harness may decide otherwise.
    pub is_guess: bool,
}

impl Selection {
    /// The hook is started.
    pub fn run(reason: impl Into<String>) -> Self {
        Self { runs: true, reason: reason.into(), is_guess: false }
    }

    /// The hook is taken to be started, though its condition could not be evaluated.
    pub fn guess(reason: impl Into<String>) -> Self {
        Self { is_guess: true, ..Self::run(reason) }
    }

    /// The hook is not started.
    pub fn skip(reason: impl Into<String>) -> Self {
        Self { runs: false, reason: reason.into(), is_guess: false }
    }
}

/// The directories that the path patterns of conditions start from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roots {
    /// The project. The event's `cwd` stands in if it is not given.
    pub project: Option<String>,
    /// The user's home.
    pub home: Option<String>,
}

impl Roots {
    /// The given roots.
    pub fn new(project: Option<String>, home: Option<String>) -> Self {
        Self { project, home }
    }
}

/// A harness's language for the condition on a hook.
pub trait ConditionGrammar: std::fmt::Debug + Send + Sync {
    /// Decides whether `condition`, which is not empty, admits `event`.
    fn select(
        &self,
        condition: &str,
        event: &HookInput,
        protocol: &HookProtocol,
        roots: &Roots,
    ) -> Selection;
}
