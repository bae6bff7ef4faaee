//! The processes above this one, by which a hook, a server and a command find their session.
//!
//! They are read from `/proc`. On a system without it, there is no lineage.

use std::fs;

use serde::{Deserialize, Serialize};

/// A process. Its start time tells it from a later one with the same id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Process {
    id: u32,
    started: u64,
}

/// Where process ids mean the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Machine {
    host: String,
    boot: String,
    namespace: String,
}

impl Machine {
    fn this() -> Option<&'static Self> {
        static THIS: std::sync::OnceLock<Option<Machine>> = std::sync::OnceLock::new();
        THIS.get_or_init(Self::read).as_ref()
    }

    fn read() -> Option<Self> {
        Some(Self {
            host: fs::read_to_string("/proc/sys/kernel/hostname").ok()?.trim().to_owned(),
            boot: fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?.trim().to_owned(),
            namespace: fs::read_link("/proc/self/ns/pid").ok()?.to_str()?.to_owned(),
        })
    }
}

/// Some processes of one machine, each the parent of the one before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    machine: Machine,
    processes: Vec<Process>,
}

impl Lineage {
    /// The harness that started this process, and a few above it in case that is only a wrapper.
    pub(crate) fn of_harness() -> Option<Self> {
        let mut id = std::os::unix::process::parent_id();
        while runs_a_command_line(id) {
            id = look_up(id)?.1;
        }
        Self::starting_at(id, 4)
    }

    /// This process and all above it.
    pub(crate) fn whole() -> Option<Self> {
        Self::starting_at(std::process::id(), 64)
    }

    /// This process alone.
    pub(crate) fn own() -> Option<Self> {
        Self::starting_at(std::process::id(), 1)
    }

    fn starting_at(mut id: u32, length: usize) -> Option<Self> {
        let mut processes = Vec::new();
        while processes.len() < length
            && let Some((process, parent)) = look_up(id)
        {
            processes.push(process);
            id = parent;
        }
        if processes.is_empty() {
            return None;
        }
        Some(Self { machine: Machine::this()?.clone(), processes })
    }

    /// Drops the wrappers that lived for one hook: those before the first that `later` has too.
    pub(crate) fn narrow_to(&mut self, later: &Self) {
        match self.processes.iter().position(|process| later.processes.contains(process)) {
            Some(first) if self.machine == later.machine => _ = self.processes.drain(..first),
            _ => self.clone_from(later),
        }
    }

    /// How far up in `descendant` the first of these processes is.
    pub(crate) fn height_in(&self, descendant: &Self) -> Option<usize> {
        if self.machine != descendant.machine {
            return None;
        }
        descendant.processes.iter().position(|process| Some(process) == self.processes.first())
    }

    /// Whether the first of these processes runs, or `None` if that cannot be seen from here.
    pub(crate) fn is_running(&self) -> Option<bool> {
        let (here, first) = (Machine::this()?, self.processes.first()?);
        if *here == self.machine {
            Some(look_up(first.id).is_some_and(|(process, _)| process == *first))
        } else if here.host == self.machine.host && here.boot != self.machine.boot {
            Some(false)
        } else {
            None
        }
    }
}

/// The running process `id`, and the id of its parent.
fn look_up(id: u32) -> Option<(Process, u32)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The program's name stands in parentheses, and may hold any character.
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    if *fields.first()? == "Z" {
        return None;
    }
    Some((Process { id, started: fields.get(19)?.parse().ok()? }, fields.get(1)?.parse().ok()?))
}

/// Whether the process `id` is a shell that was started as `sh -c`, or the like.
fn runs_a_command_line(id: u32) -> bool {
    let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let mut words = line.split(|&byte| byte == 0);
    words.next().is_some_and(|program| program.ends_with(b"sh"))
        && words
            .take_while(|word| word.starts_with(b"-"))
            .any(|flags| !flags.starts_with(b"--") && flags.contains(&b'c'))
}
