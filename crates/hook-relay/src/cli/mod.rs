//! The command line. Each subcommand is a module with an `Args` and its `execute`.

mod hook;
mod identity;
mod input;
mod install;
mod listening;
mod mcp;
mod output;
mod send;
mod show;
mod wait;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::identity::Identity;
use crate::names::IDENTITY_OPTIONS;
use crate::quoting;

/// The commands that a harness runs as hooks.
const HOOKS: [&str; 2] = ["hook", "wait"];

/// The exit status of a command that could not do its job.
const COULD_NOT_RUN: u8 = 2;

/// Deliver messages between live sessions of AI coding agents, and never lose one.
#[derive(Debug, Parser)]
#[command(name = "hook-relay", version, arg_required_else_help = true)]
#[command(after_help = "Examples:
  hook-relay install --name api
  hook-relay send --name web --to api 'The login form now posts JSON.'
  hook-relay peers")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    identity: Identity,
}

#[derive(Debug, Subcommand)]
enum Command {
    Install(install::Args),
    Uninstall(install::UninstallArgs),
    Send(send::Args),
    Inbox(show::InboxArgs),
    Peers(show::PeersArgs),
    History(show::HistoryArgs),
    Join(listening::JoinArgs),
    Leave(listening::LeaveArgs),
    Role(listening::RoleArgs),
    Attention(listening::AttentionArgs),
    Hook(hook::Args),
    Wait(wait::Args),
    Mcp(mcp::Args),
    /// Print a completion script for a shell.
    #[command(after_help = "Examples:
  hook-relay completions bash > ~/.local/share/bash-completion/completions/hook-relay")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The definition of the command line, for completions and its snapshot.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that the process arguments name.
pub fn main() -> ExitCode {
    // A harness takes status 2 from a hook as an order to block the agent.
    let failure = if invoked_as_hook() { ExitCode::FAILURE } else { ExitCode::from(COULD_NOT_RUN) };
    match Cli::try_parse().map(execute) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            // It may quote a config file.
            let lines: Vec<_> = format!("{error:#}").lines().map(quoting::quote).collect();
            let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
            failure
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { failure } else { ExitCode::SUCCESS }
        }
    }
}

/// Whether the first subcommand among the arguments is a hook, even if they do not parse.
fn invoked_as_hook() -> bool {
    let mut arguments = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
    while let Some(word) = arguments.next() {
        if IDENTITY_OPTIONS.contains(&word.as_str()) {
            arguments.next();
        } else if Command::has_subcommand(&word) {
            return HOOKS.contains(&word.as_str());
        }
    }
    // As in `--name $UNSET hook`, where the subcommand is taken for a value.
    std::env::args_os().any(|word| HOOKS.iter().any(|hook| word == *hook))
}

fn execute(Cli { command, identity }: Cli) -> anyhow::Result<ExitCode> {
    match command {
        Command::Install(args) => args.execute(&identity)?,
        Command::Uninstall(args) => args.execute()?,
        Command::Send(args) => args.execute(&identity.or_installed(None))?,
        Command::Inbox(args) => args.execute(&identity.or_installed(None))?,
        Command::Peers(args) => args.execute(&identity.or_installed(None))?,
        Command::History(args) => args.execute(&identity.or_installed(None))?,
        Command::Join(args) => args.execute(&identity.or_installed(None))?,
        Command::Leave(args) => args.execute(&identity.or_installed(None))?,
        Command::Role(args) => args.execute(&identity.or_installed(None))?,
        Command::Attention(args) => args.execute(&identity.or_installed(None))?,
        Command::Mcp(args) => args.execute(&identity.or_installed(None))?,
        Command::Hook(args) => args.execute(identity)?,
        Command::Wait(args) => return args.execute(identity),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut self::command(), "hook-relay", &mut script);
            output::print(script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
