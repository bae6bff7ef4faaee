//! Finding and holding on to a command's processes on Linux.

use std::collections::HashSet;
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use nix::errno::Errno;
use nix::libc;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rustix::process::{PidfdFlags, pidfd_open};

/// The living descendants of `root`, parents first. The search ends once it has found `enough`.
pub(crate) fn descendants(root: Pid, enough: usize) -> Vec<Pid> {
    let mut found = children(root);
    let mut searched = 0;
    while searched < found.len() && found.len() < enough {
        found.extend(children(found[searched]));
        searched += 1;
    }
    found
}

fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    let lists: String = lists.collect();
    lists.split_whitespace().filter_map(|pid| pid.parse().ok()).map(Pid::from_raw).collect()
}

/// A variable that only one run's processes inherit. It finds those that have left both the process
/// group and their parent, as a daemon does.
#[derive(Debug)]
pub(super) struct Mark(String);

impl Mark {
    const VARIABLE: &str = "HOOKPROOF_RUN_ID";

    /// Bounds the search for processes that keep forking while they are being killed.
    const SWEEPS: usize = 16;

    pub(super) fn put_on(command: &mut Command) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let run = RUNS.fetch_add(1, Ordering::Relaxed);
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let value = format!("{}-{run}-{time}", std::process::id());
        command.env(Self::VARIABLE, &value);
        Self(format!("{}={value}", Self::VARIABLE))
    }

    /// Kills the processes that bear the mark, `leader`, and the descendants of both.
    pub(super) fn kill_bearers(&self, leader: Option<Pid>) {
        let mut killed = HashSet::new();
        for _ in 0..Self::SWEEPS {
            let mut found = HashSet::new();
            for root in leader.into_iter().chain(self.bearers()) {
                if !killed.contains(&root) && found.insert(root) {
                    found.extend(descendants(root, usize::MAX));
                }
            }
            if found.is_empty() {
                return;
            }
            for &pid in &found {
                // It may have exited by itself.
                let _ = kill(pid, Signal::SIGKILL);
            }
            killed.extend(found);
        }
    }

    fn bearers(&self) -> impl Iterator<Item = Pid> {
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|process| {
            let pid = process.file_name().to_str()?.parse().ok()?;
            let environment = fs::read(process.path().join("environ")).ok()?;
            let mut variables = environment.split(|&byte| byte == 0);
            variables.any(|variable| variable == self.0.as_bytes()).then(|| Pid::from_raw(pid))
        })
    }
}

/// Has the kernel kill a process group if this process dies, by Ctrl-C for one, while it is held.
///
/// It is a pipe whose ends both ask for SIGKILL to be sent to the group when the other end closes.
#[derive(Debug)]
pub(super) struct Tether([OwnedFd; 2]);

impl Tether {
    const F_SETSIG: libc::c_int = 10;

    pub(super) fn tie(group: Pid) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let tether = Self([reader.into(), writer.into()]);
        tether.set(libc::F_SETOWN, -group.as_raw())?;
        tether.set(Self::F_SETSIG, libc::SIGKILL)?;
        tether.set(libc::F_SETFL, libc::O_ASYNC)?;
        Ok(tether)
    }

    #[expect(unsafe_code)]
    fn set(&self, request: libc::c_int, value: libc::c_int) -> nix::Result<()> {
        self.0.iter().try_for_each(|end| {
            // SAFETY: the descriptor is open, and every request made here takes a plain integer.
            Errno::result(unsafe { libc::fcntl(end.as_raw_fd(), request, value) }).map(drop)
        })
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        let _ = self.set(libc::F_SETFL, 0);
    }
}

/// A descriptor that becomes readable when the process exits, if the kernel gives one.
pub(super) fn exit_notice(process: &Child) -> Option<OwnedFd> {
    pidfd_open(rustix::process::Pid::from_child(process), PidfdFlags::empty()).ok()
}
