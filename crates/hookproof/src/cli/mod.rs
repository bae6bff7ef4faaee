//! The command line. Each subcommand is a module with an `Args` and its `execute`.

mod check;
mod completions;
mod dispatch;
mod doctor;
mod explain;
mod gate;
mod guard;
mod init;
mod predict;
mod run;
mod shared;
mod test;
mod vet;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::terminal::inert_lines;

/// Find the dead hooks of AI coding agents by running them confined.
#[derive(Debug, Parser)]
#[command(name = "hookproof", version, arg_required_else_help = true)]
#[command(after_help = "Examples:
  hookproof check
  hookproof why 'git push origin main'
  hookproof vet path/to/plugin
  hookproof explain stderr-at-exit-0
  hookproof help check")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    Check(check::Args),
    Why(Box<why::Args>),
    Vet(vet::Args),
    Explain(explain::Args),
    Run(Box<run::Args>),
    Guard(Box<guard::Args>),
    Init(init::Args),
    Test(test::Args),
    Predict(predict::Args),
    Dispatch(dispatch::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

/// How a command that did its job ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    /// All is well.
    Passed,
    /// There is an error finding or a failed expectation.
    Failed,
}

/// The exit status of a command that could not do its job.
const COULD_NOT_RUN: u8 = 2;

/// The definition of the command line, for completions and reference pages.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that the process arguments name.
pub fn main() -> ExitCode {
    match execute(Cli::parse().command) {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {}", inert_lines(&format!("{error:#}")));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

fn execute(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Check(args) => args.execute(),
        Command::Why(args) => args.execute(),
        Command::Vet(args) => args.execute(),
        Command::Explain(args) => args.execute(),
        Command::Run(args) => args.execute(),
        Command::Guard(args) => args.execute(),
        Command::Init(args) => args.execute(),
        Command::Test(args) => args.execute(),
        Command::Dispatch(args) => args.execute(),
        Command::Predict(args) => args.execute(),
        Command::Doctor(args) => args.execute(),
        Command::Completions(args) => args.execute(),
    }
}
