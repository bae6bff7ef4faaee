//! The seam between a request to run and the operating system.

use crate::{Error, RunOptions, ScriptResult, confine, process};

/// Turns a command into a result. A closure with the same signature is one.
#[doc(alias("ScriptSpawner", "RunScriptDeps"))]
pub trait Spawner {
    /// Runs `command`, confined if [`RunOptions::is_confined`], else in a copy if
    /// [`RunOptions::is_in_copy`].
    ///
    /// # Errors
    ///
    /// The command did not run.
    fn spawn(&self, command: &str, options: &RunOptions) -> Result<ScriptResult, Error>;
}

impl<F: Fn(&str, &RunOptions) -> Result<ScriptResult, Error>> Spawner for F {
    fn spawn(&self, command: &str, options: &RunOptions) -> Result<ScriptResult, Error> {
        self(command, options)
    }
}

/// The spawner that starts real processes.
#[derive(Debug, Clone, Copy, Default)]
pub struct SystemSpawner;

impl Spawner for SystemSpawner {
    fn spawn(&self, command: &str, options: &RunOptions) -> Result<ScriptResult, Error> {
        if options.is_confined() || options.in_copy {
            confine::run(command, options)
        } else {
            process::run_unconfined(command, options)
        }
    }
}
