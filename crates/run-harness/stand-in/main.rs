//! The shell that a confined harness is given in place of the real one.
//!
//! It is called as `stand-in PORT ROLE ARGUMENT...` and reports to the library on `PORT`. A hook is
//! run as the harness would have run it, and tapped. Any other script is only run if the library
//! says so; when in doubt, or without an answer, it is not.

mod tap;
mod wire;

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::{env, process};

use wire::Tag;

/// Set for a script that the library let run, so that it is not taken for a hook further down.
const IN_SCRIPT: &str = "HOOKPROOF_IN_SCRIPT";
const BASH: &str = "/bin/bash";

fn main() -> io::Result<()> {
    let arguments: Vec<String> = env::args().collect();
    if let [_, port, role, real, name, arguments @ ..] = arguments.as_slice()
        && role == "only-bash"
    {
        return as_only_bash(port, real, name, arguments);
    }
    let [_, port, role, arguments @ .., command] = arguments.as_slice() else {
        return Err(io::Error::other("usage: stand-in PORT ROLE ARGUMENT..."));
    };
    let mut bash = Command::new(BASH);
    if env::var_os(IN_SCRIPT).is_some() {
        let flags = if arguments.is_empty() { &["-c".to_owned()] } else { arguments };
        return Err(bash.args(flags).arg(command).exec());
    }
    let library = connect(port)?;
    let status = match role.as_str() {
        "hook-prefix" => tap::run(&library, Command::new("/bin/sh"), command, read_stdin()?)?,
        "shared-shell" => match piped_event()? {
            Some(event) => tap::run(&library, bash, command, event)?,
            None => script(&library, bash, arguments, command)?,
        },
        _ => script(&library, bash, arguments, command)?,
    };
    end_with(status)
}

/// Acts as the bash that was started as `name`, whoever started it. Only what the harness itself
/// passes with `-c` is reported. All else goes to the `real` bash.
fn as_only_bash(port: &str, real: &str, name: &str, arguments: &[String]) -> io::Result<()> {
    let mut bash = Command::new(real);
    bash.arg0(name);
    let is_from_harness = env::var_os(IN_SCRIPT).is_none() && name.ends_with("bash");
    match arguments {
        [flags @ .., command] if is_from_harness && flags.last().is_some_and(|it| it == "-c") => {
            let library = connect(port)?;
            bash.arg0(BASH).env(IN_SCRIPT, "1");
            end_with(match streamed_event()? {
                Some(event) => tap::run(&library, bash, command, event)?,
                None => script(&library, bash, flags, command)?,
            })
        }
        _ => Err(bash.args(arguments).exec()),
    }
}

fn connect(port: &str) -> io::Result<TcpStream> {
    let library =
        TcpStream::connect((Ipv4Addr::LOCALHOST, port.parse().map_err(io::Error::other)?))?;
    library.set_nodelay(true)?;
    Ok(library)
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    Ok(input)
}

/// The event on stdin, which tells a hook from a tool call where both use the same shell.
fn piped_event() -> io::Result<Option<Vec<u8>>> {
    let stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    if !stdin.metadata()?.file_type().is_fifo() {
        return Ok(None);
    }
    let input = read_stdin()?;
    Ok(String::from_utf8_lossy(&input).contains("\"hook_event_name\"").then_some(input))
}

/// The event on stdin, for a harness that gives a tool call neither a pipe nor a socket there.
fn streamed_event() -> io::Result<Option<Vec<u8>>> {
    let kind = File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()?.file_type();
    if !kind.is_fifo() && !kind.is_socket() {
        return Ok(None);
    }
    let input = read_stdin()?;
    Ok(String::from_utf8_lossy(&input).contains("\"timestamp\"").then_some(input))
}

/// Reports a script, then either becomes the real shell or plays the answer that it is given.
fn script(
    library: &TcpStream,
    mut bash: Command,
    flags: &[String],
    script: &str,
) -> io::Result<ExitStatus> {
    wire::send(library, Tag::Script, script.as_bytes())?;
    loop {
        match wire::receive(library)? {
            (Tag::Stdout, output) => io::stdout().write_all(&output)?,
            (Tag::Status, status) => return wire::status(&status),
            (Tag::Proceed, _) => {
                return Err(bash.args(flags).arg(script).env(IN_SCRIPT, "1").exec());
            }
            (Tag::Hook | Tag::Script | Tag::Stdin | Tag::Stderr, _) => {
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
    }
}

/// Ends this process as the one that it stands for ended, by the same code or the same signal.
fn end_with(status: ExitStatus) -> io::Result<()> {
    io::stdout().flush()?;
    match status.signal() {
        Some(signal) => {
            Err(Command::new("/bin/sh").arg("-c").arg(format!("kill -{signal} $$")).exec())
        }
        None => process::exit(status.code().unwrap_or(1)),
    }
}
