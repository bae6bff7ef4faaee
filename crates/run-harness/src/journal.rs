//! The record of a running session, which its servers write and its driver waits on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;

use crate::script::Call;
use crate::transcript::{Firing, ModelRequest, Purpose};

/// Starts the command line of every hook of ours, which callers are not told about.
pub(crate) const OWN_HOOK: &str = ": hookproof;";

#[derive(Debug, Default)]
pub(crate) struct Journal {
    entries: Mutex<Entries>,
    changed: Condvar,
}

#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// The index of the prompt that the harness is working on.
    pub(crate) turn: usize,
    pub(crate) requests: Vec<ModelRequest>,
    pub(crate) calls: Vec<Issued>,
    /// The hooks that ran through the stand-in shell.
    pub(crate) hooks: Vec<Started>,
    /// Hooks as the harness itself reports them, without command or payload.
    pub(crate) reported_hooks: Vec<Started>,
    /// How many commands the shell tool was asked to run, apart from our own.
    pub(crate) shell_commands: usize,
    /// The answer that the MCP server got to its question.
    pub(crate) elicited: Option<Value>,
    pub(crate) stderr: String,
    /// Whether the harness is gone.
    pub(crate) ended: bool,
}

/// A tool call that the model has made.
#[derive(Debug)]
pub(crate) struct Issued {
    pub(crate) id: String,
    pub(crate) turn: usize,
    pub(crate) call: Call,
    /// Whether it is a command of our own, which even an inert shell runs.
    pub(crate) trusted: bool,
    /// Whether it reached one of our stand-ins, the shell or the MCP server.
    pub(crate) served: bool,
}

/// A hook, and where in the session it came.
#[derive(Debug)]
pub(crate) struct Started {
    pub(crate) firing: Firing,
    pub(crate) turn: usize,
    /// The index of the last tool call before it.
    pub(crate) call: Option<usize>,
    pub(crate) running: bool,
}

impl Journal {
    pub(crate) fn read(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn into_entries(self) -> Entries {
        self.entries.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn write<T>(&self, change: impl FnOnce(&mut Entries) -> T) -> T {
        let result = change(&mut self.read());
        self.changed.notify_all();
        result
    }

    /// Waits until `condition` holds, the session ends, or `limit` has passed.
    pub(crate) fn wait(&self, limit: Duration, condition: impl Fn(&Entries) -> bool) {
        let waiting = |entries: &mut Entries| !entries.ended && !condition(entries);
        drop(self.changed.wait_timeout_while(self.read(), limit, waiting));
    }

    /// Waits for `linger`, and then for at most `limit` until no hook is running.
    pub(crate) fn settle(&self, linger: Duration, limit: Duration) {
        self.wait(linger, |_| false);
        self.wait(limit, |entries| entries.hooks.iter().all(|hook| !hook.running));
    }
}

impl Entries {
    pub(crate) fn count_requests(&self, turn: usize, purpose: Purpose) -> usize {
        self.requests.iter().filter(|seen| seen.turn == turn && seen.purpose == purpose).count()
    }

    /// Places a hook at the present moment of the session.
    pub(crate) fn now(&self, firing: Firing, running: bool) -> Started {
        Started { firing, turn: self.turn, call: self.calls.len().checked_sub(1), running }
    }

    /// How many requests and hooks there have been.
    pub(crate) fn len(&self) -> usize {
        self.requests.len() + self.hooks.len()
    }

    /// Whether the model was never called, with no hook of the caller's to explain why.
    pub(crate) fn is_silent(&self) -> bool {
        self.requests.is_empty() && self.hooks.iter().all(|hook| is_own(&hook.firing))
    }

    /// Notes that the shell tool has a command, and returns whether it is a trusted one.
    ///
    /// Trust is good for one command, so that none other can run under it.
    pub(crate) fn serve_shell_command(&mut self) -> bool {
        let turn = self.turn;
        let trusted =
            self.calls.last().is_some_and(|it| it.trusted && !it.served && it.turn == turn);
        self.shell_commands += usize::from(!trusted);
        self.serve_call();
        trusted
    }

    /// Notes that the latest tool call has reached a stand-in.
    pub(crate) fn serve_call(&mut self) {
        if let Some(issued) = self.calls.last_mut() {
            issued.served = true;
        }
    }
}

pub(crate) fn is_own(firing: &Firing) -> bool {
    firing.command.as_deref().is_some_and(is_own_command)
}

pub(crate) fn is_own_command(command: &str) -> bool {
    command.starts_with(OWN_HOOK)
}
