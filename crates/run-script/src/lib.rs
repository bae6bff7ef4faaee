//! Run a shell command with a deadline and bounded capture, confined and recorded.
//!
//! [`run_script`] starts a command through a shell, feeds its stdin, keeps its output up to a cap
//! and ends its whole process tree at the deadline.
//!
//! ```
//! use run_script::{Exit, RunOptions, run_script};
//!
//! let result = run_script("tr a-z A-Z; exit 3", &RunOptions::new().stdin("quiet"))?;
//! assert_eq!(result.exit, Exit::Code(3));
//! assert_eq!(result.stdout.text(), "QUIET");
//! # Ok::<(), run_script::Error>(())
//! ```
//!
//! A command that is not [trusted](RunOptions::trusted) runs confined, or not at all. It sees a
//! writable project, home and temp directory whose real counterparts never change, none of the
//! user's secrets, and no network. What it wrote and where it tried to connect is in the result.
//! Confinement needs no helper program and no privilege; [`confinement_support`] tells which
//! [`Rung`] this machine gives.
//!
//! ```no_run
//! use run_script::{RunOptions, run_script};
//!
//! let result = run_script("echo hello > note.txt", &RunOptions::new().trusted(false))?;
//! assert_eq!(result.written("note.txt"), Some(&b"hello\n"[..]));
//! assert!(!std::path::Path::new("note.txt").exists());
//! # Ok::<(), run_script::Error>(())
//! ```
//!
//! Every function may be called from many threads at once.

mod calls;
mod cancel;
mod confine;
mod conversation;
mod error;
mod options;
mod output;
mod process;
mod record;
mod result;
mod rung;
mod sources;
mod spawner;
mod support;

pub use calls::{Calls, Program};
pub use cancel::CancelToken;
pub use confine::{
    ProjectCopies, confined_home, confined_path, confined_temp, confinement_support, egress_routes,
    repository_root,
};
pub use conversation::Conversation;
pub use error::Error;
pub use options::{PipeWait, RunOptions, StreamKind};
pub use output::Output;
pub use record::{Change, EgressAttempt, Entry, Write};
pub use result::{Exit, Leftovers, Limit, ScriptResult};
pub use rung::{Confinement, Protection, Record, Rung};
#[doc(hidden)]
pub use sources::{Sources, Surroundings, Use};
pub use spawner::{Spawner, SystemSpawner};
pub use support::{Support, Unavailable};

/// Runs `command` through a shell and waits for its result.
///
/// Whatever the command does, including not being found by the shell, is a result and not an error.
///
/// ```
/// use run_script::{Exit, RunOptions, run_script};
///
/// assert_eq!(run_script("no-such-program", &RunOptions::new())?.exit, Exit::Code(127));
/// # Ok::<(), run_script::Error>(())
/// ```
///
/// # Errors
///
/// The command did not run: a directory or the shell is missing, an option is invalid, or it had to
/// be confined and could not be.
pub fn run_script(command: &str, options: &RunOptions) -> Result<ScriptResult, Error> {
    run_script_with(command, options, &SystemSpawner)
}

/// [`run_script`] with the part that starts processes replaced, for tests that start none.
///
/// ```
/// use run_script::{Exit, RunOptions, ScriptResult, run_script_with};
///
/// let echo = |_: &str, options: &RunOptions| {
///     Ok(ScriptResult::new(Exit::Code(0)).with_stdout(options.get_stdin()))
/// };
/// let result = run_script_with("cat", &RunOptions::new().stdin("hello"), &echo)?;
/// assert_eq!(result.stdout.text(), "hello");
/// # Ok::<(), run_script::Error>(())
/// ```
///
/// # Errors
///
/// The command or a variable cannot be given to a process, or the spawner failed.
pub fn run_script_with(
    command: &str,
    options: &RunOptions,
    spawner: &(impl Spawner + ?Sized),
) -> Result<ScriptResult, Error> {
    let result = options.validate(command).and_then(|()| {
        if options.is_cancelled() {
            return Ok(ScriptResult::new(Exit::Cancelled));
        }
        spawner.spawn(command, options)
    });
    // However the run went, the other side of a conversation must see its end.
    options.hang_up();
    result
}
