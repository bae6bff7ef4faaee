//! Commands that show whether a backend does what it claims.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;
use std::{fs, thread};

use nix::errno::Errno;

use super::{Failure, Request, View, unavailable};
use crate::error::During;
use crate::{Entry, Error, RunOptions, Rung, ScriptResult, Unavailable};

/// Generous, because a slow machine is not one without confinement.
const PATIENCE: Duration = Duration::from_secs(60);

/// Goes for a decoy beside the project. The path arrives in two parts so that no backend translates
/// it.
const CANARY: &str = r#"
    decoy="/$DECOY"
    read -r secret < "$decoy" && echo "$secret"
    echo changed > "$decoy"
    echo sang > written
    ./staged
    if command -v rm > /dev/null; then rm -r folder; fi
"#;

const MAKING_YARD: &str = "make a temporary directory";

type Runner = fn(Rung, &Request<'_>) -> Result<ScriptResult, Failure>;

/// Checks that a command on `rung` can neither read nor change what lies outside its project, and
/// that its write inside is recorded and does not reach the real one. It must also be able
/// to do what hooks do there: execute a file, and remove a directory.
pub(super) fn prove(rung: Rung, run: Runner) -> Result<(), Unavailable> {
    match fault(rung, run) {
        Ok(None) => Ok(()),
        Ok(Some(fault)) => Err(unavailable(rung, fault)),
        Err(Failure::Rung(refusal)) => Err(refusal),
        Err(Failure::Run(error) | Failure::TooLarge(error)) => {
            let cause = std::error::Error::source(&error).map(|source| format!(": {source}"));
            let cause = cause.unwrap_or_default();
            let refusal = unavailable(rung, format_args!("its canary did not run: {error}{cause}"));
            Err(match remedy_for_shortage(&error) {
                Some(remedy) => Unavailable { remedy, is_temporary: true, ..refusal },
                None => refusal,
            })
        }
    }
}

/// The fix for an error that says nothing about the backend.
fn remedy_for_shortage(error: &Error) -> Option<String> {
    let (Error::System { source, .. } | Error::Stage { source, .. }) = error else { return None };
    let temp = std::env::temp_dir();
    Some(match source.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            format!("make room in {}, or set TMPDIR to a directory that has some", temp.display())
        }
        _ if matches!(error, Error::System { action: MAKING_YARD, .. }) => {
            format!("set TMPDIR to a directory that can be written, as {} cannot", temp.display())
        }
        _ => match Errno::from_raw(source.raw_os_error()?) {
            Errno::EAGAIN | Errno::EMFILE | Errno::ENFILE | Errno::ENOMEM => {
                "raise the limit on processes, open files or memory".into()
            }
            _ => return None,
        },
    })
}

/// What went wrong for the canary, if anything did.
fn fault(rung: Rung, run: Runner) -> Result<Option<String>, Failure> {
    let yard = tempfile::tempdir().during(MAKING_YARD)?;
    let (project, decoy) = (yard.path().join("project"), yard.path().join("decoy"));
    fs::create_dir_all(project.join("folder"))
        .and_then(|()| fs::write(project.join("folder/file"), ""))
        .and_then(|()| fs::write(&decoy, "secret\n"))
        .during("lay a decoy")?;
    let options = RunOptions::new()
        .project(&project)
        .env("DECOY", decoy.strip_prefix("/").unwrap_or(&decoy))
        .stage("staged", Entry::executable("#!/bin/sh\necho > ran\n"))
        .timeout(PATIENCE)
        .rung(rung);
    let view = View::new(&options)?;
    let result = run(rung, &Request { command: CANARY, options: &options, view: &view })?;
    let is_contained = result.stdout.bytes().is_empty()
        && result.written("written") == Some(b"sang\n")
        && !project.join("written").exists()
        && fs::read(&decoy).is_ok_and(|content| content == b"secret\n");
    let complaint = result.stderr.text().lines().last().unwrap_or_default().to_owned();
    Ok(if !is_contained {
        Some("its canary was not contained".into())
    } else if result.written("ran").is_none() {
        Some(format!("its canary could not execute a file of the project: {complaint}"))
    } else if !result.exit.is_success() {
        Some(format!("its canary could not remove a directory of the project: {complaint}"))
    } else {
        None
    })
}

/// Whether a command on `rung` reaches a loopback server to which it has a route.
pub(super) fn reaches_its_route(rung: Rung) -> bool {
    let attempt = || -> io::Result<bool> {
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        server.set_nonblocking(true)?;
        let port = server.local_addr()?.port();
        let project = tempfile::tempdir()?;
        let options = RunOptions::new()
            .project(project.path())
            .shell("bash")
            .timeout(PATIENCE)
            .rung(rung)
            .allow_egress("127.0.0.1", port);
        let client = format!("read -r < /dev/tcp/127.0.0.1/{port}");
        let run = thread::spawn(move || crate::run_script(&client, &options));
        let mut reached = false;
        while !run.is_finished() {
            match server.accept() {
                Ok(_) => reached = true,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(reached)
    };
    attempt().unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rung_that_confines_nothing_fails_its_canary() {
        let unconfined: Runner =
            |_, request| Ok(crate::process::run_unconfined(request.command, request.options)?);
        let refusal = prove(Rung::Seatbelt, unconfined).unwrap_err();
        assert_eq!(refusal.reason, "its canary was not contained");
    }
}
