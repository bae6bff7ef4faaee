//! The command's process, up to the moment when it executes the shell. The rules of
//! [`init`](super::init) hold for all but [`Command::new`].

#![expect(unsafe_code)]

use std::ffi::{CString, c_char};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::ptr;

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::libc;
use nix::sched::{CloneFlags, unshare};
use nix::sys::prctl;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::SigSet;
use nix::sys::stat::Mode;
use nix::unistd;
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::plan::{Isolation, Outcome, Plan, Program, Stage, Stumble, cannot};
use super::step::errno;
use crate::confine::linux::observe::UNWATCHED;

pub(super) struct Command<'a> {
    plan: &'a Plan<'a>,
    argv: Vec<*const c_char>,
    envp: Vec<*const c_char>,
}

impl<'a> Command<'a> {
    pub(super) fn new(plan: &'a Plan<'a>) -> Self {
        let pointers = |strings: &[CString]| {
            strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
        };
        let Program { arguments, environment, .. } = &plan.program;
        Self { plan, argv: pointers(arguments), envp: pointers(environment) }
    }

    /// Gives up every right, checks that it has, and executes the shell.
    pub(super) fn start(&self, listener: &mut Option<OwnedFd>) -> Outcome {
        unistd::setsid().map_err(cannot("start a session"))?;
        // A core limit of 1 also keeps the system's crash reporter out.
        for &(resource, limit) in [(Resource::RLIMIT_CORE, 1)].iter().chain(&self.plan.limits) {
            let limit = getrlimit(resource).map_or(limit, |(_, hard)| hard.min(limit));
            setrlimit(resource, limit, limit).map_err(cannot("limit resources"))?;
        }
        // With no new privileges, not even root gets its capabilities back by executing.
        prctl::set_no_new_privs().map_err(cannot("give up new privileges"))?;
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )
        .map_err(|error| cannot("give up capabilities")(errno(error)))?;
        if let Isolation::Landlock { ruleset, .. } = &self.plan.isolation {
            // SAFETY: the call takes plain integers.
            let result =
                unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
            Errno::result(result).map_err(cannot("apply the Landlock ruleset"))?;
        }
        unistd::chdir(&*self.plan.cwd).map_err(|errno| Stumble { at: Stage::Cwd, errno })?;

        // The canary: each of these two succeeds for a process that is not confined. The first must
        // come before the filter, whose held calls nobody can answer until we have executed.
        let sees_outside = open(&*self.plan.forbidden, OFlag::O_CLOEXEC, Mode::empty()).is_ok();
        *listener = self.install_filter().map_err(|errno| Stumble { at: Stage::Filter, errno })?;
        if sees_outside || unshare(CloneFlags::empty()).is_ok() {
            return Err(cannot("contain the canary")(Errno::EPERM));
        }
        // Init has reset every handler, so a signal runs none of the caller's code.
        SigSet::empty().thread_set_mask().map_err(cannot("unblock signals"))?;
        Err(Stumble { at: Stage::Exec, errno: self.execute() })
    }

    fn install_filter(&self) -> nix::Result<Option<OwnedFd>> {
        let filter = self.plan.filter;
        let len = filter.len().try_into().map_err(|_| Errno::E2BIG)?;
        let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut() };
        let install = |flags: libc::c_ulong| {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            // SAFETY: the kernel only reads the program, which points to `len` instructions.
            Errno::result(unsafe {
                libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program)
            })
        };
        if !self.plan.listens {
            return install(0).map(|_| None);
        }
        let listener = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // The flag, from Linux 5.19, keeps signals from interrupting a call that we are answering.
        let fd = install(listener | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install(listener))?;
        let fd = fd.try_into().map_err(|_| Errno::EBADF)?;
        // SAFETY: the call returned a new descriptor, which nothing else owns.
        Ok(Some(unsafe { OwnedFd::from_raw_fd(fd) }))
    }

    /// Returns only on failure, with the most telling error.
    fn execute(&self) -> Errno {
        let mut failure = Errno::ENOENT;
        for path in &self.plan.program.candidates {
            // SAFETY: both arrays end in null, and point to strings that the plan keeps alive.
            unsafe {
                let (path, argv, envp) = (path.as_ptr(), self.argv.as_ptr(), self.envp.as_ptr());
                libc::syscall(libc::SYS_execveat, libc::AT_FDCWD, path, argv, envp, 0, UNWATCHED);
            }
            if !matches!(Errno::last(), Errno::ENOENT | Errno::ENOTDIR) {
                failure = Errno::last();
            }
        }
        failure
    }
}
