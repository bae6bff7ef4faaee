//! A command in a process group of its own, which is all the hold that an ordinary spawn gives.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use nix::poll::PollFlags;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

#[cfg(target_os = "linux")]
use super::tree;
use super::{Job, Progress, Streams, supervise};
use crate::error::During;
use crate::{Error, Exit, RunOptions, ScriptResult};

/// Starts `command` on fresh streams and sees it to its end.
pub(crate) fn run_in_group(
    mut command: Command,
    input: &[u8],
    options: &RunOptions,
) -> Result<ScriptResult, Error> {
    let (streams, [stdin, stdout, stderr]) = Streams::open(input, options)?;
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    let mut group = Group::start(command)?;
    supervise(&mut group, streams, options).during("wait for the command")
}

#[derive(Debug)]
struct Group {
    leader: Child,
    /// `None` once the group is empty, when its id may pass to a stranger.
    id: Option<Pid>,
    exit: Option<Exit>,
    /// Readable once the leader has exited, where the system has such a thing.
    exit_notice: Option<OwnedFd>,
    #[cfg(target_os = "linux")]
    mark: tree::Mark,
    #[cfg(target_os = "linux")]
    _tether: Option<tree::Tether>,
}

impl Group {
    /// Takes `command` by value, because it holds the far ends of the pipes open.
    fn start(mut command: Command) -> Result<Self, Error> {
        #[cfg(target_os = "linux")]
        let mark = tree::Mark::put_on(&mut command);
        let leader = command
            .spawn()
            .map_err(|source| Error::Shell { shell: command.get_program().into(), source })?;
        let id = Pid::from_raw(leader.id().cast_signed());
        Ok(Self {
            id: Some(id),
            exit: None,
            #[cfg(not(target_os = "linux"))]
            exit_notice: None,
            #[cfg(target_os = "linux")]
            exit_notice: tree::exit_notice(&leader),
            #[cfg(target_os = "linux")]
            mark,
            #[cfg(target_os = "linux")]
            _tether: tree::Tether::tie(id).ok(),
            leader,
        })
    }
}

impl Job for Group {
    const SEES_EVERY_CHILD: bool = false;

    fn watched(&self) -> Vec<BorrowedFd<'_>> {
        self.exit_notice.iter().map(AsFd::as_fd).collect()
    }

    fn advance(&mut self, _: &[PollFlags]) -> io::Result<Progress> {
        self.exit = self.leader.try_wait()?.map(Exit::from_status);
        if self.exit.is_some() {
            self.exit_notice = None;
            self.id = self.id.filter(|&id| killpg(id, None).is_ok());
        }
        Ok(Progress { exit: self.exit, children: self.exit.is_some() && self.id.is_some() })
    }

    fn pause(&mut self, at_most: Duration) -> io::Result<()> {
        match self.exit {
            None => drop(self.leader.wait_timeout(at_most)?),
            Some(_) => std::thread::sleep(at_most),
        }
        Ok(())
    }

    fn kill(&mut self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        self.mark.kill_bearers(self.id.filter(|_| self.exit.is_none()));
        if let Some(id) = self.id {
            // The group may be empty by now, and its leader may have left it.
            let _ = killpg(id, Signal::SIGKILL);
        }
        self.leader.kill()?;
        self.leader.wait().map(drop)
    }
}
