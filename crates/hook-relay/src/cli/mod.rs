//! The command line. Each subcommand is a module with an `Args` and its `execute`.

mod hook;
mod install;
mod listening;
mod mcp;
mod send;
mod show;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};

use crate::{Location, Name, Relay, frame};

pub(crate) const NAME_VARIABLE: &str = "HOOK_RELAY_NAME";
pub(crate) const STORE_VARIABLE: &str = "HOOK_RELAY_STORE";

/// The options of [`Identity`], each of which takes a value.
pub(crate) const IDENTITY_OPTIONS: [&str; 3] = ["--store", "--name", "--default-name"];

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
    Send(send::Args),
    Inbox(show::InboxArgs),
    Peers(show::PeersArgs),
    Join(listening::JoinArgs),
    Leave(listening::LeaveArgs),
    Attention(listening::AttentionArgs),
    Hook(hook::Args),
    Mcp(mcp::Args),
    /// Print a completion script for a shell.
    #[command(after_help = "Examples:
  hook-relay completions bash > ~/.local/share/bash-completion/completions/hook-relay")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Which peer this is, on which store.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Peer and store")]
struct Identity {
    /// A SQLite file or a nats:// URL [default: hook-relay/relay.db in your data directory]
    // Parsed later, since clap would repeat a bad value with its password.
    #[arg(long, global = true, env = unless_empty(STORE_VARIABLE), hide_env_values = true)]
    store: Option<String>,
    /// The name of this peer
    #[arg(long, global = true, env = unless_empty(NAME_VARIABLE))]
    name: Option<Name>,
    /// The name to use if neither --name nor its variable is set
    #[arg(long, global = true, value_name = "NAME")]
    default_name: Option<Name>,
}

impl Identity {
    fn chosen_location(&self) -> Result<Option<Location>, crate::Error> {
        self.store.as_deref().map(str::parse).transpose()
    }

    fn location(&self) -> Result<Location, crate::Error> {
        self.chosen_location()?.map_or_else(Location::user_default, Ok)
    }

    fn name(&self) -> anyhow::Result<Name> {
        let name = self.name.clone().or_else(|| self.default_name.clone());
        name.with_context(|| {
            format!(
                "this peer has no name; give --name or set {NAME_VARIABLE} \
                 (`hook-relay peers` lists the names in use)"
            )
        })
    }

    fn open(&self) -> anyhow::Result<Relay> {
        let name = self.name()?;
        Ok(Relay::open(self.location()?, name)?)
    }

    /// Opens the store for a command that people and scripts run without being a peer.
    fn open_as_anyone(&self) -> anyhow::Result<Relay> {
        let name = self.name().or_else(|_| "anonymous".parse())?;
        Ok(Relay::open(self.location()?, name)?)
    }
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
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            // It may quote a config file.
            let lines: Vec<_> = format!("{error:#}").lines().map(frame::quote).collect();
            let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
            failure
        }
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { failure } else { ExitCode::SUCCESS }
        }
    }
}

/// Whether the first subcommand among the arguments is `hook`, even if they do not parse.
fn invoked_as_hook() -> bool {
    let mut arguments = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
    while let Some(word) = arguments.next() {
        if IDENTITY_OPTIONS.contains(&word.as_str()) {
            arguments.next();
        } else if Command::has_subcommand(&word) {
            return word == "hook";
        }
    }
    // As in `--name $UNSET hook`, where the subcommand is taken for a value.
    std::env::args_os().any(|word| word == "hook")
}

fn execute(Cli { command, identity }: Cli) -> anyhow::Result<()> {
    match command {
        Command::Install(args) => args.execute(&identity),
        Command::Send(args) => args.execute(&identity),
        Command::Inbox(args) => args.execute(&identity),
        Command::Peers(args) => args.execute(&identity),
        Command::Join(args) => args.execute(&identity),
        Command::Leave(args) => args.execute(&identity),
        Command::Attention(args) => args.execute(&identity),
        Command::Hook(args) => args.execute(&identity),
        Command::Mcp(args) => args.execute(&identity),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut self::command(), "hook-relay", &mut script);
            print(script)
        }
    }
}

/// `variable`, unless it is set to nothing, which clap would take for a value.
fn unless_empty(variable: &'static str) -> Option<&'static str> {
    std::env::var_os(variable).is_none_or(|value| !value.is_empty()).then_some(variable)
}

/// Parses one of `values` from its name.
fn one_of<T: Copy + Send + Sync>(
    values: &'static [T],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().copied().map(name_of)).try_map(move |name| {
        values.iter().copied().find(|&value| name_of(value) == name).ok_or("no such value")
    })
}

/// Tells a person, on stderr, what a command that succeeded would leave them wondering about.
fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// Writes to stdout. A reader that has seen enough is no error.
fn print(output: impl AsRef<[u8]>) -> anyhow::Result<()> {
    match io::stdout().write_all(output.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
