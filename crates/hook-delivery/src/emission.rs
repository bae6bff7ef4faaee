use hook_protocol::{CapabilityTable, EventCapability, HookInput, HookProtocol};

/// How a hook's process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// A signal killed it.
    Signal,
    /// It was still running at its deadline.
    TimedOut,
}

impl Exit {
    /// The exit code, if there is one.
    pub fn code(self) -> Option<i32> {
        match self {
            Self::Code(code) => Some(code),
            Self::Signal | Self::TimedOut => None,
        }
    }

    /// Whether the process ended well.
    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }
}

/// What a finished hook left behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookEmission<'a> {
    /// How it ended.
    pub exit: Exit,
    /// What it printed on stdout.
    pub stdout: &'a str,
    /// What it printed on stderr.
    pub stderr: &'a str,
}

impl<'a> HookEmission<'a> {
    /// The given ending and streams.
    pub fn new(exit: Exit, stdout: &'a str, stderr: &'a str) -> Self {
        Self { exit, stdout, stderr }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.stdout.trim().is_empty() && self.stderr.trim().is_empty()
    }
}

/// What is known of a harness.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct DeliveryFacts<'a> {
    /// How it talks to its hooks.
    pub protocol: &'a HookProtocol,
    /// What its events were measured to do, if they were.
    pub table: Option<&'a CapabilityTable>,
}

impl<'a> DeliveryFacts<'a> {
    /// The given protocol and table.
    pub fn new(protocol: &'a HookProtocol, table: Option<&'a CapabilityTable>) -> Self {
        Self { protocol, table }
    }

    /// The table's row for `event`.
    pub fn row(&self, event: &HookInput) -> Option<&'a EventCapability> {
        self.table?.row(self.protocol.event_of(event))
    }
}
