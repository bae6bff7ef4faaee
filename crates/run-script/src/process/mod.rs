//! Starting a process and seeing it to its end, whether or not it is confined.

mod group;
mod streams;
mod supervise;
#[cfg(target_os = "linux")]
pub(crate) mod tree;

use std::io;
use std::path::Path;
use std::process::Command;

pub(crate) use group::run_in_group;
pub(crate) use streams::Streams;
pub(crate) use supervise::{Job, Progress, supervise};

use crate::{Error, RunOptions, ScriptResult};

pub(crate) fn run_unconfined(command: &str, options: &RunOptions) -> Result<ScriptResult, Error> {
    let mut shell = Command::new(&options.shell);
    shell.arg("-c").arg(command);
    if let Some(cwd) = options.get_cwd() {
        require_directory(&cwd)?;
        // A shell keeps the spelling of its directory, links included, only if PWD has it.
        if cwd.is_absolute() {
            shell.env("PWD", &cwd);
        }
        shell.current_dir(cwd);
    }
    for (name, value) in options.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    run_in_group(shell, &options.stdin, options)
}

pub(crate) fn require_directory(path: &Path) -> Result<(), Error> {
    let source = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => return Ok(()),
        Ok(_) => io::ErrorKind::NotADirectory.into(),
        Err(error) => error,
    };
    Err(Error::Directory { path: path.into(), source })
}
