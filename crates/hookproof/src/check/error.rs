//! Why a check could not be made.

use std::error::Error;
use std::fmt;

type Cause = Box<dyn Error + Send + Sync>;

/// Why a project could not be checked.
///
/// ```
/// use hookproof::check::{CheckErrorKind, CheckOptions, check};
///
/// let project = tempfile::tempdir()?;
/// let kind = |path, options| check(path, options).unwrap_err().kind();
/// let (missing, all) = (project.path().join("missing"), CheckOptions::new());
/// assert_eq!(kind(&missing, &all), CheckErrorKind::Project);
///
/// let one = CheckOptions::new().only("lint.sh");
/// assert_eq!(kind(project.path(), &one), CheckErrorKind::NoSuchHook);
///
/// std::fs::write(project.path().join("hookproof.toml"), "version =")?;
/// assert_eq!(kind(project.path(), &all), CheckErrorKind::Settings);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct CheckError {
    kind: CheckErrorKind,
    cause: Cause,
}

/// What a [`CheckError`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckErrorKind {
    /// The path is not a directory that can be read.
    Project,
    /// The project's `hookproof.toml` is invalid.
    Settings,
    /// No hook has the text that was given to [`only`](super::CheckOptions::only).
    NoSuchHook,
    /// The machine could not make a run, for instance because its temp directory is full.
    Machine,
}

impl CheckError {
    /// What it is about.
    pub fn kind(&self) -> CheckErrorKind {
        self.kind
    }

    pub(super) fn project(cause: impl Into<Cause>) -> Self {
        Self { kind: CheckErrorKind::Project, cause: cause.into() }
    }

    pub(super) fn settings(cause: impl Into<Cause>) -> Self {
        Self { kind: CheckErrorKind::Settings, cause: cause.into() }
    }

    pub(super) fn no_such_hook(cause: impl Into<Cause>) -> Self {
        Self { kind: CheckErrorKind::NoSuchHook, cause: cause.into() }
    }

    pub(super) fn machine(cause: impl Into<Cause>) -> Self {
        Self { kind: CheckErrorKind::Machine, cause: cause.into() }
    }
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl Error for CheckError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.source()
    }
}
