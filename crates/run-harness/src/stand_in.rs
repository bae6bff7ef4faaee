//! Our side of the stand-in shell: its files, and the server that takes its reports.

use std::io::{self, BufReader};
use std::net::TcpStream;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::console::quote;
use crate::journal::Entries;
use crate::plan::Answer;
use crate::session::Session;
use crate::setup::Shell;
use crate::stage::{self, Stage};
use crate::transcript::Firing;
use crate::wire::{self, Tag};

const PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stand_in"));

pub(crate) const BASH: &str = "/bin/bash";

/// How much of each of a hook's streams is kept.
const MAX_OUTPUT: usize = 1 << 20;

/// The ways in which a harness can be made to call the stand-in.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Role {
    /// It is put before a hook's command line.
    HookPrefix,
    /// It is the shell of the shell tool.
    ToolShell,
    /// It is the shell of both.
    SharedShell,
    /// It is the only bash there is: that of hooks and tool calls, and of whatever they start.
    OnlyBash,
}

/// Stages the stand-in in a role, and returns the path to give to the harness.
pub(crate) fn install(stage: &mut Stage, role: Role) -> PathBuf {
    // Harnesses tell the kind of a shell by its name.
    let name = if matches!(role, Role::HookPrefix) { "prefix" } else { "bash" };
    let path = stage::private(Path::new("bin").join(name));
    let text = launcher(stage, role);
    stage.executable(&path, text);
    path
}

/// Stages the stand-in, and returns the text of a script that starts it in a role.
pub(crate) fn launcher(stage: &mut Stage, role: Role) -> String {
    let program = stage::private("stand-in");
    let start = format!("exec {} {}", quote(&program), stage.ports.stand_in);
    stage.executable(program, PROGRAM);
    let role = match role {
        Role::HookPrefix => "hook-prefix",
        Role::ToolShell => "tool-shell",
        Role::SharedShell => "shared-shell",
        Role::OnlyBash => {
            // The launcher may hide the real bash, which on some systems is `/bin/sh` as well. If
            // there is none to copy, the session fails as it would have for want of one.
            let real = run_script::confined_temp().join(".hookproof/bash");
            stage.executable(&real, std::fs::read(BASH).unwrap_or_default());
            let real = real.display();
            return format!("#!{real} -p\n{start} only-bash {real} \"$0\" \"$@\"\n");
        }
    };
    format!("#!/bin/sh\n{start} {role} \"$@\"\n")
}

/// Takes the report of one start of the stand-in.
pub(crate) fn serve(session: &Session<'_>, connection: &TcpStream) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut frames = BufReader::new(connection);
    let (tag, text) = wire::receive(&mut frames)?;
    let text = String::from_utf8_lossy(&text).into_owned();
    if tag == Tag::Hook {
        follow_hook(session, text, frames)?;
        wire::send(connection, Tag::Proceed, &[])
    } else {
        answer_script(session, &text, connection)
    }
}

fn follow_hook(
    session: &Session<'_>,
    command: String,
    mut frames: impl io::Read,
) -> io::Result<()> {
    let payload: Value = serde_json::from_slice(&wire::receive(&mut frames)?.1).unwrap_or_default();
    let event = session.driver.event_of(&payload);
    let firing = Firing { event, command: Some(command), payload, ..Firing::default() };
    let index = session.journal.write(|entries| {
        entries.hooks.push(entries.now(firing, true));
        entries.hooks.len() - 1
    });

    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let exit_code = loop {
        let (kept, bytes) = match wire::receive(&mut frames) {
            Ok((Tag::Stdout, bytes)) => (&mut stdout, bytes),
            Ok((Tag::Stderr, bytes)) => (&mut stderr, bytes),
            Ok((Tag::Status, bytes)) => break wire::status(&bytes).ok().and_then(|end| end.code()),
            // The harness has killed the hook, and the stand-in with it.
            Ok(_) | Err(_) => break None,
        };
        kept.extend(bytes.iter().take(MAX_OUTPUT - kept.len()));
    };
    session.journal.write(|entries| {
        let hook = &mut entries.hooks[index];
        hook.running = false;
        hook.firing.exit_code = exit_code;
        hook.firing.stdout = String::from_utf8_lossy(&stdout).into_owned();
        hook.firing.stderr = String::from_utf8_lossy(&stderr).into_owned();
    });
    Ok(())
}

fn answer_script(session: &Session<'_>, script: &str, connection: &TcpStream) -> io::Result<()> {
    let is_tool_call = session.driver.is_tool_script(script);
    let trusted = is_tool_call && session.journal.write(Entries::serve_shell_command);
    let answer = match session.plan.setup.shell {
        Shell::Real => return wire::send(connection, Tag::Proceed, &[]),
        Shell::Inert if trusted => return wire::send(connection, Tag::Proceed, &[]),
        Shell::Inert if is_tool_call => &session.plan.answer,
        Shell::Inert => &Answer { output: String::new(), exit_code: 0 },
    };
    wire::send(connection, Tag::Stdout, answer.output.as_bytes())?;
    wire::send(connection, Tag::Status, &(i32::from(answer.exit_code) << 8).to_be_bytes())
}
