//! Everything that init needs, prepared beforehand.

use std::ffi::{CString, OsStr, OsString};
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::errno::Errno;
use nix::libc::sock_filter;
use nix::sys::resource::Resource;

use super::step::{Step, c_string};

#[derive(Debug)]
pub(crate) struct Plan<'a> {
    pub(crate) isolation: Isolation<'a>,
    /// What init does first.
    pub(crate) steps: Vec<Step>,
    /// Whether the supervisor has work to do between the steps and the command's start.
    pub(crate) pauses: bool,
    pub(crate) cwd: CString,
    /// Limits on resources, each unless a lower one is in force.
    pub(crate) limits: Vec<(Resource, u64)>,
    /// A directory that exists, and that the command's process must fail to open before it goes on.
    pub(crate) forbidden: CString,
    pub(crate) filter: &'static [sock_filter],
    /// Whether the filter holds calls, and so needs a listener.
    pub(crate) listens: bool,
    pub(crate) program: Program,
}

#[derive(Debug)]
pub(crate) enum Isolation<'a> {
    /// Init joins these user, network and mount namespaces, and heads a process namespace.
    Namespaces([BorrowedFd<'a>; 3]),
    /// Init stays where it is, and the command takes on a Landlock ruleset.
    Landlock {
        ruleset: BorrowedFd<'a>,
        /// Held until the command's processes are gone, so that their files are not removed sooner.
        lease: BorrowedFd<'a>,
    },
}

/// A program to execute.
#[derive(Debug)]
pub(crate) struct Program {
    /// The places where it may be, in order.
    pub(super) candidates: Vec<CString>,
    pub(super) arguments: Vec<CString>,
    pub(super) environment: Vec<CString>,
}

impl Program {
    /// `shell -c command`.
    pub(crate) fn shell(
        shell: &OsStr,
        command: &OsStr,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let mut search_path = OsString::from("/usr/bin:/bin");
        let mut environment = Vec::new();
        for (name, value) in variables {
            environment.push(c_string([&*name, &value].join(OsStr::new("="))));
            if name == "PATH" {
                search_path = value;
            }
        }
        let candidates = if shell.as_bytes().contains(&b'/') {
            vec![c_string(shell)]
        } else {
            let directories = std::env::split_paths(&search_path);
            directories.map(|directory| c_string(directory.join(Path::new(shell)))).collect()
        };
        let arguments = vec![c_string(shell), c"-c".into(), c_string(command)];
        Self { candidates, arguments, environment }
    }
}

/// Where setting up failed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stumble {
    pub(crate) at: Stage,
    pub(crate) errno: Errno,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// What could not be done.
    Action(&'static str),
    /// The index of one of the plan's steps.
    Step(usize),
    Cwd,
    Filter,
    Exec,
}

pub(super) type Outcome = Result<(), Stumble>;

pub(super) fn cannot(action: &'static str) -> impl Fn(Errno) -> Stumble {
    move |errno| Stumble { at: Stage::Action(action), errno }
}
