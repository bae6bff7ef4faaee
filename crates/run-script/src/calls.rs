//! The programs that a command started and the paths that it looked for.

use std::path::PathBuf;

/// What a command asked of the file system. See
/// [`RunOptions::record_calls`](crate::RunOptions::record_calls).
///
/// A path is absolute and spelled as on the real machine, with its links not followed. Each list
/// has it once, in order of first use. One that the command sought and then made is in both
/// `missing` and `read`. Paths in `/proc` and `/dev`, other than `/dev/shm`, are left out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Calls {
    /// Each execution of a file that exists, in order. The shell that runs the command is not one.
    pub programs: Vec<Program>,
    /// The existing paths that it opened for reading, listed, examined or entered.
    pub read: Vec<PathBuf>,
    /// The paths that it sought and that were not there. A file that it opens so as to create it is
    /// not sought.
    pub missing: Vec<PathBuf>,
    /// The paths that it sought and would have found, had confinement not hidden or refused them.
    pub hidden: Vec<PathBuf>,
    /// Whether a list is incomplete: it was full, or a process could not be looked into.
    pub is_cut: bool,
}

/// A program that a command started.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The file that was executed. For a script it is the script, not its interpreter.
    pub path: PathBuf,
    /// The arguments after the program's own name: at most 64, of up to 4 KiB each. Where something
    /// was left out, the last one that is affected ends in `…`.
    pub args: Vec<String>,
}

impl Program {
    /// A program for a fake result.
    pub fn new(
        path: impl Into<PathBuf>,
        args: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { path: path.into(), args: args.into_iter().map(Into::into).collect() }
    }
}
