use std::time::Duration;

use crate::{Convention, HookProtocol, TextLimit};

/// What a harness's config says about one hook, apart from how to start it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "they are independent options")]
pub struct Handler {
    /// The command line. Some harnesses run equal ones only once.
    pub command: String,
    /// The matcher of its group.
    pub matcher: Option<String>,
    /// Its condition.
    pub condition: Option<String>,
    /// Its deadline, as the harness applies it.
    pub timeout: Option<Duration>,
    /// The harness does not wait for it.
    pub background: bool,
    /// It may wake the agent from the background.
    pub rewakes: bool,
    /// A failure counts as a block.
    pub blocks_on_failure: bool,
    /// A limit on its context that replaces the protocol's.
    pub context_limit: Option<TextLimit>,
    /// Why the harness never starts it, if it does not.
    pub refused: Option<&'static str>,
    /// The harness refuses the hooks that are configured beside it as well.
    pub spoils_others: bool,
    /// Its name, where that tells it from another hook with the same command.
    pub name: Option<String>,
    /// The variables that its own entry sets.
    pub env: Vec<(String, String)>,
    /// The directory that it starts in, if its entry says so. A relative one is in the project.
    pub cwd: Option<String>,
}

impl Handler {
    /// How long the harness lets it run, if there is a limit.
    pub fn deadline(&self, protocol: &HookProtocol) -> Option<Duration> {
        self.timeout
            .filter(|_| !(self.background && protocol.has(Convention::BackgroundHasNoDeadline)))
    }
}
